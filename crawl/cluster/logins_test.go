package cluster

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/loginseq"
)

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
