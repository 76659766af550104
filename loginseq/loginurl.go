package loginseq

import (
	"net/url"
	"slices"
	"strings"
)

// offersLogin tells whether a page has a button or link for signing in.
func (l *Login) offersLogin(page string, s *screen) bool {
	return s.signInButton() != nil || l.linksToLogin(page, s)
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
