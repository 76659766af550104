package crawl

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
)

func TestIgnoredSlashKeepsTheSpellingThatAnswers(t *testing.T) {
	s, db := newSite(t, routes{"/": page("home", "a/", "b", "b/"), "/a/": page("a"), "/b": page("b"), "/b/": page("b")}), newDB(t)
	source := quick(s.URL)
	crawl(t, db, source)
	source.Scope.IgnoreTrailingSlash = true
	crawl(t, db, source)
	expectTitles(t, db, "a b home")

	s.forget()
	crawl(t, newDB(t), source)
	s.expectRequests(t, map[string]int{"/a": 0, "/a/": 1, "/b": 1, "/b/": 0})
}

func TestOldArticlesAboutCalendarsAreNoTraps(t *testing.T) {
	const tips, advent = "/blog/2005/03/12/google-calendar-tips/", "/2005/12/calendar_ideas"
	s, db := newSite(t, routes{
		"/": page("home", tips, advent, "/calendar.php?date=2005-03", "/?cal_date=2005-03"), tips: page("tips"), advent: page("advent"),
	}), newDB(t)
	if summary := crawl(t, db, quick(s.URL)); summary.Skipped != 2 {
		t.Errorf("summary %+v", summary)
	}
	expectTitles(t, db, "advent home tips")
}

func TestSeriesGoOnWhileTheyBringSomething(t *testing.T) {
	const length = maxDatedEchoes + 10
	for name, c := range map[string]struct {
		body func(n int) string
		cut  bool
	}{
		"a gallery":         {func(n int) string { return fmt.Sprintf(`Shop <a href="/item%d"></a>`, n) }, false},
		"figures by week":   {func(n int) string { return fmt.Sprintf("Week %d: %d sold", n, 1000+n) }, false},
		"an empty calendar": {func(n int) string { return fmt.Sprintf("Week %d: no bookings", n) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, routes{"/": func(w http.ResponseWriter, r *http.Request) {
				n, _ := strconv.Atoi(r.URL.Query().Get("week"))
				respond("text/html", fmt.Sprintf(`<p>%s <a href="?week=%d">next</a>`, c.body(n), min(n+1, length)))(w, r)
			}})
			summary := crawl(t, newDB(t), quick(s.URL))
			if (summary.Indexed <= length) != c.cut || (len(summary.Notes) > 0) != c.cut {
				t.Errorf("summary %+v", summary)
			}
		})
	}
}

func TestGivenSitemapMayMoveToAnotherHost(t *testing.T) {
	s, db := newSite(t, routes{"/a": named}), newDB(t)
	s.set(routes{"/map": redirect(newSite(t, routes{"/map": urlset(s.URL + "/a")}).URL + "/map")})
	source := quick()
	source.Sitemaps = []string{s.URL + "/map"}
	crawl(t, db, source)
	expectTitles(t, db, "a")
}
