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
	wanted, unwanted := context.WithCancel(t.alive)
	defer unwanted()
	defer context.AfterFunc(w.ctx, unwanted)()
	running, paused := context.WithCancel(wanted)
	defer paused()
	session, cancel := chromedp.NewContext(t.ctx, chromedp.WithTargetID(id), chromedp.WithDetachOnCancel(),
		chromedp.WithListener(func(event any) {
			if _, is := event.(*debugger.EventPaused); is {
				paused()
			}
			w.handle(id, event)
		}))
	defer cancel()
	defer detach(session)
	keep := context.AfterFunc(wanted, cancel)
	b := &batch{ctx: wanted, err: chromedp.Do(session)}
	keep()
	worker := realm{session: chromedp.FromContext(session).Target}
	b.session = worker.session

	// A worker gets many of its globals only as its first script is about to run, so it is stopped again there.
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
	<-wanted.Done()
}
