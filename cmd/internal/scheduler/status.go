package scheduler

import (
	"context"
	"errors"
	"time"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/storage"
)

// State is what a source is doing.
type State string

// The states of a source.
const (
	Idle    State = "idle"
	Running State = "running"
	// RunningElsewhere is a run of another process.
	RunningElsewhere State = "running_elsewhere"
	// Paused follows a refusal of the credentials.
	Paused State = "paused"
)

// Status describes a source, as the API does.
type Status struct {
	Name       string   `json:"name"`
	URLs       []string `json:"urls"`
	Configured bool     `json:"configured"`
	Documents  int      `json:"documents"`
	State      State    `json:"state"`
	// Note says why the source is paused, or why its last run could not begin.
	Note         string `json:"note,omitempty"`
	NotCrawlable string `json:"not_crawlable,omitempty"`

	Audience Audience `json:"audience"`
	// Private says why the audience is nobody, if no setting has made it so.
	Private string `json:"private,omitempty"`

	Schedules []Schedule         `json:"schedules"`
	Progress  *Progress          `json:"progress,omitempty"`
	LastRun   *storage.RunRecord `json:"last_run,omitempty"`
}

// Audience is [crawl.Audience] without its written form, so that it is an object in JSON both ways.
type Audience crawl.Audience

// Schedule is one of a source's timetables. Next is zero unless the source is idle.
type Schedule struct {
	Cron string     `json:"cron"`
	Mode crawl.Mode `json:"mode"`
	Next time.Time  `json:"next,omitzero"`
}

// Progress is the state of a run, as in [crawl.Progress].
type Progress struct {
	Mode      crawl.Mode `json:"mode"`
	StartedAt time.Time  `json:"started_at"`
	Done      int        `json:"done"`
	Queued    int        `json:"queued"`
	Failed    int        `json:"failed"`
	Rendered  int        `json:"rendered"`
	Paced     bool       `json:"paced,omitempty"`
	Throttled bool       `json:"throttled,omitempty"`
	Waiting   string     `json:"waiting,omitempty"`
}

func (p *Progress) take(from crawl.Progress) {
	p.Done, p.Queued, p.Failed, p.Rendered = from.Done, from.Queued, from.Failed, from.Rendered
	p.Paced, p.Throttled, p.Waiting = from.Paced, from.Throttled, from.Waiting
}

// Statuses describes the sources of the file in their order, and then the others in the index.
func (s *Scheduler) Statuses(ctx context.Context) ([]Status, error) {
	sources, err := s.sources(ctx)
	statuses := make([]Status, len(sources))
	for i, source := range sources {
		if statuses[i], err = s.status(ctx, source); err != nil {
			break
		}
	}
	return statuses, err
}

func (s *Scheduler) status(ctx context.Context, source source) (Status, error) {
	status, err := s.outlook(ctx, source)
	if err == nil {
		status.Documents, err = s.db.CountSearchable(ctx, source.Name)
	}
	if err != nil || status.State != RunningElsewhere {
		return status, err
	}
	last := status.LastRun
	counts, err := s.db.CountsOf(ctx, *last)
	status.Progress = &Progress{
		Mode: crawl.Mode(last.Mode), StartedAt: last.StartedAt,
		Done: counts.Done(), Queued: counts.Queued, Failed: counts.Failed, Rendered: counts.Rendered,
	}
	return status, err
}

// outlook is the part of a status that takes no counting.
func (s *Scheduler) outlook(ctx context.Context, source source) (status Status, err error) {
	status = Status{Name: source.Name, URLs: append([]string{}, source.URLs...), Configured: source.listed, Schedules: []Schedule{}}
	audience, private := source.audience()
	status.Audience, status.Private = Audience(audience), private

	l := s.lane(source.Name)
	s.mu.Lock()
	if status.Note = l.failure; l.run != nil {
		status.Progress = new(l.run.progress)
	}
	s.mu.Unlock()
	if status.LastRun, err = s.lastRun(ctx, source.Name); err != nil {
		return status, err
	}
	switch last := status.LastRun; {
	case status.Progress != nil:
		status.State = Running
	case last != nil && last.State == storage.RunRunning:
		status.State = RunningElsewhere
	case source.pause() != "":
		status.State, status.Note = Paused, source.pause()
	default:
		status.State = Idle
	}

	if !source.crawled {
		if status.LastRun != nil {
			status.URLs = append(status.URLs, status.LastRun.StartURLs...)
		}
		if _, err := s.settings(ctx, source); errors.As(err, new(ConflictError)) {
			status.NotCrawlable = err.Error()
			return status, nil
		} else if err != nil {
			return status, err
		}
	}
	if status.Schedules, err = s.schedules(ctx, source); status.State != Idle {
		for i := range status.Schedules {
			status.Schedules[i].Next = time.Time{}
		}
	}
	return status, err
}
