package analyze_test

import (
	"flag"
	"fmt"
	"regexp"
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

// A change to any of these terms needs a new analyze.Version.
func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"Running runners RUN":       "run runner run",
		"Café CAFE cafe\u0301":      "cafe cafe cafe",
		"Straße Łódź Ærø İstanbul":  "strass lodz aero istanbul",
		"ΟΔΌΣ οδος Ёлка":            "οδοσ οδοσ елка",
		"pg_dump -Fc v1.2, C++":     "pg dump fc v1 2 c",
		"the user’s USER'S o'shea":  "the user user o shea",
		"hy\u00adphen ﬁle ＡＢＣ１":     "hyphen file abc1",
		"東京都に":                      "東京 京都 都に に",
		"iPhone手机 好":                "iphon 手机 机 好",
		"ｶﾞｰﾄﾞ ガード":                 "ガー ード ド ガー ード ド",
		"한국어":                       "한국 국어 어",
		"किताब":                     "किताब",
		"שָׁלוֹם كَتَب":             "שלום كتب",
		"a\x00b\xffc 🙂 \u0301 \"*^": "a b c",
		"":                          "",
	} {
		var analyzer analyze.Analyzer
		if got := strings.TrimSpace(analyzer.Terms(text)); got != want {
			t.Errorf("Terms(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestTokensAreWellFormed(t *testing.T) {
	plain := regexp.MustCompile(`^([a-z0-9]|[^\x00-\x7f])+$`)
	var warm analyze.Analyzer
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		tokens := slices.Collect(warm.Tokens(text))
		previous := -1
		for _, token := range tokens {
			if token.Start <= previous || token.End <= token.Start || token.End > len(text) || !plain.MatchString(token.Term) {
				t.Fatalf("bad token %+v", token)
			}
			previous = token.Start
		}
		if cold := slices.Collect(new(analyze.Analyzer).Tokens(text)); !slices.Equal(cold, tokens) {
			t.Fatalf("remembered terms %v differ from fresh ones %v", tokens, cold)
		}
	})
}

func TestCaseAndCompositionDoNotMatter(t *testing.T) {
	var analyzer analyze.Analyzer
	letters := rapid.RuneFrom([]rune(" aesingéÉñüßøØłσςΣάйЁがパ"), unicode.Hiragana)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(letters).Draw(t, "text")
		for _, variant := range []string{strings.ToUpper(text), norm.NFD.String(text)} {
			if got, want := analyzer.Terms(variant), analyzer.Terms(text); got != want {
				t.Fatalf("%q gives %q, but %q gives %q", variant, got, text, want)
			}
		}
	})
}

func BenchmarkTerms(b *testing.B) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "The planner estimates how many rows each of %d conditions returns. ", i)
	}
	var analyzer analyze.Analyzer
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		analyzer.Terms(text.String())
	}
}
