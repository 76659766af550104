package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/loginseq"
)

// crew is the coordinator's end of one run.
type crew struct {
	cluster *Cluster
	run     string
	// life ends when the crew is closed, or with the cause for which the run cannot go on.
	life context.Context
	end  context.CancelCauseFunc

	// own signs in, and judges whether the login stands. It makes no visit.
	own    *visit.Visitor
	login  *loginseq.Primary
	config string

	board  board
	roll   roll
	ledger ledger
	desk   desk
	// trouble is why the last ticket could not be queued, or nil.
	trouble atomic.Pointer[error]
	// cutOff tells that NATS did not answer in the last beat.
	cutOff atomic.Bool

	// unwanted holds the places of the tickets whose jobs were given up.
	mu       sync.Mutex
	unwanted []uint64

	subscriptions []*nats.Subscription
	calling       sync.WaitGroup
}

// Crew begins a run whose visits the workers make. With it, a Cluster is what [crawl.Source.Via] takes.
func (c *Cluster) Crew(ctx context.Context, opts visit.Options, startURLs []string) (crawl.Crew, error) {
	w := &crew{
		cluster: c, run: rand.Text(),
		board: board{beat: c.beat, jobs: map[uint64]*job{}, paces: map[string]*pace{}},
		roll:  roll{workers: map[string]member{}}, ledger: ledger{origins: map[string]account{}},
	}
	w.life, w.end = c.lifetime(ctx)
	forLogin := opts
	forLogin.Files.OCR = false // only the workers need Tesseract
	var err error
	if w.own, err = visit.New(forLogin, startURLs, fetch.WithLedger(ledgerClient{c, w.run, w.life})); err != nil {
		w.end(err)
		return nil, err
	}
	w.login = loginseq.NewPrimary(w.own.Login())
	packed, err := packConfig(opts, startURLs)
	if err == nil {
		err = w.listen(packed)
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	w.callRoll(call{})
	w.calling.Go(w.keepTime)
	return w, nil
}

func (w *crew) listen(packed []byte) error {
	w.config = hashOf(packed)
	w.desk = desk{Cluster: w.cluster, fail: w.end, transfers: map[exchangeID]*transfer{}, handlers: map[string]handler{
		askConfig: handle(func(string) []byte { return packed }),
		askLogin:  handle(func(loginseq.Version) loginseq.Shared { return w.login.Share() }),
		askClaim:  handle(w.board.claim),
		askTrial:  handle(w.ledger.answer),
		askReport: handle(func(r report) bool {
			w.login.Take(r.Changes) // first, as the next job may need them
			w.board.settle(r)
			return true
		}),
	}}
	for subject, receive := range map[string]nats.MsgHandler{runSubject(w.run, "*"): w.desk.receive, presenceSubject(w.run): w.hear} {
		subscription, err := w.cluster.conn.Subscribe(subject, receive)
		if err != nil {
			return fmt.Errorf("cannot listen to NATS at %s: %w", w.cluster.address, err)
		}
		w.subscriptions = append(w.subscriptions, subscription)
	}
	return nil
}

func (w *crew) callRoll(content call) {
	_ = w.cluster.conn.Publish(rollSubject, w.cluster.greet(w.run, content)) // the next call may get through
}

func (w *crew) hear(msg *nats.Msg) {
	switch g, p, differs, err := readGreeting[presence](w.cluster, msg.Data); {
	case err != nil || g.Run != w.run:
	case differs != "":
		w.roll.noteStranger(differs)
	default:
		w.roll.note(g.Name, p)
		w.board.hear(p)
	}
}

// keepTime counts only the beats in which NATS can be reached, so that its absence is blamed on no worker.
func (w *crew) keepTime() {
	conn := w.cluster.conn
	breaks := conn.Stats().Reconnects
	w.cluster.everyBeat(w.life, func(reachable bool) {
		if w.cutOff.Store(!reachable); !reachable {
			return
		}
		now := conn.Stats().Reconnects
		w.board.review(now != breaks)
		breaks = now
		w.desk.forget()
		w.ledger.age()
		w.roll.next()
		if err := w.roll.hopeless(); err != nil {
			w.end(err)
		}
		w.callRoll(call{})
	})
}

// Close tells the workers to drop the run, and takes its tickets out of the queue. No visit may be running.
func (w *crew) Close() {
	w.end(nil)
	w.calling.Wait()
	for _, subscription := range w.subscriptions {
		_ = subscription.Unsubscribe() // it fails only if the connection is closed
	}
	w.desk.close()
	w.callRoll(call{Over: true})
	w.cluster.dequeue(w.run, w.unwanted)
	w.own.Close()
}

func (w *crew) Session() *loginseq.Session { return w.own.Session() }

// Own returns the visitor that has the run's login, for a look at a page in this process.
func (w *crew) Own() *visit.Visitor { return w.own }

func (w *crew) Logins() int { return w.own.Logins() }

// Concurrency is a quarter more than the workers can take, so that one who finishes a job finds the next.
func (w *crew) Concurrency() int { return w.roll.slots() * 5 / 4 }

func (w *crew) Pace(origin string, interval time.Duration, pausedUntil time.Time) time.Time {
	return w.board.setPace(origin, interval, pausedUntil)
}

func (w *crew) Waiting() string {
	c, trouble, advice := w.cluster, w.trouble.Load(), w.roll.advice()
	switch {
	case w.cutOff.Load():
		return "waiting for NATS at " + c.address + " to come back"
	case trouble != nil:
		return fmt.Sprint("waiting for the queue: ", *trouble)
	case w.roll.slots() == 0 && advice != "":
		if complaint := c.complaint.Load(); complaint != nil && errors.Is(*complaint, nats.ErrPermissionViolation) {
			advice = (*complaint).Error()
		}
		return "waiting for a worker at " + c.address + ": " + advice
	}
	return ""
}

func (w *crew) Visit(ctx context.Context, job visit.Job) (visit.Result, error) {
	job.MayDefer = false // the worker that kept the page would seldom be the one to get its job again
	return w.own.VisitBy(ctx, job, w.attempt)
}

// attempt has a worker make one attempt, and waits for it through the loss of workers and of NATS.
func (w *crew) attempt(ctx context.Context, v visit.Job) (visit.Attempt, error) {
	endTurn, err := w.login.Turn(ctx, v.URL)
	if err != nil {
		return visit.Attempt{}, err
	}
	defer endTurn()
	j := w.board.post(v)
	defer w.board.withdraw(j)
	var places []uint64
	for ctx.Err() == nil && w.life.Err() == nil {
		var retry <-chan time.Time
		if place, err := w.cluster.enqueue(w.run, ticket{Job: j.id, Config: w.config, Login: w.login.Version()}); err == nil {
			w.trouble.Store(nil)
			places = append(places[max(len(places)-ticketBeats/resendBeats, 0):], place) // earlier ones have expired
		} else {
			w.trouble.Store(&err)
			retry = time.After(w.cluster.beat / 2)
		}
		select {
		case r := <-j.done:
			if r.Refusal != "" {
				return visit.Attempt{}, &fetch.Error{Reason: r.Refusal, Err: fetch.ErrCredentialsRefused}
			}
			return r.Attempt, nil
		case <-j.resend:
		case <-retry:
		case <-ctx.Done():
		case <-w.life.Done():
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unwanted = append(w.unwanted, places...)
	return visit.Attempt{}, cmp.Or(ctx.Err(), context.Cause(w.life))
}
