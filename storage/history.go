package storage

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// RunState is how a run stands.
type RunState string

// The states of a run. One that is RunStopped or RunInterrupted can be resumed.
const (
	RunRunning  RunState = "running"
	RunFinished RunState = "finished"
	RunFailed   RunState = "failed"
	// RunRefused is a failure because a site refused the credentials.
	RunRefused RunState = "refused"
	// RunStopped is a run that a person wanted to end, and RunInterrupted one whose program ended.
	RunStopped     RunState = "stopped"
	RunInterrupted RunState = "interrupted"
)

// Tally is what a run has done.
type Tally struct {
	Counts
	Verdict
	// Documents is the number of the source's pages afterwards.
	Documents int `json:"documents"`
}

// RunRecord is an entry in the history of runs. Its Seconds and Tally are written when the run ends.
type RunRecord struct {
	ID        int64     `json:"id"`
	Source    string    `json:"source"`
	Mode      string    `json:"mode"`
	State     RunState  `json:"state"`
	Error     string    `json:"error,omitempty"`
	StartedAt time.Time `json:"started_at"`
	EndedAt   time.Time `json:"ended_at,omitzero"`
	Seconds   float64   `json:"seconds"`
	Tally

	// StartURLs and Settings are what the run was begun and announced with.
	StartURLs []string `json:"-"`
	Settings  string   `json:"-"`

	sourceID int64
}

// Announce enters the run in the history, and forgets any refusal of the source's credentials. Settings identifies
// those of the run.
func (r *Run) Announce(ctx context.Context, mode, settings string) error {
	return r.write(ctx, func(ctx context.Context, w *writer) error {
		if err := w.script(ctx, markInterrupted, `UPDATE sources SET refusal = '' WHERE id = ?1`); err != nil {
			return err
		}
		_, err := w.exec(ctx, `UPDATE runs SET state = 'running', mode = ?, settings = ?, error = '', ended_at = NULL WHERE id = ?`,
			mode, settings, r.id)
		return err
	})
}

// markInterrupted is for whoever holds a source's lock, which proves that none of its runs is running.
const markInterrupted = `UPDATE runs SET state = iif(finished_at IS NULL, 'interrupted', 'finished'), ended_at = finished_at
	WHERE source_id = ?1 AND state = 'running' AND state <> ''`

// Conclude records how an announced run has ended, after the given time since it was begun or resumed.
func (r *Run) Conclude(ctx context.Context, state RunState, failure string, elapsed time.Duration, tally Tally) error {
	_, err := r.db.writer.ExecContext(ctx, `
		UPDATE runs SET state = ?, error = ?, ended_at = ?, elapsed = elapsed + ?, tally = ? WHERE id = ? AND state <> ''`,
		string(state), failure, millis(time.Now()), elapsed.Milliseconds(), asJSON{tally}, r.id)
	return r.db.explain(err)
}

// historyOf selects the runs of the source that is the first parameter, or all if that is empty. One condition for both
// cases would make SQLite read every source's.
func historyOf(source string) string {
	const from = ` FROM runs r JOIN sources s ON s.id = source_id WHERE state <> '' AND `
	if source == "" {
		return from + `?1 = '' `
	}
	return from + `name = ?1 `
}

// History returns a page of the runs of a source, or of all if the name is empty, the newest first. A run whose program
// has died cannot say so, and is recorded here as interrupted.
func (db *DB) History(ctx context.Context, source string, limit, offset int) ([]RunRecord, error) {
	scan := func(rows *sql.Rows, r *RunRecord) error {
		var starts string
		err := rows.Scan(&r.ID, &r.sourceID, &r.Source, &r.Mode, &r.State, &r.Error, (*millis)(&r.StartedAt), (*millis)(&r.EndedAt),
			&r.Seconds, asJSON{&r.Tally}, &r.Before, &starts, &r.Settings)
		r.StartURLs = splitURLs(starts)
		return err
	}
	runs, err := collect(stream(ctx, db.readers, scan, `
		SELECT r.id, source_id, name, mode, state, error, started_at, ended_at, elapsed / 1000.0, tally, documents,
			start_urls, settings`+
		historyOf(source)+`ORDER BY r.id DESC LIMIT ?2 OFFSET ?3`, source, limit, offset))
	for _, run := range runs {
		if run.State != RunRunning {
			continue
		}
		switch err := db.closeDeadRuns(ctx, run.sourceID); {
		case err == nil:
			return db.History(ctx, source, limit, offset)
		case !errors.Is(err, ErrSourceBusy):
			return nil, db.explain(err)
		}
	}
	return runs, err
}

// closeDeadRuns marks a source's runs as no longer running, or returns ErrSourceBusy.
func (db *DB) closeDeadRuns(ctx context.Context, sourceID int64) error {
	lock, err := db.lockSource(sourceID)
	if err != nil {
		return err
	}
	_, err = db.writer.ExecContext(ctx, markInterrupted, sourceID)
	return errors.Join(err, unlockSource(lock))
}

// CountRuns returns the length of the [DB.History].
func (db *DB) CountRuns(ctx context.Context, source string) (n int, err error) {
	err = db.readers.QueryRowContext(ctx, `SELECT count(*)`+historyOf(source), source).Scan(&n)
	return n, db.explain(err)
}

// Endings are the times from which a source's schedules count. First is zero if no run has ended.
type Endings struct {
	First time.Time
	// Latest has the end of the last run in each mode.
	Latest map[string]time.Time
}

// Endings returns those of the named source, up to a time. An interrupted run has not ended.
func (db *DB) Endings(ctx context.Context, source string, until time.Time) (Endings, error) {
	type span struct {
		mode        string
		first, last time.Time
	}
	scan := func(rows *sql.Rows, s *span) error {
		return rows.Scan(&s.mode, (*millis)(&s.first), (*millis)(&s.last))
	}
	spans, err := collect(stream(ctx, db.readers, scan, `SELECT mode, min(ended_at), max(ended_at)`+historyOf(source)+
		`AND state NOT IN ('running', 'interrupted') AND ended_at <= ?2 GROUP BY mode`, source, millis(until)))
	endings := Endings{Latest: map[string]time.Time{}}
	for _, s := range spans {
		endings.Latest[s.mode] = s.last
		if endings.First.IsZero() || s.first.Before(endings.First) {
			endings.First = s.first
		}
	}
	return endings, err
}

// CountsOf returns the counts so far of a run that is under way, in any process.
func (db *DB) CountsOf(ctx context.Context, record RunRecord) (Counts, error) {
	return (&Run{db: db, id: record.ID, sourceID: record.sourceID}).Counts(ctx)
}

// CountSearchable returns the number of a source's pages, sub-items and pushed documents that a search can find.
func (db *DB) CountSearchable(ctx context.Context, source string) (n int, err error) {
	err = db.readers.QueryRowContext(ctx,
		`SELECT count(*) FROM documents WHERE source_id = (SELECT id FROM sources WHERE name = ?) AND shown`, source).Scan(&n)
	return n, db.explain(err)
}
