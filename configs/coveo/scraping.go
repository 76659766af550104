package coveo

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl/extract"
	paths "github.com/rendex/rendex/crawl/extract/selector"
	"github.com/rendex/rendex/crawl/scope"
)

// maxItemSelectors bounds a source, as each sub-item gets a copy of the selectors for its type.
const maxItemSelectors = 10_000

// scrapingEntry is for pages, or for the sub-items whose types it names.
type scrapingEntry struct {
	Name     string
	For      struct{ URLs, Types []string }
	Exclude  []selector
	Metadata map[string]selector
	SubItems map[string]selector
	Rest     map[string]parameter `mapstructure:",remain"`
}

type selector struct {
	Type, Path                                             string
	IsBoolean, IsAbsolute, IsRelativeURL, RemoveDuplicates bool
	Rest                                                   map[string]parameter `mapstructure:",remain"`
}

func (c *conversion) scraping() {
	p, found := c.takePublic("ScrapingConfiguration")
	var entries []scrapingEntry
	if found && !c.accepts(p.name, decode(string(p.Value), &entries)) {
		return
	}
	// Coveo indexes all of a page that its scraping does not exclude.
	c.source.Page.Reading.KeepNavigation = true

	var pages []extract.Scraping
	for i, entry := range entries {
		label := entry.label(i)
		c.noteUnknown(label+": ", entry.Rest)
		if entry.For.Types != nil && entry.For.URLs == nil {
			continue
		}
		urls, usable := c.targets(label, entry.For.URLs)
		if !usable {
			continue
		}
		page := extract.Scraping{Name: oneLine(entry.Name), URLs: urls, Parts: c.parts(label, entry)}
		for _, kind := range slices.Sorted(maps.Keys(entry.SubItems)) {
			what := fmt.Sprintf("%s: the sub-item %.40q", label, kind)
			if where, ok := c.selector(what, entry.SubItems[kind]); ok {
				item := extract.SubItems{Name: kind, Selector: []extract.Selector{{Path: where.Path}}}
				if c.accepts(what, checkScraping(extract.Scraping{Items: []extract.SubItems{item}})) {
					page.Items = append(page.Items, item)
				}
			}
		}
		pages = append(pages, page)
	}
	c.describeItems(entries, pages)
	// One that does nothing still keeps a page from those after it, if only the first applies.
	if c.source.Page.ScrapingMatch != extract.MatchFirst {
		pages = slices.DeleteFunc(pages, func(s extract.Scraping) bool { return len(s.Exclude)+len(s.Metadata)+len(s.Items) == 0 })
	}
	if len(pages) > 0 {
		c.source.Page.Scraping = pages
		// Coveo drops repeats only where a selector asks for that.
		c.source.Page.KeepRepeats = len(scrapedIn(pages)) > 0
	}
}

func (e scrapingEntry) label(i int) string {
	if e.Name == "" {
		return fmt.Sprintf("scraping configuration %d", i+1)
	}
	return fmt.Sprintf("scraping configuration %.50q", e.Name)
}

// targets returns the rules for the pages that an entry is for. Unlike a source's rules, they match anywhere.
func (c *conversion) targets(label string, expressions []string) (_ []scope.Patterns, usable bool) {
	expressions = filled(expressions)
	if expressions == nil || slices.ContainsFunc(expressions, matchesAll) {
		return nil, true
	}
	var kept []string
	for _, expression := range expressions {
		expression = withoutSecrets(expression, ".*")
		if c.accepts("a URL of "+label, checkRule(regexRule(expression))) {
			kept = append(kept, expression)
		}
	}
	return []scope.Patterns{{Regex: kept}}, kept != nil
}

// describeItems gives each sub-item the parts of the entries for its type.
func (c *conversion) describeItems(entries []scrapingEntry, pages []extract.Scraping) {
	byType := map[string][]*extract.SubItems{}
	for _, page := range pages {
		for i, item := range page.Items {
			byType[item.Name] = append(byType[item.Name], &page.Items[i])
		}
	}
	described, copies := map[*extract.SubItems]bool{}, 0
	for i, entry := range entries {
		var items []*extract.SubItems
		for _, kind := range filled(entry.For.Types) {
			items = append(items, byType[kind]...)
			if byType[kind] == nil {
				c.note("%s is left out for the type %.40q: no sub-item has it", entry.label(i), kind)
			}
		}
		if items == nil {
			continue
		}
		copies += len(items) * max(1, len(entry.Exclude)+len(entry.Metadata))
		if copies > maxItemSelectors {
			c.note("%s and those after it are left out for sub-items: these would have over %d selectors", entry.label(i), maxItemSelectors)
			return
		}
		if len(entry.SubItems) > 0 && entry.For.URLs == nil {
			c.note("the sub-items of %s are left out: a sub-item has none of its own", entry.label(i))
		}
		parts := c.parts(entry.label(i), entry)
		for _, item := range items {
			if described[item] && c.source.Page.ScrapingMatch == extract.MatchFirst {
				continue
			}
			described[item], item.Exclude = true, append(item.Exclude, parts.Exclude...)
			for name, s := range parts.Metadata {
				addMetadata(&item.Parts, name, s)
			}
		}
	}
}

// addMetadata keeps the first selector for a name. Rendex takes no notice of letter case in one.
func addMetadata(parts *extract.Parts, name string, s extract.Selector) (added bool) {
	if parts.Metadata == nil {
		parts.Metadata = map[string]extract.Selector{}
	}
	name = strings.ToLower(strings.ToUpper(name))
	if _, taken := parts.Metadata[name]; !taken {
		parts.Metadata[name], added = s, true
	}
	return added
}

func (c *conversion) parts(label string, entry scrapingEntry) (parts extract.Parts) {
	for _, written := range entry.Exclude {
		what := label + ": an exclusion"
		if s, ok := c.selector(what, written); ok {
			s = extract.Selector{Path: s.Path}
			if c.accepts(what, checkScraping(extract.Scraping{Parts: extract.Parts{Exclude: []extract.Selector{s}}})) {
				parts.Exclude = append(parts.Exclude, s)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Metadata)) {
		what := fmt.Sprintf("%s: the metadata %.40q", label, name)
		s, ok := c.selector(what, entry.Metadata[name])
		if ok && c.accepts(what, checkScraping(scrapingOf(name, s))) && !addMetadata(&parts, name, s) {
			c.note("%s is left out: another name differs from it only in letter case", what)
		}
	}
	return parts
}

func scrapingOf(name string, s extract.Selector) extract.Scraping {
	return extract.Scraping{Parts: extract.Parts{Metadata: map[string]extract.Selector{name: s}}}
}

func checkScraping(s extract.Scraping) error {
	return checkAlone(extract.ScrapingOptions{Scraping: []extract.Scraping{s}})
}

// checkAlone leaves the keys out of an error, since they would be those of a file that is never written.
func checkAlone(scraping extract.ScrapingOptions) error {
	opts := extract.DefaultOptions()
	opts.ScrapingOptions = scraping
	err := opts.Validate()
	if placed, ok := errors.AsType[*extract.SettingError](err); ok {
		return placed.Err
	}
	return err
}

var (
	// These match the paths that need no prefix to be read as what they are.
	plainlyXPath = regexp.MustCompile(`^(?:/|\./|\(|[\w-]+\()`)
	plainlyCSS   = regexp.MustCompile(`^(?:[#\[*]|\.?[A-Za-z_][\w-]*(?:$|[\s.#\[>+~,:]))`)
	// textPath matches a path that plainly gives text, and not an element.
	textPath = regexp.MustCompile(`(?i)(?:::text|text\(\)\)?(?:\[\d+\])?)$`)
)

func (c *conversion) selector(what string, written selector) (extract.Selector, bool) {
	c.noteUnknown(what+": ", written.Rest)
	path := strings.TrimSpace(written.Path)
	s := extract.Selector{
		Path: path, Boolean: written.IsBoolean, Absolute: written.IsAbsolute, URL: written.IsRelativeURL, Unique: written.RemoveDuplicates,
	}
	switch kind := strings.ToLower(strings.TrimSpace(written.Type)); {
	case !slices.Contains([]string{"css", "xpath", ""}, kind):
		c.note("%s is left out: its type %.20q is neither CSS nor XPATH", what, written.Type)
		return s, false
	case kind == "xpath" && !plainlyXPath.MatchString(path), kind == "css" && !plainlyCSS.MatchString(path):
		s.Path = kind + ":" + path
	}
	// In Coveo, an element gives its markup. A path that does not compile is reported where it is used.
	if compiled, err := paths.Compile(s.Path); err == nil {
		mayGiveElement := func(branch string) bool { return !textPath.MatchString(strings.TrimSpace(branch)) }
		s.HTML = !s.Boolean && !s.URL && compiled.FindsNodes() && slices.ContainsFunc(strings.Split(path, "|"), mayGiveElement)
	}
	return s, true
}
