package storage

import (
	"context"
	"time"
)

const (
	massMinimum = 10
	massShare   = 4
	// smallSite is the fewest pages whose loss is taken for another server answering in the site's place.
	smallSite = 4
)

// isMassLoss tells whether the pages to be lost are a large share of a source, or all of a small one but its home page.
func isMassLoss(lost, before int) bool {
	return lost > massMinimum && lost*massShare > before || lost >= smallSite && lost >= before-1
}

// probation is how long a text that may be an outage's must last before a date or a validator can vouch for it.
const probation = 24 * time.Hour

// The queries that tell a loss from an edit, with the parameters of writer.script.
const (
	changed = ` FROM changes c CROSS JOIN documents d USING (id) WHERE c.source_id = ?1 `
	halved  = `text_size * 2 < octet_length(d.text)`
	// commonTitles take the place of several titles, and of most of their pages' text.
	commonTitles = `(SELECT c.title` + changed + `AND ` + halved + ` GROUP BY c.title HAVING count(DISTINCT d.title) > 1)`
	// commonTexts take the place of several texts. Only those that repeat are compared.
	commonTexts = `(SELECT text_hash` + changed + `AND text_hash IN (
			SELECT text_hash FROM changes WHERE source_id = ?1 AND text_size > 0 GROUP BY text_hash HAVING count(*) > 1)
		GROUP BY text_hash HAVING count(DISTINCT d.text) > 1)`

	// losses selects the changes that lose content. A removal does, unless an identical page stays.
	losses = `SELECT c.id` + changed + `AND CASE
		WHEN text_hash IS NULL THEN NOT EXISTS (SELECT 1 FROM documents
			WHERE source_id = ?1 AND likeness = d.likeness AND id NOT IN (SELECT id FROM changes))
		ELSE text_size * 10 < octet_length(d.text) OR text_hash IN ` + commonTexts + `
			OR ` + halved + ` AND c.title IN ` + commonTitles + `
		END`
	// suspects selects the replacements that an outage may have caused.
	suspects = `SELECT c.id` + changed + `AND text_hash IS NOT NULL AND (c.id IN temp.lost OR ` + halved + `)`
	// doubted selects the tentative changes that are made only if the next run asks for them too.
	doubted = `SELECT id FROM (SELECT id FROM temp.lost UNION ` + suspects + `) JOIN urls USING (id) WHERE doubted_in = ?2`
	// lookalikes selects the new pages that have the text, or the common title, of a loss.
	lookalikes = `SELECT id FROM documents WHERE source_id = ?1 AND run_id = ?2 AND (title <> '' AND title IN ` + commonTitles + `
		OR text IN (SELECT version ->> '$.Content.text' FROM changes WHERE text_size > 0 AND id IN temp.lost))`
)

// judgeLosses drops the changes that are not to be believed, and puts the doubtful ones that remain on probation.
func (w *writer) judgeLosses(ctx context.Context, v *Verdict, allowed, outage bool) error {
	err := w.script(ctx,
		`CREATE TEMP TABLE lost (id INTEGER PRIMARY KEY)`,
		`INSERT INTO temp.lost `+losses)
	if err != nil {
		return err
	}
	var lost int
	err = w.ask(ctx, `SELECT documents, (SELECT count(*) FROM documents WHERE shown AND id IN temp.lost)
		FROM runs WHERE id = ?2`, &v.Before, &lost)
	if err == nil && !allowed && isMassLoss(lost, v.Before) {
		v.Kept, err = lost, w.keepMassLoss(ctx)
	}
	if err == nil && !allowed && outage {
		v.Held, err = w.keepSuspects(ctx)
	}
	if err == nil && !allowed {
		err = w.keep(ctx, doubted, "unless the next run finds the same")
	}
	if err != nil {
		return err
	}
	return w.script(ctx,
		`UPDATE urls SET lost_at = NULL WHERE lost_at IS NOT NULL AND id IN (SELECT id FROM changes WHERE source_id = ?1)`,
		`UPDATE urls SET lost_at = ?3 WHERE id IN (`+suspects+` UNION `+lookalikes+`)`,
		`DROP TABLE temp.lost`)
}

// keep drops the changes that a query selects, and logs why.
func (w *writer) keep(ctx context.Context, ids, why string) error {
	return w.script(ctx,
		`UPDATE urls SET reason = iif(reason = '', 'its text is lost', reason) || '; the earlier copy is kept, `+why+`'
			WHERE id IN (`+ids+`) AND id IN (SELECT id FROM changes)`,
		`DELETE FROM changes WHERE id IN (`+ids+`)`)
}

// leaveOut stages the removal of the new pages that a query selects, and logs why.
func (w *writer) leaveOut(ctx context.Context, ids, why string) error {
	return w.script(ctx,
		`UPDATE urls SET outcome = 'skipped', reason = '`+why+`: see --allow-deletions' WHERE id IN (`+ids+`)`,
		`REPLACE INTO changes (id, source_id) SELECT id, ?1 FROM (`+ids+`)`)
}

// keepMassLoss drops every loss. The new pages that look like one, or that redirects led to in their place, go too.
func (w *writer) keepMassLoss(ctx context.Context) error {
	const standIns = `SELECT id FROM documents WHERE source_id = ?1 AND run_id = ?2
		AND url IN (SELECT location FROM urls WHERE id IN temp.lost)`
	if err := w.leaveOut(ctx, lookalikes, "too many indexed pages now look the same"); err != nil {
		return err
	}
	if err := w.keep(ctx, `SELECT id FROM temp.lost`, "as too many pages would go: see --allow-deletions"); err != nil {
		return err
	}
	return w.leaveOut(ctx, standIns, "too many indexed pages now redirect")
}

// keepSuspects drops the replacements and tentative removals that an outage may have caused, and counts them.
func (w *writer) keepSuspects(ctx context.Context) (n int, err error) {
	const held = suspects + ` UNION SELECT id FROM changes JOIN urls USING (id) WHERE doubted_in < ?2 AND id IN temp.lost`
	if err := w.ask(ctx, `SELECT count(*) FROM (`+held+`)`, &n); err != nil || n == 0 {
		return 0, err
	}
	if err := w.leaveOut(ctx, lookalikes, "it looks like the pages that have lost their text"); err != nil {
		return 0, err
	}
	return n, w.keep(ctx, held, "as a start URL or a sitemap has failed: see --allow-deletions")
}

// keepFailedMoves keeps the pages that redirect to one that could not be read, as many do during an outage.
func (w *writer) keepFailedMoves(ctx context.Context) error {
	const failedMoves = `(
		WITH RECURSIVE unread (id, url) AS (
			SELECT id, url FROM urls WHERE source_id = ?1 AND run_id = ?2 AND outcome IN ('failed', 'limited')
			UNION
			SELECT u.id, u.url FROM unread CROSS JOIN urls u INDEXED BY urls_location
			WHERE u.location = unread.url AND u.location <> '' AND u.run_id = ?2)
		SELECT id FROM unread JOIN urls USING (id) WHERE location <> '')`
	return w.script(ctx,
		`DELETE FROM changes WHERE version IS NULL AND id IN `+failedMoves,
		`UPDATE urls SET doubted_in = NULL WHERE id IN `+failedMoves)
}
