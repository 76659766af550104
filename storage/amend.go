package storage

import (
	"context"
	"database/sql"
	"errors"
)

// Met is what a source knows of one page, and what a visit to it outside a run needs.
type Met struct {
	// Queued has the URL as the source spells it. Its Role is empty if the source has not met the page.
	Queued
	// Sitemap tells that the URL was read as a sitemap.
	Sitemap bool
	// Site is that of the source's last run.
	Site []string
	// Added are the URLs that the user has added to the source.
	Added []string
}

// Met looks a page up by its URL, or else by a key that is not empty.
func (db *DB) Met(ctx context.Context, source, url, key string) (Met, error) {
	const sourceID = `(SELECT id FROM sources WHERE name = ?1)`
	m := Met{Queued: Queued{Target: Target{URL: url, Key: key}}}
	var site, added string
	err := db.readers.QueryRowContext(ctx, `
		SELECT ifnull((SELECT site FROM runs WHERE source_id = `+sourceID+` AND state <> '' ORDER BY id DESC LIMIT 1), ''),
			(SELECT ifnull(group_concat(url, char(10)), '') FROM pins WHERE source_id = `+sourceID+` AND added)`,
		source).Scan(&site, &added)
	if err != nil {
		return m, db.explain(err)
	}
	m.Site, m.Added = splitURLs(site), splitURLs(added)
	err = db.readers.QueryRowContext(ctx, `
		SELECT url, role, outcome = 'listed', listed, u.modified, metadata, EXISTS (SELECT 1 FROM documents WHERE id = u.id),
			ifnull(settings, ''), links
		FROM urls u LEFT JOIN readings USING (id) WHERE id IN (
			SELECT id FROM urls WHERE source_id = `+sourceID+` AND url = ?2 AND (NOT sitemap OR outcome = 'listed')
			UNION SELECT id FROM urls WHERE source_id = `+sourceID+` AND key = ?3 AND key <> '' AND outcome NOT IN ('redirected', 'gone'))
		ORDER BY url <> ?2, id LIMIT 1`, source, url, key).
		Scan(&m.URL, &m.Role, &m.Sitemap, &m.Listed, (*millis)(&m.Modified), asJSON{&m.Metadata}, &m.Indexed, &m.Last.Settings, &m.links)
	if errors.Is(err, sql.ErrNoRows) {
		return m, nil
	}
	return m, db.explain(err)
}

// Amend applies a visit that was made outside any run, at once, and takes back the user's removal of a page that it
// stores. Private is as for [Run.Classify]. The source may be in a run meanwhile, or have an interrupted one, whose queue
// stays as it is. What a run would do only tentatively is not done, and the visit's Found are ignored.
func (db *DB) Amend(ctx context.Context, source, private string, v Visit, s Spelling) error {
	v.Remove, v.Unanswered, v.Target.Redirects = v.Remove && !v.Tentative, v.Unanswered || v.Tentative, nil
	return db.beside(ctx, source, func(ctx context.Context, w *writer) error {
		if err := w.classify(ctx, private); err != nil {
			return err
		}
		id, err := w.recordBeside(ctx, v)
		if err != nil || v.Content == nil && !v.Remove {
			return err
		}
		if v.Content != nil {
			if err := w.forgetRemoval(ctx, v.Target.URL, s); err != nil {
				return err
			}
		}
		if err := w.learn(ctx, id, v); err != nil {
			return err
		}
		var staged []byte
		err = w.tx.QueryRowContext(ctx, `SELECT version FROM changes WHERE id = ?`, id).Scan(&staged)
		switch {
		case err == nil:
			return w.apply(ctx, id, staged)
		case !errors.Is(err, sql.ErrNoRows):
			return err
		case v.Content == nil:
			return nil
		}
		_, err = w.exec(ctx, `UPDATE urls SET reason = 'the earlier copy was kept, as this one may lack content'
			WHERE id = ?1 AND EXISTS (SELECT 1 FROM documents WHERE id = ?1 AND text <> ?2)`, id, v.Content.Text)
		return err
	})
}

// recordBeside logs a visit, and returns its URL's id. A new URL gets a run that is never the source's latest, so that
// a real one still queues it on meeting it.
func (w *writer) recordBeside(ctx context.Context, v Visit) (id int64, err error) {
	err = w.script(ctx, `INSERT OR IGNORE INTO runs (id, source_id, start_urls, plan, documents, started_at, finished_at)
		VALUES (?2, ?1, '', '', 0, ?3, ?3)`)
	if err != nil {
		return 0, err
	}
	err = w.tx.QueryRowContext(ctx, `
		INSERT INTO urls (source_id, url, sitemap, origin, key, run_id, role, stage, found_on, redirects, listed, unclear, metadata,
			outcome, status, reason, location, rendered, visited_at)
		VALUES (?, ?, 0, ?, ?, ?, 'page', ?, '', '', 0, 0, '', ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET outcome = excluded.outcome, status = excluded.status, reason = excluded.reason,
			location = excluded.location, rendered = excluded.rendered, visited_at = excluded.visited_at
		RETURNING id`,
		w.run.sourceID, v.Target.URL, v.Target.Origin, v.Target.Key, w.run.id, int(StagePages),
		string(v.Outcome), v.Status, v.Reason, v.Location, v.Rendered, w.now).Scan(&id)
	return id, err
}

func (w *writer) forgetRemoval(ctx context.Context, url string, s Spelling) error {
	key := s.Key(url)
	return w.unpin(ctx, func(pin Pin) bool { return !pin.Added && s.Key(pin.URL) == key })
}

// DeleteMatching deletes a source's pages and pushed documents whose URLs match, all or none, and returns their number.
// Nothing keeps a run from indexing the pages again. The source may be in one meanwhile.
func (db *DB) DeleteMatching(ctx context.Context, source string, match func(url string) (bool, error)) (deleted int, err error) {
	// Matching may be slow, so it is done before the write begins.
	var urls []string
	scan := func(rows *sql.Rows, url *string) error { return rows.Scan(url) }
	for url, err := range stream(ctx, db.readers, scan,
		`SELECT url FROM documents WHERE source_id = (SELECT id FROM sources WHERE name = ?) AND +parent = 0`, source) {
		var matches bool
		if err == nil {
			matches, err = match(url)
		}
		if err != nil {
			return 0, err
		}
		if matches {
			urls = append(urls, url)
		}
	}
	err = db.beside(ctx, source, func(ctx context.Context, w *writer) error {
		for _, url := range urls {
			ids, err := collect(stream(ctx, w.tx, scanID,
				`SELECT id FROM documents WHERE source_id = ? AND url = ? AND parent = 0`, w.run.sourceID, url))
			if err == nil && len(ids) > 0 {
				deleted++
				err = w.discard(ctx, ids[0], "deleted by a pattern")
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return deleted, err
}

// discard deletes a document at once, and gives the reason in the log.
func (w *writer) discard(ctx context.Context, id int64, reason string) error {
	if err := w.logSkipped(ctx, id, reason); err != nil {
		return err
	}
	return w.apply(ctx, id, nil)
}

func (w *writer) logSkipped(ctx context.Context, id int64, reason string) error {
	_, err := w.exec(ctx, `UPDATE urls SET outcome = 'skipped', status = 0, reason = ?, visited_at = ? WHERE id = ?`, reason, w.now, id)
	return err
}

// beside writes to a source, which it adds if need be, without its lock.
func (db *DB) beside(ctx context.Context, source string, work func(context.Context, *writer) error) error {
	run := &Run{db: db, source: source}
	return run.write(ctx, func(ctx context.Context, w *writer) (err error) {
		if run.sourceID, err = ensureSource(ctx, w.tx, source); err != nil {
			return err
		}
		run.id = -run.sourceID
		return work(ctx, w)
	})
}
