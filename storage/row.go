package storage

import (
	"context"
	"database/sql"
	"errors"
)

// row is a document to insert.
type row struct {
	// id is 0 for a sub-item or a pushed document, which gets the next negative one.
	id, parent int64
	url        string
	shown      bool
	version
	digest
}

// insert stores a document and its sub-items. Of two sub-items with one URL, the first counts.
func (w *writer) insert(ctx context.Context, r row) error {
	c, runID := r.Content, sql.NullInt64{Int64: w.run.id, Valid: r.id > 0}
	if r.id == 0 {
		if err := w.tx.QueryRowContext(ctx, `SELECT min(ifnull(min(id), 0), 0) - 1 FROM documents`).Scan(&r.id); err != nil {
			return err
		}
	}
	inserted, err := w.exec(ctx, `
		INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (source_id, url, parent) DO NOTHING`,
		r.id, w.run.sourceID, runID, r.parent, r.url, r.shown, w.now, r.hash, r.likeness, r.Canonical, r.Partial,
		c.Language, c.FileType, c.Group, millis(c.Date), c.Author, c.Title, c.Description, c.ClickURL, c.Thumbnail,
		asJSON{c.Images}, asJSON{c.Fields}, asJSON{c.Metadata}, asJSON{c.Headings}, asJSON{c.Definitions}, c.Text,
		packedJSON{c.Citations}, w.html.pack(c))
	if err != nil || inserted == 0 {
		return err
	}
	if r.shown {
		w.terms.add(r.id, w.run.sourceID, r.url, c)
	}
	if r.id < 0 {
		return nil
	}
	for i := range c.Items {
		item := version{Content: &c.Items[i].Content, Partial: r.Partial}
		err := w.insert(ctx, row{parent: r.id, url: c.Items[i].URL, shown: r.shown, version: item, digest: digest{hash: r.hash}})
		if err != nil {
			return err
		}
	}
	return nil
}

// withItems selects the page ?1 and its sub-items.
const withItems = `(d.id = ?1 OR d.parent = ?1 AND d.parent <> 0)`

// removeDocument deletes a document, if it is there, with its sub-items and any change that waits for it.
func (w *writer) removeDocument(ctx context.Context, id int64) error {
	var likeness []byte
	err := w.tx.QueryRowContext(ctx, `SELECT likeness FROM documents WHERE id = ?`, id).Scan(&likeness)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	if len(likeness) > 0 {
		w.contested[string(likeness)] = true
	}
	return w.withdraw(ctx, `DELETE FROM documents AS d WHERE `+withItems+` RETURNING id, shown`, id)
}

// hide takes a page and its sub-items out of search, and keeps them.
func (w *writer) hide(ctx context.Context, id int64) error {
	return w.withdraw(ctx, `UPDATE documents AS d SET shown = 0 WHERE +shown AND `+withItems+` RETURNING id, true`, id)
}

// withdraw runs a statement that returns ids and whether they had terms, and removes those terms.
func (w *writer) withdraw(ctx context.Context, statement string, args ...any) error {
	return w.execReturning(ctx, func(rows *sql.Rows) error {
		var id int64
		var shown bool
		err := rows.Scan(&id, &shown)
		if shown {
			w.terms.remove(id)
		}
		return err
	}, statement, args...)
}

// show makes a hidden page and its sub-items searchable.
func (w *writer) show(ctx context.Context, id int64) error {
	if _, err := w.exec(ctx, `UPDATE documents AS d SET shown = 1 WHERE `+withItems, id); err != nil {
		return err
	}
	for document, err := range readDocuments(ctx, w.tx, []Part{PartHTML, PartMetadata}, `WHERE `+withItems, id) {
		if err != nil {
			return err
		}
		w.terms.add(document.id, document.sourceID, document.URL, &document.Content)
	}
	return nil
}
