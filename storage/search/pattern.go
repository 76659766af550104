package search

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rendex/rendex/storage/analyze"
)

// step is one token of a query, as it was typed.
type step struct {
	token  string
	prefix bool
	// character marks one of a script without spaces, which is found as the beginning of a pair.
	character bool
	place     placeInWord
	// gap is its distance from the step before, in words. If loose, it may also be a part of the same word.
	gap   int
	loose bool
}

// pattern is steps that must follow each other in a document.
type pattern struct {
	steps []step
	// weight is what a match counts for.
	weight float32
	// fallback is tried only in the documents that the patterns before it did not match.
	fallback bool
	// respelled is another way to write what was typed, which quotes turn off.
	respelled bool
}

// droppable matches what a page may not have before the rest: the v of a version, or an elided article as in l'école.
var droppable = regexp.MustCompile(`^(?i)(?:v(\d+\.\d.*)|(?:[cdjlmnst]|qu|un|all|dall|dell|nell|sull)['’](\pL\pL.*))$`)

// patternsOf returns the ways in which a document may have a text: as typed; for an identifier, by its parts; and
// respelled. It returns none for a text without words.
func patternsOf(text string, prefix bool) []pattern {
	patterns := typedPatterns(text)
	if len(patterns) > 0 && !prefix {
		return append(patterns, respellings(text)...)
	}
	for _, p := range patterns {
		// A single letter begins too many words.
		last := &p.steps[len(p.steps)-1]
		last.prefix = utf8.RuneCountInString(last.token) > 1 && analyze.Fold(last.token) != ""
	}
	return patterns
}

func typedPatterns(text string) []pattern {
	tokens := slices.DeleteFunc(slices.Collect(analyze.Tokens(text)), func(t analyze.Token) bool { return t.Kind == analyze.Joined })
	if len(tokens) == 0 {
		return nil
	}
	words := pattern{steps: stepsOf(text, tokens, false), weight: 1}
	patterns := []pattern{words}
	first := tokens[0]
	isIdentifier := first.Kind == analyze.Whole && first.End >= tokens[len(tokens)-1].End
	if whole := text[first.Start:first.End]; isIdentifier && whole != words.steps[0].token {
		words.weight, words.fallback = partWeight, true
		patterns = []pattern{{steps: []step{{token: whole}}, weight: 1}, words}
	}
	// A4 does not stand for "a 4", which is slow to find too.
	isInitial := len(text) > 1 && unicode.IsLetter(rune(text[0])) && unicode.IsDigit(rune(text[1]))
	if !isInitial && slices.ContainsFunc(tokens, func(t analyze.Token) bool { return t.Kind == analyze.Hump }) {
		patterns = append(patterns, pattern{steps: stepsOf(text, tokens, true), weight: partWeight, fallback: true})
	}
	return patterns
}

// respellings returns the patterns for a text that has words: closed up, in a compound, or without its beginning.
func respellings(text string) (patterns []pattern) {
	add := func(weight float32, steps ...step) {
		patterns = append(patterns, pattern{steps: steps, weight: weight, fallback: true, respelled: true})
	}
	tokens := slices.Collect(analyze.Tokens(text))
	switch first := tokens[0]; {
	case first.Kind == analyze.Joined && first.End >= tokens[len(tokens)-1].End:
		add(1, step{token: text[first.Start:first.End]}) // its stem finds the one word, as another form
	case first.Kind == analyze.Word && len(tokens) == 1:
		add(partWeight, step{token: text[first.Start:first.End], place: eitherEnd})
		add(partWeight, step{token: text[first.Start:first.End], place: middle})
	}
	if rest := droppable.ReplaceAllString(text, "$1$2"); rest != text {
		for _, p := range typedPatterns(rest) {
			add(otherFormWeight*p.weight, p.steps...)
		}
	}
	return patterns
}

// stepsOf returns a step for each word, or with humps, for each part of those in camel case or with digits.
func stepsOf(text string, tokens []analyze.Token, humps bool) (steps []step) {
	position := 0
	for i, token := range tokens {
		s := step{token: text[token.Start:token.End], gap: token.Position - position}
		var before, after analyze.Token
		if i > 0 {
			before = tokens[i-1]
		}
		if i+1 < len(tokens) {
			after = tokens[i+1]
		}
		switch token.Kind {
		case analyze.Whole, analyze.Joined:
			continue
		case analyze.Word, analyze.Piece:
			if humps && after.Kind == analyze.Hump {
				continue
			}
			// The signs of C++ and C# make another word.
			if before.Kind == analyze.Whole && before.Start == token.Start {
				if whole := text[before.Start:before.End]; strings.TrimRight(whole, "+#") == s.token {
					s.token = whole
				}
			}
		case analyze.Hump:
			if !humps {
				continue
			}
			if s.gap == 0 {
				s.gap, s.loose = 1, true
			}
		case analyze.Tail:
			// In the document the run may go on, and so have a pair here. After a pair the tail adds nothing.
			s.character = true
			if before.Kind == analyze.Pair {
				continue
			}
		case analyze.Pair, analyze.Symbol:
		}
		steps, position = append(steps, s), token.Position
	}
	return steps
}

// splitTerms divides what was typed without spaces into what must stand together. Signs such as those of full-text and
// /usr/bin join words; others, such as commas and brackets, part them, as a change of script does.
func splitTerms(query string, typed Range) (terms []Range) {
	var previous analyze.Token
	for token := range analyze.Tokens(typed.of(query)) {
		next := Range{typed.Start + token.Start, typed.Start + token.End}
		if n := len(terms); n > 0 && (next.Start < terms[n-1].End || joins(previous, query[terms[n-1].End:next.Start], token)) {
			terms[n-1] = Range{min(terms[n-1].Start, next.Start), max(terms[n-1].End, next.End)}
		} else {
			terms = append(terms, next)
		}
		previous = token
	}
	return terms
}

// joins tells whether two tokens, with some signs between them, are of one term. A flag is two symbols.
func joins(left analyze.Token, signs string, right analyze.Token) bool {
	unspaced := func(t analyze.Token) bool { return t.Kind == analyze.Pair || t.Kind == analyze.Tail }
	return !unspaced(left) && !unspaced(right) && (left.Kind == analyze.Symbol) == (right.Kind == analyze.Symbol) &&
		strings.Trim(signs, "-\u2010\u2011_./\\:'’@+#&") == ""
}
