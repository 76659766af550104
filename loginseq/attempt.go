package loginseq

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/rendex/rendex/render"
)

// attempt is one login under way.
type attempt struct {
	SignInOptions
	login *Login
	// fresh starts without the session's cookies. Otherwise a provider may remember the browser.
	fresh bool
	// wanted is the page that asked for the login, if any.
	wanted string

	page  page
	guard *guard
	// session is the login's own. cookiesBefore are its cookies when the password was typed, if that has been.
	session       *Session
	cookiesBefore map[render.CookieKey]render.Cookie

	// step is what is being done.
	step                                 string
	sentUsername, sentPassword, sentCode bool
	// followed holds the buttons that were clicked on screens without a form.
	followed []string
	// returned is set once the site has been opened, to see what it makes of a login at its provider.
	returned bool
	// waited is set once a provider's page has been given time to lead on.
	waited bool
	// evidence is set once the password has led to a page.
	evidence Evidence
}

// signIn returns the page that a new login ended at. It is called with the gate locked, and works on a session of its own
// until it has succeeded.
func (l *Login) signIn(ctx context.Context, a attempt) (landed view, err error) {
	a.login, a.session, a.guard = l, NewSession(), newGuard(l)
	if a.fresh {
		l.setConfiguredCookies(a.session)
	} else {
		// The storage is left out: an app that finds a token there, though an expired one, may not show its form.
		a.session.adopt(l.session.Snapshot().Cookies, nil)
	}
	transport := a.session.Transport(a.guard)
	use := func(p page) (err error) {
		a.page = p
		landed, err = a.complete(ctx, transport)
		return err
	}
	if l.site.Browser == nil {
		err = use(newPlainPage(a.session, transport))
	} else {
		err = withBrowser(ctx, *l.site.Browser, transport, a.session, use)
	}
	if err != nil {
		return view{}, err
	}

	state := a.session.Snapshot()
	l.session.adopt(state.Cookies, state.Storage)
	l.logins.Add(1)
	l.generation++
	l.sentPassword = l.sentPassword || a.sentPassword
	likely := l.mayBePrivate(landed)
	l.remember(func(m *Memory) {
		m.SignedIn, m.Evidence = true, cmp.Or(a.evidence, m.Evidence)
		if likely && m.LikelyURL == "" {
			m.LikelyURL = landed.url
		}
	})
	return landed, nil
}

// mayBePrivate tells whether the page that a login ended at can later show whether it stands. A URL with a query may hold
// a ticket that works once.
func (l *Login) mayBePrivate(v view) bool {
	if !l.isSiteOrigin(v.url) || v.url != withoutQuery(v.url) {
		return false
	}
	return l.Judge(Answer{URL: v.url, Landed: v.url, Status: v.status, Tree: v.tree, Usable: v.status == http.StatusOK}).Standing == Fine
}

// complete makes the login on the attempt's page, leaves its cookies and storage in the attempt's session, and returns
// the page that it ended at.
func (a *attempt) complete(ctx context.Context, transport http.RoundTripper) (view, error) {
	if err := a.run(ctx); err != nil {
		return view{}, a.failure(ctx, err)
	}
	landed, err := a.look(ctx)
	if err != nil { // the page may be a file, or on its way to another
		return view{url: a.page.url(ctx)}, a.page.finish(ctx)
	}
	if a.sentPassword {
		a.evidence = a.weigh(ctx, landed)
	}
	if a.evidence == NotShown && a.login.session.Memory().Evidence == Shown {
		return view{}, a.failure(ctx, errNoLongerShown)
	}
	if !a.sentPassword || a.isInside(landed) {
		return landed, a.page.finish(ctx)
	}
	// The page could be a refusal, so the site is asked. The picture has to be taken before the page is left.
	doubt := a.failure(ctx, unfinished(landed))
	if err := a.page.finish(ctx); err != nil || !a.isTurnedAway(ctx, transport) {
		return landed, err
	}
	return view{}, doubt
}

// remember changes what is saved with the session.
func (l *Login) remember(change func(*Memory)) {
	l.remembering.Lock()
	defer l.remembering.Unlock()
	memory := l.session.Memory()
	change(&memory)
	l.session.setMemory(memory)
}

func (a *attempt) run(ctx context.Context) error {
	l := a.login
	a.announce("open " + withoutQuery(l.opts.URL))
	if err := a.page.open(ctx, l.opts.URL); err != nil {
		return err
	}
	if l.opts.Delay > 0 {
		a.announce("wait " + l.opts.Delay.String())
		if err := a.page.wait(ctx, l.opts.Delay); err != nil {
			return err
		}
	}
	browser, _ := a.page.(*browserPage)
	switch {
	case a.Person != nil && browser != nil:
		return a.leaveToPerson(ctx)
	case len(l.sequence.Steps) > 0 && browser != nil:
		if applies, err := meets(ctx, browser.driver, l.sequence.If); err != nil {
			return err
		} else if applies {
			return a.runSequence(ctx, browser.driver)
		}
	}
	return a.fillForms(ctx)
}

func (a *attempt) announce(step string) {
	a.step = a.guard.redact(step)
	if a.Report != nil {
		a.Report(a.step)
	}
}

// failure returns the [*Error] for a cause on the present page, unless ctx has ended.
func (a *attempt) failure(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(cause, ErrRefused) {
		if v, err := a.look(ctx); err == nil {
			cause = cmp.Or(a.guard.exchanges.outage(v.screen), cause)
		}
	}
	// A request that the guard stopped makes any login fail, and is the cause to name.
	cause = cmp.Or(a.guard.stopped(), cause)
	if text := a.guard.redact(cause.Error()); text != cause.Error() {
		cause = redactedError{text: text, refused: errors.Is(cause, ErrRefused)}
	}
	failed := &Error{Step: a.step, Page: a.guard.redact(withoutQuery(a.page.url(ctx))), Err: cause}
	if failed.Page == "" { // the page does not respond, and a picture would wait out another timeout
		failed.Page = "a page that does not respond"
	} else {
		failed.Screenshot = a.page.screenshot(ctx, a.guard)
	}
	return failed
}

// redactedError stands for an error whose text held a secret. It does not wrap that, but a refusal stays one.
type redactedError struct {
	text    string
	refused bool
}

func (e redactedError) Error() string { return e.text }

func (e redactedError) Is(target error) bool { return e.refused && target == ErrRefused }

// withoutQuery drops the parts of a URL that hold tickets and tokens.
func withoutQuery(rawURL string) string {
	if end := strings.IndexAny(rawURL, "?;"); end >= 0 {
		return rawURL[:end]
	}
	if page, fragment, _ := strings.Cut(rawURL, "#"); !strings.HasPrefix(fragment, "/") {
		return page
	}
	return rawURL
}
