package document

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

const (
	// maxConversions bounds the files that are read at once, and so the memory, on a machine with many cores.
	maxConversions = 4
	// ocrAllowance multiplies the time limit of a file that needs OCR.
	ocrAllowance = 10
)

// File is a whole file.
type File struct {
	Kind Kind
	Body []byte
	// ContentType is the header that the file came with. It may name the encoding of a text file.
	ContentType string
}

// Content is what a file holds.
type Content struct {
	// Tree has headings, paragraphs, lists, tables and links. Each page of a PDF is a section with the id page=N.
	Tree *html.Node
	Properties
	// Notes tell the user what is missing from the tree, and why.
	Notes []string
	// Partial tells that another reading of the same URL may give more.
	Partial bool
}

// Error says in the user's terms why a file could not be read.
type Error struct {
	Reason string
	// Passing marks a fault that need not be the file's own, or need not last, as when it is read while it is being
	// uploaded. A copy from an earlier reading is then still the best there is.
	Passing bool
}

func (e *Error) Error() string { return e.Reason }

func encrypted() error { return &Error{Reason: "the file is encrypted"} }

func broken(cause error) error {
	return &Error{Reason: fmt.Sprintf("the file is broken or cut short (%.100s)", plain.OneLine(cause.Error())), Passing: true}
}

// errFull ends a reading that has all the text that may be kept.
var errFull = errors.New("text limit reached")

// Reader reads files. It is safe for concurrent use.
type Reader struct {
	opts  Options
	slots chan struct{}
	pdf   *pdfEngine
	// ocr is nil unless OCR is on.
	ocr *tesseract
}

// NewReader fails if OCR is on and cannot work. Nothing is started until a file needs it. The caller must Close it.
func NewReader(opts Options) (*Reader, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	slots := min(runtime.GOMAXPROCS(0), maxConversions)
	r := &Reader{opts: opts, slots: make(chan struct{}, slots), pdf: &pdfEngine{size: slots}}
	var err error
	if opts.OCR {
		r.ocr, err = findTesseract(opts.OCRLanguages)
	}
	return r, err
}

// Close releases the Reader's resources. No Read may be running.
func (r *Reader) Close() { r.pdf.close() }

// conversion is the reading of one file.
type conversion struct {
	*Reader
	// ctx ends when the time is up.
	ctx     context.Context
	clock   *time.Timer
	slow    bool
	out     *builder
	content Content
}

// Read returns the content of a file, which may be cut at a limit. Its error is an [*Error], or the context's. The time
// that it waits for other readings does not count against the file.
func (r *Reader) Read(ctx context.Context, file File) (*Content, error) {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if file.Kind.family == pdfFamily {
		if err := r.pdf.start(); err != nil {
			return nil, &Error{Reason: "the PDF reader cannot start: " + err.Error(), Passing: true}
		}
	}
	timed, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &conversion{Reader: r, ctx: timed, clock: time.AfterFunc(r.opts.Timeout, cancel), out: newBuilder(r.opts.MaxText)}
	defer c.clock.Stop()

	err := c.convert(file)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case c.out.full:
		c.note(fmt.Sprintf("its text is cut at %d bytes: raise max_document_text to keep more", r.opts.MaxText))
	case err == nil:
	case timed.Err() != nil && c.out.isEmpty():
		return nil, &Error{Reason: "reading the file took too long: raise document_timeout", Passing: true}
	case timed.Err() != nil:
		c.lacks("only its start was read in time: raise document_timeout")
	case errors.As(err, new(*Error)):
		return nil, err
	default:
		return nil, broken(err)
	}
	c.content.Tree = c.out.finish()
	c.content.tidy()
	return &c.content, nil
}

func (c *conversion) convert(file File) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	kind, signed := file.Kind, signature(file.Body).family
	switch {
	case kind.family == textFamily, kind.family == noFamily && signed == noFamily && isText(file.Body):
		return c.readText(file)
	case kind.family == noFamily:
		return &Error{Reason: "Rendex has no reader for this type"}
	case kind.family == pdfFamily:
		return c.readPDF(file.Body)
	case signed == compoundFamily:
		return c.readCompound(file.Body)
	case signed == zipFamily:
		return c.readArchive(kind.Name, file.Body)
	case signed == rtfFamily:
		return c.readRTF(file.Body)
	case signed == imageFamily:
		return c.readImage(file.Body)
	case kind.family == compoundFamily && IsMarkup(file.Body):
		// Word and Excel open HTML under their own extensions, and many sites export it so.
		return c.readText(file)
	}
	return fmt.Errorf("it does not begin as a %s file does", strings.ToUpper(kind.Name))
}

// stopped returns why the reading must not go on, or nil.
func (c *conversion) stopped() error {
	if c.out.full {
		return errFull
	}
	return c.ctx.Err()
}

// allowOCR gives the file the longer time limit, once.
func (c *conversion) allowOCR() {
	if !c.slow {
		c.slow = true
		c.clock.Reset(max(ocrAllowance*c.opts.Timeout, c.opts.Timeout))
	}
}

func (c *conversion) note(text string) {
	if !slices.Contains(c.content.Notes, text) {
		c.content.Notes = append(c.content.Notes, text)
	}
}

// lacks notes a loss that another reading may make good.
func (c *conversion) lacks(text string) {
	c.note(text)
	c.content.Partial = true
}

// titleFromHeading gives a file that has no title the heading that it begins with.
func (c *conversion) titleFromHeading() {
	c.content.Title = cmp.Or(realTitle(c.content.Title), c.out.leadingHeading())
}
