package loginseq

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const signOut = `(log|sign)[ _-]?out|log[ _-]?off|abmelden|ausloggen|(se )?d[ée]connexion|se d[ée]connecter|cerrar[ _-]?sesi[óo]n|` +
	`terminar[ _-]?sess[ãa]o|sair|esci|disconnetti|uitloggen|afmelden|logg?a?[ _-]?u[td]|wyloguj|odhlásit|[çc][ıi]k[ıi][şs]( yap)?|выйти|выход|` +
	`ログアウト|退出(登录)?|注销|登出|로그아웃`

var (
	// signOutLabel allows for an icon's name before the words and the user's after them, but not for a phrase about
	// signing out.
	signOutLabel = regexp.MustCompile(`^[^\pL]*([a-z]+_[a-z_]+ |logout )?(?i:` + signOut + `|sign me out|sign off|end session)` +
		`([^\pL]*|\s*\(.*\)|\s+\S+@\S+|(,?\s+\p{Lu}[\pL.'-]*){2,3})$`)
	// signOutPart matches a whole part of a URL, so that /help/how-to-log-out is a page like any other.
	signOutPart = regexp.MustCompile(`(?i)^(\w+[:._])?(do|user|account|customer|session|saml|sso|auth|wp)?[_-]?` +
		`(` + signOut + `|end[_-]?session)(servlet|action|handler|all)?(\.\w{2,6})?$`)
	singleSignOut = regexp.MustCompile(`(?i)(saml|sso|idp)\w*/(.*/)?slo\b`)
	// actionParameter names the parameters whose value says what a URL does. Others hold data, such as a search.
	actionParameter = regexp.MustCompile(`(?i)^(a|act|action|cmd|command|do|event|func|function|go|method|mod|mode|module|op|operation|p|page|r|route|task|title|view)$`)
)

// IsSignOutURL tells whether a URL's path, route or query says that it ends a login.
func IsSignOutURL(rawURL string) bool {
	u, err := url.Parse(rawURL)
	if err != nil {
		return false
	}
	where := u.Path + "/" + u.Fragment
	var names []string
	for name, values := range u.Query() {
		names = append(names, name)
		if actionParameter.MatchString(name) {
			where += "/" + strings.Join(values, "/")
		}
	}
	parts := strings.FieldsFunc(where, func(r rune) bool { return strings.ContainsRune("/;!?&=", r) })
	return slices.ContainsFunc(append(parts, names...), signOutPart.MatchString) || singleSignOut.MatchString(u.Path)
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
