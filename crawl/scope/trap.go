package scope

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// maxRepeats is how often a real URL may have one folder name, or one parameter with one value.
	maxRepeats = 3
	// maxSegments is deeper than source trees and Java packages go.
	maxSegments = 40
	// A calendar's pages are real for this many years around today.
	yearsAhead, yearsBack = 3, 10
)

const calendar = `(?:[ck]alend[a-z]*|i?cal)`

var (
	// calendarName marks a calendar: a whole segment, or a parameter's name or value. In a longer name the word may be
	// the subject of an old article. datedWord also marks lists by date, whose past may be real however remote.
	calendarName = regexp.MustCompile(`[/?&=]` + calendar + `(?:\.[a-z]+)?(?:$|[/?&#=])|[?&]` + calendar + `_\w+=`)
	datedWord    = regexp.MustCompile(
		`(?:\b|_)(?:` + calendar + `|events?|agenda|schedule|archives?|bookings?|date|day|week|month|year)(?:\b|_)`)
	// A date fills whole segments or a whole value. A bare year needs its name, as it could be any id.
	dateInURL = regexp.MustCompile(`[/=]([12]\d{3})[-/](?:0?[1-9]|1[0-2])(?:[-/][0-3]?\d)?(?:\.[a-z]+)?(?:$|[/?&#])|` +
		`[/?&_](?:year|yr|y)[=/]([12]\d{3})(?:$|[/?&#])|` +
		`[?&_](?:date|day|month)=([12]\d{3})(?:0[1-9]|1[0-2])(?:[0-3]\d)?(?:$|[&#])`)
	// nestedEscape is what a URL becomes that is passed as a parameter to itself, time after time.
	nestedEscape = regexp.MustCompile(`%(?:25){3}|(?:amp(?:;|%3b)){3}`)
)

// Trap says why the shape of a normalised URL suggests that it is one of an endless series, or returns "".
func (r *Rules) Trap(url string) string {
	if r.followTraps {
		return ""
	}
	target := strings.ToLower(fromPath(url))
	p := split(url)
	segments := strings.FieldsFunc(p.path+"/"+p.fragment, func(c rune) bool { return c == '/' })
	if len(segments) > maxSegments {
		return fmt.Sprintf("its path is more than %d folders deep", maxSegments)
	}
	if segment := repeated(slices.DeleteFunc(segments, isShard)); segment != "" {
		return fmt.Sprintf("its path repeats %.40q", segment)
	}
	if parameter := repeated(strings.FieldsFunc(p.query, func(c rune) bool { return c == '?' || c == '&' })); parameter != "" {
		return fmt.Sprintf("its query repeats %.40q", parameter)
	}
	if p.query != "" && nestedEscape.MatchString(target) {
		return "its query is escaped over and over"
	}
	return farDate(target, time.Now().Year())
}

// IsDated tells whether url has a word, such as "calendar" or "week", that marks a list by date.
func IsDated(url string) bool { return datedWord.MatchString(strings.ToLower(fromPath(url))) }

var (
	number         = regexp.MustCompile(`\d+`)
	parameterValue = regexp.MustCompile(`=[^&#]*`)
)

// Series returns what the URLs of one series share: all but their numbers and the values of their parameters.
func Series(url string) string {
	return number.ReplaceAllString(parameterValue.ReplaceAllString(url, "="), "0")
}

// WithoutNumbersOf removes from text the numbers that url has in its path, query or fragment.
func WithoutNumbersOf(url, text string) string {
	own := number.FindAllString(fromPath(url), -1)
	return number.ReplaceAllStringFunc(text, func(n string) string {
		if slices.Contains(own, n) {
			return ""
		}
		return n
	})
}

// isShard tells the segments that repeat in real paths: the numbers of dates, versions and sharded ids.
func isShard(segment string) bool { return strings.Trim(segment, "0123456789") == "" }

// repeated returns an item that occurs more than maxRepeats times, or "".
func repeated(items []string) string {
	slices.Sort(items)
	for i := maxRepeats; i < len(items); i++ {
		if items[i] == items[i-maxRepeats] {
			return items[i]
		}
	}
	return ""
}

func farDate(target string, thisYear int) string {
	if !strings.ContainsAny(target, "12") {
		return ""
	}
	for _, date := range dateInURL.FindAllStringSubmatch(target, -1) {
		year, _ := strconv.Atoi(date[1] + date[2] + date[3])
		ahead, back := year > thisYear+yearsAhead, year < thisYear-yearsBack
		if back && calendarName.MatchString(target) || ahead && datedWord.MatchString(target) {
			return fmt.Sprintf("it is a calendar's page for the year %d", year)
		}
	}
	return ""
}
