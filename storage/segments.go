package storage

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/rendex/rendex/storage/index"
)

// addSegment stores the segment that write makes, and notes that its documents are now there.
func addSegment(ctx context.Context, tx *sql.Tx, source int64, write func(func(index.Block) error) (index.Segment, error)) error {
	var id int64
	if err := tx.QueryRowContext(ctx, `INSERT INTO segments VALUES (NULL, ?, 0, 0, 0, x'') RETURNING id`, source).Scan(&id); err != nil {
		return err
	}
	segment, err := write(func(b index.Block) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?)`,
			id, []byte(b.First), []byte(b.Last), seal(id, []byte(b.Keys)), seal(id, b.Postings), seal(id, b.Positions))
		return err
	})
	if err != nil {
		return err
	}
	documents := make([]int64, segment.Records.Len())
	for i := range documents {
		documents[i] = segment.Records.ID(i)
	}
	_, err = tx.ExecContext(ctx, `UPDATE segments SET documents = ?, bytes = ?, dead_set = ? WHERE id = ?`,
		len(documents), segment.Bytes, seal(id, index.NewSet(len(documents))), id)
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO records VALUES (?, ?)`, id, seal(id, segment.Records))
	}
	if err == nil {
		_, err = tx.ExecContext(ctx, `REPLACE INTO placements SELECT value, ?, key FROM json_each(?)`, id, idList(documents))
	}
	return err
}

// segmentRow is a row of the table segments.
type segmentRow struct {
	id, source int64
	index.Size
	dead index.Set
}

const selectSegments = `SELECT id, source_id, documents, dead, bytes, dead_set FROM segments `

func scanSegment(rows *sql.Rows, s *segmentRow) error {
	if err := rows.Scan(&s.id, &s.source, &s.Documents, &s.Dead, &s.Bytes, (*ownBytes)(&s.dead)); err != nil {
		return err
	}
	if unseal(s.id, (*[]byte)(&s.dead)) != nil || s.Documents < 1 || len(s.dead) != (s.Documents+7)/8 || s.dead.Len() != s.Dead {
		return errDamaged
	}
	return nil
}

func (s *segmentRow) readRecords(ctx context.Context, tx *sql.Tx) (index.Records, error) {
	var records []byte
	err := tx.QueryRowContext(ctx, `SELECT records FROM records WHERE segment_id = ?`, s.id).Scan((*ownBytes)(&records))
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	if unseal(s.id, &records) != nil || index.Records(records).Len() != s.Documents {
		return nil, errDamaged
	}
	return records, nil
}

// scanBlock reads a segment's id, and then the keys, postings and positions of a block, of which it keeps some.
func scanBlock(rows *sql.Rows, b *index.Block, depth index.Depth) (segment int64, err error) {
	var keys []byte
	err = rows.Scan(&segment, (*ownBytes)(&keys), (*ownBytes)(&b.Postings), (*ownBytes)(&b.Positions))
	if parts := [...]*[]byte{&keys, &b.Postings, &b.Positions}; err == nil {
		err = unseal(segment, parts[:depth+1]...)
	}
	b.Keys = string(keys)
	return segment, err
}

// ownBytes takes over the copy of a blob that the driver has made, where scanning into a []byte would make another.
type ownBytes []byte

func (b *ownBytes) Scan(column any) error {
	*b, _ = column.([]byte)
	return nil
}

// idList is a list of ids as json_each reads it.
func idList(ids []int64) string {
	list, _ := json.Marshal(ids) // numbers always can be
	return string(list)
}

// bury marks documents as dead in their segments, drops those with no others, and returns the sources that they were in.
func bury(ctx context.Context, tx *sql.Tx, ids []int64) (sources map[int64]bool, err error) {
	sources = map[int64]bool{}
	if len(ids) == 0 {
		return sources, nil
	}
	type placement struct {
		segment int64
		number  int
	}
	scan := func(rows *sql.Rows, p *placement) error { return rows.Scan(&p.segment, &p.number) }
	numbers := map[int64][]int{}
	for p, err := range stream(ctx, tx, scan,
		`DELETE FROM placements WHERE id IN (SELECT value FROM json_each(?)) RETURNING segment_id, number`, idList(ids)) {
		if err != nil {
			return nil, err
		}
		numbers[p.segment] = append(numbers[p.segment], p.number)
	}
	segments, err := collect(stream(ctx, tx, scanSegment,
		selectSegments+`WHERE id IN (SELECT value FROM json_each(?))`, idList(slices.Collect(maps.Keys(numbers)))))
	if err != nil {
		return nil, err
	}
	buried := 0
	for _, s := range segments {
		for _, number := range numbers[s.id] {
			if number >= 0 && number < s.Documents && !s.dead.Has(number) {
				s.dead.Add(number)
				buried++
			}
		}
		s.Dead = s.dead.Len()
		if s.Dead == s.Documents {
			_, err = tx.ExecContext(ctx, `DELETE FROM segments WHERE id = ?`, s.id)
		} else {
			_, err = tx.ExecContext(ctx, `UPDATE segments SET dead = ?, dead_set = ? WHERE id = ?`, s.Dead, seal(s.id, s.dead), s.id)
		}
		if err != nil {
			return nil, err
		}
		sources[s.source] = true
	}
	if buried != len(ids) {
		return nil, errDamaged
	}
	return sources, nil
}

// compact merges a source's segments for as long as [index.Plan] says.
func compact(ctx context.Context, tx *sql.Tx, source int64) error {
	for {
		segments, err := collect(stream(ctx, tx, scanSegment, selectSegments+`WHERE source_id = ? ORDER BY id`, source))
		sizes := make([]index.Size, len(segments))
		for i, s := range segments {
			sizes[i] = s.Size
		}
		plan := index.Plan(sizes)
		if err != nil || len(plan) == 0 {
			return err
		}
		var chosen []segmentRow
		for _, i := range slices.Sorted(slices.Values(plan)) {
			chosen = append(chosen, segments[i])
		}
		if err := merge(ctx, tx, chosen); err != nil {
			return err
		}
	}
}

// merge replaces some segments of one source with one that has their live documents.
func merge(ctx context.Context, tx *sql.Tx, segments []segmentRow) error {
	scan := func(rows *sql.Rows, b *index.Block) error {
		_, err := scanBlock(rows, b, index.WithPositions)
		return err
	}
	ids, parts := make([]int64, len(segments)), make([]index.Part, len(segments))
	for i, s := range segments {
		records, err := s.readRecords(ctx, tx)
		if err != nil {
			return err
		}
		ids[i], parts[i] = s.id, index.Part{
			Segment: index.Segment{Records: records, Dead: s.dead},
			Blocks: stream(ctx, tx, scan,
				`SELECT segment_id, keys, postings, positions FROM blocks WHERE segment_id = ? ORDER BY last_key`, s.id),
		}
	}
	err := addSegment(ctx, tx, segments[0].source,
		func(store func(index.Block) error) (index.Segment, error) { return index.Merge(parts, store) })
	if err == nil {
		_, err = tx.ExecContext(ctx, `DELETE FROM segments WHERE id IN (SELECT value FROM json_each(?))`, idList(ids))
	}
	return err
}
