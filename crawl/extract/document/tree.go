package document

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

const (
	// maxElements bounds the memory of a tree. Further text is kept as plain lines.
	maxElements = 100_000
	// maxEmptyCells is the widest gap that is kept in a row.
	maxEmptyCells = 64
	// maxLink is the length of the longest link, and maxLead the most text before a heading that is to be a title.
	maxLink, maxLead = 4096, 200
)

// builder makes a tree from a stream of text and structure, within limits. An element is made only once text is
// written in it, so what is empty costs nothing.
type builder struct {
	root *html.Node
	// open are the elements that are being written, from the body inwards.
	open []frame
	// pending is text that has no node yet.
	pending  []byte
	elements int
	// flat is set once there are maxElements. All further text then stays in pending.
	flat bool

	// written counts the bytes of text and links. The builder is full once they would pass limit.
	written, limit int64
	full           bool
	// lead is the first heading, if it is near the start.
	lead *html.Node
}

type frame struct {
	tag  string
	attr []html.Attribute
	// node is nil until the element has text.
	node *html.Node
	// emptyCells are those of a row that wait for a cell with text.
	emptyCells int
}

func newBuilder(limit int64) *builder {
	b := &builder{root: &html.Node{Type: html.DocumentNode}, limit: limit}
	b.open = []frame{{tag: "body", node: b.add(b.add(b.root, "html"), "body")}}
	return b
}

func (b *builder) add(parent *html.Node, tag string, attr ...html.Attribute) *html.Node {
	n := &html.Node{Type: html.ElementNode, Data: tag, DataAtom: atom.Lookup([]byte(tag)), Attr: attr}
	parent.AppendChild(n)
	b.elements++
	return n
}

func (b *builder) top() *frame { return &b.open[len(b.open)-1] }

// within calls fill to write the content of an element.
func (b *builder) within(tag string, fill func(), attr ...html.Attribute) {
	b.begin(tag, attr...)
	fill()
	b.end()
}

func (b *builder) begin(tag string, attr ...html.Attribute) {
	b.open = append(b.open, frame{tag: tag, attr: attr})
	b.separate(tag)
}

// end closes the innermost element.
func (b *builder) end() {
	closed := *b.top()
	if closed.node != nil {
		b.flush()
	}
	b.open = b.open[:len(b.open)-1]
	if closed.node == nil && closed.tag == "td" {
		b.skipCells(1)
	}
	b.separate(closed.tag)
}

// separate keeps an element's text from its neighbours' once there are no more elements. A row stays on one line.
func (b *builder) separate(tag string) {
	last := len(b.pending) - 1
	if !b.flat || isInline(tag) || last < 0 || b.pending[last] == '\n' {
		return
	}
	gap := byte('\n')
	if tag == "td" || tag != "tr" && b.inside("td") {
		gap = '\t'
	}
	if b.pending[last] == '\t' {
		b.pending[last] = gap
	} else if b.spend(1) {
		b.pending = append(b.pending, gap)
	}
}

func (b *builder) inside(tag string) bool {
	return slices.ContainsFunc(b.open, func(f frame) bool { return f.tag == tag })
}

// block writes an element that has only text.
func (b *builder) block(tag, text string) { b.within(tag, func() { b.text(text) }) }

// rename changes the tag of the innermost element, unless it has text already.
func (b *builder) rename(tag string) {
	if b.top().node == nil {
		b.top().tag = tag
	}
}

// skipCells leaves cells of the innermost row empty.
func (b *builder) skipCells(n int) {
	b.top().emptyCells = min(b.top().emptyCells+min(n, maxEmptyCells), maxEmptyCells)
}

// aside calls fill to write a note or a text box, and puts that beside the paragraph that it would interrupt.
func (b *builder) aside(fill func()) {
	at := len(b.open)
	for isPhrasing(b.open[at-1].tag) {
		at--
	}
	b.flush()
	interrupted := slices.Clone(b.open[at:])
	b.open = b.open[:at]
	b.within("div", fill)
	b.open = append(b.open, interrupted...)
}

func isHeading(tag string) bool { return len(tag) == 2 && tag[0] == 'h' && tag != "hr" }

// isPhrasing tells the elements that hold text and no blocks.
func isPhrasing(tag string) bool { return tag == "p" || isInline(tag) || isHeading(tag) }

func isInline(tag string) bool {
	return tag == "a" || tag == "code" || tag == "em" || tag == "strong" || tag == "sup"
}

func headingTag(level int) string { return "h" + string(rune('0'+min(max(level, 1), 6))) }

// link calls fill to write the words of a link. One that has none is kept too, as it can be followed.
func (b *builder) link(url string, fill func()) {
	if url == "" || url[0] == '#' || len(url) > maxLink || b.flat || b.inside("a") || !b.spend(len(url)) {
		fill()
		return
	}
	b.within("a", func() {
		b.realize()
		fill()
	}, html.Attribute{Key: "href", Val: url})
}

func (b *builder) bareLink(url string) { b.link(url, func() {}) }

func (b *builder) lineBreak() {
	b.within("br", func() {
		if b.open[len(b.open)-2].node != nil {
			b.realize()
		}
	})
}

func (b *builder) text(text string) {
	if b.full || text == "" {
		return
	}
	if strings.TrimSpace(text) != "" {
		b.realize()
	} else if !b.flat && b.top().node == nil && !isPhrasing(b.top().tag) || b.written == 0 {
		return
	}
	if room := b.limit - b.written; !b.spend(len(text)) {
		text = plain.Clip(text, int(room))
	}
	b.pending = append(b.pending, text...)
}

func (b *builder) spend(bytes int) bool {
	if b.written += int64(bytes); b.written > b.limit {
		b.full = true
	}
	return !b.full
}

// realize makes the nodes of the open elements.
func (b *builder) realize() {
	if b.flat || b.top().node != nil {
		return
	}
	b.flush()
	if b.flat = b.elements >= maxElements; b.flat {
		return
	}
	for i := 1; i < len(b.open); i++ {
		f, outer := &b.open[i], &b.open[i-1]
		if f.node != nil {
			continue
		}
		parent := outer.node
		for ; outer.emptyCells > 0; outer.emptyCells-- {
			b.add(parent, "td")
		}
		if f.tag == "p" && outer.tag == "td" && parent.FirstChild == nil {
			f.node = parent // so that a row of short cells is one line
			continue
		}
		if f.tag == "li" && outer.tag != "ul" && outer.tag != "ol" {
			// Word marks the items of a list, and not the list.
			if parent = parent.LastChild; parent == nil || parent.DataAtom != atom.Ul {
				parent = b.add(outer.node, "ul")
			}
		}
		f.node = b.add(parent, f.tag, f.attr...)
		if b.lead == nil && b.written <= maxLead && isHeading(f.tag) {
			b.lead = f.node
		}
	}
}

// flush gives the pending text to the innermost element that has a node.
func (b *builder) flush() {
	if b.flat || len(b.pending) == 0 {
		return
	}
	at := len(b.open) - 1
	for b.open[at].node == nil {
		at--
	}
	b.open[at].node.AppendChild(&html.Node{Type: html.TextNode, Data: string(b.pending)})
	b.pending = b.pending[:0]
}

func (b *builder) isEmpty() bool { return b.written == 0 }

// leadingHeading returns the text of the heading that the tree begins with, or "".
func (b *builder) leadingHeading() string {
	if b.lead == nil {
		return ""
	}
	var text strings.Builder
	for n := range b.lead.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		} else if n.DataAtom == atom.Br {
			text.WriteByte(' ')
		}
	}
	return text.String()
}

func (b *builder) finish() *html.Node {
	if b.flat {
		b.open = []frame{{node: b.add(b.open[0].node, "pre")}}
		b.flat = false
	}
	b.flush()
	return b.root
}
