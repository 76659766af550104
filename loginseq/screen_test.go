package loginseq

import (
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func TestPagesThatOnlyLookLikeALoginAreContent(t *testing.T) {
	const form = `<form><input name=user><input type=password><button>Sign in</button></form>`
	article := "<p>" + strings.Repeat("word ", 200)
	for page, want := range map[string]Standing{
		form: SignedOut,
		"<title>Log in - Acme</title>" + form + article:                                                           SignedOut,
		form + "<p>" + strings.Repeat("社内の規則について説明します。", 40):                                                      Doubtful,
		"<form><input type=password><button>Log in</button>" + article + "</form>":                                Doubtful,
		"<button>Log in</button>" + article:                                                                       Doubtful,
		`<h1>Log in</h1><input type=email><button>Next</button>`:                                                  SignedOut,
		form + `<a href=/logout>Leave</a>`:                                                                        LoginPage,
		form + article:                                                                                            Doubtful,
		form + article + `<button>Sign out</button>`:                                                              Fine,
		`<div hidden>` + form + `</div>Short note`:                                                                Fine,
		`<form><input type=email><button>Subscribe</button></form>Short note`:                                     Fine,
		`<form><input type=password><input type=password><input type=password><button>Change</button></form>Mine`: Fine,
	} {
		if got := judgeHTML(t, page); got.Standing != want {
			t.Errorf("%.120s: got %+v, want %d", page, got, want)
		}
	}
}

// A table that can be edited has many fields. Weighing each against all the others would take this test an hour.
func TestPageOfManyFieldsIsContent(t *testing.T) {
	for _, row := range []string{
		`<input type=email><button>Remove</button>`,
		`<input type=password><button>Remove</button>`,
		`</form><h2>One heading of many</h2><form><input type=email>`,
	} {
		if got := judgeHTML(t, "<form>"+strings.Repeat(row, 6000)); got.Standing != Fine {
			t.Errorf("%s: got %+v", row, got)
		}
	}
}

func TestFormThatEditsAProfileIsContent(t *testing.T) {
	const name = `<form><input name=username autocomplete=username>`
	for _, page := range []string{
		name + `<button>Save</button></form><button>Log out</button>`,
		name + `<input name=first><input name=last><input type=email><button>Save</button></form>`,
	} {
		if got := judgeHTML(t, page); got.Standing != Fine {
			t.Errorf("%s: got %+v", page, got)
		}
	}
}

// judgeHTML judges a page of a source that has a login.
func judgeHTML(t *testing.T, page string) Verdict {
	t.Helper()
	login, err := New(Options{URL: "https://a.test/login"}, Site{Starts: []string{"https://a.test/"}}, NewSession())
	if err != nil {
		t.Fatal(err)
	}
	tree, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	const u = "https://a.test/page"
	return login.Judge(Answer{URL: u, Landed: u, Status: http.StatusOK, Tree: tree, Usable: true})
}
