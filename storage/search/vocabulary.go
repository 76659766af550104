package search

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rendex/rendex/storage/analyze"
	"github.com/rendex/rendex/storage/index"
)

// entry is a word of the index.
type entry struct {
	analyze.Term
	// postings counts those of dead documents too, so it only tells which words are worth a closer look.
	postings int
}

// vocabulary returns the words that pass a test and whose stems have a beginning, the commonest first.
func (c *corpus) vocabulary(ctx context.Context, beginning string, pass func(form string) bool) ([]entry, error) {
	lists, err := c.lists(ctx, index.Words.Beginning(beginning), index.KeysOnly)
	postings := map[analyze.Term]int{}
	for _, list := range c.each(lists) {
		if word := list.Word(); pass(word.Form) {
			postings[word.Term] += list.Documents
		}
	}
	entries := make([]entry, 0, len(postings))
	for word, n := range postings {
		entries = append(entries, entry{word, n})
	}
	slices.SortFunc(entries, compareEntries)
	return entries, err
}

func compareEntries(a, b entry) int {
	if a.postings != b.postings {
		return cmp.Compare(b.postings, a.postings)
	}
	return cmp.Or(strings.Compare(a.Form, b.Form), strings.Compare(a.Stem, b.Stem))
}

// usage is how documents have a word in just one form. One that has it both alone and in an identifier counts twice.
type usage struct {
	inSet, anywhere int
	// spelling is the commonest.
	spelling string
}

// usageOf counts the documents that have a word, spelled with some beginning: of a set, and of all.
func (c *corpus) usageOf(ctx context.Context, word analyze.Term, beginning string, set index.Set) (u usage, err error) {
	lists, err := c.lists(ctx, index.Words.With(word.Stem), index.WithPostings)
	spellings := map[string]int{}
	for s, list := range c.each(lists) {
		listed, before := list.Word(), u.anywhere
		if listed.Term != word || !strings.HasPrefix(listed.Spelling, beginning) {
			continue
		}
		for document := range s.postings(list) {
			u.anywhere++
			if set.Has(document) {
				u.inSet++
			}
		}
		spellings[listed.Spelling] += u.anywhere - before
	}
	for _, spelling := range slices.Sorted(maps.Keys(spellings)) {
		if spellings[spelling] > spellings[u.spelling] {
			u.spelling = spelling
		}
	}
	return u, err
}
