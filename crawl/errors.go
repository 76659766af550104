package crawl

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rendex/rendex/storage"
)

// ErrBusy means that another run, in any process, is crawling the source into the same file.
var ErrBusy = storage.ErrSourceBusy

// EmptyError means that the run finished, and the source has no documents.
type EmptyError struct {
	Source string
	// Cause is the likeliest reason.
	Cause Problem
}

func (e *EmptyError) Error() string {
	return fmt.Sprintf("nothing was indexed: %s", e.Cause)
}

// StartError means that no start URL could be read, or that one failed which may not be skipped.
// The source keeps its documents from earlier runs.
type StartError struct {
	Source string
	Cause  Problem
}

func (e *StartError) Error() string {
	return fmt.Sprintf("nothing was crawled, and the index keeps its pages: %s", e.Cause)
}

// LossError means that the run would have removed or emptied a large part of the source, and kept those pages instead.
type LossError struct {
	// Kept is their number, of the Before that the source had.
	Kept, Before int
}

func (e *LossError) Error() string {
	return fmt.Sprintf("%d of %d pages would vanish, lose nearly all their text or get the same text, so they were kept: "+
		"see `rendex log`, and if that is intended, crawl again with --allow-deletions", e.Kept, e.Before)
}

// judge returns the error, if any, of a run that finished.
func (c *coordinator) judge(ctx context.Context, summary Summary) error {
	if summary.Kept > 0 {
		return &LossError{summary.Kept, summary.Before}
	}
	if c.started && summary.Documents > 0 {
		return nil
	}
	cause, err := likeliestCause(ctx, c.run)
	switch {
	case err != nil:
		return err
	case summary.Documents > 0:
		return &StartError{summary.Source, cause}
	}
	return &EmptyError{summary.Source, cause}
}

func likeliestCause(ctx context.Context, run *storage.Run) (Problem, error) {
	causes, err := problems(ctx, run,
		storage.LogFilter{Role: storage.RoleStart, Outcome: storage.Failed},
		storage.LogFilter{Outcome: storage.Failed},
		storage.LogFilter{Role: storage.RoleStart, Outcome: storage.Skipped},
		storage.LogFilter{Role: storage.RolePage},
		storage.LogFilter{Role: storage.RoleStart, Outcome: storage.Listed},
		storage.LogFilter{})
	if len(causes) == 0 {
		return Problem{}, err
	}
	if causes[0].Reason == "" { // only a sitemap that was read has none
		causes[0].Reason = reasonNoEntries
	}
	return causes[0], nil
}

// anythingRead tells whether a start URL or a page has been read. A run of given pages alone must have indexed one.
func (c *coordinator) anythingRead(ctx context.Context) (bool, error) {
	if c.counts.Indexed > 0 || c.source.only != nil {
		return c.counts.Indexed > 0, nil
	}
	for entry, err := range c.run.Log(ctx, storage.LogFilter{Role: storage.RoleStart}) {
		if err != nil || entry.Outcome != storage.Failed && entry.Outcome != storage.Redirected {
			return err == nil, err
		}
	}
	return len(c.source.URLs) == 0 && c.counts.Failed < c.counts.Done(), nil
}

// checkLeads ends the run if a start URL or a sitemap has failed that may not be skipped.
func (c *coordinator) checkLeads(ctx context.Context) error {
	if c.source.SkipStartErrors && c.source.Sitemap.SkipOnError {
		return nil
	}
	failures, err := c.logged(ctx, storage.LogFilter{Outcome: storage.Failed})
	for _, failure := range failures {
		var setting string
		switch start := failure.Role == storage.RoleStart; {
		case !c.source.SkipStartErrors && start:
			setting = "skip_start_errors"
		case !c.source.Sitemap.SkipOnError && (failure.Role == storage.RoleSitemap ||
			failure.Role == storage.RoleSiteSitemap || start && slices.Contains(c.source.Sitemaps, failure.URL)):
			setting = "skip_sitemap_errors"
		default:
			continue
		}
		cause := Problem{failure.URL, failure.Reason + ", and " + setting + " is off"}
		return errors.Join(&StartError{c.source.Name, cause}, c.run.Abandon(ctx))
	}
	return err
}
