package sitemap

import (
	"encoding/xml"
	"strings"
	"time"
)

// list turns the tokens below the root element into entries. It knows elements by local name and position, as
// namespaces are often wrong or missing.
type list struct {
	// root and item are the names of the root element and of its children.
	root, item string
	yield      func(Entry)
	count      int
	ended      bool

	// depth is 0 between items, and 1 directly inside one.
	depth int
	// prefix is the open item's namespace prefix. A field with a different one belongs to an extension.
	prefix string
	// field is the name of the open loc or lastmod, if any, and text is what has been read of it, or of the item.
	field string
	text  []byte
	entry Entry
}

func newList(root string, yield func(Entry)) *list {
	if root == "sitemapindex" {
		return &list{root: root, item: "sitemap", yield: yield}
	}
	return &list{root: root, item: "url", yield: yield}
}

// read returns nil once the root element has ended.
func (l *list) read(decoder *xml.Decoder) error {
	for !l.ended && l.count <= MaxEntries {
		token, err := decoder.RawToken()
		if err != nil {
			// Text that no tag follows may be only the beginning of a URL.
			if endsInMarkup(err) {
				l.endField()
			}
			l.emit()
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			l.start(token.Name)
		case xml.CharData:
			if l.field != "" || l.depth == 1 {
				l.text = append(l.text, token...)
			}
		case xml.EndElement:
			l.end(token.Name)
		}
	}
	if l.count > MaxEntries {
		return ErrTooManyEntries
	}
	return nil
}

func (l *list) start(name xml.Name) {
	local := strings.ToLower(name.Local)
	own := name.Space == "" || name.Space == l.prefix
	switch {
	case local == l.item && (l.depth == 0 || l.depth == 1 && own):
		l.endItem()
		l.prefix = name.Space
	case l.depth == 0:
		return
	case l.depth == 1 && own && (local == "loc" || local == "lastmod"):
		l.field, l.text = local, l.text[:0]
	}
	l.depth++
}

func (l *list) end(name xml.Name) {
	// The item's end tag also closes what was left open in it, but a field may wrap its value in any element.
	inValue := l.field != "" && l.depth > 2
	switch {
	case strings.EqualFold(name.Local, l.root):
		l.endItem()
		l.ended = true
	case l.depth > 0 && !inValue && name.Space == l.prefix && strings.EqualFold(name.Local, l.item):
		l.endItem()
	case l.depth > 1:
		if l.depth--; l.depth == 1 {
			l.endField()
		}
	}
}

func (l *list) endField() {
	switch l.field {
	case "loc":
		if l.entry.URL != "" {
			l.emit()
		}
		l.entry.URL = trim(string(l.text))
	case "lastmod":
		l.entry.Modified = parseDate(trim(string(l.text)))
	}
	l.field, l.text = "", l.text[:0]
}

func (l *list) endItem() {
	if l.field == "" && l.entry.URL == "" {
		l.field = "loc" // Some generators write the URL straight into the item.
	}
	l.endField()
	l.emit()
	l.depth = 0
}

func (l *list) emit() {
	if l.entry.URL != "" {
		l.entry.Sitemap = l.item == "sitemap"
		if l.count++; l.count <= MaxEntries {
			l.yield(l.entry)
		}
	}
	l.entry = Entry{}
}

// parseDate reads the W3C date formats and their common slips. A date without a zone is in UTC.
func parseDate(s string) time.Time {
	s = strings.Replace(s, " ", "T", 1)
	for _, layout := range []string{
		time.RFC3339, time.DateOnly, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05",
		"2006-01-02T15:04", "2006-01-02Z07:00", "2006-01", "2006",
	} {
		if t, err := time.Parse(layout, s); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}
