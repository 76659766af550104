package analyze

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind says how a token stands in its text.
type Kind uint8

// The kinds of token. The text os.get_fileName gives a Whole for all of it, the Word os, a Whole for get_fileName, the
// Pieces get and fileName, and the Humps file and Name.
const (
	// Word is a run of letters and digits.
	Word Kind = iota
	// Whole is an identifier with signs in it. Its words follow it.
	Whole
	// Piece is a word of a name such as pg_dump or C++.
	Piece
	// Hump is a part of the word before it, which is in camel case or has both letters and digits.
	Hump
	// Joined is words that are also written as one, such as e-mail and 1,000, and has the stem of that one. They follow it.
	Joined
	// Symbol is an emoji, or a sign such as ⌘.
	Symbol
	// Pair is two characters of a script without spaces. The run ABC gives the pairs AB and BC and the Tail C, so every
	// character begins a token and can be found by prefix.
	Pair
	Tail
)

// Token is a part of a text that can be searched for.
type Token struct {
	Kind Kind
	// Start and End are byte offsets in the text.
	Start, End int
	// Position is the number of words before the token.
	Position int
}

// Tokens yields the tokens of text in reading order.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		s := scanner{text: text, yield: yield}
		for w := nextWord(text, 0); w.class != separator && !s.stopped; {
			switch w.class {
			case unspaced:
				w = s.character(w)
			case symbol:
				s.emit(Symbol, w.start, w.end)
				s.position++
				w = nextWord(text, w.end)
			default:
				w = s.identifier(w)
			}
		}
	}
}

type scanner struct {
	text     string
	yield    func(Token) bool
	stopped  bool
	position int
	// words are those of the identifier being read.
	words []word
	// joinedEnd is the end of the last words that were looked at for a Joined token.
	joinedEnd int
}

func (s *scanner) emit(kind Kind, start, end int) {
	s.stopped = s.stopped || !s.yield(Token{kind, start, end, s.position})
}

// character emits the token that begins with w, and returns the next word.
func (s *scanner) character(w word) word {
	next := nextWord(s.text, w.end)
	if next.class == unspaced && next.start == w.end {
		s.emit(Pair, w.start, next.end)
	} else {
		s.emit(Tail, w.start, w.end)
	}
	s.position++
	return next
}

// identifier emits w and the words that signs join to it, and returns the next word.
func (s *scanner) identifier(w word) word {
	next := nextWord(s.text, w.end)
	if w.start > 0 && w.end < len(s.text) && s.text[w.start-1] == ' ' && s.text[w.end] == ' ' {
		s.word(Word, w)
		return next
	}
	s.joined(w)
	s.words = append(s.words[:0], w)
	dotted := false
	for ; next.class == letter && s.text[w.end] != ' '; w, next = next, nextWord(s.text, next.end) {
		joint := s.joint(w, next)
		if joint != "" && joint != "." && joint != "::" {
			break
		}
		s.words, dotted = append(s.words, next), dotted || joint != ""
	}
	if start, end := s.extent(s.words); dotted {
		s.emit(Whole, start, end)
	} else if s.hasLeadingDot(start, end) {
		s.emit(Whole, start-1, end)
	}
	first := 0
	for i, w := range s.words {
		if i+1 == len(s.words) || s.joint(w, s.words[i+1]) != "" {
			s.name(s.words[first : i+1])
			first = i + 1
		}
	}
	return next
}

// joined emits the Joined token that begins with w, if there is one.
func (s *scanner) joined(w word) {
	if w.start < s.joinedEnd || w.end == len(s.text) || !mayJoin(s.text[w.end]) {
		return
	}
	end, isToken := joinedFrom(s.text, w)
	if isToken {
		s.emit(Joined, w.start, end)
	}
	s.joinedEnd = end
}

// hasLeadingDot tells whether a word is a name such as .NET. A longer one, such as .htaccess, means the same without its dot.
func (s *scanner) hasLeadingDot(start, end int) bool {
	return start > 0 && s.text[start-1] == '.' && isLetter(s.text[start]) && end-start <= len("NET") &&
		(start == 1 || strings.IndexByte(" \t\n(/", s.text[start-2]) >= 0)
}

// joint returns what stands between two words, but for the underscores that touch them.
func (s *scanner) joint(a, b word) string { return strings.Trim(s.text[a.end:b.start], "_") }

// extent returns where some words stand, with the signs at their ends.
func (s *scanner) extent(words []word) (start, end int) {
	last := words[len(words)-1]
	start, end = words[0].start, last.end+suffix(s.text, last)
	for start > 0 && s.text[start-1] == '_' {
		start--
	}
	for end < len(s.text) && s.text[end] == '_' {
		end++
	}
	return start, end
}

// name emits words that only underscores join.
func (s *scanner) name(words []word) {
	kind := Word
	if start, end := s.extent(words); start != words[0].start || end != words[0].end {
		s.emit(Whole, start, end)
		kind = Piece
	}
	for _, w := range words {
		s.word(kind, w)
	}
}

func (s *scanner) word(kind Kind, w word) {
	s.emit(kind, w.start, w.end)
	s.humps(w)
	s.position++
}

func (s *scanner) humps(w word) {
	if w.end-w.start > maxWordBytes {
		return
	}
	start, isCode := w.start, w.end-w.start <= maxCodeBytes
	for i := max(lowerCaseEnd(s.text, w.start), w.start+1); i < w.end; i++ {
		if isLower(s.text[i]) && !isDigit(s.text[i-1]) {
			continue
		}
		if isCode && meetsDigits(s.text, i) || beginsHump(s.text[start:i], s.text[i:w.end]) {
			s.emit(Hump, start, i)
			start = i
		}
	}
	if start > w.start {
		s.emit(Hump, start, w.end)
	}
}

// lowerCaseEnd passes over small ASCII letters, which are all of most words.
func lowerCaseEnd(text string, i int) int {
	for i < len(text) && isLower(text[i]) {
		i++
	}
	return i
}

// meetsDigits tells whether digits begin or end at an offset within a word.
func meetsDigits(text string, i int) bool {
	if isDigit(text[i]) == isDigit(text[i-1]) {
		return false
	}
	kind, _ := classAt(text, i)
	return kind == letter
}

// beginsHump tells whether a word divides between two parts. It does in fileName and HTTPServer, but not in URLs.
func beginsHump(before, after string) bool {
	if first, _ := utf8.DecodeRuneInString(after); !unicode.IsUpper(first) {
		return false
	}
	if last, _ := utf8.DecodeLastRuneInString(before); !unicode.IsUpper(last) {
		return unicode.IsLower(last) || len(after) > 1 && isLower(after[1])
	}
	return len(before) > 1 && len(after) > 2 && isLower(after[1]) && isLower(after[2])
}
