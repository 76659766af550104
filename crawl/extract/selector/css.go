package selector

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// ShadowAttribute marks a shadow host in a rendered tree, where its shadow content stands in place of its children.
const ShadowAttribute = "data-rendex-shadow"

var (
	valueSuffix = regexp.MustCompile(`(?i)::(?:text|attr\(\s*['"]?([^\s'"()]+)['"]?\s*\))$`)
	shadowEntry = regexp.MustCompile(`(?i)\s*(?:>>>|>>\s*shadow\b)`)
)

// cssList is a selector's alternatives, which commas separate.
type cssList []cssBranch

type cssBranch struct {
	// elements is nil for a suffix alone, which is about the node that the search starts from.
	elements  cascadia.Matcher
	kind      Kind
	attribute string
}

func compileCSS(text string) (cssList, error) {
	var list cssList
	var last cssBranch
	for _, part := range slices.Backward(splitOutsideBrackets(text, ',', true)) {
		// In "h1, h2::text" the suffix is meant for both.
		branch := cssBranch{kind: last.kind, attribute: last.attribute}
		suffix := valueSuffix.FindStringSubmatch(part)
		if suffix != nil {
			part, branch.kind, branch.attribute = strings.TrimSuffix(part, suffix[0]), Text, suffix[1]
			if branch.attribute != "" {
				branch.kind = Attribute
			}
		}
		switch {
		case strings.Contains(maskQuotes(part, true), "::"):
			return nil, errors.New("only ::text or ::attr(name) may follow it")
		case part != "" || suffix == nil:
			var err error
			if branch.elements, err = cascadia.Parse(enterShadows(part)); err != nil {
				return nil, err
			}
		}
		list, last = append(list, branch), branch
	}
	slices.Reverse(list)
	return list, nil
}

// enterShadows spells "host >>> inner" as a descendant of a marked element.
func enterShadows(text string) string {
	for _, at := range slices.Backward(shadowEntry.FindAllStringIndex(maskQuotes(text, true), -1)) {
		text = text[:at[0]] + "[" + ShadowAttribute + "] " + text[at[1]:]
	}
	return text
}

func (list cssList) readsAttribute() bool {
	return slices.ContainsFunc(list, func(b cssBranch) bool { return b.kind == Attribute })
}

func (list cssList) find(search *Search, from *html.Node) (matches []Match) {
	try := func(n *html.Node) {
		first := len(matches)
		for _, branch := range list {
			search.step()
			if (branch.elements == nil) != (n == from) || n != from && !branch.elements.Match(n) {
				continue
			}
			if match, ok := branch.read(n); ok && !slices.Contains(matches[first:], match) {
				matches = append(matches, match)
			}
		}
	}
	try(from)
	for n := range from.Descendants() {
		if n.Type == html.ElementNode {
			try(n)
		}
	}
	return matches
}

func (b cssBranch) read(n *html.Node) (Match, bool) {
	if b.kind != Attribute {
		return Match{Kind: b.kind, Node: n}, true
	}
	for _, a := range n.Attr {
		if strings.EqualFold(a.Key, b.attribute) {
			return Match{Kind: Attribute, Node: n, Value: a.Val}, true
		}
	}
	return Match{}, false
}
