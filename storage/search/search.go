// Package search answers a person's query with ranked results and snippets. Any text is a valid query.
//
// A search runs on a corpus: the documents that the caller may see, at one moment. The text becomes clauses (syntax.go,
// pattern.go, clause.go), each with the documents that have it (term.go, phrase.go). Those give the matches (match.go),
// which are filtered and counted (fields.go), ranked (rank.go), and shown (result.go, snippet.go). A query
// with a word that no document has is rewritten first (correct.go, spelling.go).
package search

import (
	"cmp"
	"context"
	"strings"

	"github.com/rendex/rendex/storage"
)

// Searcher searches one index. It is safe for concurrent use.
type Searcher struct {
	db       *storage.DB
	synonyms thesaurus
	booster  *booster
}

// New returns a Searcher for db. The options must be valid.
func New(db *storage.DB, options Options) *Searcher {
	return &Searcher{db: db, synonyms: newThesaurus(options.Synonyms), booster: newBooster(options.Boosts)}
}

// Search returns one page of the documents that match a query.
func (s *Searcher) Search(ctx context.Context, query Query) (Response, error) {
	if err := query.Validate(); err != nil {
		return Response{}, err
	}
	response := Response{Results: []Result{}}
	err := s.withCorpus(ctx, query.Access, query.Source, func(c *corpus) error { return s.search(ctx, c, query, &response) })
	if err != nil {
		return Response{}, err
	}
	return response, nil
}

func (s *Searcher) search(ctx context.Context, c *corpus, query Query, response *Response) error {
	p, m, err := s.interpret(ctx, c, query, response)
	if err == nil {
		response.UnknownFields, err = c.unknownFields(ctx, query)
	}
	if err != nil || len(p.wanted)+len(p.conditions)+len(p.vetos) == 0 && !query.Browses() {
		return err
	}
	if m.Set, err = c.narrow(ctx, p, m.Set); err != nil {
		return err
	}
	filters, err := c.filters(ctx, query)
	if err != nil {
		return err
	}
	if response.Groups, err = c.countValues(ctx, storage.FieldGroup, m.Set, filters); err != nil {
		return err
	}
	if response.Facets, err = c.facets(ctx, query.Facets, m.Set, filters); err != nil {
		return err
	}
	m.Set = filters.apply(m.Set, "")
	response.Total = m.Len()
	if query.Offset >= response.Total {
		return nil
	}

	order, err := c.orderBy(ctx, query.Sort)
	if err != nil {
		return err
	}
	boosts, err := s.booster.factorsOf(ctx, c)
	if err != nil {
		return err
	}
	ranked, err := c.rank(ctx, p, m, boosts, order, query.Offset+cmp.Or(query.Limit, DefaultLimit))
	if err != nil {
		return err
	}
	response.Results, err = c.results(ctx, p, ranked[query.Offset:])
	return err
}

// interpret returns the matches of a query's text: as typed, or else with its spelling corrected, or else with any of
// its words. Filters have no say in that, so choosing one never changes what the query means.
func (s *Searcher) interpret(ctx context.Context, c *corpus, query Query, response *Response) (*plan, matches, error) {
	p, err := c.plan(ctx, query.Text, s.synonyms)
	if err != nil {
		return nil, matches{}, err
	}
	if query.Exact {
		return p, c.match(p, everyWord), nil
	}
	if response.Correction, err = c.correct(ctx, p); err == nil && response.Correction != "" {
		p, err = c.plan(ctx, response.Correction, s.synonyms)
	}
	if err != nil {
		return nil, matches{}, err
	}
	m := c.match(p, mostWords)
	if m.Len() == 0 && len(p.wanted) > 1 {
		m = c.match(p, anyWord)
		response.Relaxed = m.Len() > 0
	}
	return p, m, nil
}

// Browses tells whether the query asks for all the documents that pass its filters.
func (q Query) Browses() bool {
	return strings.TrimSpace(q.Text) == "" && (q.Source != "" || q.Group != "" || q.Sort != "" || len(q.Filters)+len(q.Facets) > 0)
}
