package crawl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func listed(text string, table bool) (urls []string, err error) {
	err = scanURLList(strings.NewReader(text), table, func(url string) bool {
		urls = append(urls, url)
		return true
	})
	return urls, err
}

func TestURLListsAsPeopleSaveThem(t *testing.T) {
	want := []string{"https://example.com/a,b;c", "https://example.com/caf%C3%A9"}
	rapid.Check(t, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		table := rapid.Bool().Draw(t, "table")
		row := pick("URL", "  URL ", `"URL"`, "URL\tA note", "7\tURL", "URL # a note")
		if table {
			row = pick(`"URL"`, `"URL",Tea`, `1;"URL";Tea`, `"Tea, green","URL"`, "\"URL\"\tTea, green", `,"URL",`, "\"URL\",Tea\tcup", "\"Green\ntea\",\"URL\"", `"URL",5" cup`)
		}
		end := pick("\n", "\r\n", "\r", "\n\n", "\n# https://example.com/old\n", "\n,,\n")
		text := pick("", "url"+end, "Our pages"+end+end+"URL,Title"+end) +
			strings.Replace(row, "URL", pick("https://", "HTTPS://", "")+"example.com/a,b;c", 1) + end +
			strings.Replace(row, "URL", "https://Example.com/café", 1) + pick("", end)
		text = pick(text, "\ufeff"+text, must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)))
		if got, err := listed(text, table); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q gave %q, %v", text, got, err)
		}
	})
}

func TestACellMayHoldAnotherTablesSeparator(t *testing.T) {
	for _, text := range []string{
		"Tea\tcup,https://a.test/b;c", "Tea&nbsp;,https://a.test/b;c", "url,title\nhttps://a.test/b;c,Tea", "title;url\nTea, green;\"https://a.test/b;c\"",
	} {
		if got, err := listed(text+"\nhttps://a.test/d", true); err != nil || !slices.Equal(got, []string{"https://a.test/b;c", "https://a.test/d"}) {
			t.Errorf("%q gave %q, %v", text, got, err)
		}
	}
}

func TestATablesRowMayBeginWithANumberSign(t *testing.T) {
	text := "#,url\n#1 pick,https://a.test/1\n# 2,https://a.test/2\n#3 is gone, and so is 4\n#https://a.test/5,Tea\n#6;Tea;\"https://a.test/6\""
	if got, err := listed(text, true); err != nil || !slices.Equal(got, []string{"https://a.test/1", "https://a.test/6"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMistakesInAURLList(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "holds no URL",
		"example.com\n/about":         "line 2 holds no URL",
		"htp://example.com":           "line 1: ",
		"https://example.com/caf\xe9": "not UTF-8",
		strings.Repeat("x", 2<<20):    "longer than",
		"a.test,\"Tea\nb.test":        "line 1 opens a quotation mark",
	} {
		if _, err := listed(text, true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSourceFollowsItsURLList(t *testing.T) {
	s, db := newSite(t, routes{"/a": page("a", "linked"), "/b": named, "/linked": named}), newDB(t)
	source := quick()
	source.URLListFile = filepath.Join(t.TempDir(), "pages.txt")
	for _, names := range []string{"a b", "b"} {
		list := s.URL + "/" + strings.ReplaceAll(names, " ", "\n"+s.URL+"/")
		if err := os.WriteFile(source.URLListFile, []byte(list), 0o600); err != nil {
			t.Fatal(err)
		}
		crawl(t, db, source)
		expectTitles(t, db, names)
	}
}
