package index

import (
	"encoding/binary"
	"hash/crc32"
	"math"
)

// Segment is what a segment has besides its blocks.
type Segment struct {
	Records Records
	// Dead are the documents that have been removed.
	Dead Set
	// Bytes is the size of the blocks.
	Bytes int
}

// Record is what ranking needs to know of a document.
type Record struct {
	ID      int64
	Address Address
	// The positions of a document's words are those of its title from 0, of its description from DescriptionStart, of its
	// text from TextStart, and then of its fields. Length is the number of them.
	DescriptionStart, TextStart, Length int
	// Boost multiplies the document's scores.
	Boost float32
	// Quoted is the share of the text that is quoted from other documents. It is kept in steps of a fifteenth.
	Quoted float32
}

// Records has a [Record] for each document of a segment. It is read in place, so a search decodes only what it needs.
type Records []byte

const (
	recordBytes = 24
	// A record's address leaves four bits of its word free, which hold Quoted.
	addressBits = 28
	quotedSteps = 1<<(32-addressBits) - 1
)

// Len returns the number of documents.
func (r Records) Len() int { return len(r) / recordBytes }

// At returns the record of a document.
func (r Records) At(document int) Record {
	b := r.bytes(document)
	return Record{
		ID:               r.ID(document),
		Address:          Address(binary.LittleEndian.Uint32(b[8:]) % (1 << addressBits)),
		DescriptionStart: int(binary.LittleEndian.Uint16(b[12:])),
		TextStart:        int(binary.LittleEndian.Uint16(b[14:])),
		Length:           r.Length(document),
		Boost:            r.Boost(document),
		Quoted:           r.Quoted(document),
	}
}

// ID returns a document's [Record.ID].
func (r Records) ID(document int) int64 {
	return int64(binary.LittleEndian.Uint64(r.bytes(document)[:]))
}

// Length returns a document's [Record.Length].
func (r Records) Length(document int) int {
	return int(binary.LittleEndian.Uint32(r.bytes(document)[16:]))
}

// Boost returns a document's [Record.Boost].
func (r Records) Boost(document int) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(r.bytes(document)[20:]))
}

// Quoted returns a document's [Record.Quoted].
func (r Records) Quoted(document int) float32 {
	return float32(binary.LittleEndian.Uint32(r.bytes(document)[8:])>>addressBits) / quotedSteps
}

func (r Records) bytes(document int) *[recordBytes]byte {
	return (*[recordBytes]byte)(r[document*recordBytes:])
}

func (r Records) with(record Record) Records {
	r = binary.LittleEndian.AppendUint64(r, uint64(record.ID))
	quoted := uint32(min(max(record.Quoted, 0), 1)*quotedSteps + 0.5)
	r = binary.LittleEndian.AppendUint32(r, quoted<<addressBits|uint32(record.Address))
	r = binary.LittleEndian.AppendUint16(r, uint16(record.DescriptionStart))
	r = binary.LittleEndian.AppendUint16(r, uint16(record.TextStart))
	r = binary.LittleEndian.AppendUint32(r, uint32(record.Length))
	return binary.LittleEndian.AppendUint32(r, math.Float32bits(record.Boost))
}

// Address stands for a URL. Two URLs rarely share one, and then only their ranks are affected.
type Address uint32

// A link has an address in its high bits and a number of words in its low ones. It fits any int.
const (
	linkWordBits = 3
	maxLinkWords = 1 << linkWordBits
)

func addressOf(url string) Address {
	return Address(crc32.ChecksumIEEE([]byte(url)) >> (32 - addressBits))
}

// Link is a link as a list of [Links] has it.
type Link int

func newLink(target Address, words int) Link {
	return Link(int(target)<<linkWordBits | (min(max(words, 1), maxLinkWords) - 1))
}

// Target returns where the link leads.
func (l Link) Target() Address { return Address(l >> linkWordBits) }

// Words returns the length of the link's text, up to 8.
func (l Link) Words() int { return int(l)%maxLinkWords + 1 }
