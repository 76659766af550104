package render

import (
	"context"
	"errors"
	"net/http"
	"sync"
)

// attempts is how often a page is tried when its tab or browser dies.
const attempts = 3

// Pool renders the pages of one site in reused tabs. It is safe for concurrent use.
type Pool struct {
	opts      Options
	transport http.RoundTripper
	state     State
	identity  *identity
	blocklist *blocklist
	endpoints *endpoints
	loops     *loops

	// slots holds a token for each page being rendered.
	slots chan struct{}
	// retiring counts the tabs that are being closed in the background.
	retiring sync.WaitGroup

	// launching is held while the browser is looked at or replaced.
	launching sync.Mutex
	chrome    *chrome
	closed    bool

	mu   sync.Mutex
	idle []*tab
}

// NewPool returns a pool whose pages reach the network through transport, or if that is nil through
// [http.DefaultTransport], which guards no address. Chrome is not started until a page is rendered. With a nil state,
// each page starts with no cookies and empty storage.
func NewPool(opts Options, transport http.RoundTripper, state State) (*Pool, error) {
	if opts.PageTimeout == 0 && opts.Viewport == (Viewport{}) {
		return nil, errors.New("the options lack their defaults: begin with render.DefaultOptions")
	}
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	blocklist, err := newBlocklist(opts)
	if err != nil {
		return nil, err
	}
	identity, err := newIdentity()
	if err != nil {
		return nil, err
	}
	if transport == nil {
		transport = http.DefaultTransport
	}
	if state == nil {
		state = &stateless{}
	}
	return &Pool{
		opts:      opts,
		transport: transport,
		state:     state,
		identity:  identity,
		blocklist: blocklist,
		endpoints: newEndpoints(opts.OpenRequestWait),
		loops:     newLoops(),
		slots:     make(chan struct{}, opts.poolSize()),
	}, nil
}

// Size returns how many pages the pool renders at once.
func (p *Pool) Size() int {
	return cap(p.slots)
}

// Render loads a page, waits for it to settle and captures it. It blocks while all tabs are busy.
func (p *Pool) Render(ctx context.Context, req Request) (*Page, error) {
	var page *Page
	err := p.withTab(ctx, func(t *tab) (err error) {
		page, err = t.render(ctx, req)
		return err
	})
	return page, err
}

// Version starts the browser if need be, and returns its name and version.
func (p *Pool) Version(ctx context.Context) (string, error) {
	c, err := p.browser(ctx)
	if err != nil {
		return "", err
	}
	return c.version, nil
}

// withTab runs use with a tab, and again with another if that one dies.
func (p *Pool) withTab(ctx context.Context, use func(*tab) error) error {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var err error
	for range attempts {
		var t *tab
		if t, err = p.take(ctx); err == nil {
			err = use(t)
			p.give(t)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !errors.Is(err, ErrCrashed) {
			break
		}
	}
	return err
}

// take returns the tab used last, whose caches are warmest, or else opens one.
func (p *Pool) take(ctx context.Context) (*tab, error) {
	for {
		p.mu.Lock()
		if len(p.idle) == 0 {
			p.mu.Unlock()
			break
		}
		t := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		p.mu.Unlock()
		if t.alive.Err() == nil {
			return t, nil
		}
		p.retiring.Go(t.close)
	}
	c, err := p.browser(ctx)
	if err != nil {
		return nil, err
	}
	return openTab(ctx, p, c, false)
}

func (p *Pool) give(t *tab) {
	if !t.reusable {
		p.retiring.Go(t.close)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, t)
}

// browser returns the running browser, after starting one if there is none or the last was lost.
func (p *Pool) browser(ctx context.Context) (*chrome, error) {
	p.launching.Lock()
	defer p.launching.Unlock()
	if p.closed {
		return nil, errors.New("the browser pool is closed")
	}
	if p.chrome != nil && p.chrome.ctx.Err() != nil {
		p.chrome.stop()
		p.chrome = nil
	}
	var err error
	if p.chrome == nil {
		p.chrome, err = launch(ctx, p.opts, p.identity.spki)
	}
	return p.chrome, err
}

// Close ends the browser and removes its profile. Calls to Render must have returned.
func (p *Pool) Close() {
	p.launching.Lock()
	defer p.launching.Unlock()
	p.closed = true
	// The tabs of our own browser go with it, which is quicker than closing each.
	if p.chrome != nil && !isAddress(p.opts.Chrome) {
		p.chrome.stop()
		p.chrome = nil
	}
	p.mu.Lock()
	for _, t := range p.idle {
		p.retiring.Go(t.close)
	}
	p.idle = nil
	p.mu.Unlock()
	p.retiring.Wait()
	if p.chrome != nil {
		p.chrome.stop()
		p.chrome = nil
	}
}
