package render

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// tab is a page target in a browser context of its own, so that it shares no connections or storage with another.
// It is used by one goroutine at a time, beside its event listener.
type tab struct {
	pool  *Pool
	proxy *proxy
	agent string

	// ctx is chromedp's context for the tab, and cancel closes it.
	ctx    context.Context
	cancel context.CancelFunc
	target *chromedp.Target
	// alive ends when the tab crashes or is closed, or the browser is lost.
	alive context.Context
	die   context.CancelFunc
	// chores are the goroutines that answer events, since a listener may not call Chrome itself.
	chores chores

	frames frames
	// watch follows the page being rendered. It is nil between pages.
	watch atomic.Pointer[watch]

	// snapshot is the state that the tab was last given.
	snapshot     *Snapshot
	wroteCookies bool
	// location is the URL that the tab shows.
	location *url.URL
	pages    int
	// reusable is set when a page has been left in good order.
	reusable bool
}

// openTab returns a new tab, or [ErrCrashed] if the browser died meanwhile or had to be given up. A live tab is one for a person.
func openTab(ctx context.Context, pool *Pool, c *chrome, live bool) (*tab, error) {
	agent, err := agentScript(pool.opts, live)
	if err != nil {
		return nil, err
	}
	proxy, err := startProxy(pool.transport, pool.identity, pool.blocklist)
	if err != nil {
		return nil, err
	}
	t := &tab{pool: pool, proxy: proxy, agent: agent, snapshot: &Snapshot{}, location: &url.URL{}}
	t.ctx, t.cancel = chromedp.NewContext(c.ctx,
		chromedp.WithListener(t.handle),
		chromedp.WithNewBrowserContext(func(p *target.CreateBrowserContextParams) {
			p.ProxyServer, p.ProxyBypassList = "http://"+proxy.address, "<-loopback>"
		}))
	t.alive, t.die = context.WithCancel(t.ctx)

	opening, opened := context.WithTimeout(ctx, c.patience)
	defer opened()
	keep := context.AfterFunc(opening, t.cancel)
	err = t.setUp()
	if keep() && err == nil {
		return t, nil
	}
	died := opening.Err() == nil && (t.alive.Err() != nil || errors.Is(err, context.Canceled))
	if errors.Is(opening.Err(), context.DeadlineExceeded) && ctx.Err() == nil {
		c.giveUp()
		died = true
	}
	t.close()
	if died {
		return nil, ErrCrashed
	}
	return nil, fmt.Errorf("opening a tab: %w", errors.Join(err, opening.Err()))
}

func (t *tab) setUp() error {
	if err := chromedp.Do(t.ctx); err != nil {
		return err
	}
	c, opts := chromedp.FromContext(t.ctx), t.pool.opts
	t.target = c.Target
	t.frames.setMain(cdp.FrameID(c.Target.TargetID))

	b := &batch{ctx: t.alive, session: t.target}
	// chromedp turns these on. Their events would cost a fifth of each page.
	run(b, css.Disable, cdp.Empty{})
	run(b, dom.Disable, cdp.Empty{})
	run(b, log.Disable, cdp.Empty{})
	run(b, page.SetLifecycleEventsEnabled, page.SetLifecycleEventsEnabledParams{})
	run(b, target.SetDiscoverTargets, target.SetDiscoverTargetsParams{})
	run(b, runtime.SetMaxCallStackSizeToCapture, runtime.SetMaxCallStackSizeToCaptureParams{})
	none := new(int64(0))
	run(b, network.Enable, network.EnableParams{MaxTotalBufferSize: none, MaxResourceBufferSize: none, MaxPostDataSize: new(int64(1))})
	run(b, target.SetAutoAttach, target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: target.Filter{{Type: "worker"}},
	})

	// Chrome asks for the proxy's password once, and then sends it with every request.
	run(b, fetch.Enable, fetch.EnableParams{HandleAuthRequests: new(true)})
	run(b, runtime.Evaluate, runtime.EvaluateParams{
		Expression: `fetch("http://` + proxyHost + `/", {mode: "no-cors", credentials: "include"})`, AwaitPromise: new(true),
	})
	run(b, fetch.Disable, cdp.Empty{})
	if isAddress(opts.Chrome) {
		// This browser was not started with the proxy's key. The tab talks to nothing but the proxy.
		run(b, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
	}

	userAgent := opts.UserAgent
	if userAgent == "" {
		userAgent = run(b, browser.GetVersion, cdp.Empty{}).UserAgent
	}
	run(b, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: userAgent, AcceptLanguage: opts.Locale})
	run(b, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: opts.Locale})
	run(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: t.agent})
	t.arrangeWindow(b)

	b.session = c.Browser
	run(b, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: c.BrowserContextID})
	return b.err
}

// arrangeWindow sizes the page, and minimises it unless it is to be painted. See agent/display.js.
func (t *tab) arrangeWindow(b *batch) {
	opts := t.pool.opts
	width, height := int64(opts.Viewport.Width), int64(opts.Viewport.Height)
	window := run(b, browser.GetWindowForTarget, browser.GetWindowForTargetParams{}).WindowID
	if opts.Visible {
		run(b, browser.SetContentsSize, browser.SetContentsSizeParams{WindowID: window, Width: width, Height: height})
		return
	}
	run(b, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: width, Height: height, ScreenWidth: width, ScreenHeight: height, DeviceScaleFactor: 1,
	})
	if !opts.paints() {
		run(b, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window, Bounds: &browser.Bounds{WindowState: "minimized"}})
	}
}

// display makes a minimised tab work as if it were on show, or ends that.
func (t *tab) display(ctx context.Context, on bool) error {
	_, err := cdp.Call(ctx, t.target, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: on})
	return err
}

// batch is a run of commands that stops at the first error.
type batch struct {
	ctx     context.Context
	session cdp.Session
	err     error
}

func run[P, R any](b *batch, command cdp.Command[P, R], params P) (result R) {
	if b.err == nil {
		if result, b.err = cdp.Call(b.ctx, b.session, command, params); b.err != nil {
			b.err = fmt.Errorf("%s: %w", command.Method, b.err)
		}
	}
	return result
}

// later sends a command from the event listener. Its failure means that the page or the tab is gone.
func later[P, R any](t *tab, command cdp.Command[P, R], params P) {
	t.chores.start(func() { _, _ = chromedp.Call(t.alive, command, params) })
}

// handle receives every event of the tab, in order. It must not block.
func (t *tab) handle(event any) {
	w := t.watch.Load()
	switch e := event.(type) {
	case *inspector.EventTargetCrashed, *inspector.EventDetached:
		t.die()
	case *fetch.EventRequestPaused:
		later(t, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
	case *fetch.EventAuthRequired:
		later(t, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{
			RequestID:             e.RequestID,
			AuthChallengeResponse: &fetch.AuthChallengeResponse{Response: "ProvideCredentials", Username: proxyUser, Password: t.proxy.password},
		})
	case *page.EventJavascriptDialogOpening:
		// Saying no to a question changes nothing on the site. Only leaving the page is agreed to.
		later(t, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: e.Type == "beforeunload"})
	case *target.EventAttachedToTarget:
		if e.WaitingForDebugger {
			t.chores.start(func() { t.adoptWorker(e, w) })
		}
	}
	t.frames.handle(event)
	if w != nil {
		w.handle("", event)
	}
}

// main returns the realm of the top frame, whichever document it shows.
func (t *tab) main() realm {
	return realm{session: t.target, origin: t.frames.topOrigin()}
}

func (t *tab) realmOf(f frame) realm {
	return realm{session: t.target, context: f.context, origin: f.origin}
}

// frameRealms returns the realms of the top frame and all those below it.
func (t *tab) frameRealms() []realm {
	realms := []realm{t.main()}
	for _, f := range t.frames.all() {
		realms = append(realms, t.realmOf(f))
	}
	return realms
}

// navigate loads a new document at u, and returns once Chrome has begun to show it. doc may be nil.
func (t *tab) navigate(ctx context.Context, u *url.URL, doc *Document) error {
	if sameDocument(t.location, u) {
		// Chrome would only change the fragment, and the old page would live on.
		if err := t.main().call(ctx, nil, "disown"); err != nil {
			return err
		}
	}
	t.proxy.begin(u, doc)
	t.location = u
	result, err := cdp.Call(ctx, t.target, page.Navigate, page.NavigateParams{URL: u.String()})
	switch {
	case err != nil:
		return err
	case result.IsDownload:
		return &LoadError{Reason: "the URL is a download, not a page"}
	case result.ErrorText != "":
		return &LoadError{Reason: "Chrome could not load the page: " + result.ErrorText}
	}
	return nil
}

// sameDocument tells whether going from one URL to the other might only change the fragment.
func sameDocument(from, to *url.URL) bool {
	return to.Fragment != "" && from.Host == to.Host
}

func (t *tab) close() {
	t.die()
	t.chores.stop()
	detach(t.ctx)
	t.cancel()
	t.proxy.close()
}
