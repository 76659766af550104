package storage

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// writer is one transaction on a source.
type writer struct {
	run    *Run
	tx     *sql.Tx
	now    int64
	change Counts
	terms  termChanges
	html   htmlPacker
	// contested holds the likenesses for which the page to show must be chosen anew.
	contested map[string]bool
	// statements have been prepared, and end with the transaction.
	statements map[string]*sql.Stmt
}

// write runs work in a transaction, and brings the full-text index up to date at its end.
func (r *Run) write(ctx context.Context, work func(context.Context, *writer) error) error {
	return r.db.explain(r.db.update(ctx, func(tx *sql.Tx) error {
		w := &writer{
			run: r, tx: tx, now: time.Now().UnixMilli(),
			terms: newTermChanges(), contested: map[string]bool{}, statements: map[string]*sql.Stmt{},
		}
		// Cancelling rolls the transaction back. The statements need not watch for it, which costs each a goroutine.
		ctx := context.WithoutCancel(ctx)
		if err := checkNotUpgraded(ctx, tx); err != nil {
			return err
		}
		if err := work(ctx, w); err != nil {
			return err
		}
		return w.publish(ctx)
	}))
}

// publish makes the documents that have been written searchable, and forgets them.
func (w *writer) publish(ctx context.Context) error {
	for likeness := range w.contested {
		if err := w.elect(ctx, []byte(likeness)); err != nil {
			return err
		}
	}
	clear(w.contested)
	err := w.terms.apply(ctx, w.tx, &w.run.analyzer)
	switch {
	case errors.Is(err, errDamaged):
		return rebuildTerms(ctx, w.tx)
	case err != nil:
		return err
	}
	return renewTerms(ctx, w.tx) // a search may have met damage since the file was opened
}

// prepare compiles a statement once for the transaction. The driver keeps those that read, but none that writes while
// foreign keys are checked, and compiling one takes longer than running it.
func (w *writer) prepare(ctx context.Context, text string) (*sql.Stmt, error) {
	if statement := w.statements[text]; statement != nil {
		return statement, nil
	}
	statement, err := w.tx.PrepareContext(ctx, text)
	w.statements[text] = statement
	return statement, err
}

// exec returns the number of rows changed.
func (w *writer) exec(ctx context.Context, text string, args ...any) (int64, error) {
	statement, err := w.prepare(ctx, text) //nolint:sqlclosecheck // the transaction closes it
	if err != nil {
		return 0, err
	}
	result, err := statement.ExecContext(ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// execReturning is exec for a statement that returns rows, each of which it scans.
func (w *writer) execReturning(ctx context.Context, scan func(*sql.Rows) error, text string, args ...any) error {
	statement, err := w.prepare(ctx, text) //nolint:sqlclosecheck // the transaction closes it
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// script runs statements in which ?1 is the source, ?2 the run and ?3 the time.
func (w *writer) script(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := w.tx.ExecContext(ctx, statement, w.run.sourceID, w.run.id, w.now); err != nil {
			return err
		}
	}
	return nil
}

// ask scans the one row of a query whose parameters are those of script.
func (w *writer) ask(ctx context.Context, query string, into ...any) error {
	return w.tx.QueryRowContext(ctx, query, w.run.sourceID, w.run.id, w.now).Scan(into...)
}
