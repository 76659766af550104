package extract

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

type textStyle struct {
	bold, italic, struck, code, inCell bool
	// link is a [destination].
	link string
}

// textRun is a piece of text, an image with its description, or a line break.
type textRun struct {
	text, image string
	lineBreak   bool
	style       textStyle
}

// spell writes a paragraph in Markdown.
func spell(runs []textRun) string {
	var lines []string
	for start, end := 0, 0; end <= len(runs); end++ {
		if end == len(runs) || runs[end].lineBreak {
			if line := spellLine(runs[start:end]); line != "" {
				lines = append(lines, escapeLineStart(line))
			}
			start = end + 1
		}
	}
	return strings.Join(lines, "  \n")
}

// spellLine writes runs that have no break between them. White space goes outside the marks, where Markdown needs it.
func spellLine(runs []textRun) string {
	var (
		line  []byte
		link  string
		space bool
	)
	endLink := func() {
		if link != "" {
			line = append(line, "]("+link+")"...)
		}
	}
	for len(runs) > 0 {
		var run textRun
		run, runs = joinRuns(runs)
		space = space || strings.TrimLeftFunc(run.text, unicode.IsSpace) != run.text
		piece := run.spell()
		if piece == "" {
			continue
		}
		if run.style.link != link {
			endLink()
		}
		last := byte(' ')
		if len(line) > 0 {
			last = line[len(line)-1]
		}
		// Backticks that touch would be read as one fence.
		if len(line) > 0 && space || last == '`' && piece[0] == '`' {
			line = append(line, ' ')
		} else if last == '!' && run.style.link != link && link == "" {
			line = append(line[:len(line)-1], `\!`...)
		}
		if run.style.link != link && run.style.link != "" {
			line = append(line, '[')
		}
		line, link = append(line, piece...), run.style.link
		space = strings.TrimRightFunc(run.text, unicode.IsSpace) != run.text
	}
	endLink()
	return string(line)
}

// joinRuns returns as one the leading runs that look alike, and the rest.
func joinRuns(runs []textRun) (textRun, []textRun) {
	first, n := runs[0], 0
	if first.image != "" {
		return first, runs[1:]
	}
	var text strings.Builder
	for ; n < len(runs) && runs[n].style == first.style && runs[n].image == ""; n++ {
		text.WriteString(runs[n].text)
	}
	first.text = text.String()
	return first, runs[n:]
}

func (r textRun) spell() string {
	text := plain.OneLine(r.text)
	switch {
	case r.image != "":
		return "![" + escapeText(text) + "](" + r.image + ")"
	case text == "":
		return ""
	// Readers differ on a backslash before a bar in a cell, and one that splits the cell there would end the code.
	case r.style.code && (!r.style.inCell || !strings.Contains(text, `\|`)):
		if r.style.inCell {
			text = strings.ReplaceAll(text, "|", `\|`)
		}
		fence := fenceFor(text, 1)
		if len(fence) > 1 {
			text = " " + text + " "
		}
		text = fence + text + fence
	default:
		text = escapeText(text)
	}
	if r.style.italic {
		text = "*" + text + "*"
	}
	if r.style.bold {
		text = "**" + text + "**"
	}
	if r.style.struck {
		text = "~~" + text + "~~"
	}
	return text
}

// fenceFor returns at least so many backticks, and more than code has in a row.
func fenceFor(code string, least int) string {
	row := 0
	for i := range len(code) {
		if row++; code[i] != '`' {
			row = 0
		}
		least = max(least, row+1)
	}
	return strings.Repeat("`", least)
}

// escapeText disarms the characters that mean something anywhere in a line.
func escapeText(text string) string {
	isWord := func(i int) bool {
		return 0 <= i && i < len(text) && text[i] <= unicode.MaxASCII && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	var escaped strings.Builder
	for i := range len(text) {
		switch c := text[i]; {
		case c == '<':
			escaped.WriteString("&lt;")
			continue
		case c == '_' && isWord(i-1) && isWord(i+1), c == '&' && !isWord(i+1) && !strings.HasPrefix(text[i:], "&#"):
		case strings.IndexByte("\\`*_[]|~&", c) >= 0:
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(text[i])
	}
	return escaped.String()
}

// blockMarker matches, up to the character to escape, the start of a line that would be read as more than text.
var blockMarker = regexp.MustCompile(`^(?:(\d*)[.)+](?: |$)|[#>=]|:?-(?:[ :-]|$))`)

func escapeLineStart(line string) string {
	match := blockMarker.FindStringSubmatch(line)
	if match == nil {
		return line
	}
	return match[1] + `\` + line[len(match[1]):]
}

// destination returns a URL as it can stand in a link, or "" if it is not an http or https URL.
func destination(url string) string {
	if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
		return ""
	}
	var escaped strings.Builder
	for _, c := range []byte(url) {
		if c <= ' ' || c > '~' || strings.IndexByte("()<>\\`|\"", c) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}
