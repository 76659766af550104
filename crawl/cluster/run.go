package cluster

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/loginseq"
)

// Why a worker lets go of a run.
var (
	errOver      = errors.New("the crawl has ended")
	errAbandoned = errors.New("its coordinator has fallen silent")
	errIdle      = errors.New("no job has come for a while")
)

// unfitError is why a worker cannot do a run's jobs, though another might: it may lack Tesseract, say.
type unfitError struct{ error }

// run is a worker's end of one run. It has a visitor of its own, so runs share no cookies and no browser.
type run struct {
	worker *worker
	id     string
	life   context.Context
	end    context.CancelCauseFunc
	visits atomic.Int64

	// These are guarded by the worker's mutex. silence counts the beats without a roll call, and idle those without a job.
	tickets       map[uint64]jetstream.Msg
	silence, idle int

	// preparing is held to fetch the configuration or the login.
	preparing sync.Mutex
	site      string
	visitor   *visit.Visitor
	login     *loginseq.Replica
	// generation is held for reading by each visit, and for writing to take in a new login.
	generation sync.RWMutex
}

// newRun returns a run whose visitor is closed once its life has ended and it has no ticket.
func (w *worker) newRun(id string) *run {
	r := &run{worker: w, id: id, tickets: map[uint64]jetstream.Msg{}}
	r.life, r.end = context.WithCancelCause(w.life)
	w.helping.Go(func() {
		<-r.life.Done()
		w.mu.Lock()
		for len(r.tickets) > 0 {
			w.released.Wait()
		}
		w.mu.Unlock()
		r.close()
	})
	return r
}

func (r *run) close() {
	if r.visitor != nil {
		r.visitor.Close()
	}
	cause := context.Cause(r.life)
	if errors.Is(cause, context.Canceled) {
		cause = errors.New("this worker is stopping")
	}
	if r.site != "" {
		r.worker.log(fmt.Sprintf("Left %s after %d visits: %v.", r.site, r.visits.Load(), cause))
	}
}

// isOver tells that nobody wants the run's jobs any more.
func (r *run) isOver() bool {
	cause := context.Cause(r.life)
	return errors.Is(cause, errOver) || errors.Is(cause, errAbandoned)
}

// do deals with a ticket. Unless it is done with, wait is how long it is to stay in the queue.
func (r *run) do(t ticket) (done bool, wait time.Duration) {
	w, own := r.worker, claim{Job: t.Job, Worker: r.worker.id}
	wait, err := r.visit(t, own)
	if err == nil || r.isOver() {
		return wait == 0, wait
	}
	r.end(unfitError{err}) // which does nothing if the end is what it failed of
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.life), handBackTimeout)
	defer cancel()
	_ = w.ask(ctx, r.id, askReport, report{Claim: own, HandedBack: true}, new(bool)) // else the worker counts as lost
	return false, 0
}

// visit claims a job, makes the attempt and reports it. A claim that is not granted is no error.
func (r *run) visit(t ticket, own claim) (wait time.Duration, err error) {
	if err := r.prepare(t); err != nil {
		return 0, err
	}
	granted, err := r.claim(own)
	if err != nil || !granted.Granted {
		return granted.Wait, err
	}
	outcome := report{Claim: own}
	outcome.Attempt, outcome.Changes, err = r.attempt(granted.Job)
	switch {
	case r.life.Err() != nil: // nothing is known of the page: the cancellation may be what it failed of
		return 0, r.life.Err()
	case errors.Is(err, fetch.ErrCredentialsRefused):
		outcome.Refusal = err.Error()
	case err != nil:
		return 0, err
	}
	r.visits.Add(1)
	return 0, r.worker.ask(r.life, r.id, askReport, outcome, new(bool))
}

// claim asks for a job, and sits out a short wait with the ticket in hand. JetStream sometimes takes ackBeats to return
// a ticket that was put back with a short delay, and the host's next visits would wait for that.
func (r *run) claim(own claim) (grant, error) {
	for w := r.worker; ; {
		var answer grant
		if err := w.ask(r.life, r.id, askClaim, own, &answer); err != nil || answer.Wait == 0 || answer.Wait >= w.beat || w.stopping.Load() {
			return answer, err
		}
		if err := sleep(r.life, answer.Wait); err != nil {
			return grant{}, err
		}
	}
}

// prepare fetches the configuration and the login that a ticket names, unless they are at hand.
func (r *run) prepare(t ticket) error {
	r.preparing.Lock()
	defer r.preparing.Unlock()
	if r.visitor == nil {
		if err := r.configure(t.Config); err != nil {
			return err
		}
	}
	had := r.login.Version()
	if had.Revision >= t.Login.Revision {
		return nil
	}
	var shared loginseq.Shared
	if err := r.worker.ask(r.life, r.id, askLogin, t.Login, &shared); err != nil {
		return err
	}
	if shared.Version.Generation != had.Generation {
		r.generation.Lock()
		defer r.generation.Unlock()
	}
	r.login.Apply(shared)
	return nil
}

func (r *run) configure(hash string) error {
	w := r.worker
	var packed []byte
	if err := w.ask(r.life, r.id, askConfig, hash, &packed); err != nil {
		return err
	}
	c, err := unpackConfig(packed, hash, w.machine)
	if err != nil {
		return err
	}
	r.site = "a source"
	if len(c.Starts) > 0 {
		r.site = scope.Origin(c.Starts[0])
	}
	if r.visitor, err = visit.New(c.Options, c.Starts, c.files(), fetch.WithLedger(ledgerClient{w.Cluster, r.id, r.life})); err != nil {
		return err
	}
	r.login = loginseq.NewReplica(r.visitor.Login())
	w.log("Visiting " + r.site + ".")
	return nil
}

// attempt confines a panic to its page, as the worker's other jobs may be of other sources.
func (r *run) attempt(job visit.Job) (made visit.Attempt, changes loginseq.Changes, err error) {
	r.generation.RLock()
	defer r.generation.RUnlock()
	defer func() {
		if fault := recover(); fault != nil {
			r.worker.log(fmt.Sprintf("A visit to %s crashed: %v %s", scope.Origin(job.URL), fault, debug.Stack()))
			made.Result = visit.Result{Outcome: visit.Failed, Reason: "the visit crashed: see the log of the worker " + r.worker.name}
		}
		changes = r.login.Changes()
	}()
	made, err = r.worker.attempt(r.life, r.visitor, job)
	return made, changes, err
}
