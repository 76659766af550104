package search

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/analyze"
	"github.com/rendex/rendex/storage/index"
)

// corpus is the documents that one request may see, at one moment. Every count and statistic comes from it, so no other
// document can show in an answer. Documents are numbered through all its segments.
type corpus struct {
	view     *storage.View
	stored   []storage.Segment
	segments []segment
	// size is the room for numbers, and live the number of documents.
	size, live int
	meanLength float32

	// The rest is what the request has read so far.
	languages []analyze.Language
	terms     map[step]*term
	columns   map[string][][]index.List
	names     map[string]string
	scratch   []evidence
}

type segment struct {
	storage.Segment
	// first is the number of its first document in the corpus.
	first int
}

func newCorpus(view *storage.View, stored []storage.Segment) *corpus {
	c := &corpus{view: view, stored: stored, terms: map[step]*term{}, columns: map[string][][]index.List{}}
	words := 0
	for _, s := range stored {
		c.segments = append(c.segments, segment{s, c.size})
		c.size, c.live, words = c.size+s.Records.Len(), c.live+s.Live, words+s.Words
	}
	c.meanLength = float32(max(words, 1)) / float32(max(c.live, 1))
	return c
}

// withCorpus calls read with the documents that a caller may see, of one source or, if its name is empty, of all.
func (s *Searcher) withCorpus(ctx context.Context, access Access, source string, read func(*corpus) error) error {
	var visible []string
	pass := func(name string) bool {
		if access.limited && !slices.Contains(access.sources, name) {
			return false
		}
		visible = append(visible, name)
		return source == "" || name == source
	}
	var unknown error
	err := s.db.View(ctx, pass, func(view *storage.View) error {
		if source != "" && !slices.Contains(visible, source) {
			unknown = fmt.Errorf("%w: %q; the index has %q", storage.ErrUnknownSource, source, slices.Compact(visible))
			return nil
		}
		return read(newCorpus(view, view.Segments))
	})
	if err != nil {
		return err
	}
	return unknown
}

// lists returns those of each segment.
func (c *corpus) lists(ctx context.Context, span index.Span, depth index.Depth) ([][]index.List, error) {
	return c.view.Lists(ctx, c.stored, span, depth)
}

// locate returns the index of a document's segment, and its number there.
func (c *corpus) locate(document int) (segment, number int) {
	segment = sort.Search(len(c.segments), func(i int) bool { return c.segments[i].first > document }) - 1
	return segment, document - c.segments[segment].first
}

func (c *corpus) record(document int) index.Record {
	segment, number := c.locate(document)
	return c.segments[segment].Records.At(number)
}

// all returns every live document.
func (c *corpus) all() index.Set {
	set := index.NewSet(c.size)
	for i := range c.segments {
		c.segments[i].addTo(set)
	}
	return set
}

func (s *segment) addTo(set index.Set) {
	for number := range s.Records.Len() {
		if !s.Dead.Has(number) {
			set.Add(s.first + number)
		}
	}
}

// postings yields the live documents of one of the segment's lists, by their numbers in the corpus.
func (s *segment) postings(list *index.List) iter.Seq2[int, *index.Cursor] {
	return func(yield func(int, *index.Cursor) bool) {
		cursor := list.Cursor()
		for cursor.Next() {
			if !s.Dead.Has(cursor.Document) && !yield(s.first+cursor.Document, &cursor) {
				return
			}
		}
	}
}

// isLive tells whether a list has a live document.
func (s *segment) isLive(list *index.List) bool {
	for range s.postings(list) {
		return true
	}
	return false
}

// count returns how many documents of a list are in a set.
func (s *segment) count(list *index.List, set index.Set) (n int) {
	for document := range s.postings(list) {
		if set.Has(document) {
			n++
		}
	}
	return n
}

// each yields every list of some that [corpus.lists] returned, with its segment.
func (c *corpus) each(lists [][]index.List) iter.Seq2[*segment, *index.List] {
	return func(yield func(*segment, *index.List) bool) {
		for i := range lists {
			for j := range lists[i] {
				if !yield(&c.segments[i], &lists[i][j]) {
					return
				}
			}
		}
	}
}
