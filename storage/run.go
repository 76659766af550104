package storage

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/rendex/rendex/storage/analyze"
)

// Run is one crawl of a source, and the only way to write to it. Commit must not be called concurrently with itself;
// the methods that read may be called at any time.
type Run struct {
	// Resumed tells that the run was begun earlier and interrupted.
	Resumed bool
	// Site is the last Batch.Site that a resumed run committed before its interruption.
	Site []string

	db           *DB
	source       string
	id, sourceID int64
	lock         *flock.Flock
	analyzer     analyze.Analyzer
}

// BeginRun locks the source, which it adds if need be. It resumes the source's last run if that was interrupted and
// had the same start URLs, and otherwise begins one with an empty queue. If the source is being crawled, by any
// process, the error is [ErrSourceBusy].
func (db *DB) BeginRun(ctx context.Context, source string, startURLs []string) (*Run, error) {
	run := &Run{db: db, source: source}
	var err error
	if run.sourceID, run.lock, err = db.claimSource(ctx, source); err != nil {
		return nil, err
	}

	starts := joinURLs(slices.Compact(slices.Sorted(slices.Values(startURLs))))
	err = transact(ctx, db.writer, func(tx *sql.Tx) error {
		var site string
		err := tx.QueryRowContext(ctx, `
			SELECT id, site FROM runs
			WHERE id = (SELECT max(id) FROM runs WHERE source_id = ?) AND finished_at IS NULL AND start_urls = ?`,
			run.sourceID, starts).Scan(&run.id, &site)
		if !errors.Is(err, sql.ErrNoRows) {
			run.Resumed, run.Site = true, splitURLs(site)
			return err
		}
		return tx.QueryRowContext(ctx, `
			INSERT INTO runs (source_id, start_urls, started_at) VALUES (?, ?, ?) RETURNING id`,
			run.sourceID, starts, time.Now().UnixMilli()).Scan(&run.id)
	})
	if err != nil {
		return nil, errors.Join(db.explain(err), run.Close())
	}
	return run, nil
}

// Batch is what one transaction writes.
type Batch struct {
	// Starts are queued before the visits are applied.
	Starts []Target
	// Visits are applied in order.
	Visits []Visit
	// Site, unless nil, replaces the roots that are kept for resuming.
	Site []string
}

// Visit is what became of a queued URL. If the URL is not queued, the visit only adds its Found, so a repeated result
// is harmless.
type Visit struct {
	Target  Target
	Outcome Outcome
	// Status is the HTTP status, or 0 if there was no answer.
	Status   int
	Reason   string
	Rendered bool
	// RetryAt, unless zero, keeps the URL in the queue until then and counts one failed attempt.
	RetryAt time.Time

	// Content, unless nil, becomes the URL's document. Partial content never replaces a complete copy.
	Content *Content
	Partial bool
	// Unanswered content may lack a part that never came. It does not replace a copy with more than twice its text.
	Unanswered bool
	// Remove deletes the URL's document.
	Remove bool

	// Found are queued, unless the run has met them already.
	Found []Target
}

// Commit writes all of a batch or none of it, and returns the change to the run's counts.
func (r *Run) Commit(ctx context.Context, batch Batch) (Counts, error) {
	var w *batchWriter
	err := transact(ctx, r.db.writer, func(tx *sql.Tx) error {
		w = &batchWriter{run: r, tx: tx, now: time.Now().UnixMilli(), terms: newTermChanges()}
		// Cancelling rolls the transaction back. The statements need not watch for it, which costs each a goroutine.
		return w.write(context.WithoutCancel(ctx), batch)
	})
	if err != nil {
		return Counts{}, r.db.explain(err)
	}
	return w.change, nil
}

// batchWriter is the state of one Commit.
type batchWriter struct {
	run    *Run
	tx     *sql.Tx
	now    int64
	terms  termChanges
	change Counts
}

func (w *batchWriter) write(ctx context.Context, batch Batch) error {
	if batch.Site != nil {
		if _, err := w.exec(ctx, `UPDATE runs SET site = ? WHERE id = ?`, joinURLs(batch.Site), w.run.id); err != nil {
			return err
		}
	}
	if err := w.enqueue(ctx, batch.Starts); err != nil {
		return err
	}
	for _, visit := range batch.Visits {
		wasQueued, err := w.record(ctx, visit)
		switch {
		case wasQueued && visit.Content != nil:
			err = w.putDocument(ctx, visit)
		case wasQueued && visit.Remove:
			err = w.removeDocument(ctx, visit.Target.URL)
		}
		if err != nil {
			return err
		}
		if err := w.enqueue(ctx, visit.Found); err != nil {
			return err
		}
	}
	return w.terms.apply(ctx, w.tx, &w.run.analyzer)
}

// exec returns the number of rows changed. The driver keeps each statement prepared.
func (w *batchWriter) exec(ctx context.Context, statement string, args ...any) (int64, error) {
	result, err := w.tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Finish marks the run as complete, so that the next one begins afresh.
func (r *Run) Finish(ctx context.Context) error {
	_, err := r.db.writer.ExecContext(ctx, `UPDATE runs SET finished_at = ? WHERE id = ?`, time.Now().UnixMilli(), r.id)
	return r.db.explain(err)
}

// Close unlocks the source. A run that was not finished can be resumed.
func (r *Run) Close() error {
	return unlockSource(r.lock)
}
