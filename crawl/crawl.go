package crawl

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/storage"
)

// Run crawls a source into db, and returns when every URL has an outcome. Pages that fail are no error; they are in the
// summary. Unless it is nil, progress is called a few times a second from the calling goroutine, and must not block.
// The run begins with the source's saved cookies and web storage, and saves them however it ends.
//
// New pages can be searched at once. Indexed ones are replaced or removed together, and only if the run gets to its end.
//
// When ctx is cancelled, Run commits what is finished and returns the context's error with the summary so far. After
// that, or a crash, the next Run of the source with the same URLs and rules resumes. Other errors to tell apart are [ErrBusy],
// [*EmptyError], [*StartError], [*LossError], [fetch.ErrCredentialsRefused] and [*loginseq.Error].
func Run(ctx context.Context, db *storage.DB, source Source, progress func(Progress)) (Summary, error) {
	source, visitor, err := prepare(ctx, source)
	if err != nil {
		return Summary{}, err
	}
	defer visitor.Close()
	return runWith(ctx, db, source, visitor, progress)
}

type closingVisitor interface {
	Visitor
	Close()
}

// prepare resolves a source, and returns its visitor, which the caller must Close.
func prepare(ctx context.Context, source Source) (Source, closingVisitor, error) {
	source, err := source.resolve()
	if err != nil {
		return source, nil, err
	}
	if source.workers == nil {
		visitor, err := source.NewVisitor()
		return source, visitor, err
	}
	homes, err := source.Homes()
	if err != nil {
		return source, nil, err
	}
	crew, err := source.workers.Crew(ctx, source.Options, homes)
	return source, crew, err
}

// runWith is Run for a resolved source and its visitor. It holds the source's lock and saved login around the crawl,
// and records the run's beginning and end.
func runWith(ctx context.Context, db *storage.DB, source Source, v Visitor, progress func(Progress)) (summary Summary, err error) {
	began, summary := time.Now(), Summary{Source: source.Name}
	rules, err := scope.NewRules(source.Scope)
	if err != nil {
		return summary, err
	}
	run, err := db.BeginRun(ctx, source.Name, source.URLs, source.plan())
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, run.Close()) }()
	jar := unsaved("")
	if !source.dry {
		if jar, err = keepJar(ctx, db, run.Jar(), source, v.Session()); err != nil {
			return summary, err
		}
	}
	if err := announce(ctx, run, source, v.Session()); err != nil {
		return summary, errors.Join(err, jar.Close())
	}

	c := newCoordinator(source, rules, run, v, progress)
	takeBack := source.desk.lend(v)
	crawlErr := c.crawl(ctx)
	takeBack()
	jarErr, interruption := jar.Close(), context.Cause(ctx)

	ctx = context.WithoutCancel(ctx) // an interrupted run has a summary too
	summary, err = c.summarize(ctx)
	summary.Elapsed, summary.JarNote = time.Since(began), jar.Note
	if errors.Is(jarErr, storage.ErrNoKey) { // the pages are indexed all the same
		summary.JarNote, jarErr = "the cookies were not saved: "+jarErr.Error(), nil
	}
	if err = cmp.Or(crawlErr, err); err == nil {
		err = cmp.Or(c.noteMissingCredential(ctx, db, &summary), c.judge(ctx, summary))
	}
	return summary, errors.Join(err, jarErr, conclude(ctx, db, run, summary, err, interruption))
}

// crawl is a run from top to bottom. A resumed run takes every step again, and finds much of it done.
func (c *coordinator) crawl(ctx context.Context) (err error) {
	// The start URLs and the sitemaps come first. They decide what the site is, and which pages have a date.
	if err := c.seed(ctx); err != nil {
		return err
	}
	if err := c.drainUpTo(ctx, storage.StageSitemaps); err != nil {
		return err
	}
	if err := c.checkLeads(ctx); err != nil {
		return err
	}

	// Then every page that they lead to. If nothing could be read, the address is mistyped or the site is down.
	if err := c.followStarts(ctx); err != nil {
		return err
	}
	if err := c.drainUpTo(ctx, lastStage); err != nil {
		return err
	}
	if c.started, err = c.anythingRead(ctx); err != nil {
		return err
	}
	if !c.started {
		return c.run.Abandon(ctx)
	}

	// Then the indexed pages that nothing led to, as they may be gone.
	if err := c.sweep(ctx); err != nil {
		return err
	}

	// Only now is an indexed page removed or replaced.
	c.verdict, err = c.run.Finish(ctx, c.source.Updates.AllowDeletions)
	return err
}
