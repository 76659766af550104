package main

import (
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// knownPassword keeps its middle in every encoding but Base64.
const knownPassword = `a&b "KNOWNTEXT" <ü>`

// carelessSite repeats the password wherever it can. Its form is sent by GET.
func carelessSite(logins *atomic.Int32, loginScript string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		typed := r.FormValue("pass")
		cookie, err := r.Cookie("sid")
		switch {
		case r.URL.Path == "/login" && typed == knownPassword:
			logins.Add(1)
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: url.QueryEscape(typed)})
			http.Redirect(w, r, "/?"+r.URL.RawQuery, http.StatusSeeOther)
		case r.URL.Path == "/login":
			fmt.Fprintf(w, `<h1>Sign in %s</h1><form><input name=user><input name=pass type=password><button>Sign in</button></form>%s`, html.EscapeString(typed), loginScript)
		case err != nil:
			http.Redirect(w, r, "/login", http.StatusSeeOther)
		default:
			fmt.Fprintf(w, `<title>%[1]s</title><h1>Welcome %[1]s</h1><a href="/next?p=%[2]s">next</a><a href=/logout>Sign out</a>
				<script>console.error(%[3]q); localStorage.kept = %[3]q; fetch("/fail?p=%[2]s", {method: "BAD"})</script>`, html.EscapeString(knownPassword), cookie.Value, knownPassword)
		}
	}
}

func TestNothingPrintedOrStoredHoldsThePassword(t *testing.T) {
	var logins atomic.Int32
	u, site := newUser(t), serve(t, carelessSite(&logins, ""))
	u.write("rendex.yaml", fmt.Sprintf("sources:\n  - urls: %[1]s\n    login_url: %[1]s/login\n    username: reader\n    password: ${WORD}\n", site.URL))

	u.env = append(u.env, "WORD=wrong "+knownPassword)
	failed := u.run("login")
	expectText(t, failed.stderr, "fill input[name=pass] with the password", `failed at "click text=Sign in" on `+site.URL+"/login:", "refused", failureScreenshot)
	if _, err := os.Stat(filepath.Join(u.folder, failureScreenshot)); err != nil || failed.code != exitFailed {
		t.Errorf("exit %d, %v", failed.code, err)
	}
	printed := fmt.Sprint(failed, u.run("crawl"))

	u.env = append(u.env, "WORD="+knownPassword)
	for _, command := range []string{
		"login", "crawl", "search welcome", "search welcome --json", "export", "cookies list", "doctor",
		"render URL", "render URL --format json", "render URL --format html", "render URL --format markdown",
	} {
		printed += fmt.Sprint(u.succeed(strings.Fields(strings.Replace(command, "URL", site.URL, 1))...))
	}
	if expectText(t, printed, "Welcome ****"); logins.Load() != 1 {
		t.Errorf("%d logins, though the first was saved", logins.Load())
	}
	if at := strings.Index(printed, "KNOWNTEXT"); at >= 0 {
		t.Errorf("printed: %s", printed[max(0, at-200):at+10])
	}
	err := filepath.WalkDir(u.folder, func(path string, entry fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(strings.ToUpper(string(content)), "KNOWNTEXT") {
			t.Errorf("%s holds the password", entry.Name())
		}
		return err
	})
	if expectEmpty(t, u.temp); err != nil {
		t.Error(err)
	}
}

func TestManualLoginIsKeptForLaterCrawls(t *testing.T) {
	// The script stands in for a person, who is slower than any timer that is waited for.
	person := fmt.Sprintf(`<script>setTimeout(() => { document.forms[0].pass.value = %q; document.forms[0].submit() }, 300)</script>`, knownPassword)
	var logins atomic.Int32
	u, site := newUser(t), serve(t, carelessSite(&logins, person))
	u.write("rendex.yaml", "near_timers: 10ms\nlogin_url: "+site.URL+"/login\n")
	if o := u.run("crawl", site.URL); o.code != exitFailed || !strings.Contains(o.stderr, "rendex login --manual") {
		t.Errorf("before the login: %+v", o)
	}
	u.withDisplay()
	expectText(t, u.succeed("login", "--manual").stderr, "Signed in")
	u.succeed("crawl", site.URL)
	if expectText(t, u.export()[site.URL+"/"].Text, "Welcome"); logins.Load() != 1 {
		t.Errorf("%d logins", logins.Load())
	}
}

func TestLoginNeedsALoginPage(t *testing.T) {
	u := newUser(t)
	expectRefusal(t, u.run("login"), exitUsage, "--login-url")
	expectEmpty(t, u.folder)
}

func TestLoginServesEveryKindOfSource(t *testing.T) {
	var logins atomic.Int32
	site := serve(t, carelessSite(&logins, ""))
	for _, pages := range []string{"urls: " + site.URL, "sitemaps: " + site.URL + "/map", "url_list_file: pages.txt"} {
		u := newUser(t)
		u.write("pages.txt", site.URL+"/page\n")
		u.write("rendex.yaml", fmt.Sprintf("sources:\n  - name: site\n    %s\n    login_url: %s/login\n    username: reader\n", pages, site.URL))
		u.env = append(u.env, "RENDEX_PASSWORD="+knownPassword)
		if u.succeed("login"); logins.Swap(0) != 1 {
			t.Errorf("with %s, there was not one login", pages)
		}
	}
}
