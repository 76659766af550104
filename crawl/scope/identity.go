package scope

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// identity is the part of Rules that tells which URLs are one page.
type identity struct {
	// ignored matches the names of the parameters to drop. It is nil if there are none.
	ignored                 *regexp.Regexp
	ignoreQuery, ignoreCase bool
	ignoreSlash             bool
	fragments               Fragments
}

func newIdentity(o Options) (identity, error) {
	id := identity{
		ignoreQuery: o.IgnoreQuery, ignoreCase: o.IgnoreCase, ignoreSlash: o.IgnoreTrailingSlash,
		fragments: cmp.Or(Fragments(strings.ToLower(string(o.Fragments))), FragmentsRoutes),
	}
	if !slices.Contains([]Fragments{FragmentsRoutes, FragmentsAll, FragmentsNone}, id.fragments) {
		return id, fmt.Errorf("fragments is %q: use %s, %s or %s", o.Fragments, FragmentsRoutes, FragmentsAll, FragmentsNone)
	}
	var names []string
	for _, name := range o.IgnoreParameters {
		if name = strings.TrimSpace(name); name == "" || strings.ContainsAny(name, "?=&, ") {
			return id, errors.New("ignore_parameters takes a list of bare names, such as [sort, utm_*]")
		}
		names = append(names, wildcardSyntax(name))
	}
	var err error
	if len(names) > 0 {
		id.ignored, err = regexp.Compile("(?i)" + strings.Join(names, "|"))
	}
	return id, err
}

// Identify returns the URL under which a normalised URL is queued and stored.
func (id *identity) Identify(url string) string {
	if id.ignored == nil && !id.ignoreQuery && id.fragments != FragmentsNone {
		return url
	}
	p := split(url)
	if id.ignoreQuery {
		p.query = ""
	} else if id.ignored != nil && p.query != "" {
		kept := slices.DeleteFunc(strings.Split(p.query[1:], "&"), id.isIgnored)
		if p.query = "?" + strings.Join(kept, "&"); p.query == "?" {
			p.query = ""
		}
	}
	if id.fragments == FragmentsNone {
		p.fragment = ""
	}
	return p.origin + p.path + p.query + p.fragment
}

func (id *identity) isIgnored(parameter string) bool {
	name, _, _ := strings.Cut(parameter, "=")
	return id.ignored.MatchString(Unescape(name))
}

// Key returns what two normalised URLs share if they are one page. It may not be a URL that the server knows.
func (id *identity) Key(url string) string {
	url = id.Identify(url)
	if id.ignoreSlash {
		p := split(url)
		url = p.origin + cmp.Or(strings.TrimRight(p.path, "/"), "/") + p.query + p.fragment
	}
	if !id.ignoreCase {
		return url
	}
	return strings.ToLower(escapedLetters.ReplaceAllStringFunc(url, lowerEscaped))
}

// HasSpellings tells whether two results of Identify can have one Key.
func (id *identity) HasSpellings() bool { return id.ignoreCase || id.ignoreSlash }

// KeepsAnchors tells whether links are to be resolved by [Base.WithAnchors].
func (id *identity) KeepsAnchors() bool { return id.fragments == FragmentsAll }

// escapedLetters matches the escapes of characters beyond ASCII.
var escapedLetters = regexp.MustCompile(`(?i)(?:%[89a-f][0-9a-f])+`)

func lowerEscaped(escaped string) string {
	if letters := Unescape(escaped); utf8.ValidString(letters) {
		return url.PathEscape(strings.ToLower(letters))
	}
	return escaped
}
