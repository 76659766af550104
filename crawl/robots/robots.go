// Package robots answers what a robots.txt file (RFC 9309) lets one crawler do.
package robots

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jimsmart/grobotstxt"

	"github.com/rendex/rendex/crawl/scope"
)

// Rules are the parts of a robots.txt file that apply to one agent. They are safe for concurrent use.
type Rules struct {
	// rules are in order of precedence.
	rules    []rule
	delay    time.Duration
	sitemaps []string
}

// Parse reads a robots.txt file. Lines that make no sense are ignored, so empty text allows all.
func Parse(text string, opts Options) *Rules {
	c := collector{agent: opts.name(), maxDelay: opts.MaxDelay}
	grobotstxt.Parse(text, &c)
	if opts.Ignore {
		return &Rules{sitemaps: c.sitemaps}
	}

	own := c.wildcard
	if c.named.seen {
		own = c.named
	}
	slices.SortFunc(own.rules, func(a, b rule) int { return cmp.Compare(b.precedence(), a.precedence()) })
	return &Rules{rules: own.rules, delay: own.delay, sitemaps: c.sitemaps}
}

// Allowed tells whether the normalised url may be requested.
func (r *Rules) Allowed(url string) bool {
	target := canonical(scope.RequestTarget(url))
	if target == "/robots.txt" {
		return true
	}
	for _, rule := range r.rules {
		if rule.matches(target) {
			return rule.allow
		}
	}
	return true
}

// Delay returns the pause between requests that the site asks for, up to [Options.MaxDelay].
func (r *Rules) Delay() time.Duration { return r.delay }

// Sitemaps returns the sitemap URLs as the file spells them, so they may be relative or invalid.
func (r *Rules) Sitemaps() []string { return r.sitemaps }

type rule struct {
	pattern string
	// literal is the pattern up to its first special character. It settles most comparisons by itself.
	literal string
	allow   bool
}

func newRule(pattern string, allow bool) rule {
	pattern = canonical(pattern)
	literal, _, _ := strings.Cut(strings.TrimSuffix(pattern, "$"), "*")
	return rule{pattern: pattern, literal: literal, allow: allow}
}

// precedence ranks longer patterns first, and Allow above a Disallow of the same length.
func (r rule) precedence() int {
	if r.allow {
		return 2*len(r.pattern) + 1
	}
	return 2 * len(r.pattern)
}

func (r rule) matches(target string) bool {
	return strings.HasPrefix(target, r.literal) && (r.literal == r.pattern || grobotstxt.Matches(target, r.pattern))
}

// canonical gives paths and patterns one spelling of each character. Escapes of reserved characters stay escapes:
// %2F is not a slash.
func canonical(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		escape := c <= ' ' || c > '~' || strings.IndexByte("\"'<>^`{|}", c) >= 0
		if c == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, escape = byte(n), !unreserved(byte(n))
				i += 2
			}
		}
		if escape {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

func unreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0
}
