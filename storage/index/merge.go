package index

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

const (
	// fanIn segments of about one size are merged into one.
	fanIn = 8
	// fullBytes is the size at which a segment stops growing, which bounds the time that one merge holds up a crawl.
	fullBytes = 16 << 20
	// tinyBytes is the size below which all segments count as alike.
	tinyBytes = 64 << 10
)

// Size is how large a segment is.
type Size struct {
	// Documents includes the Dead.
	Documents, Dead, Bytes int
}

func (s Size) liveBytes() int {
	return int(int64(s.Bytes) * int64(s.Documents-s.Dead) / int64(s.Documents))
}

// Plan returns which of a source's segments to merge next, or nothing. Merging as it says keeps the segments few and
// at least half alive, and copies each document only a few times.
func Plan(sizes []Size) []int {
	order := make([]int, len(sizes))
	for i, s := range sizes {
		order[i] = i
		if 2*s.Dead > s.Documents {
			return []int{i}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[a].liveBytes(), sizes[b].liveBytes()) })
	tier := func(i int) int { return (bits.Len(uint(sizes[i].liveBytes()/tinyBytes)) + 2) / 3 }
	var alike []int
	bytes := 0
	for _, i := range order {
		if sizes[i].liveBytes() >= fullBytes {
			break
		}
		if len(alike) > 0 && tier(i) != tier(alike[0]) {
			alike, bytes = nil, 0
		}
		alike, bytes = append(alike, i), bytes+sizes[i].liveBytes()
		if len(alike) == fanIn || bytes >= 2*fullBytes {
			return alike
		}
	}
	return nil
}

// Part is a segment to be merged.
type Part struct {
	Segment
	// Blocks yields all of its blocks, whole and in order. An error is the last thing it yields.
	Blocks iter.Seq2[Block, error]
}

// Merge makes one segment of the live documents of several, in their order. It holds one block of each at a time, and
// hands over the new blocks as [Builder.Write] does.
func Merge(parts []Part, store func(Block) error) (Segment, error) {
	var records Records
	readers := make([]*partReader, len(parts))
	for i, part := range parts {
		next, stop := iter.Pull2(part.Blocks)
		defer stop()
		r := &partReader{next: next, numbers: make([]int, part.Records.Len())}
		for document := range r.numbers {
			r.numbers[document] = -1
			if !part.Dead.Has(document) {
				r.numbers[document] = records.Len()
				records = append(records, part.Records.bytes(document)[:]...)
			}
		}
		if err := r.fill(); err != nil {
			return Segment{}, err
		}
		readers[i] = r
	}

	w := blockWriter{store: store}
	var merged growingList
	for {
		readers = slices.DeleteFunc(readers, func(r *partReader) bool { return len(r.lists) == 0 })
		if len(readers) == 0 {
			err := w.flush()
			return Segment{Records: records, Bytes: w.written}, err
		}
		key := readers[0].lists[0].key
		for _, r := range readers[1:] {
			key = min(key, r.lists[0].key)
		}
		merged = growingList{List: List{key: key, postings: merged.postings[:0], positions: merged.positions[:0]}}
		for _, r := range readers {
			if r.lists[0].key != key {
				continue
			}
			if err := r.moveFirst(&merged); err != nil {
				return Segment{}, err
			}
		}
		if merged.Documents == 0 {
			continue
		}
		if err := w.add(&merged.List); err != nil {
			return Segment{}, err
		}
	}
}

type partReader struct {
	next func() (Block, error, bool)
	// numbers are the new numbers of the part's documents, or -1 for the dead.
	numbers []int
	// lists are the unread ones of the current block, which are in buffer. There are none only at the part's end.
	lists, buffer []List
}

// fill reads the next block if the current one is used up.
func (r *partReader) fill() error {
	if len(r.lists) > 0 {
		return nil
	}
	block, err, _ := r.next()
	r.buffer = slices.AppendSeq(r.buffer[:0], block.Lists(Span{To: "\xff"}))
	r.lists = r.buffer
	return err
}

// moveFirst appends the live postings of the first unread list to another.
func (r *partReader) moveFirst(to *growingList) error {
	for c := r.lists[0].Cursor(); c.Next(); {
		posting := c.Posting
		posting.Document = r.numbers[c.Document]
		if posting.Document >= 0 {
			to.postings = appendPosting(to.postings, posting, to.previous, c.to-c.from)
			to.positions = append(to.positions, c.list.positions[c.from:c.to]...)
			to.previous = posting.Document
			to.Documents++
		}
	}
	r.lists = r.lists[1:]
	return r.fill()
}
