package extract

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
	"github.com/rendex/rendex/crawl/extract/selector"
	"github.com/rendex/rendex/crawl/scope"
)

// configuration is a compiled [Scraping].
type configuration struct {
	name   string
	urls   []scope.Matcher
	groups []string
	partPickers
	items []itemPickers
}

// partPickers are compiled [Parts].
type partPickers struct {
	content, exclude []*picker
	metadata         []namedPicker
}

type namedPicker struct {
	name string
	*picker
}

// itemPickers are compiled [SubItems].
type itemPickers struct {
	name  string
	roots []*picker
	partPickers
}

// resultGroup is a compiled [Group].
type resultGroup struct {
	name   string
	urls   []scope.Matcher
	xpaths []*selector.Selector
}

func compileConfiguration(s Scraping, groups []Group, rules *scope.Rules) (c configuration, err error) {
	c.name = plain.OneLine(s.Name)
	if c.urls, err = compileURLs(s.URLs, rules); err != nil {
		return c, err
	}
	c.groups, err = compileEach("groups", s.Groups, func(name string) (string, error) {
		if !slices.ContainsFunc(groups, func(g Group) bool { return strings.EqualFold(plain.OneLine(g.Name), plain.OneLine(name)) }) {
			return "", fmt.Errorf("no group is named %.60q: add it under groups", name)
		}
		return plain.OneLine(name), nil
	})
	if err != nil {
		return c, err
	}
	if c.partPickers, err = compileParts(s.Parts); err != nil {
		return c, err
	}
	c.items, err = compileEach("items", s.Items, compileItems)
	return c, err
}

func compileURLs(urls []scope.Patterns, rules *scope.Rules) ([]scope.Matcher, error) {
	return compileEach("urls", urls, func(p scope.Patterns) (scope.Matcher, error) { return rules.Matcher("the URL", p) })
}

func compileItems(s SubItems) (items itemPickers, err error) {
	if items.name = plain.OneLine(s.Name); len(s.Selector) == 0 {
		return items, errors.New("there is no selector: add a line such as selector: section.answer")
	}
	if items.roots, err = compileEach("selector", s.Selector, compileNodePicker); err != nil {
		return items, err
	}
	items.partPickers, err = compileParts(s.Parts)
	return items, err
}

func compileParts(p Parts) (parts partPickers, err error) {
	if parts.content, err = compileEach("content", p.Content, compileNodePicker); err != nil {
		return parts, err
	}
	if parts.exclude, err = compileEach("exclude", p.Exclude, compileNodePicker); err != nil {
		return parts, err
	}
	for _, name := range slices.Sorted(maps.Keys(p.Metadata)) {
		compiled, err := compilePicker(p.Metadata[name])
		switch {
		case name == "" || name != plain.OneLine(name) || strings.ContainsAny(name, "[]"):
			err = errors.New("no rule could refer to this name: write one without brackets or stray spaces")
		case slices.ContainsFunc(parts.metadata, func(other namedPicker) bool { return strings.EqualFold(other.name, name) }):
			err = errSameName
		}
		if err != nil {
			return parts, underKey("metadata", underKey(name, err))
		}
		parts.metadata = append(parts.metadata, namedPicker{name, compiled})
	}
	return parts, nil
}

var errSameName = errors.New("another name differs from this one only in letter case: remove one of the two")

func compileGroup(g Group, rules *scope.Rules) (group resultGroup, err error) {
	if group.name = plain.OneLine(g.Name); group.name == "" {
		return group, errors.New("a group has no name: add a line such as name: Products")
	}
	if group.urls, err = compileURLs(g.URLs, rules); err != nil {
		return group, err
	}
	group.xpaths, err = compileEach("xpath", g.XPath, selector.CompileXPath)
	return group, err
}

// allMetadata returns the selectors of the page's metadata, and then of its items'.
func (c configuration) allMetadata() []namedPicker {
	all := slices.Clone(c.metadata)
	for _, items := range c.items {
		all = append(all, items.metadata...)
	}
	return all
}
