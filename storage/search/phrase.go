package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/rendex/rendex/storage/index"
)

// span is the words of a document from start up to end.
type span struct{ start, end int }

// finder finds where a pattern stands in documents, which it must be given in order.
type finder struct {
	pattern
	corpus *corpus
	terms  []*term

	// cursors has, for each step, one for each of its forms in the segment.
	segment int
	cursors [][]index.Cursor

	positions []int
	next      []span
}

func (c *corpus) finder(ctx context.Context, p pattern) (*finder, error) {
	f := &finder{pattern: p, corpus: c, segment: -1, cursors: make([][]index.Cursor, len(p.steps))}
	for _, s := range p.steps {
		t, err := c.term(ctx, s)
		if err != nil {
			return nil, err
		}
		f.terms = append(f.terms, t)
	}
	return f, nil
}

// rewind lets the finder begin again with the first document.
func (f *finder) rewind() { f.segment = -1 }

// reach readies the cursors for a document's segment, and returns its number there.
func (f *finder) reach(document int) int {
	segment, number := f.corpus.locate(document)
	if segment != f.segment {
		f.segment = segment
		for i, t := range f.terms {
			f.cursors[i] = f.cursors[i][:0]
			for _, form := range t.forms[segment] {
				f.cursors[i] = append(f.cursors[i], form.list.Cursor())
			}
		}
	}
	return number
}

// appendSpans appends the pattern's places in a document, in order.
func (f *finder) appendSpans(spans []span, document int) []span {
	number := f.reach(document)
	// Until the last step, a span ends at the position of the latest.
	before := len(spans)
	spans = f.appendStep(spans, 0, number)
	for i := 1; i < len(f.steps) && len(spans) > before; i++ {
		f.next = f.appendStep(f.next[:0], i, number)
		next, kept := f.next, spans[:before]
		for _, s := range spans[before:] {
			if i == 1 {
				s.end = s.start
			}
			earliest, latest := s.end+f.steps[i].gap, s.end+f.steps[i].gap
			if f.steps[i].loose {
				earliest = s.end
			}
			for len(next) > 0 && next[0].start < earliest {
				next = next[1:]
			}
			if len(next) == 0 || next[0].start > latest {
				continue
			}
			s.end = next[0].start
			if i == len(f.steps)-1 {
				s.end = next[0].end
			}
			kept = append(kept, s)
		}
		spans = kept
	}
	return spans
}

// appendStep appends the places of one step in a document of the current segment, in order.
func (f *finder) appendStep(spans []span, step, number int) []span {
	before, forms := len(spans), 0
	for i := range f.cursors[step] {
		if cursor := &f.cursors[step][i]; cursor.Seek(number) {
			f.positions = cursor.AppendPositions(f.positions[:0])
			for _, position := range f.positions {
				spans = append(spans, span{position, position + f.terms[step].forms[f.segment][i].width})
			}
			forms++
		}
	}
	if forms > 1 {
		sortSpans(spans[before:])
	}
	return spans
}

func sortSpans(spans []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
}

// hits returns the documents that have the pattern, but for those of skip. If within is not nil, only the places in
// the span that it gives count.
func (f *finder) hits(skip []hit, within func(index.Record) span) []hit {
	candidates := f.corpus.gather(slices.MinFunc(f.terms, func(a, b *term) int { return cmp.Compare(a.postings, b.postings) }))
	if len(f.steps) == 1 && within == nil {
		return without(candidates, skip)
	}
	hits := candidates[:0]
	var spans []span
	for _, h := range without(candidates, skip) {
		if !f.hasEveryStep(&h) {
			continue
		}
		spans = f.appendSpans(spans[:0], int(h.document))
		if within != nil {
			part := within(f.corpus.record(int(h.document)))
			spans = slices.DeleteFunc(spans, func(s span) bool { return s.start < part.start || s.start >= part.end })
		}
		h.count = float32(len(spans))
		if h.count > 0 {
			hits = append(hits, h)
		}
	}
	return hits
}

// hasEveryStep tells whether a hit's document has each step somewhere, and lowers its shares to the least of theirs.
func (f *finder) hasEveryStep(h *hit) bool {
	number := f.reach(int(h.document))
	for step, cursors := range f.cursors {
		var e evidence
		for i := range cursors {
			if cursors[i].Seek(number) {
				e.add(&cursors[i].Posting, f.terms[step].forms[f.segment][i].weight)
			}
		}
		if e.count == 0 {
			return false
		}
		for place, share := range e.shares {
			h.shares[place] = min(h.shares[place], share)
		}
	}
	return true
}

// without deletes the hits whose documents another list has.
func without(hits, others []hit) []hit {
	if len(others) == 0 {
		return hits
	}
	return slices.DeleteFunc(hits, func(h hit) bool {
		for len(others) > 0 && others[0].document < h.document {
			others = others[1:]
		}
		return len(others) > 0 && others[0].document == h.document
	})
}

// unite returns the hits of two lists, with the better evidence of each. That of the second is weighted.
func unite(first, second []hit, weight float32) []hit {
	if len(second) == 0 {
		return first
	}
	if len(first) == 0 && weight == 1 {
		return second
	}
	united := make([]hit, 0, len(first)+len(second))
	for _, h := range second {
		for ; len(first) > 0 && first[0].document < h.document; first = first[1:] {
			united = append(united, first[0])
		}
		var other evidence
		if len(first) > 0 && first[0].document == h.document {
			other, first = first[0].evidence, first[1:]
		}
		h.count = max(h.count*weight, other.count)
		for place := range h.shares {
			h.shares[place] = max(h.shares[place]*weight, other.shares[place])
		}
		united = append(united, h)
	}
	return append(united, first...)
}
