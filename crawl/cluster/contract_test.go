package cluster

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// contract holds what a crawl must do, wherever its visits are made. With nil workers, that is in its own process.
var contract = map[string]func(*testing.T, crawl.Workers){
	"static pages":             staticPages,
	"rendered pages":           renderedPages,
	"sitemaps":                 sitemaps,
	"large results":            largeResults,
	"documents":                documents,
	"private networks":         privateNetworks,
	"the address guard":        addressGuard,
	"a private CA":             privateCA,
	"a secret in a URL":        secretInURL,
	"cookies":                  cookies,
	"a login that expires":     expiringLogin,
	"a cookie that rotates":    rotatingLogin,
	"a token that rotates":     rotatingToken,
	"a refused form":           refusedForm,
	"refused HTTP credentials": refusedHTTP,
	"a forbidden page":         forbiddenPage,
	"cancellation":             cancellation,
}

// TestContract has every clause share the same three workers at once.
func TestContract(t *testing.T) {
	t.Parallel()
	s := newServer(t, "max_payload: 64KB")
	for range 3 {
		startWorker(t, s.connect(time.Second), withSlots(6))
	}
	for path, workers := range map[string]crawl.Workers{"local": nil, "nats": s.connect(time.Second)} {
		for name, clause := range contract {
			t.Run(path+"/"+name, func(t *testing.T) {
				t.Parallel()
				clause(t, workers)
			})
		}
	}
}

// expectSame fails unless a crawl in this process gives the same index.
func expectSame(t *testing.T, got index, source crawl.Source) {
	t.Helper()
	want := indexOf(t, crawlNow(t, source.Via(nil)).db)
	for url := range want {
		if !reflect.DeepEqual(got[url], want[url]) {
			t.Fatalf("%s is\n%.1000s\nand in a local crawl\n%.1000s", url, fmt.Sprintf("%+v", got[url]), fmt.Sprintf("%+v", want[url]))
		}
	}
	if len(got) != len(want) {
		t.Errorf("%d documents, and %d in a local crawl", len(got), len(want))
	}
}

func staticPages(t *testing.T, workers crawl.Workers) {
	s := newSite(t, routes{
		"/robots.txt": respond("text/plain", "User-agent: *\nDisallow: /caf\xe9\n"),
		"/":           page(linksTo(20) + `<a href=/moved>a</a><a href=/refresh>b</a><a href=/caf%E9>c</a><a href=/gone>d</a><a href=/broken>e</a>`),
		"/p/": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("ETag", "\"\xff\"")
			if r.Header.Get("If-None-Match") == "\"\xff\"" {
				w.WriteHeader(http.StatusNotModified)
				return
			}
			page(`<meta name=author content=Ann><h2 id=use>Use</h2><dl><dt>Term<dd>Its <a href=/p/1>meaning</a></dl>`)(w, r)
		},
		"/moved":   http.RedirectHandler("/p/new", http.StatusMovedPermanently).ServeHTTP,
		"/refresh": respond("text/html", `<meta http-equiv=refresh content="0;url=/p/newer">`),
		"/broken":  func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
	})
	source := plain(s.URL).Via(workers)
	first := crawlNow(t, source)
	got := first.expect(t, 23, 1)
	if first.Redirected != 2 || first.Gone != 1 || len(s.times("/p/")) != 22 || len(s.times("/caf")) > 0 {
		t.Errorf("%d requests for pages, %d for a forbidden one, and %+v", len(s.times("/p/")), len(s.times("/caf")), first.Summary)
	}
	if again, err := crawl.Run(t.Context(), first.db, source, nil); err != nil || again.Unchanged < 22 {
		t.Errorf("a second crawl gave %v and %+v", err, again)
	}
	expectSame(t, got, source)
}

func renderedPages(t *testing.T, workers crawl.Workers) {
	s := newSite(t, routes{
		"/":      page(`<script>fetch("/data").then(async r => document.body.append(await r.text()))</script><a href=/leave>on</a>`),
		"/data":  respond("text/plain", "written by a script"),
		"/leave": page(`<script>location.replace("/p/arrived")</script>`),
		"/p/":    page(""),
	})
	source := plain(s.URL).Via(workers)
	source.Render, source.Browser.Tabs = visit.RenderAuto, 1
	if workers != nil {
		source.Browser.Chrome = "/the/coordinator's/chrome"
	}
	got := crawlNow(t, source).expect(t, 2, 0)
	if !strings.Contains(got[s.URL+"/"].Text, "written by a script") || got[s.URL+"/p/arrived"].Title != "/p/arrived" {
		t.Errorf("%+v", got)
	}
}

func sitemaps(t *testing.T, workers crawl.Workers) {
	s := newSite(t, routes{
		"/index.xml": respond("application/xml", "<sitemapindex><sitemap><loc>/a.xml</loc></sitemap><sitemap><loc>/b.txt</loc></sitemap></sitemapindex>"),
		"/a.xml": respond("application/xml", "<urlset><url><loc>/p/0</loc><lastmod>2020-01-02T03:04:05+05:30</lastmod>"+
			"<priority>0.7</priority></url><url><loc>/p/1</loc></url></urlset>"),
		"/b.txt": func(w http.ResponseWriter, r *http.Request) { respond("text/plain", "http://"+r.Host+"/p/2\n")(w, r) },
		"/p/":    page(""),
	})
	source := plain(s.URL + "/index.xml").Via(workers)
	got := crawlNow(t, source).expect(t, 3, 0)
	if said := fmt.Sprint(got[s.URL+"/p/0"].Metadata); !strings.Contains(said, "0.7") {
		t.Errorf("the sitemap's priority is not in %s", said)
	}
	expectSame(t, got, source)
}

// largeResults also has a login and a configuration that are larger than a message.
func largeResults(t *testing.T, workers crawl.Workers) {
	var text strings.Builder
	for i := 0; text.Len() < 1200<<10; i++ {
		fmt.Fprintf(&text, "<p>Paragraph %d is about Größe, and about many other things that a long page goes on to say.", i)
	}
	s := newSite(t, routes{"/": func(w http.ResponseWriter, r *http.Request) {
		page(fmt.Sprintf("%s<p>The end, with %d cookies", &text, len(r.Cookies())))(w, r)
	}})
	source := plain(s.URL).Via(workers)
	for i := range 30 {
		source.Login.Cookies = append(source.Login.Cookies, fmt.Sprintf("c%d=%s", i, strings.Repeat("v", 3000)))
	}
	got := crawlNow(t, source).expect(t, 1, 0)[s.URL+"/"].Text
	if len(got) < 1<<20 || !strings.HasSuffix(got, "The end, with 30 cookies") {
		t.Errorf("%d bytes, which end in %q", len(got), got[max(len(got)-40, 0):])
	}
}

func documents(t *testing.T, workers crawl.Workers) {
	r := routes{"/": page("<a href=/text.pdf>a</a><a href=/text.docx>b</a>")}
	for _, name := range []string{"text.pdf", "text.docx"} {
		r["/"+name] = respond("application/octet-stream", string(must(os.ReadFile("../extract/document/testdata/"+name))))
	}
	s := newSite(t, r)
	source := plain(s.URL).Via(workers)
	got := crawlNow(t, source).expect(t, 3, 0)
	if pdf := got[s.URL+"/text.pdf"]; pdf.FileType != "pdf" || pdf.Text == "" {
		t.Errorf("%+v", pdf)
	}
	expectSame(t, got, source)
}

// proxied is a source that takes s for a site at the given address. As s is its proxy, nothing is sent there.
func proxied(s *site, address string, workers crawl.Workers) crawl.Source {
	source := plain("http://site.test/").Via(workers)
	source.Fetch.Proxy, source.Fetch.Resolve, source.Delay = s.URL, map[string]string{"site.test": address}, new(time.Duration(0))
	return source
}

func (c crawled) isPrivate(t *testing.T) bool {
	return must(c.db.Standings(t.Context()))[0].Private != ""
}

func privateNetworks(t *testing.T, workers crawl.Workers) {
	s := newSite(t, routes{"/": page("")})
	for address, private := range map[string]bool{"10.1.2.3": true, "203.0.113.7": false} {
		c := crawlNow(t, proxied(s, address, workers))
		if c.expect(t, 1, 0); c.isPrivate(t) != private {
			t.Errorf("the site at %s is private: %v", address, !private)
		}
	}
}

// addressGuard has a public site redirect to loopback, while the workers visit loopback for other runs.
func addressGuard(t *testing.T, workers crawl.Workers) {
	s := newSite(t, routes{"/": page(""), "/inner.xml": respond("text/xml", "<urlset></urlset>")})
	s.routes["/robots.txt"] = http.RedirectHandler(s.URL+"/inner.xml", http.StatusFound).ServeHTTP
	source := proxied(s, "203.0.113.7", workers)
	if c := crawlNow(t, source); len(s.times("/robots.txt")) == 0 || len(s.times("/inner")) > 0 {
		t.Errorf("%d requests to loopback, %v and %+v", len(s.times("/inner")), c.err, c.Summary)
	}
	source.Fetch.AllowPrivate = []string{"127.0.0.1"}
	if c := crawlNow(t, source); len(s.times("/inner")) == 0 {
		t.Errorf("allow_private did nothing: %v and %+v", c.err, c.Summary)
	}
}

func privateCA(t *testing.T, workers crawl.Workers) {
	s := unstartedSite(t, routes{"/": page("")})
	s.StartTLS()
	source := plain(s.URL).Via(workers)
	source.Fetch.CAFile = filepath.Join(t.TempDir(), "ca.pem")
	must(0, os.WriteFile(source.Fetch.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), 0o600))
	crawlNow(t, source).expect(t, 1, 0)
}

// secretInURL has a site that wants a token in every URL, and passes it on in its sitemap, its links and a redirect.
func secretInURL(t *testing.T, workers crawl.Workers) {
	const reference, token = "token=${TOKEN}", "s3cr3t-of-the-site"
	const query = "?token=" + token
	elsewhere := newSite(t, routes{"/p/": func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another site was sent %s", r.URL) }})
	r := routes{
		"/sitemap.xml": respond("text/xml", "<urlset><url><loc>/p/listed"+query+"</loc></url></urlset>"),
		"/":            page(`<a href="/moved` + query + `">a</a><a href="/cut` + query + `">b</a><a href="` + elsewhere.URL + `/p/` + query + `">c</a>`),
		"/moved":       http.RedirectHandler("/p/arrived"+query, http.StatusFound).ServeHTTP,
		"/cut":         func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"/p/":          page("<p>Your token is " + token),
	}
	for path, serve := range r {
		r[path] = func(w http.ResponseWriter, r *http.Request) {
			if "?"+r.URL.RawQuery == query {
				serve(w, r)
			} else {
				http.NotFound(w, r)
			}
		}
	}
	s := newSite(t, r)
	source := plain(s.URL+"/?"+reference, s.URL+"/sitemap.xml?"+reference).Via(workers)
	source.Fetch.SecretParameters = map[string]string{reference: query[1:]}
	c := crawlNow(t, source)
	got := c.expect(t, 3, 1)
	if got[s.URL+"/p/listed?"+reference].Title == "" || got[s.URL+"/p/arrived?"+reference].Title == "" || !c.isPrivate(t) {
		t.Errorf("the source is public, or lacks a page: %+v", got)
	}
	log := must(c.db.LogPage(t.Context(), storage.LogQuery{Limit: 100}))
	if kept := fmt.Sprint(got, log, c.Summary, must(c.db.History(t.Context(), "", 1, 0))); strings.Contains(kept, token) {
		t.Errorf("the token is in %s", kept)
	}
}

func cancellation(t *testing.T, workers crawl.Workers) {
	ctx, cancel := context.WithCancel(t.Context())
	dropped := make(chan struct{})
	s := newSite(t, routes{"/": page(linksTo(10)), "/p/": page(""), "/p/9": func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() != nil {
			page("")(w, r)
			return
		}
		cancel()
		<-r.Context().Done()
		close(dropped)
	}})
	source := plain(s.URL).Via(workers)
	source.Fetch.Timeout = time.Hour
	c := startCrawl(ctx, t, source, nil)()
	if <-dropped; !errors.Is(c.err, context.Canceled) || c.Failed > 0 || c.Queued == 0 {
		t.Fatalf("%v and %+v", c.err, c.Summary)
	}
	c.Summary, c.err = crawl.Run(t.Context(), c.db, source, nil)
	if c.expect(t, 11, 0); !c.Resumed {
		t.Error("the run began again")
	}
}
