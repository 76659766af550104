package storage

import (
	"context"
	"database/sql"
	"fmt"
	"iter"
	"slices"
	"time"
)

// Document is a stored page, a sub-item of one, or what was pushed. Its JSON is one line of an export.
type Document struct {
	URL string `json:"url"`
	Content
	Source string `json:"source"`
	// Parent is the URL of the page that a sub-item is part of.
	Parent string `json:"parent,omitempty"`
	// Pushed tells that the document came from [DB.Push], and not from a crawl.
	Pushed bool `json:"pushed,omitempty"`
	// Partial tells that the page reached a limit and may lack content.
	Partial bool `json:"partial,omitempty"`
	// IndexedAt is when this content was first stored.
	IndexedAt time.Time `json:"indexed_at"`
	// Modified is the date that a sitemap gives the page.
	Modified time.Time `json:"modified,omitzero"`

	id, sourceID int64
}

const (
	documentColumns = `d.id, d.source_id, s.name, d.url, ifnull((SELECT url FROM urls WHERE id = d.parent), ''),
		d.id < 0 AND d.parent = 0, partial, indexed_at, modified, language, file_type, result_group, date, author, title,
		description, click_url, thumbnail, images, fields, headings, definitions, text`
	fromDocuments = ` FROM documents d CROSS JOIN sources s ON s.id = d.source_id LEFT JOIN urls u ON u.id = d.id `
)

// Part is a large part of a document, which a reader that has no use for it can leave out.
type Part int

// The parts, named for their fields of [Content].
const (
	PartCitations Part = iota
	PartHTML
	PartMetadata
)

// readDocuments yields the documents that the rest of a query selects. The parts to omit are neither read nor decoded.
func readDocuments(ctx context.Context, q querier, omit []Part, rest string, args ...any) iter.Seq2[Document, error] {
	column := func(part Part, name string) string {
		if slices.Contains(omit, part) {
			return `, NULL`
		}
		return `, ` + name
	}
	query := `SELECT ` + documentColumns + column(PartCitations, "citations") + column(PartHTML, "html") +
		column(PartMetadata, "d.metadata") + column(PartMetadata, "u.metadata") + fromDocuments + rest
	var unpacker htmlUnpacker
	return stream(ctx, q, func(rows *sql.Rows, d *Document) error { return d.scan(rows, &unpacker) }, query, args...)
}

// scan adds the sitemap's metadata to the page's, since a start URL is read before the sitemap that lists it.
func (d *Document) scan(rows *sql.Rows, unpacker *htmlUnpacker) error {
	var listed Metadata
	var html ownBytes
	err := rows.Scan(
		&d.id, &d.sourceID, &d.Source, &d.URL, &d.Parent, &d.Pushed, &d.Partial, (*millis)(&d.IndexedAt), (*millis)(&d.Modified),
		&d.Language, &d.FileType, &d.Group, (*millis)(&d.Date), &d.Author, &d.Title, &d.Description, &d.ClickURL, &d.Thumbnail,
		asJSON{&d.Images}, asJSON{&d.Fields}, asJSON{&d.Headings}, asJSON{&d.Definitions}, &d.Text,
		packedJSON{&d.Citations}, &html, asJSON{&d.Metadata}, asJSON{&listed})
	if err != nil {
		return err
	}
	d.Metadata = d.Metadata.withMissing(listed)
	d.HTML, err = unpacker.unpack(html, d.Text)
	return err
}

// Documents yields the documents of a source, or of all if the name is empty, by source and URL. They are read one at
// a time from one snapshot, without the parts to omit. An error is the last thing it yields.
func (db *DB) Documents(ctx context.Context, source string, omit ...Part) iter.Seq2[Document, error] {
	return db.documents(ctx, db.readers, source, omit)
}

// Snapshot gives read the [DB.Documents] of one moment, which it may range over more than once.
func (db *DB) Snapshot(ctx context.Context, source string, omit []Part, read func(iter.Seq2[Document, error]) error) error {
	return transact(ctx, db.readers, func(tx *sql.Tx) error { return read(db.documents(ctx, tx, source, omit)) })
}

func (db *DB) documents(ctx context.Context, q querier, source string, omit []Part) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		id, err := findSource(ctx, q, source)
		if err != nil {
			yield(Document{}, err)
			return
		}
		for document, err := range readDocuments(ctx, q, omit, `WHERE shown AND ? IN (0, d.source_id) ORDER BY d.source_id, d.url`, id) {
			if !yield(document, db.explain(err)) {
				return
			}
		}
	}
}

// Document returns the one with a URL, from the named source or else from the first that has it. If there is none, the
// error is [ErrNoDocument].
func (db *DB) Document(ctx context.Context, source, url string) (Document, error) {
	id, err := findSource(ctx, db.readers, source)
	if err != nil {
		return Document{}, err
	}
	for document, err := range readDocuments(ctx, db.readers, nil, `
		WHERE d.source_id IN (SELECT id FROM sources WHERE ? IN (0, id)) AND d.url = ? ORDER BY d.source_id, d.parent LIMIT 1`, id, url) {
		return document, db.explain(err)
	}
	return Document{}, fmt.Errorf("%w: %s", ErrNoDocument, url)
}

// CountDocuments returns the number of crawled pages now in the run's source.
func (r *Run) CountDocuments(ctx context.Context) (n int, err error) {
	err = r.db.readers.QueryRowContext(ctx, countDocuments, r.sourceID).Scan(&n)
	return n, r.db.explain(err)
}

// CountDuplicates returns the number of the source's pages that an identical document stands for.
func (r *Run) CountDuplicates(ctx context.Context) (n int, err error) {
	err = r.db.readers.QueryRowContext(ctx, countPages+`NOT shown`, r.sourceID).Scan(&n)
	return n, r.db.explain(err)
}

const (
	// The plus keeps the query on the index that covers it.
	countPages     = `SELECT count(*) FROM documents WHERE source_id = ?1 AND +id > 0 AND `
	countDocuments = countPages + `shown`
)
