package storage

import (
	"fmt"
	"strings"
	"testing"
)

// SQLite reports a file that has reached max_page_count as it does a full disk.
func TestFullDiskLosesNothing(t *testing.T) {
	db := newDB(t)
	run := must(db.BeginRun(t.Context(), "docs", []string{origin}))
	store(run, Visit{Target: page("a"), Outcome: Indexed, Content: &Content{Text: "lion"}})
	run = next(run)
	var words strings.Builder
	for i := range 20000 {
		fmt.Fprint(&words, "wolf w", i, " ")
	}
	long := &Content{Text: words.String()}
	store(run, Visit{Target: page("a"), Outcome: Indexed, Content: long, Found: []Target{page("b")}})

	must(db.writer.Exec(`PRAGMA max_page_count = 1`))
	visit := Visit{Target: page("b"), Outcome: Indexed, Content: &Content{Title: "b", Text: long.Text}}
	_, commitErr := run.Commit(t.Context(), Batch{Visits: []Visit{visit}})
	_, finishErr := run.Finish(t.Context(), false)
	for _, err := range []error{commitErr, finishErr} {
		if err == nil || !strings.Contains(err.Error(), "free some space") {
			t.Errorf("got %v", err)
		}
	}
	expect(t, "while full", find(db, "lion"), "a")
	check(run.Close())

	must(db.writer.Exec(`PRAGMA max_page_count = 1000000`))
	run = begin(t, db)
	expect(t, "queue", queue(run), "b")
	store(run, visit)
	must(run.Finish(t.Context(), false))
	expect(t, "afterwards", find(db, "wolf"), "a", "b")
}
