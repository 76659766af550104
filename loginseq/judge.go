package loginseq

import (
	"fmt"
	"net/http"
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
	// DataRedirects are the URLs to which its requests for data were redirected.
	DataRedirects []string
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

	// OffersSignOut marks a page that is likely to be a private one.
	OffersSignOut bool
	// Asks marks an answer that offers or demands a login, as opposed to one that is merely not a page.
	Asks bool
	// Refused marks a 403, 404 or 410.
	Refused bool
	// DeniedData is the page's own request that was refused, if that is the only sign.
	DeniedData string
}

// Judge looks for the signs of a lost login. Only the answers of the source's and the login's own origins can be such.
func (l *Login) Judge(a Answer) Verdict {
	if isOutage(a.Status) {
		return Verdict{Standing: Unknown}
	}
	if !l.IsSet() {
		return judgeAnonymous(a)
	}
	if !l.owns(a.URL) {
		return Verdict{Standing: Unknown}
	}
	if reason := l.signInAnswer(a); reason != "" {
		return Verdict{Standing: SignedOut, Reason: reason, Asks: true}
	}
	if a.Tree == nil && a.Usable {
		return Verdict{Standing: Unknown}
	}
	if a.Tree == nil || !l.owns(a.Landed) {
		return Verdict{Standing: Doubtful, Reason: fmt.Sprintf("answers with status %d", a.Status), Refused: a.Status >= http.StatusBadRequest}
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

const leadsToLoginPage = "leads to the login page"

// signInAnswer returns how the answer asks for a login by its URL, its status or a sign that the user gave, or "".
func (l *Login) signInAnswer(a Answer) string {
	moved := a.Landed != a.URL
	switch {
	case moved && l.isLoginURL(a.Landed) && !l.isLoginURL(a.URL):
		return leadsToLoginPage
	case moved && l.owns(a.Landed) && !l.isSiteOrigin(a.Landed) && l.isSiteOrigin(a.URL):
		return "leads to the login's provider"
	case a.Status == http.StatusUnauthorized:
		return "answers with status 401"
	}
	return l.signs.metBy(a, l.session)
}

func (l *Login) judgePage(a Answer, s *screen) Verdict {
	hasForm, onlyForm := s.asksForLogin()
	v := Verdict{Standing: Doubtful, OffersSignOut: s.offersSignOut()}
	offersLogin := hasForm || l.offersLogin(a.Landed, s)
	denied, firmly := l.deniedData(a)
	switch {
	case (onlyForm && v.OffersSignOut) || (hasForm && l.isLoginURL(a.URL) && !l.isStart(a.URL)):
		v.Standing, v.Reason = LoginPage, "a login page"
	case onlyForm:
		v.Standing, v.Reason, v.Asks = SignedOut, "shows a login form in its place", true
	case denied != "":
		v.Reason, v.DeniedData, v.Asks = "is refused its data", denied, firmly || offersLogin
		if s.words < bareScreenWords && (offersLogin || (firmly && !v.OffersSignOut)) {
			v.Standing = SignedOut
		}
	case !a.Usable:
		v.Reason = "is not a page to index"
	case offersLogin && !v.OffersSignOut:
		v.Reason, v.Asks = "offers a login", true
	default:
		v.Standing = Fine
	}
	return v
}

// deniedData returns the first of the page's requests that the source refused, or "". firmly means with a demand for a
// login, which a 403 is not.
func (l *Login) deniedData(a Answer) (request string, firmly bool) {
	unusual := func(url string) bool {
		_, always := l.alwaysDenied.Load(url)
		return !always && l.owns(url)
	}
	for _, target := range a.DataRedirects {
		if l.isLoginURL(target) && unusual(withoutQuery(target)) {
			return withoutQuery(target), true
		}
	}
	for _, p := range a.Problems {
		if p.Data && (p.Status == http.StatusUnauthorized || p.Status == http.StatusForbidden) && unusual(p.URL) {
			if p.Status == http.StatusUnauthorized {
				return p.URL, true
			}
			request = p.URL
		}
	}
	return request, false
}
