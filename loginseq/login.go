package loginseq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rendex/rendex/render"
)

// Site is the source that a Login signs in to.
type Site struct {
	// Starts are its normalised start URLs.
	Starts []string
	// Trusts tells whether a URL may be sent the source's credentials. The login URL's origin always may.
	Trusts func(url string) bool
	// Transport is the way to the network. It adds no cookies.
	Transport http.RoundTripper
	// Browser is how Chrome is started for a login. If it is nil, forms are sent without a browser.
	Browser *render.Options
}

// Login signs a Session in, and keeps it so. It is safe for concurrent use.
type Login struct {
	opts     Options
	site     Site
	session  *Session
	url      *url.URL
	sequence Sequence
	signs    signs
	// alwaysDenied holds the requests that are refused to a signed-in visitor too, and endsLogin the URLs that have
	// been seen to end it.
	alwaysDenied, endsLogin sync.Map
	remembering             sync.Mutex
	// replacedToken is set once a page has exchanged its refresh token for a new one.
	replacedToken atomic.Bool

	keeper
}

// New returns the Login of a source. It gives the session the configured cookies, and makes no request.
// Without opts.URL it never signs in.
func New(opts Options, site Site, session *Session) (*Login, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	if site.Trusts == nil {
		site.Trusts = func(string) bool { return false }
	}
	l := &Login{opts: opts, site: site, session: session, sequence: Sequence{Steps: opts.Steps, If: opts.StepsIf}}
	// Validate has checked these.
	l.url, _ = url.Parse(opts.URL)
	l.signs, _ = opts.SignedOut.compile()
	if opts.StepsFile != "" {
		var err error
		if l.sequence, err = opts.ReadStepsFile(); err != nil {
			return nil, fmt.Errorf("login_steps_file: %w", err)
		}
	}
	l.setConfiguredCookies(session)
	return l, nil
}

// setConfiguredCookies gives a session the cookies of the options. One that names no domain goes to each start URL's
// host, and one that names no path to all of it.
func (l *Login) setConfiguredCookies(session *Session) {
	header := http.Header{}
	for _, line := range l.opts.Cookies {
		header["Set-Cookie"] = append(header["Set-Cookie"], separateCookies(line)...)
	}
	for _, start := range l.site.Starts {
		if root, err := url.Parse(originOf(start) + "/"); err == nil {
			session.Receive(root, header)
		}
	}
}

var cookieAttribute = regexp.MustCompile(`(?i)^\s*((expires|max-age|domain|path|samesite|priority|version|comment)\s*=|[^=]*$)`)

// separateCookies returns a Set-Cookie header for each cookie of a line, which may have been copied from a Cookie header.
func separateCookies(line string) (lines []string) {
	for i, part := range strings.Split(line, ";") {
		if i > 0 && cookieAttribute.MatchString(part) {
			lines[len(lines)-1] += ";" + part
		} else {
			lines = append(lines, part)
		}
	}
	return lines
}

// IsSet tells whether the source has a login page.
func (l *Login) IsSet() bool { return l.opts.URL != "" }

// canSignIn tells whether a login can be made without a person.
func (l *Login) canSignIn() bool {
	return l.IsSet() && (l.opts.Password != "" || len(l.sequence.Steps)+len(l.opts.Parameters) > 0)
}

func originOf(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

// owns tells whether a URL is on one of the source's or the login's origins, which are those that may have the password.
func (l *Login) owns(rawURL string) bool {
	origin := originOf(rawURL)
	return origin == originOf(l.opts.URL) || l.isSiteOrigin(rawURL) || l.site.Trusts(origin+"/")
}

func (l *Login) isSiteOrigin(rawURL string) bool {
	origin := originOf(rawURL)
	return slices.ContainsFunc(l.site.Starts, func(start string) bool {
		own := originOf(start)
		return origin == own || origin == strings.Replace(own, "http://", "https://", 1)
	})
}

func (l *Login) isStart(rawURL string) bool { return slices.Contains(l.site.Starts, rawURL) }

// firstStart returns "" if the site has no start URL.
func (l *Login) firstStart() string { return cmp.Or(l.site.Starts...) }

// The causes of a [*Error] that callers tell apart.
var (
	// ErrRefused means that the site did not accept the credentials. Trying again could lock the account.
	ErrRefused = errors.New("the credentials were refused")
	// ErrNeedsPerson means that there is no saved login, and no credentials to make one with.
	ErrNeedsPerson = errors.New("the site asks for a login: give --username and RENDEX_PASSWORD, or run rendex login --manual")
)

// Error is a login that did not succeed. It holds no secret.
type Error struct {
	// Step describes what was being done, with its selector. Page is where, without the URL's query.
	Step, Page string
	Err        error
	// Screenshot is a PNG of the page, or nil.
	Screenshot []byte
}

func (e *Error) Error() string {
	return fmt.Sprintf("the login failed at %q on %s: %v", e.Step, e.Page, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// SignInOptions say how one login is made.
type SignInOptions struct {
	// Report, if set, is told of each step before it is taken.
	Report func(step string)
	// Person, if set, leaves the login to someone at a visible window. The channel yields when they say that it is
	// done. A page that offers to sign out says so too.
	Person <-chan struct{}
}

// SignIn makes a new login, whatever the session holds, and returns the URL that it ended at. The session changes only
// if it succeeds. A login that fails gives a [*Error].
func (l *Login) SignIn(ctx context.Context, opts SignInOptions) (string, error) {
	l.gate.Lock()
	defer l.gate.Unlock()
	if !l.canSignIn() && opts.Person == nil {
		return "", ErrNeedsPerson
	}
	landed, err := l.signIn(ctx, attempt{SignInOptions: opts, fresh: true})
	return withoutQuery(landed.url), err
}
