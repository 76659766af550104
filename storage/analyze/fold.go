package analyze

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold removes the differences of case, width and accent. Of what is neither a letter nor a digit, it keeps only ASCII.
func Fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	var folded strings.Builder
	for _, r := range cases.Fold().String(norm.NFKD.String(text)) {
		if plain := inASCII(r); plain != "" {
			folded.WriteString(plain)
		} else if r <= unicode.MaxASCII || unicode.In(r, unicode.L, unicode.N, unicode.M) && !isAccent(r) {
			folded.WriteRune(r)
		}
	}
	return norm.NFC.String(folded.String())
}

// Wording returns the folded words of text, with one space between each two. Texts that differ only in their signs
// and emoji, such as "format()" and "Format", have one wording.
func Wording(text string) string {
	var wording strings.Builder
	wording.Grow(len(text))
	for start, end := range Words(text) {
		if symbolOf(text[start:end]) != "" {
			continue
		}
		if wording.Len() > 0 {
			wording.WriteByte(' ')
		}
		wording.WriteString(text[start:end])
	}
	return Fold(wording.String())
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] > unicode.MaxASCII {
			return false
		}
	}
	return true
}

// isAccent tells the marks that people leave out when they type from those that make another letter, as the vowel
// signs of Indic scripts and the voicing marks of kana do.
func isAccent(r rune) bool {
	return unicode.Is(unicode.Mn, r) &&
		(r <= '\u036f' || unicode.In(r, unicode.Hebrew, unicode.Variation_Selector) || '\u064b' <= r && r <= '\u065f')
}

// inASCII spells the Latin letters that Unicode does not decompose, and the signs that stand inside a token.
func inASCII(r rune) string {
	switch r {
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'đ', 'ð':
		return "d"
	case 'ł':
		return "l"
	case 'ı':
		return "i"
	case '\u2010':
		return "-"
	case '’':
		return "'"
	case '⁄': // from a fraction such as ½
		return "/"
	}
	return ""
}
