// Package extract turns the tree of a page into text, links and directives, by the same code whether the tree was
// parsed from a response or built from what Chrome rendered.
//
// A rendered tree may nest elements in ways that the HTML parser would not. Names are in lower case, DataAtom is not
// needed, and slot elements hold their assigned nodes.
package extract

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/selector"
)

// The attributes by which a rendered tree says what HTML cannot.
const (
	// AttrShadow marks a shadow host. Its shadow content stands in place of its children.
	AttrShadow = selector.ShadowAttribute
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
	// Problems say, in a line each, what a [Reader] could not make a field of or had to leave out.
	Problems []string
	// Explanation is set if [Input.Explain] was.
	Explanation *Explanation

	// guessedLanguage is set if Document.Language was detected, and so gives way to a header.
	guessedLanguage bool
}

// HTML reads the tree of the page at a normalised URL with the default settings, and leaves it as it was. A [Reader]
// applies other settings.
func HTML(root *html.Node, url string) Page {
	return DefaultOptions().read(root, url, view{clean: true})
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
