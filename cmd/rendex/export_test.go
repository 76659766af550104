package main

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/rendex/rendex/storage"
)

func (u *user) push(documents ...storage.Document) {
	u.t.Helper()
	db, err := storage.OpenOrCreate(u.t.Context(), filepath.Join(u.folder, "rendex.db"))
	if err != nil {
		u.t.Fatal(err)
	}
	defer db.Close()
	if err := db.Push(u.t.Context(), "shop", documents); err != nil {
		u.t.Fatal(err)
	}
}

func TestCSVHasEveryFieldAndAllOfEachLongValue(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	long := strings.Repeat("a 𝄞, \"b\"\n", 8000)
	u.push(
		storage.Document{URL: "https://shop.test/a", Content: storage.Content{
			Title: "=cmd|' /C calc'!A0", Text: long, Description: long[:30000], Fields: storage.Fields{
				"price": {{Text: "-5", Kind: storage.KindNumber}}, "tags": {{Text: "@home"}, {Text: "tea"}},
				"body": {{Text: long}, {Text: "end"}}, "body_2": {{Text: "another"}},
			},
		}},
		storage.Document{URL: "https://shop.test/b", Content: storage.Content{Text: "short\x1b[2J"}})

	rows, err := csv.NewReader(strings.NewReader(u.succeed("export", "--format", "CSV").stdout)).ReadAll()
	if err != nil || len(rows) != 3 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	further := regexp.MustCompile(`^([a-z]+)_\d+`)
	first, second := map[string]string{}, map[string]string{}
	for i, heading := range rows[0] {
		name := further.ReplaceAllString(heading, "$1")
		first[name] += rows[1][i]
		second[name] += rows[2][i]
		if n := len(utf16.Encode([]rune(rows[1][i]))); n > 32767 {
			t.Errorf("%s has %d characters", heading, n)
		}
	}
	for name, want := range map[string]string{
		"title": "'=cmd|' /C calc'!A0", "fields.price": "-5", "fields.tags": "'@home; tea",
		"text": long, "description": long[:30000], "fields.body": long + "; end", "fields.body_2": "another",
	} {
		if got := first[name]; got != want {
			t.Errorf("%s has %d bytes of %d: %.40q", name, len(got), len(want), got)
		}
	}
	if second["text"] != "short[2J" || second["fields.body"] != "" {
		t.Errorf("the second row is %q", rows[2])
	}
	expectRefusal(t, u.run("export", "--format", "xls"), exitUsage, "jsonl, csv or markdown")
}

func TestNoCellIsAFormulaWhateverTheSeparator(t *testing.T) {
	formula := regexp.MustCompile(`(^\s*|[;\t\r\n])"*[=+@-]`)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("=+-@;,\t\r\n\"\x00 a1"))).Draw(t, "text")
		cell := inert(text)
		if formula.MatchString(cell) || strings.ReplaceAll(cell, "'", "") != printableText(text) {
			t.Fatalf("%q became %q", text, cell)
		}
	})
}

func TestMarkdownKeepsStructureAndFieldsAreListed(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `<!doctype html><title>&lt;img src=x onerror=alert(1)></title><meta name="audience" content="bakers">
			<nav><a href="/menu">Menu</a></nav><main><h2>Oven</h2><p>See <a href="/heat">the heat</a>.</p>
			<table><tr><th>Loaf<th>Minutes<tr><td>Rye<td>50</table><pre><code>bake  --hot</code></pre></main>`)
	}))
	defer site.Close()
	u := newUser(t)
	u.succeed("crawl", site.URL)
	u.push(storage.Document{URL: "https://shop.test/a", Content: storage.Content{
		Title: "Kettle", Text: "Boils\n<script>fast</script>", Fields: storage.Fields{"colour": {{Text: "red"}}},
	}})

	markdown := strings.Join(strings.FieldsFunc(u.succeed("export", "--format", "markdown").stdout, func(r rune) bool { return r == ' ' }), " ")
	expectText(t, markdown, "## Oven", "[the heat]("+site.URL+"/heat)", "| Rye | 50 |", "```\nbake --hot\n```", "# Kettle\n\nBoils")
	if strings.Contains(markdown, "<img") || strings.Contains(markdown, "<script") || strings.Contains(markdown, "Menu") {
		t.Errorf("the Markdown has HTML or a menu:\n%s", markdown)
	}
	expectText(t, strings.Join(strings.Fields(u.succeed("fields").stdout), " "), "audience 1 of 2 bakers", "colour 1 of 2 red")
	expectText(t, u.succeed("fields", "--json", "--source", "shop").stdout, `"documents":1,"fields":[{"name":"colour"`)
}
