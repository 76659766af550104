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
	Checksum   string
}

// digest is what is worked out from a version in order to store it.
type digest struct {
	// hash covers all that can be searched, likeness the titles, texts and mapped fields, and text the texts of the page
	// and its items. A page with no text is like no other.
	hash, likeness, text []byte
	// textSize is the length of those texts, in bytes.
	textSize int
}

func (v version) digest() (d digest, err error) {
	c := *v.Content
	sum := sha256.New()
	_, _ = io.WriteString(sum, c.Text) // a hash never fails
	d.textSize = len(strings.TrimSpace(c.Text))
	for _, item := range c.Items {
		fmt.Fprintf(sum, "\x00%s", item.Text)
		d.textSize += len(item.Text)
	}
	d.text = sum.Sum(nil)
	fmt.Fprintf(sum, "\x00%q%s%q", c.Title, v.Checksum, c.Fields)
	for _, item := range c.Items {
		fmt.Fprintf(sum, "%q%q", item.Title, item.Fields)
	}
	if d.textSize > 0 {
		d.likeness = sum.Sum(nil)
	}
	// Metadata and HTML often hold something that is new in every answer, and that makes no new version.
	c.Text, c.HTML, c.Metadata = "", "", nil
	fmt.Fprintf(sum, "%q%t", v.Canonical, v.Partial)
	err = json.NewEncoder(sum).Encode(c)
	d.hash = sum.Sum(nil)
	return d, err
}

// offer adds a visit's content if the URL has no document, and stages it as a change unless the stored copy is the same
// or a better one. It tells whether the index now holds that content.
func (w *writer) offer(ctx context.Context, id int64, visit Visit) (held bool, err error) {
	v := version{visit.Content, visit.Partial, visit.Unanswered, visit.Canonical, visit.Checksum}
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
	case errors.Is(err, sql.ErrNoRows) && visit.Added:
		return w.putDocument(ctx, id, v, d)
	case errors.Is(err, sql.ErrNoRows):
		return w.putUnlessRemoved(ctx, id, v, d)
	case err != nil:
		return false, err
	case same:
		_, err = w.exec(ctx, `UPDATE documents SET metadata = ?2, html = ?3 WHERE id = ?1 AND (metadata <> ?2 OR html <> ?3)`,
			id, asJSON{v.Content.Metadata}, w.html.pack(v.Content))
		if err != nil {
			return false, err
		}
		fallthrough
	case v.Partial && !oldPartial, visit.Unanswered && oldSize > 2*len(v.Content.Text):
		_, err = w.exec(ctx, `DELETE FROM changes WHERE id = ?`, id)
		return same, err
	}
	encoded, err := json.Marshal(v)
	if err == nil {
		_, err = w.exec(ctx, `REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?)`,
			id, w.run.sourceID, d.text, d.textSize, v.Content.Title, string(encoded))
	}
	return false, err
}

// putUnlessRemoved is putDocument, unless the user has removed an identical page.
func (w *writer) putUnlessRemoved(ctx context.Context, id int64, v version, d digest) (stored bool, err error) {
	var twin string
	err = w.tx.QueryRowContext(ctx, `SELECT url FROM pins WHERE source_id = ? AND likeness = ?`, w.run.sourceID, d.likeness).Scan(&twin)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return w.putDocument(ctx, id, v, d)
	case err != nil:
		return false, err
	}
	return false, w.logSkipped(ctx, id, "identical to "+twin+", which was "+ReasonRemoved)
}

// putDocument stores the document of a URL that has none, and tells whether it did: a pushed one has the first right.
func (w *writer) putDocument(ctx context.Context, id int64, v version, d digest) (stored bool, err error) {
	var url string
	var twin, pushed, removed bool
	err = w.tx.QueryRowContext(ctx, `
		SELECT url, EXISTS (SELECT 1 FROM documents WHERE source_id = u.source_id AND likeness = ?),
			EXISTS (SELECT 1 FROM documents WHERE source_id = u.source_id AND url = u.url AND parent = 0),
			EXISTS (SELECT 1 FROM pins WHERE source_id = u.source_id AND url = u.url AND NOT added AND made_at > ?)
		FROM urls u WHERE id = ?`, d.likeness, w.run.began, id).Scan(&url, &twin, &pushed, &removed)
	switch {
	case err != nil:
		return false, err
	case pushed:
		return false, w.notePushed(ctx, id)
	case removed: // since the run read its pins
		return false, w.logSkipped(ctx, id, ReasonRemoved)
	}
	err = w.insert(ctx, row{id: id, url: url, shown: !twin, version: v, digest: d})
	if err == nil && twin {
		err = w.challenge(ctx, d.likeness, url, v.Canonical)
	}
	return true, err
}
