// Package analyze turns text into search terms. Documents and queries go through the same code, so they agree on what
// a word is: identifiers count whole and by their parts, case and accents are folded, words are stemmed in their
// language, and scripts written without spaces are cut into overlapping pairs of characters.
package analyze

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Version must grow whenever any document would be indexed differently. An index built under another version is
// rebuilt from its stored documents when it is opened.
const Version = 5

// Words yields the start and end, in bytes, of each word of text. The nth is the one at [Token.Position] n. In a
// script without spaces, each character is a word, and so is each emoji.
func Words(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for w := nextWord(text, 0); w.class != separator && yield(w.start, w.end+suffix(text, w)); {
			w = nextWord(text, w.end)
		}
	}
}

type class uint8

const (
	separator class = iota
	letter          // or digit
	unspaced        // a letter of a script that does not separate its words
	symbol          // an emoji, or a sign such as ⌘
	mark            // belongs to the character before it
)

type word struct {
	start, end int
	class      class
}

// nextWord returns the word after the one that ends at offset i. Past the last, its class is separator.
func nextWord(text string, i int) word {
	if i > 0 && i < len(text) && text[i] != ' ' {
		i += possessive(text[i:])
	}
	for i < len(text) {
		switch kind, size := classAt(text, i); kind {
		case letter:
			return word{i, wordEnd(text, i+size), letter}
		case unspaced, symbol:
			return word{i, marksEnd(text, i+size), kind}
		default:
			i += size
		}
	}
	return word{i, i, separator}
}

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
	return isLetter(c) || isDigit(c)
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }

// isSymbol tells the pictures from the signs that only decorate or draw boxes, such as ©, → and ■.
func isSymbol(r rune) bool {
	switch {
	case '\u2300' <= r && r <= '\u23ff', '\u2600' <= r && r <= '\u27bf', '\u2b00' <= r && r <= '\u2bff',
		'\U0001f000' <= r && r <= '\U0001faff':
		return unicode.Is(unicode.So, r)
	}
	return false
}

// symbolOf returns the symbol with which a word begins, without its skin tone or other marks, or nothing.
func symbolOf(word string) string {
	if r, size := utf8.DecodeRuneInString(word); isSymbol(r) {
		return word[:size]
	}
	return ""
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
	case unicode.IsMark(r), '\U0001f3fb' <= r && r <= '\U0001f3ff': // or a skin tone
		return mark
	case isSymbol(r):
		return symbol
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
		if i == len(text) || text[i] < utf8.RuneSelf {
			return i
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
	if (r == '\'' || r == '’' || r == '´' || r == '`') && size < len(text) && text[size]|0x20 == 's' && wordEnd(text, size) == size+1 {
		return size + 1
	}
	return 0
}

// suffix returns the length of the signs that make a word another name, as in C++ and C#, or 0.
func suffix(text string, w word) int {
	size := 0
	switch rest := text[w.end:]; {
	case strings.HasPrefix(rest, "++"):
		size = 2
	case strings.HasPrefix(rest, "#"):
		size = 1
	}
	if size == 0 || w.class != letter {
		return 0
	}
	if next := w.end + size; next < len(text) && isLetter(text[next]) {
		return 0
	}
	return size
}
