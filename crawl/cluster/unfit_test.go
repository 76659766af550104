package cluster

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/render"
)

func TestWorkerWithoutChromeDoesNotStart(t *testing.T) {
	t.Parallel()
	c := newServer(t, "").connect(time.Second)
	for chrome, want := range map[string]string{"/no/chrome": "there is no Chrome at", "false": "Chrome"} {
		machine := render.DefaultOptions()
		machine.Chrome = chrome
		ctx, cancel := context.WithCancel(t.Context())
		err := c.Work(ctx, machine, func(string) { cancel() })
		if cancel(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with %s, it ended with %v", chrome, err)
		}
	}
}

// lacksChrome makes a worker fail at the pages of one site, as it does when its Chrome has gone since it started.
func lacksChrome(s *site, failures *atomic.Int32) func(*worker) {
	return func(w *worker) {
		w.attempt = func(ctx context.Context, v *visit.Visitor, job visit.Job) (visit.Attempt, error) {
			if strings.HasPrefix(job.URL, s.URL+"/p/") {
				failures.Add(1)
				return visit.Attempt{}, render.ErrNoChrome
			}
			return v.Attempt(ctx, job)
		}
	}
}

func TestUnfitWorkerLeavesARunToOthers(t *testing.T) {
	t.Parallel()
	const pages, slots = 30, 2
	s := newServer(t, "")
	site, stall := newStalledSite(t, pages, 0)
	var failures atomic.Int32
	fit := startWorker(t, s.connect(time.Second), withSlots(slots))
	unfit := startWorker(t, s.connect(time.Second), withSlots(4*slots), lacksChrome(site, &failures))
	wait := startCrawl(t.Context(), t, plain(site.URL).Via(s.connect(time.Second)), nil)
	unfit.await(t, "this needs Chrome")
	close(stall.opened)
	if wait().expect(t, pages+1, 0); failures.Load() > 4*slots {
		t.Errorf("it tried %d pages", failures.Load())
	}

	must(0, fit.stop())
	other := newSite(t, routes{"/": page(linksTo(3)), "/p/": page("")})
	crawlNow(t, plain(other.URL).Via(s.connect(time.Second))).expect(t, 4, 0)
}

func TestRunEndsWhenNoWorkerIsFit(t *testing.T) {
	t.Parallel()
	s, site := newServer(t, ""), newSite(t, routes{"/": page(linksTo(8)), "/p/": page("")})
	var h *hand
	for range 2 {
		h = startWorker(t, s.connect(time.Second), lacksChrome(site, new(atomic.Int32)))
	}
	c := crawlNow(t, plain(site.URL).Via(s.connect(quickBeat)))
	if said := fmt.Sprint(c.err); !strings.Contains(said, h.name) || !strings.Contains(said, "this needs Chrome") || c.Failed > 0 {
		t.Errorf("got %v and %+v", c.err, c.Summary)
	}
}

func TestWorkerThatCannotApplyTheSettingsSaysWhy(t *testing.T) {
	t.Parallel()
	s, site := newServer(t, ""), newSite(t, routes{"/": page("")})
	startWorker(t, s.connect(time.Second))
	source := plain(site.URL).Via(s.connect(quickBeat))
	source.Files.OCR, source.Files.OCRLanguages = true, []string{"xyz"}
	if err := crawlNow(t, source).err; !strings.Contains(fmt.Sprint(err), `ocr_languages has "xyz"`) || len(site.times("/")) > 0 {
		t.Errorf("got %v, after %d requests", err, len(site.times("/")))
	}
}
