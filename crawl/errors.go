package crawl

import (
	"context"
	"fmt"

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

// StartError means that no start URL could be read. The source keeps its documents from earlier runs.
type StartError struct {
	Source string
	Cause  Problem
}

func (e *StartError) Error() string {
	return fmt.Sprintf("nothing was crawled, and the index keeps its pages: %s", e.Cause)
}

// verdict returns the error, if any, of a run that finished.
func verdict(ctx context.Context, run *storage.Run, summary Summary) error {
	started, err := anyStartRead(ctx, run)
	if err != nil || started && summary.Documents > 0 {
		return err
	}
	cause, err := likeliestCause(ctx, run)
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
		causes[0].Reason = "the sitemap lists no pages"
	}
	return causes[0], nil
}

func anyStartRead(ctx context.Context, run *storage.Run) (bool, error) {
	for entry, err := range run.Log(ctx, storage.LogFilter{Role: storage.RoleStart}) {
		if err != nil || entry.Outcome != storage.Failed && entry.Outcome != storage.Redirected {
			return err == nil, err
		}
	}
	return false, nil
}
