// Package search answers a person's query with ranked results and snippets.
//
// Any text is a valid query. A document must hold every word, in any form that has the same stem. Words in double
// quotes, or joined by punctuation as in pg_dump, must stand together.
package search

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/analyze"
)

// The size of a page of results.
const (
	DefaultLimit = 10
	MaxLimit     = 1000
)

// Query is a request for one page of results.
type Query struct {
	// Text is what was typed. Words after the first 64 are ignored.
	Text string
	// Source is the name of the source to search. If it is empty, all are searched.
	Source string
	// Limit is the number of results wanted; 0 means DefaultLimit. Offset is the number to pass over.
	Limit, Offset int
}

// Validate checks the paging.
func (q Query) Validate() error {
	if q.Limit < 0 || q.Limit > MaxLimit {
		return fmt.Errorf("limit is %d: it must be between 1 and %d", q.Limit, MaxLimit)
	}
	if q.Offset < 0 {
		return fmt.Errorf("offset is %d: it must not be negative", q.Offset)
	}
	return nil
}

// Response is one page of results.
type Response struct {
	// Results is never nil.
	Results []Result `json:"results"`
	// Total counts the matching documents on all pages.
	Total int `json:"total"`
}

// Result is one document. Its strings are crawled text, to be escaped for wherever they are shown.
type Result struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	// Snippet is one line of the document, with an ellipsis where it was cut.
	Snippet string `json:"snippet"`
	// Highlights are the matches in Snippet, in order and apart from each other. It is never nil.
	Highlights []Range `json:"highlights"`
	Source     string  `json:"source"`
	// Score is comparable only within a response. Higher is better.
	Score float64 `json:"score"`
}

// Range is the part of a string from Start up to End, counted in bytes of UTF-8.
type Range struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Searcher searches one index. It is safe for concurrent use.
type Searcher struct {
	db *storage.DB
	// analyzers keeps stems from one search to the next.
	analyzers sync.Pool
}

// New returns a Searcher for db.
func New(db *storage.DB) *Searcher {
	return &Searcher{db: db, analyzers: sync.Pool{New: func() any { return new(analyze.Analyzer) }}}
}

// Search ranks the matching documents by BM25. A query with no words has no results.
func (s *Searcher) Search(ctx context.Context, query Query) (Response, error) {
	if err := query.Validate(); err != nil {
		return Response{}, err
	}
	analyzer := s.analyzers.Get().(*analyze.Analyzer)
	defer s.analyzers.Put(analyzer)

	phrases := parse(analyzer, query.Text)
	if len(phrases) == 0 {
		return Response{Results: []Result{}}, nil
	}
	hits, total, err := s.db.Match(ctx, storage.Match{
		Phrases: phrases,
		Weights: storage.Weights{Title: 10, Headings: 4, Description: 2, Text: 1},
		Source:  query.Source,
		Limit:   cmp.Or(query.Limit, DefaultLimit),
		Offset:  query.Offset,
	})
	if err != nil {
		return Response{}, err
	}
	results := make([]Result, len(hits))
	for i, hit := range hits {
		results[i] = Result{URL: hit.URL, Title: hit.Title, Source: hit.Source, Score: hit.Score}
		results[i].Snippet, results[i].Highlights = snippet(analyzer, hit.Content, phrases)
	}
	return Response{Results: results, Total: total}, nil
}
