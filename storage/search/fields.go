package search

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/index"
)

// The built-in fields that the index has no values for.
const (
	fieldSource = "source"
	fieldSite   = "site"
)

// maxFacetValues is the length of a facet.
const maxFacetValues = 50

// hasField tells whether a name in lower case is that of a built-in field, or of a mapped one that a document has.
func (c *corpus) hasField(ctx context.Context, name string) (bool, error) {
	switch name {
	case "":
		return false, nil
	case storage.FieldURL, storage.FieldAuthor, storage.FieldDate, storage.FieldLanguage, storage.FieldFileType,
		storage.FieldGroup, fieldSource, fieldSite:
		return true, nil
	}
	names, err := c.mappedFields(ctx)
	_, ok := names[name]
	return ok, err
}

// hasValues tells whether a name in lower case is that of a field to count or sort by.
func (c *corpus) hasValues(ctx context.Context, name string) (bool, error) {
	if name == storage.FieldTitle || name == fieldSite {
		return name == storage.FieldTitle, nil
	}
	return c.hasField(ctx, name)
}

// unknownFields returns the names, in lower case, by which a query cannot be filtered, counted or sorted as it asks.
// That is no error, since a field comes and goes with its documents, and one caller may see those and another not.
func (c *corpus) unknownFields(ctx context.Context, query Query) (unknown []string, err error) {
	sorted, _ := sortField(query.Sort)
	names := append([]string{sorted}, query.Facets...)
	for _, filter := range query.Filters {
		if name, _, _ := strings.Cut(filter, ":"); !strings.EqualFold(name, fieldSite) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		name = strings.ToLower(name)
		known, err := c.hasValues(ctx, name)
		if err != nil {
			return nil, err
		}
		if !known && name != "" && name != AllFacets && !slices.Contains(unknown, name) {
			unknown = append(unknown, name)
		}
	}
	return unknown, nil
}

// mappedFields maps the names of the mapped fields, in lower case, to themselves as given, or to nothing for those that
// have only numbers and dates.
func (c *corpus) mappedFields(ctx context.Context) (map[string]string, error) {
	if c.names != nil {
		return c.names, nil
	}
	lists, err := c.usualLists(ctx, index.Names.Beginning(""))
	c.names = map[string]string{}
	for s, list := range c.each(lists) {
		if name, given := list.Split(); s.isLive(list) {
			c.names[name] = max(c.names[name], given)
		}
	}
	return c.names, err
}

// column returns the values of a field, in each segment.
func (c *corpus) column(ctx context.Context, field string) (lists [][]index.List, err error) {
	if field == storage.FieldGroup || field == storage.FieldLanguage || field == storage.FieldFileType {
		return c.usualLists(ctx, index.Values.With(field))
	}
	lists = c.columns[field]
	if lists == nil {
		lists, err = c.lists(ctx, index.Values.With(field), index.WithPostings)
		c.columns[field] = lists
	}
	return lists, err
}

// passing returns the documents that pass a condition.
func (c *corpus) passing(ctx context.Context, test condition) (index.Set, error) {
	set := index.NewSet(c.size)
	if test.field == fieldSource {
		for i := range c.segments {
			if test.passes(c.segments[i].Source) {
				c.segments[i].addTo(set)
			}
		}
		return set, nil
	}
	lists, err := c.column(ctx, test.field)
	for s, list := range c.each(lists) {
		if _, value := list.Split(); test.passes(value) {
			for document := range s.postings(list) {
				set.Add(document)
			}
		}
	}
	return set, err
}

// filter is what a request's filters ask of one field.
type filter struct {
	values  []string
	passing index.Set
}

// filters are by their fields, in lower case.
type filters map[string]*filter

func (c *corpus) filters(ctx context.Context, query Query) (_ filters, err error) {
	all, written := filters{}, query.Filters
	if query.Group != "" {
		written = append(slices.Clip(written), storage.FieldGroup+":"+query.Group)
	}
	for _, text := range written {
		field, value, _ := strings.Cut(text, ":")
		field = strings.ToLower(field)
		if all[field] == nil {
			all[field] = &filter{}
		}
		all[field].values = append(all[field].values, value)
	}
	for field, f := range all {
		if f.passing, err = c.passing(ctx, filterCondition(field, f.values)); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// apply returns the documents of a set that pass the filters, but for those of one field.
func (all filters) apply(set index.Set, except string) index.Set {
	for field, f := range all {
		if field != except {
			set = set.And(f.passing)
		}
	}
	return set
}

// facets counts the values of some fields.
func (c *corpus) facets(ctx context.Context, fields []string, matches index.Set, filters filters) (facets []Facet, err error) {
	if i := slices.Index(fields, AllFacets); i >= 0 {
		mapped, err := c.mappedFields(ctx)
		if err != nil {
			return nil, err
		}
		usual := []string{fieldSource, storage.FieldFileType, storage.FieldLanguage, storage.FieldAuthor}
		usual = append(usual, slices.DeleteFunc(slices.Sorted(maps.Values(mapped)), func(name string) bool { return name == "" })...)
		fields = slices.Concat(fields[:i], usual[:min(len(usual), MaxConditions)], fields[i+1:])
	}
	counted := map[string]bool{}
	for _, name := range fields {
		field := strings.ToLower(name)
		if counted[field] {
			continue
		}
		counted[field] = true
		values, err := c.countValues(ctx, field, matches, filters)
		if err != nil {
			return nil, err
		}
		if len(values) > 0 {
			facets = append(facets, Facet{name, values})
		}
	}
	return facets, nil
}

// countValues returns the commonest values of a field, and those that are selected.
func (c *corpus) countValues(ctx context.Context, field string, matches index.Set, filters filters) ([]Count, error) {
	matches = filters.apply(matches, field)
	counts := map[string]int{}
	if field == fieldSource {
		for _, s := range c.segments {
			n := 0
			for number := range s.Records.Len() {
				if matches.Has(s.first + number) {
					n++
				}
			}
			counts[s.Source] += n
		}
	} else {
		lists, err := c.column(ctx, field)
		if err != nil {
			return nil, err
		}
		for s, list := range c.each(lists) {
			if n := s.count(list, matches); n > 0 {
				_, value := list.Split()
				counts[value] += n
			}
		}
	}
	var selected []Count
	others := newPodium(maxFacetValues, compareCounts)
	for value, n := range counts {
		if f := filters[field]; n > 0 && f != nil && slices.Contains(f.values, value) {
			selected = append(selected, Count{value, n, true})
		} else if n > 0 {
			others.offer(Count{Value: value, Count: n})
		}
	}
	return slices.SortedFunc(slices.Values(append(selected, others.best()...)), compareCounts), nil
}

func compareCounts(a, b Count) int {
	if a.Count != b.Count {
		return cmp.Compare(b.Count, a.Count)
	}
	return strings.Compare(a.Value, b.Value)
}
