package sitemap

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"html"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // A default that the command line can override.
	os.Exit(m.Run())
}

const origin = "https://a.test"

// parse reads a file that is published in the folder /docs/.
func parse(opts Options, file string) (entries []Entry, report Report, err error) {
	parser := Parser{Options: opts, URL: origin + "/docs/map", AllowHTML: true}
	report, err = parser.Parse(strings.NewReader(file), func(e Entry) { entries = append(entries, e) })
	return entries, report, err
}

func paths(entries []Entry) (found []string) {
	for _, e := range entries {
		found = append(found, strings.ReplaceAll(strings.TrimPrefix(e.URL, origin), "%C3%A9", "é"))
	}
	return found
}

func urls(file string) ([]string, error) {
	entries, _, err := parse(Options{}, file)
	return paths(entries), err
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

func TestFormats(t *testing.T) {
	const a, b = origin + "/docs/a", origin + "/b"
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b)
	for format, files := range map[Format][]string{
		XML:   {`<urlset xml:base="/docs/"><url><loc>a</loc></url><url><loc>` + b + `</loc></url></urlset>`},
		Index: {`<sitemapindex><sitemap><loc>a</loc></sitemap><sitemap>` + b + `</sitemap></sitemapindex>`},
		Text: {
			a + "\n" + b, "\ufeff\r\n " + a + " \r\n\r\n" + b + "\r\n", a + "\r" + b, utf16, gzipped(a + "\n" + b),
			"# pages\nAddress\n\"" + a + "\",2024\n" + b + "\t2024\n", strings.ToUpper(origin) + "/docs/a\n/b",
		},
		RSS: {`<rss><channel xml:base="/docs/x"><link>/</link><image><url>/i</url></image><item><atom:link href="/x"/>` +
			`<guid>` + b + `</guid><link>a</link></item><item><guid>7</guid></item><item><guid>` + b + `</guid></item></channel></rss>`},
		RDF: {`<rdf:RDF><channel><link>/</link></channel><item rdf:about="` + b + `"><link>a</link></item>` +
			`<item rdf:about="` + b + `"/></rdf:RDF>`},
		Atom: {`<feed><link href="/"/><entry><link rel="edit" href="/x"/><source><link href="/x"/></source><link href=" a"/>` +
			`<link href="/x"/></entry><entry xml:base="/"><link rel="alternate" href="b"/></entry></feed>`},
		HTML: {`<!doctype html><a href=a>A</a><a href=/b>B</a>`, gzipped(`<ul><li><a href=a>A</a><li>` + b)},
	} {
		for _, file := range files {
			entries, report, err := parse(Options{}, file)
			if got := paths(entries); err != nil || report.Format != format || !slices.Equal(got, []string{"/docs/a", "/b"}) {
				t.Errorf("%q: got %q, %v, %v", file, got, report, err)
			} else if entries[0].Sitemap != (format == Index) {
				t.Errorf("%q: got %+v", file, entries[0])
			}
		}
	}
}

func TestOtherContent(t *testing.T) {
	for _, file := range []string{
		"", "<!doctype html><html><urlset>", "see <urlset>", "<svg/>", "\x1f\x8bbroken", gzipped(strings.Repeat(" ", 1<<20)),
		"Not found", "Read me\nSee the site:\n" + origin, "Sitemap: " + origin, `{"url": "` + origin + `"}`,
	} {
		if _, err := (Parser{}).Parse(strings.NewReader(file), func(e Entry) { t.Error(e) }); !errors.Is(err, ErrNotSitemap) {
			t.Errorf("%.30q: got %v", file, err)
		}
	}
}

func urlset(locs ...string) string {
	return "<urlset><url><loc>" + strings.Join(locs, "</loc></url><url><loc>") + "</loc></url></urlset>"
}

func TestInvalidEntriesAreCounted(t *testing.T) {
	entries, report, err := parse(Options{}, urlset("ftp://ann:secret@a.test/?key=1", "not a url", "www.a.test/b", "http://", "/a"))
	want := []string{invalidURL + `: 4, such as "a.test/"`}
	if err != nil || len(entries) != 1 || !slices.Equal(report.Problems, want) {
		t.Errorf("got %v, %v, %v", entries, report, err)
	}
}

func TestStrict(t *testing.T) {
	const inside = origin + "/docs/a"
	longest := inside + strings.Repeat("a", strictLength-1-len(inside))
	entries, report, err := parse(Options{Strict: true},
		urlset(inside, longest, longest+"a", "/docs/b", origin+"/docs/../a", origin+"/docs2/a", "http://a.test/docs/a", "https://b.test/docs/a"))
	if err != nil || len(entries) != 2 || len(report.Problems) != 3 {
		t.Errorf("got %v, %v, %v", entries, report, err)
	}

	full := strings.Repeat(inside+"\n", strictEntries)
	if entries, _, err := parse(Options{Strict: true}, full); len(entries) != strictEntries || err != nil {
		t.Errorf("a full file: got %d, %v", len(entries), err)
	}
	for want, file := range map[string]string{
		"50000 entries": full + inside,
		"10 MiB":        gzipped(strings.Repeat(inside+strings.Repeat(" ", 1<<20)+"\n", 10)),
		"cut off":       strings.TrimSuffix(urlset(inside), "</urlset>"),
		"HTML":          `<a href="a">A</a>`,
	} {
		if entries, _, err := parse(Options{Strict: true}, file); entries != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %d, %v", want, len(entries), err)
		}
	}
}

func TestAlternates(t *testing.T) {
	const links = `<x:link rel="alternate" hreflang="de" href="/de"/><x:link rel="alternate" hreflang="en" href="/en"/>` +
		`<x:link rel="alternate" hreflang="x-default" href="/"/><x:link rel="alternate" media="print" href="/print"/>`
	const file = `<urlset><url><loc>/en</loc>` + links + `</url><url>` + links + `<loc>/de</loc><lastmod>2024</lastmod></url></urlset>`
	for on, want := range map[bool][]string{false: {"/en", "/de"}, true: {"/en", "/de", "/"}} {
		entries, _, err := parse(Options{Alternates: on}, file)
		if err != nil || !slices.Equal(paths(entries), want) || entries[1].Modified.IsZero() {
			t.Errorf("%v: got %v, %v", on, entries, err)
		}
	}
}

func TestMetadata(t *testing.T) {
	entries, report, err := parse(Options{}, `<urlset><url><loc>/a</loc><priority> 0.5 </priority>
		<c:metadata xmlns:c="c"><Audience>home;office</Audience><tag>a</tag><tag><![CDATA[<b>b</b>]]></tag><none/></c:metadata>
		<video:video><video:title>Kettle</video:title><video:price currency="EUR">2</video:price></video:video>
		<PageMap xmlns="p"><DataObject><Attribute name="Review">4</Attribute></DataObject></PageMap>
		<huge>`+strings.Repeat("a", maxValue+1)+`</huge></url><url><loc>/b</loc></url></urlset>`)
	want := map[string][]string{
		"priority": {"0.5"}, "audience": {"home;office"}, "tag": {"a", "<b>b</b>"}, "video.title": {"Kettle"},
		"video.price": {"2"}, "video.price.currency": {"EUR"}, "pagemap.dataobject.review": {"4"},
	}
	if err != nil || len(entries) != 2 || !reflect.DeepEqual(entries[0].Metadata, want) || entries[1].Metadata != nil || len(report.Problems) != 1 {
		t.Errorf("got %v, %v, %v", entries, report, err)
	}
}

func TestCutOffFileYieldsOnlyWholeURLs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(rapid.StringMatching(`/[a-zé&]{1,6}`), 1, 4).Draw(t, "urls")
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

func TestBrokenGzipYieldsOnlyWholeLines(t *testing.T) {
	var file string
	for i := range 100 {
		file += fmt.Sprintf("%s/%d/end\n", origin, i*i)
	}
	packed := gzipped(file)
	for cut := len(packed) - 60; cut < len(packed); cut++ {
		got, err := urls(packed[:cut])
		if err == nil || slices.ContainsFunc(got, func(url string) bool { return !strings.HasSuffix(url, "/end") }) {
			t.Fatalf("cut at %d: got %q, %v", cut, got, err)
		}
	}
}

// endless repeats a text, and counts the bytes that are read.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestEndlessFilesAreRefusedEarly(t *testing.T) {
	const first = "<urlset><url><loc>/a</loc></url>"
	long := strings.Repeat("a", 8000)
	for _, c := range []struct {
		start, repeated, want string
		most                  int
	}{
		{first, strings.Repeat(" ", 1000), "without an entry", maxGap},
		{first + "<url><loc>", long, "without an entry", maxGap},
		{gzipped(first), gzipped(strings.Repeat(" ", 1<<20)), "without an entry", 1 << 20},
		{origin + "\n", "\n#" + long, "without an entry", maxGap},
		{"<!doctype html>", long, "without an entry", maxGap},
		{origin + "\n", "/\n" + origin + "/\n" + origin + "/\n", "entries", maxEntries * len(origin)},
		{`<rss xml:base="/` + long + `/">`, "<item><link>a</link></item>", "100 MiB", 1 << 20},
	} {
		rest := &endless{text: c.repeated}
		_, err := Parser{URL: origin + "/", AllowHTML: true}.Parse(io.MultiReader(strings.NewReader(c.start), rest), func(Entry) {})
		if !errors.As(err, new(*LimitError)) || !strings.Contains(err.Error(), c.want) || rest.read > c.most+4*headSize {
			t.Errorf("%.40q: got %v after %d bytes", c.start, err, rest.read)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range []string{
		urlset("/a", origin), origin + "\n/b", gzipped(origin), `<a href="a"><pre>&lt;urlset>&lt;url>/a</pre><urlset><url>/b`,
		`<urlset><url><loc>/a</loc><lastmod>5 May 2024</lastmod><v:v a="1"><t>x</t></v:v><link hreflang="de" href="/de"/></url></urlset>`,
		`<feed xml:base="/"><entry><link href="a"/><updated>2024</updated></entry></feed>`, `<rss><item><guid>` + origin + `</guid></item>`,
	} {
		f.Add(file, false)
	}
	f.Fuzz(func(t *testing.T, file string, strict bool) {
		entries, _, err := parse(Options{Strict: strict, Alternates: true}, file)
		if len(entries) > 0 && (errors.Is(err, ErrNotSitemap) || strict && err != nil) {
			t.Errorf("got %v with %v", entries, err)
		}
		for _, e := range entries {
			if !isAbsolute(e.URL) || strict && !strings.HasPrefix(e.URL, origin+"/docs/") {
				t.Errorf("got %q", e.URL)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	var file strings.Builder
	for i := range strictEntries {
		fmt.Fprintf(&file, "<url><loc>%s/page/%d</loc><lastmod>2024-05-06T12:00:00Z</lastmod><priority>0.5</priority></url>\n", origin, i)
	}
	for b.Loop() {
		if entries, _, err := parse(Options{}, "<urlset>"+file.String()+"</urlset>"); len(entries) != strictEntries {
			b.Fatal(err)
		}
	}
}
