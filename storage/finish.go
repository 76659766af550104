package storage

import (
	"context"
	"database/sql"
	"encoding/json"
)

// A loss is a mass loss if it is of more than massMinimum pages, and of more than one in massShare.
const (
	massMinimum = 10
	massShare   = 4
)

// changesAtOnce bounds the documents that are in memory while changes are applied.
const changesAtOnce = 256

// BlockRemedy says what to do about a site that refuses the crawler.
const BlockRemedy = "the site seems to block the crawler: ask its owner to allow the user agent or address, or use a longer --delay"

const (
	discardChanges = `DELETE FROM changes WHERE source_id = ?1`
	finishRun      = `UPDATE runs SET finished_at = ?3 WHERE id = ?2`

	// losses selects the changes that lose content: a removal, unless an identical page stays; a text that shrinks to
	// less than a tenth; and one text in place of several.
	losses = `
		SELECT c.id FROM changes c CROSS JOIN documents d USING (id) WHERE c.source_id = ?1 AND CASE
			WHEN text_hash IS NULL THEN NOT EXISTS (SELECT 1 FROM documents
				WHERE source_id = ?1 AND likeness = d.likeness AND id NOT IN (SELECT id FROM changes))
			ELSE text_size * 10 < octet_length(d.text) OR text_hash IN (
				SELECT text_hash FROM changes CROSS JOIN documents USING (id)
				WHERE changes.source_id = ?1 AND text_size > 0 GROUP BY text_hash HAVING count(DISTINCT likeness) > 1)
			END`
)

// Verdict is what the end of a run did to the documents that the source had.
type Verdict struct {
	Updated int `json:"updated"`
	Removed int `json:"removed"`
	// Kept counts the pages that would have been lost, of the Before that the source had, if they were too many.
	Kept   int `json:"kept,omitempty"`
	Before int `json:"before"`
	// Blocked counts the indexed pages that answered 403, if they were too many to be taken at their word.
	Blocked int `json:"blocked,omitempty"`
}

// Finish applies the run's removals and replacements and marks it as complete, in one transaction. Unless
// allowMassLoss is set, it leaves out those that would lose a large part of the source.
func (r *Run) Finish(ctx context.Context, allowMassLoss bool) (Verdict, error) {
	var v Verdict
	err := r.write(ctx, func(ctx context.Context, w *writer) (err error) {
		if v.Blocked, err = w.judgeDenials(ctx); err != nil {
			return err
		}
		if err := w.keepFailedMoves(ctx); err != nil {
			return err
		}
		var lost int
		err = w.ask(ctx, `SELECT documents, (SELECT count(*) FROM documents WHERE shown AND id IN (`+losses+`))
			FROM runs WHERE id = ?2`, &v.Before, &lost)
		if err == nil && !allowMassLoss && lost > massMinimum && lost*massShare > v.Before {
			v.Kept, err = lost, w.keepLosses(ctx)
		}
		if err != nil {
			return err
		}
		if err := w.applyChanges(ctx, &v); err != nil {
			return err
		}
		return w.script(ctx, finishRun)
	})
	if err != nil {
		return Verdict{}, err
	}
	return v, nil
}

// Abandon marks the run as complete, and drops its removals and replacements.
func (r *Run) Abandon(ctx context.Context) error {
	return r.write(ctx, func(ctx context.Context, w *writer) error { return w.script(ctx, discardChanges, finishRun) })
}

// judgeDenials stages the removal of the pages that have answered 403 in two runs, unless 403 is a common answer in
// this one. Then it returns their number, and their count of runs begins again.
func (w *writer) judgeDenials(ctx context.Context) (blocked int, err error) {
	const indexed = `source_id = ?1 AND run_id = ?2 AND id IN (SELECT id FROM documents WHERE source_id = ?1)`
	var denied, answered int
	err = w.ask(ctx, `SELECT ifnull(sum(denied > 0), 0), count(*) FROM urls WHERE status <> 0 AND `+indexed, &denied, &answered)
	switch {
	case err != nil || denied == 0:
		return 0, err
	case denied > 1 && denied*massShare > answered:
		return denied, w.script(ctx,
			`UPDATE urls SET denied = 0, reason = reason || '; `+BlockRemedy+`' WHERE denied > 0 AND `+indexed)
	}
	return 0, w.script(ctx,
		`REPLACE INTO changes (id, source_id) SELECT id, source_id FROM urls WHERE denied > 1 AND `+indexed,
		`UPDATE urls SET outcome = 'gone', reason = reason || ', as in the run before' WHERE denied > 1 AND `+indexed)
}

// keepFailedMoves keeps the pages that redirect to one that could not be read, as many do during an outage.
func (w *writer) keepFailedMoves(ctx context.Context) error {
	return w.script(ctx, `
		WITH RECURSIVE unread (id, url) AS (
			SELECT id, url FROM urls WHERE source_id = ?1 AND run_id = ?2 AND outcome IN ('failed', 'limited')
			UNION
			SELECT u.id, u.url FROM unread CROSS JOIN urls u INDEXED BY urls_location
			WHERE u.location = unread.url AND u.location <> '' AND u.run_id = ?2)
		DELETE FROM changes WHERE version IS NULL AND id IN (SELECT id FROM unread JOIN urls USING (id) WHERE location <> '')`)
}

// keepLosses drops the changes that lose content. The new pages that redirects led to in their place go too.
func (w *writer) keepLosses(ctx context.Context) error {
	const standIns = `SELECT id FROM documents WHERE source_id = ?1 AND run_id = ?2
		AND url IN (SELECT location FROM urls WHERE id IN temp.kept)`
	return w.script(ctx,
		`CREATE TEMP TABLE kept (id INTEGER PRIMARY KEY)`,
		`INSERT INTO temp.kept `+losses,
		`DELETE FROM changes WHERE id IN temp.kept`,
		`UPDATE urls SET reason = iif(reason = '', 'its text is lost', reason) ||
			'; the earlier copy is kept, as too many pages would go: see --allow-deletions' WHERE id IN temp.kept`,
		`REPLACE INTO changes (id, source_id) SELECT id, ?1 FROM (`+standIns+`)`,
		`UPDATE urls SET outcome = 'skipped', reason = 'too many indexed pages now redirect: see --allow-deletions'
			WHERE id IN (`+standIns+`)`,
		`DROP TABLE temp.kept`)
}

func (w *writer) applyChanges(ctx context.Context, verdict *Verdict) error {
	type change struct {
		id      int64
		version []byte
		counts  bool
	}
	scan := func(rows *sql.Rows, c *change) error { return rows.Scan(&c.id, &c.version, &c.counts) }
	for last := int64(0); ; {
		changes, err := collect(stream(ctx, w.tx, scan, `
			SELECT id, version, run_id <> ? FROM changes c CROSS JOIN documents USING (id)
			WHERE c.id > ? AND c.source_id = ? ORDER BY c.id LIMIT ?`, w.run.id, last, w.run.sourceID, changesAtOnce))
		if err != nil || len(changes) == 0 {
			return err
		}
		for _, c := range changes {
			if err := w.apply(ctx, c.id, c.version); err != nil {
				return err
			}
			if last = c.id; c.version != nil {
				verdict.Updated++
			} else if c.counts {
				verdict.Removed++
			}
		}
		if err := w.publish(ctx); err != nil {
			return err
		}
	}
}

// apply replaces a document with an encoded version, or with nothing.
func (w *writer) apply(ctx context.Context, id int64, encoded []byte) error {
	if err := w.removeDocument(ctx, id); err != nil {
		return err
	}
	var v version
	if encoded != nil {
		if err := json.Unmarshal(encoded, &v); err != nil {
			return err
		}
		d, err := v.digest()
		if err != nil {
			return err
		}
		if err := w.putDocument(ctx, id, v, d); err != nil {
			return err
		}
	}
	_, err := w.exec(ctx, `UPDATE readings SET current = ? WHERE id = ?`, encoded != nil && !v.Partial, id)
	return err
}
