// Package index is the format of the search index: which documents have which words, where, and with which fields.
//
// The index is a set of segments, each of documents from one source. A segment is built at once by a [Builder], and
// then only loses documents, until [Merge] copies those that remain. It is a sorted list of keys, cut into blocks; each
// key has a [List] of postings, one for each document that has it. Package storage keeps the blocks in SQLite, and
// package search reads them.
//
// A change to anything here needs a new [analyze.Version].
package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rendex/rendex/storage/analyze"
)

// A key is one byte for its kind, a head, a zero byte and a tail. Keys are found by the beginning of their heads.
const (
	// Words have a stem for head, and a form for tail.
	Words Kind = "w"
	// Aliases have a form for head and a stem for tail. They are for the words that, without their accents, would have
	// another stem.
	Aliases Kind = "a"
	// Endings have a stem backwards for head, and no tail but its marks. They repeat the words that may be compounds.
	Endings Kind = "e"
	// Links are the words of a document's links. They have a stem for head, and a [Link] in place of each position.
	Links Kind = "c"
	// Labels are titles, headings and defined terms. They have a wording for head, and the text for tail.
	Labels Kind = "l"
	// Values have a field's name in lower case for head, and its value for tail.
	Values Kind = "f"
	// Names have a mapped field's name in lower case for head. The tail is the name as given if the field is one to
	// count by, and empty otherwise.
	Names Kind = "n"
)

// The tail of a word's key goes on with its spelling, unless that is its form; with its language, unless that is
// English; and with a mark if it is a part.
const (
	spellingMark = "\x03"
	languageMark = "\x02"
	partMark     = "\x01"
)

// Kind is a kind of key.
type Kind string

// Span is the keys from From, up to and not including To.
type Span struct{ From, To string }

// Beginning returns the keys whose head begins with a text.
func (k Kind) Beginning(text string) Span { return Span{string(k) + text, string(k) + text + "\xff"} }

// With returns the keys that have a head.
func (k Kind) With(head string) Span {
	return Span{string(k) + head + "\x00", string(k) + head + "\x01"}
}

// Ending returns the keys of [Endings] whose stem ends with a text.
func Ending(text string) Span { return Endings.Beginning(backwards(text)) }

func backwards(text string) string {
	bytes := []byte(text)
	slices.Reverse(bytes)
	return string(bytes)
}

func (k Kind) key(head, tail string) string { return string(k) + head + "\x00" + tail }

// Word is what the key of a list of [Words], [Aliases] or [Endings] says.
type Word struct {
	analyze.Term
	// Spelling is the form with its accents.
	Spelling string
	// Language is that in which it was stemmed.
	Language analyze.Language
	// Part tells that it stands as a part of an identifier.
	Part bool
}

func (w Word) key() string {
	if w.Spelling != w.Form {
		return Words.key(w.Stem, w.Form+spellingMark+w.Spelling+w.marks())
	}
	return Words.key(w.Stem, w.Form+w.marks())
}

func (w Word) endingKey() string { return Endings.key(backwards(w.Stem), w.marks()) }

func (w Word) aliasKey() string { return Aliases.key(w.Form, w.Stem+w.marks()) }

func (w Word) marks() (marks string) {
	if w.Language != analyze.English {
		marks = languageMark + string(w.Language)
	}
	if w.Part {
		marks += partMark
	}
	return marks
}

// Split returns the head and tail of the list's key.
func (l *List) Split() (head, tail string) {
	head, tail, _ = strings.Cut(l.key[1:], "\x00")
	return head, tail
}

// Word reads the key of a list of [Words], [Aliases] or [Endings].
func (l *List) Word() (w Word) {
	var language string
	w.Stem, w.Form = l.Split()
	w.Form, w.Part = strings.CutSuffix(w.Form, partMark)
	w.Form, language, _ = strings.Cut(w.Form, languageMark)
	w.Form, w.Spelling, _ = strings.Cut(w.Form, spellingMark)
	if kind := Kind(l.key[:1]); kind == Aliases {
		w.Stem, w.Form = w.Form, w.Stem
	} else if kind == Endings {
		w.Stem = backwards(w.Stem)
	}
	w.Spelling, w.Language = cmp.Or(w.Spelling, w.Form), cmp.Or(analyze.Language(language), analyze.English)
	return w
}
