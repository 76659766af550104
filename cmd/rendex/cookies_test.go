package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// expectNowhere fails if a file in the user's folder, other than those named, or any output holds the secret.
func (u *user) expectNowhere(secret string, outputs []outcome, except string) {
	u.t.Helper()
	files, _ := os.ReadDir(u.folder)
	for _, file := range files {
		if raw, _ := os.ReadFile(filepath.Join(u.folder, file.Name())); file.Name() != except && strings.Contains(string(raw), secret) {
			u.t.Errorf("%s holds the secret", file.Name())
		}
	}
	if printed := fmt.Sprint(outputs); strings.Contains(printed, secret) {
		u.t.Errorf("the secret was printed: %s", printed)
	}
}

func TestImportingListingAndClearingCookies(t *testing.T) {
	const secret = "s3cret31337"
	u := newUser(t)
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		staticSite{"/": fmt.Sprintf("<p>Member: %t", r.Header.Get("Cookie") == "id="+secret)}.ServeHTTP(w, r)
	}))
	u.write("cookies.txt", "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t"+secret+"\n.bank.test\tTRUE\t/\tTRUE\t0\tmoney\t1\n")
	expectRefusal(t, u.run("cookies", "import", "cookies.txt"), exitUsage, "--source")
	expectRefusal(t, u.run("cookies", "import", "cookies.txt", "--source", "typo.test"), exitFailed, "nothing for typo.test", "--all")
	expectRefusal(t, u.run("cookies", "list"), exitFailed, "no index yet")

	imported, listed := u.succeed("cookies", "import", "cookies.txt", "--source", site.URL), u.succeed("cookies", "list")
	expectText(t, imported.stderr, "Imported 1 cookie into "+hostOf(site), "1 for other sites")
	if got := strings.Join(strings.Fields(listed.stdout), " "); got != "NAME DOMAIN PATH EXPIRES FLAGS id 127.0.0.1 / session HttpOnly" {
		t.Errorf("listed %q", got)
	}
	u.env = append(u.env, "RENDEX_PASSWORD=pass"+secret)
	crawled := u.succeed("crawl", site.URL, "--username", "anyone")
	expectText(t, u.export()[site.URL+"/"].Text, "Member: true")
	u.expectNowhere(secret, []outcome{imported, listed, crawled}, "cookies.txt")

	u.write("state.json", `{"origins": [{"origin": "https://b.test", "localStorage": [{"name": "to\u001bken", "value": "1"}]}]}`)
	u.succeed("cookies", "import", "state.json", "--all")
	expectText(t, u.succeed("cookies", "list").stdout, "HttpOnly", "token  https://b.test  local")
	expectRefusal(t, u.run("cookies", "clear", "--source", "typo.test"), exitUsage, "no such source", hostOf(site))

	u.succeed("cookies", "clear")
	u.succeed("crawl", site.URL, "--username", "anyone")
	expectText(t, u.export()[site.URL+"/"].Text, "Member: false")
}

func TestThreeHundredCookiesReachTheServer(t *testing.T) {
	var issued atomic.Bool
	mux := http.NewServeMux()
	mux.HandleFunc("/robots.txt", func(w http.ResponseWriter, _ *http.Request) {
		if !issued.Swap(true) {
			for i := range 300 {
				w.Header().Add("Set-Cookie", fmt.Sprintf("c%d=%[1]d; Path=/", i))
			}
		}
	})
	counted := func(r *http.Request) int { return strings.Count("; "+r.Header.Get("Cookie"), "; c") }
	mux.HandleFunc("/count", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, counted(r)) })
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><body><script type="module">
			const count = async (credentials) => (await fetch("/count", {credentials})).text();
			document.body.append("document %d, script " + await count("include") + ", omitted " + await count("omit"));
			document.cookie = "written=1";
		</script>`, counted(r))
	})
	u, site := newUser(t), serve(t, mux)
	u.write("rendex.yaml", "resolve: {wiki.corp.test: 127.0.0.1}")
	url := strings.Replace(site.URL, "127.0.0.1", "wiki.corp.test", 1) + "/"
	for range 2 {
		u.succeed("crawl", url)
		expectText(t, u.export()[url].Text, "document 300, script 300, omitted 0")
	}
}

func TestSecretsAreNeededOnlyToSignIn(t *testing.T) {
	u, site := newUser(t), serve(t, recipes())
	expectRefusal(t, u.run("crawl", site.URL, "--username", "ann"), exitUsage, "no password for ann", "RENDEX_PASSWORD")
	for flag, want := range map[string]string{
		"--password=31337": "RENDEX_PASSWORD", "--totp-secret=31337": "RENDEX_TOTP_SECRET", "-p31337": "unknown flag: -p",
		"--header=X-Token: 31337": "${X_TOKEN}",
	} {
		refusal := u.run("crawl", site.URL, flag)
		expectRefusal(t, refusal, exitUsage, want)
		u.expectNowhere("31337", []outcome{refusal}, "")
	}
	expectEmpty(t, u.folder)

	u.succeed("crawl", site.URL)
	u.write("rendex.yaml", "sources:\n- urls: "+site.URL+"\n  bearer_token: ${ABSENT_TOKEN}")
	expectRefusal(t, u.run("crawl"), exitUsage, "ABSENT_TOKEN is not set")
	for _, args := range [][]string{{"search", "tea"}, {"export"}, {"cookies", "list"}} {
		u.succeed(args...)
	}
}

func TestARefusedPasswordIsNotTriedOnTheNextSource(t *testing.T) {
	var attempts atomic.Int32
	u, site := newUser(t), serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			attempts.Add(1)
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="staff"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	u.write("rendex.yaml", fmt.Sprintf("sources: [{name: a, urls: '%s/a/'}, {name: b, urls: '%[1]s/b/'}]", site.URL))
	u.env = append(u.env, "RENDEX_PASSWORD=wrong")
	o := u.run("crawl", "--username", "ann")
	if expectText(t, o.stderr, "a: the crawl stopped", "b: not crawled"); o.code != exitFailed || attempts.Load() != 1 {
		t.Errorf("got %+v after %d attempts", o, attempts.Load())
	}
}
