package storage

import (
	"context"
	"fmt"
	"time"
)

// outageLimit is how long a sitemap that used to answer counts as down. After that it is taken to be gone for good.
const outageLimit = 30 * 24 * time.Hour

// The conditions that sweeping rests on, with the parameters of writer.script.
const (
	// unmet selects the indexed pages that the run has not met.
	unmet = `source_id = ?1 AND run_id <> ?2 AND id IN (SELECT id FROM documents WHERE source_id = ?1)`
	// wasListed selects the pages that were last met in a listing of the same start URLs.
	wasListed = `(listed AND run_id IN (SELECT id FROM runs WHERE start_urls = (SELECT start_urls FROM runs WHERE id = ?2)))`
	// listingRead selects the pages that came from the URL list, or from a sitemap that the run has read.
	listingRead = `(found_on = '' OR found_on IN (SELECT url FROM urls WHERE source_id = ?1 AND run_id = ?2 AND outcome = 'listed'))`
	// listingsWhole tells that the run has read every sitemap to its end, and reached no limit.
	listingsWhole = `NOT EXISTS (SELECT 1 FROM urls WHERE source_id = ?1 AND run_id = ?2 AND (outcome = 'limited'
		OR sitemap AND outcome = 'failed'
		OR outcome = 'listed' AND NOT (SELECT current FROM readings WHERE id = urls.id)))`

	leftListing = `(` + wasListed + ` AND ` + listingRead + ` AND ` + listingsWhole + `)`
)

// LostLead tells whether a start URL has failed, or a sitemap that used to answer. Then the pages that nothing led to
// are best left alone.
func (r *Run) LostLead(ctx context.Context) (lost bool, err error) {
	err = r.db.readers.QueryRowContext(ctx, `
		SELECT EXISTS (SELECT 1 FROM urls LEFT JOIN readings USING (id) WHERE source_id = ? AND run_id = ?
			AND (role = 'start' AND outcome = 'failed' OR sitemap AND outcome IN ('failed', 'skipped') AND read_at > ?))`,
		r.sourceID, r.id, time.Now().Add(-outageLimit).UnixMilli()).Scan(&lost)
	return lost, r.db.explain(err)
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
