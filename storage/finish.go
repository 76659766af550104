package storage

import (
	"context"
	"database/sql"
	"encoding/json"
)

// changesAtOnce bounds the documents that are in memory while changes are applied.
const changesAtOnce = 256

// BlockRemedy says what to do about a site that refuses the crawler.
const BlockRemedy = "the site seems to block the crawler: ask its owner to allow the user agent or address, or use a longer --delay"

const (
	discardChanges = `DELETE FROM changes WHERE source_id = ?1`
	finishRun      = `UPDATE runs SET finished_at = ?3 WHERE id = ?2`
	// forgetDenials takes back the 403s of the unfinished runs, since nothing has judged whether they were isolated.
	forgetDenials = `UPDATE urls SET denied = 0
		WHERE source_id = ?1 AND denied > 0 AND run_id IN (SELECT id FROM runs WHERE finished_at IS NULL)`
)

// Verdict is what the end of a run did to the documents that the source had.
type Verdict struct {
	Updated int `json:"updated"`
	Removed int `json:"removed"`
	// Kept counts the pages that would have been lost, of the Before that the source had, if they were too many.
	Kept   int `json:"kept,omitempty"`
	Before int `json:"before"`
	// Held counts the pages that would have lost their text while a start URL or a sitemap was failing.
	Held int `json:"held,omitempty"`
	// Blocked counts the indexed pages that answered 403, if they were too many to be taken at their word.
	Blocked int `json:"blocked,omitempty"`
}

// Finish applies the run's removals and replacements and marks it as complete, in one transaction. Unless
// allowMassLoss is set, it leaves out those that would lose a large part of the source, or that an outage may
// have caused.
func (r *Run) Finish(ctx context.Context, allowMassLoss bool) (Verdict, error) {
	lead, err := r.LeadInOutage(ctx)
	if err != nil {
		return Verdict{}, err
	}
	var v Verdict
	err = r.write(ctx, func(ctx context.Context, w *writer) (err error) {
		if v.Blocked, err = w.judgeDenials(ctx); err != nil {
			return err
		}
		if err := w.keepFailedMoves(ctx); err != nil {
			return err
		}
		if err := w.judgeLosses(ctx, &v, allowMassLoss, lead != ""); err != nil {
			return err
		}
		if err := w.applyChanges(ctx, &v); err != nil {
			return err
		}
		if err := w.mergeVariants(ctx); err != nil {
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
	return r.write(ctx, func(ctx context.Context, w *writer) error {
		return w.script(ctx, discardChanges, forgetDenials, finishRun)
	})
}

// judgeDenials stages the removal of the pages that have answered 403 in two runs, unless 403 is a common answer in
// this one. Then it returns their number, and their count of runs begins again. Those that were found isolated in the
// last run make no block by themselves: where dates vouch for the other pages, they are all that is requested.
func (w *writer) judgeDenials(ctx context.Context) (blocked int, err error) {
	const indexed = `source_id = ?1 AND run_id = ?2 AND id IN (SELECT id FROM documents WHERE source_id = ?1)`
	var denied, fresh, answered int
	err = w.ask(ctx, `SELECT ifnull(sum(denied > 0), 0), ifnull(sum(denied = 1), 0), count(*)
		FROM urls WHERE status <> 0 AND `+indexed, &denied, &fresh, &answered)
	switch {
	case err != nil || denied == 0:
		return 0, err
	case fresh > 0 && denied > 1 && denied*massShare > answered:
		return denied, w.script(ctx,
			`UPDATE urls SET denied = 0, reason = reason || '; `+BlockRemedy+`' WHERE denied > 0 AND `+indexed)
	}
	return 0, w.script(ctx,
		`REPLACE INTO changes (id, source_id) SELECT id, source_id FROM urls WHERE denied > 1 AND `+indexed,
		`UPDATE urls SET outcome = 'gone', reason = reason || ', as in the run before' WHERE denied > 1 AND `+indexed)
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
			last = c.id
			if c.version != nil {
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
		if _, err := w.putDocument(ctx, id, v, d); err != nil {
			return err
		}
	}
	_, err := w.exec(ctx, `UPDATE readings SET current = ? WHERE id = ?`, encoded != nil && !v.Partial && !v.Unanswered, id)
	return err
}
