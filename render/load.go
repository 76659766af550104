package render

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/runtime"
)

const (
	// captureShare is the share of the page's time limit that is kept for capturing a page that does not settle.
	captureShare = 15
	// selectorPoll is how often wait_for is checked. A selector can come to match through any change of state.
	selectorPoll = 50 * time.Millisecond
)

// load is one page in one tab.
type load struct {
	tab   *tab
	watch *watch
	opts  Options
	req   Request
	url   *url.URL

	// last is the sum of the realms' latest reports.
	last                     report
	storedData, openedBucket bool
	// displayed is set if the minimised tab had to be shown.
	displayed                           bool
	waitedForWorkers, waitedForMessages time.Duration
	// waitingFor is what the page would be said to lack if its time ran out now.
	waitingFor string
	// beforeClick is the latest capture made before a click, for the case that the click leaves the page for good.
	beforeClick *Page
	// cutShort says why exploring ended early, if it did.
	cutShort string
	// controls gives each control a handle in the capture.
	controls bool
}

// render runs one page from start to end, and leaves the tab reusable if all went well.
func (t *tab) render(ctx context.Context, req Request) (*Page, error) {
	u, err := url.Parse(req.URL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
		t.reusable = true
		return nil, &LoadError{Reason: "only http and https URLs can be rendered"}
	}
	if u.Path == "" {
		u.Path = "/"
	}
	if req.ReadFrame == nil {
		req.ReadFrame = func(string) bool { return false }
	}
	t.reusable = false
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.alive, cancel)()
	defer t.watch.Store(nil)

	l := &load{tab: t, watch: newWatch(ctx, t, req), opts: t.pool.opts, req: req, url: u}
	page, err := l.run(ctx)
	return page, t.explain(err)
}

func (l *load) run(ctx context.Context) (*Page, error) {
	limit := l.opts.PageTimeout + l.opts.Wait + l.opts.Slow*time.Duration(l.opts.ScrollLimit+1)
	reserve := l.opts.PageTimeout / captureShare
	if l.opts.DevTools {
		// A person may be holding the page at a breakpoint.
		limit += 24 * time.Hour
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	waiting, stop := context.WithTimeout(limited, limit-reserve)
	defer stop()

	err := l.wait(waiting)
	timedOut := err != nil && errors.Is(waiting.Err(), context.DeadlineExceeded)
	if timedOut {
		// A script that loops would keep the capture from running. Chrome takes these two commands even so.
		b := &batch{ctx: limited, session: l.tab.target}
		run(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
		run(b, runtime.TerminateExecution, cdp.Empty{})
		err = b.err
	}
	if err != nil {
		return nil, err
	}
	page, err := l.capture(limited, timedOut)
	if err != nil {
		return nil, err
	}
	if l.req.Inspect != nil {
		return l.inspect(ctx, page)
	}
	if !timedOut {
		l.leave(limited)
	}
	return page, nil
}

// wait loads the page and returns when all of its content is there.
func (l *load) wait(ctx context.Context) error {
	if err := l.tab.catchUp(ctx); err != nil {
		return err
	}
	l.tab.watch.Store(l.watch)
	if err := l.tab.navigate(ctx, l.url, l.req.Document); err != nil {
		return err
	}
	if reason := l.tab.proxy.refusal(l.url.String()); reason != "" {
		return &LoadError{Reason: reason}
	}
	if err := l.settle(ctx); err != nil {
		return err
	}
	l.tab.pool.loops.learn(l.last)
	if err := l.waitAsTold(ctx); err != nil {
		return err
	}
	return l.explore(ctx)
}

// waitAsTold applies the wait_for and wait settings. Meanwhile the page runs on real time, far timers included.
func (l *load) waitAsTold(ctx context.Context) error {
	if l.opts.WaitFor != "" {
		start := time.Now()
		l.waitingFor = fmt.Sprintf("%q to match", l.opts.WaitFor)
		for l.showsHTML() && !l.matches(ctx) {
			if err := l.idle(ctx, selectorPoll); err != nil {
				return err
			}
		}
		l.waitingFor = ""
		l.watch.record(start, "wait_for", l.opts.WaitFor)
	}
	if l.opts.Wait > 0 {
		defer l.watch.record(time.Now(), "wait", l.opts.Wait.String())
		return l.idle(ctx, l.opts.Wait)
	}
	return nil
}

func (l *load) matches(ctx context.Context) bool {
	for _, r := range l.tab.frameRealms() {
		if found := false; r.call(ctx, &found, "has", l.opts.WaitFor) == nil && found {
			return true
		}
	}
	return false
}

// idle lets all of the page's timers run for the given time, and then lets it settle.
func (l *load) idle(ctx context.Context, duration time.Duration) error {
	l.openClocks(ctx, duration)
	if err := sleep(ctx, duration); err != nil {
		return err
	}
	return l.settle(ctx)
}

// openClocks lets every timer that is due within the given time run, the far ones too.
func (l *load) openClocks(ctx context.Context, duration time.Duration) {
	for _, r := range l.tab.frameRealms() {
		_ = r.call(ctx, nil, "open", duration.Milliseconds())
	}
}

// explore has each frame that is part of the page scroll and click, until none has more to do.
func (l *load) explore(ctx context.Context) error {
	// Exploring stops early enough for what it has loaded to settle.
	deadline, _ := ctx.Deadline()
	deadline = deadline.Add(-l.opts.PageTimeout / 5)
	for l.last.Explorable {
		if time.Now().After(deadline) {
			l.cutShort = fmt.Sprintf("near the %v page limit", l.opts.PageTimeout)
			return nil
		}
		if err := sleep(ctx, l.opts.Slow); err != nil {
			return err
		}
		start := time.Now()
		action, err := l.act(ctx)
		if err != nil || action == "" {
			return err
		}
		if err := l.settle(ctx); err != nil {
			return err
		}
		l.watch.record(start, action, "")
	}
	return sleep(ctx, l.opts.Slow)
}

// act takes the next action of the first frame that has one, and returns its name.
func (l *load) act(ctx context.Context) (string, error) {
	if len(l.opts.Click) > 0 {
		if page, stranded, err := l.flatten(ctx); err == nil && !stranded {
			l.beforeClick = page
		}
	}
	realms := []realm{l.tab.main()}
	for _, f := range l.partsOfPage() {
		realms = append(realms, l.tab.realmOf(f))
	}
	for _, r := range realms {
		action := ""
		if exception, threw := errors.AsType[*scriptError](r.call(ctx, &action, "explore")); threw && r.context == 0 {
			l.cutShort = "at an error: " + exception.text
		}
		if action != "" {
			return action, nil
		}
	}
	return "", ctx.Err()
}

// inspect hands the page to a person, and captures it again each time the caller asks.
func (l *load) inspect(ctx context.Context, page *Page) (*Page, error) {
	for {
		for _, r := range l.tab.frameRealms() {
			_ = r.call(ctx, nil, "release")
		}
		if !l.req.Inspect(page) {
			return page, nil
		}
		next, err := l.capture(ctx, false)
		if err != nil {
			// The person has closed the window.
			return page, nil
		}
		page = next
		page.Ended = "captured on request"
	}
}

func (l *load) showsHTML() bool {
	l.watch.mu.Lock()
	defer l.watch.mu.Unlock()
	return l.watch.document.isHTML()
}

// explain turns an error of the protocol into one of the errors that Render documents.
func (t *tab) explain(err error) error {
	switch {
	case err == nil || errors.As(err, new(*LoadError)):
		return err
	case t.alive.Err() != nil || errors.Is(err, context.Canceled):
		return ErrCrashed
	case errors.Is(err, context.DeadlineExceeded):
		return ErrTimeLimit
	}
	var refusal *cdproto.Error
	if errors.As(err, &refusal) {
		return &LoadError{Reason: "Chrome could not read the page: " + refusal.Message}
	}
	return &LoadError{Reason: "the page could not be read: " + err.Error()}
}

// sleep waits for the given time, or until ctx ends.
func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err()
}
