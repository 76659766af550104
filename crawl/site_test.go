package crawl

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/storage"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = os.Setenv("RENDEX_KEY", "a key for tests") // so that none is made in the user's folder
	goleak.VerifyTestMain(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type routes map[string]http.HandlerFunc

// site is a server on loopback that remembers when each path was requested.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	routes   routes
	requests map[string][]time.Time
}

func newSite(t *testing.T, r routes) *site {
	s := &site{routes: routes{}, requests: map[string][]time.Time{}}
	s.set(r)
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests[r.URL.Path] = append(s.requests[r.URL.Path], time.Now())
	handler := s.routes[r.URL.Path]
	s.mu.Unlock()
	if handler == nil {
		handler = http.NotFound
	}
	handler(w, r)
}

func (s *site) set(r routes) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, handler := range r {
		s.routes[path] = handler
	}
}

func (s *site) times(path string) []time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests[path])
}

func (s *site) expectRequests(t *testing.T, want map[string]int) {
	t.Helper()
	for path, n := range want {
		if got := len(s.times(path)); got != n {
			t.Errorf("%s was requested %d times, want %d", path, got, n)
		}
	}
}

func respond(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, strings.ReplaceAll(body, ">/", ">http://"+r.Host+"/"))
	}
}

func page(title string, links ...string) http.HandlerFunc {
	body := "<!doctype html><title>" + title + "</title><p>About " + title
	for _, link := range links {
		body += fmt.Sprintf(` <a href="%s">link</a>`, link)
	}
	return respond("text/html", body)
}

func noindex(links ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Robots-Tag", "noindex")
		page("hidden", links...)(w, r)
	}
}

func text(body string) http.HandlerFunc { return respond("text/plain", body) }

func urlset(urls ...string) http.HandlerFunc { return sitemapOf("urlset", "url", urls) }

func index(urls ...string) http.HandlerFunc { return sitemapOf("sitemapindex", "sitemap", urls) }

func sitemapOf(root, entry string, urls []string) http.HandlerFunc {
	var body strings.Builder
	for _, url := range urls {
		fmt.Fprintf(&body, "<%s><loc>%s</loc></%[1]s>", entry, url)
	}
	return respond("application/xml", fmt.Sprintf("<%s>%s</%[1]s>", root, body.String()))
}

func redirect(to string) http.HandlerFunc {
	return http.RedirectHandler(to, http.StatusFound).ServeHTTP
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// inTurn answers each request with the next handler, and all that remain with the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var mu sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		handler := handlers[0]
		if len(handlers) > 1 {
			handlers = handlers[1:]
		}
		mu.Unlock()
		handler(w, r)
	}
}

// numbered adds n pages to a site, and returns their URLs.
func (s *site) numbered(n int, handler http.HandlerFunc) (urls []string) {
	for i := range n {
		path := fmt.Sprintf("/%04d", i)
		s.set(routes{path: handler})
		urls = append(urls, s.URL+path)
	}
	return urls
}

func newDB(t *testing.T) *storage.DB {
	db := must(storage.OpenOrCreate(t.Context(), filepath.Join(t.TempDir(), "index.db")))
	t.Cleanup(func() { db.Close() })
	return db
}

// quick is a source that gives up on a URL at once.
func quick(urls ...string) Source {
	source := DefaultSource(urls...)
	source.Retries = 0
	return source
}

func crawl(t *testing.T, db *storage.DB, source Source) Summary {
	t.Helper()
	summary, err := Run(t.Context(), db, source, nil)
	if err != nil {
		t.Fatalf("%v (%+v)", err, summary)
	}
	if summary.Failed > 0 {
		t.Log("failed:", summary.Failures) // shown only if the test fails, which they may explain
	}
	return summary
}

func stored(db *storage.DB) (documents []storage.Document) {
	for document, err := range db.Documents(context.Background(), "") {
		documents = append(documents, must(document, err))
	}
	return documents
}

func expectTitles(t *testing.T, db *storage.DB, want string) {
	t.Helper()
	var titles []string
	for _, document := range stored(db) {
		titles = append(titles, document.Title)
	}
	if slices.Sort(titles); strings.Join(titles, " ") != want {
		t.Errorf("stored %q, want %q", titles, want)
	}
}

// signedOut is the part of a stand-in visitor that has no cookies.
type signedOut struct{}

func (signedOut) Session() *loginseq.Session { return loginseq.NewSession() }
func (signedOut) Logins() int                { return 0 }

// script stands in for the visitor, to give results that need a browser or a public host. Other URLs are gone.
type script struct {
	signedOut
	mu      sync.Mutex
	results map[string]visit.Result
	visits  map[string]int
}

func (s *script) Concurrency() int { return 4 }

func (s *script) Visit(_ context.Context, job visit.Job) (visit.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.visits[job.URL]++
	if result, ok := s.results[job.URL]; ok {
		return result, nil
	}
	return visit.Result{Outcome: visit.Gone, Status: http.StatusNotFound}, nil
}

func play(t *testing.T, db *storage.DB, source Source, results map[string]visit.Result) (Summary, map[string]int) {
	t.Helper()
	s := &script{results: results, visits: map[string]int{}}
	summary, err := runWith(t.Context(), db, must(source.resolve()), s, nil)
	if err != nil {
		t.Fatal(err)
	}
	return summary, s.visits
}
