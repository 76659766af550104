package crawl

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/storage"
)

// named is a page whose title is its path.
func named(w http.ResponseWriter, r *http.Request) { page(r.URL.Path[1:])(w, r) }

// dated is a sitemap of paths, each followed by its date.
func dated(entries ...string) http.HandlerFunc {
	var body strings.Builder
	for entry := range slices.Chunk(entries, 2) {
		fmt.Fprintf(&body, "<url><loc>%s</loc><lastmod>%s</lastmod><priority>0.5</priority></url>", entry[0], entry[1])
	}
	return respond("application/xml", "<urlset>"+body.String()+"</urlset>")
}

func tagged(etag string, handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("ETag", etag); r.Header.Get("If-None-Match") == etag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		handler(w, r)
	}
}

// forget returns the paths that have been requested since it was last called.
func (s *site) forget() (paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path := range s.requests {
		paths = append(paths, path)
	}
	clear(s.requests)
	slices.Sort(paths)
	return paths
}

func expectLog(t *testing.T, db *storage.DB, url string, outcome storage.Outcome, reason string) {
	t.Helper()
	for entry, err := range db.Log(t.Context(), "", storage.LogFilter{}, url) {
		if err != nil || entry.Outcome != outcome || !strings.Contains(entry.Reason, reason) {
			t.Errorf("logged %+v (%v), want %s and %q", entry, err, outcome, reason)
		}
		return
	}
	t.Errorf("%s is not in the log", url)
}

func TestRescanOfDatedPagesRequestsOnlyRobotsAndSitemaps(t *testing.T) {
	t.Parallel()
	const pages = 10000
	s, db := newSite(t, nil), newDB(t)
	var entries []string
	for _, url := range s.numbered(pages, named) {
		entries = append(entries, url, "2024-05-01")
	}
	s.set(routes{"/map": index("/1.xml", "/2.xml"), "/1.xml": dated(entries[:pages]...), "/2.xml": dated(entries[pages:]...)})
	first := crawl(t, db, DefaultSource(s.URL+"/map"))
	s.forget()
	second := crawl(t, db, DefaultSource(s.URL+"/map"))
	t.Logf("crawl %s, rescan %s", first.Elapsed, second.Elapsed)
	if got := fmt.Sprint(s.forget()); got != "[/1.xml /2.xml /map /robots.txt]" || second.Unchanged != pages || second.Documents != pages {
		t.Errorf("requested %.200s for %+v", got, second)
	}
	if d := stored(db)[0]; d.Modified.Format(time.DateOnly) != "2024-05-01" || fmt.Sprint(d.Metadata) != "map[priority:[0.5]]" {
		t.Errorf("stored %+v", d)
	}
}

func TestWhatEachModeReadsAgain(t *testing.T) {
	const all = "new newer2 older2 same2 tagged2 unclear2 undated2"
	for name, c := range map[string]struct {
		change func(*Source)
		want   string
	}{
		"refresh":          {func(s *Source) { s.Updates.Mode = Refresh }, "delisted new newer2 older same tagged unclear2 undated"},
		"rescan":           {func(*Source) {}, "new newer2 older2 same tagged unclear2 undated2"},
		"rebuild":          {func(s *Source) { s.Updates.Mode = "Rebuild" }, all},
		"past max_age":     {func(s *Source) { s.Updates.MaxAge = 0 }, all},
		"other extraction": {func(s *Source) { s.Render = "never" }, all},
		"a new no-index rule": {
			func(s *Source) { s.Scope.NoIndex = []scope.Patterns{{Ends: []string{"same"}}} }, "new newer2 older2 tagged unclear2 undated2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, db := newSite(t, routes{"/new": named, "/delisted": named}), newDB(t)
			publish := func(suffix string, entries ...string) {
				for _, name := range []string{"same", "newer", "older", "unclear", "undated"} {
					s.set(routes{"/" + name: page(name + suffix)})
				}
				s.set(routes{
					"/tagged": tagged(`"1"`, page("tagged"+suffix)),
					"/map":    dated(append(entries, "/same", "2024-01-02", "/unclear", "soon", "/undated", "", "/tagged", "")...),
				})
			}
			source := quick(s.URL + "/map")
			publish("", "/newer", "2024-01-02", "/older", "2024-01-02", "/delisted", "")
			crawl(t, db, source)
			publish("2", "/newer", "2024-01-03", "/older", "2024-01-01", "/new", "2020-01-01")
			c.change(&source)
			crawl(t, db, source)
			expectTitles(t, db, c.want)
		})
	}
}

func TestPagesThatAreNotReadKeepTheirLinks(t *testing.T) {
	s, db := newSite(t, routes{
		"/": tagged(`"1"`, page("home", "hub")), "/hub": page("hub", "hidden"), "/hidden": noindex("leaf"), "/leaf": named,
		"/sitemap.xml": dated("/hub", "2024-01-01", "/hidden", "2024-01-01", "/leaf", "2024-01-01"), "/more": named,
	}), newDB(t)
	crawl(t, db, quick(s.URL))
	s.forget()
	s.set(routes{"/sitemap.xml": dated("/hub", "2024-01-01", "/hidden", "2024-01-01"), "/leaf": page("fresh", "more")})
	summary := crawl(t, db, quick(s.URL))
	expectTitles(t, db, "fresh home hub more")
	s.expectRequests(t, map[string]int{"/hub": 0, "/hidden": 0})
	expectLog(t, db, s.URL+"/hidden", storage.Skipped, "noindex")
	if summary.Unchanged != 2 || summary.Updated != 1 {
		t.Errorf("summary %+v", summary)
	}
}

func TestIdenticalPagesAreIndexedOnce(t *testing.T) {
	const same = "<title>same</title><p>Text"
	canonical := func(to, body string) http.HandlerFunc {
		return respond("text/html", "<link rel=canonical href="+to+">"+body)
	}
	s, db := newSite(t, routes{
		"/":  page("home", "b", "a", "shell", "blank1", "blank2"),
		"/a": respond("text/html", same), "/b": canonical("/preferred", same), "/preferred": respond("text/html", same),
		"/shell":  canonical("/", "<title>shell</title><p>Other"),
		"/blank1": respond("text/html", "<title>blank</title>"), "/blank2": respond("text/html", "<title>blank</title>"),
	}), newDB(t)
	for _, shown := range []string{"/preferred", "/preferred", "/a"} {
		if shown == "/a" {
			s.set(routes{"/preferred": nil})
		}
		if summary := crawl(t, db, quick(s.URL)); summary.Duplicates != summary.Indexed-summary.Documents {
			t.Errorf("summary %+v", summary)
		}
		expectTitles(t, db, "blank blank home same shell")
		expectLog(t, db, s.URL+"/b", storage.Duplicate, "identical to "+s.URL+shown)
	}
}

func TestPinsOutlastRescansAndRules(t *testing.T) {
	s, db := newSite(t, routes{"/": page("home", "hub"), "/hub": page("hub", "leaf"), "/leaf": named, "/extra": named}), newDB(t)
	source := must(quick(s.URL).resolve())
	source.Scope.Exclude = []scope.Patterns{{Ends: []string{"extra"}}}
	crawl(t, db, source)
	must(Add(t.Context(), db, source, []string{s.URL + "/extra"}, nil))
	if len(must(Remove(t.Context(), db, source, s.URL+"/hub#top"))) != 1 {
		t.Error("the page was not found")
	}
	expectTitles(t, db, "extra home leaf")
	must(db.Empty(t.Context(), source.Name))
	expectTitles(t, db, "")
	crawl(t, db, source)
	expectTitles(t, db, "extra home leaf")
	must(Add(t.Context(), db, source, []string{s.URL + "/hub"}, nil))
	expectTitles(t, db, "extra home hub leaf")
}

func TestDatedPagesAreReadForTheirLinksOnceThereIsASite(t *testing.T) {
	s, db := newSite(t, routes{"/map": dated("/a", "2024-01-01"), "/": page("home"), "/a": page("a", "b"), "/b": named}), newDB(t)
	crawl(t, db, quick(s.URL+"/map"))
	expectTitles(t, db, "a")
	crawl(t, db, quick(s.URL+"/map", s.URL))
	expectTitles(t, db, "a b home")
}
