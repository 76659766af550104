package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

// The limits on the metadata that a page's meta tags and JSON-LD give. Sizes are in bytes.
const (
	maxMetaNames    = 500
	maxMetaNameSize = 200
	maxMetaValues   = 100
	// maxNamesOfATag applies to the lists that property and itemprop may hold.
	maxNamesOfATag = 10
	// A longer value is cut.
	maxMetaValueSize = 8 << 10
	maxMetaSize      = 256 << 10
)

// statements are the named values that a page gives about itself, each once and within the limits.
type statements struct {
	values map[string][]string
	size   int
	// withoutTokens is set if URLs are to lose their tokens.
	withoutTokens bool
}

func (s *statements) add(name, value string) {
	known := s.values[name]
	if name == "" || len(name) > maxMetaNameSize || len(known) == maxMetaValues || known == nil && len(s.values) == maxMetaNames ||
		isToken(name, value) {
		return
	}
	if value = plain.OneLine(value); s.withoutTokens && strings.Contains(value, "=") {
		words := strings.Split(value, " ")
		for i, word := range words {
			words[i] = withoutTokens(word)
		}
		value = strings.Join(words, " ")
	}
	value = plain.Clip(value, maxMetaValueSize)
	if value == "" || s.size+len(value) > maxMetaSize || slices.Contains(known, value) {
		return
	}
	if s.values == nil {
		s.values = map[string][]string{}
	}
	s.values[name], s.size = append(known, value), s.size+len(value)
}

// under returns the values of several names, in that order.
func (s *statements) under(names ...string) (values []string) {
	for _, name := range names {
		values = append(values, s.values[name]...)
	}
	return values
}

// first returns the first value under any of the names, or "".
func (s *statements) first(names ...string) string {
	values := s.under(names...)
	return cmp.Or(values...)
}

// addMetaTag adds a meta element's content under each of its names, in lower case.
func (s *statements) addMetaTag(meta *html.Node) {
	content, _ := attr(meta, "content")
	for _, a := range meta.Attr {
		switch name := strings.ToLower(a.Val); {
		case a.Key == "http-equiv" && hasToken("set-cookie content-security-policy", strings.TrimSpace(name)):
			// These are orders to the browser, with the session's cookies and nonces in them.
		case a.Key == "name" || a.Key == "http-equiv":
			s.add(plain.OneLine(name), content)
		case a.Key == "property" || a.Key == "itemprop":
			names := strings.Fields(plain.OneLine(name))
			for _, name := range names[:min(len(names), maxNamesOfATag)] {
				s.add(name, content)
			}
		}
	}
}
