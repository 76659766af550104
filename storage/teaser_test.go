package storage

import (
	"strings"
	"testing"
)

func TestASectionUnderALinkedHeadingIsATeaser(t *testing.T) {
	lines := []string{"Notes", "Rye", "A dark loaf.", "Baking", "An hour.", "About", "By a baker."}
	content := Content{Title: "Notes", Text: strings.Join(lines, "\n")}
	for line, level := range []int{1, 2, 0, 3, 0, 2} {
		if level > 0 {
			content.Headings = append(content.Headings, Heading{Level: level, Text: lines[line], Offset: strings.Index(content.Text, lines[line])})
		}
	}
	const all = "Notes Rye Baking About"
	for _, c := range []struct{ title, target, link, own, quoted string }{
		{"Notes", origin + "/rye", "Rye", "Notes About", "Rye\nA dark loaf.\nBaking\nAn hour.\n"},
		{"Notes", origin + "/rye", "Rye A dark loaf.", "Notes About", "Rye\nA dark loaf.\nBaking\nAn hour.\n"},
		{"Notes", origin + "/baking", "Baking", "Notes Rye About", "Baking\nAn hour.\n"},
		{"Notes", origin + "/about", "About", "Notes Rye Baking", "About\nBy a baker."},
		{"Notes", origin + "/rye", "Rye flour", all, ""},
		{"Notes", origin + ".org/rye", "Rye", all, ""},
		{"Notes", origin + "/notes", "Rye", all, ""},
		{"Rye | Notes", origin + "/rye", "Rye", all, ""},
		{"Home", origin + "/", "Notes", all, ""},
	} {
		content.Title, content.Citations = c.title, []Citation{{c.target, c.link}}
		own, quoted := content.withoutTeasers(origin + "/notes")
		if strings.Join(own, " ") != c.own || quoted != float32(len(c.quoted))/float32(len(content.Text)) {
			t.Errorf("%+v: got %q and %.2f", c, own, quoted)
		}
	}
}
