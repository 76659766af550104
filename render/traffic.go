package render

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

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

const (
	// expectedEnd is how long a request is waited for before the realms are asked what the other requests brought.
	expectedEnd = 200 * time.Millisecond
	// mostVainAsks is how many messages in a row to an abandoned request are waited for though they bring no text.
	mostVainAsks = 2
)

// review brings the page's requests up to date with the time and with what other pages have learnt, and describes those
// that still hold the page.
func (w *watch) review() traffic {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	state := traffic{deadline: now.Add(time.Hour)}
	for _, r := range w.requests {
		switch {
		case r.abandoned:
		case r.isStream():
			w.scoutOrFollow(r)
		case !r.isData() && !now.Before(w.deadline(r)):
			// A request for data is only excused here, since the page may yet show that it needs it.
			w.abandon(r, now)
		}
		deadline := w.deadline(r)
		if r.deadline = deadline; !now.Before(deadline) {
			continue
		}
		state.deadline = earliest(state.deadline, deadline)
		state.holding++
		if until := r.start.Add(expectedEnd); !r.isStream() && until.After(state.loadingUntil) {
			state.loadingUntil = until
		}
	}
	for _, asked := range w.leaving {
		// Nothing tells of a navigation that is cancelled or refused.
		if deadline := asked.Add(time.Second); now.Before(deadline) {
			state.holding++
			state.deadline = earliest(state.deadline, deadline)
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
	case !r.askedAgain.IsZero():
		return w.replyDeadline(r)
	case r.abandoned:
		// One that was severed holds until the page has learnt of its end.
		return r.severed.Add(time.Second)
	case r.scouts != nil:
		return w.guessedDeadline(r)
	}
	return w.endpoints.deadline(w.describe(r))
}

func (w *watch) describe(r *request) openRequest {
	return openRequest{
		endpoint: r.endpoint, start: r.chain.start, delivery: r.delivery,
		stream: r.isStream(), connecting: r.connecting, unanswered: r.isUnanswered(), unfinished: w.unfinished,
	}
}

// replyDeadline is the deadline of a stream that the page has used again after it had settled, as a list does that loads
// its next rows when it is scrolled.
func (w *watch) replyDeadline(r *request) time.Time {
	if w.unfinished {
		return r.askedAgain.Add(w.endpoints.full / 2)
	}
	deadline := r.askedAgain.Add(w.endpoints.brief())
	if heard := r.delivery.heard; heard.After(r.askedAgain) {
		return earliest(deadline, heard.Add(expectedEnd))
	}
	return deadline
}

// giveUp abandons the requests that are open when the page has settled.
func (w *watch) giveUp() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range w.requests {
		switch {
		case !r.abandoned && !r.deadline.IsZero():
			w.abandon(r, r.deadline)
		case r.askedAgain.IsZero():
		case r.delivery.heard.After(r.askedAgain):
			r.vainAsks = 0
		default:
			r.vainAsks++
		}
		r.askedAgain = time.Time{}
	}
}

func (w *watch) abandon(r *request, now time.Time) {
	r.abandoned, r.chain.abandoned = true, true
	w.leftUnanswered = w.leftUnanswered || r.isUnanswered()
	waited := now.Sub(r.chain.start)
	if r.scouts != nil {
		w.noteGuess(r)
	} else {
		w.teach(r, waited)
	}
	r.delivery.givenUp = true
	reason := fmt.Sprintf("still open after %v", waited.Round(100*time.Millisecond))
	status := 0
	if r.answered {
		status = http.StatusOK
	}
	w.fail(r, LeftOpen, status, reason)
	w.mark(r.start, strings.ToLower(string(r.kind)), r.url+" ("+reason+")")
	if !r.isData() {
		// A script, style, image or frame that hangs would keep the document from being parsed or loaded.
		w.proxy.sever(r.url)
		r.severed = now
	}
	w.changed()
}

// teach tells the site's memory what came of a wait. Other pages act on that at once, while this one may have much
// exploring left to do.
func (w *watch) teach(r *request, waited time.Duration) {
	d := r.delivery
	if d.seemsToSupply() {
		w.endpoints.supplied(r.endpoint, d.certain)
	}
	w.endpoints.outwaited(r.endpoint, waited, d.gap)
	if !d.givenUp {
		w.endpoints.exchanged(r.endpoint, &d.exchange)
	}
}
