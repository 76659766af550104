package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// appPages is the number of pages of the app.
const appPages = 7

// appShell is every page of the app. Page n links to 2n+1 in the document, and to 2n+2 in a shadow root.
const appShell = `<!doctype html><main></main><script type="module">
const n = Number(location.pathname.split("/")[2] ?? 0);
const link = (to) => to < %d ? '<a href="/page/' + to + '">more</a>' : "";
const text = await (await fetch(%q + "/api/" + n)).text();
document.querySelector("main").innerHTML = "<p>" + text + "</p>" + link(2 * n + 1) + "<div></div>";
document.querySelector("div").attachShadow({mode: "open"}).innerHTML = link(2 * n + 2);
</script>`

// app is a client-rendered site with no sitemap. Its pages fetch their text from the origin api, if that is not empty.
func app(api string) http.Handler {
	shell := func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, appShell, appPages, api) }
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", shell)
	mux.HandleFunc("/page/", shell)
	mux.HandleFunc("/api/{n}", func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.PathValue("n"))
		w.Header().Set("Access-Control-Allow-Origin", "*")
		fmt.Fprintf(w, "Chapter %d came from %s over %s.", n, r.Host, r.Proto)
	})
	return mux
}

// expectApp fails unless the index holds exactly the app's pages, each with the text that came from the given host.
func (u *user) expectApp(origin, host, protocol string) {
	u.t.Helper()
	pages := u.export()
	if len(pages) != appPages {
		u.t.Errorf("indexed %d pages, want %d", len(pages), appPages)
	}
	for n := range appPages {
		url := strings.TrimSuffix(fmt.Sprintf("%s/page/%d", origin, n), "page/0")
		expectText(u.t, pages[url].Text, fmt.Sprintf("Chapter %d came from %s over %s.", n, host, protocol))
	}
}

// staticSite serves HTML by path.
type staticSite map[string]string

func (s staticSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, ok := s[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, page)
}

func recipes() staticSite {
	return staticSite{
		"/":       `<title>Recipes</title><p>Two hot drinks: <a href="tea">tea</a> <a href="coffee">coffee</a>`,
		"/tea":    `<title>Green tea</title><p>Steep the leaves in hot water.`,
		"/coffee": `<title>Coffee</title><p>Grind the beans.`,
	}
}

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func hostOf(server *httptest.Server) string { return server.Listener.Addr().String() }

// gate holds the requests for one path until it is opened.
type gate struct {
	http.Handler
	reached, opened chan struct{}
}

func newGate(path string, site http.Handler) *gate {
	g := &gate{reached: make(chan struct{}), opened: make(chan struct{})}
	reach := sync.OnceFunc(func() { close(g.reached) })
	g.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path {
			reach()
			select {
			case <-g.opened:
			case <-r.Context().Done():
			}
		}
		site.ServeHTTP(w, r)
	})
	return g
}

func (g *gate) await(t *testing.T) {
	t.Helper()
	select {
	case <-g.reached:
	case <-time.After(patience):
		t.Fatal("the crawl did not reach the gate")
	}
}
