package loginseq

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
)

// largestGuardedBody is the most that a login page may send to another origin. More is refused unread.
const largestGuardedBody = 8 << 20

// guard is the transport of a login. It stops each request that would carry the password to an origin that may not
// have it, whether a form, a script or a redirect makes it.
type guard struct {
	login *Login

	mu sync.Mutex
	// typed holds the secrets that the page has been given.
	typed   []string
	refusal error
}

func newGuard(l *Login) *guard {
	g := &guard{login: l}
	g.add(l.opts.Password)
	return g
}

// notAllowed is the error for a login that leads to an origin which may not have the password.
func notAllowed(origin string) error {
	return fmt.Errorf("the login leads to %s, which may not be sent the password: if you trust it, list it under credential_origins", origin)
}

func (g *guard) add(secret string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if secret != "" && !slices.Contains(g.typed, secret) {
		g.typed = append(g.typed, secret)
	}
}

func (g *guard) secrets() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.typed)
}

// stopped returns the error of the first request that was stopped, or nil.
func (g *guard) stopped() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.refusal
}

func (g *guard) redact(text string) string {
	return NewRedactor(g.secrets()...).Redact(text)
}

func (g *guard) RoundTrip(req *http.Request) (*http.Response, error) {
	if g.login.owns(req.URL.String()) {
		return g.login.site.Transport.RoundTrip(req)
	}
	sent := bytes.NewBufferString(req.URL.String() + "\n")
	_ = req.Header.Write(sent)
	head := sent.Len()
	if req.Body != nil {
		_, err := io.Copy(sent, io.LimitReader(req.Body, largestGuardedBody))
		if err = errors.Join(err, req.Body.Close()); err != nil {
			return nil, err
		}
		req = req.Clone(req.Context())
		req.Body = io.NopCloser(bytes.NewReader(sent.Bytes()[head:]))
	}
	if sent.Len()-head < largestGuardedBody && !NewRedactor(g.secrets()...).Holds(sent.String()) {
		return g.login.site.Transport.RoundTrip(req)
	}
	err := notAllowed(originOf(req.URL.String()))
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.refusal == nil {
		g.refusal = err
	}
	return nil, err
}
