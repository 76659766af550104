package extract

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

const (
	// maxMarkupDepth is how deep the HTML nests. Elements below it give only their text.
	maxMarkupDepth = 64
	// maxSpan is the most rows or columns that a cell covers.
	maxSpan = 50
)

// markupBuilder writes [Document.HTML]. No tag or attribute is copied from the page: each is chosen here. A start tag
// is written only once there is something in it.
type markupBuilder struct {
	buf   []byte
	stack []openTag
	// written is how many of the stack's start tags are in buf.
	written int
}

// openTag has at most one attribute, which is all that any element but a cell needs.
type openTag struct {
	name, key, value string
	// inLine is set if it may hold only text and inline elements.
	inLine bool
}

// open starts the element that stands for n, and tells whether there is one to close.
func (m *markupBuilder) open(n *html.Node, around plain.Gap) bool {
	inLine := len(m.stack) > 0 && m.stack[len(m.stack)-1].inLine
	tag := openTag{name: n.Data, inLine: inLine}
	switch n.Data {
	case "p", "h1", "h2", "h3", "h4", "h5", "h6", "b", "strong", "i", "em", "sub", "sup", "del", "code":
		tag.inLine = true
	case "tt", "kbd", "samp":
		tag.name, tag.inLine = "code", true
	case "dfn", "cite", "var":
		tag.name, tag.inLine = "em", true
	case "s", "strike":
		tag.name, tag.inLine = "del", true
	case "ul", "li", "dl", "dt", "dd", "blockquote", "table", "caption", "thead", "tbody", "tfoot", "tr":
		tag.inLine = false
	case "ol":
		if start := numberAttr(n, "start"); start > 1 {
			tag.key, tag.value = "start", strconv.Itoa(start)
		}
	case "td", "th":
		return m.openCell(n)
	case "pre", "textarea", "listing", "xmp", "plaintext":
		tag.name = "pre"
		if language := codeLanguage(n); language != "" {
			tag.key, tag.value = "class", "language-"+language
		}
	case "br", "hr":
		if len(m.buf) > 0 && (m.written == len(m.stack) || n.Data == "hr") {
			m.buf = append(append(append(m.buf, '<'), n.Data...), '>')
		}
		return false
	default:
		if around != plain.LineGap || inLine || !holdsLine(n) {
			return false
		}
		tag.name = "div"
	}
	return m.push(tag)
}

// holdsLine tells whether a block has text of its own, and is not just a box around other blocks.
func holdsLine(n *html.Node) bool {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == html.TextNode && strings.TrimSpace(child.Data) != "" ||
			child.Type == html.ElementNode && child.FirstChild != nil && gapAround(child) != plain.LineGap && !isUnread(child, false) {
			return true
		}
	}
	return false
}

func (m *markupBuilder) openLink(url string) bool {
	return m.push(openTag{name: "a", key: "href", value: url, inLine: true})
}

// openCell writes a cell at once, since an empty one keeps its neighbours in their columns.
func (m *markupBuilder) openCell(n *html.Node) bool {
	if !m.push(openTag{name: n.Data}) {
		return false
	}
	m.flush()
	m.buf = m.buf[:len(m.buf)-1]
	for _, key := range [...]string{"colspan", "rowspan"} {
		if span := numberAttr(n, key); span > 1 {
			m.attribute(key, strconv.Itoa(min(span, maxSpan)))
		}
	}
	m.buf = append(m.buf, '>')
	return true
}

func (m *markupBuilder) push(tag openTag) bool {
	if len(m.stack) == maxMarkupDepth {
		return false
	}
	m.stack = append(m.stack, tag)
	return true
}

func (m *markupBuilder) close() {
	last := len(m.stack) - 1
	if name := m.stack[last].name; last < m.written {
		if name == "pre" {
			m.buf = append(m.buf, "</code>"...)
		}
		m.buf, m.written = append(append(append(m.buf, "</"...), name...), '>'), last
	}
	m.stack = m.stack[:last]
}

// flush writes the start tags that are waiting.
func (m *markupBuilder) flush() {
	for _, tag := range m.stack[m.written:] {
		m.buf = append(append(m.buf, '<'), tag.name...)
		if tag.name == "pre" {
			m.buf = append(m.buf, "><code"...)
		}
		if tag.key != "" {
			m.attribute(tag.key, tag.value)
		}
		m.buf = append(m.buf, '>')
	}
	m.written = len(m.stack)
}

func (m *markupBuilder) attribute(key, value string) {
	m.buf = append(append(append(m.buf, ' '), key...), `="`...)
	m.buf = append(append(m.buf, html.EscapeString(value)...), '"')
}

// write adds a piece of the document's text. The gap that it may start with goes before the waiting tags.
func (m *markupBuilder) write(text []byte, verbatim bool) {
	if len(text) == 0 {
		return
	}
	if gap := text[0]; !verbatim && gap <= ' ' || gap == '\n' && m.written < len(m.stack) {
		m.buf, text = append(m.buf, gap), text[1:]
	}
	m.flush()
	from := 0
	for i, c := range text {
		var entity string
		switch c {
		case '&':
			entity = "&amp;"
		case '<':
			entity = "&lt;"
		case '>':
			entity = "&gt;"
		default:
			continue
		}
		m.buf, from = append(append(m.buf, text[from:i]...), entity...), i+1
	}
	m.buf = append(m.buf, text[from:]...)
}

func (m *markupBuilder) image(url, alt string) {
	m.flush()
	m.buf = append(m.buf, "<img"...)
	m.attribute("src", url)
	m.attribute("alt", alt)
	m.buf = append(m.buf, '>')
}

// numberAttr returns the whole number that an attribute holds, in pixels if it has that unit, or else 0.
func numberAttr(n *html.Node, key string) int {
	value, ok := attr(n, key)
	if !ok {
		return 0
	}
	number, _ := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(value), "px"), 10, 32)
	return int(number)
}

var (
	languageClass = regexp.MustCompile(`(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s*|(?:sourceCode|^code(?: file)?) )(\w[\w+#-]{0,29})(?:[\s;]|$)`)
	languageName  = regexp.MustCompile(`^\w[\w+#-]{0,29}$`)
)

// codeLanguage returns the language that a highlighter has named on a code block, in it or just around it.
func codeLanguage(pre *html.Node) string {
	around := [4]*html.Node{pre.FirstChild, pre, pre.Parent}
	if pre.Parent != nil {
		around[3] = pre.Parent.Parent
	}
	for _, n := range around {
		if n == nil {
			continue
		}
		for _, a := range n.Attr {
			var language string
			switch {
			case (a.Key == "data-lang" || a.Key == "data-language") && languageName.MatchString(a.Val):
				language = a.Val
			case a.Key == "class" && strings.ContainsAny(a.Val, "- :") && len(a.Val) <= maxLabel:
				if match := languageClass.FindStringSubmatch(a.Val); match != nil {
					language = match[1]
				}
			}
			if language != "" && !hasToken("default none text plain plaintext", language) {
				return strings.ToLower(language)
			}
		}
	}
	return ""
}
