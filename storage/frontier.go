package storage

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

// Role says why a URL is in the frontier. The target of a redirect has the role of the URL that led to it.
type Role string

// The roles of a URL.
const (
	// RoleStart is a URL that the user gave: a page or a sitemap.
	RoleStart Role = "start"
	RolePage  Role = "page"
	// RoleUnlinked is an indexed page that nothing led to in this run.
	RoleUnlinked Role = "unlinked"
	// RoleSitemap is a sitemap in an index that the user gave.
	RoleSitemap Role = "sitemap"
	// RoleSiteSitemap is a sitemap that a site declares, in robots.txt or in an index.
	RoleSiteSitemap Role = "site_sitemap"
	// RoleGuessedSitemap is the usual address of a sitemap, which need not exist.
	RoleGuessedSitemap Role = "guessed_sitemap"
)

// IsSitemap tells whether the URL is read as a sitemap only. A run can meet a URL once as such and once as a page.
func (r Role) IsSitemap() bool { return r != RoleStart && r != RolePage && r != RoleUnlinked }

// Stage is a part of the queue. A run takes its URLs from the lowest.
type Stage int

// The stages. Pages of depth n are in StagePages + n.
const (
	StageStarts Stage = iota
	StageSitemaps
	StagePages
)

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
	// Key, unless empty, is shared by the spellings of one URL. They are all queued as the first that was met.
	Key string
	// Depth is that of a page. Pages are queued by depth.
	Depth int

	// Listed tells that a sitemap or the URL list names the page, and may give its date and metadata.
	Listed   bool
	Modified time.Time
	// UnclearDate tells that the date could not be read, so the page may have changed at any time.
	UnclearDate bool
	// Metadata is the latest listing's. The listed target of a redirect gets that of its first URL.
	Metadata Metadata
}

func (t Target) stage() Stage {
	switch {
	case t.Role == RoleStart:
		return StageStarts
	case t.Role.IsSitemap():
		return StageSitemaps
	}
	return StagePages + Stage(t.Depth)
}

// Queued is a target that waits for its visit.
type Queued struct {
	Target
	// Attempts counts the failed visits in this run.
	Attempts int
	// Due is the earliest time for the visit.
	Due time.Time
	Past
}

// Queue returns the first URLs of a stage that wait for an origin, by due time. A URL stays in the queue until its
// visit is committed, so a crash loses none.
func (r *Run) Queue(ctx context.Context, stage Stage, origin string, limit int) ([]Queued, error) {
	scan := func(rows *sql.Rows, q *Queued) error {
		var redirects string
		err := rows.Scan(&q.URL, &q.Role, &q.FoundOn, &redirects, &q.Listed, (*millis)(&q.Modified), &q.UnclearDate, &q.Attempts,
			(*millis)(&q.Due), &q.Indexed, &q.Reason, &q.Location, &q.Current, (*millis)(&q.ReadAt), &q.Last.Settings,
			(*millis)(&q.Last.Modified), &q.Last.ETag, &q.Last.LastModified, &q.Referrer.Likeness, &q.Referrer.Echoes, &q.links,
			asJSON{&q.Metadata}, &q.Last.Checksum)
		q.Origin, q.Redirects, q.Depth = origin, splitURLs(redirects), int(max(stage-StagePages, 0))
		return err
	}
	// A link may lead to a page before the listed URL that redirects to it has had its turn.
	const aliasDate = `(SELECT max(modified) FROM urls INDEXED BY urls_location
		WHERE location = u.url AND location <> '' AND run_id = u.run_id AND listed)`
	return collect(stream(ctx, r.db.readers, scan, `
		SELECT u.url, u.role, u.found_on, u.redirects, u.listed, iif(u.listed, u.modified, `+aliasDate+`), u.unclear,
			u.attempts, u.due_at, EXISTS (SELECT 1 FROM documents WHERE id = u.id), u.reason, u.location,
			ifnull(r.current, 0) AND u.outcome IN ('indexed', 'unchanged', 'skipped', 'redirected')
				AND ifnull(r.read_at > u.lost_at + ?, 1), r.read_at,
			ifnull(r.settings, ''), r.modified, ifnull(r.etag, ''), ifnull(r.last_modified, ''),
			ifnull(referrer.likeness, 0), ifnull(referrer.echoes, 0), r.links, u.metadata, ifnull(r.checksum, '')
		FROM urls u LEFT JOIN readings r ON r.id = u.id
			LEFT JOIN readings referrer ON referrer.id =
				(SELECT id FROM urls WHERE source_id = u.source_id AND url = u.found_on AND sitemap = 0)
		WHERE u.run_id = ? AND u.stage = ? AND u.origin = ? AND u.due_at IS NOT NULL
		ORDER BY u.due_at, u.id LIMIT ?`, probation.Milliseconds(), r.id, stage, origin, limit))
}

// NextStage returns the lowest stage in which URLs wait, and their origins. There are none if the queue is empty.
func (r *Run) NextStage(ctx context.Context) (stage Stage, origins []string, err error) {
	scan := func(rows *sql.Rows, origin *string) error { return rows.Scan(&stage, origin) }
	origins, err = collect(stream(ctx, r.db.readers, scan, `
		SELECT DISTINCT stage, origin FROM urls WHERE run_id = ?1 AND due_at IS NOT NULL
			AND stage = (SELECT min(stage) FROM urls WHERE run_id = ?1 AND due_at IS NOT NULL)`, r.id))
	return stage, origins, err
}

// RequeueListedStarts queues the start pages again that were read without the metadata that a sitemap now gives them.
func (r *Run) RequeueListedStarts(ctx context.Context) error {
	return r.write(ctx, func(ctx context.Context, w *writer) error {
		return w.script(ctx, `
			UPDATE urls SET due_at = ?3
			WHERE source_id = ?1 AND run_id = ?2 AND role = 'start' AND listed AND outcome IN ('indexed', 'unchanged') AND EXISTS (
				SELECT 1 FROM json_each(nullif(urls.metadata, '')) listed WHERE NOT EXISTS (
					SELECT 1 FROM documents d, json_each(nullif(d.metadata, '')) stored
					WHERE d.id = urls.id AND stored.key = listed.key AND stored.value = listed.value))`)
	})
}

// IndexedByOrigin counts the pages that the run has indexed or found unchanged.
func (r *Run) IndexedByOrigin(ctx context.Context) (map[string]int, error) {
	counts := map[string]int{}
	scan := func(rows *sql.Rows, origin *string) error {
		var n int
		err := rows.Scan(origin, &n)
		counts[*origin] = n
		return err
	}
	_, err := collect(stream(ctx, r.db.readers, scan, `
		SELECT origin, count(*) FROM urls
		WHERE source_id = ? AND run_id = ? AND due_at IS NULL AND outcome IN ('indexed', 'unchanged') GROUP BY origin`,
		r.sourceID, r.id))
	return counts, err
}

func (w *writer) enqueue(ctx context.Context, targets []Target) error {
	for _, t := range targets {
		if err := w.enqueueOne(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// enqueueOne queues a URL once a run. The exception is a redirect to a URL that itself redirected: that is visited
// again, since the first visit may have set a cookie, and since only then does a loop show in Target.Redirects.
func (w *writer) enqueueOne(ctx context.Context, t Target) (err error) {
	sitemap := t.Role.IsSitemap()
	if t.Key != "" && t.Role != RoleStart { // the spelling of a start URL decides what its site is
		// A spelling that is gone or redirects, perhaps to another, is not the page's.
		err := w.tx.QueryRowContext(ctx, `
			SELECT url FROM urls WHERE source_id = ? AND key = ? AND key <> '' AND sitemap = ? AND outcome NOT IN ('redirected', 'gone')
			ORDER BY role <> 'start', id LIMIT 1`, w.run.sourceID, t.Key, sitemap).Scan(&t.URL)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
	}
	listedAs, metadata, err := w.listing(ctx, t)
	if err != nil {
		return err
	}
	queued, err := w.exec(ctx, `
		INSERT INTO urls (source_id, url, sitemap, origin, key, run_id, role, stage, found_on, redirects, due_at,
			listed, modified, unclear, metadata, listed_as)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET key = excluded.key, run_id = excluded.run_id, role = excluded.role, stage = excluded.stage,
			found_on = excluded.found_on, redirects = excluded.redirects, attempts = 0, due_at = excluded.due_at,
			listed = excluded.listed, modified = iif(excluded.listed, excluded.modified, modified),
			unclear = excluded.unclear, metadata = iif(excluded.listed, excluded.metadata, metadata),
			listed_as = excluded.listed_as
		WHERE run_id <> excluded.run_id OR (excluded.redirects <> '' AND due_at IS NULL AND outcome = 'redirected')`,
		w.run.sourceID, t.URL, sitemap, t.Origin, t.Key, w.run.id, string(t.Role), int(t.stage()), t.FoundOn,
		joinURLs(t.Redirects), w.now, t.Listed, millis(t.Modified), t.UnclearDate, string(metadata), listedAs)
	w.change.Queued += int(queued)
	if err != nil || queued > 0 || !t.Listed && len(t.Redirects) == 0 {
		return err
	}
	// The run has met the URL, but this way to it may be shorter, or say more. Of two dates, the later counts.
	_, err = w.exec(ctx, `
		UPDATE urls SET stage = iif(role = ?1, min(stage, ?2), stage), listed = listed OR ?3,
			modified = iif(?3 AND (NOT listed OR modified IS NULL OR ?4 > modified), ?4, modified),
			metadata = iif(?3 AND (NOT listed OR ?5 > metadata), ?5, metadata), listed_as = max(listed_as, ?9)
		WHERE source_id = ?6 AND url = ?7 AND sitemap = ?8`,
		string(t.Role), int(t.stage()), t.Listed, millis(t.Modified), string(metadata), w.run.sourceID, t.URL, sitemap, listedAs)
	return err
}

// listing returns the URL under which a target is listed, if that is another, and its metadata as they are stored.
func (w *writer) listing(ctx context.Context, t Target) (listedAs string, metadata []byte, err error) {
	switch {
	case t.Listed && len(t.Redirects) > 0:
		listedAs = t.Redirects[0]
		err = w.tx.QueryRowContext(ctx, `SELECT max(metadata) FROM urls WHERE source_id = ? AND url = ? AND sitemap = 0`,
			w.run.sourceID, listedAs).Scan(&metadata)
	case len(t.Metadata) > 0:
		metadata, err = json.Marshal(t.Metadata)
	}
	return listedAs, metadata, err
}

// record logs a visit and takes its URL off the queue, or defers it. It returns the URL's id, or 0 if the URL was not
// queued, and then it does nothing.
func (w *writer) record(ctx context.Context, v Visit) (id int64, err error) {
	retry := !v.RetryAt.IsZero()
	sitemap := v.Target.Role.IsSitemap()
	err = w.execReturning(ctx, func(rows *sql.Rows) error { return rows.Scan(&id) }, `
		UPDATE urls SET outcome = ?, status = ?, reason = ?, location = ?, rendered = ?, visited_at = ?,
			denied = iif(?, denied + 1, 0), doubted_in = iif(?, ifnull(doubted_in, run_id), NULL),
			attempts = attempts + ?, due_at = ?
		WHERE source_id = ? AND url = ? AND sitemap = ? AND run_id = ? AND due_at IS NOT NULL RETURNING id`,
		string(v.Outcome), v.Status, v.Reason, v.Location, v.Rendered, w.now, v.Denied, v.Tentative, retry, millis(v.RetryAt),
		w.run.sourceID, v.Target.URL, sitemap, w.run.id)
	if err != nil || id == 0 {
		return 0, err
	}
	if !retry {
		w.change.Queued--
		w.change.count(v.Outcome, sitemap, v.Rendered, 1)
	}
	return id, nil
}
