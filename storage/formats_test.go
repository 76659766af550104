package storage_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/search"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// kept is a copy of a file in testdata/formats, which the Rendex of its format wrote, opened by this one.
type kept struct {
	*testing.T
	*storage.DB
	format int
	// name is the original's, without its extension.
	name string
}

func TestEveryFormatOpensWhole(t *testing.T) {
	t.Setenv("RENDEX_KEY", "a key for tests")
	for i := range must(filepath.Glob("migrations/*.sql")) {
		format := i + 1
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			name := fmt.Sprint("../testdata/formats/", format)
			original, err := os.ReadFile(name + ".db")
			if err != nil {
				t.Fatalf("keep a file of each format, as testdata/formats/main.go says: %v", err)
			}
			before, after := filepath.Join(t.TempDir(), "before.db"), filepath.Join(t.TempDir(), "after.db")
			for _, file := range []string{before, after} {
				must(0, os.WriteFile(file, original, 0o600))
			}
			k := kept{t, must(storage.Open(t.Context(), after)), format, name}
			defer k.Close()
			k.checkRows(before, after)
			k.checkExport()
			k.checkSearch()
			if jar := must(k.ReadJar(t.Context(), "bakery")); !bytes.Contains(jar, []byte("dark")) {
				t.Errorf("the saved login is %q", jar)
			}
			if format >= 2 { // the first has no interrupted run
				k.checkResuming(after)
			}
		})
	}
}

func (k kept) expect(what string, got any, want string) {
	k.Helper()
	if fmt.Sprint(got) != want {
		k.Errorf("%s: got %v, want %s", what, got, want)
	}
}

// checkRows expects every value of every table to be as it was, but for those of the search index, which may be made anew.
func (k kept) checkRows(before, after string) {
	db := must(sql.Open("sqlite3", after))
	defer db.Close()
	db.SetMaxOpenConns(1)
	ask := func(query string, args ...any) (answer string) {
		must(0, db.QueryRow(query, args...).Scan(&answer))
		return answer
	}
	k.expect("integrity", ask(`PRAGMA integrity_check`), "ok")
	k.expect("broken references", ask(`SELECT count(*) FROM pragma_foreign_key_check`), "0")
	must(db.Exec(`ATTACH ? AS old`, before))
	k.expect("format", ask(`PRAGMA old.user_version`), fmt.Sprint(k.format))
	for table := range strings.FieldsSeq(ask(`SELECT group_concat(name, ' ') FROM old.sqlite_schema WHERE type = 'table'
		AND name NOT IN ('analyzer', 'segments', 'records', 'blocks', 'placements', 'sqlite_sequence') AND name NOT LIKE 'terms%'`)) {
		columns := ask(`SELECT group_concat(name) FROM pragma_table_info(?, 'old')`, table)
		rows := func(schema string) string {
			return fmt.Sprintf(`SELECT %s FROM %s.%s`, columns, schema, table)
		}
		count := func(query string) string { return ask(`SELECT count(*) FROM (` + query + `)`) }
		k.expect("rows lost or changed in "+table, count(rows("old")+` EXCEPT `+rows("main")), "0")
		k.expect("rows in "+table, count(rows("main")), count(rows("old")))
		if k.format >= 2 && count(rows("old")) == "0" {
			k.Errorf("the kept file has no row in %s", table)
		}
	}
}

func (k kept) checkExport() {
	var got, want []string
	for d, err := range k.Documents(k.Context(), "") {
		must(0, err)
		if path.Base(d.URL) == "starter" && k.format >= 2 {
			k.expect("the HTML has its heading", strings.Contains(d.HTML, ">Feeding</h1>"), "true")
			k.expect("citations and definitions", []int{len(d.Citations), len(d.Definitions)}, "[1 1]")
		}
		d.Definitions, d.Citations, d.HTML = nil, nil, "" // an export has none of them
		got = append(got, string(must(json.Marshal(d))))
	}
	for line := range bytes.Lines(must(os.ReadFile(k.name + ".jsonl"))) {
		var d storage.Document
		must(0, json.Unmarshal(line, &d))
		want = append(want, string(must(json.Marshal(d))))
	}
	k.expect("export", strings.Join(got, "\n"), strings.Join(want, "\n"))
}

// found returns the last part of each result's link, and any facets.
func (k kept) found(query search.Query) string {
	response := must(search.New(k.DB, search.Options{}).Search(k.Context(), query))
	var names []string
	for _, result := range response.Results {
		names = append(names, path.Base(result.Link))
	}
	return fmt.Sprint(names, response.Facets)
}

func (k kept) checkSearch() {
	for _, c := range []struct {
		since int
		query search.Query
		want  string
	}{
		{1, search.Query{Text: "steaming"}, "[oven] []"},
		{1, search.Query{Text: `"with rye flour"`, Facets: []string{"language"}}, "[starter] [{language [{en 1 false}]}]"},
		{2, search.Query{Text: "levain"}, "[starter#levain] []"},
		{2, search.Query{Text: "baguette file_type:pdf"}, "[prices.pdf] []"},
		{2, search.Query{Text: "crust"}, "[faq#crust faq] []"},
		{2, search.Query{Text: "price:1..20", Sort: "-price"}, "[tin starter] []"},
		{2, search.Query{Filters: []string{"flour:rye"}, Facets: []string{"flour"}}, "[starter] [{flour [{rye 1 true} {wheat 1 false}]}]"},
		{2, search.Query{Text: "proving"}, "[unlisted] []"},
		{2, search.Query{Text: "lid"}, "[] []"},
	} {
		if k.format >= c.since {
			k.expect(fmt.Sprintf("%+v", c.query), k.found(c.query), c.want)
		}
	}
}

// checkResuming finishes the interrupted run, which has one page in its queue and a new text waiting for another.
func (k kept) checkResuming(file string) {
	ctx := k.Context()
	var outcomes []storage.Outcome
	for entry, err := range k.Log(ctx, "bakery", storage.LogFilter{}) {
		outcomes = append(outcomes, must(entry, err).Outcome)
	}
	slices.Sort(outcomes)
	k.expect("log", slices.Compact(outcomes), "[duplicate gone indexed listed queued redirected skipped unchanged]")
	runs := must(k.History(ctx, "bakery", 10, 0))
	k.expect("history", []any{runs[0].State, runs[0].Before, runs[1].State, runs[1].Documents}, "[interrupted 5 finished 5]")

	db := must(sql.Open("sqlite3", file))
	defer db.Close()
	var plan string
	must(0, db.QueryRow(`SELECT plan FROM runs WHERE id = ?`, runs[0].ID).Scan(&plan))
	run := must(k.BeginRun(ctx, "bakery", runs[0].StartURLs, plan))
	defer run.Close()
	stage, origins, err := run.NextStage(ctx)
	if err != nil || !run.Resumed || len(origins) != 1 {
		k.Fatalf("resumed: %t, with queues for %q: %v", run.Resumed, origins, err)
	}
	queued := must(run.Queue(ctx, stage, origins[0], 10))
	k.expect("queue", []any{len(queued), path.Base(queued[0].URL)}, "[1 cellar]")
	must(run.Finish(ctx, false))
	k.expect("the waiting change", k.found(search.Query{Text: "lid"}), "[oven] []")
}
