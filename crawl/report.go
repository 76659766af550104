package crawl

import (
	"context"
	"time"

	"github.com/rendex/rendex/storage"
)

// maxProblems is how many failures and notes a summary lists.
const maxProblems = 5

// Progress is the state of a run. The counts are of what is committed, and include the earlier part of a resumed run.
type Progress struct {
	// Done counts the URLs that have an outcome, Failed among them. Queued counts the others that are known.
	Done, Queued, Failed int
	// Rendered counts the pages that needed Chrome.
	Rendered int
	// Paced tells that a worker and a page are both waiting for Source.Delay, so a shorter one would be faster.
	Paced bool
	// Throttled tells that they are waiting because the server asks for it: by Crawl-delay, 429 or 503.
	Throttled bool
	// Waiting says what keeps a [Crew] from making any visit, such as a lack of workers.
	Waiting string
}

// Summary is how a run ended. The counts include the earlier part of a resumed run.
type Summary struct {
	// Source is the source's name.
	Source  string `json:"source"`
	Resumed bool   `json:"resumed"`
	storage.Counts
	storage.Verdict
	// Unmatched are the rules that matched no URL. A resumed run cannot tell.
	Unmatched []string `json:"unmatched,omitempty"`
	// Documents is the number now in the source, from this run and earlier ones.
	Documents int `json:"documents"`
	// Duplicates counts the further pages that are identical to one of those.
	Duplicates int           `json:"duplicates"`
	Elapsed    time.Duration `json:"elapsed"`
	// Logins is how often this part of the run signed in.
	Logins int `json:"logins,omitempty"`
	// JarNote says why the saved cookies were not used, or the new ones not saved. It is usually empty.
	JarNote string `json:"jar_note,omitempty"`
	// Failures are the first few URLs that failed, and Notes the first few that reached a limit or seem to be traps.
	Failures []Problem `json:"failures,omitempty"`
	Notes    []Problem `json:"notes,omitempty"`
}

// Problem is what went wrong with one URL. Reason may quote a server, so escape it for wherever it is shown.
type Problem struct {
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

func (p Problem) String() string { return p.URL + ": " + p.Reason }

func (c *coordinator) report() {
	p := Progress{Done: c.counts.Done(), Queued: c.counts.Queued, Failed: c.counts.Failed, Rendered: c.counts.Rendered}
	for _, h := range c.turns {
		// A host that is held back starts a page the moment it may, so it is always seen waiting for the next.
		if c.active < c.workers && h.rules != nil && len(h.ready) > 0 && h.interval() > 0 && !time.Now().After(h.nextVisit) {
			p.Throttled = p.Throttled || h.interval() > h.delay
			p.Paced = p.Paced || h.interval() == h.delay
		}
	}
	if crew, ok := c.visitor.(Crew); ok {
		p.Waiting = crew.Waiting()
	}
	c.progress(p)
}

func (c *coordinator) summarize(ctx context.Context) (s Summary, err error) {
	run := c.run
	s.Source, s.Resumed, s.Verdict, s.Logins = c.source.Name, run.Resumed, c.verdict, c.visitor.Logins()
	if !run.Resumed && c.source.only == nil {
		s.Unmatched = c.rules.Unmatched()
	}
	if s.Counts, err = run.Counts(ctx); err != nil {
		return s, err
	}
	if s.Documents, err = run.CountDocuments(ctx); err != nil {
		return s, err
	}
	if s.Duplicates, err = run.CountDuplicates(ctx); err != nil {
		return s, err
	}
	if s.Failures, err = problems(ctx, run, storage.LogFilter{Outcome: storage.Failed}); err != nil {
		return s, err
	}
	s.Notes, err = problems(ctx, run,
		storage.LogFilter{Outcome: storage.Listed, WithReason: true},
		storage.LogFilter{Outcome: storage.Trap},
		storage.LogFilter{Outcome: storage.Indexed, WithReason: true},
		storage.LogFilter{Outcome: storage.Limited})
	s.Notes = append(s.Notes, c.unswept...)
	if login := c.source.Login.URL; login != "" && c.visitor.Session().Memory().IsUnproven() {
		s.Notes = append(s.Notes, Problem{login, "nothing shows that the login worked, as it ends at a page that anyone gets: " +
			"check that private pages are indexed, and set signed_out_when"})
	}
	return s, err
}

// problems returns the first few entries that the filters select.
func problems(ctx context.Context, run *storage.Run, filters ...storage.LogFilter) ([]Problem, error) {
	var found []Problem
	for _, filter := range filters {
		for entry, err := range run.Log(ctx, filter) {
			if err != nil {
				return nil, err
			}
			if found = append(found, Problem{entry.URL, entry.Reason}); len(found) == maxProblems {
				return found, nil
			}
		}
	}
	return found, nil
}
