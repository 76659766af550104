package crawl

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

func TestSiteIsCrawledByLinksAndSitemap(t *testing.T) {
	other := newSite(t, routes{"/": page("other")})
	s := newSite(t, routes{
		"/robots.txt":   text("User-agent: *\nDisallow: /docs/private\nSitemap: /map.xml"),
		"/map.xml":      urlset("/docs/orphan", "/docs/a", "/blog", other.URL+"/"),
		"/docs/":        page("home", "a", "a#part", "private", "missing", "img/logo.png", "/blog", other.URL),
		"/docs/a":       page("a", "./", "hidden"),
		"/docs/hidden":  noindex("b"),
		"/docs/b":       page("b", "a"),
		"/docs/orphan":  page("orphan"),
		"/docs/private": page("private"),
		"/blog":         page("blog"),
	})
	db := newDB(t)
	var last Progress
	summary := must(Run(t.Context(), db, DefaultSource(s.URL+"/docs/"), func(p Progress) { last = p }))

	expectTitles(t, db, "a b home orphan")
	s.expectRequests(t, map[string]int{
		"/robots.txt": 1, "/docs/": 1, "/docs/a": 1, "/docs/private": 0, "/docs/img/logo.png": 0, "/blog": 0, "/sitemap.xml": 0,
	})
	other.expectRequests(t, map[string]int{"/robots.txt": 0, "/": 0})
	if summary.Counts != (storage.Counts{Indexed: 4, Skipped: 2, Gone: 1, Sitemaps: 1}) || summary.Documents != 4 ||
		"http://"+summary.Source != s.URL || last != (Progress{Done: 7}) {
		t.Errorf("summary %+v, progress %+v", summary, last)
	}
}

func TestGuessedSitemap(t *testing.T) {
	for name, c := range map[string]struct {
		sitemap http.HandlerFunc
		want    string
	}{
		"present":               {urlset("/orphan"), "a b home orphan"},
		"missing":               {nil, "a b home"},
		"forbidden":             {status(http.StatusForbidden), "a b home"},
		"the app's shell":       {page("shell"), "a b home"},
		"a redirect to a page":  {redirect("/b"), "a b home"},
		"a redirect to nowhere": {redirect("/sitemap.xml"), "a b home"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, routes{
				"/": page("home", "a"), "/a": page("a", "b"), "/b": page("b"), "/orphan": page("orphan"),
				"/sitemap.xml": c.sitemap,
			})
			db := newDB(t)
			summary := crawl(t, db, DefaultSource(s.URL))
			expectTitles(t, db, c.want)
			if summary.Done() != summary.Documents {
				t.Errorf("the guess was counted: %+v", summary)
			}
		})
	}
}

func TestSitemapURLCrawlsItsEntriesOnly(t *testing.T) {
	other := newSite(t, routes{"/c": page("c"), "/more.xml": urlset("/c")})
	s := newSite(t, routes{
		"/index.xml": index("/index.xml", "/child.xml", "/pages.xml", "/missing.xml", other.URL+"/more.xml"),
		"/child.xml": index("/index.xml", "/child.xml", "/pages.xml"),
		"/pages.xml": urlset("/a", "/moved", "/away"),
		"/a":         page("a", "/linked"), "/linked": page("linked"),
		"/moved": redirect("/b"), "/b": page("b"), "/away": redirect(other.URL + "/login"),
	})
	db := newDB(t)
	summary := crawl(t, db, DefaultSource(s.URL+"/index.xml"))

	expectTitles(t, db, "a b c")
	s.expectRequests(t, map[string]int{"/index.xml": 1, "/child.xml": 1, "/pages.xml": 1, "/linked": 0, "/sitemap.xml": 0})
	other.expectRequests(t, map[string]int{"/robots.txt": 1, "/login": 0})
	if summary.Sitemaps != 4 || len(summary.Failures) != 1 || summary.Failures[0].URL != s.URL+"/missing.xml" {
		t.Errorf("summary %+v", summary)
	}
}

func TestEveryStartURLOfAHostIsKnownBeforeItsSitemapIsRead(t *testing.T) {
	s := newSite(t, routes{
		"/sitemap.xml": urlset("/blog/orphan"),
		"/docs/":       page("docs"),
		"/blog/":       inTurn(status(http.StatusInternalServerError), page("blog")),
		"/blog/orphan": page("orphan"),
	})
	db := newDB(t)
	crawl(t, db, DefaultSource(s.URL+"/docs/", s.URL+"/blog/"))
	expectTitles(t, db, "blog docs orphan")
}

func TestEmptySourceNamesItsCause(t *testing.T) {
	dead := newSite(t, nil)
	dead.Close()
	for want, url := range map[string]string{
		"refused":                 dead.URL,
		"404":                     newSite(t, routes{"/sitemap.xml": urlset("/a"), "/a": page("a")}).URL + "/mistyped",
		"robots.txt disallows":    newSite(t, routes{"/": page("home"), "/robots.txt": text("User-agent: *\nDisallow: /")}).URL,
		"robots.txt cannot be":    newSite(t, routes{"/": page("home"), "/robots.txt": status(500)}).URL,
		"noindex":                 newSite(t, routes{"/": noindex()}).URL,
		"lists no pages":          newSite(t, routes{"/map": urlset()}).URL + "/map",
		"/listed":                 newSite(t, routes{"/map": urlset("/listed")}).URL + "/map",
		dead.URL + "/new, which":  newSite(t, routes{"/": redirect(dead.URL + "/new")}).URL,
		"/v2/ instead":            newSite(t, routes{"/v1/": redirect("/v2/"), "/v2/": page("v2")}).URL + "/v1/",
		"redirect loop through h": newSite(t, routes{"/": redirect("/a"), "/a": redirect("/")}).URL,
	} {
		_, err := Run(t.Context(), newDB(t), quick(url), nil)
		if !errors.As(err, new(*EmptyError)) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLaterRunRevisitsWhatIsIndexed(t *testing.T) {
	s := newSite(t, routes{"/": page("home", "changed", "gone", "hidden", "moved", "broken", "unlinked")})
	for _, name := range []string{"changed", "gone", "hidden", "moved", "broken", "unlinked"} {
		s.set(routes{"/" + name: page(name)})
	}
	db := newDB(t)
	crawl(t, db, quick(s.URL))

	s.set(routes{
		"/": page("home", "changed"), "/changed": page("fresh"), "/gone": nil, "/hidden": noindex(),
		"/moved": http.RedirectHandler("/new", http.StatusMovedPermanently).ServeHTTP, "/new": page("new"), "/broken": status(500),
	})
	summary := crawl(t, db, quick(s.URL))
	expectTitles(t, db, "broken fresh home new unlinked")
	if summary.Resumed || summary.Counts != (storage.Counts{Indexed: 4, Gone: 1, Skipped: 1, Redirected: 1, Failed: 1}) {
		t.Errorf("summary %+v", summary)
	}
}

func TestFailedStartDeletesNothing(t *testing.T) {
	for _, outage := range []routes{
		{"/": nil, "/a": nil},
		{"/": status(500), "/a": nil},
		{"/robots.txt": status(500)},
		{"/robots.txt": text("User-agent: *\nDisallow: /")},
	} {
		s, db := newSite(t, routes{"/": page("home", "a"), "/a": page("a")}), newDB(t)
		crawl(t, db, quick(s.URL))
		s.set(outage)
		if _, err := Run(t.Context(), db, quick(s.URL), nil); !errors.As(err, new(*StartError)) {
			t.Errorf("got %v", err)
		}
		expectTitles(t, db, "a home")
	}
}

func TestPartialPageNeverReplacesACompleteOne(t *testing.T) {
	const url = "http://localhost/"
	db := newDB(t)
	for _, step := range []struct {
		title, reason, want string
	}{{"first", "time limit", "first"}, {"whole", "", "whole"}, {"half", "time limit", "whole"}} {
		summary, _ := play(t, db, quick(url), map[string]visit.Result{url: {
			Outcome: visit.Read, Document: &extract.Document{Title: step.title}, Partial: step.reason != "", Reason: step.reason,
		}})
		expectTitles(t, db, step.want)
		if step.reason != "" && (len(summary.Notes) != 1 || summary.Notes[0] != Problem{url, step.reason}) {
			t.Errorf("notes %v", summary.Notes)
		}
	}
}

func TestCancelledRunResumes(t *testing.T) {
	const pages = 3 * readAhead
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var requests atomic.Int32
	s := newSite(t, routes{"/": page("home"), "/late": page("late")})
	urls := s.numbered(pages, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == pages/3 {
			cancel()
		}
		page("page"+r.URL.Path)(w, r)
	})
	s.set(routes{"/sitemap.xml": urlset(append(urls, "/last")...), "/last": page("last", "late")})
	db := newDB(t)

	first, err := Run(ctx, db, DefaultSource(s.URL), nil)
	finished := stored(db)
	if !errors.Is(err, context.Canceled) || first.Failed > 0 || len(finished) != first.Indexed ||
		first.Indexed < pages/4 || first.Indexed+first.Queued != pages+2 {
		t.Fatalf("%v, with %d documents and %+v", err, len(finished), first)
	}

	second := crawl(t, db, DefaultSource(s.URL))
	if !second.Resumed || second.Indexed != pages+3 || second.Documents != pages+3 {
		t.Errorf("summary %+v", second)
	}
	for _, document := range finished {
		s.expectRequests(t, map[string]int{strings.TrimPrefix(document.URL, s.URL): 1})
	}
}

type brokenVisitor struct {
	signedOut
	err error
}

func (brokenVisitor) Concurrency() int { return 2 }

func (v brokenVisitor) Visit(context.Context, visit.Job) (visit.Result, error) {
	return visit.Result{}, v.err
}

func TestVisitorErrorEndsTheRunAndLosesNothing(t *testing.T) {
	s, db := newSite(t, routes{"/": page("home")}), newDB(t)
	noChrome := errors.New("no browser")
	if _, err := runWith(t.Context(), db, must(quick(s.URL).resolve()), brokenVisitor{err: noChrome}, nil); !errors.Is(err, noChrome) {
		t.Errorf("got %v", err)
	}
	crawl(t, db, quick(s.URL))
	expectTitles(t, db, "home")
}

func TestPagesAreStoredAndTheSourceLockedDuringACrawl(t *testing.T) {
	s, db := newSite(t, nil), newDB(t)
	s.set(routes{"/": page("home", "a", "slow"), "/a": page("a"), "/slow": func(w http.ResponseWriter, r *http.Request) {
		if _, err := Run(t.Context(), db, quick(s.URL), nil); !errors.Is(err, ErrBusy) {
			t.Errorf("second crawl: %v", err)
		}
		for len(stored(db)) < 2 && r.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		page("slow")(w, r)
	}})
	crawl(t, db, quick(s.URL))
	expectTitles(t, db, "a home slow")
}

func TestInvalidSources(t *testing.T) {
	for want, change := range map[string]func(*Source){
		"no URL":  func(s *Source) { s.URLs = nil },
		"http":    func(s *Source) { s.URLs = append(s.URLs, "ftp://example.com") },
		"delay":   func(s *Source) { s.Delay = new(-time.Second) },
		"retries": func(s *Source) { s.Retries = -1 },
	} {
		source := DefaultSource("example.com")
		change(&source)
		if err := source.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
