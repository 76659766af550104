package crawl

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl/sitemap"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// serveAt adds a site of a dozen pages to results. Its links and its sitemap spell its address as linked.
func serveAt(results map[string]visit.Result, root, linked string) map[string]visit.Result {
	var links []string
	list := visit.Result{Outcome: visit.Read, Sitemap: true}
	for i := range 12 {
		page := read(fmt.Sprint(i))
		page.Document.Text = fmt.Sprint("About ", i)
		results[fmt.Sprint(root, i)] = page
		if url := fmt.Sprint(linked, i); i%2 == 0 {
			links = append(links, url)
		} else {
			list.Entries = append(list.Entries, sitemap.Entry{URL: url})
		}
	}
	results[root], results[root+"sitemap.xml"] = read("home", links...), list
	return results
}

func unpaced(url string) Source {
	source := quick(url)
	source.Name, source.Delay = "site", new(time.Duration(0))
	return source
}

func expectWholeSiteAt(t *testing.T, db *storage.DB, root string) {
	t.Helper()
	var urls []string
	inside := 0
	for _, d := range stored(db) {
		if urls = append(urls, d.URL); strings.HasPrefix(d.URL, root) {
			inside++
		}
	}
	if inside != 13 || len(urls) != inside {
		t.Errorf("want 13 pages under %s, got %q", root, urls)
	}
}

func TestLinksAndSitemapsMaySpellTheSiteWithAnotherSchemeOrWWW(t *testing.T) {
	for root, linked := range map[string]string{
		"https://www.example.test/": "http://example.test/",
		"https://example.test/":     "https://www.example.test/",
		"http://example.test/":      "https://example.test/",
	} {
		db := newDB(t)
		play(t, db, unpaced(root), serveAt(map[string]visit.Result{}, root, linked))
		expectWholeSiteAt(t, db, root)
	}
}

func TestSiteThatMovesToHTTPSOrWWWTakesItsPagesAlong(t *testing.T) {
	const old = "http://example.test/"
	for _, root := range []string{"https://example.test/", "http://www.example.test/"} {
		for fate, change := range map[string]func(url string, was visit.Result) visit.Result{
			"redirects": func(url string, _ visit.Result) visit.Result {
				return visit.Result{Outcome: visit.Redirected, Status: http.StatusMovedPermanently, Location: root + url[len(old):]}
			},
			"still answers": func(_ string, was visit.Result) visit.Result { return was },
			"is down":       func(string, visit.Result) visit.Result { return visit.Result{Outcome: visit.Failed} },
		} {
			t.Run(root+" while the old address "+fate, func(t *testing.T) {
				db, results := newDB(t), serveAt(map[string]visit.Result{}, old, old)
				play(t, db, unpaced(old), results)
				for url, was := range results {
					results[url] = change(url, was)
				}
				start := root
				if fate == "redirects" {
					start = old
				}
				play(t, db, unpaced(start).Entire(), serveAt(results, root, root))
				expectWholeSiteAt(t, db, root)
			})
		}
	}
}

func TestARedirectMaySpellTheSiteWithAnotherScheme(t *testing.T) {
	const root, behindProxy = "https://example.test/", "http://example.test/"
	to := func(url string) visit.Result {
		return visit.Result{Outcome: visit.Redirected, Status: http.StatusMovedPermanently, Location: url}
	}
	scripted := to("https://www.example.test/other")
	scripted.Document = read("elsewhere").Document
	db := newDB(t)
	play(t, db, unpaced(root), map[string]visit.Result{
		root: read("home", root+"docs", root+"plain", root+"script"), root + "docs": to(behindProxy + "docs/"), root + "docs/": read("docs"),
		root + "plain": to(behindProxy + "plain"), root + "script": scripted,
	})
	expectTitles(t, db, "docs home")
	expectLog(t, db, root+"plain", storage.Redirected, "outside the site")
}
