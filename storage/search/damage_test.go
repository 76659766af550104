package search

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rendex/rendex/storage"
)

func TestDamageIsReportedAndMended(t *testing.T) {
	for _, damage := range []string{
		`UPDATE blocks SET keys = unhex('7f' || substr(hex(keys), 3))`,
		`UPDATE blocks SET postings = unhex('7f' || substr(hex(postings), 3))`,
		`UPDATE blocks SET positions = substr(positions, 2)`,
		`UPDATE blocks SET postings = x''`,
		`UPDATE blocks SET segment_id = 2 WHERE segment_id = 1`,
		`UPDATE records SET records = substr(records, 25)`,
		`DELETE FROM records`,
		`UPDATE segments SET documents = 0`,
		`UPDATE segments SET documents = documents + 1`,
		`UPDATE segments SET dead = -1`,
		`UPDATE segments SET dead_set = x'ff'`,
	} {
		for _, mender := range []string{"merge", "next command", "next write"} {
			path := filepath.Join(t.TempDir(), "index.db")
			db := must(storage.OpenOrCreate(t.Context(), path))
			push(db, "docs", page("a", "Lion", "A lion."), page("b", "Lynx", "A lynx."))
			push(db, "docs", page("c", "Seal", "A seal."))
			execute(path, damage)
			if mender == "merge" {
				for i := range 8 {
					push(db, "docs", page(fmt.Sprint(i), "", "More."))
				}
			} else {
				_, err := New(db, Options{}).Search(t.Context(), Query{Text: "lion"})
				if err == nil || !strings.Contains(err.Error(), "damaged") {
					t.Errorf("%s: got %v", damage, err)
				}
				if mender == "next command" {
					check(must(storage.Open(t.Context(), path)).Close())
				} else {
					push(db, "other")
				}
			}
			if got := ranking(New(db, Options{}).ask(Query{Text: "lion"})); got != "a" {
				t.Errorf("%s, then the %s: got %q", damage, mender, got)
			}
			check(db.Close())
		}
	}
}

func TestAWriterMendsWrongPlacements(t *testing.T) {
	for _, damage := range []string{`UPDATE placements SET number = 99`, `UPDATE placements SET segment_id = 99`, `DELETE FROM placements`} {
		path := filepath.Join(t.TempDir(), "index.db")
		db := must(storage.OpenOrCreate(t.Context(), path))
		push(db, "docs", page("a", "Lion"), page("b", "Lion"))
		execute(path, damage)
		push(db, "docs", page("a", "Lynx"))
		if got := ranking(New(db, Options{}).ask(Query{Text: "lion"})); got != "b" {
			t.Errorf("%s: got %q", damage, got)
		}
		check(db.Close())
	}
}

func TestSpaceIsUsedAgainAndGivenBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index.db")
	sizeAfter := func(work func(*storage.DB)) int64 {
		db := must(storage.OpenOrCreate(t.Context(), path))
		work(db)
		check(db.Close())
		return must(os.Stat(path)).Size()
	}
	fill := func(db *storage.DB) {
		for i := range 30 {
			push(db, "docs", page(fmt.Sprint(i), "", strings.Repeat("a lion ", 5000)))
		}
	}
	empty, full := sizeAfter(func(*storage.DB) {}), sizeAfter(fill)
	refilled := sizeAfter(func(db *storage.DB) { fill(db); fill(db); fill(db) })
	emptied := sizeAfter(func(db *storage.DB) { must(db.Empty(t.Context(), "docs")) })
	if refilled > full*3/2 || emptied > empty*5/4 {
		t.Errorf("%d bytes when empty, %d when full, %d after replacing all three times, %d when emptied", empty, full, refilled, emptied)
	}
}
