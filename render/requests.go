package render

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/target"
)

// request is one of the page's requests that is under way.
type request struct {
	url      string
	kind     network.ResourceType
	endpoint endpoint
	start    time.Time
	frame    cdp.FrameID
	loader   cdp.LoaderID
	worker   target.ID
	// navigation marks the request for the main frame's document, which is waited for whatever it takes.
	navigation bool
	// abandoned marks a request that no longer holds the page.
	abandoned bool
	// severed is when the proxy was told to end it.
	severed time.Time
	// reported is set once the request is among the page's problems.
	reported bool
}

// isStream tells whether the request is of a kind that is meant to stay open.
func (r *request) isStream() bool {
	return r.kind == "WebSocket" || r.kind == "EventSource"
}

// isData tells whether the page's script reads the answer.
func (r *request) isData() bool {
	return r.isStream() || r.kind == "Fetch" || r.kind == "XHR"
}

// canSupply tells whether the answer can become text.
func (r *request) canSupply() bool {
	return r.isData() || r.kind == "Script" || r.kind == "Document"
}

// handleNetwork is called with mu held.
func (w *watch) handleNetwork(from target.ID, event any) {
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		w.requested(from, e)
	case *network.EventWebSocketCreated:
		w.begin(e.RequestID, &request{url: e.URL, kind: "WebSocket", worker: from}, http.MethodGet)
	case *network.EventResponseReceived:
		w.answered(e)
	case *network.EventDataReceived:
		// A stream of events also reports its comments as data.
		if r := w.requests[e.RequestID]; r != nil && !r.isStream() && e.DataLength > 0 {
			w.delivered(r, nil)
		}
	case *network.EventEventSourceMessageReceived:
		w.delivered(w.requests[e.RequestID], []byte(e.Data))
	case *network.EventWebSocketFrameReceived:
		w.delivered(w.requests[e.RequestID], e.Response.PayloadData)
	case *network.EventWebSocketHandshakeResponseReceived:
		w.changed()
	case *network.EventWebSocketFrameError:
		w.fail(w.requests[e.RequestID], Failed, 0, e.ErrorMessage)
	case *network.EventWebSocketClosed:
		w.end(e.RequestID)
	case *network.EventLoadingFinished:
		w.end(e.RequestID)
	case *network.EventLoadingFailed:
		w.failed(e)
	}
}

func (w *watch) requested(from target.ID, e *network.EventRequestWillBeSent) {
	switch e.Type {
	case "Document", "Script", "Stylesheet", "Fetch", "XHR", "EventSource", "Font", "Image":
	default:
		// Beacons, prefetches and reports cannot change the page. The agent follows the media that could.
		return
	}
	// A worker's own script is announced here and finished in the worker's session, before that is listened to.
	if from == "" && e.LoaderID == "" {
		return
	}
	navigation := e.Type == "Document" && e.FrameID == w.mainFrame
	// Until the page's own document shows, other requests are the previous page's.
	if w.documents == 0 && !navigation {
		return
	}
	w.begin(e.RequestID, &request{url: e.Request.URL, kind: e.Type, frame: e.FrameID, loader: e.LoaderID, worker: from, navigation: navigation}, e.Request.Method)
}

// begin starts to follow a request. After a redirect it is called again with the same id.
func (w *watch) begin(id network.RequestID, r *request, method string) {
	if strings.HasPrefix(r.url, "data:") {
		r.url = "data:"
	}
	r.start, r.endpoint = time.Now(), endpointOf(method, r.url)
	w.requests[id] = r
	w.changed()
}

func (w *watch) answered(e *network.EventResponseReceived) {
	r := w.requests[e.RequestID]
	if r == nil {
		return
	}
	status := int(e.Response.Status)
	if status == http.StatusAccepted && strings.HasPrefix(r.endpoint.call, http.MethodGet) {
		w.polling = true
	}
	if status >= http.StatusBadRequest {
		w.fail(r, Failed, status, strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status))))
	}
	if r.navigation {
		header := http.Header{}
		for name, value := range e.Response.Headers {
			// Chrome joins the values of a repeated header with line breaks.
			header[http.CanonicalHeaderKey(name)] = strings.Split(fmt.Sprint(value), "\n")
		}
		w.answer = document{url: e.Response.URL, mediaType: e.Response.MimeType, status: status, header: header}
	}
}

func (w *watch) failed(e *network.EventLoadingFailed) {
	r := w.requests[e.RequestID]
	switch {
	case r == nil:
	case e.Canceled && r.navigation:
		// A navigation that Chrome drops was a download, or was overtaken by another.
		w.routes = note(w.routes, r.url)
	case e.BlockedReason != "":
		w.fail(r, Blocked, 0, "Chrome's rule: "+string(e.BlockedReason))
	case e.CorsErrorStatus != nil:
		w.fail(r, Failed, 0, "CORS: "+string(e.CorsErrorStatus.CorsError))
	case !e.Canceled:
		w.fail(r, Failed, 0, e.ErrorText)
	}
	w.end(e.RequestID)
}

// fail reports a problem with r, which may be nil. If the proxy refused the request, its reason replaces Chrome's.
func (w *watch) fail(r *request, kind ProblemKind, status int, reason string) {
	if r == nil || r.reported {
		return
	}
	r.reported = true
	if refusal := w.proxy.refusal(r.url); refusal != "" {
		status, reason = 0, refusal
		if refusal == blockedReason {
			kind = Blocked
		}
	}
	w.problems = note(w.problems, Problem{Kind: kind, URL: r.url, Data: r.canSupply() && !r.isStream(), Status: status, Reason: reason})
}

// delivered notes that data has arrived for r, which may be nil. message is nil unless the data is known.
func (w *watch) delivered(r *request, message []byte) {
	if r != nil && r.canSupply() && (!r.reported || r.abandoned) {
		w.progress = w.supply.arrived(r, message, w.changes) || w.progress
		w.changed()
	}
}

func (w *watch) end(id network.RequestID) {
	if r := w.requests[id]; r != nil {
		delete(w.requests, id)
		if !r.abandoned {
			w.mark(r.start, strings.ToLower(string(r.kind)), r.url)
		}
		w.changed()
	}
}

// forget stops following the requests that are gone.
func (w *watch) forget(gone func(*request) bool) {
	for id, r := range w.requests {
		if gone(r) {
			delete(w.requests, id)
		}
	}
	w.changed()
}

// traffic is the state of the page's requests at one moment.
type traffic struct {
	// holding counts the requests that are still waited for.
	holding int
	// changes and polling are the watch's.
	changes int
	polling bool
	// loadingUntil is when the newest request that is expected to end soon stops being so.
	loadingUntil time.Time
	// deadline is when the first holding request is given up.
	deadline time.Time
}

// expectedEnd is how long a request is waited for before the realms are asked what the other requests brought.
const expectedEnd = 200 * time.Millisecond

// traffic gives up the requests whose time is over, and describes the rest.
func (w *watch) traffic() traffic {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	state := traffic{deadline: now.Add(time.Hour)}
	for _, r := range w.requests {
		if !r.abandoned && !now.Before(w.deadline(r)) {
			w.abandon(r, now)
		}
		deadline := w.deadline(r)
		if !now.Before(deadline) {
			continue
		}
		if deadline.Before(state.deadline) {
			state.deadline = deadline
		}
		state.holding++
		if until := r.start.Add(expectedEnd); !r.isStream() && until.After(state.loadingUntil) {
			state.loadingUntil = until
		}
	}
	state.changes, state.polling = w.changes, w.polling
	return state
}

// deadline returns when r stops holding the page.
func (w *watch) deadline(r *request) time.Time {
	switch {
	case r.navigation:
		return r.start.Add(time.Hour)
	case r.abandoned:
		// One that was severed holds until the page has learnt of its end.
		return r.severed.Add(time.Second)
	}
	heard, _ := w.supply.heard(r.endpoint)
	return w.endpoints.deadline(r.endpoint, r.start, heard)
}

func (w *watch) abandon(r *request, now time.Time) {
	r.abandoned = true
	_, gap := w.supply.heard(r.endpoint)
	waited := now.Sub(r.start)
	w.endpoints.outwaited(r.endpoint, waited, gap)
	reason := fmt.Sprintf("still open after %v", waited.Round(100*time.Millisecond))
	w.fail(r, LeftOpen, 0, reason)
	w.mark(r.start, strings.ToLower(string(r.kind)), r.url+" ("+reason+")")
	if !r.isData() {
		// A script, style, image or frame that hangs would keep the document from being parsed or loaded.
		w.proxy.sever(r.url)
		r.severed = now
	}
	w.changed()
}
