package storage

import (
	"slices"
	"testing"
)

func segmentIDs(t *testing.T, db *DB) []int64 {
	return must(collect(stream(t.Context(), db.readers, scanID, `SELECT id FROM segments ORDER BY id`)))
}

// A rebuild gives the right answers too, but takes as long as indexing every document of every source.
func TestDocumentsThatComeAndGoInOneBatchRebuildNothing(t *testing.T) {
	lion := Content{Text: "lion"}
	for name, write := range map[string]func(*testing.T, *DB){
		"an identical page with a shorter URL": func(t *testing.T, db *DB) {
			store(begin(t, db), Visit{Target: page("a/copy"), Content: &lion}, Visit{Target: page("a"), Content: &lion})
		},
		"a URL pushed twice": func(t *testing.T, db *DB) {
			check(db.Push(t.Context(), "docs", []Document{{URL: page("a").URL}, {URL: page("a").URL, Content: lion}}))
		},
		"a stored URL pushed twice": func(t *testing.T, db *DB) {
			check(db.Push(t.Context(), "docs", []Document{{URL: page("a").URL, Content: lion}}))
			check(db.Push(t.Context(), "docs", []Document{{URL: page("a").URL}, {URL: page("a").URL, Content: lion}}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			db := newDB(t)
			check(db.Push(t.Context(), "other", []Document{{URL: origin, Content: Content{Text: "tiger"}}}))
			other := segmentIDs(t, db)[0]
			write(t, db)
			expect(t, "found", find(db, "lion"), "a")
			if !slices.Contains(segmentIDs(t, db), other) {
				t.Error("another source was indexed again")
			}
		})
	}
}
