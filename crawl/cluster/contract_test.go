package cluster

import (
	"context"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/loginseq"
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

func cookies(t *testing.T, workers crawl.Workers) {
	s := newSite(t, routes{
		"/": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Add("Set-Cookie", "kept=caf\xe9; Max-Age=3600")
			w.Header().Add("Set-Cookie", "old=; Max-Age=0")
			page(linksTo(20))(w, r)
		},
		"/p/": func(w http.ResponseWriter, r *http.Request) {
			if sent := r.Header.Get("Cookie"); !strings.Contains(sent, "kept=caf\xe9") || strings.Contains(sent, "old") {
				t.Errorf("%s was sent %q", r.URL, sent)
			}
			w.Header().Add("Set-Cookie", "seen"+r.URL.Path[3:]+"=1; Path=/")
			page("")(w, r)
		},
	})
	source := plain(s.URL).Via(workers)
	source.Login.Cookies = []string{"old=1"}
	c := crawlNow(t, source)
	c.expect(t, 21, 0)
	if saved := must(crawl.ReadJar(t.Context(), c.db, c.Source)).State.Cookies; len(saved) != 21 {
		t.Errorf("saved %v", saved)
	}
}

const user, password, privatePages = "reader", `pa ss&"wörd`, 30

// portal is a site whose pages need a login. A session is good for life views. If the cookie rotates, each view
// replaces it, and using an old one ends all sessions.
type portal struct {
	*site
	state              sync.Mutex
	views              map[string]int
	logins, rejections int
}

func newPortal(t *testing.T, life int, rotates bool) *portal {
	p := &portal{views: map[string]int{}}
	open := func(w http.ResponseWriter, views int) {
		id := rand.Text()
		p.views[id] = views
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: id, Path: "/", HttpOnly: true})
	}
	private := func(w http.ResponseWriter, r *http.Request) {
		p.state.Lock()
		defer p.state.Unlock()
		id := strings.TrimPrefix(r.Header.Get("Cookie"), "sid=")
		left := p.views[id]
		if left == 0 {
			if rotates && id != "" {
				clear(p.views)
			}
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		if p.views[id]--; rotates {
			delete(p.views, id)
			open(w, left-1)
		}
		page(`<a href=/bye>Sign out</a><p>Confidential, to `+password+linksTo(privatePages))(w, r)
	}
	p.site = newSite(t, routes{
		"/": private, "/p/": private,
		"/login": respond("text/html", `<meta charset=utf-8><title>Sign in</title><form method=post action=/session>`+
			`<input name=user><input name=pass type=password><button>Sign in</button></form>`),
		"/bye": func(http.ResponseWriter, *http.Request) { t.Error("the crawl signed out") },
		"/session": func(w http.ResponseWriter, r *http.Request) {
			p.state.Lock()
			defer p.state.Unlock()
			if r.FormValue("user") != user || r.FormValue("pass") != password {
				p.rejections++
				http.Redirect(w, r, "/login", http.StatusSeeOther)
				return
			}
			p.logins++
			open(w, life)
			http.Redirect(w, r, "/", http.StatusSeeOther)
		},
	})
	return p
}

func (p *portal) source(workers crawl.Workers) crawl.Source {
	source := plain(p.URL).Via(workers)
	source.Login.URL, source.Fetch.Username, source.Fetch.Password = p.URL+"/login", user, password
	return source
}

func (p *portal) expectAll(t *testing.T, c crawled, leastLogins, mostLogins int) {
	t.Helper()
	for url, content := range c.expect(t, privatePages+1, 0) {
		if !strings.Contains(content.Text, "Confidential") || strings.Contains(content.Text, password) {
			t.Errorf("%s is stored as %q", url, content.Text)
		}
	}
	if !c.isPrivate(t) {
		t.Error("the source is public")
	}
	if p.logins < leastLogins || p.logins > mostLogins || c.Logins != p.logins || p.rejections > 0 {
		t.Errorf("%d logins, %d of them the coordinator's, and %d rejections", p.logins, c.Logins, p.rejections)
	}
}

func expiringLogin(t *testing.T, workers crawl.Workers) {
	p := newPortal(t, 12, false)
	p.expectAll(t, crawlNow(t, p.source(workers)), 3, 8)
}

func rotatingLogin(t *testing.T, workers crawl.Workers) {
	p := newPortal(t, 1000, true)
	p.expectAll(t, crawlNow(t, p.source(workers)), 1, 4)
}

// rotatingToken has each page exchange the refresh token in its storage. Using an old one ends the login.
func rotatingToken(t *testing.T, workers crawl.Workers) {
	const pages = 8
	p, token := newPortal(t, 0, false), ""
	exchange := func(format string, valid func(*http.Request) bool) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			p.state.Lock()
			defer p.state.Unlock()
			ok := valid(r)
			if token = rand.Text(); !ok {
				w.WriteHeader(http.StatusBadRequest)
				return
			}
			fmt.Fprintf(w, format, token)
		}
	}
	p.routes["/session"] = exchange(`<script>localStorage.refresh_token = %q; location.href = "/"</script>`, func(*http.Request) bool { return true })
	p.routes["/token"] = exchange(`{"refresh_token": %q}`, func(r *http.Request) bool { return r.FormValue("refresh_token") == token })
	p.routes["/p/"] = page(linksTo(pages) + `<script>
		fetch("/token", {method: "POST", body: new URLSearchParams({refresh_token: localStorage.refresh_token})}).then(async r => {
			if (!r.ok) return location.replace("/login");
			localStorage.refresh_token = (await r.json()).refresh_token;
			document.body.append("Confidential");
		})</script>`)
	p.routes["/"] = p.routes["/p/"]
	source := p.source(workers)
	source.Render, source.Browser.Tabs = visit.RenderAuto, 2
	c := crawlNow(t, source)
	for url, content := range c.expect(t, pages+1, 0) {
		if !strings.Contains(content.Text, "Confidential") {
			t.Errorf("%s is stored as %q", url, content.Text)
		}
	}
	if c.Logins > 2 {
		t.Errorf("%d logins", c.Logins)
	}
}

func refusedForm(t *testing.T, workers crawl.Workers) {
	p := newPortal(t, 1000, false)
	source := p.source(workers)
	source.Fetch.Password = "the old password"
	if err := crawlNow(t, source).err; !errors.Is(err, loginseq.ErrRefused) || p.rejections != 1 {
		t.Errorf("%d attempts, then %v", p.rejections, err)
	}
}

// basicSite lists its pages in public, so that many are asked for at once. It refuses /p/1* to everyone.
func basicSite(t *testing.T, rejections *atomic.Int32) *site {
	protected := func(w http.ResponseWriter, r *http.Request) {
		name, pass, sent := r.BasicAuth()
		if name == user && pass == password && !strings.HasPrefix(r.URL.Path, "/p/1") {
			page(linksTo(privatePages))(w, r)
			return
		}
		if sent {
			rejections.Add(1)
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="staff"`)
		w.WriteHeader(http.StatusUnauthorized)
	}
	return newSite(t, routes{"/": page(linksTo(privatePages)), "/p/": protected, "/home": protected})
}

func refusedHTTP(t *testing.T, workers crawl.Workers) {
	var rejections atomic.Int32
	source := plain(basicSite(t, &rejections).URL).Via(workers)
	source.Fetch.Username, source.Fetch.Password = user, "the old password"
	if err := crawlNow(t, source).err; !errors.Is(err, fetch.ErrCredentialsRefused) || rejections.Load() != 1 {
		t.Errorf("%d attempts, then %v", rejections.Load(), err)
	}
}

// forbiddenPage may be the first that a worker asks for, which says nothing against credentials that another has seen work.
func forbiddenPage(t *testing.T, workers crawl.Workers) {
	s := basicSite(t, new(atomic.Int32))
	source := plain(s.URL+"/home", s.URL).Via(workers)
	source.Fetch.Username, source.Fetch.Password = user, password
	crawlNow(t, source).expect(t, privatePages-11+2, 11)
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
