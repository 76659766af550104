package crawl

import (
	"context"
	"errors"
	"time"

	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/storage"
)

// visitor is what the coordinator needs of [visit.Visitor].
type visitor interface {
	Visit(ctx context.Context, job visit.Job) (visit.Result, error)
	Concurrency() int
	Session() *loginseq.Session
	Logins() int
}

// Run crawls a source into db, and returns when every URL has an outcome. Pages that fail are no error; they are in the
// summary. Unless it is nil, progress is called a few times a second from the calling goroutine, and must not block.
// The run begins with the source's saved cookies and web storage, and saves them however it ends.
//
// When ctx is cancelled, Run commits what is finished and returns the context's error with the summary so far. After
// that, or a crash, the next Run of the source with the same URLs resumes. Other errors to tell apart are [ErrBusy],
// [*EmptyError], [*StartError], [fetch.ErrCredentialsRefused] and [*loginseq.Failure].
func Run(ctx context.Context, db *storage.DB, source Source, progress func(Progress)) (Summary, error) {
	source, err := source.resolve()
	if err != nil {
		return Summary{}, err
	}
	visitor, err := visit.New(source.Options, source.URLs)
	if err != nil {
		return Summary{}, err
	}
	defer visitor.Close()
	return runWith(ctx, db, source, visitor, progress)
}

func runWith(ctx context.Context, db *storage.DB, source Source, v visitor, progress func(Progress)) (Summary, error) {
	began := time.Now()
	run, err := db.BeginRun(ctx, source.Name, source.URLs)
	if err != nil {
		return Summary{Source: source.Name}, err
	}
	jar, err := keepJar(ctx, run.Jar(), source, v.Session())
	if err != nil {
		return Summary{Source: source.Name}, errors.Join(err, run.Close())
	}
	crawlErr := newCoordinator(source, run, v, progress).crawl(ctx)
	jarErr := jar.Close()

	ctx = context.WithoutCancel(ctx) // an interrupted run has a summary too
	summary, err := summarize(ctx, run)
	summary.Source, summary.Elapsed = source.Name, time.Since(began)
	summary.Logins, summary.JarNote = v.Logins(), jar.Note
	if errors.Is(jarErr, storage.ErrNoKey) { // the pages are indexed all the same
		summary.JarNote, jarErr = "the cookies were not saved: "+jarErr.Error(), nil
	}
	if crawlErr != nil {
		err = crawlErr
	} else if err == nil {
		err = verdict(ctx, run, summary)
	}
	return summary, errors.Join(err, jarErr, run.Close())
}

// crawl is a run from top to bottom.
func (c *coordinator) crawl(ctx context.Context) error {
	// Everything that the start URLs lead to. In a resumed run they have been met, and the old queue goes on.
	for _, url := range c.source.URLs {
		c.pending.Starts = c.admit(c.pending.Starts, nil, storage.Target{URL: url, Role: storage.RoleStart})
	}
	if err := c.flush(ctx); err != nil {
		return err
	}
	if err := c.drain(ctx); err != nil {
		return err
	}

	// Then the indexed pages that nothing led to, as they may be gone. If no start URL could be read, the address is
	// mistyped or the site is down, and the index is left alone.
	started, err := anyStartRead(ctx, c.run)
	if err != nil {
		return err
	}
	if started {
		queued, err := c.run.QueueIndexed(ctx)
		if err == nil && queued > 0 {
			err = c.drain(ctx)
		}
		if err != nil {
			return err
		}
	}
	return c.run.Finish(ctx)
}
