// Package extract turns the tree of a page into text, links and directives, by the same code whether the tree was
// parsed from a response or built from what Chrome rendered.
//
// A rendered tree may nest elements in ways that the HTML parser would not. Names are in lower case, DataAtom is not
// needed, and slot elements hold their assigned nodes.
package extract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/scope"
)

// The attributes by which a rendered tree says what HTML cannot.
const (
	// AttrShadow marks a shadow host. Its shadow content stands in place of its children.
	AttrShadow = "data-rendex-shadow"
	// AttrBlock marks an element that is displayed as a block although its tag is inline.
	AttrBlock = "data-rendex-block"
	// AttrFrame marks an iframe whose children are the frame's document. Its value is that document's base URL.
	AttrFrame = "data-rendex-frame"
)

// Page is all that the tree of a page tells.
type Page struct {
	// URL is the URL given to HTML, unless the page shows that to be only an anchor within a route; then it is the route.
	URL      string
	Document Document
	// Links are the normalised URLs of other pages, each once and in order, without those marked rel=nofollow.
	Links []string
	// RobotsTags are the robots meta tags, each spelled as an X-Robots-Tag header would be. See [Options.Directives].
	RobotsTags []string
	// Canonicals are the normalised targets of the canonical links.
	Canonicals []string
	// Refresh is the page's meta refresh, if it has one.
	Refresh Refresh
}

var (
	titleSelector       = cascadia.MustCompile(`title`)
	baseSelector        = cascadia.MustCompile(`base[href]`)
	descriptionSelector = cascadia.MustCompile(`meta[name="description" i]`)
	openGraphSelector   = cascadia.MustCompile(`meta[property="og:description" i]`)
	languageSelector    = cascadia.MustCompile(`meta[http-equiv="content-language" i]`)
	refreshSelector     = cascadia.MustCompile(`meta[http-equiv="refresh" i]`)
	namedSelector       = cascadia.MustCompile(`meta[name]`)
	canonicalSelector   = cascadia.MustCompile(`link[rel~="canonical" i][href]`)
)

// HTML is [Options.HTML] with the default settings.
func HTML(root *html.Node, url string) Page { return DefaultOptions().HTML(root, url) }

// HTML reads the tree of the page at a normalised URL. It does not change the tree.
func (o Options) HTML(root *html.Node, url string) Page {
	w := walker{takeNoFollow: o.IgnoreRelNoFollow}
	w.walk(root, place{})

	head := &goquery.Selection{Nodes: w.metadata}
	content := func(selector goquery.Matcher) string {
		return oneLine(head.FilterMatcher(selector).AttrOr("content", ""))
	}
	base := rebase(scope.NewBase(url), head.FilterMatcher(baseSelector).AttrOr("href", ""))

	page := Page{
		URL: url,
		Document: Document{
			Title:       oneLine(head.FilterMatcher(titleSelector).First().Text()),
			Description: cmp.Or(content(descriptionSelector), content(openGraphSelector)),
			Language:    cmp.Or(oneLine(w.language), content(languageSelector)),
			Text:        w.text.String(),
			Headings:    w.headings,
		},
		Links:   resolveLinks(w.links, base, o.KeepAnchors),
		Refresh: ParseRefresh(content(refreshSelector), base),
	}
	if page.Document.Title == "" && len(w.headings) > 0 {
		page.Document.Title = w.headings[0].Text
	}
	for _, meta := range head.FilterMatcher(namedSelector).EachIter() {
		if name := strings.TrimSpace(meta.AttrOr("name", "")); strings.EqualFold(name, anyRobot) || o.isOwnName(name) {
			page.RobotsTags = append(page.RobotsTags, name+":"+meta.AttrOr("content", ""))
		}
	}
	for _, link := range head.FilterMatcher(canonicalSelector).EachIter() {
		if target, err := base.Resolve(link.AttrOr("href", "")); err == nil {
			page.Canonicals = append(page.Canonicals, target)
		}
	}
	page.mergeRouteAnchors(w.ids)
	page.Links = slices.DeleteFunc(page.Links, func(link string) bool { return link == page.URL })
	return page
}

// PlainText returns the Document of a text file.
func PlainText(text string) Document {
	var t textBuilder
	t.writeVerbatim(text)
	return Document{Text: t.String()}
}

// attr returns the value of an attribute, and whether n has it.
func attr(n *html.Node, key string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val, true
		}
	}
	return "", false
}

// hasToken tells whether a space-separated list holds token, in any letter case.
func hasToken(list, token string) bool {
	for field := range strings.FieldsSeq(list) {
		if strings.EqualFold(field, token) {
			return true
		}
	}
	return false
}
