package render

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"
)

const (
	launchTimeout = time.Minute
	openTimeout   = time.Minute
	detachTimeout = 10 * time.Second
	exitTimeout   = 3 * time.Second
	// heapLimitMB makes a runaway page crash its own tab before it exhausts the machine.
	heapLimitMB = 1024
)

// chrome is one browser process, or the connection to one that was already running.
type chrome struct {
	// ctx is the parent of the tabs' contexts. It ends when the browser is lost.
	ctx     context.Context
	version string
	// patience is how long it may take to open a tab before it is given up.
	patience time.Duration
	// stop ends it in good order, and giveUp without waiting for it.
	stop, giveUp func()
}

// launch starts or connects to a browser. spki is the hash of the key that the tabs' proxies present.
func launch(ctx context.Context, opts Options, spki string) (*chrome, error) {
	allocator, release, err := allocate(opts, spki)
	if err != nil {
		return nil, err
	}
	// chromedp logs the events of sessions that it did not open, which are routine here.
	root, cancel := chromedp.NewContext(allocator, chromedp.WithErrorf(func(string, ...any) {}))
	// A second call would block for ever if no browser has started.
	cancel = sync.OnceFunc(cancel)
	abort := func() {
		cancel()
		release()
	}

	// The first call ties the browser's life to its context, so the time limit has to be applied from outside.
	starting, started := context.WithTimeout(ctx, launchTimeout)
	defer started()
	keep := context.AfterFunc(starting, cancel)
	info, err := chromedp.CallBrowser(root, browser.GetVersion, cdp.Empty{})
	if !keep() || err != nil {
		abort()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, explainLaunch(opts, errors.Join(err, starting.Err()))
	}

	return &chrome{ctx: root, version: info.Product, patience: openTimeout, giveUp: cancel, stop: func() {
		if !isAddress(opts.Chrome) && root.Err() == nil {
			// An orderly exit lets Chrome collect its own children.
			exiting, exited := context.WithTimeout(root, exitTimeout)
			_ = chromedp.Cancel(exiting)
			exited()
		}
		abort()
	}}, nil
}

// detach ends the session of a tab or worker, and waits until its events have been handled. It must come before ctx is
// cancelled: chromedp then stops reading them, and if 1,024 are left, it never delivers another message to any tab.
func detach(ctx context.Context) {
	c := chromedp.FromContext(ctx)
	if c.Target == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, detachTimeout)
	defer cancel()
	_, _ = cdp.Call(ctx, c.Browser, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: c.Target.SessionID}) // it may have ended
	// This gets no answer, and fails once the session's last event has been handled.
	_, _ = cdp.Call(ctx, c.Target, runtime.Disable, cdp.Empty{})
}

// allocate prepares to start a browser. The returned function kills it and removes what it left.
func allocate(opts Options, spki string) (context.Context, func(), error) {
	if isAddress(opts.Chrome) {
		ctx, cancel := remote.NewAllocator(context.Background(), opts.Chrome)
		return ctx, cancel, nil
	}
	if opts.Visible {
		if err := CheckDisplay(); err != nil {
			return nil, nil, err
		}
	}
	path, err := FindChrome(opts)
	if err != nil {
		return nil, nil, err
	}
	profile, err := newProfile()
	if err != nil {
		return nil, nil, err
	}
	process := &process{}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path),
		chromedp.UserDataDir(profile.dir),
		// Chrome's own temporary files and crash reports then go when the profile does.
		chromedp.Env("TMPDIR="+profile.dir, "BREAKPAD_DUMP_LOCATION="+profile.dir),
		chromedp.ModifyCmdFunc(process.prepare),
	}
	for _, flag := range flags(opts, spki) {
		if name, value, ok := strings.Cut(flag, "="); ok {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	return ctx, func() {
		cancel()
		process.collect()
		profile.remove()
	}, nil
}

// Sandboxed tells whether Chrome is started with its sandbox. It refuses to use one as root.
func Sandboxed() bool {
	return os.Geteuid() != 0
}

func flags(opts Options, spki string) []string {
	disabled := []string{
		// Each of these makes a navigation cost a third more.
		"RenderDocument", "BackForwardCache",
		// Behind a proxy Chrome cannot tell which addresses are local, and the transport guards them instead.
		"LocalNetworkAccessChecks",
		// Frames stay in their page's process, where one session reaches them all.
		"IsolateSandboxedIframes",
		// A URL is loaded as it was given, and nothing is loaded that the page did not ask for.
		"HttpsUpgrades", "HttpsFirstModeIncognito", "HttpsFirstBalancedModeAutoEnable", "Prerender2",
		"Translate", "OptimizationHints", "MediaRouter", "AutofillServerCommunication", "NetworkTimeServiceQuerying",
		"SpareRendererForSitePerProcess", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup",
	}
	list := []string{
		"no-first-run", "no-default-browser-check", "no-startup-window", "enable-automation",
		"disable-background-networking", "disable-component-update", "disable-sync", "disable-default-apps",
		"disable-extensions", "disable-component-extensions-with-background-pages", "disable-domain-reliability",
		"disable-breakpad", "disable-crash-reporter", "no-pings",
		"password-store=basic", "use-mock-keychain", "disable-dev-shm-usage",

		// The proxies are the only way out: no name resolves, and nothing is sent over UDP.
		"host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"disable-quic", "force-webrtc-ip-handling-policy=disable_non_proxied_udp", "webrtc-ip-handling-policy=disable_non_proxied_udp",
		"ignore-certificate-errors-spki-list=" + spki,

		// A minimised tab runs at full speed, and asks nothing of a person.
		"disable-background-timer-throttling", "disable-backgrounding-occluded-windows", "disable-renderer-backgrounding",
		"disable-background-media-suspend", "disable-ipc-flooding-protection", "disable-hang-monitor",
		"disable-prompt-on-repost", "deny-permission-prompts", "block-new-web-contents", "mute-audio",
		"autoplay-policy=user-gesture-required",

		"disable-site-isolation-trials",
		"disable-features=" + strings.Join(disabled, ","),
		"enable-features=NetworkServiceInProcess2",
		// Optimised code goes with its page, so only a function that is very busy repays the compiler. An early first
		// collection keeps a tab small.
		fmt.Sprintf("js-flags=--max-old-space-size=%d --initial-old-space-size=16 --single-threaded-gc ", heapLimitMB) +
			"--invocation-count-for-maglev=10000 --invocation-count-for-turbofan=60000",
		fmt.Sprintf("blink-settings=lazyLoadEnabled=false,imagesEnabled=%t", opts.paints()),
	}
	if !opts.Visible {
		list = append(list, "headless", "disable-gpu", "hide-scrollbars")
	}
	if opts.DevTools {
		list = append(list, "auto-open-devtools-for-tabs")
	}
	if !Sandboxed() {
		list = append(list, "no-sandbox")
	}
	return list
}

// explainLaunch turns Chrome's start-up output into one line.
func explainLaunch(opts Options, err error) error {
	output := strings.TrimSpace(strings.TrimPrefix(err.Error(), "chrome failed to start:"))
	switch {
	case isAddress(opts.Chrome):
		return fmt.Errorf("no browser answers at %s: start one with --remote-debugging-port, or leave out --chrome", opts.Chrome)
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the browser did not start within %v: check it with rendex doctor", launchTimeout)
	case strings.Contains(strings.ToLower(output), "sandbox"):
		return errors.New("the browser could not start its sandbox: allow unprivileged user namespaces, " +
			"or install its sandbox helper (apt install chromium-sandbox)")
	case output == "":
		return errors.New("the browser did not start, and gave no reason: give the path of a working Chrome with --chrome")
	case strings.Contains(output, "Missing X server"):
		return errors.New("the browser could not open the display: check DISPLAY, or run under xvfb-run")
	}
	line, _, _ := strings.Cut(output, "\n")
	return fmt.Errorf("the browser did not start (%q): give the path of a working Chrome with --chrome", line)
}
