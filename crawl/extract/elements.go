package extract

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

// isUnread tells whether a visitor sees nothing of an element.
func isUnread(n *html.Node, inSVG bool) bool {
	switch n.Data {
	case "script", "style", "template", "noscript", "noembed", "noframes", "rp", "annotation", "annotation-xml",
		"title", "meta", "base", "link":
		return true
	case "desc", "metadata":
		return inSVG
	}
	return false
}

// holdsFallback tells whether an element's children are only for browsers that cannot show it.
func holdsFallback(n *html.Node) bool {
	switch n.Data {
	case "iframe", "frame":
		_, read := attr(n, AttrFrame)
		return !read
	case "audio", "video":
		return true
	}
	return false
}

// idOf returns the name by which a fragment leads to an element, or "".
func idOf(n *html.Node) string {
	id, _ := attr(n, "id")
	if id == "" && n.Data == "a" {
		id, _ = attr(n, "name")
	}
	return id
}

func hrefOf(n *html.Node) (string, bool) {
	if href, ok := attr(n, "href"); ok {
		return href, true
	}
	return attr(n, "xlink:href")
}

// captionOf returns the words on an input that is a button.
func captionOf(input *html.Node) (caption string) {
	if kind, _ := attr(input, "type"); hasToken("submit button reset", kind) {
		caption, _ = attr(input, "value")
	}
	return caption
}

// isSearchField tells an input for searching, by its type or by a name that search pages usually read.
func isSearchField(input *html.Node) bool {
	kind, _ := attr(input, "type")
	name, _ := attr(input, "name")
	return strings.EqualFold(kind, "search") || (kind == "" || strings.EqualFold(kind, "text")) && hasToken("q s query search", name)
}

// rawText returns the text nodes below n, joined as they are.
func rawText(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		}
	}
	return text.String()
}

// gapAround tells how an element's text is set off from its neighbours'.
func gapAround(n *html.Node) plain.Gap {
	switch n.Data {
	case "address", "article", "aside", "blockquote", "body", "br", "caption", "center", "dd", "details", "dialog", "dir",
		"div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "frame", "h1", "h2", "h3", "h4", "h5", "h6",
		"header", "hgroup", "hr", "iframe", "legend", "li", "listing", "main", "menu", "nav", "ol", "optgroup", "option",
		"p", "plaintext", "pre", "search", "section", "summary", "table", "textarea", "tr", "ul", "xmp":
		return plain.LineGap
	}
	if _, block := attr(n, AttrBlock); block {
		return plain.LineGap
	}
	switch n.Data {
	case "td", "th", "button", "input", "select", "meter", "progress", "img", "audio", "video", "canvas", "embed", "object",
		"svg", "text", "math", "rt":
		return plain.WordGap
	case "tspan":
		// One with a position of its own is how SVG starts a new line.
		if _, placed := attr(n, "x"); placed {
			return plain.WordGap
		}
	case "sup":
		if !endsShortForm(n) {
			return plain.SoftGap
		}
	case "span", "a":
		if class, _ := attr(n, "class"); namesLabel(class) {
			return plain.SoftGap
		}
	}
	if strings.Contains(n.Data, "-") {
		return plain.WordGap
	}
	return plain.NoGap
}

// shortForm matches the end of a number, a Roman one or an initial.
var shortForm = regexp.MustCompile(`(?:\d|(?:^|\PL)(?:\p{Lu}|[IVX]+))$`)

// endsShortForm tells the raised small letters of an ordinal or an abbreviation, as in 1ère, XIXe and Mlle.
func endsShortForm(sup *html.Node) bool {
	const longest = 12 // bytes
	before, raised := sup.PrevSibling, sup.FirstChild
	if before == nil || before.Type != html.TextNode || raised == nil || raised.Type != html.TextNode {
		return false
	}
	return strings.TrimFunc(raised.Data, unicode.IsLower) == "" && shortForm.MatchString(before.Data[max(len(before.Data)-longest, 0):])
}

// namesLabel tells whether some classes are those of a label or a number that a style sets off from the word beside it.
// A page that needs no browser has nothing else to show that.
func namesLabel(classes string) bool {
	for _, name := range [...]string{"label", "badge", "footnote", "lineno", "line-no", "line-num", "linenum"} {
		if strings.Contains(classes, name) {
			return true
		}
	}
	return false
}
