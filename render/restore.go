package render

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const (
	// clickGroup is the group of what clicks, or the opening of other sections, took away.
	// Each scroller has a group of its own.
	clickGroup = "click"
	// fewestPrunedRows is how many different elements one parent must lose to scrolling to be a list, if none comes
	// back.
	fewestPrunedRows = 5
	// fewestRows is how many child elements make an element a list, whose rows are compared one by one.
	fewestRows = 3
	// longestRow bounds the texts that are remembered, and so the work on a deep tree.
	longestRow = 16 << 10
)

// loss is content that a scroll or click took from the page.
type loss struct {
	group    string
	sequence int
	parent   *html.Node
	// content holds the nodes that were taken. It is in no tree.
	content *html.Node
}

// restore puts lost content back into the tree, each piece once.
func restore(root *html.Node, losses []loss) {
	seen := map[string]bool{}
	remember(root, seen)
	slices.SortFunc(losses, func(a, b loss) int { return a.sequence - b.sequence })
	losses = onlyContent(losses, seen)

	// A list that rewrites its rows in place loses text from each of them, so a scroller's losses go after them all.
	homes := map[string]*html.Node{}
	for _, l := range losses {
		if inTree(l.parent) {
			homes[l.group] = commonAncestor(homes[l.group], l.parent)
		}
	}
	// A row that a list drew early and dropped belongs where it was lost last. A panel belongs where it was lost first.
	keep := make([]bool, len(losses))
	for i, l := range slices.Backward(losses) {
		keep[i] = l.group != clickGroup && dropSeen(l.content, seen)
	}
	firstChildren := map[*html.Node]*html.Node{}
	for i, l := range losses {
		home, before := homes[l.group], (*html.Node)(nil)
		if l.group == clickGroup && inTree(l.parent) {
			// An earlier tab's panel goes before the one now shown, and a section's content after its summary.
			if _, known := firstChildren[l.parent]; !known && l.parent.Data != "details" {
				firstChildren[l.parent] = l.parent.FirstChild
			}
			home, before = l.parent, firstChildren[l.parent]
		}
		if home != nil && (keep[i] || (l.group == clickGroup && dropSeen(l.content, seen))) {
			home.InsertBefore(l.content, before)
		}
	}
}

// onlyContent keeps the losses that a reader could have read. shown holds the texts that the page has now.
//
// All that a click took was on show before. What scrolling took may also be a placeholder or a progress figure. It is
// content if it came from a list: a parent that got lost rows back when the scroller returned to its start, one that
// lost many different rows, or one of several rows that each got their text back.
func onlyContent(losses []loss, shown map[string]bool) []loss {
	isList := map[*html.Node]bool{}
	rowsLost := map[*html.Node]map[string]bool{}
	rewritten := map[string]map[*html.Node]bool{}
	for _, l := range losses {
		for _, row := range rowsOf(l.content) {
			text := remember(row, nil)
			if row != l.content {
				add(rowsLost, l.parent, text)
				isList[l.parent] = isList[l.parent] || shown[text] || len(rowsLost[l.parent]) >= fewestPrunedRows
			} else if shown[text] {
				add(rewritten, l.group, l.parent)
			}
		}
	}
	return slices.DeleteFunc(losses, func(l loss) bool {
		rows := rewritten[l.group]
		return l.group != clickGroup && !isList[l.parent] && (len(rows) < fewestRows || !rows[l.parent])
	})
}

func add[K, V comparable](sets map[K]map[V]bool, key K, value V) {
	if sets[key] == nil {
		sets[key] = map[V]bool{}
	}
	sets[key][value] = true
}

// remember returns the text below n, and adds that of every node there to seen, unless seen is nil. White space is
// left out, and a text too long to be a row's is returned cut.
func remember(n *html.Node, seen map[string]bool) string {
	var text string
	if n.Type == html.TextNode {
		text = strings.Join(strings.Fields(n.Data), "")
	}
	for child := range n.ChildNodes() {
		if part := remember(child, seen); len(text) < longestRow {
			text += part
		}
	}
	if seen != nil && text != "" {
		seen[text] = true
	}
	return text
}

// rowsOf returns the pieces of n that are compared whole: the rows of a list, or else the one node that it wraps.
func rowsOf(n *html.Node) []*html.Node {
	var filled []*html.Node
	for child := range n.ChildNodes() {
		if remember(child, nil) != "" {
			filled = append(filled, child)
		}
	}
	alike := len(filled) >= fewestRows && filled[0].Type == html.ElementNode && filled[0].Data == filled[1].Data
	switch {
	case len(filled) == 1 && filled[0].Type == html.ElementNode:
		return rowsOf(filled[0])
	case alike && n.Data != "tr":
		return filled
	}
	return []*html.Node{n}
}

// dropSeen removes the rows of content whose text has been seen, and tells whether any are left.
func dropSeen(content *html.Node, seen map[string]bool) (left bool) {
	rows := rowsOf(content)
	for _, row := range rows {
		if text := remember(row, nil); text != "" && !seen[text] {
			left = true
		} else if row.Parent != nil {
			row.Parent.RemoveChild(row)
		}
	}
	remember(content, seen)
	return left
}

func inTree(n *html.Node) bool {
	for n.Parent != nil {
		n = n.Parent
	}
	return n.Type == html.DocumentNode
}

// commonAncestor returns the deepest node that holds both a and b. a may be nil.
func commonAncestor(a, b *html.Node) *html.Node {
	if a == nil {
		return b
	}
	above := map[*html.Node]bool{}
	for ; a != nil; a = a.Parent {
		above[a] = true
	}
	for !above[b] {
		b = b.Parent
	}
	return b
}
