package storage

import (
	"context"
	"errors"
	"iter"
	"reflect"
	"strings"
	"testing"
	"time"
)

func withItemsNamed(name string, items ...string) Visit {
	v := Visit{Target: page(name), Outcome: Indexed, Content: &Content{Text: "questions"}, Reading: &Reading{}}
	for _, item := range items {
		v.Content.Items = append(v.Content.Items, Item{URL: v.Target.URL + "#" + item, Content: Content{Text: "answer " + item}})
	}
	return v
}

func exported(db *DB) (names []string) {
	for _, d := range must(collect(db.Documents(context.Background(), ""))) {
		names = append(names, nameOf(d.URL))
	}
	return names
}

func TestEveryPartOfContentIsStored(t *testing.T) {
	content := Content{
		Title: "t", Description: "d", Author: "a", Date: time.Date(1931, 2, 3, 4, 5, 6, 0, time.UTC), Language: "en", FileType: "pdf",
		ClickURL: origin + "/c", Thumbnail: origin + "/t", Images: []string{origin + "/i"}, Group: "g",
		Fields: Fields{"f": {{"1", KindText}, {"1.5", KindNumber}, {"true", KindBoolean}}}, Text: "text",
		Headings: []Heading{{1, "h", "h", 0}}, Definitions: []Definition{{"x", "x", 1}}, Citations: []Citation{{origin + "/b", "b"}},
		HTML: "<p>text</p>", Metadata: Metadata{"m": {"v"}},
	}
	for field, value := range reflect.ValueOf(content).Fields() {
		if value.IsZero() && field.Name != "Items" {
			t.Fatalf("give %s a value", field.Name)
		}
	}
	db := newDB(t)
	run := begin(t, db)
	store(run, Visit{Target: page("replaced"), Outcome: Indexed, Content: &Content{Text: "old"}})
	run = next(run)
	store(run, Visit{Target: page("replaced"), Outcome: Indexed, Content: &content}, Visit{Target: page("new"), Outcome: Indexed, Content: &content})
	check(next(run).Close())
	check(db.Push(t.Context(), "docs", []Document{{URL: page("pushed").URL, Content: content}}))
	for _, name := range []string{"replaced", "new", "pushed"} {
		if got := must(db.Document(t.Context(), "", page(name).URL)); !reflect.DeepEqual(got.Content, content) || got.Pushed != (name == "pushed") {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestSubItemsFollowTheirPage(t *testing.T) {
	db := newDB(t)
	run := begin(t, db)
	store(run, withItemsNamed("faq/copy", "a", "b"), withItemsNamed("other", "c", "c"))
	store(run, withItemsNamed("faq", "a", "b"))
	expect(t, "with an identical page", find(db, "answer"), "faq#a", "faq#b", "other#c")
	if n, item := must(run.CountDocuments(t.Context())), must(db.Document(t.Context(), "docs", page("faq#a").URL)); n != 2 || item.Parent != page("faq").URL {
		t.Errorf("%d pages, and the item %+v", n, item)
	}

	run = next(run)
	store(run, Visit{Target: page("faq"), Outcome: Gone, Remove: true}, withItemsNamed("other", "d"))
	check(next(run).Close())
	expect(t, "after a removal and a change", find(db, "answer"), "faq/copy#a", "faq/copy#b", "other#d")
	expect(t, "export", exported(db), "faq/copy", "faq/copy#a", "faq/copy#b", "other", "other#d")

	must(db.Empty(t.Context(), "docs"))
	expect(t, "emptied", find(db, "answer"))
}

func TestPushedDocumentsOutlastCrawls(t *testing.T) {
	db := newDB(t)
	run := begin(t, db)
	store(run, withItemsNamed("faq", "a"))
	pushed := func(name, text string) Document { return Document{URL: page(name).URL, Content: Content{Text: text}} }
	check(db.Push(t.Context(), "docs", []Document{pushed("faq", "teapot"), pushed("own", "toaster"), pushed("own", "teapot")}))

	for range 2 {
		run = next(run)
		store(run, withItemsNamed("faq", "a"), Visit{Target: page("own"), Outcome: Gone, Remove: true})
		check(run.RemoveExcluded(t.Context(), func(string) string { return "excluded" }))
	}
	run = next(run)
	expect(t, "pushed", find(db, "teapot"), "faq", "own")
	expect(t, "replaced", append(find(db, "answer"), find(db, "toaster")...))

	check(db.DeletePushed(t.Context(), "docs", page("faq").URL))
	must(run.Commit(t.Context(), Batch{Starts: []Target{page("faq")}}))
	if queued := must(run.Queue(t.Context(), StagePages, origin, 1)); queued[0].Current {
		t.Error("the page would not be read again")
	}
	store(run, withItemsNamed("faq", "a"))
	check(run.Close())
	expect(t, "export", exported(db), "faq", "faq#a", "own")
	if err := db.DeletePushed(t.Context(), "docs", page("faq").URL); !errors.Is(err, ErrNoDocument) {
		t.Errorf("deleting a crawled page as a pushed one: %v", err)
	}
}

func TestNewMetadataAloneIsStoredAndIsNoUpdate(t *testing.T) {
	db := newDB(t)
	visit := func(nonce string) Visit {
		return Visit{Target: page("a"), Outcome: Indexed, Content: &Content{Text: "same", Metadata: Metadata{"request": {nonce}}}}
	}
	run := begin(t, db)
	store(run, visit("1"))
	run = next(run)
	defer run.Close()
	store(run, visit("2"))
	if verdict := must(run.Finish(t.Context(), false)); verdict.Updated != 0 {
		t.Errorf("verdict %+v", verdict)
	}
	expect(t, "metadata", must(db.MetadataNames(t.Context(), "docs")).Metadata[0].Samples, "2")
}

func TestOmittedPartsAreNotDecoded(t *testing.T) {
	db := newDB(t)
	content := Content{Text: "text", Citations: []Citation{{origin, "home"}}, HTML: "<p>text</p>", Metadata: Metadata{"m": {"v"}}}
	check(db.Push(t.Context(), "docs", []Document{{URL: origin, Content: content}}))
	execute(db.path, `UPDATE documents SET citations = x'ff'`)
	content.Citations = nil
	if got := must(collect(db.Documents(t.Context(), "", PartCitations))); !reflect.DeepEqual(got[0].Content, content) {
		t.Errorf("without citations: %+v", got)
	}
	execute(db.path, `UPDATE documents SET html = x'ff', metadata = '{'`)
	got := must(collect(db.Documents(t.Context(), "", PartCitations, PartHTML, PartMetadata)))
	if !reflect.DeepEqual(got[0].Content, Content{Text: "text"}) {
		t.Errorf("without any part: %+v", got)
	}
}

func TestASnapshotIsTheSameEachTime(t *testing.T) {
	db := newDB(t)
	check(db.Push(t.Context(), "docs", []Document{{URL: page("a").URL}}))
	check(db.Snapshot(t.Context(), "", nil, func(documents iter.Seq2[Document, error]) error {
		before := must(collect(documents))
		check(db.Push(t.Context(), "docs", []Document{{URL: page("b").URL}}))
		if after := must(collect(documents)); len(before) != 1 || !reflect.DeepEqual(before, after) {
			t.Errorf("first %v, then %v", before, after)
		}
		return nil
	}))
}

func TestEmptyingForgetsASourceThatHoldsNothing(t *testing.T) {
	newHome(t)
	db, ctx := newDB(t), t.Context()
	check(must(db.BeginRun(ctx, "typo", []string{origin})).Close())
	check(db.Push(ctx, "documents", []Document{{URL: origin}}))
	check(saveJar(t, db, "cookies", "a login"))
	check(db.PinAdded(ctx, "pins", origin, Spelling{Key: strings.ToLower}))
	check(db.NoteRefusal(ctx, "refused", "401"))
	for _, source := range must(db.Sources(ctx)) {
		must(db.Empty(ctx, source))
	}
	expect(t, "sources", must(db.Sources(ctx)), "cookies", "documents", "pins", "refused")
}
