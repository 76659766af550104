package document

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	goleak.VerifyTestMain(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sample returns a file of testdata. LibreOffice saved them from one text, one workbook and one presentation.
func sample(name string) []byte {
	if name == "slides.ppt" {
		return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(sample(name + ".gz"))))))
	}
	return must(os.ReadFile("testdata/" + name))
}

// sharedPDF saves each test the start of PDFium.
var sharedPDF = &pdfEngine{size: maxConversions}

func newReader(change func(*Options)) *Reader {
	opts := DefaultOptions()
	if change != nil {
		change(&opts)
	}
	r := must(NewReader(opts))
	r.pdf = sharedPDF
	return r
}

func read(t *testing.T, name string, body []byte, change func(*Options)) (*Content, error) {
	return newReader(change).Read(t.Context(), File{Kind: Identify(Label{Name: name}, body), Body: body})
}

func mustRead(t *testing.T, name string, body []byte, change func(*Options)) *Content {
	t.Helper()
	content, err := read(t, name, body, change)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return content
}

// markupOf returns the content of a tree's body, with its white space collapsed.
func markupOf(c *Content) string {
	var markup strings.Builder
	for n := range c.Tree.FirstChild.FirstChild.ChildNodes() {
		_ = html.Render(&markup, n)
	}
	return plain.OneLine(markup.String())
}

func expectMarkup(t *testing.T, c *Content, want string) {
	t.Helper()
	if got := markupOf(c); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func expectError(t *testing.T, name string, err error, reason string, passing bool) {
	t.Helper()
	if fault, ok := errors.AsType[*Error](err); !ok || !strings.Contains(fault.Reason, reason) || fault.Passing != passing {
		t.Errorf("%s: got %#v, want %q with Passing %t", name, err, reason, passing)
	}
}

func expectNote(t *testing.T, c *Content, note string, partial bool) {
	t.Helper()
	if notes := strings.Join(c.Notes, "; "); !strings.Contains(notes, note) || (note == "") != (notes == "") || c.Partial != partial {
		t.Errorf("got notes %q and Partial %t, want %q and %t", notes, c.Partial, note, partial)
	}
}

// zipped takes names and contents in turn.
func zipped(entries ...string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for entry := range slices.Chunk(entries, 2) {
		must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: entry[0]})), entry[1]))
	}
	_ = w.Close()
	return file.Bytes()
}

func TestFilesAsAnOfficeSuiteSavesThem(t *testing.T) {
	const words, link = "façade garden, груши", `href="https://orchard.example/plums"`
	text := []string{"Harvest</h1>", "A footnote on frost", "Running header", "Running footer", "Boxed remark", link}
	structure := []string{"Pears ripen in the", "<ul><li>", "<td>Quince</td><td>Medlar</td>", link + ">the plums</a>"}
	sheet := []string{
		"<h2>Harvest</h2>", "<h2>Stores</h2>", "<td></td><td>12.5</td><td>2024-09-30</td><td>7%</td>", "A note on frost", "Running header", link,
	}
	slides := []string{"<h2>Harvest", "A note on frost", "Medlar", link}
	for name, want := range map[string][]string{
		"text.docx": slices.Concat(text, structure), "text.odt": slices.Concat(text, structure), "text.pdf": text, "text.doc": text[1:],
		"text.rtf":   slices.Concat(text, structure),
		"sheet.xlsx": sheet, "sheet.ods": sheet, "sheet.xls": {"<td>Quince</td><td></td><td>12.5</td>"},
		"slides.pptx": slides, "slides.odp": slides, "slides.ppt": slides,
	} {
		t.Run(name, func(t *testing.T) {
			body := sample(name)
			for _, label := range []Label{{}, {"page.php", "text/html"}, {"a.pdf", "application/pdf"}, {"a.xlsx", "application/msword"}} {
				if kind := Identify(label, body); !strings.HasSuffix(name, "."+kind.Name) {
					t.Errorf("as %v, it is taken for %q", label, kind.Name)
				}
			}
			content := mustRead(t, "", body, nil)
			markup := markupOf(content)
			for _, part := range append(slices.Clone(want), words) {
				if !strings.Contains(markup, part) {
					t.Errorf("%q is not in %s", part, markup)
				}
			}
			if strings.Count(markup, "Boxed remark") > 1 || strings.Contains(markup, "Click to") || strings.Contains(markup, "HYPERLINK") {
				t.Errorf("there is more than a reader sees in %s", markup)
			}
			if content.Title != "Café orchard report" || content.Author != "Orchard Team" {
				t.Errorf("got %+v", content.Properties)
			}
			// A PDF has the date of its export.
			if name != "text.pdf" && content.Modified.Format(time.DateOnly) != "2024-03-05" {
				t.Errorf("modified at %v", content.Modified)
			}
			expectNote(t, content, "", false)

			// What is left of a file must never pass for the whole.
			for _, size := range []int{0, 9, len(body) / 2} {
				if cut, err := read(t, name, body[:size], nil); err != nil || !cut.Partial {
					expectError(t, name, err, "broken", true)
				}
			}
		})
	}
}

func TestEncryptedFiles(t *testing.T) {
	changed := func(name string, find []byte, at int, to ...byte) []byte {
		body := sample(name)
		copy(body[bytes.Index(body, find)+at:], to)
		return body
	}
	wide := func(name string) []byte { return []byte(strings.Join(strings.Split(name+"\x00", ""), "\x00") + "\x00") }
	for name, body := range map[string][]byte{
		"a.pdf":  sample("encrypted.pdf"),
		"a.doc":  changed("text.doc", []byte("\xec\xa5"), 11, 0x13),
		"a.xls":  changed("sheet.xls", []byte("\x09\x08\x10\x00"), 20, 0x2f, 0),
		"a.ppt":  changed("slides.ppt", []byte("\x5f\xc0\x91\xe3"), 0, 0xdf, 0xc4, 0xd1, 0xf3),
		"a.docx": changed("text.doc", wide("WordDocument"), 0, append(append(wide("EncryptedPackage"), make([]byte, 30)...), 34)...),
		"a.odt":  zipped("mimetype", openType+"text", "META-INF/manifest.xml", "<m><e><encryption-data/></e></m>", "content.xml", "\x8f\x01"),
	} {
		_, err := read(t, name, body, nil)
		expectError(t, name, err, "encrypted", false)
	}
}

func TestDamageCrashesNothing(t *testing.T) {
	reader := newReader(nil)
	bodies := [][]byte{sample("slides.ppt"), sample("sheet.xls"), sample("text.doc")}
	rapid.Check(t, func(r *rapid.T) {
		body := bytes.Clone(rapid.SampledFrom(bodies).Draw(r, "file"))
		for range rapid.IntRange(1, 30).Draw(r, "changes") {
			// The tables that hold a file together are near its ends.
			at := (len(body) + 4*rapid.IntRange(-3000, 600).Draw(r, "at")%len(body)) % len(body)
			copy(body[at:], rapid.SampledFrom([]string{"\x00\x00\x00\x00", "\xff\xff\xff\x7f", "\x01\x00\x00\x00", "\xff\xff\xff\xff"}).Draw(r, "to"))
		}
		// These are called directly, as Read would hide a panic.
		file := openCompound(body)
		file.properties()
		c := &conversion{Reader: reader, ctx: t.Context(), out: newBuilder(1 << 20)}
		_, main := file.mainStream()
		_ = c.readPPT(file.stream(main), file.stream("Current User"))
		if len(file.stream(main)) > len(body) {
			r.Fatal("a stream is longer than its file")
		}
	})
}

func TestMissingConverterIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for name, remedy := range map[string]string{"text.doc": "package catdoc", "sheet.xls": "package catdoc"} {
		_, err := read(t, name, sample(name), nil)
		expectError(t, name, err, remedy, true)
	}
	opts := DefaultOptions()
	opts.OCR = true
	if _, err := NewReader(opts); err == nil || !strings.Contains(err.Error(), "package tesseract-ocr") {
		t.Errorf("got %v", err)
	}
}

func TestConverterThatMisbehaves(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("RENDEX_PASSWORD", "hunter2")
	convert := func(script string, change func(*Options)) (*Content, error) {
		if err := os.WriteFile(folder+"/catdoc", []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
		return read(t, "", sample("text.doc"), change)
	}
	expectMarkup(t, must(convert(`echo "secret=$RENDEX_PASSWORD"`, nil)), "<p>secret= </p>")
	expectMarkup(t, must(convert(`printf %s 'HYPERLINK "/a" \l "b" c PAGEREF _Toc1 \h 2 SEQ "Table" \* ARABIC 3 REF 4'`, nil)),
		`<p><a href="/a"></a> c 2 3 REF 4</p>`)
	expectNote(t, must(convert("exec yes", func(o *Options) { o.MaxText = 1000 })), "max_document_text", false)
	_, err := convert("exit 3", nil)
	expectError(t, "failure", err, "catdoc: exit status 3", true)
	_, err = convert("exec sleep 1000", func(o *Options) { o.Timeout = 50 * time.Millisecond })
	expectError(t, "silence", err, "document_timeout", true)
}

func TestManyFilesAtOnce(t *testing.T) {
	reader := must(NewReader(DefaultOptions()))
	defer reader.Close()
	var reading sync.WaitGroup
	for _, name := range slices.Repeat([]string{"text.pdf", "text.docx"}, 2*maxConversions) {
		reading.Go(func() {
			body := sample(name)
			if content, err := reader.Read(t.Context(), File{Kind: Identify(Label{}, body), Body: body}); err != nil || content.Author == "" {
				t.Errorf("%s: got %+v, %v", name, content, err)
			}
		})
	}
	reading.Wait()
}
