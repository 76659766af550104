package analyze

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxJoinedBytes is the length past which words with hyphens are a slug or a sentence, which nobody closes up.
	maxJoinedBytes = 32
	// leastJoinedDigits tells telephone and part numbers from ranges such as 10-20.
	leastJoinedDigits = 7
)

// grouped is a number with separators, as in 1,000 and 1'000. India also has groups of two digits.
const grouped = `[1-9]\d{0,2}(?:[,'’]\d{2,3})*[,'’]\d{3}`

var (
	beginsGrouped = regexp.MustCompile(`^` + grouped)
	// closable is that, a number with several dots for separators, or initials.
	closable = regexp.MustCompile(`^(?:` + grouped + `|[1-9]\d{0,2}(?:\.\d{3}){2,}|\pL(?:\.\pL)+)$`)
	// dottedThousands is a fraction in English, and a whole number in most other languages.
	dottedThousands = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
)

// closesUp tells whether a folded token means the same without its signs.
func closesUp(form string, language Language) bool {
	if !strings.ContainsAny(form, "-,.'") {
		return false
	}
	return strings.Contains(form, "-") || closable.MatchString(form) && !spellsCommonWord(form) ||
		language != English && dottedThousands.MatchString(form)
}

// spellsCommonWord tells the initials that, closed up, would find nearly every English page.
func spellsCommonWord(initials string) bool {
	switch strings.ReplaceAll(initials, ".", "") {
	case "am", "an", "as", "at", "be", "by", "do", "go", "he", "if", "in", "is", "it", "me", "my", "no", "of", "on", "or",
		"so", "to", "up", "us", "we":
		return true
	}
	return false
}

func dropSign(r rune) rune {
	if classOf(r) == separator {
		return -1
	}
	return r
}

// mayJoin tells, from the byte after a word, whether [joinedFrom] is worth calling.
func mayJoin(c byte) bool { return c == '-' || c == ',' || c == '\'' || c >= utf8.RuneSelf }

// joinedFrom returns the end of the words that hyphens or the separators of a number join to w, and whether they make a
// [Joined] token.
func joinedFrom(text string, w word) (end int, isToken bool) {
	end = hyphenatedEnd(text, w.end)
	if end > w.end {
		words := text[w.start:end]
		return end, len(words) <= maxJoinedBytes &&
			(strings.ContainsFunc(words, unicode.IsLetter) || len(strings.Map(dropSign, words)) >= leastJoinedDigits)
	}
	if isDigit(text[w.start]) {
		end = w.start + len(beginsGrouped.FindString(Clip(text[w.start:], maxJoinedBytes)))
	}
	return end, end > w.end && wordEnd(text, end) == end
}

// hyphenatedEnd returns the end of the words that hyphens join to the one that ends at offset i.
func hyphenatedEnd(text string, i int) int {
	for {
		r, size := utf8.DecodeRuneInString(text[i:])
		if r != '-' && r != '\u2010' && r != '\u2011' {
			return i
		}
		if kind, _ := classAt(text, i+size); kind != letter {
			return i
		}
		i = wordEnd(text, i+size)
	}
}
