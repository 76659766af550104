package document

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxMargins bounds the headers and footers that are read of an RTF file.
const maxMargins = 1000

// rtfFile is a file in the Rich Text Format 1.9 that is being read.
type rtfFile struct {
	*conversion
	tokens rtfTokens
	err    error

	// codePage is the file's own, and fontPages has those of the fonts that name another.
	codePage, defaultFont int
	fontPages             map[int]int
	// headings has the tag of each paragraph style that is one.
	headings map[int]string
	// margins are the headers and footers. They are read last, so that a snippet does not begin with one.
	margins []rtfMargin
}

type rtfMargin struct {
	tokens rtfTokens
	style  rtfStyle
}

// rtfStyle is what a group inherits, and may change until it ends.
type rtfStyle struct {
	// to takes the group's text.
	to          rtfDestination
	depth, font int
	// standIns is how many characters follow a Unicode one, for the programs that cannot read that.
	standIns int
	deleted  bool
	link     string
	rtfParagraph
}

type rtfDestination interface {
	write(text string, style rtfStyle)
	// end takes one of the control words that end a line, a paragraph, a cell or a row.
	end(word string)
}

func (c *conversion) readRTF(content []byte) error {
	f := &rtfFile{conversion: c, tokens: rtfTokens{content[len("{"):]}, fontPages: map[int]int{}, headings: map[int]string{}}
	if !f.readStory(rtfStyle{standIns: 1}) && f.err == nil {
		c.lacks("the file's end is missing")
	}
	c.titleFromHeading()
	for _, margin := range f.margins {
		f.tokens = margin.tokens
		f.readStory(margin.style)
	}
	return f.err
}

// readStory reads the rest of a group as paragraphs of their own, and tells whether it found the group's end.
func (f *rtfFile) readStory(style rtfStyle) bool {
	story := &rtfStory{out: f.out}
	defer story.finish()
	style.to, style.link, style.rtfParagraph = story, "", rtfParagraph{}
	return f.readGroup(style)
}

// readPlain returns the text in the rest of a group.
func (f *rtfFile) readPlain(style rtfStyle) string {
	var text rtfValue
	style.to = &text
	f.readGroup(style)
	return text.String()
}

// readGroup reads the rest of a group, and tells whether it found its end.
func (f *rtfFile) readGroup(style rtfStyle) bool {
	if style.depth++; style.depth > maxDepth {
		f.err = &Error{Reason: fmt.Sprintf("the file's groups are nested more than %d deep", maxDepth)}
	}
	var (
		// encoded waits for the next control word, since one character may take several bytes.
		encoded []byte
		// standIns is how many are still to be passed over, and lastUnit is the Unicode character that they stand in for.
		standIns int
		lastUnit rune
	)
	for f.err == nil {
		token, ok := f.tokens.next()
		if ok && token.word == "" {
			skipped := min(standIns, len(token.text))
			encoded, standIns = append(encoded, token.text[skipped:]...), standIns-skipped
			continue
		}
		if len(encoded) > 0 {
			f.write(decodeCodePage(encoded, cmp.Or(f.fontPages[style.font], f.codePage)), style)
		}
		encoded, standIns, f.err = encoded[:0], 0, f.stopped()
		switch {
		case !ok || token.word == "}":
			return ok
		case token.word == "{":
			f.readInnerGroup(&style)
		case token.word == "u":
			unit := rune(uint16(token.number))
			if !utf16.IsSurrogate(unit) {
				f.write(string(unit), style)
			} else if char := utf16.DecodeRune(lastUnit, unit); char != utf8.RuneError {
				f.write(string(char), style)
			}
			standIns, lastUnit = style.standIns, unit
		default:
			f.obey(token, &style)
		}
	}
	return false
}

func (f *rtfFile) write(text string, style rtfStyle) {
	if !style.deleted {
		style.to.write(text, style)
	}
}

// readInnerGroup reads a group from after its opening brace. Its first word says what it holds.
func (f *rtfFile) readInnerGroup(outer *rtfStyle) {
	style, start := *outer, f.tokens
	first, _ := f.tokens.next()
	// A star lets a reader pass over a group that it does not know.
	optional := first.word == "*"
	if optional {
		first, _ = f.tokens.next()
	}
	switch first.word {
	case "fonttbl":
		f.readFonts()
	case "stylesheet":
		f.readStyles()
	case "title", "author", "subject", "keywords":
		f.content.set(first.word, f.readPlain(style))
	case "doccomm":
		f.content.Description = f.readPlain(style)
	case "generator":
		f.content.Application = strings.TrimSuffix(f.readPlain(style), ";")
	case "creatim":
		f.content.Created = f.readTime()
	case "revtim":
		f.content.Modified = f.readTime()
	case "info":
		f.readPlain(style)
	case "fldinst":
		// The link lasts for the rest of the field, which is the text that it shows.
		outer.link = fieldLink(f.readPlain(style))
	case "footnote", "annotation", "shptxt", "dptxbxtext":
		f.readAside(style)
	case "header", "headerl", "headerr", "headerf", "footer", "footerl", "footerr", "footerf":
		if len(f.margins) < maxMargins {
			f.margins = append(f.margins, rtfMargin{f.tokens, style})
		}
		f.tokens.skipGroup()
	case "upr":
		// The same follows twice, the second time in Unicode.
		if token, _ := f.tokens.next(); token.word == "{" {
			f.tokens.skipGroup()
		}
		f.readGroup(style)
	case "ud", "shpinst", "do":
		f.readGroup(style)
	case "colortbl", "pict", "listtext", "pntext", "sp", "xe", "tc", "shprslt", "nonshppict", "nonesttables":
		// These are no text, or repeat it for older programs.
		f.tokens.skipGroup()
	default:
		if f.tokens = start; optional {
			f.tokens.skipGroup()
		} else {
			f.readGroup(style)
		}
	}
}

// readAside reads a note or a text box.
func (f *rtfFile) readAside(style rtfStyle) {
	if style.deleted {
		f.tokens.skipGroup()
		return
	}
	if story, ok := style.to.(*rtfStory); ok {
		story.flush()
	}
	f.out.aside(func() { f.readStory(style) })
}

var rtfCharacters = map[string]string{
	"tab": " ", "~": " ", "emspace": " ", "enspace": " ", "qmspace": " ", "_": "-", "emdash": "—", "endash": "–", "bullet": "•",
	"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "zwj": "\u200d", "zwnj": "\u200c",
}

// obey applies a control word that begins no group.
func (f *rtfFile) obey(token rtfToken, style *rtfStyle) {
	const bodyLevel, macRoman = 9, 10000
	switch token.word {
	case "par", "sect", "page", "column", "line", "cell", "row", "nestcell":
		style.to.end(token.word)
	case "ansicpg":
		f.codePage = token.number
	case "mac":
		f.codePage = macRoman
	case "deff":
		f.defaultFont, style.font = token.number, token.number
	case "f":
		style.font = token.number
	case "plain":
		style.font, style.deleted = f.defaultFont, false
	case "deleted":
		style.deleted = token.number != 0
	case "uc":
		style.standIns = max(token.number, 0)
	case "pard":
		style.rtfParagraph = rtfParagraph{}
	case "intbl":
		style.inTable = true
	case "ls":
		style.inList = true
	case "s":
		style.heading = f.headings[token.number]
	case "outlinelevel":
		if token.number < bodyLevel {
			style.heading = headingTag(token.number + 1)
		}
	default:
		if char, ok := rtfCharacters[token.word]; ok {
			f.write(char, *style)
		}
	}
}
