package scheduler

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

const (
	// longestNap bounds how late Keep notices what other processes have done, or that the machine has slept.
	longestNap = 15 * time.Second
	// mostDrift is how far in the future a run may have ended and still count. Beyond that the clock was wrong, and
	// waiting for it might take years.
	mostDrift = time.Hour
)

// Keep starts each run when it is due, until the context ends.
func (s *Scheduler) Keep(ctx context.Context) {
	for {
		next, err := s.startDue(ctx)
		if err != nil && ctx.Err() == nil {
			s.log.Error("cannot read the schedules", "error", err)
		}
		select {
		case <-time.After(next.Sub(s.now())):
		case <-s.ended:
		case <-ctx.Done():
			return
		}
	}
}

// startDue starts what is due and may begin, the longest overdue first. It returns the time at which to look again.
func (s *Scheduler) startDue(ctx context.Context) (time.Time, error) {
	for {
		now := s.now()
		next := now.Add(longestNap)
		sources, err := s.sources(ctx)
		if err != nil {
			return next, err
		}
		var first source
		var earliest turn
		for _, source := range sources {
			switch t, err := s.nextTurn(ctx, source, now); {
			case err != nil:
				return next, err
			case t.mode == "":
			case t.at.After(now):
				next = minTime(next, t.at)
			case earliest.mode == "" || t.at.Before(earliest.at):
				first, earliest = source, t
			}
		}
		if earliest.mode == "" {
			return next, nil
		}
		settings, err := s.settings(ctx, first)
		if err != nil {
			s.log.Error("run cannot begin", "source", first.Name, "error", err)
			l := s.lane(first.Name)
			s.mu.Lock()
			l.fail(earliest.mode, err, now)
			s.mu.Unlock()
			continue
		}
		settings.Updates.Mode = earliest.mode
		if s.launch(first, settings) != nil { // a person was first, or the server is closing
			return now.Add(time.Second), nil
		}
	}
}

// turn is a run to come. It is zero if there is none.
type turn struct {
	at   time.Time
	mode crawl.Mode
}

// nextTurn returns the source's next run, unless something but the clock keeps it from beginning. Of the runs that are
// overdue, that is the most thorough, which makes up for the others.
func (s *Scheduler) nextTurn(ctx context.Context, source source, now time.Time) (next turn, err error) {
	// The lane is read before the index, so that a run that ends between the two is seen in one of them.
	resume, free := s.vacancy(source, now)
	if !free {
		return next, nil
	}
	status, err := s.outlook(ctx, source)
	if err != nil || status.State != Idle || status.NotCrawlable != "" {
		return next, err
	}
	if resume != "" && status.LastRun != nil && status.LastRun.State == storage.RunInterrupted {
		return turn{mode: resume}, nil
	}
	for _, schedule := range status.Schedules {
		switch overdue := !schedule.Next.After(now); {
		case next.mode == "", next.at.After(now) && schedule.Next.Before(next.at):
			next = turn{schedule.Next, schedule.Mode}
		case overdue && schedule.Mode.Covers(next.mode):
			next = turn{minTime(next.at, schedule.Next), schedule.Mode}
		}
	}
	return next, nil
}

// vacancy tells whether a run of the source may begin unattended. Two that share an account never do so together, since
// both might be refused.
func (s *Scheduler) vacancy(source source, now time.Time) (resume crawl.Mode, free bool) {
	own := s.lane(source.Name)
	s.mu.Lock()
	defer s.mu.Unlock()
	running := s.running()
	sharesAccount := slices.ContainsFunc(running, func(r *run) bool { return r.account.is(source.account()) })
	return own.resume, own.run == nil && !sharesAccount && len(running) < mostUnattended && !now.Before(own.busyUntil)
}

// schedules returns the source's, each with the time at which it is next due.
func (s *Scheduler) schedules(ctx context.Context, source source) ([]Schedule, error) {
	timetables, err := source.Timetables()
	if err != nil {
		return nil, err
	}
	now := s.now()
	endings, err := s.db.Endings(ctx, source.Name, now.Add(mostDrift))
	if err != nil {
		return nil, err
	}
	l := s.lane(source.Name)
	s.mu.Lock()
	failures := maps.Clone(l.failedAt)
	s.mu.Unlock()
	for mode, at := range failures {
		if at.After(now.Add(mostDrift)) {
			continue
		}
		if at.After(endings.Latest[string(mode)]) {
			endings.Latest[string(mode)] = at
		}
		if endings.First.IsZero() {
			endings.First = at
		}
	}
	schedules := make([]Schedule, len(timetables))
	for i, t := range timetables {
		schedules[i] = Schedule{Cron: t.Cron, Mode: t.Mode, Next: due(t, endings, now)}
	}
	return schedules, nil
}

// due returns a timetable's first time after the last run that did its work. That is in the past if a run was missed,
// and now if the source has had none. A source's first run reads every page, whatever its mode.
func due(t crawl.Timetable, endings storage.Endings, now time.Time) time.Time {
	since := endings.First
	if since.IsZero() {
		return now.UTC().Truncate(time.Second)
	}
	for mode, ended := range endings.Latest {
		if crawl.Mode(mode).Covers(t.Mode) && ended.After(since) {
			since = ended
		}
	}
	return t.Next(since.Local()).UTC()
}

func minTime(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
