package search

import (
	"context"
	"slices"
	"strings"

	"github.com/rendex/rendex/storage/analyze"
	"github.com/rendex/rendex/storage/index"
)

// maxCompounds bounds the compounds that are looked up for the word in their middle.
const maxCompounds = 100

// placeInWord says where in a document's word a step is sought.
type placeInWord uint8

// The last two are for the languages that write compounds as one word.
const (
	wholeWord placeInWord = iota
	eitherEnd
	middle
)

func (s stem) canBePart() bool {
	return s.language.Compounds() && len(s.text) >= analyze.LeastCompoundPart
}

// isEndOf tells whether a word is a compound that begins or ends with the stem.
func (s stem) isEndOf(word index.Word) bool {
	return word.Language == s.language && len(word.Stem)-len(s.text) >= analyze.LeastCompoundPart &&
		!strings.ContainsAny(word.Stem, "_.:") && (strings.HasPrefix(word.Stem, s.text) || strings.HasSuffix(word.Stem, s.text))
}

// isMiddleOf tells whether a word is a compound with room for another word on each side of the stem.
func (s stem) isMiddleOf(word index.Word) bool {
	const side = analyze.LeastCompoundPart
	return word.Language == s.language && len(word.Stem) > 2*side && strings.Contains(word.Stem[side:len(word.Stem)-side], s.text)
}

// compoundsAround returns the stems of the compounds that have one of some stems in their middle. No key leads to those,
// so it reads the keys of all compounds.
func (c *corpus) compoundsAround(ctx context.Context, parts []stem) (compounds []stem, err error) {
	if len(parts) == 0 {
		return nil, nil
	}
	if c.compounds == nil {
		if c.compounds, err = c.lists(ctx, index.Endings.Beginning(""), index.WithPostings); err != nil {
			return nil, err
		}
	}
	for _, part := range parts {
		hasPart := index.EndingWith(part.text)
		for s, list := range c.each(c.compounds) {
			if !hasPart(list) {
				continue
			}
			if word := list.Word(); part.isMiddleOf(word) && s.isLive(list) {
				compounds = append(compounds, stem{word.Stem, word.Language})
			}
		}
	}
	slices.SortFunc(compounds, func(a, b stem) int { return strings.Compare(a.text, b.text) })
	compounds = slices.Compact(compounds)
	return compounds[:min(len(compounds), maxCompounds)], nil
}
