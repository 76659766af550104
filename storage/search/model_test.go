package search

import (
	"cmp"
	"context"
	"database/sql"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rendex/rendex/storage"
)

// world is one index file that is changed at random. Its server has a connection and caches of its own, as another
// process would, and lives through all of it.
type world struct {
	*rand.Rand
	ctx    context.Context
	path   string
	writer *storage.DB
	server *Searcher
}

var (
	animals     = []string{"lion", "tiger", "lynx", "tapir", "otter", "seal"}
	twoSources  = []string{"docs", "shop"}
	worldBoosts = Options{Boosts: []Boost{{URL: "/1", Factor: 2}}}

	worldSeed  = flag.Uint64("world.seed", 1, "the seed of the changes that search is compared after")
	worldSteps = flag.Int("world.steps", 70, "the number of those changes")
)

func execute(path, statements string) {
	db := must(sql.Open("sqlite3", path))
	must(db.Exec(statements))
	check(db.Close())
}

func (w *world) one(of []string) string { return of[w.IntN(len(of))] }

func (w *world) words(most int) string {
	words := make([]string, 1+w.IntN(most))
	for i := range words {
		words[i] = w.one(animals)
	}
	return strings.Join(words, " ")
}

func (w *world) url() string { return fmt.Sprint(site, w.IntN(40)) }

// content is often that of another page, and sometimes fills several blocks.
func (w *world) content() storage.Content {
	c := storage.Content{Title: "otter", Text: w.words(1)}
	if w.IntN(3) > 0 {
		c = storage.Content{Title: w.words(2), Text: w.words(8), Group: w.one(animals), Language: w.one([]string{"", "de"})}
		c.Citations = []storage.Citation{{URL: w.url(), Text: w.words(2)}}
	}
	if w.IntN(25) == 0 {
		c.Text += strings.Repeat(" "+w.words(3), 3000)
	}
	return c
}

func (w *world) documents() []storage.Document {
	documents := make([]storage.Document, 1+w.IntN(3))
	for i := range documents {
		documents[i] = storage.Document{URL: w.url(), Content: w.content()}
	}
	return documents
}

// crawl stores, replaces and removes pages in a few batches. The run may be finished, abandoned or interrupted.
func (w *world) crawl(db *storage.DB, source string, between func()) {
	run := must(db.BeginRun(w.ctx, source, []string{site}))
	for range 1 + w.IntN(4) {
		var batch storage.Batch
		for range 1 + w.IntN(6) {
			visit := storage.Visit{Target: storage.Target{URL: w.url(), Origin: site, Role: storage.RolePage}, Outcome: storage.Indexed}
			if visit.Remove = w.IntN(4) == 0; !visit.Remove {
				visit.Content = new(w.content())
				for i := range w.IntN(5) - 2 {
					visit.Content.Items = append(visit.Content.Items, storage.Item{URL: fmt.Sprint(visit.Target.URL, "#", i), Content: w.content()})
				}
			}
			batch.Starts, batch.Visits = append(batch.Starts, visit.Target), append(batch.Visits, visit)
		}
		must(run.Commit(w.ctx, batch))
		between()
	}
	if end := w.IntN(6); end > 1 {
		must(run.Finish(w.ctx, true))
	} else if end == 1 {
		check(run.Abandon(w.ctx))
	}
	check(run.Close())
}

func (w *world) change(t *testing.T) {
	source := w.one(twoSources)
	switch n := w.IntN(30); {
	case n < 12:
		w.crawl(w.writer, source, func() { w.compare(t, w.server) })
	case n < 20:
		push(w.writer, source, w.documents()...)
	case n < 24:
		same := func(string, string) bool { return false }
		must(w.writer.PinRemoved(w.ctx, source, w.url(), storage.Spelling{Key: strings.ToLower, Twin: same}))
	case n == 24:
		must(w.writer.Empty(w.ctx, source))
	case n < 27:
		execute(w.path, `CREATE TRIGGER refuse AFTER INSERT ON placements BEGIN SELECT raise(ABORT, 'refused'); END`)
		if w.writer.Push(w.ctx, source, w.documents()) == nil {
			t.Fatal("the push was not rolled back")
		}
		execute(w.path, `DROP TRIGGER refuse`)
	case n == 27:
		dry := must(w.writer.Rehearse(w.ctx, source))
		w.crawl(dry.DB, source, func() {})
		w.compare(t, New(dry.DB, Options{}))
		check(dry.Close())
	default:
		texts := []string{w.words(3), "tapri", "ly*", "t"}
		before := answers(w.server, Access{}, texts...)
		check(w.writer.Close())
		execute(w.path, `UPDATE analyzer SET version = 0`)
		w.writer = must(storage.Open(w.ctx, w.path))
		if after := answers(w.server, Access{}, texts...); after != before {
			t.Fatalf("an index made at once answers %s, and not %s", after, before)
		}
	}
}

// compare asks for some words in several ways, and expects what reading every stored document gives.
func (w *world) compare(t *testing.T, s *Searcher) {
	var stored []storage.Document
	for d, err := range s.db.Documents(w.ctx, "") {
		stored = append(stored, must(d, err))
	}
	has := func(text, words string) bool { return strings.Contains(" "+text+" ", " "+words+" ") }
	anywhere := func(d storage.Document, words string) bool { return has(d.Title, words) || has(d.Text, words) }
	a, b, phrase := w.one(animals), w.one(animals), w.words(3)
	for text, passes := range map[string]func(storage.Document) bool{
		"":                         func(storage.Document) bool { return true },
		a + " " + b:                func(d storage.Document) bool { return anywhere(d, a) && anywhere(d, b) },
		`"` + phrase + `" -` + b:   func(d storage.Document) bool { return anywhere(d, phrase) && !anywhere(d, b) },
		"title:" + a + " " + "ly*": func(d storage.Document) bool { return has(d.Title, a) && anywhere(d, "lynx") },
	} {
		var want, got []string
		wantGroups, gotGroups := map[string]int{}, map[string]int{}
		for _, d := range stored {
			if passes(d) {
				want = append(want, d.Source+d.URL+d.Title)
				wantGroups[d.Group]++
			}
		}
		delete(wantGroups, "")
		response := s.ask(Query{Text: text, Exact: true, Sort: "title", Limit: MaxLimit})
		for _, r := range response.Results {
			got = append(got, r.Source+r.URL+r.Title)
		}
		for _, group := range response.Groups {
			gotGroups[group.Value] = group.Count
		}
		slices.Sort(want)
		slices.Sort(got)
		inOrder := slices.IsSortedFunc(response.Results, func(a, b Result) int { return cmp.Compare(a.Title, b.Title) })
		if !slices.Equal(got, want) || response.Total != len(want) || !maps.Equal(gotGroups, wantGroups) || !inOrder {
			t.Fatalf("%q: got %v in %v, want %v in %v; in order: %t", text, got, gotGroups, want, wantGroups, inOrder)
		}
	}
}

func TestSearchAgreesWithReadingEveryDocument(t *testing.T) {
	w := &world{Rand: rand.New(rand.NewPCG(*worldSeed, 0)), ctx: t.Context(), path: filepath.Join(t.TempDir(), "index.db")}
	w.writer = must(storage.OpenOrCreate(w.ctx, w.path))
	defer func() { check(w.writer.Close()) }()
	w.server = New(must(storage.Open(w.ctx, w.path)), worldBoosts)
	defer w.server.db.Close()
	for _, source := range twoSources {
		push(w.writer, source)
	}
	// A writer that finds its own changes at odds with the index rebuilds that, which would hide the fault.
	execute(w.path, `CREATE TRIGGER no_rebuild BEFORE UPDATE ON analyzer WHEN old.version = new.version
		BEGIN SELECT raise(ABORT, 'a sound index was rebuilt'); END`)
	for range *worldSteps {
		w.change(t)
		w.compare(t, w.server)
	}
}
