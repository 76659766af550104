package crawl

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rendex/rendex/crawl/sitemap"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

const shopPages = 24

// newShop is an indexed site. Half of its numbered pages are in a sitemap, and the others are linked from a hub.
func newShop(t *testing.T) (*site, *storage.DB) {
	s, db := newSite(t, routes{"/": page("home", "hub"), "/robots.txt": text("Sitemap: /map")}), newDB(t)
	urls := s.numbered(shopPages, named)
	s.set(routes{"/map": urlset(urls[:shopPages/2]...), "/hub": page("hub", urls[shopPages/2:]...)})
	crawl(t, db, quick(s.URL))
	return s, db
}

func TestOutageChangesNothing(t *testing.T) {
	t.Parallel()
	hang := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	pages := func(handler http.HandlerFunc) func(*site) { return func(s *site) { s.numbered(shopPages, handler) } }
	only := func(r routes) func(*site) { return func(s *site) { s.set(r) } }
	for name, c := range map[string]struct {
		outage func(*site)
		want   string
	}{
		"the server is down":    {(*site).Close, "nothing was crawled"},
		"every page fails":      {pages(status(500)), ""},
		"every page is 403":     {pages(status(403)), ""},
		"a few pages fail":      {func(s *site) { s.numbered(3, status(502)) }, ""},
		"the hub times out":     {only(routes{"/hub": hang}), ""},
		"the sitemap fails":     {func(s *site) { s.set(routes{"/map": status(500), "/0000": nil}) }, ""},
		"the sitemap is gone":   {only(routes{"/map": nil}), ""},
		"robots.txt is gone":    {only(routes{"/robots.txt": nil}), ""},
		"the sitemap is empty":  {only(routes{"/map": urlset()}), ""},
		"the sitemap is cut":    {only(routes{"/map": respond("text/xml", "<urlset><url><loc>/0000</loc></url><url><lo")}), ""},
		"a redirect to a fault": {only(routes{"/0000": redirect("/oops"), "/oops": redirect("/500"), "/500": status(500)}), ""},
		"every page is 404":     {pages(nil), "--allow-deletions"},
		"every page is noindex": {pages(noindex()), "--allow-deletions"},
		"every page is blank":   {pages(respond("text/html", "<p>")), "--allow-deletions"},
		"one text everywhere":   {pages(page("Back soon")), "--allow-deletions"},
		"one target everywhere": {func(s *site) { pages(redirect("/soon"))(s); s.set(routes{"/soon": named}) }, "--allow-deletions"},
		"the sitemap shrinks":   {only(routes{"/map": urlset("/0000")}), "--allow-deletions"},
	} {
		t.Run(name, func(t *testing.T) {
			s, db := newShop(t)
			before, source := stored(db), quick(s.URL)
			source.Fetch.Timeout = time.Second
			c.outage(s)
			for range 2 {
				_, err := Run(t.Context(), db, source, nil)
				if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
					t.Errorf("got %v, want %q", err, c.want)
				}
				if after := stored(db); !reflect.DeepEqual(after, before) {
					t.Fatalf("%d documents became %v", len(before), after)
				}
			}
		})
	}
}

func TestMassLossNeedsConsentAndOtherChangesDoNot(t *testing.T) {
	for lost, kept := range map[int]bool{10: false, 11: true} {
		s, db := newShop(t)
		s.numbered(lost, nil)
		s.set(routes{"/0023": page("fresh")})
		source := quick(s.URL)
		summary, err := Run(t.Context(), db, source, nil)
		if errors.As(err, new(*LossError)) != kept || summary.Updated != 1 || (summary.Removed == 0) != kept {
			t.Errorf("%d lost: %v, %+v", lost, err, summary)
		}
		source.Updates.AllowDeletions = true
		if summary := crawl(t, db, source); summary.Documents != shopPages+2-lost {
			t.Errorf("%d lost: %+v", lost, summary)
		}
	}
}

func TestMovedPagesAreNoLoss(t *testing.T) {
	s, db := newShop(t)
	s.numbered(shopPages, func(w http.ResponseWriter, r *http.Request) {
		s.set(routes{"/new" + r.URL.Path: page(r.URL.Path[1:])})
		redirect("/new"+r.URL.Path)(w, r)
	})
	if summary := crawl(t, db, quick(s.URL)); summary.Documents != shopPages+2 || summary.Removed != shopPages {
		t.Errorf("summary %+v", summary)
	}
}

func TestForbiddenPageGoesInItsSecondRun(t *testing.T) {
	s, db := newShop(t)
	for i, step := range []struct {
		answer  http.HandlerFunc
		removed int
	}{{status(403), 0}, {named, 0}, {status(403), 0}, {status(403), 1}} {
		s.set(routes{"/0000": step.answer})
		if summary := crawl(t, db, quick(s.URL)); summary.Removed != step.removed {
			t.Errorf("run %d: %+v", i, summary)
		}
	}
	s.numbered(shopPages, status(403))
	crawl(t, db, quick(s.URL))
	expectLog(t, db, s.URL+"/0001", storage.Failed, storage.BlockRemedy)
}

func TestOtherStartURLsRemoveNoListedPage(t *testing.T) {
	s, db := newSite(t, routes{"/1": urlset("/a"), "/2": urlset("/b"), "/a": named, "/b": named}), newDB(t)
	for _, start := range []string{"/1", "/2", "/2"} {
		crawl(t, db, quick(s.URL+start))
	}
	expectTitles(t, db, "a b")
}

func TestResumedRunAsksAgainForWhatSeemedGone(t *testing.T) {
	s, db := newShop(t)
	before := stored(db)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.set(routes{"/0002": respond("text/html", "<p>"), "/0000": nil, "/0001": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }})
	_, err := Run(ctx, db, quick(s.URL), func(p Progress) {
		if p.Done > shopPages {
			cancel()
		}
	})
	s.numbered(shopPages, named)
	if !errors.Is(err, context.Canceled) || !crawl(t, db, quick(s.URL)).Resumed || !reflect.DeepEqual(stored(db), before) {
		t.Errorf("%v, and then %v", err, stored(db))
	}
}

// The clock is simulated.
func TestHostThatIsDownIsGivenUpAndABrokenSectionIsNot(t *testing.T) {
	const root, pages = "http://localhost/", 400
	for _, broken := range []int{pages, 5 * breakerFailures} {
		synctest.Test(t, func(t *testing.T) {
			list, results := visit.Result{Outcome: visit.Read, Sitemap: true}, map[string]visit.Result{}
			for i := range pages {
				url := root + strings.Repeat("x", i+1)
				if list.Entries, results[url] = append(list.Entries, sitemap.Entry{URL: url}), read("page"); i < broken {
					results[url] = visit.Result{Outcome: visit.Failed, Transient: true, Status: 503}
				}
			}
			results[root+"map"] = list
			s := &script{results: results, visits: map[string]int{}}
			summary, _ := runWith(t.Context(), newDB(t), must(DefaultSource(root+"map").resolve()), s, nil)
			if summary.Failed != broken || summary.Indexed != pages-broken ||
				broken == pages && (summary.Elapsed > time.Minute || len(s.visits) > 3*breakerFailures) {
				t.Errorf("%d URLs requested: %+v", len(s.visits), summary)
			}
		})
	}
}

func TestOutageThatBeginsDuringARescanChangesNothing(t *testing.T) {
	notice := respond("text/html", "<title>Maintenance</title><p>We are currently down for maintenance.")
	for name, outage := range map[string]http.HandlerFunc{
		"503": status(503), "reset": raw("", true), "notice": notice, "404": http.NotFound, "one text": page("Parked"),
	} {
		t.Run(name, func(t *testing.T) {
			s, db := newShop(t)
			before := stored(db)
			s.numbered(shopPages, inTurn(named, named, named, named, named, outage))
			_, _ = Run(t.Context(), db, quick(s.URL), nil) // which of them are errors is tested above
			expectSameText(t, db, before)
		})
	}
}

func TestSmallSiteOutlivesAnotherServerInItsPlace(t *testing.T) {
	for name, rest := range map[string]http.HandlerFunc{"404": nil, "one page": page("Parked")} {
		t.Run(name, func(t *testing.T) {
			s, db := newSite(t, nil), newDB(t)
			s.set(routes{"/": page("home", s.numbered(8, article)...)})
			crawl(t, db, quick(s.URL))
			s.numbered(8, rest)
			s.set(routes{"/": page("Parked")})
			if summary, err := Run(t.Context(), db, quick(s.URL), nil); err == nil || summary.Documents != 9 {
				t.Errorf("%d documents are left, and the error is %v", summary.Documents, err)
			}
		})
	}
}
