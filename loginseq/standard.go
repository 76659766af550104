package loginseq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/net/html"
)

// mostScreens bounds a login that goes round in circles.
const mostScreens = 12

// fillForms is the standard login. It answers one screen after another until none asks for anything, and sends each
// credential once at most.
func (a *attempt) fillForms(ctx context.Context) error {
	for range mostScreens {
		v, err := a.awaitAnswer(ctx, a.askedAgain)
		if err != nil {
			return err
		}
		more := true
		if a.wantsAnswer(v) {
			err = a.answer(ctx, v)
		} else {
			more, err = a.moveOn(ctx, v)
		}
		if err != nil || !more {
			return err
		}
	}
	return fmt.Errorf("the login has not ended after %d screens: describe it with login_steps", mostScreens)
}

// askedAgain returns the refusal if the page asks for a credential that has been sent.
func (a *attempt) askedAgain(v view) error {
	f := a.formOn(v)
	switch {
	case a.sentPassword && (f.password != nil || f.username != nil):
		return fmt.Errorf("%w: the site shows its form again; check the username and password, "+
			"or use rendex login --manual if it has a CAPTCHA", ErrRefused)
	case a.sentCode && len(f.code) > 0:
		return fmt.Errorf("%w: the site asks for the one-time code again; check the TOTP secret and this machine's clock", ErrRefused)
	case a.sentUsername && f.username != nil && f.password == nil:
		return fmt.Errorf("%w: the site asks for the username again; check it", ErrRefused)
	}
	return nil
}

// formOn returns the fields with which the page goes on with the login. Once the password is sent, the page may be one
// of the site's own, whose fields are for something else.
func (a *attempt) formOn(v view) form {
	if !a.sentPassword {
		return a.chosen(v).findForm()
	}
	f := v.findForm()
	if len(f.code) > 0 && f.password == nil {
		if a.isInside(v) && !v.speaksOfCode(f.code) {
			return form{}
		}
		return f
	}
	if _, only := v.asksForLogin(); v.offersSignOut() || (f.password == nil && !only) {
		return form{}
	}
	return f
}

// wantsAnswer tells whether the page has a form to fill in. One that login_form names need not look like a login's.
func (a *attempt) wantsAnswer(v view) bool {
	return !a.formOn(v).isEmpty() || (a.login.opts.Form != "" && a.isAtFirstForm() && !v.offersSignOut())
}

func (a *attempt) isAtFirstForm() bool { return !a.sentUsername && !a.sentPassword }

// chosen returns the part of the page that login_form names, or all of it.
func (a *attempt) chosen(v view) *screen {
	if top, _ := a.login.opts.namedForm(v.tree); top != nil { // answer reports a failure
		return v.within(top)
	}
	return v.screen
}

// answer fills in a form and sends it.
func (a *attempt) answer(ctx context.Context, v view) error {
	if _, err := a.login.opts.namedForm(v.tree); err != nil && a.isAtFirstForm() {
		a.announce("find " + a.login.opts.Form)
		return err
	}
	last, err := a.fill(ctx, a.chosen(v))
	if err != nil {
		return err
	}

	// Typing may have enabled the button, rebuilt it or, with the last digit of a code, sent the form.
	if v, err = a.look(ctx); err != nil {
		return err
	}
	at := slices.IndexFunc(v.controls, last.sameAs)
	if at < 0 {
		return nil
	}
	button := v.buttonAfter(v.controls[at])
	if button == nil {
		a.announce("press Enter")
	} else {
		a.announce("click " + button.String())
	}
	return a.page.submit(ctx, v.screen, v.controls[at], button)
}

// moveOn deals with a page that has no form, and tells whether the login goes on.
func (a *attempt) moveOn(ctx context.Context, v view) (more bool, err error) {
	if err := a.failureOn(v); err != nil || a.hasArrived(v) {
		return false, err
	}
	l := a.login
	if button := a.onwardButton(v); button != nil && l.owns(v.url) && !slices.Contains(a.followed, v.url+button.label) {
		a.followed = append(a.followed, v.url+button.label)
		a.announce("click " + button.String())
		return true, a.page.submit(ctx, v.screen, nil, button)
	}
	// A provider that was opened directly does not know where to lead, so the site is asked.
	if target := cmp.Or(a.wanted, l.firstStart()); !a.returned && !l.isSiteOrigin(l.opts.URL) && target != "" {
		a.returned = true
		a.announce("open " + withoutQuery(target))
		return true, a.page.open(ctx, target)
	}
	// A provider's page with nothing to click may lead on by itself, later than a page is waited for.
	_, scripted := a.page.(*browserPage)
	if scripted && a.hasSentProof() && !a.waited && !l.isSiteOrigin(v.url) && !slices.ContainsFunc(v.controls, (*control).isButton) {
		a.waited = true
		a.announce("wait for the page to lead on")
		return true, a.page.wait(ctx, mostPolls*screenPoll)
	}

	a.announce("find the login form")
	switch {
	case a.hasSentProof() && l.isSiteOrigin(v.url):
		return false, nil
	case !l.owns(v.url):
		return false, notAllowed(originOf(v.url))
	case a.hasSentProof():
		return false, unfinished(v)
	case v.status >= http.StatusBadRequest:
		return false, fmt.Errorf("the page answers with status %d: check login_url", v.status)
	}
	return false, errors.New("the page has none: check login_url, give a slow page a login_delay, or describe the login with login_steps")
}

func (a *attempt) hasSentProof() bool { return a.sentPassword || a.sentCode }

// hasArrived tells whether a page without a form is where the login ends.
func (a *attempt) hasArrived(v view) bool {
	l := a.login
	if !l.isSiteOrigin(v.url) || v.status >= http.StatusBadRequest || a.methodButton(v) != nil {
		return false
	}
	// With nothing sent, it takes a way back from the login page, by a provider that remembers the browser.
	ledBack := !l.isLoginURL(v.url) && withoutQuery(v.url) != withoutQuery(l.opts.URL) && v.signInButton() == nil
	// A name that the site does not know may lead to an offer of an account.
	if a.sentUsername && !v.hasSiteLinks() && v.asksToCommit() {
		ledBack = false
	}
	return a.hasSentProof() || ledBack || v.offersSignOut()
}

// onwardButton returns the button that leads on from a page without a form, or nil.
func (a *attempt) onwardButton(v view) *control {
	if button := a.methodButton(v); button != nil {
		return button
	}
	// A site may offer only a button that leads to its provider.
	if button := v.signInButton(); button != nil && !a.hasSentProof() {
		return button
	}
	// A provider's question may be long. Any other long page is content, whatever its buttons say.
	if v.words < loginScreenWords || (a.hasSentProof() && !a.login.isSiteOrigin(v.url) && !v.offersSignOut()) {
		return v.consentButton()
	}
	return nil
}

// methodButton returns the button that picks the next credential from a list of ways to sign in, or nil.
func (a *attempt) methodButton(v view) *control {
	switch {
	case a.sentUsername && !a.hasSentProof():
		return v.buttonNamed(choosePassword)
	case a.sentPassword && !a.sentCode && a.login.opts.TOTPSecret != "" && !a.isInside(v):
		return v.buttonNamed(chooseCode)
	}
	return nil
}

// view is the page of a login at one moment.
type view struct {
	*screen
	tree   *html.Node
	url    string
	status int
}

func (a *attempt) look(ctx context.Context) (view, error) {
	tree, status, err := a.page.read(ctx)
	if err != nil {
		return view{}, err
	}
	return view{screen: readScreen(tree), tree: tree, url: a.page.url(ctx), status: status}, nil
}
