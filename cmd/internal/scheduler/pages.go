package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// ErrOutside means that a URL belongs to no source, so the server will not request it.
var ErrOutside = errors.New("the server reads only the pages of its sources")

// Index reads one page now and stores it, as [crawl.Desk.Index] does. The URL must be normalised. The name may be empty.
func (s *Scheduler) Index(ctx context.Context, name, url string) (storage.LogEntry, error) {
	source, err := s.holder(ctx, name, url)
	if err != nil {
		return storage.LogEntry{}, err
	}
	settings, err := s.settings(ctx, source)
	if err != nil {
		return storage.LogEntry{}, err
	}
	desk, leave, err := s.takeDesk(ctx, source.Name)
	if err != nil {
		return storage.LogEntry{}, err
	}
	defer leave()
	return desk.Index(ctx, settings, url)
}

// Inspect reads one page and stores nothing. It also returns the source's name. Its arguments are as for [Scheduler.Index].
func (s *Scheduler) Inspect(ctx context.Context, name, url string, opts visit.InspectOptions) (crawl.Inspection, string, error) {
	source, err := s.holder(ctx, name, url)
	if err != nil {
		return crawl.Inspection{}, "", err
	}
	var settings crawl.Source
	if source.crawled {
		settings, err = s.settings(ctx, source)
	} else { // since nothing is stored, the settings need not be those of the crawl
		settings, _, err = s.recall(ctx, source)
	}
	if err != nil {
		return crawl.Inspection{}, "", err
	}
	if opts.Screenshot {
		if strings.EqualFold(string(settings.Render), string(visit.RenderNever)) {
			return crawl.Inspection{}, "", conflict("a screenshot needs Chrome, and render is never for %q", source.Name)
		}
		settings.Render, settings.Browser.LoadMedia = visit.RenderAlways, true
	}
	desk, leave, err := s.takeDesk(ctx, source.Name)
	if err != nil {
		return crawl.Inspection{}, "", err
	}
	defer leave()
	in, err := desk.Inspect(ctx, settings, url, opts)
	return in, source.Name, err
}

// takeDesk waits until a single page of the named source may be read. The caller must leave when it has been.
func (s *Scheduler) takeDesk(ctx context.Context, name string) (desk *crawl.Desk, leave func(), err error) {
	l := s.lane(name)
	if err := l.page.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	if err := s.pages.Acquire(ctx, 1); err != nil {
		l.page.Release(1)
		return nil, nil, err
	}
	return l.desk, func() {
		s.pages.Release(1)
		l.page.Release(1)
	}, nil
}

// holder returns the source in which a URL may be requested. Of several, it prefers the one that has the document, and
// then the one that the command line would.
func (s *Scheduler) holder(ctx context.Context, name, url string) (source, error) {
	candidates, err := s.candidates(ctx, name)
	if err != nil {
		return source{}, err
	}
	var holders, keepers []source
	for _, candidate := range candidates {
		held, err := candidate.Holds(ctx, s.db, url)
		if err != nil {
			return source{}, err
		}
		if !held {
			continue
		}
		holders = append(holders, candidate)
		if _, err := s.document(ctx, candidate, url); err == nil {
			keepers = append(keepers, candidate)
		}
	}
	if len(keepers) > 0 {
		holders = keepers
	} else if covering, err := s.config.SourceAt(url); err == nil {
		if i := slices.IndexFunc(holders, named(covering.Name)); i >= 0 {
			holders = holders[i : i+1]
		}
	}
	switch {
	case len(holders) == 0 && name != "":
		return source{}, fmt.Errorf("%.300s is not a page of %q: %w", url, name, ErrOutside)
	case len(holders) == 0:
		return source{}, fmt.Errorf("%.300s is in no source: %w", url, ErrOutside)
	case len(holders) > 1:
		return source{}, fmt.Errorf("%.300s is in several sources (%s): %w", url, namesOf(holders), ErrAmbiguous)
	case holders[0].pause() != "":
		return source{}, conflict("%q is %s", holders[0].Name, holders[0].pause())
	}
	return holders[0], nil
}

// candidates returns the named source, or all of them, with their start URLs.
func (s *Scheduler) candidates(ctx context.Context, name string) (sources []source, err error) {
	if name == "" {
		sources, err = s.sources(ctx)
	} else {
		sources = make([]source, 1)
		sources[0], err = s.source(ctx, name)
	}
	for i := range sources {
		if err == nil && !sources[i].crawled {
			sources[i].URLs, err = s.db.StartURLs(ctx, sources[i].Name)
		}
	}
	return sources, err
}

// document looks a URL up as it is, and as the source would spell it.
func (s *Scheduler) document(ctx context.Context, source source, url string) (storage.Document, error) {
	document, err := s.db.Document(ctx, source.Name, url)
	if errors.Is(err, storage.ErrUnknownSource) { // it is configured, and has not been crawled
		return document, storage.ErrNoDocument
	}
	if !errors.Is(err, storage.ErrNoDocument) || strings.Contains(url, "#") { // without its fragment it is another
		return document, err
	}
	if url, err = source.Spell(ctx, s.db, url); err != nil {
		return document, err
	}
	return s.db.Document(ctx, source.Name, url)
}

// Documents returns the one with a URL from the named source, or from each that has one. There is at least one.
func (s *Scheduler) Documents(ctx context.Context, name, url string) (documents []storage.Document, err error) {
	candidates, err := s.candidates(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		if document, err := s.document(ctx, candidate, url); err == nil {
			documents = append(documents, document)
		} else if !errors.Is(err, storage.ErrNoDocument) {
			return nil, err
		}
	}
	if len(documents) == 0 {
		return nil, fmt.Errorf("%w: %.300s", storage.ErrNoDocument, url)
	}
	return documents, nil
}

// Delete deletes the document with a URL. A crawled page stays out of later runs, and takes with it the identical pages
// that it is shown for. It returns the source's name, and the number deleted.
func (s *Scheduler) Delete(ctx context.Context, name, url string) (string, int, error) {
	documents, err := s.Documents(ctx, name, url)
	if err != nil {
		return "", 0, err
	}
	document := documents[0]
	switch {
	case len(documents) > 1:
		return "", 0, fmt.Errorf("%.300s is in %q and in %q: %w", url, document.Source, documents[1].Source, ErrAmbiguous)
	case document.Parent != "":
		return "", 0, conflict("%.300s is a part of the page %s: delete that", url, document.Parent)
	case document.Pushed:
		return document.Source, 1, s.db.DeletePushed(ctx, document.Source, document.URL)
	}
	source, err := s.source(ctx, document.Source)
	if err != nil {
		return "", 0, err
	}
	removed, err := crawl.Remove(ctx, s.db, source.Source, document.URL)
	return source.Name, len(removed), err
}

// Rules returns the URL rules of the named source, which say among other things whether letter case counts.
func (s *Scheduler) Rules(ctx context.Context, name string) (*scope.Rules, error) {
	source, err := s.source(ctx, name)
	if err != nil {
		return nil, err
	}
	return scope.NewRules(source.Scope)
}
