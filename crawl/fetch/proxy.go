package fetch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// The guard's approval of a host is remembered, as a look-up for each request would be slow.
	clearanceLife = time.Minute
	maxClearances = 4096

	maxConnectAnswer = 64 << 10

	proxyWantsPassword = "the proxy wants a user name and password, or refused them: give the right ones in proxy, " +
		"as in http://user:password@proxy.example.com:3128"
)

// proxy is the user's HTTP or SOCKS proxy. Its own address needs no approval from the guard.
type proxy struct {
	url    *url.URL
	dialer guardedDialer
	roots  *x509.CertPool

	mu sync.Mutex
	// cleared holds when the guard approved each host.
	cleared map[string]time.Time
}

// parseProxy returns a URL that has a port, or nil if there is no proxy.
func parseProxy(typed string) (*url.URL, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return nil, nil
	}
	// The parser's own error would repeat the password.
	invalid := errors.New("proxy must be an http, https, socks5 or socks5h URL such as http://user:password@proxy.example.com:3128, " +
		"with any special characters of the password percent-encoded")
	u, err := url.Parse(typed)
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return nil, invalid
	}
	port, known := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[u.Scheme]
	if u.Port() != "" {
		port = u.Port()
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || !known {
		return nil, invalid
	}
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: net.JoinHostPort(u.Hostname(), port)}, nil
}

// install makes pool reach the network through the proxy alone.
func (p *proxy) install(pool *http.Transport) {
	pool.Proxy, pool.DialContext = p.route, p.dial
	pool.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, req *http.Request, resp *http.Response) error {
		return tunnelRefusal(req.Host, resp)
	}
}

func (p *proxy) speaksHTTP() bool { return strings.HasPrefix(p.url.Scheme, "http") }

// forwards tells whether the proxy is handed req itself, and not asked for a tunnel.
func (p *proxy) forwards(req *http.Request) bool {
	return p.speaksHTTP() && req.URL.Scheme == "http" && req.Header.Get("Upgrade") == ""
}

func (p *proxy) forward(pool *http.Transport, req *http.Request) (*http.Response, error) {
	// net/http would leave the host out of a target that setTarget has spelled by hand.
	if req.URL.Opaque != "" {
		req = req.Clone(req.Context())
		req.URL.Opaque = "//" + req.URL.Host + req.URL.Opaque
	}
	resp, err := pool.RoundTrip(req)
	if err == nil && resp.StatusCode == http.StatusProxyAuthRequired {
		_ = resp.Body.Close()
		return nil, &Error{Reason: proxyWantsPassword}
	}
	return resp, err
}

// route applies the guard, and tells net/http which proxy to use.
func (p *proxy) route(req *http.Request) (*url.URL, error) {
	if err := p.vet(req.Context(), req.URL.Hostname()); err != nil {
		return nil, err
	}
	switch {
	case !p.speaksHTTP():
		return p.url, nil
	case req.URL.Scheme == "http" && !p.forwards(req):
		// Proxies pass a WebSocket only in a tunnel, which net/http opens only for TLS. So dial opens this one.
		return nil, nil
	}
	// TLS to the proxy is left to dial, because net/http would offer it HTTP/2 and then speak HTTP/1.1.
	return &url.URL{Scheme: "http", User: p.url.User, Host: p.url.Host}, nil
}

func (p *proxy) vet(ctx context.Context, host string) error {
	p.mu.Lock()
	cleared := time.Since(p.cleared[host]) < clearanceLife
	p.mu.Unlock()
	if cleared {
		return nil
	}
	lookUp, cancel := context.WithTimeout(ctx, p.dialer.timeout)
	defer cancel()
	// A look-up that its caller cut short has approved nothing.
	if err := cmp.Or(p.dialer.guard.vet(lookUp, host), ctx.Err()); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.cleared) >= maxClearances {
		clear(p.cleared)
	}
	p.cleared[host] = time.Now()
	return nil
}

// dial connects to the proxy and, unless address is the proxy's own, asks for a tunnel to it.
func (p *proxy) dial(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, p.dialer.timeout)
	defer cancel()
	conn, err := p.connect(ctx, network)
	if err != nil {
		return nil, explain("the proxy "+p.url.Host, err, nil)
	}
	if address != p.url.Host {
		if err := p.tunnel(ctx, conn, address); err != nil {
			_ = conn.Close()
			return nil, err
		}
	}
	return conn, nil
}

func (p *proxy) connect(ctx context.Context, network string) (net.Conn, error) {
	addrs, err := p.dialer.guard.resolve(ctx, p.url.Hostname())
	if err != nil {
		return nil, err
	}
	conn, err := p.dialer.race(ctx, network, addrs, p.url.Port())
	if err != nil || p.url.Scheme != "https" {
		return conn, err
	}
	secure := tls.Client(conn, &tls.Config{ServerName: p.url.Hostname(), RootCAs: p.roots})
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secure, nil
}

func (p *proxy) tunnel(ctx context.Context, conn net.Conn, address string) error {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user := p.url.User; user != nil {
		password, _ := user.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+basicToken(user.Username(), password))
	}
	if err := req.Write(conn); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	// The buffer swallows nothing, as the server does not speak first.
	resp, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxConnectAnswer)), req) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return tunnelRefusal(address, resp)
}

// tunnelRefusal returns nil if resp opens the tunnel.
func tunnelRefusal(address string, resp *http.Response) error {
	switch resp.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusProxyAuthRequired:
		return &Error{Reason: proxyWantsPassword}
	}
	return &Error{
		Reason:    fmt.Sprintf("the proxy answered HTTP %d when asked for %s: check the address, and the proxy's rules", resp.StatusCode, address),
		Transient: resp.StatusCode >= http.StatusInternalServerError,
	}
}
