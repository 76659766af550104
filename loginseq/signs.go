package loginseq

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
	"golang.org/x/net/html"
)

// SignedOutWhen lists signs of being signed out. Any one is enough.
type SignedOutWhen struct {
	// RedirectedTo holds URL patterns, as in a [Step].
	RedirectedTo []string `mapstructure:"redirected_to" json:"redirected_to,omitempty"`
	// PageContains and PageLacks hold texts that are looked for in a page's text and markup.
	PageContains []string `mapstructure:"page_contains" json:"page_contains,omitempty"`
	PageLacks    []string `mapstructure:"page_lacks" json:"page_lacks,omitempty"`
	// CookieMissing holds the names of cookies.
	CookieMissing []string `mapstructure:"cookie_missing" json:"cookie_missing,omitempty"`
	// URLMatches and URLDiffers hold regular expressions, in .NET's syntax, for the URL that a page ends at.
	URLMatches []string `mapstructure:"url_matches" json:"url_matches,omitempty"`
	URLDiffers []string `mapstructure:"url_differs" json:"url_differs,omitempty"`
}

func (w SignedOutWhen) isSet() bool {
	return len(w.RedirectedTo)+len(w.PageContains)+len(w.PageLacks)+len(w.CookieMissing)+len(w.URLMatches)+len(w.URLDiffers) > 0
}

// matchLimit is how long one regular expression may take over one URL.
const matchLimit = 250 * time.Millisecond

// signs is a SignedOutWhen with its expressions compiled.
type signs struct {
	SignedOutWhen
	matches, differs []*regexp2.Regexp
}

func (w SignedOutWhen) compile() (signs, error) {
	matches, err := compileAll(w.URLMatches)
	if err != nil {
		return signs{}, err
	}
	differs, err := compileAll(w.URLDiffers)
	return signs{SignedOutWhen: w, matches: matches, differs: differs}, err
}

func compileAll(expressions []string) (all []*regexp2.Regexp, err error) {
	for _, expression := range expressions {
		compiled, err := regexp2.Compile(expression, regexp2.None)
		if err != nil {
			return nil, fmt.Errorf("signed_out_when: %w", err)
		}
		compiled.MatchTimeout = matchLimit
		all = append(all, compiled)
	}
	return all, nil
}

// metBy says which sign an answer meets, or returns "".
func (s signs) metBy(a Answer, session *Session) string {
	moved := a.Landed != a.URL
	if moved && slices.ContainsFunc(s.RedirectedTo, func(pattern string) bool { return matchesPattern(pattern, a.Landed) }) {
		return "meets redirected_to"
	}
	// An expression that runs out of time counts as met, so that no page is indexed on a doubt.
	for _, expression := range s.matches {
		if matched, err := expression.MatchString(a.Landed); matched || err != nil {
			return "meets url_matches"
		}
	}
	for _, expression := range s.differs {
		if matched, _ := expression.MatchString(a.Landed); !matched && (moved || a.Tree != nil) {
			return "meets url_differs"
		}
	}
	if u, err := url.Parse(a.URL); err == nil {
		for _, name := range s.CookieMissing {
			if !strings.Contains("; "+session.CookieHeader(u), "; "+name+"=") {
				return "meets cookie_missing"
			}
		}
	}
	if a.Tree == nil || len(s.PageContains)+len(s.PageLacks) == 0 {
		return ""
	}
	holds := searchable(a.Tree)
	if slices.ContainsFunc(s.PageContains, holds) {
		return "meets page_contains"
	}
	if a.Usable && slices.ContainsFunc(s.PageLacks, func(text string) bool { return !holds(text) }) {
		return "meets page_lacks"
	}
	return ""
}

// searchable returns a function that tells whether a text is in the page's text or markup, in any letter case.
func searchable(root *html.Node) func(text string) bool {
	fold := func(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }
	var all strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			all.WriteString(n.Data)
		}
	}
	// A tree that a script built may not be writable to its end, and its start still counts.
	_ = html.Render(&all, root)
	page := fold(all.String())
	return func(text string) bool { return strings.Contains(page, fold(text)) }
}

// matchesPattern tells whether a URL holds the pattern, in which * matches anything.
func matchesPattern(pattern, url string) bool {
	rest := strings.ToLower(url)
	for part := range strings.SplitSeq(strings.ToLower(pattern), "*") {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			return false
		}
	}
	return true
}
