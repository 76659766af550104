package loginseq

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rendex/rendex/render"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

const (
	rightPassword = "open sesame"
	passwordForm  = `<form method=post action=/session><input name=user><input name=pass type=password><button>Sign in</button></form>`
	siteLinks     = `<a href=/a>News</a><a href=/b>People</a><a href=/c>Rooms</a>`
)

// loginSite is a site whose login is at a provider, or on its own origin. The login's pages are:
//
//	/login     first, or else a plain form
//	/second    second
//	/password  a plain form
//	/session   checks the password, and shows after or refusal
//	/done      completes the login
//	/astray    must not be asked for
type loginSite struct {
	first, second, after, refusal, home string
	refusalStatus                       int
	// session, if set, answers the password in place of the site.
	session              http.HandlerFunc
	steps                []Step
	atProvider, inChrome bool
}

// signIn returns how often the site was sent a password, and whether the login ended with its cookie.
func (s loginSite) signIn(t *testing.T, password string) (tries int, signedIn bool, err error) {
	t.Helper()
	var sent atomic.Int32
	mux := http.NewServeMux()
	site, provider := httptest.NewServer(mux), httptest.NewServer(mux)
	defer site.Close()
	defer provider.Close()
	show := func(w http.ResponseWriter, status int, body string) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		fmt.Fprint(w, "<!doctype html>", body)
	}
	mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		if s.atProvider && strings.HasSuffix(site.URL, r.Host) {
			http.Redirect(w, r, provider.URL+"/login", http.StatusFound)
			return
		}
		show(w, http.StatusOK, cmp.Or(s.first, passwordForm))
	})
	mux.HandleFunc("/second", func(w http.ResponseWriter, _ *http.Request) { show(w, http.StatusOK, s.second) })
	mux.HandleFunc("/password", func(w http.ResponseWriter, _ *http.Request) { show(w, http.StatusOK, passwordForm) })
	mux.HandleFunc("/session", func(w http.ResponseWriter, r *http.Request) {
		sent.Add(1)
		switch {
		case s.session != nil:
			s.session(w, r)
		case r.FormValue("pass") != rightPassword || r.FormValue("user") != "reader":
			http.SetCookie(w, &http.Cookie{Name: "failures", Value: "1"})
			show(w, cmp.Or(s.refusalStatus, http.StatusOK), cmp.Or(s.refusal, passwordForm))
		case s.after != "":
			show(w, http.StatusOK, s.after)
		default:
			http.Redirect(w, r, "/done", http.StatusSeeOther)
		}
	})
	mux.HandleFunc("/done", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: "1"})
		http.Redirect(w, r, site.URL, http.StatusSeeOther)
	})
	mux.HandleFunc("/astray", func(http.ResponseWriter, *http.Request) { t.Error("the wrong button was clicked") })
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("sid"); err != nil {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		show(w, http.StatusOK, siteLinks+s.home)
	})

	where := Site{
		Starts: []string{site.URL + "/"}, Transport: site.Client().Transport,
		Trusts: func(url string) bool { return originOf(url) == provider.URL },
	}
	if s.inChrome {
		where.Browser = new(render.DefaultOptions())
	}
	session := NewSession()
	opts := Options{URL: site.URL + "/login", Username: "reader", Password: password, TOTPSecret: "GEZDGNBVGY3TQOJQ", Steps: s.steps}
	login, err := New(opts, where, session)
	if err != nil {
		t.Fatal(err)
	}
	_, err = login.SignIn(t.Context(), SignInOptions{})
	return int(sent.Load()), strings.Contains(session.CookieHeader(jarURL(site.URL)), "sid=1"), err
}

func TestStandardLoginPassesTheScreensOfCommonProducts(t *testing.T) {
	const (
		fields   = `<input name=user><input name=pass type=password>`
		form     = `<form method=post action=/session>`
		codeForm = `<form method=post action=/done><label>Enter code <input name=answer></label><button>Verify</button></form>`
		unlock   = `readonly onfocus="this.readOnly = false"`
	)
	for name, site := range map[string]loginSite{
		"a list of methods before the password": {
			first:  `<h1>Sign in</h1><form action=/second><input name=user></form>`,
			second: `<a href=/astray aria-label="Select Email.">Select</a><a href=/password aria-label="Select Password.">Select</a>`,
		},
		"a list of methods after it": {
			after: `<a href=/astray>Send a text</a><a href=/second>Use a verification code</a>`, second: codeForm, atProvider: true,
		},
		"a code beside a way to sign out": {after: `<h2>Authenticator</h2>` + codeForm + `<a href=/astray>Sign Out</a>`, atProvider: true},
		"an offer that can be put off":    {after: `<form action=/astray><button>Continue</button></form><a href=/done>Not now</a>`, atProvider: true},
		"a long request for consent": {
			after: strings.Repeat("word ", 300) + `<form action=/done><button>Reject</button><button>Accept</button></form>`, atProvider: true,
		},
		"a button with an address of its own": {
			first: `<form method=post action=/astray>` + fields + `<button>SSO login</button><button formaction=/session>Log in</button></form>`,
		},
		"a form to sign up before it": {
			first: `<form method=post action=/astray>` + fields + `<button>Create account</button><a href=/login>Sign in</a></form>` + passwordForm,
		},
		"an invitation above it":          {first: `<h2>Create an account for free</h2>` + passwordForm},
		"a home page about failed logins": {home: `<li>VPN login failed after the update`},
		"a home page that takes a code":   {home: `<form action=/astray><label>Project code <input name=code></label></form>`},
		"a dialog, locked fields, a required box and other buttons": {
			inChrome: true,
			first: form + `<input name=user ` + unlock + `><input name=pass type=password ` + unlock + `><input type=checkbox required>
				<button formaction=/astray>SSO login</button>
				<button>Log in</button><input name=newsletter><button formaction=/astray>Submit</button></form>
				<dialog id=d><button>Accept cookies</button></dialog><script>d.showModal()</script>`,
		},
		"one form around the whole page": {
			inChrome: true,
			first: form + fields + `<a href="javascript:document.forms[0].submit()">Log In</a>
				<input name=newsletter><button formaction=/astray>Submit</button></form>`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if tries, signedIn, err := site.signIn(t, rightPassword); err != nil || !signedIn || tries != 1 {
				t.Errorf("signed in is %v after %d tries, with the error %v", signedIn, tries, err)
			}
		})
	}
}

// Only ErrRefused keeps a schedule from sending the password again at every run.
func TestLoginThatDoesNotReachTheSiteIsARefusal(t *testing.T) {
	const newPassword = `<title>Update password</title><form action=/astray><input type=password><input type=password><button>Save</button></form>`
	steps := []Step{
		{Fill: []render.Selector{"[name=pass]"}, Value: PasswordValue}, {Press: "Enter"}, {WaitURL: "*/dashboard", Timeout: time.Millisecond},
	}
	for name, c := range map[string]struct {
		site           loginSite
		password, want string
	}{
		"in unknown words":          {loginSite{refusal: `<h1>Błąd</h1><a href=/login>Spróbuj ponownie</a>`}, "wrong", `"Błąd"`},
		"at a provider":             {loginSite{refusal: `<h1>Błąd</h1><a href=/login>Spróbuj ponownie</a>`, atProvider: true}, "wrong", `"Błąd"`},
		"with status 400":           {loginSite{refusal: `{"error": "invalid_grant"}`, refusalStatus: http.StatusBadRequest}, "wrong", "that page"},
		"an expired password":       {loginSite{after: newPassword}, rightPassword, `"Update password"`},
		"a step that waits in vain": {loginSite{steps: steps, inChrome: true}, "not it", "or the step is wrong"},
		"a password in the advice":  {loginSite{}, "password", "shows its form again"},
	} {
		t.Run(name, func(t *testing.T) {
			tries, _, err := c.site.signIn(t, c.password)
			if !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), c.want) || tries != 1 {
				t.Errorf("got %v after %d tries, want a refusal with %s after one", err, tries, c.want)
			}
		})
	}
}

func TestStandardLoginChangesNoAccountAndBuysNothing(t *testing.T) {
	const (
		form   = `<form method=post action=/astray>`
		secret = `<input name=pass type=password>`
		name   = `<h1>Sign in</h1><form action=/second><input name=user></form>`
	)
	for title, site := range map[string]loginSite{
		"a form to sign up":         {first: `<h1>Create your account</h1>` + form + `<input name=user>` + secret + `<button>Continue</button></form>`},
		"a password for a new name": {first: name, second: `<h1>Choose a password</h1>` + form + secret + `<button>Continue</button></form>`},
		"a single new password":     {first: form + secret + `<button>Reset password</button></form>`},
		"a forgotten password":      {first: `<title>Login</title>` + form + `<input name=email><button>Send reset link</button></form>`},
		"an offer of an account":    {first: name, second: `<p>That name is not known. Create one?</p>` + form + `<button>Yes</button></form>`},
		"an offer of a reset":       {after: `<h1>Reset your password</h1>` + form + `<button>Continue</button></form>`, atProvider: true},
		"a price":                   {after: `<p>A seat costs $20 a month.</p>` + form + `<button>Accept</button></form>`, atProvider: true},
		"a deletion":                {after: `<h1>Delete your other profile?</h1>` + form + `<button>Confirm</button></form>`, atProvider: true},
	} {
		t.Run(title, func(t *testing.T) {
			if _, signedIn, err := site.signIn(t, rightPassword); err == nil || signedIn {
				t.Errorf("signed in is %v, with the error %v", signedIn, err)
			}
		})
	}
}

// A refusal pauses a schedule until a person comes, which an outage must not.
func TestOutageDuringALoginIsNoRefusal(t *testing.T) {
	scripted := func(then string) string {
		return passwordForm + `<p id=say></p><script>document.forms[0].onsubmit = e => {
			e.preventDefault()
			fetch('/session', {method: 'POST', body: new URLSearchParams(new FormData(e.target))}).finally(() => {` + then + `})
		}</script>`
	}
	const complain = `say.textContent = 'Login failed'`
	answer := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Sorry", status) }
	}
	steps := []Step{
		{Fill: []render.Selector{"[name=pass]"}, Value: PasswordValue}, {Press: "Enter"}, {WaitURL: "*/dashboard", Timeout: time.Millisecond},
	}
	for name, c := range map[string]struct {
		site    loginSite
		refused bool
	}{
		"too many requests":   {site: loginSite{session: answer(http.StatusTooManyRequests)}},
		"a script gets a 503": {site: loginSite{inChrome: true, first: scripted(complain), session: answer(http.StatusServiceUnavailable)}},
		"a script gets a 401": {site: loginSite{inChrome: true, first: scripted(complain), session: answer(http.StatusUnauthorized)}, refused: true},
		"the next page's data is down": {site: loginSite{
			inChrome: true, steps: steps, first: scripted(`e.target.remove(); fetch('/session')`),
			session: func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodGet {
					w.WriteHeader(http.StatusBadGateway)
				}
			},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := c.site.signIn(t, rightPassword)
			if errors.Is(err, ErrRefused) != c.refused || strings.Contains(fmt.Sprint(err), "try again later") == c.refused {
				t.Errorf("got %v, and want a refusal: %v", err, c.refused)
			}
		})
	}
}
