package search

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rendex/rendex/storage"
)

// answers returns what a caller is told about some texts, with every feature in use.
func answers(s *Searcher, access Access, texts ...string) string {
	var all []any
	for _, text := range texts {
		all = append(all,
			s.ask(Query{Text: text, Access: access, Facets: []string{AllFacets, "project"}, Limit: 100}),
			must(s.Suggest(context.Background(), Suggest{Text: text, Access: access})))
	}
	return string(must(json.MarshalIndent(all, "", " ")))
}

func TestAHiddenSourceChangesNoAnswer(t *testing.T) {
	searcher := library(t)
	texts := append(slices.Sorted(maps.Keys(syntax)), "merger", "mergre", "mer", "dead m", "project:falcon", "vacum", "haussa",
		site+"plan", "merger-plan", "merg", "10000", "kx20", "take over", "takeover", "sopimus", "🦅", "dead 🦅")
	open := answers(searcher, Access{}, texts...)

	push(searcher.db, "board", with(in("fi", page("plan", "Merger plan", "#Vacuum", "A dead merger, vacum, in the water.",
		"A take-over of 10 000 KX200 🦅, yhtiösopimuslaki.")),
		func(d *storage.Document) {
			d.Group, d.Author, d.Fields = "Secret", "Quill", storage.Fields{"project": {{Text: "falcon"}}}
			d.Citations = []storage.Citation{{URL: site + "tuning", Text: "vacuum"}}
		}))
	if answers(searcher, Access{}, texts...) == open {
		t.Error("the source changes nothing for those who see it")
	}
	if got := answers(searcher, Only("docs", "shop", "absent"), texts...); got != open {
		t.Errorf("got %s, want %s", got, open)
	}
	if got, want := answers(searcher, Only(), texts...), answers(New(newDB(t), Options{}), Access{}, texts...); got != want {
		t.Errorf("with no access: got %s", got)
	}
}

// However documents came, changed and went, and whatever was merged, the answers are those of an index made at once.
func TestAnswersDependOnlyOnThePresentDocuments(t *testing.T) {
	options := Options{Boosts: []Boost{{URL: "/1", Factor: 2}}}
	lived, fresh := New(newDB(t), options), New(newDB(t), options)
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"lion", "lions", "tiger", "lynx", "sea_lion", "tapir"}), 1, 3)
	var present []storage.Document
	rapid.Check(t, func(t *rapid.T) {
		for range 3 {
			phrase := func() string { return strings.Join(words.Draw(t, "words"), " ") }
			d := page(fmt.Sprint(rapid.IntRange(0, 25).Draw(t, "name")), phrase(), "#"+phrase(), phrase())
			d.Group, d.Citations = phrase(), []storage.Citation{{URL: site + "1", Text: phrase()}}
			if i := slices.IndexFunc(present, func(old storage.Document) bool { return old.URL == d.URL }); i >= 0 {
				present = slices.Delete(present, i, i+1)
				check(lived.db.DeletePushed(t.Context(), "docs", d.URL))
			}
			if rapid.IntRange(0, 3).Draw(t, "kept") > 0 {
				present = append(present, d)
				push(lived.db, "docs", d)
			}
		}
		push(fresh.db, "docs")
		must(fresh.db.Empty(t.Context(), "docs"))
		push(fresh.db, "docs", present...)
		text := rapid.SampledFrom([]string{"lion tiger", `"lynx lion"`, "sea_lion -tapir", "tapri", "ly*", "t", ""}).Draw(t, "text")
		if got, want := answers(lived, Access{}, text), answers(fresh, Access{}, text); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}
