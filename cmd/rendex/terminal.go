package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// isTerminal tells whether w is a terminal that understands escape sequences.
func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// printable makes crawled text one line that cannot command a terminal or reorder what stands beside it.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return -1
		}
		return r
	}, text)
}

// printableLine is printable for a line of a page's text, whose tabs are kept.
func printableLine(line string) string {
	cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
	for i, cell := range cells {
		cells[i] = printable(cell)
	}
	return strings.Join(cells, "\t")
}

// printableText drops the control characters of a text, but for its tabs and line feeds.
func printableText(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' && r != '\n' {
			return -1
		}
		return r
	}, text)
}

// style is the parameters of an SGR escape sequence. The empty style writes plain text.
type style string

// styleFor returns s if w shows styles and the user wants them, and else the empty style.
func styleFor(w io.Writer, s style) style {
	if !isTerminal(w) || os.Getenv("NO_COLOR") != "" {
		return ""
	}
	return s
}

// paint returns text made printable, in the style.
func (s style) paint(text string) string {
	if s == "" {
		return printable(text)
	}
	return "\x1b[" + string(s) + "m" + printable(text) + "\x1b[0m"
}

// writeJSON writes value as one line. It also escapes the control characters that JSON allows, as terminals obey some.
func writeJSON(w io.Writer, value any) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for line := buffer.Bytes(); ; {
		i := bytes.IndexFunc(line, func(r rune) bool { return r >= 0x7f && r <= 0x9f })
		if i < 0 {
			_, err := w.Write(line)
			return err
		}
		control, size := utf8.DecodeRune(line[i:])
		if _, err := fmt.Fprintf(w, `%s\u%04x`, line[:i], control); err != nil {
			return err
		}
		line = line[i+size:]
	}
}

// count returns a number with its noun, as in "1 page" and "2 pages".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// printNote writes a remark below what it is about, unless the remark is empty.
func printNote(w io.Writer, note string) {
	if note != "" {
		fmt.Fprintln(w, "  note:", printable(note))
	}
}
