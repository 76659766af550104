package storage

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rendex/rendex/storage/index"
)

const origin = "https://example.com"

func page(name string) Target {
	return Target{URL: origin + "/" + name, Origin: origin, Role: RolePage}
}

func nameOf(url string) string { return strings.TrimPrefix(url, origin+"/") }

func begin(t *testing.T, db *DB) *Run {
	run := must(db.BeginRun(t.Context(), "docs", []string{origin}))
	t.Cleanup(func() { check(run.Close()) })
	return run
}

// next finishes a run and begins the following one.
func next(run *Run) *Run {
	must(run.Finish(context.Background(), true))
	check(run.Close())
	return must(run.db.BeginRun(context.Background(), "docs", []string{origin}))
}

// store queues the visits' URLs and applies the visits, in one batch.
func store(run *Run, visits ...Visit) Counts {
	batch := Batch{Visits: visits}
	for _, visit := range visits {
		batch.Starts = append(batch.Starts, visit.Target)
	}
	return must(run.Commit(context.Background(), batch))
}

// find returns the names of the documents that the search index has under a stem.
func find(db *DB, stem string) (names []string) {
	ctx := context.Background()
	check(db.View(ctx, func(string) bool { return true }, func(v *View) error {
		ids := map[int64]bool{}
		for i, lists := range must(v.Lists(ctx, v.Segments, index.Words.With(stem), index.WithPostings)) {
			for _, list := range lists {
				for cursor := list.Cursor(); cursor.Next(); {
					if !v.Segments[i].Dead.Has(cursor.Document) {
						ids[v.Segments[i].Records.ID(cursor.Document)] = true
					}
				}
			}
		}
		for id := range ids {
			names = append(names, nameOf(must(v.Document(ctx, id)).URL))
		}
		return nil
	}))
	slices.Sort(names)
	return names
}

func queue(run *Run) (names []string) {
	for stage := range StagePages + 1 {
		for _, queued := range must(run.Queue(context.Background(), stage, origin, 100)) {
			names = append(names, nameOf(queued.URL))
		}
	}
	return names
}

func expect(t rapid.TB, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestQueueOrderAndLog(t *testing.T) {
	run := begin(t, newDB(t))
	start, linked := page("start"), page("b")
	start.Role, linked.FoundOn = RoleStart, page("a").URL
	change := store(run,
		Visit{Target: page("retry"), Outcome: Failed, RetryAt: time.Now().Add(time.Hour)},
		Visit{Target: page("a"), Outcome: Indexed, Rendered: true, Found: []Target{linked, page("a"), page("c"), linked, start}})
	expect(t, "queue", queue(run), "start", "b", "c", "retry")
	if want := (Counts{Queued: 4, Indexed: 1, Rendered: 1}); change != want || must(run.Counts(t.Context())) != want {
		t.Errorf("change %+v, counts %+v", change, must(run.Counts(t.Context())))
	}

	store(run, Visit{Target: linked, Outcome: Gone, Status: 410, Reason: "removed"})
	log := must(collect(run.Log(t.Context(), LogFilter{WithReason: true})))
	if len(log) != 1 || time.Since(log[0].Time) > time.Minute ||
		log[0] != (LogEntry{linked.URL, "docs", RolePage, Gone, 410, "removed", page("a").URL, log[0].Time, false}) {
		t.Errorf("log %+v", log)
	}
}

func TestOnlyAnInterruptedRunWithTheSameStartsResumes(t *testing.T) {
	db := newDB(t)
	run := must(db.BeginRun(t.Context(), "docs", []string{"x", "y"}))
	must(run.Commit(t.Context(), Batch{Starts: []Target{page("a")}, Site: []string{origin + "/"}}))
	check(run.Close())

	run = must(db.BeginRun(t.Context(), "docs", []string{"y", "x"}))
	expect(t, "resumed queue", queue(run), "a")
	expect(t, "resumed site", run.Site, origin+"/")
	check(run.Close())

	run = begin(t, db)
	expect(t, "queue under other start URLs", queue(run))
	if run = next(run); run.Resumed {
		t.Error("a finished run was resumed")
	}
	check(run.Close())
}

func TestFailedBatchWritesNothing(t *testing.T) {
	db := newDB(t)
	run := begin(t, db)
	store(run, Visit{Target: page("a"), Outcome: Indexed, Found: []Target{page("b")}})
	execute(db.path, `CREATE TRIGGER refuse BEFORE INSERT ON urls BEGIN SELECT raise(ABORT, 'refused'); END`)
	visit := Visit{Target: page("b"), Outcome: Indexed, Content: &Content{Text: "lion"}, Found: []Target{page("c")}}
	if _, err := run.Commit(t.Context(), Batch{Visits: []Visit{visit}}); err == nil {
		t.Fatal("the batch was accepted")
	}
	expect(t, "queue", queue(run), "b")
	if n := must(run.CountDocuments(t.Context())); n != 0 {
		t.Errorf("%d documents", n)
	}
}

func TestUnchangedDocumentIsNotWritten(t *testing.T) {
	db := newDB(t)
	visit := Visit{Target: page("a"), Outcome: Indexed, Content: &Content{Title: "Cats", Text: "lion"}}
	run := begin(t, db)
	store(run, visit)
	execute(db.path, `CREATE TRIGGER refuse BEFORE INSERT ON documents BEGIN SELECT raise(ABORT, 'rewritten'); END`)
	run = next(run)
	defer run.Close()
	if change := store(run, visit); change.Indexed != 1 {
		t.Errorf("change %+v", change)
	}
}

// Whatever is stored, replaced and removed, documents and terms agree with a simple model, in which the first of
// identical pages stands for the others.
func TestDocumentsAndTermsFollowTheVisits(t *testing.T) {
	db := newDB(t)
	run := must(db.BeginRun(t.Context(), "docs", []string{origin}))
	defer func() { check(run.Close()) }()
	words, names := []string{"lion", "wolf", "bear"}, []string{"a", "b", "c"}
	type copyOf struct {
		text    string
		partial bool
	}
	model := map[string]copyOf{}
	rapid.Check(t, func(t *rapid.T) {
		var visits []Visit
		for _, name := range rapid.Permutation(names).Draw(t, "order") {
			visit := Visit{Target: page(name), Outcome: Indexed}
			fresh := copyOf{rapid.SampledFrom(words).Draw(t, "text"), rapid.Bool().Draw(t, "partial")}
			switch old, ok := model[name]; rapid.SampledFrom([]string{"store", "remove", "fail"}).Draw(t, "action") {
			case "store":
				visit.Content, visit.Partial = &Content{Text: fresh.text}, fresh.partial
				if !ok || old.partial || !fresh.partial {
					model[name] = fresh
				}
			case "remove":
				visit.Remove = true
				delete(model, name)
			}
			visits = append(visits, visit)
		}
		store(run, visits...)
		run = next(run)

		shown, stored := map[string]copyOf{}, map[string]copyOf{}
		for _, word := range words {
			var want []string
			if i := slices.IndexFunc(names, func(name string) bool { return model[name].text == word }); i >= 0 {
				want, shown[names[i]] = names[i:i+1], model[names[i]]
			}
			expect(t, word, find(db, word), want...)
		}
		for _, d := range must(collect(db.Documents(t.Context(), "docs"))) {
			stored[nameOf(d.URL)] = copyOf{d.Text, d.Partial}
		}
		if !maps.Equal(stored, shown) {
			t.Fatalf("stored %v, want %v", stored, shown)
		}
	})
}

func TestUnknownSourceNamesTheKnownOnes(t *testing.T) {
	db := newDB(t)
	begin(t, db)
	_, err := collect(db.Documents(t.Context(), "dosc"))
	if !errors.Is(err, ErrUnknownSource) || !strings.Contains(err.Error(), `"docs"`) {
		t.Error(err)
	}
}

func TestLosingNearlyAllOfASmallSourceIsAMassLoss(t *testing.T) {
	for _, c := range []struct{ pages, gone, kept int }{{9, 8, 8}, {4, 4, 4}, {9, 7, 0}, {3, 3, 0}, {40, 11, 11}, {44, 11, 0}} {
		db := newDB(t)
		run := begin(t, db)
		var pages, gone []Visit
		for i := range c.pages {
			target := page(strconv.Itoa(i))
			pages = append(pages, Visit{Target: target, Outcome: Indexed, Content: &Content{Text: target.URL}})
			gone = append(gone, Visit{Target: target, Outcome: Gone, Remove: true})
		}
		store(run, pages...)
		run = next(run)
		store(run, gone[:c.gone]...)
		if verdict := must(run.Finish(t.Context(), false)); verdict.Kept != c.kept || verdict.Removed != c.gone-c.kept {
			t.Errorf("%+v: %+v", c, verdict)
		}
		check(run.Close())
	}
}
