package crawl

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/storage"
)

func TestNarrowedSourceLosesWhatIsOutside(t *testing.T) {
	other := newSite(t, routes{"/x": named})
	s := newSite(t, routes{
		"/": page("home", "docs/", "docs/orphan", other.URL+"/x"), "/docs/": page("docs"), "/docs/orphan": page("orphan"),
		"/1": urlset("/a", "/b"), "/2": urlset("/b"), "/a": named, "/b": named,
	})
	external := quick(s.URL)
	external.Scope.ExternalPages = true
	for name, c := range map[string]struct {
		before, after Source
		want          string
	}{
		"no external pages": {external, quick(s.URL).Entire(), "docs home orphan"},
		"one folder":        {quick(s.URL), quick(s.URL + "/docs/").Entire(), "docs orphan"},
		"another sitemap":   {quick(s.URL + "/1"), quick(s.URL + "/2").Entire(), "b"},
		"a typed folder":    {quick(s.URL), quick(s.URL + "/docs/"), "docs home orphan"},
		"a mistyped start":  {quick(s.URL), quick(s.URL+"/docs/", s.URL+"/typo").Entire(), "docs home orphan"},
	} {
		t.Run(name, func(t *testing.T) {
			db := newDB(t)
			crawl(t, db, c.before)
			crawl(t, db, c.after)
			expectTitles(t, db, c.want)
		})
	}
}

func TestPageBehindAFailedRedirectIsNoStray(t *testing.T) {
	s, db := newSite(t, routes{"/map": urlset("/1", "/b"), "/1": redirect("/2"), "/2": redirect("/a"), "/a": named, "/b": named}), newDB(t)
	source := quick(s.URL + "/map").Entire()
	crawl(t, db, source)
	s.set(routes{"/1": status(500)})
	for range 2 {
		crawl(t, db, source)
		expectTitles(t, db, "a b")
	}
}

func TestSweepGoesOnWithoutAMissingLeadAndReportsAFailingOne(t *testing.T) {
	for code, want := range map[int]string{404: "home kept old", 500: "a home kept old"} {
		s, db := newSite(t, routes{"/": page("home", "a", "kept"), "/a": named, "/kept": named, "/old": named}), newDB(t)
		source := quick(s.URL, s.URL+"/old").Entire()
		crawl(t, db, source)
		s.set(routes{"/": page("home"), "/a": nil, "/old": status(code)})
		summary := crawl(t, db, source)
		expectTitles(t, db, want)
		if slices.Contains(summary.Notes, Problem{s.URL + "/old", reasonUnswept}) != (code == 500) {
			t.Errorf("%d: notes %v", code, summary.Notes)
		}
	}
}

func TestOnlySitemapsThatMayHavePagesStopDelisting(t *testing.T) {
	for name, c := range map[string]struct {
		before, after routes
		want          string
	}{
		"always empty":    {routes{"/2": urlset()}, nil, "a"},
		"always missing":  {nil, nil, "a"},
		"always failing":  {routes{"/2": status(500)}, nil, "a b"},
		"newly empty":     {routes{"/2": urlset("/a")}, routes{"/2": urlset()}, "a b"},
		"newly missing":   {routes{"/2": urlset("/a")}, routes{"/2": nil}, "a b"},
		"new and missing": {nil, routes{"/map": index("/1", "/3")}, "a b"},
	} {
		t.Run(name, func(t *testing.T) {
			s, db := newSite(t, routes{"/map": index("/1", "/2"), "/1": urlset("/a", "/b"), "/a": named, "/b": named}), newDB(t)
			s.set(c.before)
			source := quick(s.URL + "/map").Entire()
			crawl(t, db, source)
			s.set(routes{"/1": urlset("/a")})
			s.set(c.after)
			for range 2 {
				crawl(t, db, source)
				expectTitles(t, db, c.want)
			}
		})
	}
}

func TestRefreshExcludesPagesThatNothingLeadsTo(t *testing.T) {
	s, db := newSite(t, routes{"/": page("home", "a", "b"), "/a": named, "/b": named}), newDB(t)
	source := quick(s.URL)
	crawl(t, db, source)
	s.set(routes{"/": page("home")})
	source.Updates.Mode, source.Scope.Exclude = Refresh, []scope.Patterns{{Is: []string{"/a"}}}
	crawl(t, db, source)
	expectTitles(t, db, "b home")
	expectLog(t, db, s.URL+"/a", storage.Skipped, "exclude")
}

func TestSweepAfterAForgottenCredentialIsCountedAndExplained(t *testing.T) {
	s, db := newSite(t, routes{"/": page("home", "private"), "/private": named}), newDB(t)
	signedIn := quick(s.URL)
	signedIn.Fetch.BearerToken = "a long token"
	crawl(t, db, signedIn)
	s.set(routes{"/": page("home"), "/private": nil})
	summary := must(Run(t.Context(), db, quick(s.URL), func(p Progress) {
		if p.Queued < 0 {
			t.Errorf("progress %+v", p)
		}
	}))
	if summary.Removed != 1 || !strings.Contains(fmt.Sprint(summary.Notes), "with a token before") {
		t.Errorf("summary %+v", summary)
	}
}
