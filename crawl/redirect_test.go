package crawl

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/visit"
)

func read(title string, links ...string) visit.Result {
	return visit.Result{Outcome: visit.Read, Status: http.StatusOK, Document: &extract.Document{Title: title}, Links: links}
}

func moved(to string) visit.Result {
	return visit.Result{Outcome: visit.Redirected, Status: http.StatusFound, Location: to}
}

func TestStartRedirectKeepsOrMovesTheSite(t *testing.T) {
	for start, want := range map[string]string{"/": "docs en intro other", "/docs": "docs intro"} {
		s := newSite(t, routes{
			"/": redirect("/en"), "/en": redirect("/en/"), "/en/": page("en", "/docs"),
			"/docs": redirect("/docs/"), "/docs/": page("docs", "intro", "/other"),
			"/docs/intro": page("intro"), "/other": page("other"),
		})
		db := newDB(t)
		crawl(t, db, quick(s.URL+start))
		expectTitles(t, db, want)
	}
}

func TestStartRedirectToItsTwinMovesTheSite(t *testing.T) {
	const typed, twin = "http://example.test/docs/", "https://www.example.test/docs/"
	source, db := quick(typed), newDB(t)
	source.Delay = new(0 * tick)
	_, visits := play(t, db, source, map[string]visit.Result{
		typed:        moved(twin + "en/"),
		twin + "en/": read("home", twin+"a", typed+"old", "https://www.example.test/blog"),
		twin + "a":   read("a"),
	})
	expectTitles(t, db, "a home")
	if visits[typed+"old"]+visits["https://www.example.test/blog"] > 0 || visits["https://www.example.test/sitemap.xml"] != 1 {
		t.Errorf("visits %v", visits)
	}
}

func TestARedirectLeavesTheSiteOnlyIfAsked(t *testing.T) {
	other := newSite(t, routes{"/target": page("target", "/further"), "/further": page("further"), "/linked": page("linked")})
	s := newSite(t, routes{"/": page("home", "/out", other.URL+"/linked"), "/out": redirect(other.URL + "/target")})
	for asked, want := range map[bool]string{false: "home", true: "home target"} {
		source, db := quick(s.URL), newDB(t)
		source.Scope.ExternalRedirects = asked
		crawl(t, db, source)
		expectTitles(t, db, want)
	}
}

func TestBouncesLoopsAndLongChains(t *testing.T) {
	s := newSite(t, routes{
		"/":        page("home", "bounce", "ping", "pong", "long0"),
		"/bounce":  inTurn(redirect("/cookie"), page("bounce")),
		"/cookie":  redirect("/bounce"),
		"/ping":    redirect("/pong"),
		"/pong":    redirect("/ping"),
		"/long100": page("far"),
	})
	for i := range 100 {
		s.set(routes{fmt.Sprint("/long", i): redirect(fmt.Sprint("/long", i+1))})
	}
	db := newDB(t)
	failures := fmt.Sprint(crawl(t, db, quick(s.URL)).Failures)
	expectTitles(t, db, "bounce home")
	if !strings.Contains(failures, "redirect loop") || !strings.Contains(failures, "more than 20 redirects") {
		t.Errorf("failures %s", failures)
	}
	s.expectRequests(t, map[string]int{"/bounce": 2, "/long20": 1, "/long21": 0})
}

func TestPageThatChromeArrivedAtIsNotVisited(t *testing.T) {
	const root = "http://localhost/"
	arrival := func(url, title string, links ...string) visit.Result {
		result := read(title, links...)
		result.Outcome, result.Location = visit.Redirected, url
		return result
	}
	db := newDB(t)
	_, visits := play(t, db, quick(root), map[string]visit.Result{
		root + "robots.txt": {Outcome: visit.Read, Robots: "User-agent: *\nDisallow: /private"},
		root:                arrival(root+"#/home", "home", root+"a", root+"b", root+"c", root+"d"),
		root + "a":          arrival(root+"target", "target", root+"e"),
		root + "b":          arrival(root+"target", "target", root+"e"),
		root + "c":          arrival(root+"private", "private"),
		root + "d":          arrival("http://elsewhere.test/", "elsewhere"),
		root + "e":          read("e", root+"target"),
	})
	expectTitles(t, db, "e home target")
	if visits[root+"#/home"]+visits[root+"target"]+visits[root+"private"] > 0 {
		t.Errorf("visits %v", visits)
	}
}

// On any graph of links and redirects a crawl ends, and stores exactly the pages that can be reached, visiting each once.
func TestAnyGraph(t *testing.T) {
	const size = 10
	db := newDB(t)
	round := 0
	rapid.Check(t, func(rt *rapid.T) {
		round++
		url := func(i int) string { return fmt.Sprintf("http://localhost:%d/%d", 1000+round, i) }
		anyURL := rapid.Map(rapid.IntRange(0, size), url)
		results := map[string]visit.Result{}
		for i := range size {
			if i > 0 && rapid.Bool().Draw(rt, "redirects") {
				results[url(i)] = moved(anyURL.Draw(rt, "location"))
			} else {
				results[url(i)] = read("page", rapid.SliceOfN(anyURL, 1, 4).Draw(rt, "links")...)
			}
		}
		summary, visits := play(t, db, quick(url(0)), results)

		reached, pages := map[string]bool{"": true}, 0
		for queue := []string{url(0)}; len(queue) > 0; queue = queue[1:] {
			if result := results[queue[0]]; !reached[queue[0]] {
				reached[queue[0]] = true
				queue = append(append(queue, result.Location), result.Links...)
				if result.Document != nil {
					pages++
					if visits[queue[0]] != 1 {
						rt.Fatalf("%s was visited %d times", queue[0], visits[queue[0]])
					}
				}
			}
		}
		if summary.Documents != pages || summary.Queued != 0 || summary.Done() != len(reached)-1 {
			rt.Fatalf("want %d pages of %d URLs: %+v", pages, len(reached)-1, summary)
		}
	})
}

func TestFollowCanonicalTakesAPageAtItsWordUnlessThatLosesIt(t *testing.T) {
	naming := func(title, canonical string) http.HandlerFunc {
		return respond("text/html", fmt.Sprintf(`<link rel=canonical href="%s"><title>%s</title><p>%[2]s <a href=linked>more</a>`, canonical, title))
	}
	for name, c := range map[string]struct {
		canonical string
		target    http.HandlerFunc
		want      string
	}{
		"another page":   {"/b", named, "b home linked"},
		"redirects back": {"/b", http.RedirectHandler("/a", http.StatusMovedPermanently).ServeHTTP, "a home linked"},
		"names it back":  {"/b", naming("b", "/a"), "b home linked"},
		"another site":   {"http://elsewhere.test/b", nil, "a home linked"},
		"disallowed":     {"/private", nil, "a home linked"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, routes{
				"/": page("home", "a"), "/a": naming("a", c.canonical), "/b": c.target, "/linked": named,
				"/robots.txt": text("User-agent: *\nDisallow: /private"),
			})
			source, db := quick(s.URL), newDB(t)
			source.Scope.FollowCanonical = true
			for range 2 {
				crawl(t, db, source)
				expectTitles(t, db, c.want)
			}
		})
	}
}
