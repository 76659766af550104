package search

import (
	"cmp"
	"context"
	"strings"

	"github.com/rendex/rendex/storage/analyze"
)

// order sorts documents by a field. Those that lack it come last, and those with several values stand by their first
// in this order.
type order struct {
	descending bool
	// values has, for each segment, that of each document.
	values [][]*sortValue
}

// sortValue is a number, or else a folded text. Numbers come before texts.
type sortValue struct {
	number float64
	text   string
}

// sortField reads [Query.Sort]. The field is empty for the order of relevance.
func sortField(sort string) (field string, descending bool) {
	field, descending = strings.CutPrefix(strings.ToLower(sort), "-")
	if field == "relevance" {
		return "", false
	}
	return field, descending
}

// orderBy returns the order that [Query.Sort] names, or nil for that of relevance or for an unknown field.
func (c *corpus) orderBy(ctx context.Context, sort string) (*order, error) {
	field, descending := sortField(sort)
	known, err := c.hasValues(ctx, field)
	if !known {
		return nil, err
	}
	o := &order{descending: descending}
	o.values, err = remembered(c, memoKey{"order", strings.ToLower(sort)}, func(alone *corpus) ([]*sortValue, error) {
		return o.choose(ctx, alone, field)
	})
	return o, err
}

// choose returns the value by which each document of one segment stands.
func (o *order) choose(ctx context.Context, alone *corpus, field string) ([]*sortValue, error) {
	chosen := make([]*sortValue, alone.size)
	if field == fieldSource {
		value := &sortValue{text: analyze.Fold(alone.segments[0].Source)}
		for document := range chosen {
			chosen[document] = value
		}
		return chosen, nil
	}
	lists, err := alone.column(ctx, field)
	for s, list := range alone.each(lists) {
		_, text := list.Split()
		value := sortValueOf(text)
		for document := range s.postings(list) {
			if o.compareValues(value, chosen[document]) < 0 {
				chosen[document] = value
			}
		}
	}
	return chosen, err
}

func sortValueOf(value string) *sortValue {
	if n, ok := number(value); ok {
		return &sortValue{number: n}
	}
	return &sortValue{text: cmp.Or(analyze.Fold(value), value)}
}

func (o *order) compareValues(a, b *sortValue) int {
	switch {
	case a == b:
		return 0
	case a == nil:
		return +1
	case b == nil:
		return -1
	case o.descending:
		a, b = b, a
	}
	return cmp.Or(strings.Compare(a.text, b.text), cmp.Compare(a.number, b.number))
}

func (o *order) compare(a, b candidate) int {
	if order := o.compareValues(a.value, b.value); order != 0 {
		return order
	}
	return byScore(a, b)
}
