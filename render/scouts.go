package render

import (
	"context"
	"maps"
	"slices"
	"time"
)

// The first pages of a site wait in full for a stream, to learn what it brings. So that the other tabs are not idle
// meanwhile, a page that has heard what several of those scouts have heard may be captured on the guess that no more
// will come. Such a capture counts only if what the scouts learn would have ended its wait as early.

// scout is a page that is waiting for a stream of which nothing is known yet.
type scout struct {
	// page ends when the page has been captured.
	page  context.Context
	call  string
	start time.Time
	// asked is the key of its question, and heard the summary of what it has received.
	asked uint64
	heard shape
}

// guess is a stream that a page did not wait for.
type guess struct {
	// stream is as it was at the time left, when the page stopped waiting.
	stream openRequest
	left   time.Time
	scouts []scout
}

// scoutOrFollow finds the scouts that the page may follow for a stream, or else lists the page as a scout for others.
func (w *watch) scoutOrFollow(r *request) {
	e, d := w.endpoints, r.delivery
	own := scout{page: w.ctx, call: r.endpoint.call, start: r.chain.start, asked: d.question.key(), heard: d.summary()}
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.scouts, func(other *request, s scout) bool { return other == r || s.page.Err() != nil })
	if r.scouts = nil; e.open[own.call] != nil {
		return
	}
	var ahead []scout
	for _, s := range e.scouts {
		if s.call == own.call && s.heard == own.heard && s.start.Before(own.start) && time.Since(s.start) > e.brief() {
			ahead = append(ahead, s)
		}
	}
	if len(ahead) >= lessons && w.mayGuess && !w.unfinished && !d.irregular && !r.connecting {
		r.scouts = ahead
	} else {
		e.scouts[r] = own
	}
}

// guessedDeadline is the deadline that a stream will turn out to have had, if its scouts get nothing more.
func (w *watch) guessedDeadline(r *request) time.Time {
	asked := r.delivery.question.key()
	if asked != 0 && !slices.ContainsFunc(r.scouts, func(s scout) bool { return s.asked != asked }) {
		return r.start
	}
	return earliest(r.chain.start.Add(w.endpoints.full), w.describe(r).after(w.endpoints.brief()))
}

// noteGuess records that the page has stopped waiting for r on the strength of its scouts.
func (w *watch) noteGuess(r *request) {
	// The stream goes on, and what it says from now on is not in the capture.
	stream, soFar := w.describe(r), *r.delivery
	soFar.exchange, stream.delivery = soFar.clone(), &soFar
	w.guesses = append(w.guesses, guess{stream: stream, left: time.Now(), scouts: r.scouts})
}

// Guess is the assumption on which a page was captured early. See [Request.MayGuess].
type Guess struct {
	// Due is about when [Pool.Confirms] can answer.
	Due     time.Time
	streams []guess
}

func (w *watch) guess() *Guess {
	if len(w.guesses) == 0 {
		return nil
	}
	g := &Guess{streams: w.guesses}
	for _, one := range w.guesses {
		for _, s := range one.scouts {
			g.Due = latest(g.Due, s.start.Add(w.endpoints.full))
		}
	}
	return g
}

// Confirms waits for the pages on which a guess depends, and tells whether it was right. If not, the page may lack
// content and must be rendered again.
func (p *Pool) Confirms(ctx context.Context, g *Guess) bool {
	for _, one := range g.streams {
		for _, s := range one.scouts {
			select {
			case <-s.page.Done():
			case <-ctx.Done():
				return false
			}
		}
		overtaken := one.stream.delivery.summary() != one.scouts[0].heard // by a message that came as the wait ended
		if overtaken || p.endpoints.deadline(one.stream).After(one.left) {
			return false
		}
	}
	return true
}
