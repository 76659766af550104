// Package sitemap reads sitemaps as sites really publish them: XML, indexes, text lists, feeds and HTML pages.
package sitemap

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headSize is how many bytes decide a file's format, so that other content is refused quickly.
const headSize = 64 << 10

// ErrNotSitemap means that a file holds something else.
var ErrNotSitemap = errors.New("not a sitemap, feed or list of URLs")

// Format is the kind of a sitemap, as it is named to users.
type Format string

// The formats.
const (
	XML   Format = "XML sitemap"
	Index Format = "sitemap index"
	Text  Format = "text sitemap"
	RSS   Format = "RSS feed"
	RDF   Format = "RDF feed"
	Atom  Format = "Atom feed"
	HTML  Format = "HTML sitemap"
)

// Report is what reading a sitemap showed, beside its entries.
type Report struct {
	Format Format
	// Problems says what was left out, in one line for each cause.
	Problems []string
}

// Parser reads the sitemap at one URL.
type Parser struct {
	Options
	// URL is normalised. If it is empty, only absolute entries are valid.
	URL string
	// AllowHTML lets Parse read an HTML page, without its scripts.
	AllowHTML bool
}

// Parse calls yield with each entry as it is read. The content decides the format, and whether it is gzipped.
//
// Any error but [ErrNotSitemap] means that the list is incomplete, because the file is cut off, broken or past a limit.
// The entries up to that point have been yielded, unless the options are strict.
func (p Parser) Parse(r io.Reader, yield func(Entry)) (Report, error) {
	out, err := newCollector(p, yield)
	if err != nil {
		return Report{}, err
	}
	return out.finish(p.read(r, out))
}

func (p Parser) read(r io.Reader, out *collector) error {
	r, err := decompress(r)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotSitemap, err)
	}
	text := bufio.NewReaderSize(transform.NewReader(out.limits.meter(r), unicode.BOMOverride(transform.Nop)), headSize)
	// A failed read is reported by whatever reads next.
	head, err := text.Peek(headSize)

	switch {
	case errors.Is(err, io.EOF) && trim(string(head)) == "":
		return fmt.Errorf("the file is empty, so it is %w", ErrNotSitemap)
	case !strings.HasPrefix(trim(string(head)), "<"):
		if isURLList(head) {
			return readLines(text, out)
		}
	case isXMLSitemap(head):
		return readXML(newDecoder(text), out)
	case p.AllowHTML && isHTML(head):
		return p.readHTML(text, out)
	}
	return ErrNotSitemap
}

func decompress(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

func isXMLSitemap(head []byte) bool {
	_, err := findRoot(newDecoder(bytes.NewReader(head)))
	return err == nil
}

func isHTML(head []byte) bool {
	return strings.HasPrefix(http.DetectContentType(head), "text/html") || bytes.Contains(bytes.ToLower(head), []byte("<a "))
}

func (p Parser) readHTML(r io.Reader, out *collector) error {
	out.format = HTML
	r, err := charset.NewReader(r, "")
	if err != nil {
		return err
	}
	root, err := html.Parse(r)
	if err != nil {
		return err
	}
	return p.readPage(root, nil, out)
}

func newDecoder(r io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(r)
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		// The declaration was legible, so the text is UTF-16 no longer, if it ever was.
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	return decoder
}

func trim(s string) string {
	return strings.TrimSpace(strings.ReplaceAll(s, "\ufeff", ""))
}
