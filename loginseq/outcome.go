package loginseq

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"
)

const (
	// screenPoll is how often a page is looked at while a sent form has not answered, or a person is signing in.
	screenPoll = 500 * time.Millisecond
	// mostPolls is how often that is done for a sent form.
	mostPolls = 24
	// fewestSiteLinks is how many links a page of the site has. An error page has one or two, to try again or get help.
	fewestSiteLinks = 3
)

// awaitAnswer returns the page once refusal finds nothing in it. A form that a script has sent stays on the page until
// the answer comes, so its refusal counts only when the page is replaced, says that the login failed, or has had its time.
func (a *attempt) awaitAnswer(ctx context.Context, refusal func(view) error) (view, error) {
	browser, scripted := a.page.(*browserPage)
	for polls := 0; ; polls++ {
		v, err := a.look(ctx)
		if err != nil {
			return v, err
		}
		if err := refusal(v); err == nil || !scripted || browser.driver.Navigated() || v.reportsFailure() || polls == mostPolls {
			return v, err
		}
		if err := a.page.wait(ctx, screenPoll); err != nil {
			return v, err
		}
	}
}

// isInside tells whether a page looks like one of the site's own, as opposed to a part of its login.
func (a *attempt) isInside(v view) bool {
	l := a.login
	if !l.isSiteOrigin(v.url) || v.status >= http.StatusBadRequest {
		return false
	}
	return v.offersSignOut() || (v.hasSiteLinks() && !l.isLoginURL(v.url) && !l.offersLogin(v.url, v.screen))
}

func (s *screen) hasSiteLinks() bool {
	return len(s.where(func(c *control) bool { return c.kind == "link" && !c.hidden })) >= fewestSiteLinks
}

// failureOn returns the error for a page without a form that shows that the login did not work, or nil.
func (a *attempt) failureOn(v view) error {
	l := a.login
	switch stopped := a.guard.stopped(); {
	case v.status != 0 && isOutage(v.status):
		return outageError(v.status)
	case v.offersSignOut():
		return nil
	case stopped != nil && (!l.isSiteOrigin(v.url) || l.isLoginURL(v.url)):
		return stopped
	case a.hasSentProof() && (v.status == http.StatusUnauthorized || v.status == http.StatusForbidden):
		return fmt.Errorf("%w with status %d: check the username and password", ErrRefused, v.status)
	}
	return a.refusalOn(v)
}

// refusalOn returns the error for a page whose words or links show that the password was not accepted, or nil.
func (a *attempt) refusalOn(v view) error {
	l := a.login
	switch {
	case !a.sentPassword || v.offersSignOut() || a.isInside(v):
		return nil
	case v.reportsFailure():
		return fmt.Errorf("%w: the page says so; check the username and password", ErrRefused)
	case l.isSiteOrigin(v.url) && l.offersLogin(v.url, v.screen) && maps.Equal(a.session.Snapshot().Cookies, a.cookiesBefore):
		return fmt.Errorf("%w: the site set no cookie, and offers its login again; check the username and password", ErrRefused)
	}
	return nil
}

// unfinished is the error of a login that stopped short of the site after the password. It counts as a refusal, since the
// page may be one in words that are not known, and trying again would then lock the account.
func unfinished(v view) error {
	where := "that page"
	if lines := strings.Split(strings.TrimSpace(v.title), "\n"); lines[0] != "" {
		where = fmt.Sprintf("%.80q", lines[len(lines)-1])
	}
	return fmt.Errorf("%w, or the site wants more: the login stops at %s; see it with rendex login --visible, "+
		"and pass it with login_steps or --manual", ErrRefused, where)
}

// isTurnedAway tells whether the first start URL redirects the login's cookies to a login form. Any other answer, and
// none, leaves the matter to the crawl.
func (a *attempt) isTurnedAway(ctx context.Context, transport http.RoundTripper) bool {
	start, p := a.login.firstStart(), newPlainPage(a.session, transport)
	if start == "" || p.open(ctx, start) != nil || withoutQuery(p.url(ctx)) == withoutQuery(start) {
		return false
	}
	_, only := readScreen(p.tree).asksForLogin()
	return only
}
