package render

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// adoptWorker installs the agent in a worker that Chrome is holding at its start, and lets w follow it until the page
// ends. w is nil between pages.
func (t *tab) adoptWorker(attached *target.EventAttachedToTarget, w *watch) {
	// chromedp can use only sessions that it opened. Closing the one that holds the worker would set it running.
	release := func() {
		_, _ = chromedp.Call(t.alive, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: attached.SessionID})
	}
	if w == nil {
		release()
		return
	}
	id := attached.TargetInfo.TargetID
	running, paused := context.WithCancel(w.ctx)
	defer paused()
	ctx, cancel := chromedp.NewContext(t.alive, chromedp.WithTargetID(id), chromedp.WithDetachOnCancel(),
		chromedp.WithListener(func(event any) {
			if _, is := event.(*debugger.EventPaused); is {
				paused()
			}
			w.handle(id, event)
		}))
	defer cancel()
	defer context.AfterFunc(w.ctx, cancel)()

	// A worker gets many of its globals only as its first script is about to run, so it is stopped again there.
	b := &batch{ctx: ctx, err: chromedp.Do(ctx)}
	worker := realm{session: chromedp.FromContext(ctx).Target}
	b.session = worker.session
	run(b, debugger.Enable, debugger.EnableParams{})
	run(b, debugger.SetInstrumentationBreakpoint, debugger.SetInstrumentationBreakpointParams{Instrumentation: "beforeScriptExecution"})
	run(b, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	if b.err == nil {
		<-running.Done()
		run(b, runtime.Evaluate, runtime.EvaluateParams{Expression: t.agent})
		run(b, debugger.Disable, cdp.Empty{})
	}
	release()
	if b.err != nil {
		w.workerStarted(id, nil)
		return
	}
	w.workerStarted(id, &worker)
	<-ctx.Done()
}
