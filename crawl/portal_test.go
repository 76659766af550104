package crawl

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/rendex/rendex/storage"
)

const (
	portalUser     = "reader"
	portalPassword = `pa ss&"wörd'<1>`
	portalPages    = 24
	plainForm      = `<meta charset=utf-8><title>Sign in</title><form method=post action=/session><input name=user><input name=pass type=password><button>Sign in</button></form>`
)

// portal is a site whose numbered pages need a login. A test changes its routes, and what it does with strangers.
type portal struct {
	*site
	// deny answers a request for a private page that has no live session.
	deny http.HandlerFunc

	state sync.Mutex
	// views is what each session has left, and life is what a new one gets.
	views              map[string]int
	life               int
	logins, rejections int
}

func newPortal(t *testing.T) *portal {
	p := &portal{site: newSite(t, nil), deny: redirect("/login"), views: map[string]int{}, life: 1000}
	p.set(routes{"/login": respond("text/html", plainForm), "/session": p.signIn, "/logout": status(http.StatusOK)})
	var links []string
	for i := range portalPages {
		links = append(links, fmt.Sprintf("/%04d", i))
	}
	p.numbered(portalPages, p.private(func(w http.ResponseWriter, r *http.Request) { page("secret"+r.URL.Path[1:], "/")(w, r) }))
	p.set(routes{"/": p.private(page("home", links...))})
	return p
}

// verify counts an attempt, and returns a new session or "".
func (p *portal) verify(r *http.Request) string {
	p.state.Lock()
	defer p.state.Unlock()
	if user := r.FormValue("user"); (user != portalUser && r.Form.Has("user")) || r.FormValue("pass") != portalPassword {
		p.rejections++
		return ""
	}
	id := rand.Text()
	p.logins++
	p.views[id] = p.life
	return id
}

func (p *portal) signIn(w http.ResponseWriter, r *http.Request) {
	id := p.verify(r)
	if id == "" {
		http.Redirect(w, r, "/login", http.StatusSeeOther)
		return
	}
	http.SetCookie(w, &http.Cookie{Name: "sid", Value: id, Path: "/", HttpOnly: true})
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func (p *portal) use(id string) bool {
	p.state.Lock()
	defer p.state.Unlock()
	p.views[id]--
	return p.views[id] >= 0
}

func (p *portal) private(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("sid"); err == nil && p.use(cookie.Value) {
			serve(w, r)
		} else {
			p.deny(w, r)
		}
	}
}

func (p *portal) revoke() {
	p.state.Lock()
	defer p.state.Unlock()
	clear(p.views)
}

func (p *portal) source() Source {
	source := quick(p.URL + "/")
	source.Login.URL, source.Fetch.Username, source.Fetch.Password = p.URL+"/login", portalUser, portalPassword
	source.Browser.Tabs = 4
	return source
}

// expectLogins fails unless the number of logins is in the range, and no attempt was rejected.
func (p *portal) expectLogins(t *testing.T, least, most int) {
	t.Helper()
	p.state.Lock()
	defer p.state.Unlock()
	if p.logins < least || p.logins > most || p.rejections > 0 {
		t.Errorf("%d logins and %d rejections, want %d to %d and none", p.logins, p.rejections, least, most)
	}
}

// expectPrivatePages fails unless every numbered page is stored with its own text, and no login page is.
func expectPrivatePages(t *testing.T, db *storage.DB) {
	t.Helper()
	found := 0
	for _, d := range stored(db) {
		if strings.Contains(d.Text, "secret"+d.URL[len(d.URL)-4:]) {
			found++
		}
		if strings.Contains(d.Title+d.Text, "Sign in") {
			t.Errorf("%s is stored as %q", d.URL, d.Text)
		}
	}
	if found != portalPages {
		t.Errorf("%d of %d private pages are stored", found, portalPages)
	}
}
