package search

import (
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/analyze"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// library returns a searcher whose documents have names for URLs.
func library(t *testing.T) *Searcher {
	db := must(storage.OpenOrCreate(t.Context(), filepath.Join(t.TempDir(), "index.db")))
	t.Cleanup(func() { db.Close() })
	for source, documents := range map[string]map[string]storage.Content{
		"docs": {
			"title":   {Title: "Vacuum", Text: "Reclaims the storage of dead rows."},
			"heading": {Title: "Upkeep", Text: "Vacuum\nDo this every night.", Headings: []storage.Heading{{Text: "Vacuum"}}},
			"body":    {Title: "Tuning", Text: "Rows are dead until a vacuum runs."},
			"tools":   {Title: "Tools", Text: "Call pg_dump AND wait. Written in C++ at a café.", Description: "Backups."},
			"tokyo":   {Title: "天気", Text: "明日の東京都は晴れ"},
			"kyoto":   {Title: "旅行", Text: "京都の東にある寺"},
		},
		"blog": {"post": {Title: "News", Text: "We dump old rows with pg."}},
	} {
		run := must(db.BeginRun(t.Context(), source, nil))
		for name, content := range documents {
			target := storage.Target{URL: name, Role: storage.RolePage}
			must(run.Commit(t.Context(), storage.Batch{
				Starts: []storage.Target{target},
				Visits: []storage.Visit{{Target: target, Outcome: storage.Indexed, Content: &content}},
			}))
		}
		run.Close()
	}
	return New(db)
}

func names(response Response) (urls []string) {
	for _, result := range response.Results {
		urls = append(urls, result.URL)
	}
	return urls
}

func TestMatching(t *testing.T) {
	searcher := library(t)
	for text, want := range map[string]string{
		"dead row":        "body title",
		`"dead rows"`:     "title",
		"“dead rows”":     "title",
		`"dead rows`:      "title",
		"RUNNING vacuums": "body",
		"vacuum zebra":    "",
		"pg_dump":         "tools",
		"pg dump":         "post tools",
		"cafe":            "tools",
		"backup":          "tools",
		"AND":             "tools",
		"c++":             "tools",
		"title:vacuum":    "",
		"vacuum NOT dead": "",
		"東京":              "tokyo",
		"京都":              "kyoto tokyo",
		"東京都は晴":           "tokyo",
		"東":               "kyoto tokyo",
		"寺":               "kyoto",
		`" * 🙂`:           "",
	} {
		response := must(searcher.Search(t.Context(), Query{Text: text}))
		if got := slices.Sorted(slices.Values(names(response))); strings.Join(got, " ") != want || response.Total != len(got) {
			t.Errorf("%q: got %v of %d, want %q", text, got, response.Total, want)
		}
	}
}

func TestRankingPagingAndSources(t *testing.T) {
	searcher := library(t)
	for query, want := range map[Query]string{
		{Text: "vacuum"}:                      "[title heading body] 3",
		{Text: "vacuum", Limit: 1, Offset: 1}: "[heading] 3",
		{Text: "vacuum", Offset: 3}:           "[] 3",
		{Text: "rows", Source: "blog"}:        "[post] 1",
	} {
		response := must(searcher.Search(t.Context(), query))
		if got := fmt.Sprint(names(response), response.Total); got != want {
			t.Errorf("%+v: got %s, want %s", query, got, want)
		}
	}
	for _, query := range []Query{{Limit: -1}, {Limit: MaxLimit + 1}, {Offset: -1}, {Text: "rows", Source: "wiki"}} {
		if _, err := searcher.Search(t.Context(), query); err == nil {
			t.Errorf("%+v was accepted", query)
		}
	}
}

func TestJSON(t *testing.T) {
	searcher := library(t)
	for text, want := range map[string]string{
		"":      `{"results":[],"total":0}`,
		"zebra": `{"results":[],"total":0}`,
		"news":  `{"results":[{"url":"post","title":"News","snippet":"We dump old rows with pg.","highlights":[],`,
	} {
		if got := must(json.Marshal(must(searcher.Search(t.Context(), Query{Text: text})))); !strings.HasPrefix(string(got), want) {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func textOf(pieces ...string) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		size := rapid.IntRange(0, 200).Draw(t, "size")
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), size, size).Draw(t, "pieces"), "")
	})
}

func TestAnyTextIsAQuery(t *testing.T) {
	searcher := library(t)
	syntax := textOf(`"`, "*", "^", ":", "(", ")", "-", "+", "'", " ", "NEAR", "OR", "rows", "東", "\x00", "\xff")
	rapid.Check(t, func(t *rapid.T) {
		if _, err := searcher.Search(t.Context(), Query{Text: rapid.OneOf(rapid.String(), syntax).Draw(t, "text")}); err != nil {
			t.Fatal(err)
		}
	})
}

func TestSnippets(t *testing.T) {
	filler := strings.Repeat("and so on ", 50)
	for _, c := range []struct{ query, text, description, want string }{
		{"run", "Running late.\nShe runs.", "", "[Running] late. She [runs]."},
		{`"red fox" fox`, "A red hen, a red fox.", "", "A red hen, a [red fox]."},
		{"red fox", "A fox " + filler + "\nThe red fox.", "", "The [red] [fox]."},
		{"fox", filler + "fox", "", "…so on " + strings.Repeat("and so on ", 5) + "[fox]"},
		{"fox", filler, "", strings.Repeat("and so on ", 23) + "and so on…"},
		{"fox", filler, "About a fox.", "About a [fox]."},
		{"東京都", "明日の東京都は晴れ", "", "明日の[東京都]は晴れ"},
		{"東", "明日の東京都", "", "明日の[東]京都"},
	} {
		var analyzer analyze.Analyzer
		got, highlights := snippet(&analyzer, storage.Content{Text: c.text, Description: c.description}, parse(&analyzer, c.query))
		for _, h := range slices.Backward(highlights) {
			got = got[:h.Start] + "[" + got[h.Start:h.End] + "]" + got[h.End:]
		}
		if got != c.want {
			t.Errorf("%q:\n got %q\nwant %q", c.query, got, c.want)
		}
	}
}

func TestSnippetShowsAnyPhraseOfItsText(t *testing.T) {
	var analyzer analyze.Analyzer
	texts := textOf("fox ", "é ", "\n", "東", "京", "。", "🙂", strings.Repeat("long", 70)+" ")
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text") + "end"
		tokens := slices.Collect(analyzer.Tokens(text))
		first := rapid.IntRange(0, len(tokens)-1).Draw(t, "first")
		last := rapid.IntRange(first, len(tokens)-1).Draw(t, "last")
		phrases := parse(&analyzer, `"`+text[tokens[first].Start:tokens[last].End]+`" fox`)
		for _, phrases := range [][]storage.Phrase{phrases[:1], phrases} {
			got, highlights := snippet(&analyzer, storage.Content{Text: text}, phrases)
			if !utf8.ValidString(got) || len(got) > snippetLength+2*len(ellipsis) || len(highlights) == 0 {
				t.Fatalf("snippet %q with %v", got, highlights)
			}
			end := -1
			for _, h := range highlights {
				if h.Start <= end || h.End <= h.Start || !utf8.ValidString(got[h.Start:h.End]) {
					t.Fatalf("highlights %v in %q", highlights, got)
				}
				end = h.End
			}
		}
	})
}
