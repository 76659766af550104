package render

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// adoptWorker installs the agent in a worker that Chrome has paused at its start, and lets w follow it until the page
// ends. w is nil between pages.
func (t *tab) adoptWorker(attached *target.EventAttachedToTarget, w *watch) {
	// chromedp can use only sessions that it opened. The paused one is kept until the second stands.
	resume := func() {
		_, _ = chromedp.Call(t.alive, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: attached.SessionID})
	}
	if w == nil {
		resume()
		return
	}
	id := attached.TargetInfo.TargetID
	ctx, cancel := chromedp.NewContext(t.alive, chromedp.WithTargetID(id), chromedp.WithDetachOnCancel(),
		chromedp.WithListener(func(event any) { w.handle(id, event) }))
	defer cancel()
	defer context.AfterFunc(w.ctx, cancel)()

	err := chromedp.Do(ctx)
	session := chromedp.FromContext(ctx).Target
	if err == nil {
		err = realm{session: session}.evaluate(ctx, nil, t.agent)
	}
	if err == nil {
		_, err = cdp.Call(ctx, session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	}
	resume()
	if err != nil {
		w.workerStarted(id, nil)
		return
	}
	w.workerStarted(id, &realm{session: session})
	<-ctx.Done()
}
