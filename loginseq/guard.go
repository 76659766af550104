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
	// exchanges are those with the origins that may have it.
	exchanges exchanges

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
	req, sent, whole, err := transcribe(req)
	if err != nil {
		return nil, err
	}
	switch holdsSecret := NewRedactor(g.secrets()...).Holds(sent); {
	case g.login.owns(req.URL.String()):
		return g.exchanges.send(g.login.site.Transport, req, holdsSecret)
	case whole && !holdsSecret:
		return g.login.site.Transport.RoundTrip(req)
	case req.Body != nil:
		_ = req.Body.Close()
	}
	err = notAllowed(originOf(req.URL.String()))
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.refusal == nil {
		g.refusal = err
	}
	return nil, err
}

// transcribe returns a request to send in req's place, and all that it holds, unless that is not whole for its size.
func transcribe(req *http.Request) (_ *http.Request, text string, whole bool, err error) {
	sent := bytes.NewBufferString(req.URL.String() + "\n")
	_ = req.Header.Write(sent)
	head := sent.Len()
	if body := req.Body; body != nil && body != http.NoBody {
		if _, err := io.Copy(sent, io.LimitReader(body, largestGuardedBody)); err != nil {
			return nil, "", false, errors.Join(err, body.Close())
		}
		req = req.Clone(req.Context())
		req.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(bytes.NewReader(sent.Bytes()[head:]), body), body}
	}
	return req, sent.String(), sent.Len()-head < largestGuardedBody, nil
}
