package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

// maxBookmarks bounds an outline, which can loop.
const maxBookmarks = 10_000

// pdfFile is a PDF that is open. Where PDFium fails on a detail, such as a bookmark, that is left out.
type pdfFile struct {
	*conversion
	api pdfium.Pdfium
	doc references.FPDF_DOCUMENT
	// outline gives the level of each bookmark.
	outline map[bookmark]int
	// scanned and unread are the pages that need OCR and did not get it, and those that failed.
	scanned, unread pageList
	failure         error
}

type bookmark struct {
	page int
	// title is folded.
	title string
}

func (c *conversion) readPDF(content []byte) error {
	return c.pdf.with(c.ctx, func(api pdfium.Pdfium) error {
		opened, err := api.OpenDocument(&requests.OpenDocument{File: &content})
		switch {
		case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
			return encrypted()
		case err != nil:
			return errors.New("it cannot be opened as a PDF")
		}
		f := &pdfFile{conversion: c, api: api, doc: opened.Document, outline: map[bookmark]int{}}
		// PDFium makes what it can of a download that was cut short.
		if tail := bytes.TrimRight(content, "\x00"); !bytes.Contains(tail[max(len(tail)-64<<10, 0):], []byte("%%EOF")) {
			c.lacks("the file's end is missing")
		}
		return f.read()
	})
}

func (f *pdfFile) read() error {
	count, err := f.api.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: f.doc})
	if err != nil {
		return err
	}
	f.readProperties()
	f.content.Pages = count.PageCount
	f.readOutline()
	for index := 0; index < count.PageCount && f.stopped() == nil; index++ {
		f.out.within("section", func() {
			if err := f.readPage(index); err != nil && f.stopped() == nil {
				f.unread.add(index)
				f.failure = explainTrap(err)
			}
		}, pageAnchor(index))
	}

	if f.unread.count == count.PageCount {
		return cmp.Or(f.failure, errors.New("it has no pages"))
	}
	if f.unread.count > 0 {
		f.lacks(fmt.Sprintf("a page cannot be read (%s): %.100s", f.unread, plain.OneLine(f.failure.Error())))
	}
	if f.scanned.count > 0 {
		f.note(fmt.Sprintf("a scanned page has no text (%s): %s", f.scanned, TurnOnOCR))
	}
	return f.stopped()
}

// pageAnchor is the id by which a browser opens a PDF at a page.
func pageAnchor(index int) html.Attribute {
	return html.Attribute{Key: "id", Val: "page=" + strconv.Itoa(index+1)}
}

// pageList names some pages to the user.
type pageList struct{ first, count int }

func (l *pageList) add(index int) { l.first, l.count = cmp.Or(l.first, index+1), l.count+1 }

func (l pageList) String() string {
	if l.count == 1 {
		return fmt.Sprintf("page %d", l.first)
	}
	return fmt.Sprintf("page %d and %d more", l.first, l.count-1)
}

func (f *pdfFile) readProperties() {
	get := func(tag string) string {
		if found, err := f.api.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: f.doc, Tag: tag}); err == nil {
			return found.Value
		}
		return ""
	}
	f.content.Properties = Properties{
		Title: realTitle(get("Title")), Author: get("Author"), Subject: get("Subject"), Keywords: get("Keywords"),
		Application: cmp.Or(get("Creator"), get("Producer")),
		Created:     parsePDFDate(get("CreationDate")), Modified: parsePDFDate(get("ModDate")),
	}
	if found, err := f.api.FPDFCatalog_GetLanguage(&requests.FPDFCatalog_GetLanguage{Document: f.doc}); err == nil {
		f.content.Language = found.Language
	}
}

var pdfDate = regexp.MustCompile(`^(?:D:)?(\d{4}(?:\d\d){0,5})(?:([+-]\d\d)'?(\d\d)?|Z|$)`)

// parsePDFDate reads D:YYYYMMDDHHmmSS+HH'mm', of which all after the year may be missing.
func parsePDFDate(text string) time.Time {
	match := pdfDate.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return readDate(text)
	}
	digits := match[1] + "00000101000000"[len(match[1]):]
	date, _ := time.Parse("20060102150405-0700", digits+cmp.Or(match[2], "+00")+cmp.Or(match[3], "00"))
	return date
}

// readOutline does not use the library's own walk, which recurses without end in an outline that loops.
func (f *pdfFile) readOutline() {
	const maxLevel = 6
	left := maxBookmarks
	var walk func(parent *references.FPDF_BOOKMARK, level int)
	walk = func(parent *references.FPDF_BOOKMARK, level int) {
		first, err := f.api.FPDFBookmark_GetFirstChild(&requests.FPDFBookmark_GetFirstChild{Document: f.doc, Bookmark: parent})
		if err != nil || level > maxLevel {
			return
		}
		for mark := first.Bookmark; mark != nil && left > 0; {
			left--
			if place, ok := f.placeOf(*mark); ok && f.outline[place] == 0 {
				f.outline[place] = level
			}
			walk(mark, level+1)
			next, err := f.api.FPDFBookmark_GetNextSibling(&requests.FPDFBookmark_GetNextSibling{Document: f.doc, Bookmark: *mark})
			if err != nil {
				return
			}
			mark = next.Bookmark
		}
	}
	walk(nil, 1)
}

func (f *pdfFile) placeOf(mark references.FPDF_BOOKMARK) (bookmark, bool) {
	title, err := f.api.FPDFBookmark_GetTitle(&requests.FPDFBookmark_GetTitle{Bookmark: mark})
	if err != nil || len(title.Title) > maxProperty {
		return bookmark{}, false
	}
	dest, err := f.api.FPDFBookmark_GetDest(&requests.FPDFBookmark_GetDest{Document: f.doc, Bookmark: mark})
	if err != nil || dest.Dest == nil {
		return bookmark{}, false
	}
	page, err := f.api.FPDFDest_GetDestPageIndex(&requests.FPDFDest_GetDestPageIndex{Document: f.doc, Dest: *dest.Dest})
	if err != nil {
		return bookmark{}, false
	}
	return bookmark{page.Index, foldHeading(title.Title)}, true
}

// foldHeading lets a bookmark match its heading, whichever of them has the section's number.
func foldHeading(text string) string {
	return strings.ToLower(plain.OneLine(strings.TrimLeft(text, "0123456789. \t")))
}
