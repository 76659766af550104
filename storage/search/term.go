package search

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/analyze"
	"github.com/rendex/rendex/storage/index"
)

// evidence is how much of something a document has: in all, and in each [index.Place], where 1 is a whole one.
type evidence struct {
	count  float32
	shares [index.Places]float32
}

// add counts a posting, which may be in a label alone.
func (e *evidence) add(p *index.Posting, weight float32) {
	e.count += weight * float32(max(p.Count, 1))
	if p.HasShares() {
		for place := range e.shares {
			e.shares[place] += weight / index.FullShare * float32(p.Shares[place])
		}
	}
}

// hit is a document with evidence. Lists of them are in the order of their documents.
type hit struct {
	document int32
	evidence
}

// term is all that one step finds.
type term struct {
	stems []stem
	// forms has those of each segment.
	forms [][]form
	// postings is the size of their lists.
	postings int
}

// stem is that of a word in one language.
type stem struct {
	text     string
	language analyze.Language
}

// form is one spelling of a term.
type form struct {
	list   *index.List
	weight float32
	// width is the number of words that it covers.
	width int
}

// term looks a step up.
func (c *corpus) term(ctx context.Context, s step) (*term, error) {
	s.gap, s.loose = 0, false
	if t := c.terms[s]; t != nil {
		return t, nil
	}
	t := &term{forms: make([][]form, len(c.segments))}
	c.terms[s] = t
	typed := analyze.TermOf(s.token, analyze.English).Form
	if typed == "" {
		return t, nil
	}
	var err error
	if t.stems, err = c.stemsOf(ctx, s, typed); err != nil {
		return nil, err
	}
	spans, err := c.spansOf(ctx, s, typed, t.stems)
	if err != nil {
		return nil, err
	}
	for _, span := range spans {
		lists, err := c.lists(ctx, span, index.WithPositions)
		if err != nil {
			return nil, err
		}
		for i := range lists {
			for j := range lists[i] {
				if f, ok := formOf(&lists[i][j], s, typed, t.stems); ok {
					t.forms[i], t.postings = append(t.forms[i], f), t.postings+f.list.Documents
				}
			}
		}
	}
	return t, nil
}

// stemsOf returns those of a step in each language of the corpus or, for one in the middle, those of its compounds.
func (c *corpus) stemsOf(ctx context.Context, s step, typed string) (stems []stem, err error) {
	languages, err := c.readLanguages(ctx)
	for _, language := range languages {
		stems = append(stems, stem{analyze.TermOf(s.token, language).Stem, language})
	}
	if err == nil && s.place != wholeWord {
		stems = slices.DeleteFunc(stems, func(s stem) bool { return !s.canBePart() })
		if s.place == middle {
			return c.compoundsAround(ctx, stems)
		}
		return stems, nil
	}
	if err != nil || len(languages) == 1 {
		return stems, err
	}
	aliases, err := c.lists(ctx, index.Aliases.With(typed), index.WithPostings)
	for s, list := range c.each(aliases) {
		if word := list.Word(); s.isLive(list) {
			stems = append(stems, stem{word.Stem, word.Language})
		}
	}
	return stems, err
}

// stemsOnce returns the distinct texts of some stems, in order.
func stemsOnce(stems []stem) (texts []string) {
	for _, s := range stems {
		texts = append(texts, s.text)
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// spansOf returns the keys under which the forms of a step may be. Only those of compounds may overlap.
func (c *corpus) spansOf(ctx context.Context, s step, typed string, stems []stem) (spans []index.Span, err error) {
	if s.character {
		return []index.Span{index.Words.Beginning(typed)}, nil
	}
	if s.place == eitherEnd {
		for _, stem := range stemsOnce(stems) {
			spans = append(spans, index.Words.Beginning(stem), index.Ending(stem))
		}
		return spans, nil
	}
	if s.prefix {
		// A word may have the prefix though its stem is shorter.
		words, err := c.vocabulary(ctx, firstLetters(typed, 2), func(form string) bool { return strings.HasPrefix(form, typed) })
		if err != nil {
			return nil, err
		}
		spans, stems = append(spans, index.Words.Beginning(typed)), slices.Clip(stems)
		for _, word := range words {
			stems = append(stems, stem{text: word.Stem})
		}
	}
	for _, stem := range stemsOnce(stems) {
		if !s.prefix || !strings.HasPrefix(stem, typed) {
			spans = append(spans, index.Words.With(stem))
		}
	}
	return spans, nil
}

func formOf(list *index.List, s step, typed string, stems []stem) (f form, ok bool) {
	word := list.Word()
	if s.place == eitherEnd {
		return form{list: list, weight: 1, width: 1}, slices.ContainsFunc(stems, func(s stem) bool { return s.isEndOf(word) })
	}
	begins := (s.prefix || s.character) && strings.HasPrefix(word.Form, typed)
	if !begins && !slices.Contains(stems, stem{word.Stem, word.Language}) {
		return f, false
	}
	f = form{list: list, weight: 1}
	// Accents that were typed are meant, and those that were not may be.
	if !s.character && (word.Form != typed || s.token != typed && !slices.Contains([]string{typed, word.Spelling}, analyze.Spelling(s.token))) {
		f.weight = otherFormWeight
	}
	if word.Part {
		f.weight *= partWeight
	}
	for range analyze.Words(word.Form) {
		f.width++
	}
	if s.character || f.width == 0 {
		f.width = 1
	}
	return f, true
}

// gather adds up the postings of a term for each live document.
func (c *corpus) gather(t *term) []hit {
	hits := make([]hit, 0, min(t.postings, c.live))
	for i, s := range c.segments {
		if len(t.forms[i]) == 0 {
			continue
		}
		if len(c.scratch) < s.Records.Len() {
			c.scratch = make([]evidence, s.Records.Len())
		}
		sums := c.scratch[:s.Records.Len()]
		for _, f := range t.forms[i] {
			cursor := f.list.Cursor()
			for cursor.Next() {
				sums[cursor.Document].add(&cursor.Posting, f.weight)
			}
		}
		for number := range sums {
			if sums[number].count > 0 && !s.Dead.Has(number) {
				hits = append(hits, hit{int32(s.first + number), sums[number]})
			}
		}
		clear(sums)
	}
	return hits
}

// readLanguages returns the languages in which the documents were stemmed.
func (c *corpus) readLanguages(ctx context.Context) ([]analyze.Language, error) {
	if c.languages != nil {
		return c.languages, nil
	}
	lists, err := c.column(ctx, storage.FieldLanguage)
	c.languages = []analyze.Language{analyze.English}
	for s, list := range c.each(lists) {
		if _, tag := list.Split(); !slices.Contains(c.languages, analyze.LanguageOf(tag)) && s.isLive(list) {
			c.languages = append(c.languages, analyze.LanguageOf(tag))
		}
	}
	return c.languages, err
}

// firstLetters returns the beginning of a word. A stem nearly always has the first two of its forms.
func firstLetters(word string, n int) string {
	end := 0
	for range n {
		_, size := utf8.DecodeRuneInString(word[end:])
		end += size
	}
	return word[:end]
}
