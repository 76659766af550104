package document

import (
	"bytes"
	"encoding/hex"
	"iter"
	"strconv"
)

// rtfToken is a brace, a control word or symbol, or some text.
type rtfToken struct {
	// word is a brace, or what follows a backslash. It is empty for text.
	word string
	// number is the word's parameter. A word that has none gets 1, which turns a switch on.
	number int
	// text is in the encoding of the current font.
	text []byte
}

// rtfTokens is the unread part of an RTF file.
type rtfTokens struct{ rest []byte }

// next returns false at the end of the file.
func (s *rtfTokens) next() (rtfToken, bool) {
	// The file's own line breaks mean nothing.
	s.rest = bytes.TrimLeft(s.rest, "\r\n")
	switch {
	case len(s.rest) == 0:
		return rtfToken{}, false
	case s.rest[0] == '{' || s.rest[0] == '}':
		return rtfToken{word: string(s.take(1))}, true
	case s.rest[0] == '\\':
		s.take(1)
		return s.control()
	}
	return rtfToken{text: s.takeWhile(func(c byte) bool { return c != '{' && c != '}' && c != '\\' && c != '\r' && c != '\n' })}, true
}

// control reads what follows a backslash.
func (s *rtfTokens) control() (rtfToken, bool) {
	word := s.takeWhile(func(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' })
	if len(word) == 0 {
		return s.symbol()
	}
	token, sign := rtfToken{word: string(word), number: 1}, 1
	if s.skipByte('-') {
		sign = -1
	}
	if digits := s.takeWhile(func(c byte) bool { return '0' <= c && c <= '9' }); len(digits) > 0 {
		number, _ := strconv.ParseInt(string(digits), 10, 32) // out of range gives the greatest
		token.number = sign * int(number)
	}
	s.skipByte(' ')
	if token.word == "bin" {
		// Binary data follows, in which braces are no braces.
		s.take(max(token.number, 0))
	}
	return token, true
}

func (s *rtfTokens) symbol() (rtfToken, bool) {
	switch symbol := s.take(1); string(symbol) {
	case "":
		return rtfToken{}, false
	case "{", "}", `\`:
		return rtfToken{text: symbol}, true
	case "'":
		char, _ := hex.AppendDecode(nil, s.take(2))
		return rtfToken{text: char}, true
	case "\r", "\n":
		return rtfToken{word: "par"}, true
	default:
		return rtfToken{word: string(symbol)}, true
	}
}

// restOfGroup yields the tokens up to the brace that closes the current group, and passes that brace.
func (s *rtfTokens) restOfGroup() iter.Seq[rtfToken] {
	return func(yield func(rtfToken) bool) {
		for depth := 1; ; {
			token, ok := s.next()
			switch token.word {
			case "{":
				depth++
			case "}":
				depth--
			}
			if !ok || depth == 0 || !yield(token) {
				return
			}
		}
	}
}

func (s *rtfTokens) skipGroup() {
	for range s.restOfGroup() {
		continue
	}
}

func (s *rtfTokens) take(size int) []byte {
	taken := s.rest[:min(size, len(s.rest))]
	s.rest = s.rest[len(taken):]
	return taken
}

func (s *rtfTokens) takeWhile(wanted func(byte) bool) []byte {
	size := 0
	for size < len(s.rest) && wanted(s.rest[size]) {
		size++
	}
	return s.take(size)
}

func (s *rtfTokens) skipByte(c byte) bool {
	return len(s.rest) > 0 && s.rest[0] == c && len(s.take(1)) == 1
}
