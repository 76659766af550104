package loginseq

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const signOut = `(log|sign)[ _-]?(out|off)|abmelden|ausloggen|(se )?d[ée]connexion|se d[ée]connecter|cerrar[ _-]?sesi[óo]n|uitloggen|afmelden|` +
	`logga ut|wyloguj|выйти|ログアウト|退出登录|注销|登出|로그아웃`

var (
	// signOutLabel allows for a name or an arrow beside the words, but not for a sentence about signing out.
	signOutLabel = regexp.MustCompile(`(?i)^\W*(` + signOut + `|sign me out|end session)(\W*|\s*\(.*\)|\s+\S+)$`)
	// signOutPart matches a whole part of a URL, so that /help/how-to-log-out is a page like any other.
	signOutPart = regexp.MustCompile(`(?i)^(\w+[:.])?(do|user|account|customer|session|saml|sso|auth|wp)?[_-]?` +
		`(` + signOut + `|end[_-]?session|slo)(servlet|action|handler|all)?(\.\w{2,6})?$`)
)

// IsSignOutURL tells whether a URL's path, route or query says that it ends a login.
func IsSignOutURL(rawURL string) bool {
	u, err := url.Parse(rawURL)
	if err != nil {
		return false
	}
	parts := strings.FieldsFunc(u.Path+"/"+u.Fragment, func(r rune) bool { return strings.ContainsRune("/;!?&=", r) })
	for name, values := range u.Query() {
		// What a visitor searches for says nothing about the page.
		if !searchWords.MatchString(name) {
			parts = append(append(parts, name), values...)
		}
	}
	return slices.ContainsFunc(parts, signOutPart.MatchString)
}

func (c *control) signsOut() bool {
	isAction := c.kind == "link" || c.kind == "submit" || c.kind == "button"
	return isAction && (signOutLabel.MatchString(c.label) || (c.kind == "link" && mentionsLeaving(c.attr("href")) && IsSignOutURL(c.attr("href"))))
}

// mentionsLeaving spares most links the cost of IsSignOutURL.
func mentionsLeaving(href string) bool {
	href = strings.ToLower(href)
	return strings.Contains(href, "out") || strings.Contains(href, "off") || strings.Contains(href, "session")
}

// offersSignOut tells whether the screen has a way to sign out, which only a signed-in visitor is offered.
func (s *screen) offersSignOut() bool {
	return slices.ContainsFunc(s.controls, (*control).signsOut)
}

// SignOutLinks returns, as they are written, the targets of the links whose label says that they end the login.
func SignOutLinks(root *html.Node) (hrefs []string) {
	for _, c := range readScreen(root).controls {
		if href := c.attr("href"); c.kind == "link" && href != "" && signOutLabel.MatchString(c.label) {
			hrefs = append(hrefs, href)
		}
	}
	return hrefs
}
