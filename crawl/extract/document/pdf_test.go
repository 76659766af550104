package document

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// pdf is a file under construction. Object 1 is its catalogue, and 2 its list of pages.
type pdf struct {
	objects                []string
	pages                  []string
	catalogue, information string
}

// add returns a reference to a new object.
func (p *pdf) add(object string) string {
	p.objects = append(p.objects, object)
	return fmt.Sprintf("%d 0 R", len(p.objects)+2)
}

func (p *pdf) stream(entries, data string) string {
	return p.add(fmt.Sprintf("<<%s/Length %d>>stream\n%s\nendstream", entries, len(data), data))
}

// page adds a page, on which the name X stands for an object.
func (p *pdf) page(content, x, entries string) string {
	p.pages = append(p.pages, p.add(fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents %s%s"+
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>/XObject<</X %s>>>>>>", p.stream("", content), entries, cmp.Or(x, "null"))))
	return p.pages[len(p.pages)-1]
}

func (p *pdf) bytes() []byte {
	all := append([]string{
		"<</Type/Catalog/Pages 2 0 R" + p.catalogue + ">>",
		fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(p.pages), strings.Join(p.pages, " ")),
	}, p.objects...)
	all = append(all, "<<"+p.information+">>")
	file, table := []byte("%PDF-1.4\n"), ""
	for i, object := range all {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "xref\n0 %d\n0000000000 65535 f \n%strailer<</Size %[1]d/Root 1 0 R/Info %[3]d 0 R>>\nstartxref\n%d\n%%%%EOF\n",
		len(all)+1, table, len(all), len(file))
}

func lines(size, top int, texts ...string) string {
	return fmt.Sprintf("BT /F %d Tf %[1]d TL 10 %d Td (%s) Tj ET ", size, top, strings.Join(texts, ") Tj T* ("))
}

func picture(text string) *image.Gray {
	grey := image.NewGray(image.Rect(0, 0, 600, 200))
	draw.Draw(grey, grey.Rect, image.White, image.Point{}, draw.Src)
	face := must(opentype.NewFace(must(opentype.Parse(goregular.TTF)), &opentype.FaceOptions{Size: 36, DPI: 72}))
	(&font.Drawer{Dst: grey, Src: image.Black, Face: face, Dot: fixed.P(20, 70)}).DrawString(text)
	return grey
}

func TestPDFStructure(t *testing.T) {
	p := &pdf{information: "/Title(Microsoft Word - draft.doc)/CreationDate(D:20240301120000+02'00')/ModDate(D:2025)"}
	p.page(lines(16, 80, "Field guide", "to pears")+lines(8, 40, "A sentence that is wrapped and hy-", "phenated, and then goes on to", "its end.", "Next"),
		"", "/Annots[<</Subtype/Text/Contents(A note)>><</Subtype/Widget/FT/Tx/T(name)/V(An answer)>>]")
	p.page("", "", "")
	third := p.page(lines(8, 80, "2.1 Pruning", "Cut."), "", "")
	// This outline leads back to itself.
	self := fmt.Sprintf("%d 0 R", len(p.objects)+3)
	p.catalogue = "/Outlines<</First " + p.add(fmt.Sprintf("<</Title(Pruning)/Dest[%s/Fit]/First %s/Next %[2]s>>", third, self)) + ">>"

	content := mustRead(t, "", p.bytes(), nil)
	expectMarkup(t, content, `<section id="page=1"><p>Field guide to pears A sentence that is wrapped and hyphenated, and then goes on to its end.</p>`+
		`<p>Next</p><p>A note</p><p>An answer</p></section><section id="page=3"><h1 id="page=3">2.1 Pruning</h1><p>Cut.</p></section>`)
	expectNote(t, content, "", false)
	if got := fmt.Sprint(content.Title, " ", content.Pages, content.Created, content.Modified.Year()); got != "Field guide to pears 3 2024-03-01 10:00:00 +0000 UTC 2025" {
		t.Errorf("got %s", got)
	}
}

func TestPDFWithPartsMissingIsPartial(t *testing.T) {
	p := &pdf{}
	p.page(lines(8, 80, "First"), "", "")
	expectNote(t, mustRead(t, "", bytes.TrimSuffix(p.bytes(), []byte("%%EOF\n")), nil), "end is missing", true)
	p.pages = append(p.pages, "99 0 R")
	expectNote(t, mustRead(t, "", p.bytes(), nil), "cannot be read (page 2)", true)
}

func TestPDFThatNeverEnds(t *testing.T) {
	p := &pdf{}
	form := p.stream("/Subtype/Form/BBox[0 0 1 1]", "")
	for range 12 {
		form = p.stream("/Subtype/Form/BBox[0 0 1 1]/Resources<</XObject<</X "+form+">>>>", strings.Repeat("/X Do ", 10))
	}
	p.page("/X Do", form, "")
	// More of them than there are instances show that each is given back.
	for range maxConversions + 1 {
		_, err := read(t, "", p.bytes(), func(o *Options) { o.Timeout = 30 * time.Millisecond })
		expectError(t, "forms within forms", err, "document_timeout", true)
	}
	mustRead(t, "", sample("text.pdf"), nil)
}

func TestOCR(t *testing.T) {
	on := func(o *Options) { o.OCR, o.OCRLanguages = true, []string{"ENG"} }
	p := &pdf{}
	p.page(lines(8, 80, "Typed words"), "", "")
	scan := p.stream("/Subtype/Image/Width 600/Height 200/ColorSpace/DeviceGray/BitsPerComponent 8", string(picture("Harvest the orchard").Pix))
	p.page("q 300 0 0 100 0 0 cm /X Do Q "+lines(12, 15, "Received"), scan, "")
	const typed = `<section id="page=1"><p>Typed words</p></section><section id="page=2"><p>Received</p>`

	content := mustRead(t, "", p.bytes(), nil)
	expectMarkup(t, content, typed+"</section>")
	expectNote(t, content, "a scanned page has no text (page 2): turn on OCR with --ocr", false)
	content = mustRead(t, "", p.bytes(), on)
	expectMarkup(t, content, typed+"<p>Harvest the orchard</p></section>")
	expectNote(t, content, "", false)

	var file bytes.Buffer
	_ = png.Encode(&file, picture("Plums in September"))
	expectMarkup(t, mustRead(t, "", file.Bytes(), on), "<p>Plums in September</p>")
	_, err := read(t, "", file.Bytes(), nil)
	expectError(t, "an image without OCR", err, "--ocr", false)
	_, err = read(t, "", []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"), on)
	expectError(t, "a vast image", err, "million pixels", false)

	// Tesseract would open the files that such a text names.
	list := filepath.Join(t.TempDir(), "private.png")
	_ = os.WriteFile(list, file.Bytes(), 0o600)
	_, err = read(t, "a.png", []byte(list+"\n"), on)
	expectError(t, "a list of files", err, "broken", true)

	opts := DefaultOptions()
	opts.OCR, opts.OCRLanguages = true, []string{"eng+german"}
	if _, err := NewReader(opts); err == nil || !strings.Contains(err.Error(), `ocr_languages has "german"`) {
		t.Errorf("got %v", err)
	}
}

func TestWordsAsTeXDrawsThem(t *testing.T) {
	for drawn, want := range map[string]string{
		"d´evelop\ufffepement Fran¸cois Lef`evre J´erˆome Torbj¨orn Mikul´ık ´Ecole": "développement François Lefèvre Jérôme Torbjörn Mikulík École",
		"3\ufffedimensional non\ufffeASCII DATA\ufffeBASE \ufffe":                    "3-dimensional non-ASCII DATABASE ",
		"`echo a` geht´s don´t y¯ ˜/bin ´":                                           "`echo a` geht´s don´t y¯ ˜/bin ´",
	} {
		if got := spellWords(drawn); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFootnoteMarkIsNoPartOfItsWord(t *testing.T) {
	p := &pdf{}
	p.page("BT /F 10 Tf 10 50 Td (libxml2 frost) Tj /F 7 Tf 3 Ts (12) Tj /F 10 Tf 0 Ts ( in m) Tj /F 7 Tf 3 Ts (2) Tj ET", "", "")
	p.page("BT /F 10 Tf 0 1 -1 0 50 10 Tm (libxml2) Tj ET", "", "")
	expectMarkup(t, mustRead(t, "", p.bytes(), nil),
		`<section id="page=1"><p>libxml2 frost 12 in m2</p></section><section id="page=2"><p>libxml2</p></section>`)
}
