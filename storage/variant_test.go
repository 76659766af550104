package storage

import (
	"strings"
	"testing"
)

func TestAVariantOfItsCanonicalPageIsHidden(t *testing.T) {
	body := strings.Repeat("Tea is a drink. ", 30)
	original := "Tea\n" + body + "\nSeen 7 times"
	for _, c := range []struct {
		name, canonical, title, text string
		hidden                       bool
	}{
		{"chai", "tea", "Tea", "Tea\n(Redirected from Chai)\n" + body + "\nSeen 7 times", true},
		{"chai", "tea", "Tea", original + "\nPrinted", true},
		{"tea?from=mail", "tea", "Tea", "Tea\n" + body + "\nSeen 18 times", true},
		{"chai", "tea", "Tea", "Tea\n" + body + "\nSeen 18 times", false},
		{"chai", "tea", "Chai", original + "\nPrinted", false},
		{"chai", "tea", "Tea", original + "\nOne\nTwo", false},
		{"chai", "tea", "Tea", original + "\n" + strings.Repeat("x", maxRemarkBytes+1), false},
		{"chai", "", "Tea", original + "\nPrinted", false},
	} {
		db := newDB(t)
		run := begin(t, db)
		store(run,
			Visit{Target: page(c.canonical), Outcome: Indexed, Content: &Content{Title: "Tea", Text: original}},
			Visit{Target: page(c.name), Outcome: Indexed, Content: &Content{Title: c.title, Text: c.text}, Canonical: page(c.canonical).URL})
		must(run.Finish(t.Context(), false))
		if found := find(db, "drink"); c.hidden != (len(found) == 1 && found[0] == c.canonical) {
			t.Errorf("%s, titled %s, with %q: found %q", c.name, c.title, strings.Replace(c.text, body, "…", 1), found)
		}
	}
}

func TestOneLineMoreHidesNoFieldOrSubItem(t *testing.T) {
	text := strings.Repeat("A shirt of cotton. ", 30)
	for name, variant := range map[string]Content{
		"a field":    {Fields: Fields{"colour": {{Text: "crimson"}}}},
		"a sub-item": {Items: []Item{{URL: page("shirt/2#care").URL, Content: Content{Text: "crimson"}}}},
	} {
		db := newDB(t)
		run := begin(t, db)
		variant.Text = text + "\nIn stock"
		store(run,
			Visit{Target: page("shirt"), Outcome: Indexed, Content: &Content{Text: text}},
			Visit{Target: page("shirt/2"), Outcome: Indexed, Content: &variant, Canonical: page("shirt").URL})
		must(run.Finish(t.Context(), false))
		if len(find(db, "crimson")) != 1 {
			t.Errorf("%s was lost", name)
		}
	}
}
