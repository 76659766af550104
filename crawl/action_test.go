package crawl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rendex/rendex/storage"
)

func TestASignedInCrawlFollowsNoLinkThatChangesTheSite(t *testing.T) {
	for signedIn, requests := range map[bool]int{true: 0, false: 1} {
		s, db := newSite(t, routes{
			"/":  page("home", "a", "/trash?post=7&_wpnonce=SECRET", "/posts/7/delete", "/wp-admin/post-new.php", "/detour"),
			"/a": named, "/detour": redirect("/wiki?action=delete"),
		}), newDB(t)
		source := quick(s.URL)
		if signedIn {
			source.Login.Cookies = []string{"member=yes"}
		}
		crawl(t, db, source)
		expectTitles(t, db, "a home")
		s.expectRequests(t, map[string]int{"/trash": requests, "/posts/7/delete": requests, "/wp-admin/post-new.php": requests, "/wiki": requests})
		if !signedIn {
			continue
		}
		expectLog(t, db, s.URL+"/posts/7/delete", storage.Skipped, "may change the site")
		if log := fmt.Sprint(must(db.LogPage(t.Context(), storage.LogQuery{Limit: 99}))); strings.Contains(log, "SECRET") {
			t.Errorf("the log has a token: %s", log)
		}
	}
}
