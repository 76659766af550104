package document

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// maxAnnotations bounds those that are read of one page.
const maxAnnotations = 5000

func (f *pdfFile) readPage(index int) error {
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: f.doc, Index: index}}
	text, err := f.textOf(page)
	if err != nil {
		return err
	}
	f.writeLines(index, text)
	f.readAnnotations(page)
	switch {
	case !f.looksScanned(page, text):
	case f.ocr == nil:
		f.scanned.add(index)
	default:
		return f.readScan(page, text)
	}
	return nil
}

func (f *pdfFile) textOf(page requests.Page) (string, error) {
	loaded, err := f.api.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	handle := loaded.TextPage
	defer func() { _, _ = f.api.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: handle}) }()
	chars, err := f.api.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: handle})
	if err != nil || chars.Count <= 0 {
		return "", err
	}
	if page.ByIndex.Index == 0 && f.content.Title == "" {
		f.content.Title = f.headline(handle, chars.Count)
	}
	text, err := f.api.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: handle, Count: int(min(int64(chars.Count), 2*f.opts.MaxText))})
	if err != nil {
		return "", err
	}
	return spellWords(f.setOffFootnoteMarks(handle, text.Text)), nil
}

// writeLines joins a page's lines into paragraphs. A line that a bookmark names is a heading.
func (f *pdfFile) writeLines(index int, text string) {
	var paragraph []string
	end := func() {
		f.out.block("p", joinLines(paragraph))
		paragraph = paragraph[:0]
	}
	for line := range strings.SplitSeq(text, "\n") {
		if len(f.outline) > 0 {
			if place := (bookmark{index, foldHeading(line)}); f.outline[place] > 0 && place.title != "" {
				end()
				f.out.within(headingTag(f.outline[place]), func() { f.out.text(line) }, pageAnchor(index))
				delete(f.outline, place)
				continue
			}
		}
		before := ""
		if len(paragraph) > 0 {
			before = paragraph[len(paragraph)-1]
		}
		if paragraph = append(paragraph, line); endsParagraph(line, before) {
			end()
		}
	}
	end()
}

// headline returns the largest lines at the start of a page, if they stand out from its text.
func (f *pdfFile) headline(page references.FPDF_TEXTPAGE, chars int) string {
	const maxChars, maxTitle, standsOut = 1500, 200, 1.25
	type line struct {
		text []rune
		size float32
	}
	lines := []line{{}}
	var sizes []float32
	for i := range min(chars, maxChars) {
		char, err := f.api.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: page, Index: i})
		if err != nil {
			return ""
		}
		r, last := rune(char.Unicode), &lines[len(lines)-1]
		if r == '\n' {
			lines = append(lines, line{})
			continue
		}
		if last.text = append(last.text, r); unicode.IsLetter(r) && last.size == 0 {
			// A font's own size says nothing, as the text can be scaled.
			if box, err := f.api.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: page, Index: i}); err == nil {
				last.size = box.Rect.Top - box.Rect.Bottom
			}
		}
		if last.size > 0 {
			sizes = append(sizes, last.size)
		}
	}
	if len(sizes) == 0 {
		return ""
	}
	slices.Sort(sizes)
	largest := slices.MaxFunc(lines, func(a, b line) int { return cmp.Compare(a.size, b.size) }).size
	isLarge := func(l line) bool { return l.size > 0.95*largest }
	var words []string
	for at := slices.IndexFunc(lines, isLarge); 0 <= at && at < len(lines) && isLarge(lines[at]); at++ {
		words = append(words, spellWords(string(lines[at].text)))
	}
	title := joinLines(words)
	if length := utf8.RuneCountInString(title); largest < standsOut*sizes[len(sizes)/3] || length < 4 || length > maxTitle {
		return ""
	}
	return title
}

// readAnnotations writes a page's links, notes and filled-in fields.
func (f *pdfFile) readAnnotations(page requests.Page) {
	count, err := f.api.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	for i := 0; err == nil && i < min(count.Count, maxAnnotations); i++ {
		if found, err := f.api.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i}); err == nil {
			f.readAnnotation(found.Annotation)
			_, _ = f.api.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation})
		}
	}
}

func (f *pdfFile) readAnnotation(note references.FPDF_ANNOTATION) {
	kind, err := f.api.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: note})
	if err != nil {
		return
	}
	get := func(key string) string {
		if found, err := f.api.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: note, Key: key}); err == nil {
			return found.Value
		}
		return ""
	}
	switch kind.Subtype {
	case enums.FPDF_ANNOT_SUBTYPE_LINK:
		f.out.bareLink(f.targetOf(note))
	case enums.FPDF_ANNOT_SUBTYPE_WIDGET:
		if get("FT") != "Btn" {
			f.out.block("p", get("V"))
		}
	case enums.FPDF_ANNOT_SUBTYPE_POPUP:
		// It shows the text of another annotation.
	default:
		f.out.block("p", get("Contents"))
	}
}

// targetOf returns the URL of a link, or "".
func (f *pdfFile) targetOf(note references.FPDF_ANNOTATION) string {
	link, err := f.api.FPDFAnnot_GetLink(&requests.FPDFAnnot_GetLink{Annotation: note})
	if err != nil {
		return ""
	}
	action, err := f.api.FPDFLink_GetAction(&requests.FPDFLink_GetAction{Link: link.Link})
	if err != nil || action.Action == nil {
		return ""
	}
	target, err := f.api.FPDFAction_GetURIPath(&requests.FPDFAction_GetURIPath{Document: f.doc, Action: *action.Action})
	if err != nil || target.URIPath == nil {
		return ""
	}
	return *target.URIPath
}
