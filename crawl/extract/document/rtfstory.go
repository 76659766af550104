package document

import "strings"

// rtfParagraph is what RTF says of a paragraph before its text.
type rtfParagraph struct {
	// heading is a tag such as h2, or empty.
	heading         string
	inList, inTable bool
}

func (p rtfParagraph) tag() string {
	switch {
	case p.heading != "":
		return p.heading
	case p.inList:
		return "li"
	}
	return "p"
}

// rtfStory writes the paragraphs of the body, a note, a text box or a margin. RTF marks only where paragraphs, cells and
// rows end, so each begins with its first text.
type rtfStory struct {
	out *builder
	// tableDepth counts which of tableTags are open.
	tableDepth  int
	inParagraph bool
	// run is the text that has not been written, all of which is in one link or in none.
	run  strings.Builder
	link string
}

var tableTags = [...]string{"table", "tr", "td"}

// The values of tableDepth.
const (
	outsideTable = iota
	betweenRows
	betweenCells
	inCell
)

func (s *rtfStory) write(text string, style rtfStyle) {
	if !s.inParagraph {
		if style.inTable {
			s.moveTo(inCell)
		} else {
			s.moveTo(outsideTable)
		}
		s.out.begin(style.tag())
		s.inParagraph = true
	}
	if style.link != s.link {
		s.flush()
		s.link = style.link
	}
	s.run.WriteString(text)
}

func (s *rtfStory) end(word string) {
	if word == "line" {
		s.flush()
		s.out.lineBreak()
		return
	}
	s.endParagraph()
	switch word {
	case "cell":
		s.moveTo(inCell) // it may be empty
		s.moveTo(betweenCells)
	case "row":
		s.moveTo(min(s.tableDepth, betweenRows))
	}
}

func (s *rtfStory) flush() {
	if s.run.Len() > 0 {
		s.out.link(s.link, func() { s.out.text(s.run.String()) })
		s.run.Reset()
	}
}

func (s *rtfStory) endParagraph() {
	if s.inParagraph {
		s.flush()
		s.out.end()
		s.inParagraph = false
	}
}

func (s *rtfStory) moveTo(tableDepth int) {
	for ; s.tableDepth < tableDepth; s.tableDepth++ {
		s.out.begin(tableTags[s.tableDepth])
	}
	for ; s.tableDepth > tableDepth; s.tableDepth-- {
		s.out.end()
	}
}

func (s *rtfStory) finish() {
	s.endParagraph()
	s.moveTo(outsideTable)
}

// rtfValue gathers the text of a property or of a field's instruction.
type rtfValue struct{ strings.Builder }

func (v *rtfValue) write(text string, _ rtfStyle) { v.WriteString(text) }
func (v *rtfValue) end(string)                    { v.WriteByte(' ') }
