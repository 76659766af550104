package sitemap

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rendex/rendex/crawl/dates"
	"github.com/rendex/rendex/crawl/scope"
)

// The causes of problems, each to be followed by a count.
const (
	invalidURL   = "entries left out because they are not valid web URLs"
	noBase       = "entries left out because they are relative, and the sitemap's own URL is not known"
	outOfFolder  = "entries left out because strict_sitemaps allows only those in the sitemap's folder"
	tooLong      = "entries left out because strict_sitemaps allows only URLs under 2,048 characters"
	otherSite    = "links left out because they lead to other sites, and no sitemap_xpath selects them"
	unclearDate  = "dates ignored because they are unreadable or ambiguous, which sitemap_date_format can settle"
	lostMetadata = "metadata values left out because they are past a limit on their size"
)

type problem struct {
	cause, example string
	count          int
}

// collector is where the entries of every format are resolved, checked and counted.
type collector struct {
	Parser
	yield  func(Entry)
	limits limits
	dates  dates.Reader
	format Format
	// base is that of the sitemap's URL, and folder is the prefix that strict entries must have.
	base   *scope.Base
	folder string

	// held are the entries that wait for the end of a strict file.
	held []Entry
	// alternates wait for the end too, as a page's own entry, which has its date, comes first. listed is kept for them.
	alternates []Entry
	listed     map[string]bool
	problems   []problem
}

func newCollector(p Parser, yield func(Entry)) (*collector, error) {
	reader, err := p.dateReader()
	c := &collector{
		Parser: p, yield: yield, limits: limits{strict: p.Strict}, dates: reader, base: new(scope.Base), listed: map[string]bool{},
	}
	if p.URL != "" {
		c.base = scope.NewBase(p.URL)
		c.folder, _ = c.base.Resolve("./")
	}
	return c, err
}

// add takes an entry whose URL is as the file spells it. base is nil where the format has no relative links; a path
// from the root is understood even so.
func (c *collector) add(entry Entry, base *scope.Base) {
	c.limits.gap = 0
	c.limits.entries++
	if !c.resolve(&entry, base) {
		return
	}
	if c.Alternates {
		c.listed[entry.URL] = true
	}
	c.pass(entry)
}

func (c *collector) addAlternate(link string) {
	// Entries name each other, so most links are repeats.
	if entry := (Entry{URL: link}); c.resolve(&entry, nil) {
		if _, met := c.listed[entry.URL]; !met && len(c.alternates) <= maxEntries {
			c.listed[entry.URL], c.alternates = false, append(c.alternates, entry)
		}
	}
}

func (c *collector) resolve(entry *Entry, base *scope.Base) bool {
	link := entry.URL
	absolute := isAbsolute(link)
	url, err := cmp.Or(base, c.base).Resolve(link)
	c.limits.urlBytes += len(url)
	rooted := strings.HasPrefix(link, "/")
	switch {
	case c.limits.check() != nil:
	case !absolute && (c.Strict || base == nil && !rooted), !utf8.ValidString(link):
		c.note(invalidURL, link)
	case err != nil && c.URL == "" && !strings.Contains(link, ":"):
		c.note(noBase, link)
	case err != nil:
		c.note(invalidURL, link)
	case c.Strict && utf8.RuneCountInString(link) >= strictLength:
		c.note(tooLong, link)
	case c.Strict && !strings.HasPrefix(url, c.folder):
		c.note(outOfFolder, url)
	default:
		entry.URL, entry.Written = url, url
		if absolute {
			entry.Written = link
		}
		return true
	}
	return false
}

func (c *collector) pass(entry Entry) {
	if c.Strict {
		c.held = append(c.held, entry)
	} else {
		c.yield(entry)
	}
}

// date gives an entry one of the dates that the file has for it. The latest counts.
func (c *collector) date(entry *Entry, text string) {
	if text == "" {
		return
	}
	if date, ok := c.dates.Read(text); !ok {
		c.note(unclearDate, text)
		entry.Modified, entry.UnclearDate = time.Time{}, true
	} else if !entry.UnclearDate && date.After(entry.Modified) {
		entry.Modified = date
	}
}

func (c *collector) note(cause, example string) {
	i := slices.IndexFunc(c.problems, func(p problem) bool { return p.cause == cause })
	if i < 0 {
		// What stands before an @ may be a password, and a query may hold a token.
		example, _, _ = strings.Cut(example[strings.LastIndexByte(example, '@')+1:], "?")
		i, c.problems = len(c.problems), append(c.problems, problem{cause: cause, example: example})
	}
	c.problems[i].count++
}

// finish passes on what was held back, given how reading ended.
func (c *collector) finish(err error) (Report, error) {
	for _, entry := range c.alternates {
		if c.listed[entry.URL] {
			continue
		}
		if !c.Strict {
			c.limits.entries++
		}
		if c.limits.check() == nil {
			c.pass(entry)
		}
	}
	if !errors.Is(err, ErrNotSitemap) {
		err = cmp.Or(c.limits.check(), err)
	}
	if err == nil {
		for _, entry := range c.held {
			c.yield(entry)
		}
	}
	report := Report{Format: c.format}
	for _, p := range c.problems {
		report.Problems = append(report.Problems, fmt.Sprintf("%s: %d, such as %.100q", p.cause, p.count, p.example))
	}
	return report, err
}

func isAbsolute(link string) bool {
	scheme, _, found := strings.Cut(link[:min(len(link), len("https://"))], "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}
