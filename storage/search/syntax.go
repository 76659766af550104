package search

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// What a query has beyond these is ignored, which bounds the work that it can ask for.
const (
	maxQueryBytes = 4096
	maxWords      = 64
	maxPrefixes   = 4
)

// item is one thing typed between spaces, or in quotes.
type item struct {
	// whole is where it stands in the query, without its sign. value is the same without its field, quotes and star.
	whole, value Range
	// field is what stands before a colon, in lower case. It may name no field.
	field                              string
	quoted, excluded, required, prefix bool
}

// readItems divides a query. A quote that is never closed runs to the end.
func readItems(query string) (items []item) {
	for rest := query; ; {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		if rest == "" {
			return items
		}
		var it item
		// A sign before anything else is text, as in --verbose and -1.
		if next, _ := utf8.DecodeRuneInString(rest[1:]); unicode.IsLetter(next) || isQuote(next) {
			it.excluded, it.required = rest[0] == '-', rest[0] == '+'
			if it.excluded || it.required {
				rest = rest[1:]
			}
		}
		it.whole.Start = len(query) - len(rest)
		if name := fieldName(rest); name != "" {
			it.field, rest = strings.ToLower(name), rest[len(name)+1:]
		}
		if first, size := utf8.DecodeRuneInString(rest); isQuote(first) {
			it.quoted, rest = true, rest[size:]
		}
		value := rest[:valueEnd(rest, it.quoted)]
		start := len(query) - len(rest)
		rest = rest[len(value):]
		if it.quoted {
			_, size := utf8.DecodeRuneInString(rest)
			rest = rest[size:]
		}
		it.whole.End = len(query) - len(rest)
		value, it.prefix = strings.CutSuffix(value, "*")
		it.value = Range{start, start + len(value)}
		items = append(items, it)
	}
}

// valueEnd returns the offset of the quote or, outside quotes, the space that ends the value with which a text begins.
// A quote after a digit opens no phrase: it stands for inches.
func valueEnd(text string, quoted bool) int {
	var previous rune
	for i, r := range text {
		if quoted && isQuote(r) || !quoted && (unicode.IsSpace(r) || isQuote(r) && !unicode.IsDigit(previous)) {
			return i
		}
		previous = r
	}
	return len(text)
}

// fieldName returns the name with which a text begins, if a colon and a value follow it.
func fieldName(text string) string {
	end := strings.IndexFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	})
	if end <= 0 || text[end] != ':' {
		return ""
	}
	if next, size := utf8.DecodeRuneInString(text[end+1:]); size == 0 || next == ':' || unicode.IsSpace(next) {
		return ""
	}
	return text[:end]
}

// isQuote includes what phones and word processors make of a typed quote.
func isQuote(r rune) bool { return strings.ContainsRune(`"“”„«»＂`, r) }

func (r Range) of(text string) string { return text[r.Start:r.End] }
