package crawl

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/render"
	"github.com/rendex/rendex/storage"
)

func privacyOf(db *storage.DB) string { return must(db.Standings(context.Background()))[0].Private }

func TestACredentialMakesASourcePrivateUntilItIsEmptied(t *testing.T) {
	for reason, use := range map[string]func(*Source, *storage.DB){
		"user name": func(s *Source, _ *storage.DB) { s.Fetch.HTTPUsername, s.Fetch.HTTPPassword = "ada", "a password" },
		"a token": func(s *Source, _ *storage.DB) {
			s.Fetch.SecretParameters = map[string]string{"t=${T}": "t=a-long-token"}
		},
		"token":      func(s *Source, _ *storage.DB) { s.Fetch.BearerToken = "a long token" },
		"headers":    func(s *Source, _ *storage.DB) { s.Fetch.Headers = map[string]string{"X-Preview": "yes"} },
		"cookies":    func(s *Source, _ *storage.DB) { s.Login.Cookies = []string{"member=yes"} },
		"key":        func(s *Source, _ *storage.DB) { s.URLs = []string{s.URLs[0] + "/?preview_token=x"} },
		"hold a key": func(s *Source, _ *storage.DB) { s.URLs = []string{s.URLs[0] + "/?guest=swordfish"} },
		"audience":   func(s *Source, _ *storage.DB) { s.Audience = &Audience{Groups: []string{"staff"}} },
		"imported": func(s *Source, db *storage.DB) {
			must(0, EditJar(t.Context(), db, s.Name, func(saved *loginseq.Saved) { saved.Import(render.Snapshot{}) }))
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			s, db := newSite(t, routes{"/": page("home")}), newDB(t)
			plain := quick(s.URL)
			plain.Name = "site"
			if crawl(t, db, plain); privacyOf(db) != "" {
				t.Fatalf("an anonymous crawl is private, as %s", privacyOf(db))
			}

			s.set(routes{"/": func(w http.ResponseWriter, r *http.Request) {
				if !strings.Contains(privacyOf(db), reason) {
					t.Errorf("a page is read while the source is private as %q", privacyOf(db))
				}
				page("home")(w, r)
			}})
			source := plain
			use(&source, db)
			crawl(t, db, source)
			jar := must(db.OpenJar(t.Context(), "site"))
			must(0, errors.Join(jar.Clear(t.Context()), jar.Close()))
			crawl(t, db, plain)

			s.set(routes{"/": page("home")})
			must(db.Empty(t.Context(), "site"))
			if crawl(t, db, plain); privacyOf(db) != "" {
				t.Errorf("the emptied source is private, as %s", privacyOf(db))
			}
		})
	}
}

func TestWhichURLsSeemToHoldAKey(t *testing.T) {
	for rest, want := range map[string]bool{
		"?access_token=x": true, "sitemap.xml?page=2&apiKey=x": true, "?x-vercel-protection-bypass=x": true, "#/view?sig=x": true,
		"app;jsessionid=x": true, "s/9f8a7bQ2xLm0ZpT4vR8sK1/": true, "?share=3f2b8c1e-9a4d-4e7b-b6c2-d81f0a5e7c93": true,
		"feed-5d41402abc4b2a76b9719d911017c592.xml": true, "s/aB3xK9pQ": true,

		"": false, "?author=ada&keyword=tea&token=": false, "docs/GettingStartedWithTheCrawler/": false, "token=x/": false,
		"blog/2026-03-04-release-notes-for-v2/": false, "sitemap-posts-2026-03-04-000001.xml": false,
		"%E3%83%89%E3%82%AD%E3%83%A5%E3%83%A1%E3%83%B3%E3%83%88/": false,
	} {
		if got := seemsToHoldKey("https://d1a2b3c4d5e6f7g8h9i0j1.cdn.test/" + rest); got != want {
			t.Errorf("%q holds a key: %t", rest, got)
		}
	}
}

// detour connects to one server on loopback, whatever address it is given.
type detour string

func (d detour) DialContext(ctx context.Context, network, _ string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, string(d))
}

func TestAPrivateNetworkMakesASourcePrivate(t *testing.T) {
	s := newSite(t, routes{"/": page("home")})
	for address, private := range map[string]bool{"10.1.2.3": true, "fd00::1": true, "127.0.0.1": false, "203.0.113.7": false} {
		source := must(quick("http://site.test/").resolve())
		source.Fetch.Resolve, source.Delay = map[string]string{"site.test": address}, new(time.Duration(0))
		v := must(visit.New(source.Options, source.URLs, fetch.WithDialer(detour(s.Listener.Addr().String()))))
		whole, single := newDB(t), newDB(t)
		must(runWith(t.Context(), whole, source, v, nil))
		must(indexPage(t.Context(), single, source, v, "http://site.test/"))
		v.Close()
		for _, db := range []*storage.DB{whole, single} {
			if expectTitles(t, db, "home"); (privacyOf(db) != "") != private {
				t.Errorf("the site at %s is private as %q", address, privacyOf(db))
			}
		}
	}
}

func TestDocumentsOfUnknownOriginStayPrivate(t *testing.T) {
	s, db := newSite(t, routes{"/": page("home")}), newDB(t)
	source := must(quick(s.URL).resolve())
	must(0, db.Push(t.Context(), source.Name, []storage.Document{{URL: s.URL + "/pay", Content: storage.Content{Title: "pay"}}}))
	if crawl(t, db, source); privacyOf(db) == "" {
		t.Error("a public crawl has opened what was there before it")
	}
}

func TestAKeyInAURLListMakesASourcePrivate(t *testing.T) {
	s := newSite(t, routes{"/": page("home"), "/a": named})
	for query, private := range map[string]bool{"?id=7": false, "?preview_token=x": true} {
		source, db := quick(), newDB(t)
		source.URLListFile = filepath.Join(t.TempDir(), "pages.txt")
		must(0, os.WriteFile(source.URLListFile, []byte(s.URL+"\n"+s.URL+"/a"+query), 0o600))
		if crawl(t, db, source); (privacyOf(db) != "") != private {
			t.Errorf("with %s, the source is private as %q", query, privacyOf(db))
		}
	}
}

// Format 1 saved cookies, and not whether a credential had earned them.
func TestCookiesOfUnknownOriginDoNotServeAPublicSource(t *testing.T) {
	s := newSite(t, routes{"/": counter()})
	source := must(quick(s.URL).resolve())
	for name, read := range map[string]func(*storage.DB){
		"run":      func(db *storage.DB) { crawl(t, db, source) },
		"one page": func(db *storage.DB) { must(NewDesk(db).Index(t.Context(), source, s.URL)) },
	} {
		t.Run(name, func(t *testing.T) {
			db, session := newDB(t), loginseq.NewSession()
			session.Receive(must(url.Parse(s.URL)), http.Header{"Set-Cookie": {"visits=7"}})
			must(0, EditJar(t.Context(), db, source.Name, func(saved *loginseq.Saved) { saved.Update(session) }))
			read(db)
			expectTitles(t, db, "1")
		})
	}
}

// The site is like a Java application, which writes the session's id into its URLs. Its home page redirects to get it there.
func TestASessionIDInTheSitesURLsIsNotStored(t *testing.T) {
	var sessions atomic.Int64
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path, _, _ := strings.Cut(r.URL.Path, ";")
		cookie, err := r.Cookie("VISIT")
		if path == "/robots.txt" || strings.HasPrefix(path, "/sitemap") {
			http.NotFound(w, r)
			return
		}
		if err != nil {
			cookie = &http.Cookie{Name: "VISIT", Value: fmt.Sprintf("SECRET%016d", sessions.Add(1)), Path: "/"}
			http.SetCookie(w, cookie)
			redirect(path+";visit="+cookie.Value)(w, r)
			return
		}
		respond("text/html", fmt.Sprintf(`<title>at%s</title><p>See <a href="/a;visit=%s">this</a> and <a href="/b?visit=%[2]s&n=1">that</a>
			<img src="/c.png?visit=%[2]s" alt="A hill">`, path, cookie.Value))(w, r)
	}))
	defer app.Close()
	for _, mode := range []visit.RenderMode{visit.RenderNever, visit.RenderAlways} {
		source, db := quick(app.URL), newDB(t)
		source.Render = mode
		crawl(t, db, source)
		expectTitles(t, db, "at/ at/a at/b")
		if all := fmt.Sprint(stored(db), must(db.LogPage(t.Context(), storage.LogQuery{Limit: 99}))); strings.Contains(all, "SECRET") {
			t.Errorf("with render: %s, the index has %s", mode, all)
		}
	}
}
