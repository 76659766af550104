// Package scheduler looks after the sources of rendex serve: which there are, who may search them, and when they are
// crawled. What must outlive a restart is read from the index, so runs of rendex crawl count as its own do.
package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

// Each run, and each page that is read by itself, may have a Chrome.
const (
	// mostUnattended is the number of runs at which the schedules wait. A person may start more, up to mostRuns.
	mostUnattended = 2
	mostRuns       = 4
	// mostPages is how many single pages are read at once, of all sources. Further ones wait.
	mostPages = 4
)

// Scheduler runs the crawls of one index. It is safe for concurrent use.
type Scheduler struct {
	db     *storage.DB
	config *configs.Config
	crawl  crawl.RunFunc
	log    *slog.Logger
	now    func() time.Time
	// audiences has that of each source in the file, or nil.
	audiences map[string]*crawl.Audience

	// ended wakes [Scheduler.Keep] when a run ends.
	ended chan struct{}
	runs  sync.WaitGroup
	// pages has a place for each single page that is being read.
	pages *semaphore.Weighted

	mu     sync.Mutex
	lanes  map[string]*lane
	closed bool
}

// lane is what is known of a source beyond the index.
type lane struct {
	desk *crawl.Desk
	// page is held for a single page, so that a source's waiting pages take none of the places in Scheduler.pages.
	page *semaphore.Weighted

	// The rest belongs to whoever holds Scheduler.mu.
	run *run
	// resume is the mode of a run that was found interrupted at the start, until the source is next crawled.
	resume crawl.Mode
	// failure is why the last run could not begin, and failedAt is when that last happened in each mode.
	failure  string
	failedAt map[crawl.Mode]time.Time
	// busyUntil holds the schedule back after another command was found to be using the source.
	busyUntil time.Time
}

// run is a crawl that is under way.
type run struct {
	account  account
	progress Progress
	stop     context.CancelCauseFunc
	done     chan struct{}
}

// ConflictError is a request that the state of its source does not allow.
type ConflictError struct{ error }

func conflict(format string, args ...any) error { return ConflictError{fmt.Errorf(format, args...)} }

// New returns a Scheduler that crawls by calling run. The configuration must have passed [Check]. The caller must Close it.
func New(ctx context.Context, db *storage.DB, config *configs.Config, run crawl.RunFunc, log *slog.Logger) (*Scheduler, error) {
	s := &Scheduler{
		db: db, config: config, crawl: run, log: log, now: time.Now, ended: make(chan struct{}, 1), lanes: map[string]*lane{},
		audiences: map[string]*crawl.Audience{}, pages: semaphore.NewWeighted(mostPages),
	}
	sources, err := s.sources(ctx)
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		if source.listed {
			s.audiences[source.Name] = source.Audience
		}
		// A limit that is later taken out of the file must not open the source.
		if source.listed && source.Audience != nil && !source.Audience.Everyone && source.private != crawl.ReasonAudience {
			if err := db.MarkPrivate(ctx, source.Name, crawl.ReasonAudience); err != nil {
				return nil, err
			}
		}
		last, err := s.lastRun(ctx, source.Name)
		if err != nil {
			return nil, err
		}
		if last != nil && last.State == storage.RunInterrupted {
			s.lane(source.Name).resume = crawl.Mode(last.Mode)
		}
	}
	return s, nil
}

// Close interrupts the runs, and waits until they have committed their work.
func (s *Scheduler) Close() {
	s.mu.Lock()
	s.closed = true
	for _, r := range s.running() {
		r.stop(nil)
	}
	s.mu.Unlock()
	s.runs.Wait()
}

func (s *Scheduler) lane(name string) *lane {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lanes[name] == nil {
		s.lanes[name] = &lane{desk: crawl.NewDesk(s.db), page: semaphore.NewWeighted(1), failedAt: map[crawl.Mode]time.Time{}}
	}
	return s.lanes[name]
}

// running returns the runs that are under way. The caller holds s.mu.
func (s *Scheduler) running() (runs []*run) {
	for _, l := range s.lanes {
		if l.run != nil {
			runs = append(runs, l.run)
		}
	}
	return runs
}

// Start begins a run for a person, also of a source that is paused. An empty mode is the source's own.
func (s *Scheduler) Start(ctx context.Context, name string, mode crawl.Mode, allowDeletions bool) (Status, error) {
	source, err := s.source(ctx, name)
	if err != nil {
		return Status{}, err
	}
	switch status, err := s.status(ctx, source); {
	case err != nil:
		return Status{}, err
	case status.State == RunningElsewhere:
		return Status{}, conflict("another command is crawling %q: wait for it to end", source.Name)
	}
	settings, err := s.settings(ctx, source)
	if err != nil {
		return Status{}, err
	}
	if settings.Updates.Mode, err = crawl.ParseMode(string(cmp.Or(mode, settings.Updates.Mode))); err != nil {
		return Status{}, err
	}
	settings.Updates.AllowDeletions = settings.Updates.AllowDeletions || allowDeletions
	if err := s.launch(source, settings); err != nil {
		return Status{}, err
	}
	return s.status(ctx, source)
}

// Stop ends a source's run, and waits for that. The run is not resumed until the source's next turn.
func (s *Scheduler) Stop(ctx context.Context, name string) (Status, error) {
	source, err := s.source(ctx, name)
	if err != nil {
		return Status{}, err
	}
	l := s.lane(source.Name)
	s.mu.Lock()
	r := l.run
	s.mu.Unlock()
	if r == nil {
		return Status{}, conflict("the server is not crawling %q, so it has nothing to stop", source.Name)
	}
	r.stop(crawl.ErrStopped)
	select {
	case <-r.done:
		return s.status(ctx, source)
	case <-ctx.Done():
		return Status{}, ctx.Err()
	}
}

// launch begins a run, which lasts until it is done or stopped, whatever becomes of the request for it.
func (s *Scheduler) launch(source source, settings crawl.Source) error {
	l := s.lane(source.Name)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return conflict("the server is shutting down")
	case l.run != nil:
		return conflict("%q is already being crawled: wait for that run, or stop it", source.Name)
	case len(s.running()) >= mostRuns:
		return conflict("%d runs are under way, which is the limit: wait for one to end, or stop one", mostRuns)
	}
	ctx, stop := context.WithCancelCause(context.Background())
	r := &run{account: source.account(), stop: stop, done: make(chan struct{})}
	r.progress = Progress{Mode: settings.Updates.Mode, StartedAt: time.Now().UTC().Truncate(time.Millisecond)}
	l.run, l.resume, l.failure = r, "", ""
	s.runs.Go(func() {
		defer stop(nil)
		s.perform(ctx, l, r, settings)
	})
	return nil
}

func (s *Scheduler) perform(ctx context.Context, l *lane, r *run, settings crawl.Source) {
	mode := r.progress.Mode
	log := s.log.With("source", settings.Name, "mode", mode)
	log.Info("run started")
	before := s.lastEnding(ctx, settings.Name)
	summary, err := l.desk.Run(ctx, s.crawl, settings, func(p crawl.Progress) {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.progress.take(p)
	})
	switch {
	case err == nil:
		log.Info("run finished", "indexed", summary.Indexed, "failed", summary.Failed, "updated", summary.Updated,
			"removed", summary.Removed, "elapsed", summary.Elapsed.Round(time.Millisecond))
		if source, err := s.source(ctx, settings.Name); err == nil {
			if _, private := source.audience(); private != "" {
				log.Warn("only the administrator can search the source until it is given an audience", "reason", private)
			}
		}
	case crawl.IsRefusal(err):
		log.Error("credentials refused: the schedule is paused until a run is started by hand", "error", err)
	case errors.Is(context.Cause(ctx), crawl.ErrStopped):
		log.Info("run stopped", "done", summary.Done(), "queued", summary.Queued)
	case ctx.Err() != nil:
		log.Info("run interrupted: the next start resumes it", "done", summary.Done(), "queued", summary.Queued)
	default:
		log.Error("run failed", "error", err)
	}
	after := s.lastEnding(ctx, settings.Name)
	recorded := !after.IsZero() && !after.Equal(before) // not "later", since the clock may have been set back

	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case errors.Is(err, crawl.ErrBusy):
		l.failure, l.busyUntil = err.Error(), s.now().Add(longestNap)
	case !recorded:
		l.fail(mode, err, s.now())
	}
	l.run = nil
	close(r.done)
	select {
	case s.ended <- struct{}{}:
	default:
	}
}

// fail stands in for the history's record of a run that could not begin, so that it is not tried again at once.
func (l *lane) fail(mode crawl.Mode, err error, now time.Time) {
	l.resume, l.failedAt[mode] = "", now.Round(0) // by the wall clock, as the history is
	if err != nil && !errors.Is(err, context.Canceled) {
		l.failure = err.Error()
	}
}

// lastEnding returns the end of the source's last run, or zero if that is not known.
func (s *Scheduler) lastEnding(ctx context.Context, name string) time.Time {
	if last, _ := s.lastRun(context.WithoutCancel(ctx), name); last != nil {
		return last.EndedAt
	}
	return time.Time{}
}

// lastRun returns nil if the source has had none.
func (s *Scheduler) lastRun(ctx context.Context, name string) (*storage.RunRecord, error) {
	runs, err := s.db.History(ctx, name, 1, 0)
	if len(runs) == 0 {
		return nil, err
	}
	return &runs[0], err
}
