package scope

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dlclark/regexp2"
)

// matchLimit is how long one regular expression may take over one URL.
const matchLimit = 250 * time.Millisecond

// rule is one pattern of the user's.
type rule struct {
	// words is the rule as the user would say it.
	words string
	// match fails only when it runs out of time.
	match   matcher
	matched atomic.Bool
}

type matcher func(url string) (bool, error)

// compileRules returns the rules that the user wrote under one setting.
func compileRules(setting string, all []Patterns, id *identity) ([]*rule, error) {
	var rules []*rule
	for _, p := range all {
		for _, kind := range []struct {
			name     string
			patterns []string
			compile  func(string) (matcher, error)
		}{
			{"is", p.Is, id.is},
			{"contains", p.Contains, id.contains},
			{"begins", p.Begins, id.begins},
			{"ends", p.Ends, id.ends},
			{"wildcard", p.Wildcard, id.wildcard},
			{"regex", p.Regex, id.regex},
		} {
			for _, pattern := range kind.patterns {
				if pattern = strings.TrimSpace(pattern); pattern == "" {
					return nil, fmt.Errorf("%s: %s has an empty pattern: fill it in or remove it", setting, kind.name)
				}
				words := fmt.Sprintf("%s %s %s", setting, kind.name, quote(pattern))
				match, err := kind.compile(pattern)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", words, err)
				}
				rules = append(rules, &rule{words: words, match: match})
			}
		}
	}
	return rules, nil
}

// quote leaves backslashes as they were typed.
func quote(pattern string) string {
	return `"` + strings.Join(strings.Fields(pattern), " ") + `"`
}

// is compares pages, so that it does not matter how the user spelled this one.
func (id *identity) is(pattern string) (matcher, error) {
	const anyOrigin = "http://any"
	relative := strings.HasPrefix(pattern, "/")
	if relative {
		pattern = anyOrigin + pattern
	}
	page, err := new(Base).WithAnchors(id.KeepsAnchors()).Resolve(pattern)
	if err != nil {
		return nil, errors.New("write a whole URL with its scheme, or a path that begins with /")
	}
	key := id.Key(page)
	return func(url string) (bool, error) {
		if relative {
			url = anyOrigin + fromPath(url)
		}
		return id.Key(url) == key, nil
	}, nil
}

func (id *identity) contains(pattern string) (matcher, error) {
	return id.linear(pattern, regexp.QuoteMeta(pattern))
}

func (id *identity) ends(pattern string) (matcher, error) {
	return id.linear(pattern, regexp.QuoteMeta(pattern)+"$")
}

func (id *identity) begins(pattern string) (matcher, error) {
	return id.anchored(pattern, "^"+regexp.QuoteMeta(foldOrigin(pattern)))
}

func (id *identity) wildcard(pattern string) (matcher, error) {
	if strings.HasPrefix(pattern, "*") {
		return id.linear(pattern, wildcardSyntax(pattern))
	}
	return id.anchored(pattern, wildcardSyntax(foldOrigin(pattern)))
}

// anchored compiles the syntax of a pattern that must match from the start of the URL, or of its path.
func (id *identity) anchored(pattern, syntax string) (matcher, error) {
	match, err := id.linear(pattern, syntax)
	switch {
	case strings.HasPrefix(pattern, "/"):
		return func(url string) (bool, error) { return match(fromPath(url)) }, err
	case !strings.HasPrefix(strings.ToLower(pattern), "http"):
		return nil, errors.New("it can match no URL: begin it with the scheme, or with / for a path")
	}
	return match, err
}

// linear compiles the syntax of a pattern for Go's engine, which needs no time limit.
func (id *identity) linear(pattern, syntax string) (matcher, error) {
	flags := "(?s)"
	if id.ignoreCase {
		flags = "(?is)"
	}
	expression, err := regexp.Compile(flags + syntax)
	spell := spellingOf(pattern)
	return func(url string) (bool, error) { return expression.MatchString(spell(url)), nil }, err
}

func (id *identity) regex(pattern string) (matcher, error) {
	flags := regexp2.None
	if id.ignoreCase {
		flags = regexp2.IgnoreCase
	}
	expression, err := regexp2.Compile(pattern, flags)
	if err != nil {
		return nil, fmt.Errorf("%w; for plain text use contains, and for * alone use wildcard", err)
	}
	expression.MatchTimeout = matchLimit
	spell := spellingOf(pattern)
	return func(url string) (bool, error) { return expression.MatchString(spell(url)) }, nil
}

// spellingOf returns what gives a URL the spelling of a pattern. One with a space or a letter beyond ASCII was copied
// from where URLs are shown without their escapes.
func spellingOf(pattern string) func(url string) string {
	if strings.ContainsFunc(pattern, func(r rune) bool { return r == ' ' || r > '~' }) {
		return Unescape
	}
	return func(url string) string { return url }
}

// wildcardSyntax returns the regular expression for a whole text in which * matches anything.
func wildcardSyntax(pattern string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$"
}

// foldOrigin puts a pattern's scheme and host in lower case, as they are in a normalised URL.
func foldOrigin(pattern string) string {
	origin := Origin(pattern)
	if !webScheme.MatchString(origin) {
		return pattern
	}
	origin, _, _ = strings.Cut(origin, "*")
	return strings.ToLower(origin) + pattern[len(origin):]
}

func fromPath(url string) string { return url[len(Origin(url)):] }
