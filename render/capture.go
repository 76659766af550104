package render

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"golang.org/x/net/html"
)

const (
	// rootSearchDepth keeps Chrome's answer within the nesting that its encoder allows.
	rootSearchDepth = 100
	// tallestScreenshot is the largest texture that Chrome can paint.
	tallestScreenshot = 16384
)

// flattened is the answer of the agent's capture command.
type flattened struct {
	URL  string `json:"url"`
	Base string `json:"base"`
	// Tokens is a JSON array, as agent/flatten.js describes.
	Tokens   string   `json:"tokens"`
	Routes   []string `json:"routes"`
	Limited  bool     `json:"limited"`
	Stranded bool     `json:"stranded"`
}

// capture reads the page as it is now, and adds what the watch saw.
func (l *load) capture(ctx context.Context, timedOut bool) (*Page, error) {
	page, stranded, err := l.flatten(ctx)
	if err != nil {
		return nil, err
	}
	if stranded && l.beforeClick != nil {
		page.Root = l.beforeClick.Root
	}
	page.TimedOut, page.Limited = timedOut, page.Limited || l.cutShort != ""
	if l.req.Screenshot {
		if page.Screenshot, err = l.screenshot(ctx); err != nil {
			return nil, err
		}
	}

	w := l.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	page.Status, page.Header = w.document.status, w.document.header
	page.HTMLAnswers = slices.Clone(w.htmlAnswers)
	page.Routes, page.DataRedirects = append(page.Routes, w.routes...), slices.Clone(w.dataRedirects)
	page.Problems, page.Console = slices.Clone(w.problems), slices.Clone(w.console)
	page.Timeline = slices.SortedStableFunc(slices.Values(w.timeline), func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	page.Ended, page.Unfinished = l.ending(page), w.unfinished && w.leftUnanswered
	page.Guess = w.guess()
	w.supply.credit(w.endpoints, func(word string) bool { return page.Root != nil && holdsText(page.Root, word) })
	return page, nil
}

// ending says why the wait ended. It is called with the watch's lock held.
func (l *load) ending(page *Page) string {
	open := 0
	waitingFor := l.waitingFor
	for _, r := range l.watch.requests {
		if r.abandoned {
			open++
		} else if waitingFor == "" {
			waitingFor = r.url
		}
	}
	switch {
	case page.TimedOut && waitingFor != "":
		return fmt.Sprintf("reached the %v page limit while waiting for %s", l.opts.PageTimeout, waitingFor)
	case page.TimedOut:
		return fmt.Sprintf("reached the %v page limit while its scripts were still busy", l.opts.PageTimeout)
	case l.cutShort != "":
		return "stopped scrolling and clicking " + l.cutShort
	case page.Limited:
		return fmt.Sprintf("reached the scroll limit of %d with more to load", l.opts.ScrollLimit)
	case open > 0:
		return fmt.Sprintf("settled, with %d of its requests left open", open)
	}
	return "settled: no request, timer or task was pending"
}

// flatten joins the top frame and the frames that are part of the page into one tree. stranded means that a click has
// replaced the page by another.
func (l *load) flatten(ctx context.Context) (page *Page, stranded bool, err error) {
	l.watch.mu.Lock()
	shown, documents := l.watch.document, l.watch.documents
	l.watch.mu.Unlock()
	if !shown.isHTML() {
		return &Page{URL: shown.url}, false, nil
	}

	parts := l.partsOfPage()
	realms := map[cdp.FrameID]realm{l.watch.mainFrame: l.tab.main()}
	for _, f := range parts {
		realms[f.id] = l.tab.realmOf(f)
	}
	if l.last.MayHideRoots || len(parts) > 0 || documents > 1 || l.req.Document == nil || declaresRoots(l.req.Document.Body) {
		l.adoptClosedRoots(ctx, realms)
	}

	// Children go first, so that each is ready when its parent is built. A frame that has just gone is left out.
	page = &Page{}
	contents := map[cdp.FrameID]map[string]frameContent{}
	for _, f := range slices.Backward(parts) {
		owner, err := cdp.Call(ctx, l.tab.target, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: f.id})
		var number int
		if err != nil || realms[f.parent].callWithNode(ctx, &number, "numberFrame", owner.BackendNodeID) != nil || number == 0 {
			continue
		}
		if answer, root, err := l.readRealm(ctx, realms[f.id], contents[f.id]); err == nil {
			if contents[f.parent] == nil {
				contents[f.parent] = map[string]frameContent{}
			}
			contents[f.parent][strconv.Itoa(number)] = frameContent{base: answer.Base, root: root}
			page.Limited = page.Limited || answer.Limited
		}
	}
	answer, root, err := l.readRealm(ctx, l.tab.main(), contents[l.watch.mainFrame])
	if err != nil {
		return nil, false, err
	}
	page.URL, page.Root, page.Routes, page.Limited = answer.URL, root, answer.Routes, page.Limited || answer.Limited
	return page, answer.Stranded, nil
}

func (l *load) readRealm(ctx context.Context, r realm, frames map[string]frameContent) (flattened, *html.Node, error) {
	var answer flattened
	handles := ""
	if l.controls {
		handles = fmt.Sprint(int64(r.context))
	}
	if err := r.call(ctx, &answer, "capture", handles); err != nil {
		return answer, nil, err
	}
	var tokens []string
	if err := json.Unmarshal([]byte(answer.Tokens), &tokens); err != nil {
		return answer, nil, fmt.Errorf("decoding the capture: %w", err)
	}
	return answer, buildTree(tokens, frames), nil
}

// partsOfPage returns the frames whose content belongs to the page, parents first.
func (l *load) partsOfPage() []frame {
	all := l.tab.frames.all()
	if len(all) == 0 {
		return nil
	}
	l.watch.mu.Lock()
	top, _ := url.Parse(l.watch.document.url)
	l.watch.mu.Unlock()
	included := map[cdp.FrameID]bool{l.watch.mainFrame: true}
	return slices.DeleteFunc(all, func(f frame) bool {
		u, err := url.Parse(f.url)
		switch {
		case err != nil || top == nil || !included[f.parent] || l.watch.failedToLoad(f.url):
		case u.Scheme != "http" && u.Scheme != "https":
			// Its parent wrote it.
			included[f.id] = true
		default:
			included[f.id] = (u.Scheme == top.Scheme && u.Host == top.Host) || l.req.ReadFrame(f.url)
		}
		return !included[f.id]
	})
}

// failedToLoad tells whether a request for the URL got an error, whose text is not content.
func (w *watch) failedToLoad(rawURL string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	rawURL, _, _ = strings.Cut(rawURL, "#")
	return slices.ContainsFunc(w.problems, func(p Problem) bool { return p.URL == rawURL && p.Kind != LeftOpen })
}

// declaresRoots tells whether markup may hold a declarative shadow root.
func declaresRoots(markup []byte) bool {
	return bytes.Contains(bytes.ToLower(markup), []byte("shadowrootmode"))
}

// adoptClosedRoots shows the agents the closed shadow roots that the parser made, which no script can find. The search
// costs a tenth of a page's time, so it is made only where there may be some.
func (l *load) adoptClosedRoots(ctx context.Context, realms map[cdp.FrameID]realm) {
	document, err := cdp.Call(ctx, l.tab.target, dom.GetDocument, dom.GetDocumentParams{Depth: new(int64(rootSearchDepth)), Pierce: new(true)})
	if err != nil {
		return
	}
	defer func() { _, _ = cdp.Call(ctx, l.tab.target, dom.Disable, cdp.Empty{}) }()
	roots := map[cdp.BackendNodeID]realm{}
	var search func(node *cdp.Node, in realm)
	search = func(node *cdp.Node, in realm) {
		if node.ShadowRootType == "closed" {
			roots[node.BackendNodeID] = in
		}
		for _, child := range slices.Concat(node.ShadowRoots, node.Children) {
			search(child, in)
		}
		if inner, read := realms[node.FrameID]; read && node.ContentDocument != nil {
			search(node.ContentDocument, inner)
		}
	}
	search(document.Root, l.tab.main())
	for _, id := range slices.Sorted(maps.Keys(roots)) {
		_ = roots[id].callWithNode(ctx, nil, "adoptRoot", id)
	}
}

// screenshot returns a PNG of the whole page.
func (l *load) screenshot(ctx context.Context) ([]byte, error) {
	b := &batch{ctx: ctx, session: l.tab.target}
	// Exploring may have left the page scrolled, and what is fixed to the window would show there.
	run(b, runtime.Evaluate, runtime.EvaluateParams{Expression: `scrollTo({top: 0, behavior: "instant"})`})
	size := run(b, page.GetLayoutMetrics, cdp.Empty{}).CSSContentSize
	if b.err != nil {
		return nil, b.err
	}
	image := run(b, page.CaptureScreenshot, page.CaptureScreenshotParams{
		CaptureBeyondViewport: new(true),
		Clip: &page.Viewport{
			Width:  float64(l.opts.Viewport.Width),
			Height: min(max(size.Height, float64(l.opts.Viewport.Height)), tallestScreenshot),
			Scale:  1,
		},
	})
	return image.Data, b.err
}
