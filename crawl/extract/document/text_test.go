package document

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func TestTextAsUsersSaveIt(t *testing.T) {
	const source = "---\ntitle: 'Café: a guide'\nauthor: [Kitchen, Garden]\ndate: 2024-03-05\n---\n# Menu\n\n- a [b](c.md)\n\n| x |\n|---|\n| né |\n"
	const want = `<h1>Menu</h1><ul><li>a <a href="c.md">b</a></li></ul><table><tr><td>x</td></tr><tr><td>né</td></tr></table>`
	for name, text := range map[string]string{
		"clean": source, "BOM": "\ufeff" + source, "CRLF": strings.ReplaceAll(source, "\n", "\r\n"),
		"UTF-16": must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(source)),
	} {
		content := mustRead(t, "README.MD", []byte(text), nil)
		markup := strings.NewReplacer("> <", "><").Replace(markupOf(content))
		if markup != want || content.Title != "Café: a guide" || content.Author != "Kitchen, Garden" || content.Modified.Day() != 5 {
			t.Errorf("%s: got %s with %+v", name, markup, content.Properties)
		}
	}
}

func TestEncodingOfText(t *testing.T) {
	late := strings.Repeat("a ", 1000)
	for _, c := range []struct{ name, contentType, body string }{
		{"a.txt", "", "né."},
		{"a.txt", "", late + "né."},
		{"a.txt", "text/plain", late + "né."},
		{"a.txt", "text/plain", "<meta charset=koi8-r> né."},
		{"a.txt", "text/plain", "\xff né."},
		{"a.txt", "text/plain; charset=windows-1252", late + "n\xe9."},
		{"a.txt", "text/plain; charset=UTF-8", late + "né."},
		{"a.txt", "text/plain; charset=iso-8859-1", "\ufeff" + late + "né."},
		{"a.md", "text/plain", late + "né."},
		{"a.md", "text/plain; Charset=windows-1252", "n\xe9."},
	} {
		file := File{Kind: Label{Name: c.name}.Kind(), Body: []byte(c.body), ContentType: c.contentType}
		if markup := markupOf(must(newReader(nil).Read(t.Context(), file))); !strings.Contains(markup, "né.") {
			t.Errorf("%s as %q: got %q", c.name, c.contentType, strings.TrimPrefix(markup, late))
		}
	}
}

func TestFrontMatter(t *testing.T) {
	for _, block := range []string{
		"---\ntitle: Pears\nlanguage: de\nkeywords: [a, b]\ndate: 2024-03-05\n---",
		"---\nTitle: Pears\nLang: de\nTags:\n- a\n- b\nDate: 2024-03-05 10:00\n...",
		"+++\ntitle = 'Pears'\nlang = 'de'\ntags = ['a', 'b']\ndate = 2020-01-01T10:00:00Z\nlastmod = 2024-03-05\n+++",
	} {
		for _, end := range []string{"\n", "\r\n"} {
			content := mustRead(t, "a.md", []byte(strings.ReplaceAll(block+"\nText", "\n", end)), nil)
			expectMarkup(t, content, "<p>Text</p>")
			if got := content.Title + content.Language + content.Keywords + content.Modified.Format(" 2006-01-02"); got != "Pearsdea, b 2024-03-05" {
				t.Errorf("%q: got %q", block, got)
			}
		}
	}
	// Rules around a paragraph are no front matter.
	expectMarkup(t, mustRead(t, "a.md", []byte("---\n\nText\n\n---\n"), nil), "<p>Text</p>")
}

func TestTitlesThatProgramsMakeUp(t *testing.T) {
	for _, title := range []string{
		"Untitled-1", "(untitled)", "Untitled document", "Unbenannt 2", "Sans titre", "Document12", "Dokument1", "Book1", "Folie 1", "Title",
		"PowerPoint Presentation", "PowerPoint-Präsentation", "Présentation PowerPoint", "Presentación de PowerPoint", "PowerPoint 演示文稿",
		"Microsoft Word - a", `C:\My files\report.DOCM`, "final v2.pdf", "about:blank",
	} {
		if realTitle(title) != "" {
			t.Errorf("%q is kept", title)
		}
	}
	for _, title := range []string{"Book", "Title IX", "Untitled works", "Presentation skills", "From .doc to .pdf", "Document 2024", "robots.txt"} {
		if realTitle(title) != title {
			t.Errorf("%q is dropped", title)
		}
	}
}

func TestMarkupInTextGivesNoOrders(t *testing.T) {
	const markup = `<h1 onclick=x>Stock</h1><meta http-equiv=refresh content="0;/a"><base href=/b><script>c</script><div>d<sup>2</sup></div>`
	for _, name := range []string{"a.md", "a.xls"} {
		content := mustRead(t, name, []byte(markup), nil)
		if expectMarkup(t, content, "<h1>Stock</h1><div>d<sup>2</sup></div>"); content.Title != "Stock" {
			t.Errorf("%s: got the title %q", name, content.Title)
		}
	}
}

func TestCostlyMarkdownIsPlainText(t *testing.T) {
	for name, text := range map[string]string{
		"brackets": strings.Repeat("[a](", 50_000), "emphasis": strings.Repeat("*a_ ", 50_000), "quotes": strings.Repeat(">", 600),
		"table": strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + strings.Repeat("\nb", 1000),
		"links": "[a]: /" + strings.Repeat("b", 100_000) + "\n\n" + strings.Repeat("[a]\n\n", 1000),
	} {
		if markup := markupOf(mustRead(t, "a.md", []byte(text), nil)); !strings.HasPrefix(markup, "<pre>") {
			t.Errorf("%s: got %.50s", name, markup)
		}
	}
	lists := strings.Repeat("- ", 5000) + "a" + strings.Repeat("\n", maxMarkdown/2)
	if content, err := read(t, "a.md", []byte(lists), func(o *Options) { o.Timeout = 20 * time.Millisecond }); err != nil || !content.Partial {
		expectError(t, "lists", err, "document_timeout", true)
	}
}
