package search

import (
	"slices"
	"strings"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/analyze"
)

// maxTerms bounds the work that one query can ask for.
const maxTerms = 64

// parse returns the distinct phrases of a query. A quote that is never closed runs to the end.
func parse(analyzer *analyze.Analyzer, text string) []storage.Phrase {
	var phrases []storage.Phrase
	room := maxTerms
	add := func(words string) {
		phrase := phraseOf(analyzer, words, room)
		room -= len(phrase.Terms)
		same := func(p storage.Phrase) bool { return p.Prefix == phrase.Prefix && slices.Equal(p.Terms, phrase.Terms) }
		if len(phrase.Terms) > 0 && !slices.ContainsFunc(phrases, same) {
			phrases = append(phrases, phrase)
		}
	}
	quoted := false
	for part := range strings.SplitSeq(strings.Map(straightenQuote, text), `"`) {
		if quoted {
			add(part)
		} else {
			for word := range strings.FieldsSeq(part) {
				add(word)
			}
		}
		quoted = !quoted
	}
	return phrases
}

// straightenQuote undoes what phones and word processors do to a typed quote.
func straightenQuote(r rune) rune {
	if r == '“' || r == '”' || r == '„' {
		return '"'
	}
	return r
}

func phraseOf(analyzer *analyze.Analyzer, words string, limit int) storage.Phrase {
	var phrase storage.Phrase
	var last, beforeLast analyze.Token
	for token := range analyzer.Tokens(words) {
		if len(phrase.Terms) == limit {
			break
		}
		phrase.Terms = append(phrase.Terms, token.Term)
		beforeLast, last = last, token
	}
	// In the document the run may go on, and so have a pair where the query has its tail. After a pair the tail adds
	// nothing; by itself it is the beginning of a term.
	if last.Tail && beforeLast.End == last.End {
		phrase.Terms = phrase.Terms[:len(phrase.Terms)-1]
	} else {
		phrase.Prefix = last.Tail
	}
	return phrase
}
