package document

import (
	"bytes"
	"context"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	markdowntext "github.com/yuin/goldmark/text"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Markdown beyond these limits is read as plain text. See [isAffordable].
const maxMarkdown, maxMarkdownSteps, maxMarkdownCells = 1 << 20, 1 << 30, 1 << 18

func (c *conversion) readText(file File) error {
	contentType := file.ContentType
	// Today's editors save UTF-8. HTML under the extension of Word or Excel has a meta tag to say what it is in.
	if file.Kind.family != compoundFamily && !strings.Contains(strings.ToLower(contentType), "charset") {
		contentType = "text/plain; charset=utf-8"
	}
	encoding, _, _ := charset.DetermineEncoding(file.Body, contentType)
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), file.Body)
	switch {
	case err != nil:
		return err
	case file.Kind.family == compoundFamily:
		c.writeHTML(text)
	case file.Kind.Name == "md" && isAffordable(text):
		return c.readMarkdown(text)
	default:
		c.out.block("pre", string(text))
	}
	return nil
}

// isAffordable bounds what the parser does within paragraphs, where it cannot be interrupted. Any mark can make it search
// the rest of its paragraph, and it fills each row of a table to the width of the widest.
func isAffordable(text []byte) bool {
	if len(text) > maxMarkdown {
		return false
	}
	var marks, steps, columns, cells int64
	for line := range bytes.Lines(text) {
		if len(bytes.TrimSpace(line)) == 0 {
			marks, columns = 0, 0
		}
		columns = max(columns, int64(bytes.Count(line, []byte("|"))))
		cells += columns
		for _, char := range line {
			if strings.IndexByte("*_~`[]<>&(", char) >= 0 {
				marks++
			}
			steps += marks
		}
	}
	return steps <= maxMarkdownSteps && cells <= maxMarkdownCells
}

func (c *conversion) readMarkdown(text []byte) error {
	text = c.cutFrontMatter(text)
	// Raw HTML has text too. What could run in it is dropped by writeHTML.
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(markdownhtml.WithUnsafe()))
	parsed := markdown.Parser().Parse(timedLines{markdowntext.NewReader(text), c.ctx})
	// One definition of a link can be used any number of times.
	markup := &cappedBuffer{room: 8 * maxMarkdown}
	if err := markdown.Renderer().Render(markup, text, parsed); err != nil {
		c.out.block("pre", string(text))
		return nil
	}
	c.writeHTML(markup.text.Bytes())
	return c.stopped()
}

// timedLines ends the parser's input when the time is up.
type timedLines struct {
	markdowntext.Reader
	ctx context.Context
}

func (t timedLines) AdvanceLine() {
	t.Reader.AdvanceLine()
	for t.ctx.Err() != nil && t.Peek() != markdowntext.EOF {
		t.Reader.AdvanceLine()
	}
}

// writeHTML writes the structure, text and links of some markup, and nothing that could instruct a crawler or a browser.
func (c *conversion) writeHTML(markup []byte) {
	root, err := html.Parse(bytes.NewReader(markup))
	if err != nil { // it is nested too deep
		c.out.block("pre", string(markup))
		return
	}
	c.writeNode(root)
	c.titleFromHeading()
}

func (c *conversion) writeNode(n *html.Node) {
	inner := func() {
		for child := range n.ChildNodes() {
			c.writeNode(child)
		}
	}
	attr := func(key string) string {
		for _, a := range n.Attr {
			if a.Key == key {
				return a.Val
			}
		}
		return ""
	}
	if n.Type == html.TextNode {
		c.out.text(n.Data)
		return
	}
	switch n.Data {
	case "script", "style", "template", "iframe", "noscript":
	case "title":
		if n.FirstChild != nil && c.content.Title == "" {
			c.content.Title = n.FirstChild.Data
		}
	case "meta":
		c.content.set(attr("name"), attr("content"))
	case "a":
		c.out.link(attr("href"), inner)
	case "br":
		c.out.lineBreak()
	case "th":
		c.out.within("td", inner)
	case "hr", "summary", "details", "center", "section", "figure", "figcaption":
		c.out.within("div", inner)
	case "h1", "h2", "h3", "h4", "h5", "h6", "p", "div", "blockquote", "pre", "ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "td",
		"caption", "code", "em", "strong", "sup":
		c.out.within(n.Data, inner)
	default:
		inner()
	}
}
