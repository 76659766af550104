package loginseq

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/render"
)

// Answer is what a site gave for a URL.
type Answer struct {
	// URL is what was asked for. Landed is where that led, by one redirect or by script, or else the same.
	URL, Landed string
	// Status is 0 if there was no answer.
	Status int
	// Tree is the page at Landed. It is nil if there is none.
	Tree *html.Node
	// Usable tells whether the answer is a page to index or a sitemap, as opposed to a redirect or a refusal.
	Usable bool
	// Problems are those of the page's own requests.
	Problems []render.Problem
}

// Standing is what an answer says about the login.
type Standing int

// The standings.
const (
	// Unknown is that of an outage or a file, which says nothing.
	Unknown Standing = iota
	// Fine is that of an ordinary page.
	Fine
	// Doubtful is that of an answer which a signed-in visitor can get too, such as a redirect, a 404 or a page with
	// a link to the login. It counts once the login is seen to stand.
	Doubtful
	// SignedOut is that of an answer which asks for a login. It is never the page's content.
	SignedOut
	// LoginPage is that of a page which is a login form for everyone.
	LoginPage
)

// Verdict is the judgement of an answer.
type Verdict struct {
	Standing Standing
	// Reason says what the page does, for Doubtful, SignedOut and LoginPage.
	Reason string
	// Transient marks a SignedOut that another attempt may clear up.
	Transient bool

	// offersSignOut marks a page that is likely to be a private one.
	offersSignOut bool
	// deniedData is the endpoint that refused the page's own request, if that is the only sign.
	deniedData string
}

// Judge looks for the signs of a lost login. Only the answers of the source's and the login's own origins can be such.
func (l *Login) Judge(a Answer) Verdict {
	if a.Status == 0 || a.Status == http.StatusTooManyRequests || a.Status >= http.StatusInternalServerError {
		return Verdict{Standing: Unknown}
	}
	if !l.IsSet() {
		return judgeAnonymous(a)
	}
	if !l.owns(a.URL) {
		return Verdict{Standing: Unknown}
	}
	if reason := l.signInAnswer(a); reason != "" {
		return Verdict{Standing: SignedOut, Reason: reason}
	}
	if a.Tree == nil && a.Usable {
		return Verdict{Standing: Unknown}
	}
	if a.Tree == nil || !l.owns(a.Landed) {
		return Verdict{Standing: Doubtful, Reason: fmt.Sprintf("answers with status %d", a.Status)}
	}
	return l.judgePage(a, readScreen(a.Tree))
}

// judgeAnonymous keeps login pages out of a source that does not sign in. With no login to try, it takes more to be
// sure of one.
func judgeAnonymous(a Answer) Verdict {
	if a.Tree == nil {
		return Verdict{Standing: Fine}
	}
	for n := range a.Tree.Descendants() {
		if kind, _ := attribute(n, "type"); n.Data == "input" && strings.EqualFold(kind, "password") {
			s := readScreen(a.Tree)
			if field := s.passwordField(); field != nil && s.words < bareScreenWords && s.speaksOfSignIn(field) {
				return Verdict{Standing: LoginPage, Reason: "a login page: give --login-url and --username to sign in"}
			}
			break
		}
	}
	return Verdict{Standing: Fine}
}

// signInAnswer returns how the answer asks for a login by its URL, its status or a sign that the user gave, or "".
func (l *Login) signInAnswer(a Answer) string {
	moved := a.Landed != a.URL
	switch {
	case moved && l.isLoginURL(a.Landed) && !l.isLoginURL(a.URL):
		return "leads to the login page"
	case moved && l.owns(a.Landed) && !l.isSiteOrigin(a.Landed) && l.isSiteOrigin(a.URL):
		return "leads to the login's provider"
	case a.Status == http.StatusUnauthorized:
		return "answers with status 401"
	case moved && slices.ContainsFunc(l.signs.RedirectedTo, func(pattern string) bool { return matchesPattern(pattern, a.Landed) }):
		return "meets redirected_to"
	}
	for _, expression := range l.signs.matches {
		if expression.MatchString(a.Landed) {
			return "meets url_matches"
		}
	}
	for _, expression := range l.signs.differs {
		if !expression.MatchString(a.Landed) && (moved || a.Tree != nil) {
			return "meets url_differs"
		}
	}
	if u, err := url.Parse(a.URL); err == nil {
		for _, name := range l.signs.CookieMissing {
			if !strings.Contains("; "+l.session.CookieHeader(u), "; "+name+"=") {
				return "meets cookie_missing"
			}
		}
	}
	if a.Tree == nil || len(l.signs.PageContains)+len(l.signs.PageLacks) == 0 {
		return ""
	}
	holds := searchable(a.Tree)
	if slices.ContainsFunc(l.signs.PageContains, holds) {
		return "meets page_contains"
	}
	if a.Usable && slices.ContainsFunc(l.signs.PageLacks, func(text string) bool { return !holds(text) }) {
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

func (l *Login) judgePage(a Answer, s *screen) Verdict {
	asks, only := s.asksForLogin()
	v := Verdict{Standing: Doubtful, offersSignOut: s.offersSignOut()}
	switch denied := l.deniedData(a.Problems); {
	case only && (v.offersSignOut || (l.isLoginURL(a.URL) && !l.isStart(a.URL) && !l.loginIsEverywhere())):
		v.Standing, v.Reason = LoginPage, "a login page"
	case only:
		v.Standing, v.Reason = SignedOut, "shows a login form in its place"
	case denied != "":
		v.Reason, v.deniedData = "is refused its data with status 401", denied
		if s.words < bareScreenWords && !v.offersSignOut {
			v.Standing = SignedOut
		}
	case !a.Usable:
		v.Reason = "is not a page to index"
	case !v.offersSignOut && (asks || l.linksToLogin(a.Landed, s)):
		v.Reason = "offers a login"
	default:
		v.Standing = Fine
	}
	return v
}

// deniedData returns the first of the source's endpoints that answered the page with 401, or "".
func (l *Login) deniedData(problems []render.Problem) string {
	for _, p := range problems {
		endpoint, _, _ := strings.Cut(p.URL, "?")
		if _, always := l.alwaysDenied.Load(endpoint); p.Status == http.StatusUnauthorized && p.Data && l.owns(p.URL) && !always {
			return endpoint
		}
	}
	return ""
}

func (l *Login) linksToLogin(page string, s *screen) bool {
	base, err := url.Parse(page)
	if err != nil || l.loginIsEverywhere() {
		return false
	}
	return slices.ContainsFunc(s.controls, func(c *control) bool {
		if c.kind != "link" || c.attr("href") == "" || (!signInWords.MatchString(c.label) && !strings.Contains(c.attr("href"), l.url.Path)) {
			return false
		}
		target, err := base.Parse(c.attr("href"))
		return err == nil && l.isLoginURL(target.String())
	})
}

// loginIsEverywhere tells whether the login URL is one that ordinary pages share, as / and /index.php are.
func (l *Login) loginIsEverywhere() bool {
	path := strings.ToLower(l.url.Path)
	return l.url.RawQuery+l.url.Fragment == "" && (path == "/" || strings.Contains(path, "/index.") || l.isStart(l.url.String()))
}

// isLoginURL tells whether a URL is the login's, perhaps with more parameters.
func (l *Login) isLoginURL(rawURL string) bool {
	u, err := url.Parse(rawURL)
	if err != nil || u.Host != l.url.Host || !strings.EqualFold(strings.TrimSuffix(u.Path, "/"), strings.TrimSuffix(l.url.Path, "/")) {
		return false
	}
	if l.loginIsEverywhere() && l.isSiteOrigin(rawURL) {
		return false
	}
	route, _, _ := strings.Cut(u.Fragment, "?")
	own, _, _ := strings.Cut(l.url.Fragment, "?")
	query := u.Query()
	for name, values := range l.url.Query() {
		// A parameter that holds a path says where to go afterwards.
		if !strings.Contains(values[0], "/") && query.Get(name) != values[0] {
			return false
		}
	}
	return own == "" || route == own
}
