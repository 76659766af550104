// Package analyze turns text into search terms. Documents and queries go through the same code, so they agree on what
// a word is: case and accents are folded, English words are stemmed, and scripts written without spaces are cut into
// overlapping pairs of characters.
package analyze

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Version must grow whenever any text would give different terms. An index built under another version is rebuilt
// from its stored text when it is opened.
const Version = 1

// Token is one term and the place it came from.
type Token struct {
	// Term is never empty, and its only ASCII characters are lower-case letters and digits.
	Term string
	// Start and End are byte offsets in the text. Neighbouring pairs overlap.
	Start, End int
	// Tail marks the last character of a run without spaces. The run ABC gives AB, BC and the tail C, so every
	// character begins a term and can be found by prefix.
	Tail bool
}

// Analyzer remembers the terms of the words it has seen. The zero value is ready; it is not safe for concurrent use.
type Analyzer struct {
	terms map[string]string
}

// Tokens yields the tokens of text in reading order.
func (a *Analyzer) Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for start := 0; start < len(text); {
			kind, size := classAt(text, start)
			end := start + size
			switch kind {
			case letter:
				end = wordEnd(text, end)
				term := a.term(text[start:end])
				if term != "" && !yield(Token{Term: term, Start: start, End: end}) {
					return
				}
				end += possessive(text[end:])
			case unspaced:
				end = marksEnd(text, end)
				token := Token{Start: start, End: end, Tail: true}
				if next, size := classAt(text, end); next == unspaced {
					token.End, token.Tail = marksEnd(text, end+size), false
				}
				token.Term = a.term(text[start:token.End])
				if token.Term != "" && !yield(token) {
					return
				}
			}
			start = end
		}
	}
}

// Terms returns the terms of text, each followed by a space.
func (a *Analyzer) Terms(text string) string {
	var terms strings.Builder
	terms.Grow(len(text) + 1)
	for token := range a.Tokens(text) {
		terms.WriteString(token.Term)
		terms.WriteByte(' ')
	}
	return terms.String()
}

type class uint8

const (
	separator class = iota
	letter          // or digit
	unspaced        // a letter of a script that does not separate its words
	mark            // belongs to the character before it
)

// classAt returns the class and size of the character at offset i. The end of the text is a separator.
func classAt(text string, i int) (class, int) {
	if i == len(text) {
		return separator, 0
	}
	if c := text[i]; c < utf8.RuneSelf {
		if isAlphanumeric(c) {
			return letter, 1
		}
		return separator, 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	return classOf(r), size
}

func isAlphanumeric(c byte) bool {
	return (c|0x20)-'a' < 26 || c-'0' < 10
}

func classOf(r rune) class {
	switch r {
	case '\u00ad', '\u200c', '\u200d', '\u2060': // the soft hyphen and the joiners stand inside words
		return mark
	case 'ﾞ', 'ﾟ': // half-width voicing marks, which Unicode counts as letters
		return mark
	case 'ー', 'ｰ': // the long-vowel signs of kana, which Unicode gives to no script
		return unspaced
	}
	switch {
	case unicode.IsMark(r):
		return mark
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return separator
	case r >= 'ก' && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced
	}
	return letter
}

func wordEnd(text string, i int) int {
	for {
		for i < len(text) && isAlphanumeric(text[i]) {
			i++
		}
		kind, size := classAt(text, i)
		if kind != letter && kind != mark {
			return i
		}
		i += size
	}
}

func marksEnd(text string, i int) int {
	for {
		kind, size := classAt(text, i)
		if kind != mark {
			return i
		}
		i += size
	}
}

// possessive returns the length of the 's with which text begins, or 0.
func possessive(text string) int {
	r, size := utf8.DecodeRuneInString(text)
	if (r == '\'' || r == '’') && size < len(text) && text[size]|0x20 == 's' && wordEnd(text, size) == size+1 {
		return size + 1
	}
	return 0
}
