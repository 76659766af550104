package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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

// bestPassage returns the match that begins the first passage that holds the most of a query, by rarity. One that begins in
// a heading or a defined term counts for more, by the share of it that matches.
func bestPassage(matches []occurrence, clauses []*clause, outline outline) (best Range) {
	var bestScore float32
	for i, first := range matches {
		var mark Range
		if before := outline.upTo(first.Start); len(before) > 0 {
			mark = before[len(before)-1].Range
		}
		var score float32
		var seen uint64 // a query has at most maxWords clauses
		for j, match := range matches[i:] {
			if j > 0 && match.End-first.Start > snippetLength-leadLength {
				break
			}
			if seen&(1<<match.clause) != 0 {
				continue
			}
			seen |= 1 << match.clause
			score += clauses[match.clause].rarity
			if match.Start < mark.End {
				score += clauses[match.clause].rarity * (1 + float32(match.End-match.Start)/float32(mark.End-mark.Start)) / 2
			}
		}
		if score > bestScore {
			best, bestScore = first.Range, score
		}
	}
	return best
}

// pastTitle moves a snippet from a first line that only repeats the title to the second, unless that loses every match.
func pastTitle(text, title string, first Range, matches []occurrence) Range {
	line, rest, _ := strings.Cut(text, "\n")
	second := len(line) + 1
	isShown := func(o occurrence) bool { return o.Start >= second && o.End < second+snippetLength-wordLength }
	if first.Start < second && rest != "" && strings.Contains(title, line) && (len(matches) == 0 || slices.ContainsFunc(matches, isShown)) {
		return Range{second, second}
	}
	return first
}

// snippet returns the part of a text around one match, as one line, and all the matches in it.
func snippet(text string, first Range, matches []occurrence) (string, []Range) {
	cut := window(text, first)
	cut.End = cut.Start + len(strings.TrimRight(cut.of(text), "\n"))
	var before, after string
	if cut.Start > 0 && text[cut.Start-1] != '\n' {
		before = ellipsis
	}
	if cut.End < len(text) {
		after = ellipsis
	}
	line, ranges := oneLine(before+cut.of(text), highlights(matches, cut, len(before)))
	return line + after, ranges
}

// oneLine joins the lines of a text, and moves some ranges with them. A line that no sign ends, such as a heading or a
// row, is kept from running into the next.
func oneLine(text string, ranges []Range) (string, []Range) {
	var joined strings.Builder
	moved, offset := slices.Clone(ranges), 0
	for line := range strings.Lines(text) {
		offset += len(line)
		words, goesOn := strings.CutSuffix(line, "\n")
		if last, _ := utf8.DecodeLastRuneInString(words); goesOn && words != "" {
			words += " "
			if !unicode.Is(unicode.Terminal_Punctuation, last) {
				words += "· "
			}
		}
		joined.WriteString(words)
		for i, r := range ranges {
			if r.Start >= offset {
				moved[i].Start += len(words) - len(line)
			}
			if r.End >= offset && goesOn {
				moved[i].End += len(words) - len(line)
			}
		}
	}
	return joined.String(), moved
}

// highlights returns the matches within a cut, joined where they touch, for a text in which the cut begins at an offset.
func highlights(matches []occurrence, cut Range, offset int) []Range {
	shift, ranges := offset-cut.Start, []Range{}
	for _, match := range matches {
		if match.Start >= cut.End {
			break
		}
		if match.End <= cut.Start {
			continue
		}
		next := Range{max(match.Start, cut.Start) + shift, min(match.End, cut.End) + shift}
		if last := len(ranges) - 1; last >= 0 && next.Start <= ranges[last].End {
			ranges[last].End = max(ranges[last].End, next.End)
		} else {
			ranges = append(ranges, next)
		}
	}
	return ranges
}

// window chooses the part of text to show. It begins with the line of the first match if that is near, and it is cut
// between words if there is a space to cut at.
func window(text string, first Range) Range {
	start := len(analyze.Clip(text, max(first.Start-leadLength, 0)))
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
	end = len(analyze.Clip(text, end))
	if i := strings.LastIndexFunc(text[end-wordLength:end], unicode.IsSpace); i >= 0 {
		end += i - wordLength
	}
	return Range{start, end}
}
