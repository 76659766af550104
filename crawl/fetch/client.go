// Package fetch is the crawler's only way to the network. It holds the limits and the address guard once, for
// documents and for everything that Chrome requests.
package fetch

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"time"
)

// Resolver looks up host names. *net.Resolver is one.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Dialer opens connections. It is given only IP addresses that the guard has passed. *net.Dialer is one.
type Dialer interface {
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// Jar keeps cookies. It deals in headers, because net/http drops values that browsers accept.
type Jar interface {
	// CookieHeader returns the Cookie header for a request to u, or "".
	CookieHeader(u *url.URL) string
	// Receive applies the Set-Cookie headers of a response from u.
	Receive(u *url.URL, header http.Header)
}

// Dependency gives a Client something that is not a setting.
type Dependency func(*dependencies)

type dependencies struct {
	jar      Jar
	resolver Resolver
	dialer   Dialer
}

// WithJar makes Get send and store cookies. Transport never uses the jar.
func WithJar(jar Jar) Dependency { return func(d *dependencies) { d.jar = jar } }

// WithResolver replaces the system's resolver.
func WithResolver(r Resolver) Dependency { return func(d *dependencies) { d.resolver = r } }

// WithDialer replaces the system's dialer.
func WithDialer(dialer Dialer) Dependency { return func(d *dependencies) { d.dialer = dialer } }

// Client makes the requests of one source. It is safe for concurrent use.
type Client struct {
	opts      Options
	jar       Jar
	trusted   map[string]bool
	transport *transport
}

// New returns a Client for the source with the given normalised start URLs. Where those lie decides which
// non-public addresses can be reached.
func New(opts Options, startURLs []string, with ...Dependency) (*Client, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	deps := dependencies{resolver: net.DefaultResolver, dialer: &net.Dialer{}}
	for _, set := range with {
		set(&deps)
	}
	roots, err := trustedRoots(opts.CAFile)
	if err != nil {
		return nil, err
	}
	guard, err := newGuard(opts, startURLs, deps.resolver)
	if err != nil {
		return nil, err
	}
	trusted, err := trustedOrigins(startURLs, opts.CredentialOrigins)
	if err != nil {
		return nil, err
	}

	dialer := guardedDialer{guard: guard, dialer: deps.dialer, timeout: opts.ConnectTimeout}
	return &Client{opts: opts, jar: deps.jar, trusted: trusted, transport: &transport{
		userAgent: opts.UserAgent,
		limiter:   newHostLimiter(opts.RequestsPerHost),
		// There is no Proxy, as one taken from the environment would dial behind the guard's back.
		next: &http.Transport{
			DialContext:         dialer.dial,
			TLSClientConfig:     &tls.Config{RootCAs: roots},
			TLSHandshakeTimeout: opts.ConnectTimeout,
			ForceAttemptHTTP2:   true,
			// Without pings, a dead HTTP/2 connection would be given every later request to its host.
			HTTP2:                  &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
			DisableCompression:     true,
			MaxIdleConns:           8 * opts.RequestsPerHost,
			MaxIdleConnsPerHost:    opts.RequestsPerHost,
			IdleConnTimeout:        90 * time.Second,
			MaxResponseHeaderBytes: 1 << 20,
		},
	}}, nil
}

// Transport returns the way to the network that Get uses too. It streams bodies with no deadline, passes protocol
// upgrades, follows no redirects, and leaves cookies and Content-Encoding alone. Its errors are of type *Error.
func (c *Client) Transport() http.RoundTripper { return c.transport }

// Close closes the connections that are not in use.
func (c *Client) Close() { c.transport.next.CloseIdleConnections() }

// trustedRoots returns nil, which stands for the system's roots, if there is no caFile.
func trustedRoots(caFile string) (*x509.CertPool, error) {
	if caFile == "" {
		return nil, nil
	}
	file, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("ca_file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("ca_file: load the system's certificates: %w", err)
	}
	if !roots.AppendCertsFromPEM(bytes.TrimPrefix(file, []byte("\ufeff"))) {
		return nil, fmt.Errorf("ca_file: %s holds no PEM certificate: export it as PEM (Base64)", caFile)
	}
	return roots, nil
}
