package visit

import (
	"regexp"
	"strings"

	"github.com/rendex/rendex/crawl/scope"
)

const (
	// changeVerb begins the name of a change, such as trashcomment. editVerb is the whole name of a form that locks its
	// page or makes a draft.
	changeVerb = `(?:un|de|dis)?(?:delete|destroy|remove|trash|purge|spam|approve|activate|enable|disable|resetpass|rollback)`
	editVerb   = `(?:edit|del|lock|unlock|publish|unpublish|revert|restore|reset|cancel|subscribe|unsubscribe|watch|unwatch)`
	deleteVerb = `(?:delete|destroy|remove)`
	// itemID is a number or a UUID.
	itemID = `(?:\d+|[[:xdigit:]]{8}-[[:xdigit:]-]{27})`
)

var (
	// changeInPath matches a verb beside an item's id, as in /posts/7/delete. Elsewhere in a path it may be a page's title.
	changeInPath = regexp.MustCompile(`(?i)/(?:[a-z_-]+/` + itemID + `/(?:` + changeVerb + `|edit)|` + deleteVerb + `/` + itemID + `)` +
		`(?:/|\.(?:php|aspx?|jsp|do|json))?(?:$|[?#])`)
	// changeInQuery matches ?action=delete, ?delete=7 and /delete.php?id=7.
	changeInQuery = regexp.MustCompile(`(?i)[?&;](?:act|action|cmd|do|mode|op|task)=(?:\w+\.)?(?:` + changeVerb + `|` + editVerb + `(?:$|[&;#]))` +
		`|(?:[?&;]` + deleteVerb + `(?:_?id)?|/` + deleteVerb + `[\w.]*\?(?:.*&)?\w*id)=` + itemID + `(?:$|[&;#])`)
	// forgeryToken matches a parameter that proves a request to be the user's own wish, and captures all but its value.
	// Sites put one only on what changes something.
	forgeryToken = regexp.MustCompile(
		`(?i)([?&;](?:[\w.-]*(?:csrf|xsrf)[\w.-]*|[\w.-]*(?:nonce|sesskey|sectok|(?:authenticity|atl|form|security)_?token|form_?key)|_token)=)[^&;#]+`)
	// plainToken is such a parameter under the name that signed downloads have too.
	plainToken = regexp.MustCompile(`(?i)([?&;]token=)[^&;#]+`)
	// guardedPath matches the paths on which a plainToken guards a change.
	guardedPath = regexp.MustCompile(`(?i)/(?:admin/|(?:un)?flag/|` + changeVerb + `)`)
	// lookalike matches what the patterns above would misread: a state such as "approved", the version of an API, and
	// words that only hold one of theirs.
	lookalike = regexp.MustCompile(`(?i:` + changeVerb + `)(?:d|m?ed|ment)(?:[^a-z]|$)|(?i:/api/\d+/|annonce|platform)`)
)

// namesChange tells whether a URL says in words that it changes the site.
func namesChange(url string) bool {
	return holdsDespiteLookalikes(url, func(target string) bool {
		return strings.Count(target, "/") > 1 && changeInPath.MatchString(target) ||
			strings.Contains(target, "=") && changeInQuery.MatchString(target)
	})
}

// isGuarded tells whether a URL has a token against forged requests.
func isGuarded(url string) bool {
	return strings.Contains(url, "=") && holdsDespiteLookalikes(url, func(target string) bool {
		// The nonce of OpenID Connect belongs to a login.
		return forgeryToken.MatchString(target) && !strings.Contains(target, "client_id=") ||
			plainToken.MatchString(target) && guardedPath.MatchString(target)
	})
}

// holdsDespiteLookalikes applies a test to a URL from its path on. It must pass with each lookalike masked, too.
func holdsDespiteLookalikes(url string, test func(target string) bool) bool {
	target := url[len(scope.Origin(url)):]
	return test(target) && test(lookalike.ReplaceAllStringFunc(target, func(word string) string { return "x" + word[len(word)-1:] }))
}

// isAction tells whether a URL may change the site when a signed-in user requests it.
func isAction(url string) bool { return namesChange(url) || isGuarded(url) }

// isAdminScreen tells WordPress's, which make drafts and take locks on being opened. Its robots.txt forbids them, but a
// site in a folder has none.
func isAdminScreen(url string) bool {
	path, _, _ := strings.Cut(scope.RequestTarget(url), "?")
	return strings.Contains(path+"/", "/wp-admin/")
}

// withoutTokenValues returns a URL as the log may have it.
func withoutTokenValues(url string) string {
	return plainToken.ReplaceAllString(forgeryToken.ReplaceAllString(url, "${1}-"), "${1}-")
}
