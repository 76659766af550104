package document

import (
	"bytes"
	"encoding/binary"
	"time"
	"unicode/utf16"
)

const compoundMark = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// raw is little-endian data in which everything past the end reads as empty or zero.
type raw []byte

func (r raw) slice(at, size int) raw {
	if at < 0 || size < 0 || at > len(r) {
		return nil
	}
	return r[at : at+min(size, len(r)-at)]
}

func (r raw) from(at int) raw { return r.slice(at, len(r)) }

func (r raw) u16(at int) int { return int(r.number(at, 2)) }
func (r raw) u32(at int) int { return int(r.number(at, 4)) }

func (r raw) number(at, size int) uint64 {
	var whole [8]byte
	copy(whole[:], r.slice(at, size))
	return binary.LittleEndian.Uint64(whole[:])
}

func (r raw) utf16() string {
	units := make([]uint16, len(r)/2)
	for i := range units {
		units[i] = uint16(r.u16(2 * i))
	}
	return string(utf16.Decode(units))
}

// sectors is space in which each sector names the next of its stream.
type sectors struct {
	space, next raw
	size        int
}

// chain returns the stream that begins at a sector. One that loops ends when it is as long as the space.
func (s sectors) chain(sector int) (stream raw) {
	for ; 0 <= sector && sector < len(s.next)/4 && len(stream) < len(s.space); sector = s.next.u32(4 * sector) {
		piece := s.space.slice(sector*s.size, s.size)
		if len(piece) == 0 {
			break
		}
		stream = append(stream, piece...)
	}
	return stream
}

// compound is the container of DOC, XLS and PPT files, and of encrypted office files, as [MS-CFB] describes it.
type compound struct {
	large, small sectors
	// entries are those of the streams at the top level.
	entries map[string]raw
}

// openCompound returns a file with no streams if content is too broken.
func openCompound(content raw) compound {
	const headerSectors, entrySize, smallSize = 109, 128, 64
	size := 512
	if content.u16(30) == 12 {
		size = 4096
	}
	c := compound{large: sectors{space: content.from(size), size: size}, entries: map[string]raw{}}
	sector := func(n int) raw { return c.large.space.slice(n*size, size) }

	// The header lists the first sectors of the table, and a chain of its own lists the others.
	list := bytes.Clone(content.slice(76, 4*headerSectors))
	for more := sector(content.u32(68)); len(more) == size && len(list) < len(content)/32; more = sector(more.u32(size - 4)) {
		list = append(list, more[:size-4]...)
	}
	for at := 0; at < len(list) && len(c.large.next) < len(content)/32; at += 4 {
		c.large.next = append(c.large.next, sector(raw(list).u32(at))...)
	}

	directory := c.large.chain(content.u32(48))
	c.small = sectors{space: c.large.chain(directory.u32(116)), next: c.large.chain(content.u32(60)), size: smallSize}
	// The root's children are a binary tree.
	for todo, steps := []int{directory.u32(76)}, 0; len(todo) > 0 && steps < 1000; todo, steps = todo[1:], steps+1 {
		if entry := directory.slice(todo[0]*entrySize, entrySize); len(entry) == entrySize {
			c.entries[entry.slice(0, min(entry.u16(64), 64)-2).utf16()] = entry
			todo = append(todo, entry.u32(68), entry.u32(72))
		}
	}
	return c
}

func (c compound) has(name string) bool { return c.entries[name] != nil }

func (c compound) stream(name string) raw {
	const smallLimit = 4096
	entry := c.entries[name]
	start, size := entry.u32(116), entry.u32(120)
	if size < smallLimit {
		return c.small.chain(start).slice(0, size)
	}
	return c.large.chain(start).slice(0, size)
}

// isWhole tells whether a stream has all the bytes that its entry claims.
func (c compound) isWhole(name string) bool { return len(c.stream(name)) == c.entries[name].u32(120) }

// mainStream returns the name of the file's format and of the stream that holds its content, or two empty strings.
func (c compound) mainStream() (format, stream string) {
	for _, main := range [][2]string{{"doc", "WordDocument"}, {"ppt", "PowerPoint Document"}, {"xls", "Workbook"}, {"xls", "Book"}} {
		if c.has(main[1]) {
			return main[0], main[1]
		}
	}
	return "", ""
}

func (c compound) formatName() string {
	format, _ := c.mainStream()
	return format
}

// properties reads the summary, as [MS-OLEPS] describes it.
func (c compound) properties() (p Properties) {
	const codePageID, maxProperties = 1, 100
	stream := c.stream("\x05SummaryInformation")
	set := stream.from(stream.u32(44))
	values := map[int]raw{}
	for i := range min(set.u32(4), maxProperties) {
		values[set.u32(8+8*i)] = set.from(set.u32(12 + 8*i))
	}
	text := func(id int) string { return propertyText(values[id], values[codePageID].u16(4)) }
	date := func(id int) time.Time {
		const ticksPerSecond, secondsTo1970 = 1e7, 11644473600
		return time.Unix(int64(values[id].number(4, 8)/ticksPerSecond)-secondsTo1970, 0)
	}
	return Properties{
		Title: text(2), Subject: text(3), Author: text(4), Keywords: text(5), Description: text(6), Application: text(18),
		Created: date(12), Modified: date(13),
	}
}

func propertyText(value raw, codePage int) string {
	const narrow, wide, utf16Page = 0x1e, 0x1f, 1200
	size := min(value.u32(4), maxProperty)
	switch kind := value.u16(0); {
	case kind == wide:
		return value.slice(8, 2*size).utf16()
	case kind != narrow:
		return ""
	case codePage == utf16Page:
		return value.slice(8, size).utf16()
	}
	return decodeCodePage(value.slice(8, size), codePage)
}
