package index

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/rendex/rendex/storage/analyze"
)

const (
	// maxValueBytes is how much of a field's value is kept for filters, facets and sorting.
	maxValueBytes = 2048
	// maxLeadBytes is how much of a title or description is indexed. Their positions then fit a record.
	maxLeadBytes = 16 << 10
	// listsAtOnce is how many lists are allocated together.
	listsAtOnce = 256
)

// Document is what is indexed of a document.
type Document struct {
	ID       int64
	URL      string
	Language analyze.Language
	// Boost multiplies the document's scores.
	Boost float32
	// Quoted is the share of the text that is quoted from other documents.
	Quoted float32

	Title, Description, Text string
	Headings, Definitions    []string
	// Extras are further texts to be searched.
	Extras    []string
	Fields    []Field
	Citations []Citation
}

// Field is one value of a field.
type Field struct {
	Name, Value string
	// Mapped tells that the field is not built in, and Countable that its values are worth counting.
	Mapped, Countable bool
}

// Citation is a link to another document.
type Citation struct{ URL, Text string }

// Builder makes one segment in memory.
type Builder struct {
	analyzer *analyze.Analyzer
	records  Records
	lists    map[string]*growingList
	spare    []growingList
	// spellings finds the list of a token as it is written, which saves analysing it and making its key.
	spellings map[analyze.Language]*spellings

	// The rest is about the document being added. open has the lists that it is in.
	language analyze.Language
	known    *spellings
	open     []*growingList
	tokens   []analyze.Token
}

type spellings struct{ words, parts, links map[string]*growingList }

// growingList is a list, and the posting that it will have for the document being added.
type growingList struct {
	List
	posting  Posting
	isOpen   bool
	previous int
	// position is the posting's last, and firstByte is where its positions begin.
	position, firstByte int
	// Unless nil, alias has the same documents, and ending their positions and shares too.
	alias, ending *growingList
	// room is enough for the postings and positions of most lists, which then need no allocation.
	room [2][16]byte
}

// NewBuilder returns a builder with no documents.
func NewBuilder(analyzer *analyze.Analyzer) *Builder {
	return &Builder{analyzer: analyzer, lists: map[string]*growingList{}, spellings: map[analyze.Language]*spellings{}}
}

// Add indexes a document, as the next of the segment.
func (b *Builder) Add(d Document) {
	b.language = d.Language
	b.known = b.spellings[d.Language]
	if b.known == nil {
		b.known = &spellings{map[string]*growingList{}, map[string]*growingList{}, map[string]*growingList{}}
		b.spellings[d.Language] = b.known
	}

	record := Record{ID: d.ID, Address: addressOf(d.URL), Boost: d.Boost, Quoted: d.Quoted}
	record.DescriptionStart = b.addText(analyze.Clip(d.Title, maxLeadBytes), 0)
	record.TextStart = b.addText(analyze.Clip(d.Description, maxLeadBytes), record.DescriptionStart)
	record.Length = b.addText(d.Text, record.TextStart)
	for _, extra := range d.Extras {
		record.Length = b.addText(extra, record.Length)
	}
	b.addLabels(Title, d.Title)
	b.addLabels(Heading, d.Headings...)
	b.addLabels(Definition, d.Definitions...)
	b.addCitations(d.Citations, record.Address)
	for _, field := range d.Fields {
		b.addField(field)
	}

	for _, l := range b.open {
		l.postings = appendPosting(l.postings, l.posting, l.previous, len(l.positions)-l.firstByte)
		l.Documents++
		l.isOpen, l.previous, l.position, l.firstByte = false, l.posting.Document, 0, len(l.positions)
	}
	b.open = b.open[:0]
	b.records = b.records.with(record)
}

// addText indexes a text from a position, and returns that of the next text. A gap keeps phrases from joining the two.
func (b *Builder) addText(text string, first int) (next int) {
	next = first
	for token := range analyze.Tokens(text) {
		b.occur(b.word(text, token), first+token.Position)
		next = first + token.Position + 2
	}
	return next
}

func (b *Builder) addField(f Field) {
	name := strings.ToLower(f.Name)
	if f.Value == "" || strings.Contains(name, "\x00") {
		return
	}
	b.enter(b.list(Values.key(name, analyze.Clip(f.Value, maxValueBytes))))
	if f.Countable {
		b.enter(b.list(Names.key(name, f.Name)))
	} else if f.Mapped {
		b.enter(b.list(Names.key(name, "")))
	}
}

// word returns the list of a token.
func (b *Builder) word(text string, token analyze.Token) *growingList {
	spelling, part := text[token.Start:token.End], token.Kind == analyze.Piece || token.Kind == analyze.Hump
	known := b.known.words
	if part {
		known = b.known.parts
	}
	l := known[spelling]
	if l == nil {
		word := Word{b.analyzer.Term(spelling, b.language), analyze.Spelling(spelling), b.language, part}
		l = b.list(word.key())
		known[spelling] = l
		if b.language != analyze.English && b.analyzer.Term(word.Form, b.language).Stem != word.Stem {
			l.alias = b.list(word.aliasKey())
		}
		if b.language.Compounds() && len(word.Stem) >= 2*analyze.LeastCompoundPart && token.Kind == analyze.Word {
			l.ending = b.list(word.endingKey())
		}
	}
	return l
}

func (b *Builder) list(key string) *growingList {
	l := b.lists[key]
	if l == nil {
		if len(b.spare) == 0 {
			b.spare = make([]growingList, min(1+len(b.lists), listsAtOnce))
		}
		l, b.spare = &b.spare[0], b.spare[1:]
		l.List = List{key: key, postings: l.room[0][:0], positions: l.room[1][:0]}
		b.lists[key] = l
	}
	return l
}

// enter gives a list a posting for the document being added, if it has none yet.
func (b *Builder) enter(l *growingList) {
	if !l.isOpen {
		l.isOpen, l.posting = true, Posting{Document: b.records.Len()}
		b.open = append(b.open, l)
		if l.alias != nil {
			b.enter(l.alias)
		}
	}
}

// occur adds a position, which must be no less than the list's last in this document.
func (b *Builder) occur(l *growingList, position int) {
	b.enter(l)
	l.posting.Count++
	l.positions = binary.AppendUvarint(l.positions, uint64(position-l.position))
	l.position = position
	if l.ending != nil {
		b.occur(l.ending, position)
	}
}

func (b *Builder) share(l *growingList, place Place, share int) {
	b.enter(l)
	l.posting.Shares[place] = uint8(min(int(l.posting.Shares[place])+max(share, 1), math.MaxUint8))
	if l.ending != nil {
		b.share(l.ending, place, share)
	}
}

// Write hands over the segment's blocks in order. Store must not keep their bytes.
func (b *Builder) Write(store func(Block) error) (Segment, error) {
	lists := make([]*List, 0, len(b.lists))
	for _, l := range b.lists {
		lists = append(lists, &l.List)
	}
	slices.SortFunc(lists, func(a, b *List) int { return strings.Compare(a.key, b.key) })
	w := blockWriter{store: store}
	for _, l := range lists {
		if err := w.add(l); err != nil {
			return Segment{}, err
		}
	}
	err := w.flush()
	return Segment{Records: b.records, Bytes: w.written}, err
}
