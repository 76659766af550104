package loginseq

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

// The first login runs out before the crawl has read a page, so the refusal is judged with little to go by.
func TestLoginLostBeforeAnyPageIsRead(t *testing.T) {
	for name, c := range map[string]struct {
		refused  string
		inFlight bool
	}{
		"the page that the login landed on":   {refused: "/landing"},
		"while a readable page is on its way": {refused: "/other", inFlight: true},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.Method == http.MethodPost:
					http.SetCookie(w, &http.Cookie{Name: "sid", Value: "1"})
					// A landing URL with a query is not remembered.
					http.Redirect(w, r, map[bool]string{false: "/landing", true: "/landing?ticket=1"}[c.inFlight], http.StatusSeeOther)
				case r.URL.Path == "/landing":
					fmt.Fprint(w, `<!doctype html><p>Welcome</p>`)
				default:
					fmt.Fprint(w, `<!doctype html><form method=post><input name=name><input name=password type=password><button>Sign in</button></form>`)
				}
			}))
			defer server.Close()
			login, err := New(Options{URL: server.URL + "/login", Username: "reader", Password: "open sesame"},
				Site{Starts: []string{server.URL + "/"}, Transport: http.DefaultTransport}, NewSession())
			if err != nil {
				t.Fatal(err)
			}
			visit := func(ctx context.Context, _ string) (Verdict, error) {
				if login.Logins() == 1 {
					return Verdict{Standing: SignedOut, Reason: "leads to the login page", Asks: true}, nil
				}
				return Verdict{Standing: Fine}, ctx.Err()
			}

			var others sync.WaitGroup
			defer others.Wait()
			if c.inFlight {
				sent := make(chan struct{})
				others.Go(func() {
					_, _ = login.Keep(t.Context(), server.URL+"/slow", func(context.Context, string) (Verdict, error) {
						close(sent)
						time.Sleep(100 * time.Millisecond)
						return Verdict{Standing: Fine}, nil
					}, visit)
				})
				<-sent
			}
			verdict, err := login.Keep(t.Context(), server.URL+c.refused, visit, visit)
			if err != nil || verdict.Standing != Fine || login.Logins() != 2 {
				t.Errorf("got %+v and %v after %d logins, want a page that is fine after 2", verdict, err, login.Logins())
			}
		})
	}
}

func TestStartURLThatAlwaysLeadsToTheLoginPageIsFollowed(t *testing.T) {
	const root, other, dashboard = "https://a.test/", "https://a.test/other", "https://a.test/dashboard"
	session := NewSession()
	session.setMemory(Memory{SignedIn: true, GoodURL: dashboard})
	login, err := New(Options{URL: "https://a.test/login", Username: "reader", Password: "open sesame"}, Site{Starts: []string{root}}, session)
	if err != nil {
		t.Fatal(err)
	}
	visit := func(_ context.Context, url string) (Verdict, error) {
		if url == dashboard {
			return Verdict{Standing: Fine}, nil
		}
		return login.Judge(Answer{URL: url, Landed: "https://a.test/login", Status: http.StatusFound}), nil
	}
	// Any other page that does so is forbidden to this user.
	for url, want := range map[string]Standing{root: Doubtful, other: SignedOut} {
		if verdict, err := login.Keep(t.Context(), url, visit, visit); err != nil || verdict.Standing != want {
			t.Errorf("%s: got %+v and %v, want %d", url, verdict, err, want)
		}
	}
}
