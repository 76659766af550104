package visit

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl/fetch"
)

// network gives names made-up addresses, and connects every one of them to a server on loopback.
type network struct {
	server  *httptest.Server
	mu      sync.Mutex
	dialled []string
}

const publicAddress = "93.184.216.34"

func (n *network) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	address, known := map[string]string{"public.test": publicAddress, "inner.test": "10.0.0.5"}[host]
	if !known {
		return nil, errors.New("no such host")
	}
	return []netip.Addr{netip.MustParseAddr(address)}, nil
}

func (n *network) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address)
	n.mu.Lock()
	n.dialled = append(n.dialled, host)
	n.mu.Unlock()
	return new(net.Dialer).DialContext(ctx, "tcp", n.server.Listener.Addr().String())
}

func TestPublicPageCannotReachPrivateAddresses(t *testing.T) {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	// Were the guard bypassed, each of these would lead to this server or to no address at all.
	targets := []string{"inner.test", server.Listener.Addr().String(), strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1)}
	page := "<body><p>outside</p>"
	for _, target := range targets {
		page += strings.ReplaceAll(`<iframe src="http://T/inside"></iframe><iframe src="/hop?T"></iframe><script src="http://T/inside"></script>
			<img src="http://T/inside" onload="1"><script>new WebSocket("ws://T/inside"); new EventSource("http://T/inside");
			fetch("http://T/inside").then((r) => r.text()).then((t) => document.body.append(t)); fetch("/hop?T"); fetch("https://T/inside");
			new Worker("data:text/javascript,fetch('http://T/inside')")</script>`, "T", target)
	}
	mux.Handle("/{$}", answer(200, page, htmlType))
	mux.Handle("/leaves", answer(200, `<script>location.href = "http://inner.test/inside"</script>`, htmlType))
	mux.Handle("/inside", answer(200, "inside", htmlType, "Access-Control-Allow-Origin: *"))
	mux.HandleFunc("/hop", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+r.URL.RawQuery+"/inside", http.StatusFound)
	})

	visit := func(allowed []string, path string) (Result, []string) {
		n, opts := &network{server: server}, DefaultOptions()
		opts.Fetch.AllowPrivate, opts.Browser.OpenRequestWait = allowed, time.Second
		v, err := New(opts, []string{"http://public.test/"}, fetch.WithResolver(n), fetch.WithDialer(n))
		if err != nil {
			t.Fatal(err)
		}
		defer v.Close()
		result, err := v.Visit(t.Context(), Job{URL: "http://public.test" + path, Kind: KindPage})
		if err != nil {
			t.Fatal(err)
		}
		n.mu.Lock()
		defer n.mu.Unlock()
		return result, slices.Compact(slices.Sorted(slices.Values(n.dialled)))
	}
	if result, dialled := visit(nil, "/"); result.Document.Text != "outside" || !slices.Equal(dialled, []string{publicAddress}) {
		t.Errorf("read %q and dialled %v", result.Document.Text, dialled)
	}
	if result, dialled := visit(nil, "/leaves"); result.Document != nil || !slices.Equal(dialled, []string{publicAddress}) {
		t.Errorf("got %+v and dialled %v", result, dialled)
	}
	if result, _ := visit([]string{"inner.test"}, "/"); result.Document.Text != "outside\ninside" {
		t.Errorf("a listed host gives %q", result.Document.Text)
	}
}

func TestRenderedPages(t *testing.T) {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	defer server.CloseClientConnections()
	opts := DefaultOptions()
	opts.Browser.OpenRequestWait, opts.Browser.PageTimeout = time.Second, 5*time.Second
	v, err := New(opts, []string{server.URL + "/"})
	if err != nil {
		t.Fatal(err)
	}
	defer v.Close()
	mux.Handle("/wiki/a/", answer(200, `<a href=b>there</a>`, htmlType))
	mux.Handle("/down", answer(503, ""))
	mux.HandleFunc("/hang/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })

	n := 0
	for script, want := range map[string]string{
		`document.write("text")`:                                       "read text",
		`location.href = "/wiki/a/"`:                                   "redirected /wiki/a/ there /wiki/a/b",
		`location.href = "/missing"`:                                   "redirected /missing",
		`history.replaceState(null, "", "/new"); document.write("x")`:  "redirected /new x",
		`history.replaceState(null, "", "?sort=a"); document.write(1)`: "read 1",
		`document.write("<meta name=robots content=noindex>")`:         "skipped",
		`document.write("shell"); fetch("/down")`:                      "read shell partial unanswered",
		`document.write("text"); fetch("/missing")`:                    "read text unanswered",
		`document.write("Loading"); fetch("/hang/data")`:               "read Loading partial unanswered",
		`document.write("text"); fetch("/hang/poll")`:                  "read text unanswered",
		`document.write("start"); for (;;);`:                           "read start partial",
	} {
		n++
		path := fmt.Sprint("/page", n)
		mux.Handle(path, answer(200, "<body><script>"+script+"</script>", htmlType))
		result, err := v.Visit(t.Context(), Job{URL: server.URL + path, Kind: KindPage})
		got := []string{string(result.Outcome), result.Location}
		if result.Document != nil {
			got = append(got, result.Document.Text)
		}
		got = append(got, result.Links...)
		got = append(got, map[bool]string{true: "partial"}[result.Partial], map[bool]string{true: "unanswered"}[result.Unanswered])
		if got := strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(got, " "), server.URL, "")), " "); got != want || err != nil || result.Transient {
			t.Errorf("%s: got %q (%s, %v), want %q", script, got, result.Reason, err, want)
		}
	}
}
