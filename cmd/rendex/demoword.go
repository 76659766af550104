package main

import (
	"context"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/analyze"
)

// tellingWord returns a word that shows a search of the source off: one that its first pages use often, but not all of
// them, as they would the words of a menu. It is empty if the pages have no words.
func tellingWord(ctx context.Context, db *storage.DB, source string) (string, error) {
	const (
		sampledPages = 100
		// Shorter words are mostly those that any text has.
		longWord = 6
	)
	type use struct {
		word                   string
		times, pages, lastPage int
	}
	var (
		analyzer analyze.Analyzer
		uses     []*use
		byTerm   = map[string]*use{}
		page     int
	)
	for document, err := range db.Documents(ctx, source, storage.PartCitations, storage.PartHTML, storage.PartMetadata) {
		if err != nil {
			return "", err
		}
		if page == sampledPages {
			break
		}
		page++
		text := document.Text + "\n" + document.Title
		for start, end := range analyze.Words(text) {
			stem := analyzer.Term(text[start:end], analyze.LanguageOf(document.Language)).Stem
			u := byTerm[stem]
			if u == nil {
				u = &use{word: strings.ToLower(text[start:end])}
				byTerm[stem], uses = u, append(uses, u)
			}
			if u.times++; u.lastPage != page {
				u.pages, u.lastPage = u.pages+1, page
			}
		}
	}
	best, bestScore := "", 0.0
	for _, u := range uses {
		score := float64(u.times*min(u.pages, demoResults)) * math.Log(float64(page+1)/float64(u.pages))
		if utf8.RuneCountInString(u.word) < longWord {
			score /= 100
		}
		if score > bestScore {
			best, bestScore = u.word, score
		}
	}
	return best, nil
}
