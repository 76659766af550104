package analyze

import (
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxRemembered bounds an Analyzer's memory at a few megabytes.
	maxRemembered = 1 << 16
	// maxWordBytes is the length past which a word is neither stemmed nor remembered.
	maxWordBytes = 64
)

// term returns the folded stem of one word or pair.
func (a *Analyzer) term(word string) string {
	if term, ok := a.terms[word]; ok {
		return term
	}
	if len(word) > maxWordBytes {
		return stem(fold(word))
	}
	if a.terms == nil || len(a.terms) >= maxRemembered {
		a.terms = make(map[string]string)
	}
	word = strings.Clone(word) // a slice of the text would keep all of it alive
	term := stem(fold(word))
	a.terms[word] = term
	return term
}

func stem(word string) string {
	if len(word) > maxWordBytes || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// fold removes the differences of case, width and accent.
func fold(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII }) {
		return strings.ToLower(word)
	}
	var folded strings.Builder
	for _, r := range cases.Fold().String(norm.NFKD.String(word)) {
		if plain := plainLetters(r); plain != "" {
			folded.WriteString(plain)
		} else if unicode.In(r, unicode.L, unicode.N, unicode.M) && !isAccent(r) {
			folded.WriteRune(r)
		}
	}
	return norm.NFC.String(folded.String())
}

// isAccent tells the marks that people leave out when they type from those that make another letter, as the vowel
// signs of Indic scripts and the voicing marks of kana do.
func isAccent(r rune) bool {
	return unicode.Is(unicode.Mn, r) &&
		(r <= '\u036f' || unicode.In(r, unicode.Hebrew, unicode.Variation_Selector) || '\u064b' <= r && r <= '\u065f')
}

// plainLetters spells the Latin letters that Unicode does not decompose.
func plainLetters(r rune) string {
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
	}
	return ""
}
