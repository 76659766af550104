package analyze

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxRemembered bounds an Analyzer's memory at a few megabytes.
	maxRemembered = 1 << 16
	// maxWordBytes is the length past which a word is not stemmed or divided.
	maxWordBytes = 64
	// maxCodeBytes is the length past which a word with digits is a hash or a key, and is not divided at them.
	maxCodeBytes = 20
	// maxTokenBytes is how much of a token counts.
	maxTokenBytes = 128
)

// Term is what a token means for search. Both parts are folded, and are empty only for a few rare signs.
type Term struct {
	// Form is the token itself, and Stem is what its other forms share.
	Form, Stem string
}

// TermOf returns the term of a token's text.
func TermOf(token string, language Language) Term {
	token = Clip(token, maxTokenBytes)
	if symbol := symbolOf(token); symbol != "" {
		return Term{symbol, symbol}
	}
	form := Fold(token)
	if closesUp(form, language) {
		token = strings.Map(dropSign, token)
		return Term{form, stemOf(token, Fold(token), language)}
	}
	return Term{form, stemOf(token, form, language)}
}

// stemOf takes a token and its folded form, which is also the stem of all but a plain word.
func stemOf(token, form string, language Language) string {
	if len(token) > maxWordBytes || strings.ContainsFunc(form, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M) }) {
		return form
	}
	word := form
	if language != English && !isASCII(token) {
		// The endings of these languages have accents.
		word = Spelling(token)
	}
	return cmp.Or(Fold(language.stem(word)), form)
}

// Spelling returns a token as it is shown to people: in lower case, with its accents.
func Spelling(token string) string {
	token = Clip(token, maxTokenBytes)
	if !isASCII(token) {
		token = norm.NFKC.String(strings.Map(dropFormat, token))
	}
	return strings.ToLower(token)
}

// Clip cuts a text to at most size bytes, between characters.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for least := max(size-utf8.UTFMax+1, 0); size > least && !utf8.RuneStart(text[size]); {
		size--
	}
	return text[:size]
}

func dropFormat(r rune) rune {
	if unicode.Is(unicode.Cf, r) {
		return -1
	}
	return r
}

// Analyzer remembers the terms of the tokens it has seen. The zero value is ready; it is not safe for concurrent use.
type Analyzer struct {
	terms map[spelling]Term
}

type spelling struct {
	token    string
	language Language
}

// Term returns what [TermOf] does.
func (a *Analyzer) Term(token string, language Language) Term {
	if len(token) > maxWordBytes {
		return TermOf(token, language)
	}
	if term, ok := a.terms[spelling{token, language}]; ok {
		return term
	}
	if a.terms == nil || len(a.terms) >= maxRemembered {
		a.terms = make(map[spelling]Term)
	}
	token = strings.Clone(token) // a slice of the text would keep all of it alive
	term := TermOf(token, language)
	a.terms[spelling{token, language}] = term
	return term
}
