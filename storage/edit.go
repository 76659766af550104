package storage

import (
	"context"
	"database/sql"
	"errors"
	"slices"
)

// Pin is a URL that the user added to a source or removed from it. It outranks the source's rules.
type Pin struct {
	URL   string
	Added bool
}

// Pins returns the source's pins.
func (r *Run) Pins(ctx context.Context) ([]Pin, error) { return r.pins(ctx, r.db.readers) }

func (r *Run) pins(ctx context.Context, q querier) ([]Pin, error) {
	scan := func(rows *sql.Rows, p *Pin) error { return rows.Scan(&p.URL, &p.Added) }
	return collect(stream(ctx, q, scan, `SELECT url, added FROM pins WHERE source_id = ?`, r.sourceID))
}

// ReasonRemoved is the reason in the log for a URL that the user removed.
const ReasonRemoved = "removed with `rendex index remove`"

// Spelling tells which URLs name one page.
type Spelling struct {
	// Key returns the [Target.Key] of a URL.
	Key func(url string) string
	// Twin tells whether a redirect only respells a URL.
	Twin func(from, to string) bool
}

// PinAdded keeps a page in the source, and takes back any removal of it.
func (db *DB) PinAdded(ctx context.Context, source, url string, s Spelling) error {
	return db.edit(ctx, source, func(ctx context.Context, w *writer) error { return w.pin(ctx, Pin{url, true}, s) })
}

// PinRemoved deletes a page and keeps it out of the source. So it does with the spelling that the URL redirects to, and
// with the identical pages that would be shown in its place. It returns the URLs of the documents that it deleted.
// The source may be in a run meanwhile.
func (db *DB) PinRemoved(ctx context.Context, source, url string, s Spelling) (removed []string, err error) {
	type page struct {
		id            int64
		url, location string
	}
	scan := func(rows *sql.Rows, p *page) error { return rows.Scan(&p.id, &p.url, &p.location) }
	err = db.beside(ctx, source, func(ctx context.Context, w *writer) error {
		for urls, i := []string{url}, 0; i < len(urls); i++ {
			pages, err := collect(stream(ctx, w.tx, scan, `
				SELECT id, url, location FROM urls WHERE id IN (
					SELECT id FROM urls WHERE source_id = ?1 AND url = ?2 AND NOT sitemap
					UNION SELECT id FROM urls WHERE source_id = ?1 AND key = ?3 AND key <> '')`,
				w.run.sourceID, urls[i], s.Key(urls[i])))
			if err != nil {
				return err
			}
			for _, p := range pages {
				if p.location != "" && s.Twin(p.url, p.location) && !slices.Contains(urls, p.location) {
					urls = append(urls, p.location)
				}
				deleted, err := w.removeWithTwins(ctx, p.id)
				removed = append(removed, deleted...)
				if err != nil {
					return err
				}
			}
			switch pushed, err := w.deletePushed(ctx, urls[i]); {
			case err != nil:
				return err
			case pushed:
				removed = append(removed, urls[i])
			}
			if err := w.pin(ctx, Pin{URL: urls[i]}, s); err != nil {
				return err
			}
		}
		return nil
	})
	return removed, err
}

// pin stores a pin, in place of those for other spellings of its URL.
func (w *writer) pin(ctx context.Context, pin Pin, s Spelling) error {
	key := s.Key(pin.URL)
	err := w.unpin(ctx, func(old Pin) bool {
		return old != pin && (s.Key(old.URL) == key || pin.Added && !old.Added && s.Twin(pin.URL, old.URL))
	})
	if err != nil {
		return err
	}
	_, err = w.exec(ctx, `INSERT INTO pins VALUES (?1, ?2, ?3, ?4, NULL) ON CONFLICT DO UPDATE SET made_at = ?4`,
		w.run.sourceID, pin.URL, pin.Added, w.now)
	return err
}

// unpin deletes the source's pins that pass a test.
func (w *writer) unpin(ctx context.Context, passes func(Pin) bool) error {
	pins, err := w.run.pins(ctx, w.tx)
	if err != nil {
		return err
	}
	for _, pin := range pins {
		if !passes(pin) {
			continue
		}
		if _, err := w.exec(ctx, `DELETE FROM pins WHERE source_id = ? AND url = ?`, w.run.sourceID, pin.URL); err != nil {
			return err
		}
	}
	return nil
}

// removeWithTwins deletes and pins a document, and those that it is shown for. It returns their URLs.
func (w *writer) removeWithTwins(ctx context.Context, id int64) (urls []string, err error) {
	ids, err := collect(stream(ctx, w.tx, scanID, `
		SELECT id FROM documents WHERE id = ?1
		UNION ALL SELECT twin.id FROM documents d CROSS JOIN documents twin USING (source_id, likeness)
		WHERE d.id = ?1 AND d.shown AND twin.id <> ?1`, id))
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		var url string
		if err := w.tx.QueryRowContext(ctx, `SELECT url FROM urls WHERE id = ?`, id).Scan(&url); err != nil {
			return nil, err
		}
		const keepOut = `REPLACE INTO pins VALUES (?, ?, false, ?, (SELECT likeness FROM documents WHERE id = ? AND shown))`
		if _, err := w.exec(ctx, keepOut, w.run.sourceID, url, w.now, id); err != nil {
			return nil, err
		}
		if err := w.discard(ctx, id, ReasonRemoved); err != nil {
			return nil, err
		}
		urls = append(urls, url)
	}
	return urls, nil
}

// Empty deletes a source's documents, pushed ones too, with its log and queue, and returns the number of documents. Its
// pins and cookies stay. A source that had no documents, and has none of those, is deleted with its history.
func (db *DB) Empty(ctx context.Context, source string) (documents int, err error) {
	if _, err := findSource(ctx, db.readers, source); err != nil {
		return 0, err
	}
	err = db.edit(ctx, source, func(ctx context.Context, w *writer) error {
		if err := w.ask(ctx, `SELECT count(*) FROM documents WHERE source_id = ?1 AND shown`, &documents); err != nil {
			return err
		}
		err := w.script(ctx,
			`DELETE FROM placements WHERE segment_id IN (SELECT id FROM segments WHERE source_id = ?1)`,
			`DELETE FROM segments WHERE source_id = ?1`,
			`DELETE FROM documents WHERE source_id = ?1`,
			`DELETE FROM urls WHERE source_id = ?1`,
			`UPDATE runs SET finished_at = ?3 WHERE source_id = ?1 AND finished_at IS NULL`)
		if err != nil || documents > 0 {
			return err
		}
		// A refusal must outlive the source's runs, or a schedule would try the same password again.
		const forgettable = ` AND ?1 IN (SELECT id FROM sources WHERE refusal = ''
			EXCEPT SELECT source_id FROM jars EXCEPT SELECT source_id FROM pins)`
		return w.script(ctx, `DELETE FROM runs WHERE source_id = ?1`+forgettable, `DELETE FROM sources WHERE id = ?1`+forgettable)
	})
	if err != nil {
		return 0, err
	}
	return documents, db.shrink(ctx)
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
