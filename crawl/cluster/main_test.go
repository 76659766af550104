package cluster

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/render"
	"github.com/rendex/rendex/storage"
)

const (
	testKey, testVersion = "7f3a91c04be2d856a0c9e17b43f6d28e", "v1"
	// quickBeat is for the tests that wait for a loss to be noticed.
	quickBeat = 150 * time.Millisecond
	// childVariable makes the test program a worker. It holds the URL of NATS, the beat and the kind of worker.
	childVariable = "RENDEX_TEST_WORKER"
)

func TestMain(m *testing.M) {
	if settings := strings.Fields(os.Getenv(childVariable)); len(settings) > 0 {
		beChild(settings[0], must(time.ParseDuration(settings[1])), settings[2])
		return
	}
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("test.parallel", "8")   // the tests mostly wait
	_ = os.Setenv("RENDEX_KEY", testKey) // so that none is made in the user's folder
	goleak.VerifyTestMain(m)
}

func beChild(url string, beat time.Duration, kind string) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // it ends with the parent
		stop()
	}()
	c := must(connect(ctx, Options{URL: url}, testKey, testVersion, beat))
	defer c.Close()
	w := must(c.newWorker(render.DefaultOptions(), func(line string) { fmt.Println(line) }))
	if kind == "canned" {
		w.attempt = cannedAttempt
	}
	must(0, w.work(ctx))
}

// startChild starts a worker in a process of its own, and waits until it is ready.
func startChild(t testing.TB, s *server, beat time.Duration, kind string) *exec.Cmd {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), fmt.Sprintf("%s=%s %s %s", childVariable, s.url, beat, kind))
	cmd.Stderr = os.Stderr
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	must(0, cmd.Start())
	t.Cleanup(func() {
		_ = in.Close()
		_ = cmd.Wait()
	})
	must(bufio.NewReader(out).ReadString('\n'))
	return cmd
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// eventually waits for as long as a slow machine could need.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

// server is a nats-server on loopback.
type server struct {
	t                 testing.TB
	url, port, folder string
	settings          string
	cmd               *exec.Cmd
	lifeline          io.WriteCloser
}

// newServer takes lines for the server's configuration file.
func newServer(t testing.TB, settings string) *server {
	s := &server{t: t, port: "-1", folder: t.TempDir(), settings: settings}
	s.start()
	t.Cleanup(s.kill)
	return s
}

func (s *server) store() string { return filepath.Join(s.folder, "store") }

func (s *server) start() {
	program, err := exec.LookPath("nats-server")
	if err != nil {
		program = "/usr/sbin/nats-server" // which is not on every user's PATH
	}
	config, log := filepath.Join(s.folder, "nats.conf"), filepath.Join(s.folder, "log")
	if !strings.Contains(s.settings, "jetstream") {
		s.settings += fmt.Sprintf("\njetstream {store_dir: %q}", s.store())
	}
	must(0, os.WriteFile(config, []byte(s.settings), 0o600))
	must(0, os.WriteFile(log, nil, 0o600))
	// The shell kills it when its input ends, so it does not outlive a test program that crashes. A line names a signal.
	s.cmd = exec.Command("sh", "-c", `"$@" & while read signal; do kill -$signal $!; done; kill -9 $!; wait`, "sh", program, "-c", config, "-a", "127.0.0.1", "-p", s.port, "-l", log)
	s.lifeline = must(s.cmd.StdinPipe())
	must(0, s.cmd.Start())
	ready := regexp.MustCompile(`(?s)client connections on 127\.0\.0\.1:(\d+).*Server is ready`)
	eventually(s.t, "nats-server is ready", func() bool {
		found := ready.FindSubmatch(must(os.ReadFile(log)))
		if found != nil {
			s.port, s.url = string(found[1]), "nats://127.0.0.1:"+string(found[1])
		}
		return found != nil
	})
}

func (s *server) signal(name string) { must(fmt.Fprintln(s.lifeline, name)) }

func (s *server) kill() {
	_ = s.lifeline.Close()
	_ = s.cmd.Wait()
}

func (s *server) connect(beat time.Duration) *Cluster {
	return s.connectAs(Options{URL: s.url}, testKey, testVersion, beat)
}

func (s *server) connectAs(opts Options, key, version string, beat time.Duration) *Cluster {
	c := must(connect(s.t.Context(), opts, key, version, beat))
	s.t.Cleanup(c.Close)
	return c
}

// queued counts the tickets in the stream. On a slow machine a job may have several: if NATS is late in confirming one,
// the coordinator sends another.
func queued(t *testing.T, c *Cluster) (tickets uint64) {
	t.Helper()
	eventually(t, "NATS answers", func() bool {
		stream, err := c.openQueue(t.Context())
		if err == nil {
			tickets = stream.CachedInfo().State.Msgs
		}
		return err == nil
	})
	return tickets
}

// hand is a worker in the test's own process.
type hand struct {
	*worker
	// stop is as SIGTERM, and waits for the end.
	stop func() error

	logged sync.Mutex
	lines  []string
}

// startWorker starts a worker, after change has had its way with it, and waits until it is ready.
func startWorker(t *testing.T, c *Cluster, change ...func(*worker)) *hand {
	h, machine := &hand{}, render.DefaultOptions()
	machine.Tabs = 2
	h.worker = must(c.newWorker(machine, func(line string) {
		h.logged.Lock()
		defer h.logged.Unlock()
		h.lines = append(h.lines, line)
	}))
	for _, apply := range change {
		apply(h.worker)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- h.work(ctx) }()
	h.stop = sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	t.Cleanup(func() { _ = h.stop() })
	h.await(t, "Taking up to")
	return h
}

func withSlots(n int) func(*worker) { return func(w *worker) { w.slots = make(chan struct{}, n) } }

func (h *hand) await(t *testing.T, words string) {
	t.Helper()
	eventually(t, "the worker says "+words, func() bool {
		h.logged.Lock()
		defer h.logged.Unlock()
		return strings.Contains(strings.Join(h.lines, "\n"), words)
	})
}

type routes map[string]http.HandlerFunc

// site is a server on loopback that remembers when each path was requested.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	routes   routes
	requests map[string][]time.Time
}

func newSite(t testing.TB, r routes) *site {
	s := unstartedSite(t, r)
	s.Start()
	return s
}

func unstartedSite(t testing.TB, r routes) *site {
	s := &site{routes: r, requests: map[string][]time.Time{}}
	s.Server = httptest.NewUnstartedServer(s)
	t.Cleanup(s.Close)
	return s
}

// ServeHTTP answers every path under /p/ by the route "/p/", unless it has its own.
func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests[r.URL.Path] = append(s.requests[r.URL.Path], time.Now())
	s.mu.Unlock()
	handler := s.routes[r.URL.Path]
	if handler == nil && strings.HasPrefix(r.URL.Path, "/p/") {
		handler = s.routes["/p/"]
	}
	if handler == nil {
		handler = http.NotFound
	}
	handler(w, r)
}

// times returns when the paths with a prefix were requested, in order.
func (s *site) times(prefix string) (all []time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, times := range s.requests {
		if strings.HasPrefix(path, prefix) {
			all = append(all, times...)
		}
	}
	return slices.SortedFunc(slices.Values(all), time.Time.Compare)
}

func respond(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, strings.ReplaceAll(body, "<loc>/", "<loc>http://"+r.Host+"/"))
	}
}

// page is titled by its path.
func page(more string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		respond("text/html; charset=utf-8", fmt.Sprintf("<!doctype html><title>%s</title><p>All about %[1]s</p>%s", r.URL.Path, more))(w, r)
	}
}

// linksTo returns links to the first n pages under /p/.
func linksTo(n int) string {
	var links strings.Builder
	for i := range n {
		fmt.Fprintf(&links, `<a href="/p/%d">number %[1]d</a> `, i)
	}
	return links.String()
}

func newDB(t testing.TB) *storage.DB {
	db := must(storage.OpenOrCreate(t.Context(), filepath.Join(t.TempDir(), "index.db")))
	t.Cleanup(func() { db.Close() })
	return db
}

// plain is a source that needs no browser and gives up on a URL at once.
func plain(urls ...string) crawl.Source {
	source := crawl.DefaultSource(urls...)
	source.Retries, source.Render = 0, visit.RenderNever
	return source
}

// index maps each URL to all that is stored of its content.
type index map[string]storage.Content

func indexOf(t *testing.T, db *storage.DB) index {
	all := index{}
	for document, err := range db.Documents(t.Context(), "") {
		document = must(db.Document(t.Context(), must(document, err).Source, document.URL))
		all[document.URL] = document.Content
	}
	return all
}

// crawled is a run into an index of its own.
type crawled struct {
	crawl.Summary
	err error
	db  *storage.DB
}

// startCrawl returns the function that waits for the run's end.
func startCrawl(ctx context.Context, t *testing.T, source crawl.Source, progress func(crawl.Progress)) func() crawled {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	c, done := crawled{db: newDB(t)}, make(chan struct{})
	go func() {
		defer close(done)
		c.Summary, c.err = crawl.Run(ctx, c.db, source, progress)
	}()
	t.Cleanup(func() { cancel(); <-done })
	return func() crawled { <-done; return c }
}

func crawlNow(t *testing.T, source crawl.Source) crawled {
	return startCrawl(t.Context(), t, source, nil)()
}

func (c crawled) expect(t *testing.T, indexed, failed int) index {
	t.Helper()
	if c.err != nil || c.Indexed != indexed || c.Failed != failed {
		t.Fatalf("want %d indexed and %d failed, got %v and %+v", indexed, failed, c.err, c.Summary)
	}
	return indexOf(t, c.db)
}
