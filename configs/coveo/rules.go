package coveo

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl/scope"
)

type addressPattern struct {
	Allowed                 bool
	Expression, PatternType string
}

// urlFilter is an addressPattern in the flat form.
type urlFilter struct {
	IncludeFilter      bool
	Filter, FilterType string
}

func (c *conversion) rules() {
	patterns := slices.Clone(c.from.Configuration.AddressPatterns)
	for _, f := range c.from.URLFilters {
		patterns = append(patterns, addressPattern{f.IncludeFilter, f.Filter, f.FilterType})
	}
	cased, _ := c.take("CaseSensitivePatterns")
	sensitive, err := parseSwitch(cased.Value)
	anyCase := err == nil && !sensitive && !c.source.Scope.IgnoreCase

	var include, exclude []scope.Patterns
	narrowed, all := false, false
	for _, p := range patterns {
		p.Expression = strings.TrimSpace(p.Expression)
		if p.Expression == "" {
			continue
		}
		if p.Allowed && matchesAll(p.Expression) {
			all = true
			continue
		}
		narrowed = narrowed || p.Allowed
		rule, err := p.rule(anyCase)
		switch {
		case !c.accepts("a URL rule", err):
			c.lostRule = c.lostRule || !p.Allowed
		case p.Allowed:
			include = append(include, rule)
		default:
			exclude = append(exclude, rule)
		}
	}
	c.source.Scope.Exclude = exclude
	if !all {
		c.source.Scope.Include = include
		c.lostRule = c.lostRule || narrowed && include == nil
	}
}

func matchesAll(pattern string) bool {
	return slices.Contains([]string{"*", ".*", "^.*$", "^.*", ".+"}, pattern)
}

// rule returns the plainest rule that matches the same whole URLs.
func (p addressPattern) rule(anyCase bool) (scope.Patterns, error) {
	var expression string
	switch strings.ToLower(strings.TrimSpace(p.PatternType)) {
	case "wildcard", "":
		pattern := withoutSecrets(p.Expression, "*")
		if plain := plainRule(pattern); !anyCase && checkRule(plain) == nil {
			return plain, nil
		}
		expression = strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	case "regex":
		expression = withoutSecrets(p.Expression, ".*")
		// The brackets of an anchored expression could pair up with stray ones.
		if err := checkRule(regexRule(expression)); err != nil {
			return scope.Patterns{}, err
		}
	default:
		return scope.Patterns{}, fmt.Errorf("its type %.40q is neither Wildcard nor RegEx", p.PatternType)
	}
	expression = anchored(expression)
	if anyCase {
		expression = "(?i)" + expression
	}
	return regexRule(expression), checkRule(regexRule(expression))
}

// plainRule spells a wildcard pattern as Coveo's console shows it.
func plainRule(pattern string) scope.Patterns {
	rest, openStart := strings.CutPrefix(pattern, "*")
	rest, openEnd := strings.CutSuffix(rest, "*")
	switch literal := []string{rest}; {
	case rest == "" || rest != strings.TrimSpace(rest) || strings.Contains(rest, "*"):
		return scope.Patterns{Wildcard: []string{pattern}}
	case openStart && openEnd:
		return scope.Patterns{Contains: literal}
	case openStart:
		return scope.Patterns{Ends: literal}
	case openEnd:
		return scope.Patterns{Begins: literal}
	default:
		return scope.Patterns{Is: literal}
	}
}

func regexRule(expression string) scope.Patterns { return scope.Patterns{Regex: []string{expression}} }

func checkRule(rule scope.Patterns) error {
	if err := (scope.Options{Include: []scope.Patterns{rule}}).Validate(); err != nil {
		return errors.New(strings.TrimPrefix(strings.TrimPrefix(err.Error(), "include"), ": "))
	}
	return nil
}

// regexToken matches one escape, one character class or one other character.
var regexToken = regexp.MustCompile(`(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.`)

// anchored makes an expression match only whole URLs, as Coveo's rules do. One that already does is left as it is.
func anchored(expression string) string {
	depth, start, end, previous := 0, true, true, "|"
	for _, token := range append(regexToken.FindAllString(expression, -1), "|") {
		if depth == 0 {
			start = start && (previous != "|" || token == "^")
			end = end && (token != "|" || previous == "$")
		}
		previous = token
		switch token {
		case "(":
			depth++
		case ")":
			depth--
		}
	}
	if start && end {
		return expression
	}
	return "^(?:" + expression + ")$"
}
