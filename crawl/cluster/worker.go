package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/render"
)

// mostRefusals bounds what a worker remembers of the coordinators that it has said it cannot work for.
const mostRefusals = 100

// worker takes tickets from the queue, for any number of runs.
type worker struct {
	*Cluster
	id      string
	machine render.Options
	log     func(line string)
	// attempt is how a visitor is made to try a job.
	attempt func(context.Context, *visit.Visitor, visit.Job) (visit.Attempt, error)

	// slots holds a token for each ticket that is in hand or asked for.
	slots    chan struct{}
	stopping atomic.Bool
	// life ends when the jobs that are left are to be handed back.
	life context.Context
	// serving counts the tickets in hand, and helping the other goroutines.
	serving, helping sync.WaitGroup

	mu      sync.Mutex
	runs    map[string]*run
	refused map[string]bool
	// released is signalled when a run has one ticket fewer.
	released sync.Cond
}

// Work makes visits for any coordinator with the same key and version, until ctx ends. It then takes a few seconds to
// finish its jobs, hands back the rest, and returns nil. It returns an error at once if Chrome cannot be started.
//
// Of machine, only the settings count that belong to this machine: Chrome, Tabs, Visible, DevTools and Slow. log is told
// in one line when something happens. Lines may quote other machines and sites, and come from any goroutine.
func (c *Cluster) Work(ctx context.Context, machine render.Options, log func(line string)) error {
	w, err := c.newWorker(machine, log)
	if err != nil {
		return err
	}
	if err = tryChrome(ctx, machine); err == nil {
		err = w.work(ctx)
	}
	if errors.Is(err, context.Canceled) { // it was stopped while it began
		return nil
	}
	return err
}

func tryChrome(ctx context.Context, machine render.Options) error {
	pool, err := render.NewPool(portable(visit.DefaultOptions(), machine).Browser, nil, nil)
	if err != nil {
		return err
	}
	defer pool.Close()
	_, err = pool.Version(ctx)
	return err
}

func (c *Cluster) newWorker(machine render.Options, log func(string)) (*worker, error) {
	sample, err := visit.New(portable(visit.DefaultOptions(), machine), nil)
	if err != nil {
		return nil, err
	}
	defer sample.Close()
	w := &worker{
		Cluster: c, id: rand.Text(), machine: machine, log: log,
		attempt: func(ctx context.Context, v *visit.Visitor, job visit.Job) (visit.Attempt, error) {
			return v.Attempt(ctx, job)
		},
		slots: make(chan struct{}, sample.Concurrency()), runs: map[string]*run{}, refused: map[string]bool{},
	}
	w.released.L = &w.mu
	return w, nil
}

func (w *worker) work(ctx context.Context) error {
	consumer, err := w.openConsumer(ctx)
	if err != nil {
		return err
	}
	life, handBack := w.lifetime(context.WithoutCancel(ctx))
	defer handBack(nil)
	w.life = life
	calls, err := w.conn.Subscribe(rollSubject, w.answerRoll)
	if err != nil {
		return err
	}
	w.log(fmt.Sprintf("Taking up to %d visits at once from NATS at %s, as %s.", cap(w.slots), w.address, w.name))
	w.helping.Go(w.keepTime)

	taking, stop := w.lifetime(ctx)
	defer stop(nil)
	w.take(taking, consumer)
	w.stopping.Store(true)

	grace := time.AfterFunc(w.beats(graceBeats), func() { handBack(nil) })
	w.serving.Wait()
	grace.Stop()
	handBack(nil)
	w.helping.Wait()
	_ = calls.Unsubscribe() // it fails only if the connection is closed
	return context.Cause(w.closed)
}

// take asks for as many tickets as there are free slots, so that none waits here while another worker is idle.
func (w *worker) take(ctx context.Context, consumer jetstream.Consumer) {
	checked := time.Now()
	for {
		wanted := w.reserve(ctx)
		if wanted == 0 {
			return
		}
		got := 0
		batch, err := consumer.Fetch(wanted, jetstream.FetchMaxWait(w.beat/2))
		if err == nil {
			for msg := range batch.Messages() {
				got++
				w.serving.Go(func() {
					w.serve(msg)
					<-w.slots
				})
			}
			err = batch.Error()
		}
		for range wanted - got {
			<-w.slots
		}
		// A server that has come back without the consumer may not say so.
		if err != nil || got == 0 && time.Since(checked) > w.beats(progressBeats) {
			if again, err := w.openConsumer(ctx); err == nil {
				consumer = again
			} else if ctx.Err() == nil && w.conn.IsConnected() {
				w.complaint.Store(&err)
			}
			checked = time.Now()
		}
		if err != nil {
			_ = sleep(ctx, w.beat/4) // reserve notices the end
		}
	}
}

// reserve waits for a free slot, and takes all that there are. It returns 0 once ctx has ended.
func (w *worker) reserve(ctx context.Context) (n int) {
	select {
	case w.slots <- struct{}{}:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return 0
	}
	for n = 1; ; n++ {
		select {
		case w.slots <- struct{}{}:
		default:
			return n
		}
	}
}

// serve deals with one ticket. If JetStream is not told how that ended, it only delivers the ticket again.
func (w *worker) serve(msg jetstream.Msg) {
	var t ticket
	if w.openValue(msg.Subject(), msg.Data(), &t) != nil {
		_ = msg.Ack() // no coordinator made it
		return
	}
	r, held := w.hold(msg.Subject()[strings.LastIndexByte(msg.Subject(), '.')+1:], t.Job, msg)
	switch {
	case held:
		done, wait := r.do(t)
		w.release(r, t.Job)
		if done {
			_ = msg.Ack()
		} else {
			_ = msg.NakWithDelay(wait)
		}
	case r.isOver():
		_ = msg.Ack()
	case r.life.Err() != nil:
		// The ticket is for another worker at once. The slot rests, or this one would be sent the ticket over and over.
		_ = msg.Nak()
		_ = sleep(w.life, w.beat)
	default: // another ticket of the job is in hand
		_ = msg.NakWithDelay(w.beat)
	}
}

// hold returns a job's run, and notes that the job is in hand unless it already is or the run has ended.
func (w *worker) hold(id string, job uint64, msg jetstream.Msg) (r *run, held bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if r = w.runs[id]; r == nil {
		r = w.newRun(id)
		w.runs[id] = r
	}
	if r.tickets[job] != nil || r.life.Err() != nil {
		return r, false
	}
	r.tickets[job], r.idle = msg, 0
	return r, true
}

func (w *worker) release(r *run, job uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(r.tickets, job)
	w.released.Broadcast()
}

func (w *worker) answerRoll(msg *nats.Msg) {
	g, heard, differs, err := readGreeting[call](w.Cluster, msg.Data)
	if err != nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	present := presence{Worker: w.id}
	if !w.stopping.Load() {
		present.Slots = cap(w.slots)
	}
	switch r := w.runs[g.Run]; {
	case differs != "":
		if !w.refused[differs] && len(w.refused) < mostRefusals {
			w.refused[differs] = true
			w.log("Refusing the jobs of a coordinator: " + differs + ".")
		}
	case r == nil:
	case heard.Over:
		r.end(errOver)
	case errors.Is(context.Cause(r.life), errAbandoned):
		delete(w.runs, g.Run) // its coordinator is back
		present.Dropped = true
	default:
		r.silence, present.Jobs = 0, slices.Collect(maps.Keys(r.tickets))
		if unfit, ok := errors.AsType[unfitError](context.Cause(r.life)); ok {
			present.Slots, present.Unfit = 0, unfit.Error()
		}
	}
	if !heard.Over {
		_ = w.conn.Publish(presenceSubject(g.Run), w.greet(g.Run, present)) // the next answer may get through
	}
}

// keepTime counts only the beats in which NATS can be reached, so that its absence is blamed on no coordinator.
func (w *worker) keepTime() {
	beats, wasConnected, complained := 0, true, ""
	w.everyBeat(w.life, func(connected bool) {
		if complaint := w.complaint.Load(); complaint != nil && (*complaint).Error() != complained {
			complained = (*complaint).Error()
			w.log("NATS reports: " + complained)
		}
		if connected && !wasConnected {
			w.log("NATS is back.")
		} else if wasConnected && !connected {
			w.log("Waiting for NATS at " + w.address + " to come back.")
		}
		if wasConnected = connected; connected {
			beats++
			w.review(beats%progressBeats == 0)
		}
	})
}

// review ends the runs that are idle or have lost their coordinator. One that has ended is remembered for as long as the
// queue may hold its tickets. If the worker was unfit for it, it then has another try.
func (w *worker) review(showProgress bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, r := range w.runs {
		if r.silence++; r.silence > abandonBeats {
			r.end(errAbandoned)
		}
		if len(r.tickets) == 0 {
			r.idle++
		}
		if r.idle > idleBeats {
			r.end(errIdle)
			delete(w.runs, id)
		}
		for _, msg := range r.tickets {
			if showProgress {
				_ = msg.InProgress() // at worst the ticket comes again
			}
		}
	}
}
