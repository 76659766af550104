package selector

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWorkInATableGrowsWithItsRows(t *testing.T) {
	const rows, stepsARow = 2000, 500
	root := parse(t, "<table id=t>"+strings.Repeat("\n<tr><th>k<td><a href=/a>1</a><td>2<td>3", rows))
	for text, want := range map[string]int{
		"//tr/td[2]": rows, "//td[last()]": rows, "//th | //td": 4 * rows, "//td[position() > 1]": 2 * rows, "(//tr/td)[1]/a": 1,
		"id('t')/tbody/tr[position() > 1]/td[1]/a/@href": rows - 1, "//th/following-sibling::td[1]": rows, "(//tr/td[2])[last()]": 1,
		"id('t')/descendant::td[a][last()]": 1, "//tr[last()]/td": 3, "//tr/following-sibling::tr[1]": rows - 1,
	} {
		s, err := Compile(text)
		if err != nil {
			t.Fatal(err)
		}
		var search Search
		if matches, err := search.Find(s, root); err != nil || len(matches) != want || search.steps > stepsARow*rows {
			t.Errorf("%s: got %d matches in %d steps, %v", text, len(matches), search.steps, err)
		}
	}
}

func TestStepsGiveWhatTheWholeExpressionDoes(t *testing.T) {
	root := parse(t, page)
	step := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "", "/", "/", "/parent::", "ancestor::", "preceding-sibling::", "following-sibling::",
			"self::", "ancestor-or-self::", "following::", "preceding::"}).Draw(t, "axis") +
			rapid.SampledFrom([]string{"*", "*", "p", "td", "text()"}).Draw(t, "test") +
			rapid.SampledFrom([]string{"", "", "[1]", "[2]", "[last() - 1]", "[last()]", "[position() > 1][1]", "[a | b]", "[. != '/|]']"}).Draw(t, "predicate") +
			rapid.SampledFrom([]string{"", "", "", "[2]", "[last()]"}).Draw(t, "second predicate")
	})
	path := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"//*/", ".//tr/", "/html/body/", "(//td | //p)[2]/", "(//table)[last()]/"}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(step, 1, 2).Draw(t, "steps"), "/") + rapid.SampledFrom([]string{"", "/..", "/@*", "//@*[1]"}).Draw(t, "end")
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(path, 1, 2).Draw(t, "paths"), " | ")
		whole, cut := &expression{whole: newCompiledXPath(text)}, &expression{paths: cutIntoSteps(text)}
		if got, want := cut.find(new(Search), root), whole.find(new(Search), root); !slices.Equal(got, want) {
			t.Fatalf("%s: got %v, want %v", text, got, want)
		}
	})
}

// The library errs on the descendant axis, so it cannot be the measure here.
func TestPositionsAmongDescendantsCountThroughAllDepths(t *testing.T) {
	root := parse(t, `<div class=x><p class=x>1</p><div><p class=x><b>2</b></p><div><p>3</p></div></div><p class=x>4</p></div>`)
	for text, want := range map[string]string{
		"//body/descendant::p[@class][2]":                      "2",
		"//body/descendant::p[position() > 1][2]":              "3",
		"//div/descendant::p[1][last()]":                       "1 2 3",
		"//body/descendant-or-self::p[position() < 3][last()]": "2",
		"descendant-or-self::*[@class]/descendant::b":          "2",
		"//descendant::*[@class]//b":                           "2",
	} {
		e, err := compileXPath(text)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, match := range e.find(new(Search), root) {
			got = append(got, (&navigator{search: new(Search), position: position{node: match.Node}}).Value())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", text, got, want)
		}
	}
}
