package storage

import (
	"context"
	"database/sql"
	"errors"
)

// Pin is a URL that the user added to a source or removed from it. It outranks the source's rules.
type Pin struct {
	URL   string
	Added bool
}

// Pins returns the source's pins.
func (r *Run) Pins(ctx context.Context) ([]Pin, error) {
	scan := func(rows *sql.Rows, p *Pin) error { return rows.Scan(&p.URL, &p.Added) }
	return collect(stream(ctx, r.db.readers, scan, `SELECT url, added FROM pins WHERE source_id = ?`, r.sourceID))
}

// ReasonRemoved is the reason in the log for a URL that the user removed.
const ReasonRemoved = "removed with `rendex index remove`"

// Pin stores a pin, in place of any for the URL or for one with that key. For a removal it also deletes the document,
// and tells whether there was one.
func (db *DB) Pin(ctx context.Context, source string, pin Pin, key string) (removed bool, err error) {
	err = db.edit(ctx, source, func(ctx context.Context, w *writer) error {
		_, err := w.exec(ctx, `DELETE FROM pins WHERE source_id = ? AND lower(url) = ? AND ?2 <> ''`, w.run.sourceID, key)
		if err == nil {
			_, err = w.exec(ctx, `REPLACE INTO pins VALUES (?, ?, ?)`, w.run.sourceID, pin.URL, pin.Added)
		}
		if err != nil || pin.Added {
			return err
		}
		ids, err := collect(stream(ctx, w.tx, scanID, `
			UPDATE urls SET outcome = 'skipped', status = 0, reason = ?, visited_at = ?
			WHERE source_id = ? AND (url = ? OR key = ? AND key <> '') AND id IN (SELECT id FROM documents) RETURNING id`,
			ReasonRemoved, w.now, w.run.sourceID, pin.URL, key))
		for _, id := range ids {
			err = errors.Join(err, w.apply(ctx, id, nil))
		}
		removed = len(ids) > 0
		return err
	})
	return removed, err
}

// Empty deletes a source's documents, log and queue, and returns the number of documents. Its pins and cookies stay.
func (db *DB) Empty(ctx context.Context, source string) (documents int, err error) {
	if _, err := findSource(ctx, db.readers, source); err != nil {
		return 0, err
	}
	err = db.edit(ctx, source, func(ctx context.Context, w *writer) error {
		if err := w.ask(ctx, countDocuments, &documents); err != nil {
			return err
		}
		return w.script(ctx,
			`DELETE FROM terms WHERE rowid IN (SELECT id FROM documents WHERE source_id = ?1 AND shown)`,
			`DELETE FROM documents WHERE source_id = ?1`,
			`DELETE FROM urls WHERE source_id = ?1`,
			`UPDATE runs SET finished_at = ?3 WHERE source_id = ?1 AND finished_at IS NULL`)
	})
	return documents, err
}

// edit writes to a source between its runs.
func (db *DB) edit(ctx context.Context, source string, work func(context.Context, *writer) error) (err error) {
	run := &Run{db: db, source: source}
	if run.sourceID, run.lock, err = db.claimSource(ctx, source); err != nil {
		return err
	}
	return errors.Join(run.write(ctx, work), run.Close())
}

func scanID(rows *sql.Rows, id *int64) error { return rows.Scan(id) }
