// Package plain makes plain text of what pages and files hold: it collapses white space, drops control characters and
// cuts between characters.
package plain

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Gap is what separates two pieces of text. Where several meet, the widest wins.
type Gap int

// The gaps, from the narrowest.
const (
	NoGap Gap = iota
	// SoftGap is a space only where the two pieces would otherwise run into one word, as a word and the number of its
	// footnote do. Short symbols such as m2 and 1st stay whole.
	SoftGap
	WordGap
	LineGap
)

// Builder collects text. A gap is written only once more text follows it, so there are no empty lines and no
// spaces at either end of a line, except in preformatted text.
type Builder struct {
	buf     []byte
	pending Gap
	// lastWordEnd is where the last word ends in buf, and taken is how much of buf Fresh has returned.
	lastWordEnd, taken int
}

// NewBuilder returns a Builder with room for size bytes. The zero Builder is ready too.
func NewBuilder(size int) Builder { return Builder{buf: make([]byte, 0, size)} }

// Len returns how many bytes have been written, which is the position of what follows, or of the gap before it.
func (b *Builder) Len() int { return len(b.buf) }

// Separate asks for a gap before the next text.
func (b *Builder) Separate(g Gap) { b.pending = max(b.pending, g) }

// Write adds text and collapses its white space.
func (b *Builder) Write(s string) {
	for s != "" {
		if c := s[0]; c == ' ' || c == '\n' {
			b.Separate(WordGap)
			s = s[1:]
			continue
		}
		if n := phraseLength(s); n > 0 {
			b.flush(s)
			b.buf = append(b.buf, s[:n]...)
			b.lastWordEnd, s = len(b.buf), s[n:]
			continue
		}
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsSpace(r) {
			b.Separate(WordGap)
		}
		s = s[size:]
	}
}

// WriteVerbatim adds text with its indentation and line breaks.
func (b *Builder) WriteVerbatim(s string) {
	for s != "" {
		n := wordLength(s)
		piece := s[:n]
		if n == 0 {
			var r rune
			r, n = utf8.DecodeRuneInString(s)
			switch {
			case r == '\n' && (b.pending == LineGap || len(b.buf) == 0), r == '\r' && strings.HasPrefix(s, "\r\n"):
			case r == '\n', r == '\r':
				piece = "\n"
			case r == '\t':
				piece = "\t"
			case unicode.IsSpace(r):
				piece = " "
			}
		}
		if piece != "" {
			b.flush(piece)
			b.buf = append(b.buf, piece...)
			if piece[0] > ' ' {
				b.lastWordEnd = len(b.buf)
			}
		}
		s = s[n:]
	}
}

// flush writes the pending gap before the text that comes next.
func (b *Builder) flush(next string) {
	switch b.pending {
	case NoGap:
		return
	case SoftGap:
		if runTogether(b.buf, next) {
			b.endWord(' ')
		}
	case WordGap:
		b.endWord(' ')
	case LineGap:
		b.EndLine()
		b.endWord('\n')
	}
	b.pending = NoGap
}

// endWord writes white space, unless the text is empty or ends with some.
func (b *Builder) endWord(space byte) {
	if n := len(b.buf); n > 0 && b.buf[n-1] > ' ' {
		b.buf = append(b.buf, space)
	}
}

// runTogether tells whether joining two texts would make one number of two, or add to a word of three letters or more.
func runTogether(before []byte, after string) bool {
	const shortestWord = 3
	tail := []rune(string(before[max(len(before)-shortestWord*utf8.UTFMax, 0):]))
	head := []rune(after[:min(len(after), shortestWord*utf8.UTFMax)])
	if len(tail) == 0 {
		return false
	}
	slices.Reverse(tail)
	beginsWithWord := func(text []rune) bool {
		return len(text) >= shortestWord && !slices.ContainsFunc(text[:shortestWord], func(r rune) bool { return !unicode.IsLetter(r) })
	}
	return unicode.IsDigit(tail[0]) && unicode.IsDigit(head[0]) ||
		beginsWithWord(tail) && unicode.In(head[0], unicode.Letter, unicode.Digit) ||
		beginsWithWord(head) && unicode.In(tail[0], unicode.Letter, unicode.Digit)
}

// EndLine asks for a line gap and drops the white space before it now, so that the text never gets shorter than it is.
func (b *Builder) EndLine() {
	b.buf, b.pending = b.buf[:b.lastWordEnd], LineGap
}

// Fresh returns the words that were added since it was last called, with the white space before them.
func (b *Builder) Fresh() []byte {
	from := b.taken
	b.taken = b.lastWordEnd
	return b.buf[from:b.taken]
}

// PhraseFrom returns what was written since the text had a length, as one line of up to limit bytes, and its position.
func (b *Builder) PhraseFrom(start, limit int) (phrase string, offset int) {
	for start < b.lastWordEnd && b.buf[start] <= ' ' {
		start++
	}
	if start >= b.lastWordEnd {
		return "", start
	}
	return Clip(OneLine(string(b.buf[start:min(b.lastWordEnd, start+limit+utf8.UTFMax)])), limit), start
}

// String returns the text up to the end of its last word.
func (b *Builder) String() string {
	return string(b.buf[:b.lastWordEnd])
}

// phraseLength is [wordLength], but goes on over single spaces while the words are ASCII, as most text is.
func phraseLength(s string) int {
	isPlain := func(i int) bool { return i < len(s) && ' ' < s[i] && s[i] <= '~' }
	n := 0
	for isPlain(n) || n > 0 && isPlain(n+1) && s[n] == ' ' {
		n++
	}
	return n + wordLength(s[n:])
}

// wordLength returns the length in bytes of the leading part of s that is copied as it is. White space ends it. So do
// control characters, which a terminal would obey, and hints for line breaking, which would split a word for search.
func wordLength(s string) int {
	for i, r := range s {
		if ' ' < r && r <= '~' {
			continue
		}
		switch r {
		case '\u00ad', '\u200b', '\u2060', '\ufeff', utf8.RuneError:
			return i
		}
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			return i
		}
	}
	return len(s)
}

// OneLine returns s with its white space collapsed.
func OneLine(s string) string {
	b := NewBuilder(len(s))
	b.Write(s)
	return b.String()
}

// Clip cuts s to at most limit bytes, between characters.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return strings.TrimSpace(s[:limit])
}
