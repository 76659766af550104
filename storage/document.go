package storage

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"
)

// Content is the searchable part of a page.
type Content struct {
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	// Language is a BCP 47 tag, if one is known.
	Language string `json:"language,omitempty"`
	// Text is in reading order, one block a line.
	Text     string    `json:"text"`
	Headings []Heading `json:"headings,omitempty"`
}

// Heading is the start of a section.
type Heading struct {
	Level int    `json:"level"`
	Text  string `json:"text"`
	// Anchor is the fragment that leads to the section, if it has one.
	Anchor string `json:"anchor,omitempty"`
	// Offset is the heading's position in Content.Text, in bytes.
	Offset int `json:"offset"`
}

// Document is a stored page. Its JSON is one line of an export.
type Document struct {
	URL string `json:"url"`
	Content
	Source string `json:"source"`
	// Partial tells that the page reached a limit and may lack content.
	Partial bool `json:"partial,omitempty"`
	// IndexedAt is when this content was first stored.
	IndexedAt time.Time `json:"indexed_at"`

	id int64
}

const selectDocuments = `
	SELECT d.id, s.name, url, partial, indexed_at, language, title, description, headings, text
	FROM documents d CROSS JOIN sources s ON s.id = d.source_id `

func scanDocument(rows *sql.Rows, d *Document) error {
	var indexed int64
	var headings []byte
	err := rows.Scan(&d.id, &d.Source, &d.URL, &d.Partial, &indexed, &d.Language, &d.Title, &d.Description,
		&headings, &d.Text)
	if err != nil {
		return err
	}
	d.IndexedAt = time.UnixMilli(indexed).UTC()
	return json.Unmarshal(headings, &d.Headings)
}

// Documents yields the documents of a source, or of all if the name is empty, by source and URL. They are read one at
// a time from one snapshot. An error is the last thing it yields.
func (db *DB) Documents(ctx context.Context, source string) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		id, err := findSource(ctx, db.readers, source)
		if err != nil {
			yield(Document{}, err)
			return
		}
		stream(ctx, db.readers, scanDocument,
			selectDocuments+`WHERE ? IN (0, d.source_id) ORDER BY d.source_id, url`, id)(yield)
	}
}

// CountDocuments returns the number of documents now in the run's source.
func (r *Run) CountDocuments(ctx context.Context) (n int, err error) {
	err = r.db.readers.QueryRowContext(ctx, `SELECT count(*) FROM documents WHERE source_id = ?`, r.sourceID).Scan(&n)
	return n, r.db.explain(err)
}

// putDocument stores content, unless the stored copy is the same or a better one.
func (w *batchWriter) putDocument(ctx context.Context, visit Visit) error {
	url, c, partial := visit.Target.URL, visit.Content, visit.Partial
	headings, err := json.Marshal(c.Headings)
	if err != nil {
		return err
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%q%q%q%s%s", c.Language, c.Title, c.Description, headings, c.Text)
	hash := digest.Sum(nil)

	var id sql.NullInt64
	var oldHash []byte
	var oldPartial bool
	var oldSize int
	err = w.tx.QueryRowContext(ctx, `SELECT id, hash, partial, octet_length(text) FROM documents WHERE source_id = ? AND url = ?`,
		w.run.sourceID, url).Scan(&id, &oldHash, &oldPartial, &oldSize)
	switch {
	case errors.Is(err, sql.ErrNoRows):
	case err != nil:
		return err
	case partial && !oldPartial, visit.Unanswered && oldSize > 2*len(c.Text), partial == oldPartial && bytes.Equal(hash, oldHash):
		return nil
	default:
		w.terms.remove(id.Int64)
	}

	result, err := w.tx.ExecContext(ctx, `
		REPLACE INTO documents
			(id, source_id, url, hash, partial, indexed_at, language, title, description, headings, text)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		id, w.run.sourceID, url, hash, partial, w.now, c.Language, c.Title, c.Description, string(headings), c.Text)
	if err != nil {
		return err
	}
	stored, err := result.LastInsertId()
	w.terms.add(stored, c)
	return err
}

func (w *batchWriter) removeDocument(ctx context.Context, url string) error {
	var id int64
	err := w.tx.QueryRowContext(ctx, `DELETE FROM documents WHERE source_id = ? AND url = ? RETURNING id`,
		w.run.sourceID, url).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	w.terms.remove(id)
	return err
}
