package analyze_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/rendex/rendex/storage/analyze"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func stems(text, language string) string {
	var analyzer analyze.Analyzer
	var stems []string
	for token := range analyze.Tokens(text) {
		stems = append(stems, analyzer.Term(text[token.Start:token.End], analyze.LanguageOf(language)).Stem)
	}
	return strings.Join(stems, " ")
}

// A change to any of these terms needs a new analyze.Version.
func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"Running runners RUN":       "run runner run",
		"Café CAFE cafe\u0301":      "cafe cafe cafe",
		"Straße Łódź Ærø İstanbul":  "strass lodz aero istanbul",
		"ΟΔΌΣ οδος Ёлка":            "οδοσ οδοσ елка",
		"pg_dump -Fc v1.2, end.":    "pg_dump pg dump fc v1.2 v1 v 1 2 end",
		"C++ C#, C++11 page#top":    "c++ c c# c c++ c 11 page top",
		"os.get_fileName":           "os.get_filename os get_filename get filenam file name",
		"std::vector __init__":      "std::vector std vector __init__ init",
		"HTTPServer URLs utf8Text":  "httpserver http server url utf8text utf 8 text",
		"the user’s USER'S o'shea":  "the user user o shea",
		"hy\u00adphen ﬁle ＡＢＣ１":     "hyphen file abc1",
		"東京都に":                      "東京 京都 都に に",
		"Mac手机 好":                   "mac 手机 机 好",
		"ｶﾞｰﾄﾞ ガード":                 "ガー ード ド ガー ード ド",
		"한국어":                       "한국 국어 어",
		"किताब":                     "किताब",
		"שָׁלוֹם كَتَب":             "שלום كتب",
		"a\x00b\xffc 🙂 \u0301 \"*^": "a b c 🙂",
		"e-mails 10-20 a--b":        "email e mail 10 20 a b",
		"1,000.5 1.000 U.K.":        "1000 1 000.5 000 5 1.000 1 000 uk u k",
		"(.NET) a .5 b.":            ".net net a 5 b",
		"👍🏽❤️ © → ½":                "👍 ❤ 1/2",
		"":                          "",
	} {
		if got := stems(text, ""); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestEachLanguageJoinsItsOwnForms(t *testing.T) {
	for language, forms := range map[string]string{
		"de-AT": "Häuser Haus", "FR": "développées développer", "es": "cantábamos cantar", "ru": "книга книгами",
		"it": "ragazzo ragazze", "nl": "boeken boek", "pt_BR": "meninas menino", "nb": "bilene bil", "sv": "flickorna flicka",
	} {
		if got := strings.Fields(stems(forms, language)); got[0] != got[1] {
			t.Errorf("%s: %q gives %q", language, forms, got)
		}
		if got := strings.Fields(stems(forms, "en")); got[0] == got[1] {
			t.Errorf("English also joins %q", forms)
		}
	}
}

func TestTokensStandAtTheirWords(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", "Bc", "DE", "1", "_", ".", "::", "+", "#", "'s", " ", "-", ",", "000", "🙂", "東", "é", "\u0301", "\xff",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.OneOf(pieces, pieces, rapid.StringN(1, 1, -1))).Draw(t, "text"), "")
		var words [][2]int
		for start, end := range analyze.Words(text) {
			words = append(words, [2]int{start, end})
		}
		var positions []int
		for token := range analyze.Tokens(text) {
			if word := words[token.Position]; token.Start >= word[1] || token.End <= word[0] || token.End > len(text) {
				t.Fatalf("%+v is not at the word %v of %q", token, word, text)
			}
			if term := analyze.TermOf(text[token.Start:token.End], "fr"); strings.ContainsAny(term.Form+term.Stem, "\x00\x01") {
				t.Fatalf("%+v gives %q", token, term)
			}
			positions = append(positions, token.Position)
		}
		if !slices.IsSorted(positions) || len(slices.Compact(positions)) != len(words) {
			t.Fatalf("%q has %d words, and tokens at %v", text, len(words), positions)
		}
	})
}

func TestCaseAndCompositionDoNotMatter(t *testing.T) {
	letters := rapid.RuneFrom([]rune(" aesingéñüßøłσςάйёがパ"), unicode.Hiragana)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(letters).Draw(t, "text")
		for _, variant := range []string{strings.ToUpper(strings.ReplaceAll(text, "ß", "ss")), norm.NFD.String(text)} {
			if got, want := stems(variant, "en"), stems(text, "en"); got != want {
				t.Fatalf("%q gives %q, but %q gives %q", variant, got, text, want)
			}
		}
	})
}

func BenchmarkTokens(b *testing.B) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "The planner estimates how many rows each of %d conditions returns. ", i)
	}
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		for range analyze.Tokens(text.String()) {
		}
	}
}
