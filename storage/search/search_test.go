package search

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rendex/rendex/storage"
)

// syntax gives the documents of the library that each query matches exactly.
var syntax = map[string]string{
	"dead row": "tuning vacuum", "RUNNING vacuums": "tuning", "vacuum zebra": "", "dead,row": "tuning vacuum",
	`"dead rows"`: "vacuum", "“dead rows”": "vacuum", `"dead rows`: "vacuum", `"rows dead"`: "", `"vacuum reclaims"`: "",

	"vacuum -dead": "upkeep", `vacuum -"dead rows"`: "tuning upkeep", "-fPIC": "tools", "--fpic": "tools", "+cafe": "tools",
	"recl*": "vacuum", "runs*": "tuning", "nightl*": "tools upkeep", `"dead ro*"`: "vacuum", "pg_du*": "tools", "v*": "",

	"pg_dump_all": "tools", "pg_dump": "tools", "dump": "tools", "dump_pg": "", "full-text": "dom", "text-full": "",
	"getElementById": "dom", "getelementbyid": "dom", "element": "dom", "getElement": "dom", "document.getElementById": "dom",
	"c++": "tools", "C#": "dom", "c": "dom tools", `"in C++ at"`: "tools", `"in C# at"`: "", "std::vector": "dom",

	"cafe": "tools", "haus": "haus", "hauser": "haus", "développer": "idee", "developpees": "idee", "methode": "idee",
	"stadtes": "haus", "stadting": "", "reclaimen": "",
	"東京": "tokyo", "京都": "kyoto tokyo", "東京都は晴": "tokyo", "東": "kyoto tokyo", "寺": "kyoto", "寺、京都": "kyoto",

	"backup": "tools", "zoe": "tools", "steel": "kettle pan", "annual report": "files/annual%20report.pdf",
	"title:vacuum": "vacuum", `Title:"small screen"`: "small", "-title:vacuum vacuum": "tuning upkeep",
	"description:nightly": "tools", "author:quill": "tools", "author:qui": "", "author:qui*": "tools", "language:fr": "idee",
	"file_type:PDF": "files/annual%20report.pdf", "url:/tu*ng": "tuning", "group:garden": "hose",
	"site:example.com hello": "upkeep", "site:ample.com hello": "", "source:shop -tag:*": "gift",
	"tag:water": "hose kettle", `tag:"hot water"`: "kettle", "product -tag:steel": "gift hose",
	"price:30.0": "kettle", "price:>30": "hose", "price:>=30": "hose kettle", "price:<30": "pan", "price:9..30": "kettle pan",
	"price:..10": "pan", "price:cheap": "", "date:2024": "hose kettle", "date:>2024-05": "hose", "date:<=2024-05": "kettle pan",
	"date:2023-12-31..2024-05-01": "kettle pan", "dead:rows": "vacuum", "title:": "",

	"tv": "screen small", "televisions": "screen small", `"tv"`: "small", "nyc": "screen small", "new york": "screen small",
	"pastry": "screen small", "croissant": "screen",

	"AND wait": "tools", "vacuum NOT dead": "", `" * 🙂`: "", "": "",
}

func TestSyntax(t *testing.T) {
	searcher := library(t)
	for text, want := range syntax {
		response := searcher.ask(Query{Text: text, Exact: true})
		if got := matching(response); got != want || response.Total != len(response.Results) {
			t.Errorf("%q: got %q of %d, want %q", text, got, response.Total, want)
		}
	}
}

func TestRelaxingAndCorrecting(t *testing.T) {
	searcher := library(t)
	for text, want := range map[string]string{
		"dead storage":             "vacuum, lacks []",
		"reclaims dead storage a":  "vacuum, lacks [a]",
		"reclaims zebra":           "vacuum, relaxed, lacks [zebra]",
		`reclaims "zebra"`:         "",
		"reclaims +zebra":          "",
		"dead Stroage":             `vacuum, as "dead storage", lacks []`,
		"erclaims":                 `vacuum, as "reclaims", lacks []`,
		"telivison -nyc":           `screen, as "television -nyc", lacks []`,
		`"stroage"`:                "",
		"storag3":                  "",
		"東京の天気":                    `tokyo, as "東京 の 天気", lacks []`,
		"京都大学":                     "",
		"how do I reclaim storage": "vacuum, lacks [how do I]",
		"pam":                      "",
	} {
		response := searcher.ask(Query{Text: text})
		got := ranking(response)
		if response.Correction != "" {
			got += fmt.Sprintf(", as %q", response.Correction)
		}
		if response.Relaxed {
			got += ", relaxed"
		}
		if len(response.Results) > 0 {
			got += fmt.Sprint(", lacks ", response.Results[0].Missing)
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestFiltersFacetsAndOrder(t *testing.T) {
	searcher := library(t)
	for _, c := range []struct {
		query Query
		want  string
	}{
		{Query{Source: "shop", Sort: "price"}, "pan kettle hose gift [{Kitchen 2 false} {Garden 1 false}] []"},
		{Query{Source: "shop", Sort: "-date", Group: "Kitchen"}, "kettle pan [{Kitchen 2 true} {Garden 1 false}] []"},
		{Query{Text: "product", Sort: "-title", Offset: 1, Limit: 2}, "kettle hose [{Kitchen 2 false} {Garden 1 false}] []"},
		{Query{Filters: []string{"tag:water"}}, "hose [{Garden 1 false}] []"},
		{Query{Filters: []string{"price:..50", "tag:water", "Tag:hot water"}, Facets: []string{"tag", "price", "none"}},
			"kettle [{Kitchen 1 false}] [{tag [{steel 2 false} {hot water 1 true}]} {price [{100 1 false} {30 1 false}]}]"},
		{Query{Text: "water", Filters: []string{"source:docs"}, Facets: []string{AllFacets}}, " [] [{source [{shop 2 false}]}]"},
		{Query{Text: "hose", Facets: []string{AllFacets}}, "hose [{Garden 1 false}] [{source [{shop 1 false}]} {Tag [{water 1 false}]}]"},
		{Query{Text: "🙂", Facets: []string{AllFacets}}, " [] []"},
		{Query{Text: "hose", Offset: math.MaxInt}, " [{Garden 1 false}] []"},
	} {
		response := searcher.ask(c.query)
		if got := fmt.Sprint(ranking(response), " ", response.Groups, response.Facets); got != c.want {
			t.Errorf("%+v:\n got %s\nwant %s", c.query, got, c.want)
		}
	}
}

func TestBadRequests(t *testing.T) {
	searcher := library(t)
	for _, query := range []Query{{Limit: -1}, {Limit: MaxLimit + 1}, {Offset: -1}, {Filters: []string{"tag"}}, {Source: "wiki"}} {
		if _, err := searcher.Search(t.Context(), query); err == nil {
			t.Errorf("%+v was accepted", query)
		}
	}
	_, err := searcher.Search(t.Context(), Query{Source: "shop", Access: Only("docs")})
	if !errors.Is(err, storage.ErrUnknownSource) || strings.Count(err.Error(), "shop") != 1 {
		t.Errorf("a hidden source gave %v", err)
	}
	for _, options := range []Options{
		{Boosts: []Boost{{URL: "/a"}}}, {Boosts: []Boost{{Factor: 2}}}, {Boosts: []Boost{{Field: "tag", Factor: 2}}},
		{Boosts: []Boost{{URL: "/a", Factor: math.NaN()}}}, {Synonyms: []string{"tv"}}, {Synonyms: []string{"tv =>"}},
	} {
		if options.Validate() == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}

func TestJSON(t *testing.T) {
	searcher := library(t)
	for text, want := range map[string]string{
		"":      `{"results":[],"total":0}`,
		"zebra": `{"results":[],"total":0}`,
		"gift":  `"title":"Gift","snippet":"A fine product.","highlights":[],"title_highlights":[{"start":0,"end":4}],"source":"shop"`,
	} {
		if got := must(json.Marshal(searcher.ask(Query{Text: text}))); !strings.Contains(string(got), want) {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestSuggestions(t *testing.T) {
	searcher := library(t)
	for text, want := range map[string]string{
		"vac":      "Vacuum|Vacuum nightly",
		"Vacuum ":  "Vacuum nightly",
		"dead r":   "",
		"d":        "",
		"京":        "京都",
		"dead ru":  "dead runs",
		"pg_d":     "pg_dump_all",
		"ide":      "Idées",
		"天":        "天気",
		"stroage":  "storage",
		"zebra ru": "",
		"vacuum -": "Vacuum|Vacuum nightly",
		" ":        "",
	} {
		if got := strings.Join(must(searcher.Suggest(t.Context(), Suggest{Text: text})).Suggestions, "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// Any text is a query, and every highlight of its results can be cut from its string.
func FuzzQuery(f *testing.F) {
	searcher := library(f)
	for text := range syntax {
		f.Add(text)
	}
	for _, text := range []string{
		"\x00", "\xff*", "-", `-"`, `a:"`, "site:\xff(", "price:>", "price:..", "\ufe70*", "_", strings.Repeat("a* dead-row ", 900),
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		must(searcher.Suggest(t.Context(), Suggest{Text: text}))
		searcher.ask(Query{Filters: []string{"price:0" + text}, Facets: []string{text}, Sort: text})
		for _, result := range searcher.ask(Query{Text: text}).Results {
			checkHighlights(t, result.Snippet, result.Highlights)
			checkHighlights(t, result.Title, result.TitleHighlights)
			must(json.Marshal(result))
		}
	})
}

func checkHighlights(t interface{ Fatalf(string, ...any) }, text string, highlights []Range) {
	end := -1
	for _, h := range highlights {
		if h.Start <= end || h.End <= h.Start || h.End > len(text) || !utf8.ValidString(h.of(text)) {
			t.Fatalf("highlights %v in %q", highlights, text)
		}
		end = h.End
	}
}

func TestUnknownFieldsAreNamed(t *testing.T) {
	searcher := library(t)
	for _, c := range []struct {
		query Query
		want  string
	}{
		{Query{Text: "hose", Sort: "-Prise", Facets: []string{"*", "tag", "title", "prise", "site"}}, "hose [prise site]"},
		{Query{Text: "hose", Filters: []string{"colour:red", "description:fine"}}, " [colour description]"},
		{Query{Text: "hose", Sort: "relevance", Filters: []string{"site:example.org", "site:example.com"}}, "hose []"},
		{Query{Text: "hello", Sort: "price", Access: Only("docs")}, "upkeep [price]"},
	} {
		response := searcher.ask(c.query)
		if got := fmt.Sprint(ranking(response), " ", response.UnknownFields); got != c.want {
			t.Errorf("%+v: got %s, want %s", c.query, got, c.want)
		}
	}
}

func TestWordsAreOfferedAsTheyAreSpelled(t *testing.T) {
	searcher := searcherOf(t, Options{},
		in("de", page("a", "", "Die Straße der Bäcker, schon.")), in("de", page("b", "", "Die Straße ist schön.")),
		in("de-CH", page("c", "", "Die Strasse.")), in("ru", page("d", "", "Бесплатный")), page("e", "", "Re\u0301sume\u0301"))
	for typed, want := range map[string]string{"stra": "straße", "back": "bäcker", "schö": "schön", "бес": "бесплатный", "resu": "résumé"} {
		if got := must(searcher.Suggest(t.Context(), Suggest{Text: typed})).Suggestions; len(got) != 1 || got[0] != want {
			t.Errorf("%q is completed to %q, want %q", typed, got, want)
		}
	}
	for typed, want := range map[string]string{"srtasse": "straße", "baecker": "bäcker", "безплатный": "бесплатный", "rezume": "résumé"} {
		if response := searcher.ask(Query{Text: typed}); response.Correction != want || response.Total == 0 {
			t.Errorf("%q is corrected to %q, want %q", typed, response.Correction, want)
		}
	}
	if got := ranking(searcher.ask(Query{Text: "schön"})); got != "b a" {
		t.Errorf("a typed accent gives %s", got)
	}
}

func TestCompoundsAreFoundByTheirWords(t *testing.T) {
	searcher := searcherOf(t, Options{},
		in("de", page("first", "", "Der Hausarzt und das Schwein.")), in("de", page("last", "", "Zwei Krankenhäuser.")),
		in("de", page("alone", "", "Das Haus am See hat Wein.")), in("sv", page("sv", "", "Sjukförsäkringen")),
		page("english", "", "A hausfrau at the greenhouse."))
	for text, want := range map[string]string{
		"haus": "alone last first", "Häusern": "alone last first", "arzt": "first", "försäkring": "sv", "wein": "alone", "house": "",
		`"haus"`: "alone", "schwein -haus": "first", "zwei kranke": "last",
	} {
		response := searcher.ask(Query{Text: text, Exact: true})
		if got := ranking(response); got != want || got != "" && len(response.Results[len(response.Results)-1].Highlights) == 0 {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
