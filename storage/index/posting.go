package index

import "encoding/binary"

// Place is a part of a document that says what it is about.
type Place uint8

// The places.
const (
	Title Place = iota
	Heading
	Definition
	Places = 3
)

// FullShare is the share of a key that makes up all of one title, heading or defined term.
const FullShare = 60

// Posting says how one document has a key.
type Posting struct {
	// Document is the document's number in its segment.
	Document int
	// Count is the number of occurrences.
	Count int
	// Shares say how much of each place the key makes up, added over the places of that kind.
	Shares [Places]uint8
}

// HasShares tells whether any share is above zero.
func (p *Posting) HasShares() bool {
	return p.Shares[Title]|p.Shares[Heading]|p.Shares[Definition] != 0
}

// List is the postings of one key in one segment, in the order of their documents.
type List struct {
	// Documents is the number of postings, those of dead documents included.
	Documents int

	key string
	// A posting is the step from the previous document; the count, doubled, plus 1 if there are shares; the shares; and
	// the size of its positions. Those are each a step from the previous one. All but the shares are varints.
	postings, positions []byte
}

func appendPosting(data []byte, p Posting, previous, positionBytes int) []byte {
	data = binary.AppendUvarint(data, uint64(p.Document-previous))
	if !p.HasShares() {
		data = binary.AppendUvarint(data, uint64(p.Count)<<1)
	} else {
		data = append(binary.AppendUvarint(data, uint64(p.Count)<<1|1), p.Shares[:]...)
	}
	return binary.AppendUvarint(data, uint64(positionBytes))
}

// Cursor reads a list from its first posting to its last.
type Cursor struct {
	Posting

	list *List
	// next is an offset in the list's postings, and from and to are offsets in its positions.
	next, from, to int
}

// Cursor returns a cursor that stands before the first posting.
func (l *List) Cursor() Cursor { return Cursor{list: l} }

// Next moves to the next posting, and tells whether there is one.
func (c *Cursor) Next() bool {
	data, i := c.list.postings, c.next
	if i >= len(data) {
		return false
	}
	// Most postings are three numbers of one byte each.
	if i+2 < len(data) && (data[i]|data[i+1]|data[i+2])&0x80|data[i+1]&1 == 0 {
		c.Document, c.Count, c.Shares = c.Document+int(data[i]), int(data[i+1]>>1), [Places]uint8{}
		c.next, c.from, c.to = i+3, c.to, c.to+int(data[i+2])
		return true
	}
	step, i := uvarint(data, i)
	count, i := uvarint(data, i)
	c.Posting = Posting{Document: c.Document + step, Count: count >> 1}
	if count&1 != 0 {
		i += copy(c.Shares[:], data[i:])
	}
	size, i := uvarint(data, i)
	c.next, c.from, c.to = i, c.to, c.to+size
	return true
}

// Seek moves forward to a document, and tells whether the list has it.
func (c *Cursor) Seek(document int) bool {
	for c.next == 0 || c.Document < document {
		if !c.Next() {
			return false
		}
	}
	return c.Document == document
}

// AppendPositions appends those of the current posting, in order. The list must have been read to [WithPositions].
func (c *Cursor) AppendPositions(positions []int) []int {
	data := c.list.positions[c.from:c.to]
	for i, position := 0, 0; i < len(data); {
		var step int
		step, i = uvarint(data, i)
		position += step
		positions = append(positions, position)
	}
	return positions
}

// uvarint returns the number at offset i, and the offset after it. Unlike the library's, it is inlined.
func uvarint[T string | []byte](data T, i int) (value, next int) {
	for shift := 0; i < len(data); shift += 7 {
		b := data[i]
		value |= int(b&0x7f) << (shift & 63)
		i++
		if b < 0x80 {
			break
		}
	}
	return value, i
}
