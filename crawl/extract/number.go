package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

const maxNumberText = 300

var (
	// numberRun matches digits and the separators between them. A space counts only before a group of three.
	numberRun = regexp.MustCompile(`(?:\B\.)?\d+(?:[.,'’]\d+| \d{3}\b)*`)
	// minusBefore matches a sign that may have a currency after it, and not a hyphen or a dash between words.
	minusBefore = regexp.MustCompile(`(?:^|[\s(:$€£¥₹])[-−–](?:[A-Z]{0,3}[$€£¥₹] ?|[A-Z]{3} ?)?$|^[-−] $|− ?$`)
	// scaleAfter matches what multiplies the number before it, though not always by the same.
	scaleAfter   = regexp.MustCompile(`^ ?(?:(?:[kKMB]|(?i:bn|mn|mio|mrd|tsd|thousand|lakhs?|crores?|(?:m|b|tr)illi(?:on|ard)\w*|millones))\b|[万萬億亿千½¼¾²³])`)
	withExponent = regexp.MustCompile(`^[-+]?\d+(?:\.\d+)?[eE][-+]?\d+$`)
	// digitGroups matches a whole number in threes, or in India's twos and a three, with an underscore between them.
	digitGroups = regexp.MustCompile(`^(?:\d+|[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3})$`)
)

// readNumber returns the one number in a text such as "from 1.299,00 €", spelled as in JSON. Decimal is the user's
// separator, if there is one.
func readNumber(written, decimal string, at valueContext) (string, error) {
	if len(written) > maxNumberText {
		return "", fmt.Errorf("%.60q is too long for a number: set regex to pick one", written)
	}
	text := plain.OneLine(width.Fold.String(written))
	if withExponent.MatchString(text) {
		return spellNumber(text, written)
	}
	runs := numberRun.FindAllStringIndex(text, 2)
	switch {
	case len(runs) == 0:
		return "", fmt.Errorf("%.60q has no number", written)
	case len(runs) > 1:
		return "", fmt.Errorf("%.60q has several numbers: set regex to pick one", written)
	}
	before, run, after := text[:runs[0][0]], text[runs[0][0]:runs[0][1]], text[runs[0][1]:]
	if scaleAfter.MatchString(after) {
		return "", fmt.Errorf("%.60q may stand for a multiple: select the exact number, or set regex", written)
	}
	if decimal == "" {
		if decimal = decimalOf(run, at); decimal == "" {
			return "", fmt.Errorf(`%.60q could be thousands or a fraction: set decimal to "." or ","`, written)
		}
	}
	whole, fraction, _ := strings.Cut(run, decimal)
	groups := strings.FieldsFunc(whole, func(r rune) bool { return r < '0' || r > '9' })
	if whole != "" && !digitGroups.MatchString(strings.Join(groups, "_")) || strings.Trim(fraction, "0123456789") != "" || whole == run && run[0] == '.' {
		return "", fmt.Errorf("%.60q is not a number with %q before its fraction", written, decimal)
	}
	sign := ""
	if minusBefore.MatchString(before) {
		sign = "-"
	}
	return spellNumber(sign+"0"+strings.Join(groups, "")+"."+fraction, written)
}

func spellNumber(digits, written string) (string, error) {
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return "", fmt.Errorf("%.60q is too large a number", written)
	}
	if value == 0 { // also a negative one
		return "0", nil
	}
	return strconv.FormatFloat(value, 'f', -1, 64), nil
}

// decimalOf returns the decimal separator that a run of digits is written for, or "" if either could be.
func decimalOf(run string, at valueContext) string {
	last := strings.LastIndexAny(run, ".,")
	if last < 0 {
		return "."
	}
	mark, other := run[last:last+1], "."
	if mark == "." {
		other = ","
	}
	switch {
	case strings.Count(run, mark) > 1:
		return other
	case len(run)-last-1 != 3 || last == 0 || last > 3 || run[0] == '0':
		return mark
	case at.forPrograms && mark == ".":
		return mark
	}
	// One separator before three digits, as in 1,299.
	return decimalIn(at.language)
}

// decimalIn returns the decimal separator of a language, or "" if it is unknown or differs between countries.
func decimalIn(tag string) string {
	parts := strings.Split(strings.ToLower(tag), "-")
	switch {
	case slices.ContainsFunc(parts[1:], func(region string) bool { return hasToken("ch li za", region) }):
		return ""
	case hasToken("en ja zh ko he th hi ms ga", parts[0]), parts[0] == "es" && slices.Contains(parts, "mx"):
		return "."
	case hasToken("bg ca cs da de el et fi fr hr hu id it lt lv nb nl nn no pl pt ro ru sk sl sr sv tr uk vi", parts[0]),
		parts[0] == "es" && slices.Contains(parts[1:], "es"):
		return ","
	}
	return ""
}
