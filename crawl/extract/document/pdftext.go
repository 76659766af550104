package document

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/norm"
)

// maxRaisedChecks bounds the digits of one page whose position is looked up.
const maxRaisedChecks = 100

// spellWords makes words of a page's characters as a reader does. PDFium gives them as they are drawn.
func spellWords(drawn string) string { return composeAccents(joinHyphenated(drawn)) }

// isLineEndHyphen tells what PDFium puts in place of a hyphen and the end of its line.
func isLineEndHyphen(r rune) bool { return r == 2 || r == 0xfffe }

// joinHyphenated undoes hyphenation. A hyphen stays where that cannot have put it: beside a digit, as in 3-dimensional,
// and between a small letter and a capital, as in non-ASCII.
func joinHyphenated(drawn string) string {
	chars := []rune(drawn)
	var text strings.Builder
	for i, char := range chars {
		switch {
		case char == 0 || char == '\r':
		case !isLineEndHyphen(char):
			text.WriteRune(char)
		case i > 0 && i+1 < len(chars):
			before, after := chars[i-1], chars[i+1]
			if unicode.IsDigit(before) || unicode.IsDigit(after) || unicode.IsLower(before) && unicode.IsUpper(after) {
				text.WriteByte('-')
			}
		}
	}
	return text.String()
}

// combiningAccents has the mark for each accent that stands alone.
var combiningAccents = map[rune]rune{
	'`': '\u0300', '´': '\u0301', 'ˆ': '\u0302', '˜': '\u0303', '¯': '\u0304', '˘': '\u0306', '˙': '\u0307', '¨': '\u0308',
	'˚': '\u030a', '˝': '\u030b', 'ˇ': '\u030c', '¸': '\u0327',
}

// composeAccents makes é of ´e. TeX's standard fonts have no accented letters, so it draws an accent and then the letter.
func composeAccents(drawn string) string {
	chars := []rune(drawn)
	text := make([]rune, 0, len(chars))
	for i := 0; i < len(chars); i++ {
		if letter, ok := accentedAt(chars, i); ok {
			text = append(text, letter)
			i++
		} else {
			text = append(text, chars[i])
		}
	}
	return string(text)
}

// accentedAt returns the letter that the character at i makes with the next, if it is an accent of that one.
func accentedAt(chars []rune, i int) (letter rune, ok bool) {
	if chars[i] != '`' && chars[i] <= unicode.MaxASCII || i+1 == len(chars) {
		return 0, false
	}
	mark, isAccent := combiningAccents[chars[i]]
	// A grave accent before a word quotes it. An acute one after a word is an apostrophe, as in geht´s.
	quotes := chars[i] == '`' && (i == 0 || !unicode.IsLetter(chars[i-1]))
	if !isAccent || quotes || chars[i] == '´' && chars[i+1] == 's' {
		return 0, false
	}
	composed := []rune(norm.NFC.String(strings.ReplaceAll(string(chars[i+1]), "ı", "i") + string(mark)))
	return composed[0], len(composed) == 1
}

// setOffFootnoteMarks puts a space between a word and a raised number, which would otherwise be part of it.
func (f *pdfFile) setOffFootnoteMarks(page references.FPDF_TEXTPAGE, drawn string) string {
	const shortestWord = 3
	// PDFium counts in UTF-16.
	units := utf16.Encode([]rune(drawn))
	var raised []int
	letters, checks := 0, 0
	for i, unit := range units {
		if letters >= shortestWord && '0' <= unit && unit <= '9' && checks < maxRaisedChecks {
			if checks++; f.isRaised(page, i, rune(unit)) {
				raised = append(raised, i)
			}
		}
		if letters++; !unicode.IsLetter(rune(unit)) {
			letters = 0
		}
	}
	if len(raised) == 0 {
		return drawn
	}
	for _, i := range slices.Backward(raised) {
		units = slices.Insert(units, i, ' ')
	}
	return string(utf16.Decode(units))
}

// isRaised tells whether a page has a digit at an index that stands above the line of the character before it.
func (f *pdfFile) isRaised(page references.FPDF_TEXTPAGE, index int, digit rune) bool {
	const leastRise = 1.5 // points
	char, err := f.api.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: page, Index: index})
	if err != nil || rune(char.Unicode) != digit {
		return false
	}
	before, err := f.api.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: page, Index: index - 1})
	if err != nil {
		return false
	}
	own, err := f.api.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: page, Index: index})
	// In a line that runs up the page, each character stands right above the last.
	return err == nil && own.Y-before.Y >= leastRise && math.Abs(own.X-before.X) >= leastRise
}
