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
			"/a": named, "/detour": redirect("/wiki?action=delete&sectok=SECRET"),
			"/sitemap.xml": urlset("/listed/7/delete"),
		}), newDB(t)
		source := quick(s.URL)
		if signedIn {
			source = asMember(s.URL)
		}
		crawl(t, db, source)
		expectTitles(t, db, "a home")
		s.expectRequests(t, map[string]int{
			"/trash": requests, "/posts/7/delete": requests, "/wp-admin/post-new.php": requests, "/wiki": requests, "/listed/7/delete": requests,
		})
		if !signedIn {
			continue
		}
		expectLog(t, db, s.URL+"/posts/7/delete", storage.Skipped, "may change the site")
		if log := fmt.Sprint(must(db.LogPage(t.Context(), storage.LogQuery{Limit: 99}))); strings.Contains(log, "SECRET") {
			t.Errorf("the log has a token: %s", log)
		}
	}
}

func asMember(url string) Source {
	source := quick(url)
	source.Login.Cookies = []string{"member=yes"}
	return source
}

func TestChromeOpensNoURLThatNamesAChange(t *testing.T) {
	s, db := newSite(t, routes{
		"/": respond("text/html", `<title>home</title><link rel=prefetch href="/ahead/7/delete"><a href=leaving>on</a>
			<iframe src="/frame/7/delete"></iframe><iframe src="/player?sesskey=a1"></iframe>`),
		"/player":  page("lesson"),
		"/leaving": respond("text/html", `<title>leaving</title><script>location = "/script?action=delete"</script>`),
	}), newDB(t)
	crawl(t, db, asMember(s.URL))
	s.expectRequests(t, map[string]int{"/ahead/7/delete": 0, "/frame/7/delete": 0, "/script": 0, "/player": 1})
	expectTitles(t, db, "home leaving")
}

func TestALinkIsJudgedWithoutItsIgnoredParameters(t *testing.T) {
	s, db := newSite(t, routes{"/": page("home", "a?csrf=a1", "b?csrf=a1&action=delete"), "/a": named, "/b": named}), newDB(t)
	source := asMember(s.URL)
	source.Scope.IgnoreParameters = []string{"csrf"}
	crawl(t, db, source)
	expectTitles(t, db, "a home")
}

func TestAStartURLMayRedirectToOneWithAToken(t *testing.T) {
	s, db := newSite(t, routes{"/": redirect("/home?sesskey=a1"), "/home": page("home", "a"), "/a": named}), newDB(t)
	crawl(t, db, asMember(s.URL))
	expectTitles(t, db, "a home")
}

func TestAPageThatLooksLikeAnActionCanBeAddedByHand(t *testing.T) {
	s, db := newSite(t, routes{"/": page("home", "manual/2/delete"), "/manual/2/delete": page("manual")}), newDB(t)
	source := asMember(s.URL)
	must(Add(t.Context(), db, source, []string{s.URL + "/manual/2/delete"}, nil))
	crawl(t, db, source)
	expectTitles(t, db, "home manual")
}
