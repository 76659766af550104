package fetch

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// maxSlotHold is how long a request counts against its host's limit. One that is still unanswered by then may be a
// long poll, and a few of those must not starve the rest.
const maxSlotHold = time.Second

type transport struct {
	userAgent string
	noCookies bool
	secrets   []string
	limiter   *hostLimiter
	auth      *authenticator
}

// requester says whose request one is.
type requester int

const (
	byPage requester = iota
	byCrawler
)

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	return t.send(req, byPage)
}

func (t *transport) send(req *http.Request, by requester) (*http.Response, error) {
	release, err := t.limiter.acquire(req.Context(), req.URL.Host)
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, explain(req.URL.Host, err, t.secrets)
	}
	defer release()
	defer time.AfterFunc(maxSlotHold, release).Stop()

	if req.Header.Get("User-Agent") == "" {
		req = req.Clone(req.Context())
		req.Header.Set("User-Agent", t.userAgent)
	}
	if t.noCookies {
		req = req.Clone(req.Context())
		req.Header.Del("Cookie")
	}
	resp, err := t.auth.send(req, by)
	if err != nil {
		return nil, explain(req.URL.Host, err, t.secrets)
	}
	if t.noCookies {
		resp.Header.Del("Set-Cookie")
	}
	return resp, nil
}

// hostLimiter is a semaphore for each host. It remembers only the hosts in use.
type hostLimiter struct {
	limit int
	mu    sync.Mutex
	hosts map[string]*hostSlots
}

type hostSlots struct {
	taken chan struct{}
	// users counts those who hold a slot or wait for one.
	users int
}

func newHostLimiter(limit int) *hostLimiter {
	return &hostLimiter{limit: limit, hosts: map[string]*hostSlots{}}
}

// acquire waits for a slot. release may be called more than once.
func (l *hostLimiter) acquire(ctx context.Context, host string) (release func(), err error) {
	slots := l.join(host)
	select {
	case slots.taken <- struct{}{}:
		return sync.OnceFunc(func() {
			<-slots.taken
			l.leave(host, slots)
		}), nil
	case <-ctx.Done():
		l.leave(host, slots)
		return nil, ctx.Err()
	}
}

func (l *hostLimiter) join(host string) *hostSlots {
	l.mu.Lock()
	defer l.mu.Unlock()
	slots := l.hosts[host]
	if slots == nil {
		slots = &hostSlots{taken: make(chan struct{}, l.limit)}
		l.hosts[host] = slots
	}
	slots.users++
	return slots
}

func (l *hostLimiter) leave(host string, slots *hostSlots) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if slots.users--; slots.users == 0 {
		delete(l.hosts, host)
	}
}
