package storage

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// The conditions that sweeping rests on, with the parameters of writer.script.
const (
	// unmet selects the indexed pages that the run has not met.
	unmet = `source_id = ?1 AND run_id <> ?2 AND id IN (SELECT id FROM documents WHERE source_id = ?1)`
	// wasListed selects the pages that were last met in a listing of the same start URLs.
	wasListed = `(listed AND run_id IN (SELECT id FROM runs WHERE start_urls = (SELECT start_urls FROM runs WHERE id = ?2)))`
	// listingRead selects the pages that came from the URL list, or from a sitemap that the run has read.
	listingRead = `(found_on = '' OR found_on IN (SELECT url FROM urls WHERE source_id = ?1 AND run_id = ?2 AND outcome = 'listed'))`

	// readLately selects the URLs that were read in the last 30 days. A sitemap that has had no entries for longer is
	// taken to be gone for good, and not down.
	readLately = `EXISTS (SELECT 1 FROM readings WHERE id = urls.id AND read_at > ?3 - 30 * 86400000)`
	// missing selects the URLs that answered 404 or 410. barren selects those, and the sitemaps with no entries, if they
	// have given nothing lately. One that is newer than every earlier page does not count, as pages may have moved to it.
	missing = `status IN (404, 410)`
	barren  = `((` + missing + ` OR outcome = 'listed') AND NOT ` + readLately + `
		AND EXISTS (SELECT 1 FROM documents WHERE id > urls.id AND +source_id = ?1 AND run_id <> ?2))`
	// lostLead selects the start URLs that have failed, and the sitemaps that used to answer.
	lostLead = `source_id = ?1 AND run_id = ?2
		AND (role = 'start' AND outcome = 'failed' OR sitemap AND outcome IN ('failed', 'skipped') AND ` + readLately + `)`
	// listingsWhole tells that the run has read every start URL and sitemap to its end, and reached no limit.
	listingsWhole = `NOT EXISTS (SELECT 1 FROM urls WHERE source_id = ?1 AND run_id = ?2 AND (outcome = 'limited' OR (
			` + lostLead + ` OR sitemap AND outcome = 'failed'
			OR outcome = 'listed' AND NOT EXISTS (SELECT 1 FROM readings WHERE id = urls.id AND current AND read_at = visited_at)
		) AND NOT ` + barren + `))`
	// aliasUnmet leaves out the pages that are listed under a URL that the run has met, though it did not lead to them.
	aliasUnmet = `listed_as NOT IN (SELECT url FROM urls WHERE source_id = ?1 AND run_id = ?2 AND listed AND outcome <> 'redirected')`

	leftListing = `(` + wasListed + ` AND ` + listingRead + ` AND ` + listingsWhole + ` AND ` + aliasUnmet + `)`
)

// LeadInOutage returns a start URL that has failed, or a sitemap that used to answer, or else "". If there is one, the
// pages that nothing led to are best left alone. A 404 or 410 is no outage if another lead of its host was read.
func (r *Run) LeadInOutage(ctx context.Context) (url string, err error) {
	err = r.db.readers.QueryRowContext(ctx, `SELECT ifnull(min(url), '') FROM urls WHERE `+lostLead+` AND NOT (`+missing+`
		AND origin IN (SELECT origin FROM urls WHERE source_id = ?1 AND run_id = ?2
			AND (outcome = 'listed' OR role = 'start' AND outcome IN ('indexed', 'unchanged', 'skipped'))))`,
		r.sourceID, r.id, time.Now().UnixMilli()).Scan(&url)
	return url, r.db.explain(err)
}

// RemoveExcluded stages the removal of the indexed pages that the run has not met, and for which rule gives a reason.
func (r *Run) RemoveExcluded(ctx context.Context, rule func(url string) string) error {
	return r.removeUnmet(ctx, `true`, rule)
}

// RemoveStrays is [Run.RemoveExcluded] for the pages that no sitemap or list of the present start URLs has had. It does
// nothing unless all of those were read, and spares a page that was found by way of one that has now failed.
func (r *Run) RemoveStrays(ctx context.Context, rule func(url string) string) error {
	return r.removeUnmet(ctx, `NOT `+wasListed+` AND `+listingsWhole+` AND NOT EXISTS (
		WITH RECURSIVE way (url, failed) AS (
			SELECT urls.found_on, false
			UNION
			SELECT u.found_on, u.run_id = ?2 AND u.outcome = 'failed' FROM way CROSS JOIN urls u
			WHERE u.source_id = ?1 AND u.url = way.url AND (u.run_id = ?2 OR u.outcome = 'redirected'))
		SELECT 1 FROM way WHERE failed)`, rule)
}

func (r *Run) removeUnmet(ctx context.Context, condition string, rule func(url string) string) error {
	type removal struct {
		id     int64
		reason string
	}
	scan := func(rows *sql.Rows, page *removal) error {
		var url string
		err := rows.Scan(&page.id, &url)
		page.reason = rule(url)
		return err
	}
	return r.write(ctx, func(ctx context.Context, w *writer) error {
		pages, err := collect(stream(ctx, w.tx, scan, `SELECT id, url FROM urls WHERE `+unmet+` AND `+condition,
			r.sourceID, r.id, w.now))
		if err != nil {
			return err
		}
		for _, page := range pages {
			if page.reason == "" {
				continue
			}
			if _, err := w.exec(ctx, `REPLACE INTO changes (id, source_id) VALUES (?, ?)`, page.id, r.sourceID); err != nil {
				return err
			}
			_, err := w.exec(ctx, `UPDATE urls SET run_id = ?, role = 'unlinked', listed = 0, due_at = NULL, visited_at = ?,
				outcome = 'skipped', status = 0, rendered = 0, denied = 0, location = '', reason = ? WHERE id = ?`,
				r.id, w.now, page.reason, page.id)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// QueueUnlinked queues the indexed pages that the run has not met, at the given depth, except those that
// [Run.RemoveDelisted] would remove.
func (r *Run) QueueUnlinked(ctx context.Context, depth int) error {
	return r.write(ctx, func(ctx context.Context, w *writer) error {
		return w.script(ctx, fmt.Sprintf(`
			UPDATE urls SET run_id = ?2, role = 'unlinked', stage = %d, listed = %s, redirects = '', attempts = 0, due_at = ?3
			WHERE %s AND NOT %s`, StagePages+Stage(depth), wasListed, unmet, leftListing))
	})
}

// RemoveDelisted stages the removal of the pages that have left their sitemap or list, and that nothing else leads to.
func (r *Run) RemoveDelisted(ctx context.Context) error {
	const delisted = unmet + ` AND ` + leftListing
	return r.write(ctx, func(ctx context.Context, w *writer) error {
		return w.script(ctx,
			`REPLACE INTO changes (id, source_id) SELECT id, source_id FROM urls WHERE `+delisted,
			`UPDATE urls SET run_id = ?2, role = 'unlinked', due_at = NULL, visited_at = ?3, outcome = 'gone', status = 0,
				rendered = 0, denied = 0, location = '', reason = 'it is no longer listed, and no page links to it'
			WHERE `+delisted)
	})
}
