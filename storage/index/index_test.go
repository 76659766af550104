package index

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rendex/rendex/storage/analyze"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

// stored is a segment with its blocks.
type stored struct {
	Segment
	blocks []Block
}

func store(write func(func(Block) error) (Segment, error)) (s stored) {
	var err error
	s.Segment, err = write(func(b Block) error {
		b.Postings, b.Positions = slices.Clone(b.Postings), slices.Clone(b.Positions)
		s.blocks = append(s.blocks, b)
		return nil
	})
	if err != nil {
		panic(err)
	}
	return s
}

func build(documents []Document) stored {
	builder := NewBuilder(new(analyze.Analyzer))
	for _, d := range documents {
		builder.Add(d)
	}
	return store(builder.Write)
}

func TestListsHoldWhatWasAdded(t *testing.T) {
	segment := build([]Document{
		{ID: 7, Text: "none"},
		{ID: -3, Title: "Lions", Text: "A lion" + strings.Repeat(" and", 20000) + " sea_lion lion", Headings: []string{"A lion"}},
	})
	var got []string
	for _, block := range segment.blocks {
		for list := range block.Lists(Words.With("lion")) {
			word := list.Word()
			for c := list.Cursor(); c.Next(); {
				got = append(got, fmt.Sprint(word.Form, word.Part, c.Posting, c.AppendPositions(nil)))
			}
		}
	}
	want := []string{"lionfalse {1 2 [0 30 0]} [3 20006]", "liontrue {1 1 [0 0 0]} [20005]", "lionsfalse {1 1 [60 0 0]} [0]"}
	if record := segment.Records.At(1); !slices.Equal(got, want) || record.ID != -3 || record.TextStart != 2 {
		t.Errorf("got %q and %+v", got, record)
	}
}

func TestMergingGivesWhatBuildingDoes(t *testing.T) {
	texts := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(rapid.StringOf(rapid.RuneFrom([]rune("abC_ 東"))).Draw(t, "text")+" ", rapid.IntRange(1, 300).Draw(t, "times"))
	})
	rapid.Check(t, func(t *rapid.T) {
		var parts []Part
		var live []Document
		for id := range rapid.IntRange(1, 4).Draw(t, "parts") {
			documents := make([]Document, rapid.IntRange(1, 4).Draw(t, "documents"))
			dead := NewSet(len(documents))
			for i := range documents {
				text := texts.Draw(t, "text")
				documents[i] = Document{ID: int64(10*id + i), Title: analyze.Clip(text, 9), Text: text, Citations: []Citation{{"a", text}}}
				if rapid.Bool().Draw(t, "dead") {
					dead.Add(i)
				} else {
					live = append(live, documents[i])
				}
			}
			segment := build(documents)
			segment.Dead = dead
			parts = append(parts, Part{segment.Segment, func(yield func(Block, error) bool) {
				for i := 0; i < len(segment.blocks) && yield(segment.blocks[i], nil); {
					i++
				}
			}})
		}
		merged := store(func(store func(Block) error) (Segment, error) { return Merge(parts, store) })
		if !reflect.DeepEqual(merged, build(live)) {
			t.Fatal("the segments differ")
		}
	})
}

func TestPlansKeepSegmentsFewAndCopyLittle(t *testing.T) {
	for _, batch := range []int{500, 100 << 10, 1 << 20, 5 << 20} {
		var sizes []Size
		copied, total := 0, 0
		for range 300 {
			sizes, total = append(sizes, Size{Documents: 1, Bytes: batch}), total+batch
			for plan := Plan(sizes); plan != nil; plan = Plan(sizes) {
				var merged Size
				for _, i := range plan {
					merged.Documents, merged.Bytes = merged.Documents+sizes[i].Documents, merged.Bytes+sizes[i].Bytes
					sizes[i].Documents = 0
				}
				sizes = append(slices.DeleteFunc(sizes, func(s Size) bool { return s.Documents == 0 }), merged)
				if copied += merged.Bytes; merged.Bytes > 3*fullBytes {
					t.Fatalf("a merge of %d bytes", merged.Bytes)
				}
			}
		}
		if len(sizes) > 3*fanIn+total/fullBytes || copied > 3*total+300*tinyBytes/4 {
			t.Errorf("batches of %d bytes: %d segments, and %d of %d bytes copied", batch, len(sizes), copied, total)
		}
	}
	if plan := Plan([]Size{{10, 5, fullBytes * 4}, {10, 6, fullBytes * 4}}); !slices.Equal(plan, []int{1}) {
		t.Errorf("for a segment that is mostly dead: %v", plan)
	}
}
