package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"
)

// Driver works one tab by hand, as a login must. Its methods return [ErrCrashed], [ErrTimeLimit] or a [*LoadError].
// It is not safe for concurrent use.
type Driver struct {
	load *load
}

// Drive calls use with a new tab that has the pool's state. The tab is closed afterwards, and the state is left as the
// transport and use made it. Nothing is tried twice.
func (p *Pool) Drive(ctx context.Context, use func(*Driver) error) error {
	c, err := p.browser(ctx)
	if err != nil {
		return err
	}
	// A person may take over a visible tab at any time, so all of its timers run.
	t, err := openTab(ctx, p, c, p.opts.Visible)
	if err != nil {
		return err
	}
	defer p.retiring.Go(t.close)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	req := Request{ReadFrame: func(string) bool { return true }}
	d := &Driver{load: &load{tab: t, watch: newWatch(ctx, t, req), opts: p.opts, req: req, url: &url.URL{}, displayed: true, controls: true}}
	if err := d.do(ctx, func(ctx context.Context) error { return errors.Join(t.catchUp(ctx), t.display(ctx, true)) }); err != nil {
		return err
	}
	t.watch.Store(d.load.watch)
	return use(d)
}

// do runs one command under the page's time limit.
func (d *Driver) do(ctx context.Context, command func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, d.load.opts.PageTimeout)
	defer cancel()
	defer context.AfterFunc(d.load.tab.alive, cancel)()
	err := command(limited)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return d.load.tab.explain(err)
}

// act runs a command that can change the page, and lets the page settle.
func (d *Driver) act(ctx context.Context, command func(context.Context) error) error {
	if err := sleep(ctx, d.load.opts.Slow); err != nil {
		return err
	}
	w := d.load.watch
	w.mu.Lock()
	// The limit on navigations is for each action, and a page's problems are those since the last.
	w.documents, w.problems = min(w.documents, 1), nil
	w.mu.Unlock()
	return d.do(ctx, func(ctx context.Context) error {
		if err := command(ctx); err != nil {
			return err
		}
		return d.load.settle(ctx)
	})
}

// Open loads a URL, which may be relative to the page.
func (d *Driver) Open(ctx context.Context, rawURL string) error {
	base, _ := url.Parse(d.URL(ctx))
	u, err := base.Parse(rawURL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") {
		return &LoadError{Reason: "only http and https URLs can be opened"}
	}
	return d.act(ctx, func(ctx context.Context) error {
		d.load.url, d.load.tab.location = u, base
		if err := d.load.tab.navigate(ctx, u, nil); err != nil {
			return err
		}
		if reason := d.load.tab.proxy.refusal(u.String()); reason != "" {
			return &LoadError{Reason: reason}
		}
		return nil
	})
}

// URL returns the page's present URL, or "" if it cannot be read.
func (d *Driver) URL(ctx context.Context) (address string) {
	_ = d.do(ctx, func(ctx context.Context) error { return d.load.tab.main().evaluate(ctx, &address, "location.href") })
	if _, err := url.Parse(address); err != nil {
		return ""
	}
	return address
}

// Navigated tells whether the last action has led to another document.
func (d *Driver) Navigated() bool {
	w := d.load.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.documents > 1
}

// Wait lets the given time pass, with all of the page's timers running, and then lets the page settle.
func (d *Driver) Wait(ctx context.Context, duration time.Duration) error {
	d.load.openClocks(ctx, duration)
	if err := sleep(ctx, duration); err != nil {
		return err
	}
	return d.do(ctx, d.load.settle)
}

// Capture returns the page with all of its frames. Each control has a [ControlAttr].
func (d *Driver) Capture(ctx context.Context) (page *Page, err error) {
	err = d.do(ctx, func(ctx context.Context) error {
		page, err = d.load.capture(ctx, false)
		return err
	})
	return page, err
}

// Shows tells whether some frame displays the text, in any letter case.
func (d *Driver) Shows(ctx context.Context, text string) (shown bool, err error) {
	err = d.do(ctx, func(ctx context.Context) error {
		shown = slices.ContainsFunc(d.load.tab.frameRealms(), func(r realm) (found bool) {
			return r.call(ctx, &found, "shows", text) == nil && found
		})
		return ctx.Err()
	})
	return shown, err
}

// Evaluate runs a script in the top frame, and waits for the promise that it gives.
func (d *Driver) Evaluate(ctx context.Context, script string) error {
	return d.act(ctx, func(ctx context.Context) error {
		err := d.load.tab.main().evaluate(ctx, nil, script)
		if exception, threw := errors.AsType[*scriptError](err); threw {
			return &LoadError{Reason: "the script threw " + exception.text}
		}
		// Any other error is that of a script that has navigated, or of a result that cannot be copied.
		return ctx.Err()
	})
}

// Screenshot returns a PNG of the page, after hiding the secrets in it. Only frames of a trusted origin are told them.
func (d *Driver) Screenshot(ctx context.Context, secrets []string, trusted func(origin string) bool) (picture []byte, err error) {
	err = d.do(ctx, func(ctx context.Context) error {
		for _, r := range d.load.tab.frameRealms() {
			if !trusted(r.origin) {
				continue
			}
			if err := r.call(ctx, nil, "conceal", append([]string{}, secrets...)); err != nil && r.context == 0 {
				return err
			}
		}
		picture, err = d.load.screenshot(ctx)
		return err
	})
	return picture, err
}

// State returns the tab's cookies, and the storage of each origin that its top frame has shown. It leaves the page.
func (d *Driver) State(ctx context.Context) (*Snapshot, error) {
	t, w := d.load.tab, d.load.watch
	w.mu.Lock()
	origins := slices.Sorted(maps.Keys(w.topOrigins))
	w.mu.Unlock()
	state := &Snapshot{Storage: map[string]WebStorage{}}
	err := d.do(ctx, func(ctx context.Context) (err error) {
		// The page's parting handlers must not undo the login.
		_ = t.main().call(ctx, nil, "halt")
		for _, origin := range origins {
			var items WebStorage
			if err := errors.Join(t.showEmpty(ctx, origin), t.main().call(ctx, &items, "readStorage")); err != nil {
				return fmt.Errorf("reading the storage of %s: %w", origin, err)
			}
			state.Storage[origin] = items
		}
		state.Cookies, err = t.readCookies(ctx)
		return err
	})
	return state, err
}
