package extract

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

const (
	maxItems = 1000
	// These are in bytes. The first is for a title made of the item's first line.
	maxItemTitle = 150
	maxItemSlug  = 80
)

// addItems makes a result of each element that an items selector matches. The first to match an element describes it.
func (s *scrape) addItems(page *Page, inherited *sourcedValues, applied []*configuration, excluded map[*html.Node]bool) {
	kinds := map[*html.Node]*itemPickers{}
	for _, c := range applied {
		for i := range c.items {
			roots := map[*html.Node]bool{}
			s.nodes(c.items[i].roots, s.root, roots)
			for n := range roots {
				kinds[n] = cmp.Or(kinds[n], &c.items[i])
			}
		}
	}
	if len(kinds) == 0 {
		return
	}
	names := newItemNames(s.root)
	for n := range s.root.Descendants() {
		kind := kinds[n]
		if kind == nil || n.Type != html.ElementNode {
			continue
		}
		if len(page.Document.Items) == maxItems {
			s.problem("the page has over %d items, and the rest are only part of its text", maxItems)
			break
		}
		d, found := s.readItem(n, kind, &page.Document, excluded)
		if d.Text == "" && len(d.Metadata) == 0 {
			continue
		}
		if s.mapFields(&d, found, inherited); !s.spend(len(d.Text) + len(d.HTML)) {
			break
		}
		fragment := names.claim(n, s.redact(d.Title), s.redact)
		page.Document.Items = append(page.Document.Items, Item{URL: page.URL + "#" + fragment, Document: d})
		if s.in.Explain {
			s.explanation.Items = append(s.explanation.Items, found.explain())
		}
	}
	page.MoveTo(page.URL)
}

// readItem takes an item whole, but for what is excluded within it.
func (s *scrape) readItem(root *html.Node, kind *itemPickers, page *Document, ofPage map[*html.Node]bool) (Document, *sourcedValues) {
	parts := []partPickers{kind.partPickers}
	found, excluded := s.scrapeMetadata(root, parts), s.excluded(root, parts)
	for n := range root.Descendants() {
		if ofPage[n] {
			excluded[n] = true
		}
	}
	read := func(excluded map[*html.Node]bool) Document {
		return s.reader.opts.read(root, s.in.URL, view{excluded: excluded, base: s.baseAt(root).WithAnchors(false)}).Document
	}
	d := read(excluded)
	d.Title = s.itemTitle(&d)
	if outside := s.outsideContent(root, parts, excluded); outside != nil {
		d.setContent(read(outside))
	}
	d.Omitted = ""
	d.Author, d.Date = cmp.Or(d.Author, page.Author), cmp.Or(d.Date, page.Date)
	d.Language, d.FileType, d.Group = cmp.Or(page.Language, d.Language), page.FileType, page.Group
	found.addPage(&d, nil)
	found.add(Sourced{Name: "item", Origin: OriginBuiltIn, Values: listOfOne(kind.name)})
	return d, found
}

func (s *scrape) itemTitle(d *Document) string {
	if len(d.Headings) > 0 {
		return d.Headings[0].Text
	}
	line, _, _ := strings.Cut(d.Text, "\n")
	if line = plain.OneLine(s.redact(line)); len(line) > maxItemTitle {
		return strings.TrimSpace(plain.Clip(line, maxItemTitle)) + "…"
	}
	return line
}

// MoveTo gives the page and its items another address. Where that has a fragment already, a second one only tells
// the items apart, so they lead to the page.
func (p *Page) MoveTo(address string) {
	for i := range p.Document.Items {
		item := &p.Document.Items[i]
		item.URL = address + strings.TrimPrefix(item.URL, p.URL)
		if strings.Contains(address, "#") && (item.ClickURL == "" || item.ClickURL == p.URL) {
			item.ClickURL = address
		}
	}
	p.URL = address
}

// itemNames hands out the fragments of a page's items.
type itemNames struct {
	// anchors has the element that each fragment leads to.
	anchors map[string]*html.Node
	taken   map[string]bool
}

func newItemNames(root *html.Node) itemNames {
	names := itemNames{anchors: map[string]*html.Node{}, taken: map[string]bool{}}
	for n := range root.Descendants() {
		if anchor := ownAnchor(n); anchor != "" && names.anchors[anchor] == nil {
			names.anchors[anchor] = n
		}
	}
	return names
}

// ownAnchor returns the name by which a fragment leads to a node, unless that would read as a route.
func ownAnchor(n *html.Node) string {
	anchor := idOf(n)
	if strings.HasPrefix(anchor, "/") || strings.HasPrefix(anchor, "!") {
		return ""
	}
	return anchor
}

// claim returns an escaped fragment that no other item has. It is the first anchor in the item, or else made of its
// title: unlike a position, neither changes when other items come and go.
func (names itemNames) claim(item *html.Node, title string, redact func(string) string) string {
	isFree := func(n *html.Node) bool {
		anchor := ownAnchor(n)
		return names.anchors[anchor] == n && !names.taken[anchor] && redact(anchor) == anchor
	}
	var name string
	if isFree(item) {
		name = ownAnchor(item)
	}
	for n := range item.Descendants() {
		if name != "" {
			break
		}
		if isFree(n) {
			name = ownAnchor(n)
		}
	}
	if name == "" {
		stem := itemSlug(title)
		name = stem
		for i := 2; names.taken[name] || names.anchors[name] != nil; i++ {
			name = fmt.Sprintf("%s-%d", stem, i)
		}
	}
	names.taken[name] = true
	return (&url.URL{Fragment: name}).EscapedFragment()
}

func itemSlug(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	return strings.TrimSuffix(plain.Clip("item-"+strings.Join(words, "-"), maxItemSlug), "-")
}
