package visit

import (
	"regexp"
	"strings"

	"github.com/rendex/rendex/crawl/scope"
)

const (
	// actionVerb begins the name of a change, such as trashcomment. editVerb is the whole name of a form that locks its
	// page or makes a draft.
	actionVerb = `(?:un|de|dis)?(?:delete|destroy|remove|trash|purge|spam|approve|activate|enable|disable|resetpass|rollback)`
	editVerb   = `(?:edit|del|lock|unlock|publish|unpublish|revert|restore|reset|cancel|subscribe|unsubscribe|watch|unwatch)`
)

var (
	// forgeryToken matches a parameter that proves a request to be the user's own wish, and captures all but its value.
	// Sites put one only on what changes something.
	forgeryToken = regexp.MustCompile(
		`(?i)([?&;](?:[\w.-]*(?:csrf|xsrf)[\w.-]*|[\w.-]*(?:nonce|sesskey|sectok|(?:authenticity|atl|form|security)_?token|form_?key)|_token)=)[^&;#]+`)
	// plainToken is such a parameter under the name that signed downloads have too.
	plainToken = regexp.MustCompile(`(?i)([?&;]token=)[^&;#]+`)
	// changePath matches the paths on which a plainToken guards a change.
	changePath = regexp.MustCompile(`(?i)/(?:admin/|(?:un)?flag/|` + actionVerb + `)`)
	// namedAction matches a verb in the parameter that says what to do.
	namedAction = regexp.MustCompile(`(?i)[?&;](?:act|action|cmd|do|mode|op|task)=(?:\w+\.)?(?:` + actionVerb + `|` + editVerb + `(?:$|[&;#]))`)
	// itemAction matches one after an item's number, as in /posts/7/delete. Elsewhere in a path it may be a page's title.
	itemAction = regexp.MustCompile(`/[a-z_-]+/\d+/(?:` + actionVerb + `|edit)/?(?:$|[?#])`)
)

// isAction tells whether a URL may change the site when a signed-in user requests it.
func isAction(url string) bool {
	target := url[len(scope.Origin(url)):]
	if itemAction.MatchString(target) {
		return true
	}
	if !strings.Contains(target, "=") {
		return false
	}
	// The nonce of OpenID Connect belongs to a login.
	guarded := forgeryToken.MatchString(target) && !strings.Contains(target, "client_id=")
	return guarded || namedAction.MatchString(target) || plainToken.MatchString(target) && changePath.MatchString(target)
}

// isAdminScreen tells WordPress's, which make drafts and take locks on being opened. Its robots.txt forbids them, but a
// site in a folder has none.
func isAdminScreen(url string) bool { return strings.Contains(scope.RequestTarget(url), "/wp-admin/") }

// withoutTokenValues returns a URL as the log may have it.
func withoutTokenValues(url string) string {
	return plainToken.ReplaceAllString(forgeryToken.ReplaceAllString(url, "${1}-"), "${1}-")
}
