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

// compoundsAround returns the stems of the compounds that have one of some stems in their middle.
func (c *corpus) compoundsAround(ctx context.Context, parts []stem) (compounds []stem, err error) {
	for _, part := range parts {
		lexicons, err := c.compoundLexicons(ctx, part.language)
		if err != nil {
			return nil, err
		}
		var found []string
		for _, lexicon := range lexicons {
			found = appendAround(found, lexicon, part.text)
		}
		slices.Sort(found)
		found = slices.Compact(found)
		for _, text := range found[:min(len(found), maxCompounds)] {
			compounds = append(compounds, stem{text, part.language})
		}
	}
	return compounds, nil
}

// compoundLexicons returns, for each segment, the stems of its compounds in a language, each followed by a space. No key
// leads to the middle of a word, and such a text is quick to search.
func (c *corpus) compoundLexicons(ctx context.Context, language analyze.Language) ([]string, error) {
	return remembered(c, memoKey{"compounds", string(language)}, func(alone *corpus) (string, error) {
		lists, err := alone.lists(ctx, index.Endings.Beginning(""), index.KeysOnly)
		var lexicon strings.Builder
		for _, list := range alone.each(lists) {
			if word := list.Word(); word.Language == language {
				lexicon.WriteString(word.Stem + " ")
			}
		}
		return lexicon.String(), err
	})
}

// appendAround appends the words of a lexicon that have a part, with room for another word on each side of it.
func appendAround(words []string, lexicon, part string) []string {
	const side = analyze.LeastCompoundPart
	for {
		at := strings.Index(lexicon, part)
		if at < 0 {
			return words
		}
		var word string
		word, lexicon, _ = strings.Cut(lexicon[strings.LastIndexByte(lexicon[:at], ' ')+1:], " ")
		if len(word) > 2*side && strings.Contains(word[side:len(word)-side], part) {
			words = append(words, word)
		}
	}
}
