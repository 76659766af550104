package crawl

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

func TestScopeRulesAndLimits(t *testing.T) {
	const home, sub, ext = "http://site.test/", "http://docs.site.test/", "http://other.test/"
	results := map[string]visit.Result{
		home:       read("home", home+"a", home+"b", sub, ext),
		home + "a": read("a", home+"a1"), home + "a1": read("a1", home+"a2"), home + "a2": read("a2"),
		home + "b": read("b"), sub: read("sub"), ext: read("ext", ext+"far"), ext + "far": read("far"),
	}
	is := func(paths ...string) []scope.Patterns { return []scope.Patterns{{Is: paths}} }
	for want, change := range map[string]func(*Source){
		"a a1 a2 b home":             func(*Source) {},
		"b home":                     func(s *Source) { s.Scope.Exclude = is("/a") },
		"a1 a2 b home":               func(s *Source) { s.Scope.NoIndex = is("/a") },
		"b":                          func(s *Source) { s.Scope.Include = is("/b", "/a2") },
		"a2 b":                       func(s *Source) { s.Scope.Include, s.Scope.ExpandBeforeFiltering = is("/b", "/a2"), true },
		"a a1 a2 b home sub":         func(s *Source) { s.Scope.Subdomains = true },
		"a a1 a2 b ext home sub":     func(s *Source) { s.Scope.ExternalPages = true },
		"a a1 a2 b ext far home sub": func(s *Source) { s.Scope.ExternalPages, s.Scope.ExternalLinks = true, true },
		"home":                       func(s *Source) { s.Limits.MaxDepth = new(0) },
		"a a1 b home":                func(s *Source) { s.Limits.MaxDepth = new(2) },
		"a home":                     func(s *Source) { s.Limits.MaxPages = 2 },
		"ext home sub":               func(s *Source) { s.Limits.MaxPagesPerHost, s.Scope.ExternalPages = 1, true },
	} {
		source, db := quick(home), newDB(t)
		source.Delay = new(0 * tick)
		change(&source)
		play(t, db, source, results)
		expectTitles(t, db, want)
	}
}

func TestNewRulesRemovePagesAndLimitsDoNot(t *testing.T) {
	s, db := newSite(t, routes{"/map": urlset("/a", "/b", "/c"), "/a": named, "/b": named, "/c": named}), newDB(t)
	source := quick(s.URL + "/map")
	crawl(t, db, source)
	source.Limits.MaxPages = 1
	crawl(t, db, source)
	expectTitles(t, db, "a b c")
	expectLog(t, db, s.URL+"/c", storage.Limited, "max_pages")

	source.Limits.MaxPages, source.Scope.Include = 0, []scope.Patterns{{Is: []string{"/b", "/typo"}}}
	summary := crawl(t, db, source)
	expectTitles(t, db, "b")
	expectLog(t, db, s.URL+"/a", storage.Skipped, "no include rule")
	if len(summary.Unmatched) != 1 || !strings.Contains(summary.Unmatched[0], "/typo") {
		t.Errorf("unmatched %q", summary.Unmatched)
	}
}

func TestSpellingsOfOnePage(t *testing.T) {
	s, db := newSite(t, routes{
		"/": page("home", "Page", "PAGE", "q?id=1", "q?id=2", "dir/", "Moved"), "/Page": named, "/PAGE": named,
		"/q":   func(w http.ResponseWriter, r *http.Request) { page("q"+r.URL.Query().Get("id"))(w, r) },
		"/dir": redirect("/dir/"), "/dir/": named, "/Moved": redirect("/moved"), "/moved": named,
	}), newDB(t)
	source := quick(s.URL)
	source.Scope.IgnoreCase, source.Scope.IgnoreTrailingSlash = true, true
	crawl(t, db, source)
	expectTitles(t, db, "Page dir/ home moved q1 q2")
	source.Scope.IgnoreParameters = []string{"id"}
	crawl(t, db, source)
	expectTitles(t, db, "Page dir/ home moved q")
}

func TestLinkIntoASlowerStartURLsSite(t *testing.T) {
	slow := newSite(t, routes{"/": inTurn(status(500), page("slow")), "/deep": named})
	s, db := newSite(t, routes{"/": page("home", slow.URL+"/deep")}), newDB(t)
	crawl(t, db, DefaultSource(s.URL, slow.URL))
	expectTitles(t, db, "deep home slow")
}

func TestUsualSitemapPathsAndTheRobotsOverride(t *testing.T) {
	for _, robots := range []http.HandlerFunc{text("User-agent: *\nDisallow: /"), status(500)} {
		s, db := newSite(t, routes{"/robots.txt": robots, "/": page("home"), "/sitemap_index.xml": urlset("/a"), "/a": named}), newDB(t)
		source := quick(s.URL)
		source.Robots.Ignore = true
		crawl(t, db, source)
		expectTitles(t, db, "a home")
		s.expectRequests(t, map[string]int{"/sitemap.xml": 1, "/sitemap.txt": 0})
	}
}

func TestLeadsThatMayNotBeSkipped(t *testing.T) {
	s := newSite(t, routes{"/": page("home", "a"), "/robots.txt": text("Sitemap: /missing.xml")})
	for setting, change := range map[string]func(*Source){
		"skip_start_errors":   func(s *Source) { s.SkipStartErrors = false },
		"skip_sitemap_errors": func(s *Source) { s.Sitemap.SkipOnError = false },
	} {
		source := quick(s.URL, s.URL+"/missing/")
		change(&source)
		if _, err := Run(t.Context(), newDB(t), source, nil); !errors.As(err, new(*StartError)) || !strings.Contains(err.Error(), setting) {
			t.Errorf("got %v, want %s", err, setting)
		}
	}
	s.expectRequests(t, map[string]int{"/a": 0})
}

func TestRetryDelayAndRedirectLimit(t *testing.T) {
	t.Parallel()
	s, db := newSite(t, routes{
		"/": page("home", "flaky", "1"), "/flaky": inTurn(status(500), named), "/1": redirect("/2"), "/2": redirect("/3"), "/3": named,
	}), newDB(t)
	source := DefaultSource(s.URL)
	source.RetryDelay, source.MaxRedirects = 2*firstBackoff, 1
	crawl(t, db, source)
	expectTitles(t, db, "flaky home")
	if times := s.times("/flaky"); times[1].Sub(times[0]) < source.RetryDelay-time.Millisecond {
		t.Errorf("tried again too early: %v", times)
	}
}

func TestEndlessSeriesAreCutOffAndReported(t *testing.T) {
	for name, answer := range map[string]func(path string) http.HandlerFunc{
		"a link without its scheme": func(string) http.HandlerFunc { return page("same", "www.example.test/shop/") },
		"a path that never repeats": func(path string) http.HandlerFunc { return page("same", strings.Repeat("x", len(path))+"/") },
		"a growing path, new text":  func(path string) http.HandlerFunc { return page(path, "more/") },
		"one text at every address": func(path string) http.HandlerFunc { return page("same", path+"x") },
	} {
		var requests atomic.Int32
		s, db := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			answer(r.URL.Path)(w, r)
		})), newDB(t)
		defer s.Close()
		for range 2 {
			requests.Store(0)
			if summary := crawl(t, db, quick(s.URL)); len(summary.Notes) != 1 || summary.Skipped != 1 || requests.Load() > 2*maxEchoes {
				t.Errorf("%s: %d requests, %+v", name, requests.Load(), summary)
			}
		}
	}
}

func TestARuleOutOfTimeRemovesNothing(t *testing.T) {
	t.Cleanup(regexp2.StopTimeoutClock) // its goroutine would outlive the tests by a second
	slow := strings.Repeat("a", 60) + "b"
	s, db := newSite(t, routes{"/": page("home", slow), "/" + slow: page("slow")}), newDB(t)
	source := quick(s.URL + "/")
	crawl(t, db, source)
	source.Scope.Exclude = []scope.Patterns{{Regex: []string{`/(a+)+$`}}}
	for _, expand := range []bool{false, true} {
		source.Scope.ExpandBeforeFiltering = expand
		crawl(t, db, source)
		expectTitles(t, db, "home slow")
		expectLog(t, db, s.URL+"/"+slow, storage.Failed, "simplify")
	}
}

func TestSiteInAFolderIsAskedForItsOwnSitemap(t *testing.T) {
	for _, robots := range []http.HandlerFunc{nil, text("Sitemap: /main.xml")} {
		s, db := newSite(t, routes{
			"/robots.txt": robots, "/main.xml": urlset("/a"), "/a": named,
			"/docs/": page("docs"), "/docs/sitemap.xml": urlset("/docs/orphan"), "/docs/orphan": page("orphan"),
		}), newDB(t)
		crawl(t, db, quick(s.URL+"/docs/"))
		expectTitles(t, db, "docs orphan")
	}
}
