package fetch

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// forwardProxy wants bob's password. It takes every tunnel to the server, and answers other requests with their target.
func forwardProxy(server string, requests *atomic.Int64) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic "+basicToken("bob", password):
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect:
			_, _ = io.WriteString(w, r.RequestURI)
		case strings.HasPrefix(r.Host, "denied."):
			w.WriteHeader(http.StatusForbidden)
		default:
			far, err := net.Dial("tcp", server)
			if err != nil {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			near, _, _ := w.(http.Hijacker).Hijack()
			_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
			go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
			_, _ = io.Copy(near, far)
			_ = near.Close()
		}
	}
}

func asBob(proxy, secret string) string {
	return strings.Replace(proxy, "://", "://"+url.UserPassword("bob", secret).String()+"@", 1)
}

func TestProxyCarriesEveryKindOfRequest(t *testing.T) {
	secure, opts := serveTLS(t, newDoor("NTLM").ServeHTTP)
	sockets := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, stream, _ := w.(http.Hijacker).Hijack()
		defer func() { _ = conn.Close() }()
		_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
		line, _ := stream.ReadString('\n')
		_, _ = io.WriteString(conn, line)
	})
	for _, overTLS := range []bool{false, true} {
		through := func(server net.Listener) *Client {
			handler := forwardProxy(server.Addr().String(), new(atomic.Int64))
			proxy := serve(t, handler)
			if overTLS {
				proxy, _ = serveTLS(t, handler)
			}
			opts.Proxy = asBob(proxy.URL, password)
			// The test certificate is for this name, which only the proxy knows.
			return newClient(t, alice(opts), "http://example.com/", WithResolver(&fakeNetwork{}))
		}
		c := through(secure.Listener)
		wantStatus(t, c, "https://example.com/", http.StatusOK)
		for _, url := range []string{"http://example.com/a?b", "http://example.com/a|b%2Fc"} {
			if got := string(get(t, c, url).Body); got != url {
				t.Errorf("the proxy was asked for %q, want %q", got, url)
			}
		}

		resp := roundTrip(t, through(sockets.Listener), "http://example.com/", http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}})
		socket, ok := resp.Body.(io.ReadWriter)
		if !ok {
			t.Fatalf("an upgrade got status %d", resp.StatusCode)
		}
		_, _ = io.WriteString(socket, "ping\n")
		if echo, err := bufio.NewReader(socket).ReadString('\n'); echo != "ping\n" {
			t.Errorf("echo %q, %v", echo, err)
		}
	}
}

func TestGuardHoldsBehindAProxy(t *testing.T) {
	var requests atomic.Int64
	proxy := serve(t, forwardProxy("", &requests))
	network := &fakeNetwork{server: proxy.Listener.Addr().String(), answers: map[string]string{
		"proxy.test": "127.0.0.1", "inner.test": "10.0.0.1", "mixed.test": "203.0.113.1 10.0.0.1", "outer.test": "203.0.113.1",
	}}
	opts := DefaultOptions()
	opts.Proxy = asBob("http://proxy.test", password)
	c := network.client(t, opts, "http://start.test/")
	wantStatus(t, c, "http://start.test/", http.StatusOK)
	wantStatus(t, c, "http://outer.test/", http.StatusOK)

	network.answers["start.test"] = "127.0.0.1" // too late to open a zone
	for _, url := range []string{proxy.URL, "http://proxy.test", "http://localhost", "https://inner.test", "http://mixed.test"} {
		_, err := c.Get(t.Context(), url+"/", nil)
		if _, blocked := errors.AsType[*blockedError](err); !blocked {
			t.Errorf("%s: %v", url, err)
		}
	}
	if requests.Load() != 2 {
		t.Errorf("the proxy got %d requests", requests.Load())
	}
}

func TestProxyErrorsSayWhatToDo(t *testing.T) {
	proxy, closed := serve(t, forwardProxy("", new(atomic.Int64))), serve(t, http.NotFound)
	closed.Close()
	for _, c := range []struct {
		proxy, url, want string
		transient        bool
	}{
		{proxy.URL, "http://a.test/", "the proxy wants a user name and password", false},
		{asBob(proxy.URL, "wrong "+password), "https://a.test/", "the proxy wants a user name and password", false},
		{asBob(proxy.URL, password), "https://denied.test/", "the proxy answered HTTP 403", false},
		{asBob(closed.URL, password), "http://a.test/", "connection refused by the proxy", true},
		{strings.Replace(closed.URL, "http", "socks5", 1), "http://a.test/", "connection refused by the proxy", true},
	} {
		opts := DefaultOptions()
		opts.Proxy = c.proxy
		_, err := newClient(t, opts, c.url, WithResolver(&fakeNetwork{})).Get(t.Context(), c.url, nil)
		wantError(t, err, c.want, c.transient)
	}
}
