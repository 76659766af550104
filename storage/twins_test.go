package storage

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTheTwinThatIsShownRestsOnTheSetAlone(t *testing.T) {
	type twin struct{ name, canonical, text string }
	names := rapid.SampledFrom([]string{"a", "b", "aa", "ab", "ba", "aaa"})
	twins := rapid.Custom(func(t *rapid.T) twin {
		return twin{
			names.Draw(t, "name"), rapid.OneOf(rapid.Just(""), names).Draw(t, "canonical"),
			rapid.SampledFrom([]string{"tea", "tea", "milk"}).Draw(t, "text"),
		}
	})
	db := newDB(t)
	rapid.Check(t, func(rt *rapid.T) {
		run := must(db.BeginRun(t.Context(), "docs", []string{origin}))
		defer func() { check(run.Close()); must(db.Empty(t.Context(), "docs")) }()
		stored := map[string]twin{}
		verify := func() {
			for _, text := range []string{"tea", "milk"} {
				set := slices.DeleteFunc(slices.Collect(maps.Values(stored)), func(w twin) bool { return w.text != text })
				unnamed := func(w twin) int {
					return -min(slices.IndexFunc(set, func(other twin) bool { return other.canonical == w.name }), 0)
				}
				var want []string
				if len(set) > 0 {
					want = append(want, slices.MinFunc(set, func(a, b twin) int {
						return cmp.Or(unnamed(a)-unnamed(b), len(a.name)-len(b.name), cmp.Compare(a.name, b.name))
					}).name)
				}
				expect(rt, text, find(db, text), want...)
			}
		}
		for round := range 2 { // the first adds pages, and the second also changes them
			met := rapid.SliceOfDistinct(twins, func(w twin) string { return w.name }).Draw(rt, "pages")
			for batch := range slices.Chunk(met, rapid.IntRange(1, 4).Draw(rt, "batch")) {
				var visits []Visit
				for _, w := range batch {
					v := Visit{Target: page(w.name), Outcome: Indexed, Content: &Content{Text: w.text}}
					if w.canonical != "" {
						v.Canonical = page(w.canonical).URL
					}
					visits, stored[w.name] = append(visits, v), w
				}
				store(run, visits...)
				if round == 0 {
					verify()
				}
			}
			run = next(run)
			verify()
		}
	})
}
