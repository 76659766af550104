package web

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/search"
)

// maxQueryLength limits what is typed, and each filter, in bytes.
const maxQueryLength = 1024

type searchQuery struct {
	Text    string   `query:"q"`
	Source  string   `query:"source"`
	Group   string   `query:"group"`
	Filters []string `query:"filter"`
	Facets  []string `query:"facet"`
	Sort    string   `query:"sort"`
	Exact   bool     `query:"exact"`
	Limit   int      `query:"limit"`
	Offset  int      `query:"offset"`
}

func (s *Server) search(c call, q searchQuery) (search.Response, error) {
	query := search.Query{
		Text: q.Text, Group: q.Group, Filters: q.Filters, Facets: q.Facets, Sort: q.Sort, Exact: q.Exact,
		Limit: q.Limit, Offset: q.Offset,
	}
	if err := checkQuery(query.Validate(), append([]string{q.Text}, q.Filters...)); err != nil {
		return search.Response{}, err
	}
	return withAccess(s, c, q.Source, func(ctx context.Context, access search.Access, source string) (search.Response, error) {
		query.Access, query.Source = access, source
		return s.searcher.Search(ctx, query)
	})
}

type suggestQuery struct {
	Text   string `query:"q"`
	Source string `query:"source"`
	Limit  int    `query:"limit"`
}

func (s *Server) suggest(c call, q suggestQuery) (search.Suggestions, error) {
	request := search.Suggest{Text: q.Text, Limit: q.Limit}
	if err := checkQuery(request.Validate(), []string{q.Text}); err != nil {
		return search.Suggestions{}, err
	}
	return withAccess(s, c, q.Source, func(ctx context.Context, access search.Access, source string) (search.Suggestions, error) {
		request.Access, request.Source = access, source
		return s.searcher.Suggest(ctx, request)
	})
}

func checkQuery(invalid error, texts []string) error {
	if slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxQueryLength }) {
		return badRequest("the query is over %d bytes long: shorten it", maxQueryLength)
	}
	if invalid != nil {
		return badRequest("%w", invalid)
	}
	return nil
}

// withAccess calls ask with the sources that the caller may see.
func withAccess[Answer any](
	s *Server, c call, source string, ask func(ctx context.Context, access search.Access, source string) (Answer, error),
) (answer Answer, err error) {
	ctx := c.Context()
	select {
	case s.searching <- struct{}{}:
		defer func() { <-s.searching }()
	case <-ctx.Done():
		return answer, ctx.Err()
	}
	if c.admin {
		if answer, err = ask(ctx, search.Access{}, source); !errors.Is(err, storage.ErrUnknownSource) {
			return answer, err
		}
		if _, err := s.sources.Name(ctx, source); err != nil {
			return answer, err
		}
		return ask(ctx, search.Only(), "") // the file lists it, and nothing has been put into it yet
	}
	visible, err := s.sources.Visible(ctx, c.user, c.groups)
	for err == nil {
		answer, err = ask(ctx, search.Only(visible...), source)
		if errors.Is(err, storage.ErrUnknownSource) {
			return answer, refuse(http.StatusNotFound, "there is no source %.100q that you may search", source)
		}
		if err != nil {
			break
		}
		// A crawl may have made a source private, and stored its first such page, since the list was read.
		asked := visible
		if visible, err = s.sources.Visible(ctx, c.user, c.groups); slices.Equal(asked, visible) {
			break
		}
	}
	return answer, err
}

type health struct {
	Status string `json:"status"`
}

func (s *Server) health(c call, _ struct{}) (health, error) {
	_, err := s.db.Sources(c.Context())
	return health{"ok"}, err
}
