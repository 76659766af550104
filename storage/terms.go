package storage

import (
	"context"
	"database/sql"
	"maps"
	"slices"

	"github.com/rendex/rendex/storage/analyze"
	"github.com/rendex/rendex/storage/index"
)

// rebuildBytes is how much text is indexed at a time when all documents are. Each counts for documentBytes more.
const rebuildBytes, documentBytes = 4 << 20, 1 << 10

// termChanges holds a batch's changes to the search index until its end, when they make one segment.
type termChanges struct {
	removed map[int64]bool
	added   map[int64]addition
}

type addition struct {
	source  int64
	url     string
	content *Content
}

func newTermChanges() termChanges {
	return termChanges{removed: map[int64]bool{}, added: map[int64]addition{}}
}

func (t termChanges) add(id, source int64, url string, c *Content) {
	t.added[id] = addition{source, url, c}
}

// remove takes a document out of its segment, or out of the batch if it is in no segment yet.
func (t termChanges) remove(id int64) {
	if _, inBatch := t.added[id]; inBatch {
		delete(t.added, id)
	} else {
		t.removed[id] = true
	}
}

func (t termChanges) apply(ctx context.Context, tx *sql.Tx, analyzer *analyze.Analyzer) error {
	defer clear(t.removed)
	defer clear(t.added)
	changed, err := bury(ctx, tx, slices.Sorted(maps.Keys(t.removed)))
	if err != nil {
		return err
	}
	builders := map[int64]*index.Builder{}
	for _, id := range slices.Sorted(maps.Keys(t.added)) {
		a := t.added[id]
		if builders[a.source] == nil {
			builders[a.source] = index.NewBuilder(analyzer)
		}
		builders[a.source].Add(a.content.searchable(id, a.url))
	}
	for source, builder := range builders {
		if err := addSegment(ctx, tx, source, builder.Write); err != nil {
			return err
		}
		changed[source] = true
	}
	for source := range changed {
		if err := compact(ctx, tx, source); err != nil {
			return err
		}
	}
	return nil
}

func termsAreCurrent(ctx context.Context, q querier) (current bool, err error) {
	err = q.QueryRowContext(ctx, `SELECT version = ? FROM analyzer`, analyze.Version).Scan(&current)
	return current, err
}

// renewTerms rebuilds the search index if another analyser made it, or if it is known to be damaged.
func renewTerms(ctx context.Context, tx *sql.Tx) error {
	if current, err := termsAreCurrent(ctx, tx); current || err != nil {
		return err
	}
	return rebuildTerms(ctx, tx)
}

// rebuildTerms indexes every shown document again.
func rebuildTerms(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM segments; DELETE FROM placements`); err != nil {
		return err
	}
	var analyzer analyze.Analyzer
	changes, pending := newTermChanges(), 0
	for document, err := range readDocuments(ctx, tx, []Part{PartHTML, PartMetadata}, `WHERE shown ORDER BY d.id`) {
		if err != nil {
			return err
		}
		changes.add(document.id, document.sourceID, document.URL, &document.Content)
		pending += documentBytes + len(document.Text)
		if pending >= rebuildBytes {
			if err := changes.apply(ctx, tx, &analyzer); err != nil {
				return err
			}
			pending = 0
		}
	}
	if err := changes.apply(ctx, tx, &analyzer); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE analyzer SET version = ?`, analyze.Version)
	return err
}
