package extract

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
	"github.com/rendex/rendex/crawl/extract/selector"
	"github.com/rendex/rendex/crawl/scope"
)

// picker is a compiled [Selector].
type picker struct {
	Selector
	compiled *selector.Selector
}

func compilePicker(s Selector) (*picker, error) {
	if s.Boolean && (s.HTML || s.URL) || s.HTML && s.URL {
		return nil, errors.New("a value can be only one of boolean, html and url: leave out the others")
	}
	compiled, err := selector.Compile(s.Path)
	return &picker{Selector: s, compiled: compiled}, underKey("selector", err)
}

// compileNodePicker compiles a selector that names parts of a page rather than values.
func compileNodePicker(s Selector) (*picker, error) {
	p, err := compilePicker(s)
	if err == nil && (s.Boolean || !p.compiled.FindsNodes()) {
		err = fmt.Errorf("%.200q gives a value, and elements are needed here: select the element itself", s.Path)
	}
	return p, err
}

// Try returns what a selector gives as metadata on the page at a normalised URL, and how many matches it has in all.
func Try(root *html.Node, url string, s Selector) (values []string, total int, err error) {
	compiled, err := selector.Compile(s.Path)
	if err != nil {
		return nil, 0, err
	}
	scrape, p := newScrape(nil, root, Input{URL: url}), &picker{Selector: s, compiled: compiled}
	values = scrape.values(p, root)
	return values, len(scrape.find(p, root)), scrape.err
}

func (s *scrape) find(p *picker, from *html.Node) []selector.Match {
	if p.Absolute {
		from = s.root
	}
	matches, err := s.search.Find(p.compiled, from)
	s.err = cmp.Or(s.err, err)
	return matches
}

// values returns what a selector gives, without the empty values.
func (s *scrape) values(p *picker, from *html.Node) []string {
	if !p.Absolute {
		return s.readValues(p, from)
	}
	values, known := s.absolute[p]
	if !known {
		values = s.readValues(p, s.root)
		s.absolute[p] = values
	}
	return values
}

func (s *scrape) readValues(p *picker, from *html.Node) (values []string) {
	if p.Boolean {
		holds, err := s.search.Holds(p.compiled, from)
		s.err = cmp.Or(s.err, err)
		return []string{strconv.FormatBool(holds)}
	}
	seen := map[string]bool{}
	for _, match := range s.find(p, from) {
		if len(values) == maxFieldValues {
			s.problem("%.60s gives over %d values, and the rest are left out", p.Path, maxFieldValues)
			break
		}
		value := p.valueOf(match)
		if p.HTML && match.Kind == selector.Node && s.in.Redact != nil {
			// Tags may stand within a secret, where it could not be found later.
			if text := scrapedText(match.Node); s.redact(text) != text {
				value = html.EscapeString(s.redact(text))
			}
		}
		if !s.spend(len(value)) {
			break
		}
		if p.URL && value != "" {
			url, err := s.baseAt(match.Node).Resolve(value)
			if err != nil {
				s.problem("%.60s gives %.60q, which is no web URL", p.Path, s.redact(value))
			}
			value = withoutOwnTokens(url, s.in.URL)
		}
		if value != "" && !seen[value] {
			values, seen[value] = append(values, value), p.Unique
		}
	}
	return values
}

func (p *picker) valueOf(match selector.Match) string {
	n := match.Node
	switch {
	case match.Kind == selector.Attribute || match.Kind == selector.Computed:
		return plain.OneLine(match.Value)
	case match.Kind == selector.Text || n.Type == html.TextNode || n.Type == html.CommentNode:
		return scrapedText(n)
	case p.HTML:
		var markup strings.Builder
		_ = html.Render(&markup, n) // it stops at a void element that a script gave children
		return markup.String()
	case p.URL:
		return scrapedAddress(n)
	}
	// As in microdata, some elements hold their value in an attribute.
	var key string
	switch n.Data {
	case "img", "source", "audio", "video", "embed", "link":
		return scrapedAddress(n)
	case "time":
		key = "datetime"
	case "input", "data", "meter", "progress":
		key = "value"
	default:
		key = "content"
	}
	if value, _ := attr(n, key); plain.OneLine(value) != "" {
		return plain.OneLine(value)
	}
	return scrapedText(n)
}

// scrapedText returns the text within a node on one line. A script has text only if it is itself selected.
func scrapedText(root *html.Node) string {
	if root.Type == html.CommentNode {
		return plain.OneLine(root.Data)
	}
	var text plain.Builder
	var write func(n *html.Node)
	write = func(n *html.Node) {
		switch {
		case n.Type == html.TextNode:
			text.Write(n.Data)
		case n == root || n.Type != html.CommentNode && !isUnread(n, false):
			around := min(gapAround(n), plain.WordGap)
			text.Separate(around)
			for child := range n.ChildNodes() {
				write(child)
			}
			text.Separate(around)
		}
	}
	write(root)
	return text.String()
}

// scrapedAddress returns the URL that an element names, or else the first that an element within it does.
func scrapedAddress(n *html.Node) string {
	href, _ := hrefOf(n)
	content, _ := attr(n, "content")
	if address := plain.OneLine(cmp.Or(imageSource(n), href, content)); address != "" {
		return address
	}
	for child := range n.ChildNodes() {
		if address := scrapedAddress(child); address != "" {
			return address
		}
	}
	return ""
}

// baseAt returns what a URL at a node is resolved against, with its fragment. Outside a tree, the node is nil.
func (s *scrape) baseAt(n *html.Node) *scope.Base {
	if s.base == nil {
		if s.base = scope.NewBase(s.in.URL); s.root != nil {
			s.base = BaseOf(s.root, s.in.URL)
		}
	}
	for ; n != nil && n.Parent != nil; n = n.Parent {
		if frame, inFrame := attr(n.Parent, AttrFrame); inFrame {
			return s.base.Rebase(frame).WithAnchors(true)
		}
	}
	return s.base.WithAnchors(true)
}
