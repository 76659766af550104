package sitemap

import (
	"bytes"
	"errors"
	"flag"
	"html"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // A default that the command line can override.
	os.Exit(m.Run())
}

func urls(file string) ([]string, error) {
	var found []string
	err := Parse(strings.NewReader(file), func(e Entry) { found = append(found, e.URL) })
	return found, err
}

func gzipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, s)
	_ = w.Close()
	return b.String()
}

func TestSpellingsOfOneSitemap(t *testing.T) {
	const body = `<urlset><url><loc>/é</loc></url><url><loc>/b?x=1&amp;copy=2</loc></url></urlset>`
	const utf16Declared = `<?xml version="1.0" encoding="UTF-16"?>` + body
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(utf16Declared)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(body) }

	for name, file := range map[string]string{
		"plain":            body,
		"gzip":             gzipped(body),
		"prolog":           "\ufeff\r\n\r\n<?xml version=\"1.0\"?><?xml-stylesheet href=\"s.xsl\"?><!-- c -->" + body + "junk<",
		"Latin-1":          `<?xml version="1.0" encoding="ISO-8859-1"?>` + replace("é", "\xe9"),
		"UTF-16":           utf16,
		"UTF-16 in name":   utf16Declared,
		"prefix":           replace("</", "</s:", "<", "<s:"),
		"upper case":       replace("url", "URL", "loc", "Loc"),
		"CDATA":            replace("<loc>", "<loc>\n<![CDATA[\u00a0", "</loc>", "]]> </loc>", "&amp;", "&"),
		"bare ampersand":   replace("&amp;", "&"),
		"no loc":           replace("<loc>", "", "</loc>", ""),
		"unclosed url":     replace("</url>", ""),
		"unclosed loc":     replace("</loc>", ""),
		"two locs":         replace("</url><url>", ""),
		"wrapped value":    replace("<loc>", "<loc><url>", "</loc>", "</url></loc>"),
		"image":            replace("<url>", "<url><image:image><image:loc>/i</image:loc></image:image><video:loc>/v</video:loc>"),
		"unprefixed image": replace("</loc>", `</loc><image xmlns="i"><loc>/i</loc><br></image>`),
		"empty item":       replace("<url>", "<url/><url><loc/></url><url>"),
	} {
		got, err := urls(file)
		if want := []string{"/é", "/b?x=1&copy=2"}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestIndexAndDates(t *testing.T) {
	noon := time.Date(2024, 5, 6, 12, 0, 0, 0, time.UTC)
	for date, modified := range map[string]time.Time{
		"2024-05-06T14:00:00+02:00": noon,
		"2024-05-06T12:00Z":         noon,
		" 2024-05-06 12:00:00 ":     noon,
		"2024-05-06":                noon.Add(-12 * time.Hour),
		"yesterday":                 {},
	} {
		var got []Entry
		err := Parse(strings.NewReader(`<sitemapindex><sitemap><lastmod>`+date+`</lastmod><loc>/a</loc></sitemap>`+
			`<sitemap><loc>/b</loc></sitemap></sitemapindex>`), func(e Entry) { got = append(got, e) })
		want := []Entry{{URL: "/a", Modified: modified, Sitemap: true}, {URL: "/b", Sitemap: true}}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", date, got, err)
		}
	}
}

func TestOtherContent(t *testing.T) {
	for _, file := range []string{
		"", "<!doctype html><html><urlset>", "see <urlset>", "<rss/>", "\x1f\x8bbroken", gzipped(strings.Repeat(" ", 1<<20)),
	} {
		if got, err := urls(file); got != nil || !errors.Is(err, ErrNotSitemap) {
			t.Errorf("%.30q: got %q, %v", file, got, err)
		}
	}
}

func TestCutOffFileYieldsOnlyWholeURLs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(rapid.StringMatching(`/[a-zé&<]{1,6}`), 1, 4).Draw(t, "urls")
		file := "<urlset>"
		for _, url := range all {
			file += "<url><loc>" + html.EscapeString(url) + "</loc><priority>1</priority></url>"
		}
		for cut := len("<urlset>"); cut <= len(file); cut++ {
			got, err := urls(file[:cut])
			if err == nil || errors.Is(err, ErrNotSitemap) {
				t.Fatalf("%q: error %v", file[:cut], err)
			}
			if len(got) < strings.Count(file[:cut], "</loc>") || !slices.Equal(got, all[:len(got)]) {
				t.Fatalf("%q: got %q", file[:cut], got)
			}
		}
	})
}

func TestLimits(t *testing.T) {
	got, err := urls("<urlset>" + strings.Repeat("<url>a", MaxEntries+1) + "</urlset>")
	if len(got) != MaxEntries || !errors.Is(err, ErrTooManyEntries) {
		t.Errorf("too many entries: got %d, %v", len(got), err)
	}

	padding := gzipped(strings.Repeat("<!--"+strings.Repeat(" ", 1<<10)+"-->", 1<<10))
	got, err = urls(gzipped("<urlset><url><loc>/a</loc></url>") + strings.Repeat(padding, 10*MaxSize>>20))
	if len(got) != 1 || !errors.Is(err, ErrTooLarge) {
		t.Errorf("gzip bomb: got %q, %v", got, err)
	}
}
