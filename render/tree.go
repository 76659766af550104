package render

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// frameContent is a frame's flattened document.
type frameContent struct {
	base string
	root *html.Node
}

// buildTree turns the strings that agent/flatten.js makes into a document. It never parses markup, so a tree that only
// a script could build keeps its shape. frames is keyed by the number that stands for each.
func buildTree(tokens []string, frames map[string]frameContent) *html.Node {
	root := &html.Node{Type: html.DocumentNode}
	var losses []loss
	var clones []*html.Node
	open := []*html.Node{root}
	for i := 0; i < len(tokens); i++ {
		if tokens[i] == "" {
			continue
		}
		current, rest := open[len(open)-1], tokens[i][1:]
		switch tokens[i][0] {
		case '<':
			element := &html.Node{Type: html.ElementNode, Data: rest, DataAtom: atom.Lookup([]byte(rest))}
			if rest == "svg" || rest == "math" {
				element.Namespace = rest
			} else if current.Data != "foreignObject" {
				element.Namespace = current.Namespace
			}
			current.AppendChild(element)
			open = append(open, element)
		case '>':
			open = open[:max(1, len(open)-1)]
		case '#':
			if last := current.LastChild; last != nil && last.Type == html.TextNode && len(last.Data) < joinedText {
				last.Data += rest
			} else {
				current.AppendChild(&html.Node{Type: html.TextNode, Data: rest})
			}
		case '=':
			// A page cannot set the marks itself.
			if i++; i < len(tokens) && !strings.HasPrefix(rest, "data-rendex-") {
				current.Attr = append(current.Attr, html.Attribute{Key: rest, Val: tokens[i]})
				if rest == "class" && isSlideClone(tokens[i]) {
					clones = append(clones, current)
				}
			}
		case '^':
			current.Attr = append(current.Attr, html.Attribute{Key: ShadowAttr})
		case '!':
			current.Attr = append(current.Attr, html.Attribute{Key: BlockAttr})
		case '%':
			current.Attr = append(current.Attr, html.Attribute{Key: HiddenAttr})
		case '$':
			current.Attr = append(current.Attr, html.Attribute{Key: ControlAttr, Val: rest})
		case '@':
			if frame, read := frames[rest]; read && frame.root.FirstChild != nil {
				content := frame.root.FirstChild
				frame.root.RemoveChild(content)
				current.AppendChild(content)
				current.Attr = append(current.Attr, html.Attribute{Key: FrameAttr, Val: frame.base})
			}
		case '~':
			group, number, _ := strings.Cut(rest, " ")
			sequence, _ := strconv.Atoi(number)
			content := newDiv()
			losses = append(losses, loss{group: group, sequence: sequence, parent: current, content: content})
			open = append(open, content)
		}
	}
	for _, clone := range clones {
		if clone.Parent != nil {
			clone.Parent.RemoveChild(clone)
		}
	}
	if len(losses) > 0 {
		restore(root, losses)
	}
	return root
}

// joinedText is the length up to which adjacent text nodes are joined, as a parser would have them. Beyond it, joining
// would copy the same bytes over and over.
const joinedText = 4096

// isSlideClone tells whether a class marks one of the copies with which a carousel seems to go round.
func isSlideClone(class string) bool {
	return (strings.Contains(class, "clone") || strings.Contains(class, "duplicate")) && slideClone.MatchString(class)
}

var slideClone = regexp.MustCompile(`(slick|slide)[_-]+(cloned?|duplicate)(\s|$)|owl-item.* cloned`)

func newDiv() *html.Node {
	return &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div}
}

// holdsText tells whether a text node below n contains text.
func holdsText(n *html.Node, text string) bool {
	for d := range n.Descendants() {
		if d.Type == html.TextNode && strings.Contains(d.Data, text) {
			return true
		}
	}
	return false
}
