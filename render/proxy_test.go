package render

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// namedPool returns a pool in which every host name leads to s.
func namedPool(t *testing.T, s *site, change ...func(*Options)) *Pool {
	t.Helper()
	transport := s.Client().Transport.(*http.Transport)
	transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, s.Listener.Addr().String())
	}
	return newPool(t, s, change...)
}

func TestEveryTransportWorksOverHTTPS(t *testing.T) {
	s := unstartedSite(t)
	s.EnableHTTP2, s.TLS = true, &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	s.StartTLS()
	s.mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Proto, " ", r.URL.RawQuery, " ", string(body))
	})
	checkPages(t, s, newPool(t, s), []pageCase{
		{"request", "HTTP/2.0 a;b=%zz body true", script(`fetch("/echo?a;b=%zz", {method: "POST", body: "body"}).then((r) => r.text()).then((t) => show(t + " " + isSecureContext))`)},
		{"events", "a", script(`new EventSource("/live/e?as=events&word=a").onmessage = (e) => show(e.data)`)},
		{"socket", "a", script(`new WebSocket("/live/s?as=socket&word=a").onmessage = (e) => show(e.data)`)},
	})
}

func TestUntrustedCertificateIsRefused(t *testing.T) {
	secure := unstartedSite(t)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	s := newSite(t)
	pool := newPool(t, s)
	page := mustRender(t, pool, s.page(script(`fetch("`+secure.URL+`/say?word=a").then(() => show("trusted"), () => show("refused"))`)))
	if wantWords(t, page, "refused"); len(page.Problems) != 1 || !strings.Contains(page.Problems[0].Reason, "certificate") {
		t.Errorf("problems: %v", page.Problems)
	}
	if _, err := pool.Render(t.Context(), Request{URL: secure.page("")}); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("the page itself gives %v", err)
	}
}

func TestIntranetPageCallsASecondHost(t *testing.T) {
	for name, browser := range browsers() {
		s := newSite(t)
		s.serve("/app", prelude+script(`fetch("http://api.corp.test/say?word=a").then((r) => r.text()).then(show).then(() => say("b")).then(show)`))
		t.Run(name, func(t *testing.T) {
			wantWords(t, mustRender(t, namedPool(t, s, browser), "http://wiki.corp.test/app"), "a b")
		})
	}
}

func TestTrackersAndListedPatternsAreBlocked(t *testing.T) {
	s := newSite(t)
	const from = `<script src="http://%s/say?as=script&word=%s"></script>`
	s.serve("/app", prelude+fmt.Sprintf(from, "www.statcounter.com", "tracker")+fmt.Sprintf(from, "Chat.test", "chat")+fmt.Sprintf(from, "cdn.test", "cdn"))

	page := mustRender(t, namedPool(t, s, func(o *Options) { o.Block = []string{"chat.test/*word"} }), "http://site.test/app")
	if wantWords(t, page, "cdn"); len(page.Problems) != 2 || page.Problems[0].Kind != Blocked || s.count("/say") != 1 {
		t.Errorf("problems: %v", page.Problems)
	}
	wantWords(t, mustRender(t, namedPool(t, s, func(o *Options) { o.AllowTrackers = true }), "http://site.test/app"), "tracker chat cdn")
	wantWords(t, mustRender(t, namedPool(t, s), "http://blog.statcounter.com/app"), "tracker chat cdn")
}

func TestImagesThatNobodyNoticesAreNotRequested(t *testing.T) {
	s := newSite(t)
	url := s.page(`<img src="/picture.png"><p style="background: url(/picture.png?2)">text`)
	if wantWords(t, mustRender(t, newPool(t, s), url), "text"); s.count("/picture.png") != 0 {
		t.Error("an image was requested")
	}
	if mustRender(t, newPool(t, s, func(o *Options) { o.LoadMedia = true }), url); s.count("/picture.png") == 0 {
		t.Error("load_media requested no image")
	}
}

func TestViewportLocaleAndUserAgent(t *testing.T) {
	s := newSite(t)
	s.mux.HandleFunc("/headers", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.UserAgent(), " ", r.Header.Get("Accept-Language")[:5])
	})
	url := s.page(script(`show([innerWidth, innerHeight, navigator.language, (1.5).toLocaleString(), navigator.userAgent].join(" ")); fetch("/headers").then((r) => r.text()).then(show)`))
	for name, browser := range browsers() {
		pool := newPool(t, s, browser, func(o *Options) { o.Viewport, o.Locale, o.UserAgent = Viewport{400, 700}, "de-DE", "Tester" })
		t.Run(name, func(t *testing.T) { wantWords(t, mustRender(t, pool, url), "400 700 de-DE 1,5 Tester Tester de-DE") })
	}
}

func TestPageCannotReadLocalFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret.html")
	if err := os.WriteFile(path, []byte(`secret<script>show("secret")</script>`), 0o600); err != nil {
		t.Fatal(err)
	}
	file := (&url.URL{Scheme: "file", Path: path}).String()
	s := newSite(t)
	s.mux.Handle("/redirect", http.RedirectHandler(file, http.StatusFound))
	pool := newPool(t, s)
	checkPages(t, s, pool, []pageCase{
		{"frame", "", `<iframe src="` + file + `"></iframe><object data="` + file + `"></object><iframe src="/redirect"></iframe>`},
		{"fetch", "refused", script(`fetch("` + file + `").then((r) => r.text()).then(show, () => show("refused"))`)},
		{"navigation", "stayed", script(`show("stayed"); location.href = "` + file + `"`)},
		{"refresh", "stayed", `<meta http-equiv=refresh content="0; url=` + file + `">stayed`},
		{"image", "refused", `<img src="` + file + `" onload="show('read')" onerror="show('refused')">`},
	})
	if page, err := pool.Render(t.Context(), Request{URL: file}); err == nil {
		t.Errorf("the file itself gives %q", words(page))
	}
}

func TestProxyServesOnlyItsTab(t *testing.T) {
	s := newSite(t)
	pool := newPool(t, s)
	mustRender(t, pool, s.page(""))
	for _, user := range []*url.Userinfo{nil, url.UserPassword(proxyUser, "guess")} {
		transport := &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: pool.idle[0].proxy.address, User: user}), DisableKeepAlives: true}
		for _, target := range []string{s.URL + "/say", strings.Replace(s.URL, "http", "https", 1) + "/say"} {
			req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, target, nil)
			resp, err := transport.RoundTrip(req)
			if err == nil {
				_ = resp.Body.Close()
				err = errors.New(resp.Status)
			}
			if !strings.Contains(err.Error(), "Proxy Authentication Required") || s.count("/say") > 0 {
				t.Errorf("%s: %v", target, err)
			}
		}
	}
}

func TestTraceTellsWhatWentWrong(t *testing.T) {
	s := newSite(t)
	s.mux.HandleFunc("/api", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	page := mustRender(t, newPool(t, s), s.page(script(`console.error("it broke", 7); alert("hello"); fetch("/api"); missing()`)))
	want := "it broke 7\ndismissed a dialog (alert): hello\nuncaught ReferenceError: missing is not defined"
	if got := strings.Join(page.Console, "\n"); got != want {
		t.Errorf("console:\n%s", got)
	}
	if len(page.Problems) != 1 || page.Problems[0] != (Problem{Kind: Failed, URL: s.URL + "/api", Data: true, Status: 503, Reason: "HTTP 503 Service Unavailable"}) {
		t.Errorf("problems: %v", page.Problems)
	}
	if fetches := spans(page, "fetch"); len(fetches) != 1 || fetches[0].Detail != s.URL+"/api" {
		t.Errorf("timeline: %v", page.Timeline)
	}
}

// recorder notes each request that is not for its site, and refuses it.
type recorder struct {
	site  *site
	mu    sync.Mutex
	other []string
}

func (r *recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Host == "site.test" {
		req = req.Clone(req.Context())
		req.URL.Scheme, req.URL.Host = "http", r.site.Listener.Addr().String()
		return r.site.Client().Transport.RoundTrip(req)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.other = append(r.other, req.URL.String())
	return nil, errors.New("not the site")
}

func TestBrowserMakesNoRequestOfItsOwn(t *testing.T) {
	s := newSite(t)
	s.serve("/login", `<html lang=de><title>Anmelden</title><form method=post action=/say><input name=email><input id=p name=password type=password></form>`)
	opts, transport := DefaultOptions(), &recorder{site: s}
	opts.Chrome, opts.LoadMedia = fullChrome(), true
	pool, err := NewPool(opts, transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	ctx := t.Context()
	err = pool.Drive(ctx, func(d *Driver) error {
		if err := d.Open(ctx, "https://site.test/login"); err != nil {
			return err
		}
		field, err := d.Find(ctx, []Selector{"#p"}, false)
		if err != nil {
			return err
		}
		return errors.Join(field.Type(ctx, "a password", false), field.Submit(ctx), d.Wait(ctx, time.Second))
	})
	if pool.Close(); err != nil || len(transport.other) > 0 || s.count("/say") != 1 {
		t.Errorf("requested %v, %v", transport.other, err)
	}
}
