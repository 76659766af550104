package scheduler

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// numberedSources returns a configuration whose sources are named by the numbers from 0 to last.
func numberedSources(last int) string {
	config := "sources:"
	for i := range last + 1 {
		config += fmt.Sprintf("\n- {name: '%d', urls: SITE/%[1]d/}", i)
	}
	return config
}

func TestRunsByHandAreLimitedOverall(t *testing.T) {
	w := newWorld(t)
	s := w.start(numberedSources(mostRuns))
	waiting := make(chan struct{}, mostRuns+1)
	s.crawl = func(ctx context.Context, _ *storage.DB, _ crawl.Source, progress func(crawl.Progress)) (crawl.Summary, error) {
		progress(crawl.Progress{Waiting: "waiting for a worker"})
		waiting <- struct{}{}
		<-ctx.Done()
		return crawl.Summary{}, ctx.Err()
	}
	for i := range mostRuns {
		must(s.Start(t.Context(), fmt.Sprint(i), "", false))
		<-waiting
	}
	if progress := w.statusOf(s, "0").Progress; progress.Waiting != "waiting for a worker" {
		t.Errorf("the progress is %+v", progress)
	}
	_, err := s.Start(t.Context(), fmt.Sprint(mostRuns), "", false)
	if !errors.As(err, new(ConflictError)) || !strings.Contains(err.Error(), "the limit") {
		t.Fatalf("one more run gave %v", err)
	}
	must(s.Stop(t.Context(), "0"))
	must(s.Start(t.Context(), fmt.Sprint(mostRuns), "", false))
}

func TestSinglePagesAreLimitedOverall(t *testing.T) {
	w := newWorld(t)
	s := w.start(numberedSources(mostPages))
	w.hold.Store(true)
	var reading sync.WaitGroup
	defer reading.Wait()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for i := range mostPages {
		// Those that wait behind a source's page leave the other places free.
		for range mostPages {
			url := fmt.Sprintf("%s/%d/slow", w.site.URL, i)
			reading.Go(func() { _, _ = s.Index(ctx, "", url) })
			reading.Go(func() { _, _, _ = s.Inspect(ctx, "", url, visit.InspectOptions{}) })
		}
		<-w.reached
	}
	if s.pages.TryAcquire(1) {
		t.Error("a further page would be read at once")
	}
	cancel()
	reading.Wait()
	if entry := must(s.Index(t.Context(), "", w.site.URL+"/0/")); entry.Outcome != storage.Indexed {
		t.Errorf("afterwards, a page gave %+v", entry)
	}
}
