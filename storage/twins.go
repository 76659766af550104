package storage

import (
	"context"
	"database/sql"
)

// Of a set of identical pages, one is shown: one that any of them names as canonical, then the shortest URL, then the
// first in order. The choice rests on the set alone, so it is the same however the pages arrived.
const (
	twins = `FROM documents WHERE source_id = ?1 AND likeness = ?2`
	// selectBest is followed by a query for the ids of the candidates, and by bestFirst. It also gives the page now shown.
	selectBest = `SELECT id, ifnull((SELECT id ` + twins + ` AND shown = 1), 0) FROM documents d WHERE id IN (`
	bestFirst  = `) ORDER BY NOT EXISTS (SELECT 1 ` + twins + ` AND shown IN (0, 1) AND canonical = d.url), length(url), url LIMIT 1`
)

// elect chooses the page to show from a whole set.
func (w *writer) elect(ctx context.Context, likeness []byte) error {
	return w.showBest(ctx, `SELECT id `+twins, likeness)
}

// challenge is elect after one page has joined a set, in a time that does not grow with the set. Only that page, or the
// one that it names as canonical, can take the place of the one that is shown.
func (w *writer) challenge(ctx context.Context, likeness []byte, url, canonical string) error {
	if w.contested[string(likeness)] {
		return nil
	}
	return w.showBest(ctx, `SELECT id `+twins+` AND shown = 1
		UNION ALL SELECT id FROM documents WHERE source_id = ?1 AND url IN (?3, ?4) AND +likeness = ?2`, likeness, url, canonical)
}

// showBest shows the best of the pages that a query selects. Its ?1 is the source, and the arguments follow.
func (w *writer) showBest(ctx context.Context, candidates string, args ...any) error {
	var best, present int64
	scan := func(rows *sql.Rows) error { return rows.Scan(&best, &present) }
	err := w.execReturning(ctx, scan, selectBest+candidates+bestFirst, append([]any{w.run.sourceID}, args...)...)
	if err != nil || best == present {
		return err
	}
	if err := w.hide(ctx, present); err != nil {
		return err
	}
	return w.show(ctx, best)
}
