package document

import (
	"errors"
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

const (
	// maxStamp is the most characters that a scanned page has as text, such as a page number or a scanner's stamp.
	maxStamp = 200
	// A page is drawn at scanDPI, or at less if that would give more than maxScanPixels.
	scanDPI, maxScanPixels = 300, 20_000_000
	// minOutlines is how many shapes it takes for a page with no text to be one whose letters are drawn.
	minOutlines = 20
)

// looksScanned tells whether a page has a picture and no text, or is mostly pictures and has little.
func (f *pdfFile) looksScanned(page requests.Page, text string) bool {
	const maxObjects = 2000
	text = strings.TrimSpace(text)
	if utf8.RuneCountInString(text) > maxStamp {
		return false
	}
	objects, err := f.api.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return false
	}
	size, err := f.api.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return false
	}
	covered := 0.0
	for i := range min(objects.Count, maxObjects) {
		covered += f.pictureArea(page, i, text == "")
	}
	return covered >= size.Width*size.Height/2 || text == "" && (covered > 0 || objects.Count >= minOutlines)
}

// pictureArea returns the area of an object if it is an image, or a group of objects that may hold one.
func (f *pdfFile) pictureArea(page requests.Page, index int, anyGroup bool) float64 {
	found, err := f.api.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: index})
	if err != nil {
		return 0
	}
	kind, err := f.api.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: found.PageObject})
	if err != nil || kind.Type != enums.FPDF_PAGEOBJ_IMAGE && kind.Type != enums.FPDF_PAGEOBJ_FORM {
		return 0
	}
	if kind.Type == enums.FPDF_PAGEOBJ_FORM && !anyGroup {
		// A scan that was stamped is often wrapped in a group of its own.
		inside, err := f.api.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: found.PageObject})
		if err != nil || inside.Count != 1 {
			return 0
		}
	}
	box, err := f.api.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: found.PageObject})
	if err != nil {
		return 0
	}
	return float64(box.Right-box.Left) * float64(box.Top-box.Bottom)
}

// readScan writes the paragraphs that OCR finds on a page, beside those of the text that it has.
func (f *pdfFile) readScan(page requests.Page, text string) error {
	f.allowOCR()
	picture, dpi, err := f.draw(page)
	if err != nil {
		return err
	}
	paragraphs, err := f.recognize(picture, "--dpi", strconv.Itoa(dpi))
	known := plain.OneLine(text)
	for _, paragraph := range paragraphs {
		if !strings.Contains(known, paragraph) {
			f.out.block("p", paragraph)
		}
	}
	return err
}

// draw returns a page as a grey image in the PGM format.
func (f *pdfFile) draw(page requests.Page) (picture []byte, dpi int, err error) {
	const pointsPerInch = 72
	size, err := f.api.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return nil, 0, err
	}
	dpi = int(min(scanDPI, pointsPerInch*math.Sqrt(maxScanPixels/(size.Width*size.Height))))
	drawn, err := f.api.RenderPageInDPI(&requests.RenderPageInDPI{Page: page, DPI: dpi, ImageFormat: requests.RenderImageFormatGrayscale})
	if err != nil {
		return nil, 0, err
	}
	defer drawn.Cleanup()
	grey, ok := drawn.Result.RenderedImage.(*image.Gray)
	if !ok {
		return nil, 0, errors.New("the page was not drawn in grey")
	}
	width, height := grey.Rect.Dx(), grey.Rect.Dy()
	picture = fmt.Appendf(make([]byte, 0, 32+width*height), "P5\n%d %d\n255\n", width, height)
	for y := range height {
		picture = append(picture, grey.Pix[y*grey.Stride:][:width]...)
	}
	return picture, dpi, nil
}
