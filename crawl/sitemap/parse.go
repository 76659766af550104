// Package sitemap reads XML sitemaps and sitemap indexes as sites really publish them.
package sitemap

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on one file. The protocol allows 50 MiB and 50,000 entries, which sites often exceed.
const (
	// MaxSize is in bytes, after decompression.
	MaxSize    = 100 << 20
	MaxEntries = 500_000

	// maxProlog is how many bytes are searched for the root element, so that other content is refused quickly.
	maxProlog = 64 << 10
)

// Errors of Parse.
var (
	ErrNotSitemap     = errors.New("not an XML sitemap or sitemap index")
	ErrTooLarge       = fmt.Errorf("the sitemap is larger than %d MiB: split it and list the parts in an index", MaxSize>>20)
	ErrTooManyEntries = fmt.Errorf("the sitemap has over %d entries: split it and list the parts in an index", MaxEntries)
)

// Parse calls yield with each entry of a sitemap or index, which may be gzipped. URLs are as the file spells them.
//
// ErrNotSitemap means that r holds something else. Any other error means that the list is incomplete, because the
// file is cut off, broken or past a limit; the entries up to that point have been yielded.
func Parse(r io.Reader, yield func(Entry)) error {
	r, err := decompress(r)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotSitemap, err)
	}
	limited := &io.LimitedReader{R: r, N: maxProlog}
	decoder := newDecoder(limited)

	root, err := findRoot(decoder)
	if err != nil {
		return err
	}
	limited.N += MaxSize + 1 - maxProlog

	list := newList(root, yield)
	err = list.read(decoder)
	switch {
	case err == nil, errors.Is(err, ErrTooManyEntries):
		return err
	case limited.N == 0:
		return ErrTooLarge
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), endsInMarkup(err):
		return fmt.Errorf("the sitemap is cut off before </%s>", root)
	default:
		return fmt.Errorf("the sitemap is broken: %w", err)
	}
}

func decompress(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	// A failed read is reported by whatever reads next.
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

func newDecoder(r io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	decoder.Strict = false
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		// The declaration was legible, so the text is UTF-16 no longer, if it ever was.
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	return decoder
}

// findRoot reads up to the first element and returns its name, if it is that of a sitemap or an index.
func findRoot(decoder *xml.Decoder) (string, error) {
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return "", ErrNotSitemap
		} else if err != nil {
			return "", fmt.Errorf("%w: %w", ErrNotSitemap, err)
		}
		switch token := token.(type) {
		case xml.CharData:
			if trim(string(token)) != "" {
				return "", ErrNotSitemap
			}
		case xml.StartElement:
			if name := strings.ToLower(token.Name.Local); name == "urlset" || name == "sitemapindex" {
				return name, nil
			}
			return "", ErrNotSitemap
		}
	}
}

// endsInMarkup tells whether err says that the input ended inside a tag, as opposed to inside text.
func endsInMarkup(err error) bool {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	return ok && syntax.Msg == "unexpected EOF"
}

func trim(s string) string {
	return strings.TrimSpace(strings.ReplaceAll(s, "\ufeff", ""))
}
