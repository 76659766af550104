package render

import (
	"crypto/sha1"
	"encoding/base64"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/net/html"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	goleak.VerifyTestMain(m)
}

// prelude gives each test page show, which appends a paragraph, and say, which fetches a word after a delay.
const prelude = `<!doctype html><meta charset=utf-8><body><main id=out></main><script>
const show = (text) => void (out.appendChild(document.createElement("p")).textContent = text);
const say = (word, ms = 20) => fetch("/say?word=" + word + "&ms=" + ms).then((r) => r.text());
</script>`

// site is a server for test pages, with the endpoints that they call.
type site struct {
	*httptest.Server
	mux *http.ServeMux

	mu    sync.Mutex
	pages int
	hits  map[string]int
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := unstartedSite(t)
	s.Start()
	return s
}

func unstartedSite(t *testing.T) *site {
	t.Helper()
	s := &site{mux: http.NewServeMux(), hits: map[string]int{}}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.hits[r.URL.Path]++
		s.mu.Unlock()
		s.mux.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	s.mux.HandleFunc("/say", say)
	s.mux.HandleFunc("/live/", say)
	s.mux.HandleFunc("/hang/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s.mux.HandleFunc("/picture.png", func(w http.ResponseWriter, _ *http.Request) {
		_ = png.Encode(w, image.NewGray(image.Rect(0, 0, 40, 30)))
	})
	return s
}

// say answers each word of the query after a delay, in the form that "as" names.
func say(w http.ResponseWriter, r *http.Request) {
	ms, _ := strconv.Atoi(r.FormValue("ms"))
	words := strings.Split(r.FormValue("word"), ",")
	each := func(write func(word string)) {
		for _, word := range words {
			select {
			case <-time.After(time.Duration(ms) * time.Millisecond):
				write(word)
			case <-r.Context().Done():
			}
		}
	}
	send := func(contentType, format string) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Access-Control-Allow-Origin", "*")
		each(func(word string) {
			fmt.Fprintf(w, format, word)
			_ = http.NewResponseController(w).Flush()
		})
	}
	switch r.FormValue("as") {
	case "events":
		send("text/event-stream", "data: %s\n\n")
		<-r.Context().Done()
	case "socket":
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer conn.Close()
		accept := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
		fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n",
			base64.StdEncoding.EncodeToString(accept[:]))
		each(func(word string) { _, _ = conn.Write(append([]byte{0x81, byte(len(word))}, word...)) })
		_, _ = io.Copy(io.Discard, conn)
	case "module":
		send("text/javascript", "export default %q")
	case "script":
		send("text/javascript", "show(%q)")
	case "style":
		send("text/css", "/* %s */")
	case "page":
		send("text/html", "<p>%s</p>")
	default:
		send("text/plain", "%s")
	}
}

// serve adds a resource with the given headers, written as "Name: value", and returns its URL.
func (s *site) serve(path, body string, headers ...string) string {
	s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		_, _ = io.WriteString(w, body)
	})
	return s.URL + path
}

// page adds a page that starts with the prelude, and returns its URL.
func (s *site) page(body string) string {
	s.mu.Lock()
	s.pages++
	path := fmt.Sprint("/page", s.pages)
	s.mu.Unlock()
	return s.serve(path, prelude+body)
}

func (s *site) count(path string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hits[path]
}

// newPool returns a pool that can reach s. Open requests are waited for 2 s, to keep the tests short.
func newPool(t *testing.T, s *site, change ...func(*Options)) *Pool {
	t.Helper()
	opts := DefaultOptions()
	opts.Tabs, opts.OpenRequestWait = 4, 2*time.Second
	for _, apply := range change {
		apply(&opts)
	}
	pool, err := NewPool(opts, s.Client().Transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

func oneTab(o *Options) { o.Tabs = 1 }

func mustRender(t *testing.T, pool *Pool, url string) *Page {
	t.Helper()
	page, err := pool.Render(t.Context(), Request{URL: url, Trace: true})
	if err != nil {
		t.Fatal(err)
	}
	return page
}

// words returns the text nodes of the page's tree, joined by spaces.
func words(page *Page) string {
	if page.Root == nil {
		return ""
	}
	var found []string
	for n := range page.Root.Descendants() {
		if n.Type == html.TextNode {
			found = append(found, strings.Fields(n.Data)...)
		}
	}
	return strings.Join(found, " ")
}

func wantWords(t *testing.T, page *Page, want string) {
	t.Helper()
	if got := words(page); got != want || page.TimedOut {
		t.Errorf("got %q, want %q\nended: %s\nconsole: %q\nproblems: %v\ntimeline: %v",
			got, want, page.Ended, page.Console, page.Problems, page.Timeline[:min(len(page.Timeline), 20)])
	}
}

// pageCase is a page and its whole text.
type pageCase struct{ name, want, body string }

// checkPages renders the cases side by side in one pool.
func checkPages(t *testing.T, s *site, pool *Pool, cases []pageCase) {
	t.Helper()
	var running sync.WaitGroup
	for _, c := range cases {
		running.Go(func() {
			t.Run(c.name, func(t *testing.T) { wantWords(t, mustRender(t, pool, s.page(c.body)), c.want) })
		})
	}
	running.Wait()
}

// numbered returns "<prefix>0 <prefix>1 ...", n in all.
func numbered(prefix string, n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprint(prefix, i)
	}
	return strings.Join(list, " ")
}
