package render

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// proxyHost is answered by the proxy itself.
	proxyHost     = "rendex.invalid"
	proxyUser     = "rendex"
	blockedReason = "a tracker, or listed in block"
)

// proxy is one tab's only way to the network. It ends Chrome's TLS connections, so that every request reaches the
// transport as a request, with its body streamed. The transport may add credentials, so the proxy serves only a
// client that knows its password.
type proxy struct {
	address   string
	password  string
	blocklist *blocklist
	forwarder *httputil.ReverseProxy
	tunnels   *tunnels
	servers   []*http.Server
	serving   sync.WaitGroup
	cancel    context.CancelFunc

	mu sync.Mutex
	// page is the URL being rendered, and handed is its document, until Chrome has asked for it.
	page   *url.URL
	handed *Document
	// open holds the requests under way. A request to a URL in cut is refused.
	open map[*http.Request]context.CancelFunc
	cut  map[string]bool
	// refusals holds, by URL, why the proxy answered in place of a server.
	refusals   map[string]string
	setCookies bool
}

func startProxy(transport http.RoundTripper, id *identity, blocklist *blocklist) (*proxy, error) {
	ctx, cancel := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		cancel()
		return nil, fmt.Errorf("listening for Chrome's requests: %w", err)
	}
	p := &proxy{
		address:   listener.Addr().String(),
		password:  rand.Text(),
		blocklist: blocklist,
		tunnels:   newTunnels(id),
		cancel:    cancel,
		page:      &url.URL{},
		open:      map[*http.Request]context.CancelFunc{},
		cut:       map[string]bool{},
		refusals:  map[string]string{},
	}
	silent := log.New(io.Discard, "", 0)
	p.forwarder = &httputil.ReverseProxy{
		Transport: transport,
		// The default drops query parameters that Go cannot parse, and the server may need them.
		Rewrite:        func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		ModifyResponse: p.adapt,
		ErrorHandler:   func(w http.ResponseWriter, r *http.Request, err error) { p.refuse(w, r, err.Error()) },
		ErrorLog:       silent,
		BufferPool:     &buffers{},
	}
	serve := func(l net.Listener, handler http.HandlerFunc) {
		server := &http.Server{
			Handler:           handler,
			ErrorLog:          silent,
			ReadHeaderTimeout: time.Minute,
			BaseContext:       func(net.Listener) context.Context { return ctx },
		}
		p.servers = append(p.servers, server)
		p.serving.Go(func() { _ = server.Serve(l) })
	}
	serve(listener, p.admit)
	serve(p.tunnels, p.serveTunnelled)
	return p, nil
}

func (p *proxy) close() {
	p.cancel()
	for _, server := range p.servers {
		_ = server.Close()
	}
	p.serving.Wait()
}

// begin prepares for a page. doc may be nil.
func (p *proxy) begin(page *url.URL, doc *Document) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.page, p.handed = page, doc
	clear(p.cut)
	clear(p.refusals)
}

// sever ends the requests to a URL, now and for the rest of the page.
func (p *proxy) sever(rawURL string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut[asRequested(rawURL)] = true
	for r, cancel := range p.open {
		if p.cut[r.URL.String()] {
			cancel()
		}
	}
}

// refusal returns why a request of this page got no answer from its server, or "".
func (p *proxy) refusal(rawURL string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.refusals) == 0 {
		return ""
	}
	return p.refusals[asRequested(rawURL)]
}

// asRequested spells a URL as the proxy sees it.
func asRequested(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return rawURL
	}
	u.Fragment, u.User = "", nil
	u.Scheme = strings.Replace(u.Scheme, "ws", "http", 1)
	return u.String()
}

// passedCookies tells whether Chrome was sent a cookie since the last call.
func (p *proxy) passedCookies() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	passed := p.setCookies
	p.setCookies = false
	return passed
}

func (p *proxy) admit(w http.ResponseWriter, r *http.Request) {
	want := "Basic " + base64.StdEncoding.EncodeToString([]byte(proxyUser+":"+p.password))
	switch {
	case subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), []byte(want)) != 1:
		w.Header().Set("Proxy-Authenticate", `Basic realm="rendex"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
	case r.Method == http.MethodConnect:
		p.tunnels.open(w)
	case r.Host == proxyHost:
		w.WriteHeader(http.StatusNoContent)
	default:
		p.forward(w, r)
	}
}

func (p *proxy) serveTunnelled(w http.ResponseWriter, r *http.Request) {
	r.URL.Scheme, r.URL.Host = "http", r.Host
	if r.TLS != nil {
		r.URL.Scheme = "https"
	}
	p.forward(w, r)
}

func (p *proxy) forward(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	// Only a navigation carries this header.
	navigation := r.Header.Get("Upgrade-Insecure-Requests") != ""

	p.mu.Lock()
	page, handed, cut := p.page, p.handed, p.cut[r.URL.String()]
	isPage := navigation && r.URL.Host == page.Host && r.URL.Path == page.Path
	if isPage {
		p.handed = nil
	}
	p.open[r] = cancel
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.open, r)
	}()

	// Without this, Go would guess a type that the server did not give.
	w.Header()["Content-Type"] = nil
	switch {
	case isPage && handed != nil:
		hand(w, handed)
	case cut:
		p.refuse(w, r, "not waited for")
	case !isPage && p.blocklist.blocks(page, r.URL):
		p.refuse(w, r, blockedReason)
	default:
		p.forwarder.ServeHTTP(w, r.WithContext(ctx))
	}
}

// hand answers with a document that was fetched earlier. Its cookies were applied then: sending them again could roll
// back a newer value.
func hand(w http.ResponseWriter, doc *Document) {
	header := w.Header()
	for name, values := range doc.Header {
		header[name] = slices.Clone(values)
	}
	for _, name := range []string{"Set-Cookie", "Content-Encoding", "Content-Disposition", "Transfer-Encoding", "Connection", "Clear-Site-Data", "Refresh"} {
		header.Del(name)
	}
	removeBrowserDirectives(header)
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Length", strconv.Itoa(len(doc.Body)))
	w.WriteHeader(doc.Status)
	_, _ = w.Write(doc.Body)
}

func (p *proxy) adapt(resp *http.Response) error {
	if resp.StatusCode == http.StatusProxyAuthRequired {
		return errors.New("a proxy on the way wants a password")
	}
	removeBrowserDirectives(resp.Header)
	if len(resp.Header["Set-Cookie"]) > 0 {
		p.mu.Lock()
		p.setCookies = true
		p.mu.Unlock()
	}
	return nil
}

// removeBrowserDirectives drops the headers that would have Chrome act on its own: report to a third party, prefetch
// pages, or answer a challenge with a prompt or the machine's credentials.
func removeBrowserDirectives(header http.Header) {
	for _, name := range []string{"Alt-Svc", "Nel", "Report-To", "Reporting-Endpoints", "Speculation-Rules"} {
		delete(header, name)
	}
	if challenges, ok := header["Www-Authenticate"]; ok {
		header["Www-Authenticate"] = slices.DeleteFunc(challenges, func(challenge string) bool {
			return !strings.HasPrefix(strings.ToLower(challenge), "bearer")
		})
	}
}

// refuse answers in place of a server. Closing the connection instead would have Chrome send the request again.
func (p *proxy) refuse(w http.ResponseWriter, r *http.Request, reason string) {
	p.mu.Lock()
	if len(p.refusals) < mostNotes && r.Context().Err() == nil {
		p.refusals[r.URL.String()] = reason
	}
	p.mu.Unlock()
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(http.StatusBadGateway)
}

// buffers spares each forwarded body a new buffer.
type buffers struct{ pool sync.Pool }

func (b *buffers) Get() []byte {
	if buffer, ok := b.pool.Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, 32<<10)
}

func (b *buffers) Put(buffer []byte) { b.pool.Put(&buffer) }
