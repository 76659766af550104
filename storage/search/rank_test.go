package search

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rendex/rendex/storage"
)

// In each case the documents are in the order in which the query must rank them. Ties would reverse it.
func TestRanking(t *testing.T) {
	filler := strings.Repeat("and so on ", 10)
	links := func(name string, texts ...string) (citations []storage.Citation) {
		for _, text := range texts {
			citations = append(citations, storage.Citation{URL: site + name, Text: text})
		}
		return citations
	}
	boosted := func(boost string) func(*storage.Document) {
		return func(d *storage.Document) {
			d.Fields = storage.Fields{"boost": {{Text: boost, Kind: storage.KindNumber}}}
		}
	}
	for name, c := range map[string]struct {
		query     string
		documents []storage.Document
		options   Options
		// other are in another source, and match nothing.
		other []storage.Document
	}{
		"places": {query: "yeast", documents: []storage.Document{
			page("a", "Yeast", "#Yeast"), page("b", "Bread", "#Yeast"), page("c", "Bread", "=yeast"),
			page("d", "Bread", "Add yeast, more yeast and yet more yeast."), page("e", "Bread", "Add yeast."),
		}},
		"a post before its teaser": {query: "dark loaf", documents: []storage.Document{
			page("a", "Rye", "A dark loaf.", filler),
			with(page("b", "May", "#Rye", "A dark loaf."), func(d *storage.Document) { d.Citations = links("a", "Rye") }),
		}},
		"a short heading": {query: "yeast", documents: []storage.Document{
			page("a", "", "#4.2. Yeast", "How to keep it alive"), page("b", "", "#How to keep yeast alive"),
		}},
		"a name before its arguments": {query: "trim", documents: []storage.Document{
			page("a", "", "=trim(text, side, characters)"), page("b", "", "=pad(text, trim)"),
		}},
		"the query as a heading": {query: "sour dough", documents: []storage.Document{
			page("a", "", "#Sour dough", "dough sour"), page("b", "", "#Dough, sour", "sour dough"),
		}},
		"nearness": {query: "rye flour", documents: []storage.Document{
			page("a", "", "rye flour "+filler), page("b", "", "flour of rye "+filler), page("c", "", "rye "+filler+"flour"),
		}},
		"a whole identifier": {query: "max_size", documents: []storage.Document{
			page("a", "", "Set max_size now."), page("b", "", "Set max_size_hint."),
		}},
		"a word before a part": {query: "size", documents: []storage.Document{
			page("a", "", "The size is set."), page("b", "", "Set max_size, maxSize."),
		}},
		"the form typed": {query: "baking", documents: []storage.Document{page("a", "", "baking"), page("b", "", "baked")}},
		"all the words": {query: "rye spelt malt the", documents: []storage.Document{
			page("a", "", "the malt spelt rye"), page("b", "", "malt spelt rye"),
		}, other: []storage.Document{page("x", "", "the"), page("y", "", "the"), page("z", "", "the")}},
		"the word before its synonym": {query: "tv", options: Options{Synonyms: []string{"tv, television"}},
			documents: []storage.Document{page("a", "", "tv"), page("b", "", "television")}},
		"links of the same source": {query: "oven", documents: []storage.Document{
			page("a", "", "oven"), page("b", "", "oven"),
			with(page("c", "", "oven"), func(d *storage.Document) {
				d.Citations = append(append(links("a", "Ovens"), links("b", "an oven for pizza")...), links("c", "oven")...)
			}),
		}, other: []storage.Document{with(page("x", "", "far"), func(d *storage.Document) { d.Citations = links("c", "oven") })}},
		"boosts": {query: "oven",
			options: Options{Boosts: []Boost{{URL: "/new/", Factor: 3}, {Field: "group", Value: "old", Factor: 0.5}}},
			documents: []storage.Document{
				with(page("a", "", "oven"), boosted("10")), page("new/b", "", "oven"), page("c", "", "oven"),
				with(page("d", "", "oven"), func(d *storage.Document) { d.Group = "Old" }), with(page("e", "", "oven"), boosted("0.1")),
			}},
	} {
		searcher := searcherOf(t, c.options, c.documents...)
		push(searcher.db, "other", c.other...)
		var want []string
		for _, d := range c.documents {
			want = append(want, strings.TrimPrefix(d.URL, site))
		}
		if got := ranking(searcher.ask(Query{Text: c.query})); got != strings.Join(want, " ") {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestPagesAreCutFromOneList(t *testing.T) {
	var documents []storage.Document
	for i := range 2 * finalists {
		documents = append(documents, page(fmt.Sprint(i), "", "rye "+strings.Repeat("and ", i%13)+strings.Repeat("flour ", 1+i%7)))
	}
	searcher := searcherOf(t, Options{}, documents...)
	var pages []string
	for offset := 0; offset < len(documents); offset += 70 {
		pages = append(pages, ranking(searcher.ask(Query{Text: "rye flour", Offset: offset, Limit: 70})))
	}
	all := searcher.ask(Query{Text: "rye flour", Limit: MaxLimit})
	if all.Total != len(documents) || strings.Join(pages, " ") != ranking(all) {
		t.Errorf("the pages differ from the list of %d", all.Total)
	}
}
