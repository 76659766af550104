package storage

import (
	"context"
	"database/sql"
	"time"
)

// Role says why a URL is in the frontier. The target of a redirect has the role of the URL that led to it.
type Role string

// The roles of a URL.
const (
	// RoleStart is a URL that the user gave: a page or a sitemap.
	RoleStart Role = "start"
	RolePage  Role = "page"
	// RoleSitemap is a sitemap in an index that the user gave.
	RoleSitemap Role = "sitemap"
	// RoleSiteSitemap is a sitemap that a site declares, in robots.txt or in an index.
	RoleSiteSitemap Role = "site_sitemap"
	// RoleGuessedSitemap is the usual address of a sitemap, which need not exist.
	RoleGuessedSitemap Role = "guessed_sitemap"
)

// IsSitemap tells whether the URL is read as a sitemap only. A run can meet a URL once as such and once as a page.
func (r Role) IsSitemap() bool { return r != RoleStart && r != RolePage }

// Target is a URL to visit.
type Target struct {
	URL string
	// Origin names the queue that the URL waits in.
	Origin string
	Role   Role
	// FoundOn is the URL that led to this one. A start URL has none.
	FoundOn string
	// Redirects are the URLs that redirected here, in order.
	Redirects []string
}

// Queued is a target that waits for its visit.
type Queued struct {
	Target
	// Attempts counts the failed visits in this run.
	Attempts int
	// Due is the earliest time for the visit.
	Due time.Time
}

// Queue returns the first URLs that wait for an origin: start URLs, then the others, each by due time. A URL stays in
// the queue until its visit is committed, so a crash loses none.
func (r *Run) Queue(ctx context.Context, origin string, limit int) ([]Queued, error) {
	scan := func(rows *sql.Rows, q *Queued) error {
		var redirects string
		var due int64
		err := rows.Scan(&q.URL, &q.Role, &q.FoundOn, &redirects, &q.Attempts, &due)
		q.Origin, q.Redirects, q.Due = origin, splitURLs(redirects), time.UnixMilli(due)
		return err
	}
	return collect(stream(ctx, r.db.readers, scan, `
		SELECT url, role, found_on, redirects, attempts, due_at FROM urls
		WHERE run_id = ? AND origin = ? AND due_at IS NOT NULL
		ORDER BY role <> 'start', due_at, id LIMIT ?`, r.id, origin, limit))
}

// Origins returns the origins for which URLs wait.
func (r *Run) Origins(ctx context.Context) ([]string, error) {
	scan := func(rows *sql.Rows, origin *string) error { return rows.Scan(origin) }
	return collect(stream(ctx, r.db.readers, scan, `
		SELECT DISTINCT origin FROM urls WHERE run_id = ? AND due_at IS NOT NULL`, r.id))
}

// QueueIndexed queues every indexed page that the run has not met, and returns their number.
func (r *Run) QueueIndexed(ctx context.Context) (int, error) {
	result, err := r.db.writer.ExecContext(ctx, `
		UPDATE urls SET run_id = ?1, role = ?2, redirects = '', attempts = 0, due_at = ?3
		WHERE source_id = ?4 AND run_id <> ?1 AND NOT sitemap
			AND EXISTS (SELECT 1 FROM documents WHERE source_id = ?4 AND url = urls.url)`,
		r.id, RolePage, time.Now().UnixMilli(), r.sourceID)
	if err != nil {
		return 0, r.db.explain(err)
	}
	queued, err := result.RowsAffected()
	return int(queued), err
}

// enqueue queues each URL once a run. The exception is a redirect to a URL that itself redirected: that is visited
// again, since the first visit may have set a cookie, and since only then does a loop show in Target.Redirects.
func (w *batchWriter) enqueue(ctx context.Context, targets []Target) error {
	for _, t := range targets {
		queued, err := w.exec(ctx, `
			INSERT INTO urls (source_id, url, sitemap, origin, run_id, role, found_on, redirects, due_at)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET run_id = excluded.run_id, role = excluded.role, found_on = excluded.found_on,
				redirects = excluded.redirects, attempts = 0, due_at = excluded.due_at
			WHERE run_id <> excluded.run_id OR (excluded.redirects <> '' AND due_at IS NULL AND outcome = 'redirected')`,
			w.run.sourceID, t.URL, t.Role.IsSitemap(), t.Origin, w.run.id, string(t.Role), t.FoundOn,
			joinURLs(t.Redirects), w.now)
		if err != nil {
			return err
		}
		w.change.Queued += int(queued)
	}
	return nil
}

// record logs a visit and takes its URL off the queue, or defers it. It does nothing if the URL was not queued.
func (w *batchWriter) record(ctx context.Context, v Visit) (wasQueued bool, err error) {
	retry := !v.RetryAt.IsZero()
	sitemap := v.Target.Role.IsSitemap()
	changed, err := w.exec(ctx, `
		UPDATE urls SET outcome = ?, status = ?, reason = ?, rendered = ?, visited_at = ?,
			attempts = attempts + ?, due_at = ?
		WHERE source_id = ? AND url = ? AND sitemap = ? AND run_id = ? AND due_at IS NOT NULL`,
		string(v.Outcome), v.Status, v.Reason, v.Rendered, w.now,
		retry, sql.NullInt64{Int64: v.RetryAt.UnixMilli(), Valid: retry},
		w.run.sourceID, v.Target.URL, sitemap, w.run.id)
	if changed > 0 && !retry {
		w.change.Queued--
		w.change.count(v.Outcome, sitemap, v.Rendered, 1)
	}
	return changed > 0, err
}
