package loginseq_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/render"
)

func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("password") == "open sesame" {
			http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("name")})
			fmt.Fprint(w, `<!doctype html><a href=/logout>Sign out</a>`)
			return
		}
		fmt.Fprint(w, `<!doctype html><form method=post><input name=name><input name=password type=password><button>Sign in</button></form>`)
	}))
	defer server.Close()

	session, browser := loginseq.NewSession(), render.DefaultOptions()
	login, err := loginseq.New(
		loginseq.Options{URL: server.URL + "/login", Username: "ali", Password: "open sesame"},
		loginseq.Site{Starts: []string{server.URL + "/"}, Transport: http.DefaultTransport, Browser: &browser},
		session)
	if err == nil {
		_, err = login.SignIn(context.Background(), loginseq.SignInOptions{})
	}
	site, _ := url.Parse(server.URL)
	fmt.Println(session.CookieHeader(site), err)
	// Output: user=ali <nil>
}
