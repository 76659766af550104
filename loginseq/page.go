package loginseq

import (
	"context"
	"errors"
	"net/http"
	"time"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/render"
)

// page is where a login takes place: a tab, or plain requests.
type page interface {
	open(ctx context.Context, url string) error
	url(ctx context.Context) string
	wait(ctx context.Context, duration time.Duration) error
	// read returns the page's tree and status. Its controls can be used until the page changes.
	read(ctx context.Context) (*html.Node, int, error)
	// origin returns the origin of the frame that holds c.
	origin(ctx context.Context, c *control) (string, error)
	fill(ctx context.Context, c *control, value string) error
	// submit sends the form that holds field, by button if that is not nil. field may be nil instead.
	submit(ctx context.Context, s *screen, field, button *control) error
	// screenshot returns nil if there can be none.
	screenshot(ctx context.Context, g *guard) []byte
	// finish leaves what the login stored in the page's session.
	finish(ctx context.Context) error
}

// browserPage is a page in Chrome.
type browserPage struct {
	driver  *render.Driver
	session *Session
	before  *render.Snapshot
}

// withBrowser starts a browser for one login, so that the password is never in a process that shows other pages.
func withBrowser(ctx context.Context, opts render.Options, transport http.RoundTripper, session *Session, use func(page) error) error {
	// The settings for capturing a page do not suit a login, which may need its images.
	opts.Wait, opts.WaitFor, opts.Click, opts.LoadMedia = 0, "", nil, true
	pool, err := render.NewPool(opts, transport, session)
	if err != nil {
		return err
	}
	defer pool.Close()
	before := session.Snapshot()
	return pool.Drive(ctx, func(d *render.Driver) error {
		return use(&browserPage{driver: d, session: session, before: before})
	})
}

func (p *browserPage) open(ctx context.Context, url string) error { return p.driver.Open(ctx, url) }

func (p *browserPage) url(ctx context.Context) string { return p.driver.URL(ctx) }

func (p *browserPage) wait(ctx context.Context, duration time.Duration) error {
	return p.driver.Wait(ctx, duration)
}

func (p *browserPage) read(ctx context.Context) (*html.Node, int, error) {
	captured, err := p.driver.Capture(ctx)
	if err != nil {
		return nil, 0, err
	}
	if captured.Root == nil {
		captured.Root = &html.Node{Type: html.DocumentNode}
	}
	return captured.Root, captured.Status, nil
}

func (p *browserPage) element(ctx context.Context, c *control) (*render.Element, error) {
	return p.driver.Control(ctx, c.attr(render.ControlAttr))
}

func (p *browserPage) origin(ctx context.Context, c *control) (string, error) {
	element, err := p.element(ctx, c)
	return element.Origin, err
}

func (p *browserPage) fill(ctx context.Context, c *control, value string) error {
	element, err := p.element(ctx, c)
	switch {
	case err != nil:
		return err
	case !c.takesText():
		return element.Choose(ctx, value)
	}
	// A dialog, such as one about cookies, keeps the focus from the form behind it until it is closed.
	if err := element.Type(ctx, value, false); !errors.As(err, new(*render.LoadError)) {
		return err
	}
	if err := p.driver.Press(ctx, "Escape"); err != nil {
		return err
	}
	return element.Type(ctx, value, false)
}

func (p *browserPage) submit(ctx context.Context, _ *screen, _, button *control) error {
	if button == nil {
		return p.driver.Press(ctx, "Enter")
	}
	element, err := p.element(ctx, button)
	if err != nil {
		return err
	}
	return element.Click(ctx, false)
}

func (p *browserPage) screenshot(ctx context.Context, g *guard) []byte {
	picture, _ := p.driver.Screenshot(ctx, g.secrets(), g.login.owns)
	return picture
}

func (p *browserPage) finish(ctx context.Context) error {
	state, err := p.driver.State(ctx)
	if err != nil {
		return err
	}
	p.session.Merge(p.before, &render.Snapshot{Cookies: state.Cookies})
	p.session.adopt(nil, state.Storage)
	return nil
}
