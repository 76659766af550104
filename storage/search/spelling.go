package search

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"
)

// A word may have one slip if it has oneSlip letters, and two if it has twoSlips.
const oneSlip, twoSlips = 4, 8

// nearestWord returns the commonest of the words that are the fewest slips from a folded one, or nothing. They begin with
// its first or second letter.
func (c *corpus) nearestWord(ctx context.Context, typed string) (string, error) {
	speller := speller{typed: []rune(typed), limit: 1}
	if len(speller.typed) >= twoSlips {
		speller.limit = 2
	}
	var near []entry
	for _, first := range slices.Compact(slices.Clone(speller.typed[:2])) {
		words, err := c.vocabulary(ctx, string(first), func(form string) bool { return speller.slips(form) <= speller.limit })
		if err != nil {
			return "", err
		}
		near = append(near, words...)
	}
	slices.SortFunc(near, func(a, b entry) int {
		return cmp.Or(cmp.Compare(speller.slips(a.Form), speller.slips(b.Form)), compareEntries(a, b))
	})
	for _, word := range near {
		if u, err := c.usageOf(ctx, word.Term, "", nil); err != nil || u.anywhere > 0 {
			return u.spelling, err
		}
	}
	return "", nil
}

// speller measures how far words are from one.
type speller struct {
	typed []rune
	limit int
	cells []int
}

// slips returns how many letters must be added, dropped, changed or swapped with a neighbour to make a word, or any
// number past the limit.
func (s *speller) slips(word string) int {
	if extra := utf8.RuneCountInString(word) - len(s.typed); extra > s.limit || -extra > s.limit {
		return s.limit + 1
	}
	width := len(s.typed) + 1
	s.cells = slices.Grow(s.cells[:0], 3*width)[:3*width]
	older, above, row := s.cells[:width], s.cells[width:2*width], s.cells[2*width:]
	for j := range row {
		row[j] = j
	}
	previous := rune(-1)
	for _, letter := range word {
		older, above, row = above, row, older
		row[0] = above[0] + 1
		for j, typed := range s.typed {
			cost := above[j]
			if typed != letter {
				cost = 1 + min(above[j], above[j+1], row[j])
				if j > 0 && typed == previous && s.typed[j-1] == letter {
					cost = min(cost, older[j-1]+1)
				}
			}
			row[j+1] = cost
		}
		previous = letter
		if slices.Min(row) > s.limit {
			return s.limit + 1
		}
	}
	return row[width-1]
}
