package crawl

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rendex/rendex/storage"
)

func TestRemovedPageLeavesNoStandIn(t *testing.T) {
	s, db := newSite(t, routes{
		"/": page("home", "a", "a?ref=nav", "b", "old", "c", "c?copy"), "/a": named, "/c": named,
		"/b": redirect("/b/"), "/b/": page("b"), "/old": redirect("/"),
	}), newDB(t)
	source := must(quick(s.URL).resolve())
	crawl(t, db, source)
	for path, want := range map[string]int{"/a": 2, "/b": 1, "/old": 0, "/c?copy": 1} {
		if removed := must(Remove(t.Context(), db, source, s.URL+path)); len(removed) != want {
			t.Errorf("%s removed %q", path, removed)
		}
	}
	expectTitles(t, db, "c home")
	crawl(t, db, source)
	expectTitles(t, db, "c home")

	must(Add(t.Context(), db, source, []string{s.URL + "/b"}, nil))
	crawl(t, db, source)
	expectTitles(t, db, "b c home")
}

func TestFailedAddIsForgotten(t *testing.T) {
	s, db := newSite(t, routes{"/": page("home")}), newDB(t)
	source := must(quick(s.URL).resolve())
	crawl(t, db, source)
	if _, err := Add(t.Context(), db, source, []string{s.URL + "/typo"}, nil); err == nil {
		t.Error("a missing page was added")
	}
	crawl(t, db, source)
	s.expectRequests(t, map[string]int{"/typo": 1})
}

func TestCanonicalPageStandsForItsVariantsOnly(t *testing.T) {
	var views atomic.Int64
	s, db := newSite(t, routes{
		"/": page("home", "a?utm_source=x", "a?ref=2", "a?page=two", "a?page=1+2+3+4"),
		"/a": func(w http.ResponseWriter, r *http.Request) {
			text := map[string]string{"": "5 6 7 8", "two": "5 6 7 more", "1 2 3 4": "1 2 3 4"}[r.URL.Query().Get("page")]
			respond("text/html", fmt.Sprintf(`<link rel=canonical href="a"><title>a</title><p>%s, viewed %d times`, text, views.Add(1)))(w, r)
		},
	}), newDB(t)
	for range 2 {
		crawl(t, db, quick(s.URL))
		expectTitles(t, db, "a a a home")
		expectLog(t, db, s.URL+"/a?ref=2", storage.Duplicate, "identical to "+s.URL+"/a")
	}
}

func TestTwinOfARemovedPageStaysOutUntilThatIsAdded(t *testing.T) {
	s, db := newSite(t, routes{"/": page("home", "a"), "/a": named}), newDB(t)
	source := must(quick(s.URL).resolve())
	crawl(t, db, source)
	for range 2 {
		must(Remove(t.Context(), db, source, s.URL+"/a"))
	}
	s.set(routes{"/": page("home", "a", "a?ref=new")})
	for range 2 {
		crawl(t, db, source)
		expectTitles(t, db, "home")
		expectLog(t, db, s.URL+"/a?ref=new", storage.Skipped, "identical to "+s.URL+"/a, which was removed")
	}
	must(Add(t.Context(), db, source, []string{s.URL + "/a"}, nil))
	crawl(t, db, source)
	expectTitles(t, db, "a home")
	expectLog(t, db, s.URL+"/a?ref=new", storage.Duplicate, "")
}

// A wiki serves a redirect in this way.
func TestCanonicalPageStandsForACopyWithOneRemark(t *testing.T) {
	tea := func(remark string) http.HandlerFunc {
		return respond("text/html", `<link rel=canonical href="tea"><title>tea</title>`+remark+"<p>"+strings.Repeat("Tea is a drink. ", 12))
	}
	s, db := newSite(t, routes{
		"/": page("home", "chai", "green"), "/tea": tea(""), "/chai": tea("<p>(Redirected from Chai)"), "/green": tea("<p>Green<p>Not oxidised"),
	}), newDB(t)
	crawl(t, db, quick(s.URL))
	expectTitles(t, db, "home tea tea")
	expectLog(t, db, s.URL+"/chai", storage.Duplicate, "identical to "+s.URL+"/tea")
}
