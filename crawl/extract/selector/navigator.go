package selector

import (
	"reflect"
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// navigator is the XPath library's cursor in a tree. Unlike htmlquery's, it counts its steps, tells nodes apart in
// constant time, hides the doctype, and gives the document its text and attributes no siblings.
type navigator struct {
	search *Search
	root   *html.Node
	position
}

// position is a node or one of its attributes.
type position struct {
	node *html.Node
	// attribute counts from 1, and is 0 at the node itself.
	attribute int
}

func (p position) match() Match {
	if p.attribute == 0 {
		return Match{Node: p.node}
	}
	return Match{Kind: Attribute, Node: p.node, Value: p.node.Attr[p.attribute-1].Val}
}

func (n *navigator) NodeType() xpath.NodeType {
	switch {
	case n.attribute > 0:
		return xpath.AttributeNode
	case n.node.Type == html.ElementNode:
		return xpath.ElementNode
	case n.node.Type == html.TextNode:
		return xpath.TextNode
	case n.node.Type == html.CommentNode:
		return xpath.CommentNode
	}
	return xpath.RootNode
}

func (n *navigator) LocalName() string {
	switch {
	case n.attribute > 0:
		return n.node.Attr[n.attribute-1].Key
	case n.node.Type == html.ElementNode:
		return n.node.Data
	}
	return ""
}

func (*navigator) Prefix() string { return "" }

func (n *navigator) Value() string {
	switch {
	case n.attribute > 0:
		return n.node.Attr[n.attribute-1].Val
	case n.node.Type == html.TextNode || n.node.Type == html.CommentNode:
		return n.node.Data
	}
	var text strings.Builder
	for below := range n.node.Descendants() {
		n.search.step()
		if below.Type == html.TextNode {
			text.WriteString(below.Data)
		}
	}
	// Copying a few bytes costs as much as a move.
	n.search.steps += text.Len() / 16
	return text.String()
}

// Identity is the node's address, which takes 48 bits, with the attribute's number.
func (n *navigator) Identity() uint64 {
	return uint64(reflect.ValueOf(n.node).Pointer())<<16 + uint64(n.attribute)
}

func (n *navigator) Copy() xpath.NodeNavigator {
	// An allocation costs as much as several moves.
	n.search.steps += 8
	clone := *n
	return &clone
}

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	*n = *other.(*navigator)
	return true
}

func (n *navigator) MoveToRoot() { n.node, n.attribute = n.root, 0 }

func (n *navigator) MoveToParent() bool {
	if n.attribute > 0 {
		n.attribute = 0
		return true
	}
	return n.move(n.node.Parent)
}

func (n *navigator) MoveToNextAttribute() bool {
	if n.attribute == len(n.node.Attr) {
		return false
	}
	n.attribute++
	return true
}

func (n *navigator) MoveToChild() bool { return n.move(pastDoctype(n.node.FirstChild)) }
func (n *navigator) MoveToNext() bool  { return n.move(pastDoctype(n.node.NextSibling)) }

func (n *navigator) MoveToPrevious() bool {
	previous := n.node.PrevSibling
	if previous != nil && previous.Type == html.DoctypeNode {
		previous = previous.PrevSibling
	}
	return n.move(previous)
}

func (n *navigator) MoveToFirst() bool {
	return n.node.PrevSibling != nil && n.move(pastDoctype(n.node.Parent.FirstChild))
}

func (n *navigator) move(to *html.Node) bool {
	n.search.step()
	if to == nil || n.attribute > 0 {
		return false
	}
	n.node = to
	return true
}

func pastDoctype(n *html.Node) *html.Node {
	if n != nil && n.Type == html.DoctypeNode {
		return n.NextSibling
	}
	return n
}
