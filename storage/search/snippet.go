package search

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/analyze"
)

// Lengths in bytes.
const (
	snippetLength = 240
	// leadLength is the context shown before the first match.
	leadLength = 60
	// wordLength is how far a cut moves to avoid splitting a word.
	wordLength = 24
)

const ellipsis = "…"

// occurrence is a place where a phrase of the query stands.
type occurrence struct {
	Range
	phrase int
}

// snippet returns the passage that shows the most of the query, and the matches in it. A document that matched by its
// title alone shows its description, or else its beginning.
func snippet(analyzer *analyze.Analyzer, content storage.Content, phrases []storage.Phrase) (string, []Range) {
	text := content.Text
	matches := bestPassage(analyzer, text, phrases)
	if len(matches) == 0 && content.Description != "" {
		text = content.Description
		matches = bestPassage(analyzer, text, phrases)
	}
	cut := window(text, matches)

	var before, after string
	if cut.Start > 0 && text[cut.Start-1] != '\n' {
		before = ellipsis
	}
	if cut.End < len(text) {
		after = ellipsis
	}
	shift := len(before) - cut.Start
	highlights := []Range{}
	for _, match := range matches {
		if match.Start >= cut.End {
			break
		}
		next := Range{match.Start + shift, min(match.End, cut.End) + shift}
		if last := len(highlights) - 1; last >= 0 && next.Start <= highlights[last].End {
			highlights[last].End = max(highlights[last].End, next.End)
		} else {
			highlights = append(highlights, next)
		}
	}
	return before + strings.ReplaceAll(text[cut.Start:cut.End], "\n", " ") + after, highlights
}

// bestPassage returns the matches, in order, of the first passage that holds the most distinct phrases.
func bestPassage(analyzer *analyze.Analyzer, text string, phrases []storage.Phrase) []occurrence {
	var best, passage []occurrence
	var recent []analyze.Token
	bestCount := 0
	for token := range analyzer.Tokens(text) {
		if bestCount == len(phrases) && token.Start > best[0].Start+snippetLength {
			break
		}
		if len(recent) == 2*maxTerms {
			recent = slices.Delete(recent, 0, maxTerms)
		}
		recent = append(recent, token)
		for i, phrase := range phrases {
			place, ok := endsWith(text, recent, phrase)
			if !ok {
				continue
			}
			match := occurrence{place, i}
			passage = append(slices.DeleteFunc(passage, func(o occurrence) bool {
				return match.End-o.Start > snippetLength-leadLength
			}), match)
			if count := countPhrases(passage); count > bestCount {
				best, bestCount = slices.Clone(passage), count
			} else if match.Start < best[0].Start+snippetLength {
				best = append(best, match)
			}
		}
	}
	slices.SortFunc(best, func(a, b occurrence) int { return cmp.Compare(a.Start, b.Start) })
	return best
}

// endsWith tells whether the last tokens are the phrase, and where in text it stands.
func endsWith(text string, tokens []analyze.Token, phrase storage.Phrase) (Range, bool) {
	if len(tokens) < len(phrase.Terms) {
		return Range{}, false
	}
	tokens = tokens[len(tokens)-len(phrase.Terms):]
	last := len(tokens) - 1
	place := Range{tokens[0].Start, tokens[last].End}
	for i, term := range phrase.Terms {
		if tokens[i].Term == term {
			continue
		}
		if i < last || !phrase.Prefix || !strings.HasPrefix(tokens[i].Term, term) {
			return Range{}, false
		}
		if strings.HasPrefix(text[tokens[i].Start:], term) {
			place.End = tokens[i].Start + len(term)
		}
	}
	return place, true
}

func countPhrases(passage []occurrence) int {
	var seen uint64 // a query has at most maxTerms phrases
	for _, o := range passage {
		seen |= 1 << o.phrase
	}
	return bits.OnesCount64(seen)
}

// window chooses the part of text to show. It begins with the line of the first match if that is near, and it is cut
// between words if there is a space to cut at.
func window(text string, matches []occurrence) Range {
	var first Range
	if len(matches) > 0 {
		first = matches[0].Range
	}
	start := runeStart(text, max(first.Start-leadLength, 0))
	lead := text[start:first.Start]
	if i := strings.LastIndexByte(lead, '\n'); i >= 0 {
		start += i + 1
	} else if i := strings.IndexByte(lead, ' '); start > 0 && i >= 0 && i < wordLength {
		start += i + 1
	}

	end := start + snippetLength
	if end >= len(text) {
		return Range{start, len(text)}
	}
	end = runeStart(text, end)
	if i := strings.LastIndexFunc(text[end-wordLength:end], unicode.IsSpace); i >= 0 {
		end += i - wordLength
	}
	return Range{start, end}
}

// runeStart moves an offset back to the first byte of its character.
func runeStart(text string, i int) int {
	for limit := max(i-utf8.UTFMax, 0); i > limit && !utf8.RuneStart(text[i]); {
		i--
	}
	return i
}
