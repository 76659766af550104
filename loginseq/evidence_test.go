package loginseq

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

// Each site answers any password with a new cookie and its home page.
func TestLoginThatNoLongerShowsIsARefusal(t *testing.T) {
	const signIn, signOut = `<a href=/login>Sign in</a>`, `<a href=/logout>Sign out</a>`
	for name, c := range map[string]struct {
		public, private string
		signs           SignedOutWhen
		refused         bool
	}{
		"links to sign in and out":      {public: signIn, private: signOut, refused: true},
		"no link to sign in":            {private: signOut, refused: true},
		"a greeting":                    {private: "Hello, reader", refused: true},
		"one home page for all":         {public: signIn, private: signIn},
		"a sign that the user supplies": {public: signIn, private: signOut, signs: SignedOutWhen{CookieMissing: []string{"sid"}}},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.Method == http.MethodPost:
					http.SetCookie(w, &http.Cookie{Name: "sid", Value: fmt.Sprint(r.FormValue("pass") == rightPassword)})
					http.Redirect(w, r, "/", http.StatusSeeOther)
				case r.URL.Path == "/login":
					fmt.Fprint(w, "<!doctype html>", passwordForm)
				case r.Header.Get("Cookie") == "sid=true":
					fmt.Fprint(w, "<!doctype html>", siteLinks, c.private)
				default:
					fmt.Fprint(w, "<!doctype html>", siteLinks, c.public)
				}
			}))
			defer server.Close()
			try := func(session *Session, password string) error {
				login, err := New(Options{URL: server.URL + "/login", Username: "reader", Password: password, SignedOut: c.signs},
					Site{Starts: []string{server.URL + "/"}, Transport: server.Client().Transport}, session)
				if err == nil {
					_, err = login.SignIn(t.Context(), SignInOptions{})
				}
				return err
			}

			session := NewSession()
			for _, password := range []string{"wrong at first", rightPassword, rightPassword} {
				if err := try(session, password); err != nil {
					t.Fatalf("%q: %v", password, err)
				}
			}
			if err := try(session, "wrong"); errors.Is(err, ErrRefused) != c.refused {
				t.Errorf("got %v, and want a refusal: %v", err, c.refused)
			}
			if !c.refused {
				return
			}
			session = NewSession()
			session.ExpectShown()
			if err := try(session, "wrong"); !errors.Is(err, ErrRefused) {
				t.Errorf("with no saved login, got %v", err)
			}
		})
	}
}
