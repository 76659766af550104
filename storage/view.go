package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/rendex/rendex/storage/index"
)

// Segment is a segment of the search index.
type Segment struct {
	// ID is never that of another segment of the same file.
	ID     int64
	Source string
	// Live is the number of documents that are not Dead, and Words is the sum of their lengths.
	Live, Words int
	Dead        index.Set
	Records     index.Records
	// Memo keeps what readers work out from the segment for as long as it lasts. That must not depend on Dead.
	Memo *sync.Map
}

// View is the search index of some sources at one moment. It is not safe for concurrent use.
type View struct {
	// Sources are the names of those sources, in order.
	Sources  []string
	Segments []Segment

	tx *sql.Tx
}

// View calls read with a view of the sources whose names pass a test. Package search builds on it.
func (db *DB) View(ctx context.Context, pass func(source string) bool, read func(*View) error) error {
	err := transact(ctx, db.readers, func(tx *sql.Tx) error {
		v := &View{tx: tx}
		// These queries need not watch for cancellation, which costs a goroutine for each row.
		if err := v.open(context.WithoutCancel(ctx), &db.known, pass); err != nil {
			return err
		}
		return read(v)
	})
	if errors.Is(err, errDamaged) {
		if err := checkNotUpgraded(ctx, db.readers); err != nil {
			return db.explain(err)
		}
		if _, err := db.writer.ExecContext(ctx, `UPDATE analyzer SET version = 0`); err != nil {
			return db.explain(fmt.Errorf("%w, and cannot be rebuilt: %w", errDamaged, err))
		}
		err = fmt.Errorf("%w: the next crawl or rendex command rebuilds it from the stored documents", errDamaged)
	}
	return db.explain(err)
}

func (v *View) open(ctx context.Context, known *segmentCache, pass func(source string) bool) error {
	type source struct {
		id   int64
		name string
	}
	scan := func(rows *sql.Rows, s *source) error { return rows.Scan(&s.id, &s.name) }
	sources, err := collect(stream(ctx, v.tx, scan, `SELECT id, name FROM sources ORDER BY name`))
	if err != nil {
		return err
	}
	var ids []int64
	names := map[int64]string{}
	for _, s := range sources {
		if pass(s.name) {
			v.Sources, ids, names[s.id] = append(v.Sources, s.name), append(ids, s.id), s.name
		}
	}
	rows, err := collect(stream(ctx, v.tx, scanSegment,
		selectSegments+`WHERE source_id IN (SELECT value FROM json_each(?)) ORDER BY id`, idList(ids)))
	if err != nil {
		return err
	}
	for _, row := range rows {
		s, err := known.segment(ctx, v.tx, row)
		if err != nil {
			return err
		}
		s.Source = names[row.source]
		v.Segments = append(v.Segments, s)
	}
	known.keep(v)
	return nil
}

// Lists returns, for each of some of the view's segments, the lists whose keys are in a span, in order.
func (v *View) Lists(ctx context.Context, segments []Segment, span index.Span, depth index.Depth) ([][]index.List, error) {
	ids, lists := make([]int64, len(segments)), make([][]index.List, len(segments))
	if err := ctx.Err(); err != nil || len(segments) == 0 {
		return lists, err
	}
	places := make(map[int64]int, len(segments))
	for i, s := range segments {
		ids[i], places[s.ID] = s.ID, i
	}
	scan := func(rows *sql.Rows, b *index.Block) error {
		id, err := scanBlock(rows, b, depth)
		if i := places[id]; err == nil {
			lists[i] = slices.AppendSeq(lists[i], b.Lists(span))
		}
		return err
	}
	// Every key is less than x'ff'.
	for _, err := range stream(context.WithoutCancel(ctx), v.tx, scan, `
		SELECT segment_id, keys, iif(?4, postings, NULL), iif(?5, positions, NULL) FROM json_each(?1) s CROSS JOIN blocks
		WHERE segment_id = s.value AND first_key < ?3 AND last_key BETWEEN ?2
			AND ifnull((SELECT min(last_key) FROM blocks WHERE segment_id = s.value AND last_key >= ?3), x'ff')`,
		idList(ids), []byte(span.From), []byte(span.To), depth >= index.WithPostings, depth >= index.WithPositions) {
		if err != nil {
			return nil, err
		}
	}
	return lists, nil
}

// Document returns the document of a record, without its citations, HTML and metadata.
func (v *View) Document(ctx context.Context, id int64) (Document, error) {
	if err := ctx.Err(); err != nil {
		return Document{}, err
	}
	omit := []Part{PartCitations, PartHTML, PartMetadata}
	for document, err := range readDocuments(context.WithoutCancel(ctx), v.tx, omit, `WHERE d.id = ?`, id) {
		return document, err
	}
	return Document{}, errDamaged
}

// segmentCache keeps what is known of segments from one view to the next. The zero value is ready.
type segmentCache struct {
	mu       sync.Mutex
	segments map[int64]Segment
}

// segment returns that of a row, but for its source.
func (c *segmentCache) segment(ctx context.Context, tx *sql.Tx, row segmentRow) (s Segment, err error) {
	c.mu.Lock()
	s = c.segments[row.id]
	c.mu.Unlock()
	if s.Records.Len() != row.Documents {
		s = Segment{ID: row.id, Memo: new(sync.Map)}
		if s.Records, err = row.readRecords(ctx, tx); err != nil {
			return s, err
		}
	} else if s.Live == row.Documents-row.Dead {
		return s, nil // a segment only loses documents, so with as many it has the same ones
	}
	s.Live, s.Words, s.Dead = row.Documents-row.Dead, 0, row.dead
	for document := range row.Documents {
		if !s.Dead.Has(document) {
			s.Words += s.Records.Length(document)
		}
	}
	return s, nil
}

// keep makes a view's segments the only known ones of its sources.
func (c *segmentCache) keep(v *View) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.segments == nil {
		c.segments = map[int64]Segment{}
	}
	maps.DeleteFunc(c.segments, func(_ int64, s Segment) bool {
		_, inView := slices.BinarySearch(v.Sources, s.Source)
		return inView
	})
	for _, s := range v.Segments {
		c.segments[s.ID] = s
	}
}
