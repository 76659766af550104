package document

import (
	"strings"
	"time"
)

// maxTableEntries bounds the fonts and the styles that are remembered of an RTF file.
const maxTableEntries = 10_000

// codePagesOfFonts has the code page for each character set that a font may name, other than the file's own.
var codePagesOfFonts = map[int]int{
	0: 1252, 77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257,
	204: 1251, 222: 874, 238: 1250,
}

// readFonts reads the table of fonts for their encodings.
func (f *rtfFile) readFonts() {
	font := 0
	for token := range f.tokens.restOfGroup() {
		switch {
		case token.word == "f":
			font = token.number
		case token.word == "fcharset" && len(f.fontPages) < maxTableEntries:
			f.fontPages[font] = codePagesOfFonts[token.number]
		}
	}
}

// readStyles reads the style sheet for its headings. A style's number comes first, and its name last.
func (f *rtfFile) readStyles() {
	style := 0
	for token := range f.tokens.restOfGroup() {
		switch tag := headingOfStyle(strings.TrimSuffix(string(token.text), ";")); {
		case token.word == "s":
			style = token.number
		case tag != "" && len(f.headings) < maxTableEntries:
			f.headings[style] = tag
		}
	}
}

// readTime reads a date, which has no zone.
func (f *rtfFile) readTime() time.Time {
	parts := map[string]int{}
	for token := range f.tokens.restOfGroup() {
		switch token.word {
		case "yr", "mo", "dy", "hr", "min":
			parts[token.word] = token.number
		}
	}
	return time.Date(parts["yr"], time.Month(parts["mo"]), parts["dy"], parts["hr"], parts["min"], 0, 0, time.UTC)
}
