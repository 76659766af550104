package search

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rendex/rendex/storage"
)

// maxParameters bounds the parameters that are taken off a pasted URL.
const maxParameters = 16

// urlLike matches a URL as browsers copy or show it. A host alone may as well be a file's name.
var urlLike = regexp.MustCompile(`^(?i:https?://\S+|www\.\S+|[\w.-]+[.:]\w+/\S*)$`)

// pastedPage returns the condition that selects the document whose URL a query is, or nil if there is none.
func (c *corpus) pastedPage(ctx context.Context, query string) (*condition, error) {
	query = strings.TrimSpace(query)
	if !urlLike.MatchString(query) {
		return nil, nil
	}
	spellings := shortenings(query)
	best := len(spellings)
	lists, err := c.column(ctx, storage.FieldURL)
	for s, list := range c.each(lists) {
		_, value := list.Split()
		if i := slices.Index(spellings[:best], bareURL(value)); i >= 0 && s.isLive(list) {
			best = i
		}
	}
	if best == len(spellings) {
		return nil, err
	}
	return &condition{storage.FieldURL, func(value string) bool { return bareURL(value) == spellings[best] }}, err
}

// shortenings returns a URL, then the same without its anchor, and then with one parameter fewer each time, since those
// that track a visitor come last. Each is bare.
func shortenings(address string) []string {
	spellings := []string{bareURL(address)}
	address, fragment, _ := strings.Cut(address, "#")
	if strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!") { // a route, which is a page of its own
		return spellings
	}
	for end := len(address); end >= 0 && len(spellings) <= maxParameters; end = strings.LastIndexAny(address[:end], "?&") {
		spellings = append(spellings, bareURL(address[:end]))
	}
	return spellings
}

// bareURL removes what people and address bars leave out or change: the scheme, www, escapes, case and a last slash.
func bareURL(address string) string {
	if unescaped, err := url.PathUnescape(address); err == nil {
		address = unescaped
	}
	address = strings.ToLower(address)
	for _, prefix := range []string{"https://", "http://", "www."} {
		address = strings.TrimPrefix(address, prefix)
	}
	return strings.TrimSuffix(address, "/")
}
