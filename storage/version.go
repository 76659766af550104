package storage

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// version is one state of a document.
type version struct {
	Content    *Content
	Partial    bool
	Unanswered bool
	Canonical  string
}

// digest is what is worked out from a version in order to store it.
type digest struct {
	headings []byte
	// hash covers everything, likeness the title and text, and text the text. A page with no text is like no other.
	hash, likeness, text []byte
}

func (v version) digest() (d digest, err error) {
	c := v.Content
	if d.headings, err = json.Marshal(c.Headings); err != nil {
		return d, err
	}
	sum := sha256.New()
	_, _ = io.WriteString(sum, c.Text) // a hash never fails
	d.text = sum.Sum(nil)
	fmt.Fprintf(sum, "\x00%q", c.Title)
	if strings.TrimSpace(c.Text) != "" {
		d.likeness = sum.Sum(nil)
	}
	fmt.Fprintf(sum, "%q%q%q%t%s", c.Language, c.Description, v.Canonical, v.Partial, d.headings)
	d.hash = sum.Sum(nil)
	return d, nil
}

// offer adds a visit's content if the URL has no document, and stages it as a change unless the stored copy is the same
// or a better one. It tells whether the index now holds that content.
func (w *writer) offer(ctx context.Context, id int64, visit Visit) (held bool, err error) {
	v := version{visit.Content, visit.Partial, visit.Unanswered, visit.Canonical}
	d, err := v.digest()
	if err != nil {
		return false, err
	}
	var oldHash []byte
	var oldPartial bool
	var oldSize int
	err = w.tx.QueryRowContext(ctx, `SELECT hash, partial, octet_length(text) FROM documents WHERE id = ?`, id).
		Scan(&oldHash, &oldPartial, &oldSize)
	same := bytes.Equal(d.hash, oldHash)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return true, w.putDocument(ctx, id, v, d)
	case err != nil:
		return false, err
	case same, v.Partial && !oldPartial, visit.Unanswered && oldSize > 2*len(v.Content.Text):
		_, err = w.exec(ctx, `DELETE FROM changes WHERE id = ?`, id)
		return same, err
	}
	encoded, err := json.Marshal(v)
	if err == nil {
		_, err = w.exec(ctx, `REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?)`,
			id, w.run.sourceID, d.text, len(strings.TrimSpace(v.Content.Text)), v.Content.Title, string(encoded))
	}
	return false, err
}

// putDocument stores the document of a URL that has none.
func (w *writer) putDocument(ctx context.Context, id int64, v version, d digest) error {
	var twin bool
	err := w.tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM documents WHERE source_id = ? AND likeness = ?)`,
		w.run.sourceID, d.likeness).Scan(&twin)
	if err != nil {
		return err
	}
	c := v.Content
	if twin {
		w.contested[string(d.likeness)] = true
	} else {
		w.terms.add(id, c)
	}
	_, err = w.exec(ctx, `INSERT INTO documents VALUES (?1, ?, ?, (SELECT url FROM urls WHERE id = ?1), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		id, w.run.sourceID, w.run.id, !twin, w.now, d.hash, d.likeness, v.Canonical, v.Partial,
		c.Language, c.Title, c.Description, string(d.headings), c.Text)
	return err
}

// removeDocument deletes a document, if it is there, and any change that waits for it.
func (w *writer) removeDocument(ctx context.Context, id int64) error {
	var likeness []byte
	var shown bool
	err := w.tx.QueryRowContext(ctx, `DELETE FROM documents WHERE id = ? RETURNING likeness, shown`, id).Scan(&likeness, &shown)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if shown {
		w.terms.remove(id)
	}
	if len(likeness) > 0 {
		w.contested[string(likeness)] = true
	}
	return err
}

// elect shows one of a set of identical pages: one that another names as canonical, then the shortest URL, then the
// first in order. The choice rests on the set alone, so it is the same however the pages arrived.
func (w *writer) elect(ctx context.Context, likeness []byte) error {
	const twins = `FROM documents WHERE source_id = ?1 AND likeness = ?2`
	var best, present int64
	err := w.tx.QueryRowContext(ctx, `
		SELECT id, ifnull((SELECT id `+twins+` AND shown = 1), 0) `+twins+`
		ORDER BY url NOT IN (SELECT canonical `+twins+`), length(url), url LIMIT 1`,
		w.run.sourceID, likeness).Scan(&best, &present)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil || best == present {
		return err
	}
	if _, err := w.exec(ctx, `UPDATE documents SET shown = (id = ?1) WHERE id IN (?1, ?2)`, best, present); err != nil {
		return err
	}
	if present != 0 {
		w.terms.remove(present)
	}
	documents, err := collect(stream(ctx, w.tx, scanDocument, selectDocuments+`WHERE d.id = ?`, best))
	if err == nil {
		w.terms.add(best, &documents[0].Content)
	}
	return err
}
