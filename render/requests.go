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
	// delivery is what the page and the endpoint have said to each other, by this request and others.
	delivery *delivery
	start    time.Time
	frame    cdp.FrameID
	loader   cdp.LoaderID
	worker   target.ID
	// navigation marks the request for the main frame's document, which is waited for whatever it takes.
	navigation bool
	// chain is the request that this one repeats to no effect, or else itself. A long poll is such a chain.
	chain *request
	// open counts the chain's requests that are under way, and ended is when the last one ended.
	open     int
	ended    time.Time
	answered bool
	// connecting marks a socket whose handshake is under way, and hasBody a request that sends more than its URL.
	connecting, hasBody bool
	// abandoned marks a request that no longer holds the page.
	abandoned bool
	// deadline is the latest that was worked out.
	deadline time.Time
	// scouts, if there are any, let the page guess that the request will bring no more.
	scouts []scout
	// askedAgain is when the page sent a message to an abandoned request, until the page has next settled. vainAsks
	// counts how often in a row that has brought no text.
	askedAgain time.Time
	vainAsks   int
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

// isUnanswered tells whether the page's script is waiting for a first answer.
func (r *request) isUnanswered() bool {
	return r.isData() && !r.isStream() && !r.answered
}

// canSupply tells whether the answer can become text.
func (r *request) canSupply() bool {
	return r.isData() || r.kind == "Script" || r.kind == "Document"
}

// askAgain has an abandoned request hold the page once more, since the page has sent something that it may answer.
func (r *request) askAgain() {
	if r.abandoned && r.isData() && r.askedAgain.IsZero() && r.vainAsks < mostVainAsks {
		r.askedAgain = time.Now()
	}
}

// handleNetwork is called with mu held.
func (w *watch) handleNetwork(from target.ID, event any) {
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		w.requested(from, e)
	case *network.EventWebSocketCreated:
		w.begin(e.RequestID, &request{url: e.URL, kind: "WebSocket", worker: from, connecting: true}, http.MethodGet)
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
	case *network.EventWebSocketFrameSent:
		w.sent(w.requests[e.RequestID], e.Response.PayloadData)
	case *network.EventWebSocketHandshakeResponseReceived:
		if r := w.requests[e.RequestID]; r != nil {
			r.connecting = false
			r.delivery.open()
		}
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
	if e.Type == "Document" {
		delete(w.leaving, e.FrameID)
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
	if e.RedirectResponse != nil && (e.Type == "Fetch" || e.Type == "XHR") {
		w.dataRedirects = note(w.dataRedirects, e.Request.URL)
	}
	w.begin(e.RequestID, &request{
		url: e.Request.URL, kind: e.Type, hasBody: e.Request.HasPostData, frame: e.FrameID, loader: e.LoaderID, worker: from, navigation: navigation,
	}, e.Request.Method)
}

// begin starts to follow a request. After a redirect it is called again with the same id.
func (w *watch) begin(id network.RequestID, r *request, method string) {
	if strings.HasPrefix(r.url, "data:") {
		r.url = "data:"
	}
	r.start, r.endpoint = time.Now(), endpointOf(method, r.url)
	r.delivery = w.supply.from(r.endpoint)
	r.delivery.question.add([]byte(r.url))
	if r.hasBody {
		w.posted(r.delivery)
	}
	if r.chain = w.chains[r.endpoint.call]; r.chain == nil || !r.isData() || (r.chain.open == 0 && r.start.Sub(r.chain.ended) > expectedEnd) {
		r.chain, w.chains[r.endpoint.call] = r, r
	}
	r.chain.open++
	r.abandoned, r.reported = r.chain.abandoned, r.chain.abandoned
	w.requests[id] = r
	w.changed()
}

func (w *watch) answered(e *network.EventResponseReceived) {
	r := w.requests[e.RequestID]
	if r == nil {
		return
	}
	r.answered = true
	status := int(e.Response.Status)
	if status == http.StatusAccepted && strings.HasPrefix(r.endpoint.call, http.MethodGet) {
		w.polling = true
	}
	if status >= http.StatusBadRequest {
		w.fail(r, Failed, status, strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status))))
	} else if e.Response.MimeType == "text/html" && (r.isData() || r.kind == "Script") {
		w.htmlAnswers = note(w.htmlAnswers, r.url)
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

// sent notes that the page has sent a message on r, which may be nil.
func (w *watch) sent(r *request, message []byte) {
	if r == nil {
		return
	}
	r.delivery.question.send(message, r.delivery.heard)
	r.askAgain()
	w.changed()
}

// posted notes that the page has sent an endpoint a body. A library that stands in for a socket gets the answer from a
// long poll or an event stream of the same path.
func (w *watch) posted(to *delivery) {
	to.question.opaque = true
	for _, r := range w.requests {
		if r.delivery == to {
			r.askAgain()
		}
	}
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
		r.chain.open--
		if r.chain.ended = time.Now(); !r.abandoned {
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
