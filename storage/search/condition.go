package search

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/analyze"
)

// condition is a test of a field's values. A document passes if any of its values does.
type condition struct {
	field  string
	passes func(value string) bool
}

// typedCondition reads field:value in a query. A text passes if it has the words of the value, and a URL if it has its
// characters.
func typedCondition(field, typed string) condition {
	switch field {
	case storage.FieldURL:
		return condition{field, containing(typed)}
	case fieldSite:
		return siteCondition(typed)
	case fieldSource:
		return condition{field, func(value string) bool { return strings.EqualFold(value, typed) }}
	}
	if typed == "*" {
		return condition{field, func(string) bool { return true }}
	}
	within, words := readInterval(typed), " "+analyze.Wording(typed)
	if !strings.HasSuffix(typed, "*") {
		words += " "
	}
	return condition{field, func(value string) bool {
		if passes, decided := within.holds(value); decided {
			return passes
		}
		return value == typed || strings.TrimSpace(words) != "" && strings.Contains(" "+analyze.Wording(value)+" ", words)
	}}
}

// filterCondition reads the filters of one field. A text passes only if it is all of one of their values.
func filterCondition(field string, wanted []string) condition {
	if field == fieldSite {
		return siteCondition(wanted...)
	}
	intervals := make([]interval, len(wanted))
	for i, value := range wanted {
		intervals[i] = readInterval(value)
	}
	return condition{field, func(value string) bool {
		for i, within := range intervals {
			if passes, _ := within.holds(value); passes || value == wanted[i] {
				return true
			}
		}
		return false
	}}
}

// siteCondition passes the URLs of some hosts and of their subdomains.
func siteCondition(hosts ...string) condition {
	quoted := make([]string, len(hosts))
	for i, host := range hosts {
		quoted[i] = regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSuffix(host, "/"), ""))
	}
	return condition{storage.FieldURL, regexp.MustCompile(`(?i)^[a-z]+://([^/]*\.)?(` + strings.Join(quoted, "|") + `)([/:?#]|$)`).MatchString}
}

// containing returns a test for a part of a text, in which * stands for anything and case does not matter.
func containing(pattern string) func(string) bool {
	parts := strings.Split(strings.ToLower(pattern), "*")
	return func(text string) bool {
		text = strings.ToLower(text)
		for _, part := range parts {
			var found bool
			_, text, found = strings.Cut(text, part)
			if !found {
				return false
			}
		}
		return true
	}
}

// interval is a number or a date, or a range of them: 5, >5, >=5, <5, <=5, 1..5, 1.. or ..5.
type interval struct{ low, high bound }

// bound is one end of an interval. A date may be only a year, or a year and a month.
type bound struct {
	text   string
	strict bool
}

func readInterval(text string) interval {
	if low, high, ok := strings.Cut(text, ".."); ok {
		return interval{bound{text: low}, bound{text: high}}
	}
	if text == "" || text[0] != '<' && text[0] != '>' {
		return interval{bound{text: text}, bound{text: text}}
	}
	rest, orEqual := strings.CutPrefix(text[1:], "=")
	if text[0] == '<' {
		return interval{high: bound{rest, !orEqual}}
	}
	return interval{low: bound{rest, !orEqual}}
}

// holds tells whether a value is in the interval, if both are of numbers or both of dates.
func (in interval) holds(value string) (holds, decided bool) {
	above, lowFits := in.low.compare(value, +1)
	below, highFits := in.high.compare(value, -1)
	decided = lowFits && highFits && in.low.text+in.high.text != ""
	return decided && (above > 0 || above == 0 && !in.low.strict) && (below < 0 || below == 0 && !in.high.strict), decided
}

// compare returns the order of a value and the bound, or open if the interval has no such end.
func (b bound) compare(value string, open int) (order int, ok bool) {
	if b.text == "" {
		return open, true
	}
	if storage.IsDate(value) {
		size := min(len(b.text), len(value))
		_, isYear := number(b.text[:min(size, 4)])
		return strings.Compare(value[:size], b.text[:size]), isYear && size >= 4 && (size == 4 || b.text[4] == '-')
	}
	limit, ok := number(b.text)
	if !ok {
		return 0, false
	}
	n, ok := number(value)
	return cmp.Compare(n, limit), ok
}

// number reads a decimal number.
func number(text string) (float64, bool) {
	if text == "" || text[len(text)-1]-'0' > 9 {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}
