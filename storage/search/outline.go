package search

import (
	"cmp"
	"slices"

	"github.com/rendex/rendex/storage"
)

// landmark is a heading or a defined term.
type landmark struct {
	Range
	text, anchor string
	isHeading    bool
}

// outline is the landmarks of a text, in order.
type outline []landmark

func outlineOf(content *storage.Content) outline {
	o := make(outline, 0, len(content.Headings)+len(content.Definitions))
	for _, h := range content.Headings {
		o = append(o, landmark{Range{h.Offset, h.Offset + len(h.Text)}, h.Text, h.Anchor, true})
	}
	for _, d := range content.Definitions {
		o = append(o, landmark{Range{d.Offset, d.Offset + len(d.Text)}, d.Text, d.Anchor, false})
	}
	slices.SortStableFunc(o, func(a, b landmark) int { return cmp.Compare(a.Start, b.Start) })
	return o
}

// upTo returns the landmarks that begin no later than an offset.
func (o outline) upTo(offset int) outline {
	n, _ := slices.BinarySearchFunc(o, offset+1, func(l landmark, offset int) int { return cmp.Compare(l.Start, offset) })
	return o[:n]
}

// sectionAt returns the defined term at an offset, or else the heading above it, and the nearest anchor that leads
// there. The heading at the very top is the page's own, and needs no link.
func (o outline) sectionAt(offset int) (section, anchor string) {
	for _, l := range slices.Backward(o.upTo(offset)) {
		if l.isHeading && l.Start == 0 {
			break
		}
		if l.isHeading || offset < l.End {
			section = cmp.Or(section, l.text)
			if l.anchor != "" {
				return section, l.anchor
			}
		}
	}
	return section, ""
}
