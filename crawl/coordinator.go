package crawl

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// tick is how often progress is reported, and the longest that a finished page waits for the writer.
const tick = 250 * time.Millisecond

// maxSitemapVisits bounds memory: each of a host's sitemaps can hold 50,000 URLs until they are committed.
const maxSitemapVisits = 2

// lastStage is above every stage of the queue.
const lastStage storage.Stage = math.MaxInt

// coordinator is the state of a run. It belongs to the goroutine that called Run.
type coordinator struct {
	source Source
	rules  *scope.Rules
	// fingerprint identifies the settings that affect what is read from a page.
	fingerprint string
	// pins tells, by a URL's key, whether the user added it or removed it.
	pins     map[string]bool
	run      *storage.Run
	visitor  Visitor
	progress func(Progress)

	// site holds the roots of the start URLs that turned out to be pages. It only grows.
	site scope.Site
	// admitted remembers recent URLs, so that the links that every page repeats do not reach the database.
	admitted map[key]bool
	hosts    map[string]*host
	// turns are the hosts that have work, in the order in which they are offered a worker.
	turns []*host
	// answered tells that some server has answered in this run.
	answered bool
	// stage is the part of the queue that is being worked through.
	stage storage.Stage
	// indexed counts the pages towards Limits.MaxPages.
	indexed int

	// Of the goroutines that are hired, as many as workers may be active.
	hired, workers, active int
	working                sync.WaitGroup
	tasks                  chan task
	visited                chan task

	pending batch
	// committing is the batch that the writer has, if any.
	committing *batch
	committed  chan commitResult
	commitErr  error
	counts     storage.Counts

	// started tells that the run could read something, and verdict is what its end did.
	started bool
	verdict storage.Verdict
	// unswept names the lead whose outage kept the run from sweeping, if there is one.
	unswept []Problem
}

// key identifies a URL in the frontier.
type key struct {
	url     string
	sitemap bool
}

func keyOf(t storage.Target) key { return key{t.URL, t.Role.IsSitemap()} }

// task is a visit on its way to a worker and back.
type task struct {
	host *host
	// entry is zero for robots.txt and for a probe.
	entry entry
	probe bool
	job   visit.Job
	began time.Time

	result visit.Result
	err    error
}

func newCoordinator(source Source, rules *scope.Rules, run *storage.Run, v Visitor, progress func(Progress)) *coordinator {
	if progress == nil {
		progress = func(Progress) {}
	}
	return &coordinator{
		source: source, rules: rules, fingerprint: source.Fingerprint(), pins: map[string]bool{},
		run: run, visitor: v, progress: progress,
		site: run.Site, admitted: map[key]bool{}, hosts: map[string]*host{},
		workers: max(v.Concurrency(), 1), committed: make(chan commitResult, 1),
	}
}

// drainUpTo works through the queue, a stage at a time, until only later stages than last are left.
func (c *coordinator) drainUpTo(ctx context.Context, last storage.Stage) error {
	for {
		stage, origins, err := c.run.NextStage(ctx)
		if err != nil || len(origins) == 0 || stage > last {
			return err
		}
		c.stage = stage
		for _, origin := range origins {
			c.wake(c.host(origin))
		}
		if err := c.drain(ctx); err != nil {
			return err
		}
	}
}

// drain visits URLs until the stage is empty. However it ends, the workers have stopped and what they finished is
// committed.
func (c *coordinator) drain(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.tasks, c.visited, c.hired = make(chan task, c.workers), make(chan task, c.workers), 0
	c.hire(ctx)

	err := c.loop(ctx)

	cancel()
	close(c.tasks)
	for c.active > 0 {
		_ = c.receive(<-c.visited) // a visit that was cut short stays in the queue
	}
	c.working.Wait()
	err = cmp.Or(c.flush(ctx), err)
	c.report()
	return err
}

func (c *coordinator) loop(ctx context.Context) error {
	ticker, alarm := time.NewTicker(tick), time.NewTimer(0)
	defer ticker.Stop()
	defer alarm.Stop()
	for ctx.Err() == nil {
		next, err := c.dispatch(ctx)
		if err != nil || len(c.turns) == 0 && c.committing == nil && len(c.pending.Visits) == 0 {
			return cmp.Or(ctx.Err(), err)
		}
		if c.commitIsUrgent() {
			c.startCommit(ctx)
			continue // the batch may have been what held the workers back
		}
		if alarm.Stop(); !next.IsZero() {
			alarm.Reset(time.Until(next))
		}

		select {
		case task := <-c.visited:
			err = c.receive(task)
		case result := <-c.committed:
			err = c.endCommit(result)
		case <-ticker.C:
			c.hire(ctx)
			c.startCommit(ctx)
			c.report()
		case <-alarm.C:
		case <-ctx.Done():
		}
		if err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return ctx.Err()
}

// dispatch offers the free workers to the hosts in turn, until none can use one. It returns the earliest time at which
// a host that only waits for the clock can go on, or zero.
func (c *coordinator) dispatch(ctx context.Context) (next time.Time, err error) {
	now := time.Now()
	for refused := 0; refused < len(c.turns) && c.active < c.workers && !c.pending.overfull(); {
		h := c.turns[0]
		if err := h.refill(ctx, c.run, c.stage, now, max(readAhead/len(c.turns), c.workers)); err != nil {
			return time.Time{}, err
		}
		c.turns = c.turns[1:]
		if h.inTurns = h.hasWork(); !h.inTurns {
			continue
		}
		c.turns = append(c.turns, h)
		if c.advance(h, now) {
			refused = 0
			continue
		}
		refused++
		if at := h.waitsUntil(); at.After(now) && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	return next, nil
}

// advance takes one step with the host's next URL, if it can.
func (c *coordinator) advance(h *host, now time.Time) bool {
	if len(h.ready) == 0 {
		return false
	}
	e := c.screen(h.ready[0])
	if c.settleUnvisited(h, e, now) {
		h.ready = h.ready[1:]
		return true
	}
	if !now.Before(h.nextVisit) {
		c.tellPace(h)
	}
	if now.Before(h.nextVisit) || h.active >= c.share(h, e.Role) || c.limitReached(h, e.Role, c.active, h.active) != "" {
		return false
	}

	next := task{host: h, began: now}
	switch {
	case h.rules == nil:
		next.job = visit.RobotsJob(h.origin)
	case h.breaker.tripped():
		next.probe, next.job = true, visit.Job{URL: c.probeURL(h), Kind: visit.KindPage, Site: c.site}
	default:
		h.ready, h.nextVisit = h.ready[1:], now.Add(h.interval())
		next.entry, next.job = e, c.jobFor(e, now)
		next.job.MayDefer = c.mayDefer(h, e)
	}
	h.active++
	c.active++
	c.tasks <- next
	return true
}

// share is how many visits a host may have under way, counting a new one in the given role. Hosts get equal parts of
// the workers, so that a slow one cannot take them all.
func (c *coordinator) share(h *host, role storage.Role) int {
	share := max(c.workers/len(c.turns), 1)
	switch {
	case h.rules == nil, h.breaker.tripped():
		return 1 // robots.txt, or a probe
	case role.IsSitemap():
		return min(share, maxSitemapVisits)
	}
	return share
}

// jobFor returns the job that reads a URL.
func (c *coordinator) jobFor(e entry, now time.Time) visit.Job {
	return visit.Job{
		URL: e.URL, Kind: c.kindOf(e.Target), Site: c.site, Metadata: e.Metadata,
		Validators: c.validators(e, now), FilesOnly: c.filesOnly(e), Chosen: e.added && len(e.Redirects) == 0,
	}
}

func (c *coordinator) kindOf(target storage.Target) visit.Kind {
	switch role := target.Role; {
	case c.source.givesAsSitemap(target):
		return visit.KindGivenSitemap
	case role == storage.RoleStart:
		return visit.KindStart
	case role.IsSitemap():
		return visit.KindSitemap
	}
	return visit.KindPage
}

// hire gives the drain as many workers as the visitor can now use.
func (c *coordinator) hire(ctx context.Context) {
	for c.workers = max(c.visitor.Concurrency(), 1); c.hired < c.workers; c.hired++ {
		c.working.Go(func() { work(ctx, c.visitor, c.tasks, c.visited) })
	}
}

func work(ctx context.Context, v Visitor, tasks <-chan task, visited chan<- task) {
	for t := range tasks {
		t.result, t.err = v.Visit(ctx, t.job)
		if t.err == nil && (t.result.Outcome == visit.Failed || t.result.Partial) {
			t.err = ctx.Err() // the cancellation may be the cause, and then nothing is known of the page
		}
		visited <- t
	}
}

// receive takes a task back from a worker. An error ends the run.
func (c *coordinator) receive(t task) error {
	t.host.active--
	c.active--
	if t.err != nil {
		return fmt.Errorf("the crawl stopped, and the index keeps its pages: %w", t.err)
	}
	c.notePrivacy(t.result)
	c.answered = c.answered || t.result.Status != 0
	if t.result.Outcome == visit.Deferred {
		c.requeue(t, t.result.RetryAfter)
		return nil
	}
	t.host.adapt(t.result, t.began, time.Now())
	switch {
	case t.job.Kind == visit.KindRobots:
		c.settleRobots(t)
	case t.probe:
		c.settleProbe(t)
	default:
		t.host.breaker.note(t)
		if !c.retry(t) {
			c.settle(t.entry, t.result)
		}
	}
	c.tellPace(t.host)
	return nil
}
