package main

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAClientRenderedSiteIsCrawledByItsLinks(t *testing.T) {
	u, site := newUser(t), serve(t, app(""))
	o := u.succeed("crawl", hostOf(site))
	expectText(t, o.stderr, "Indexed 7 pages", "7 rendered in Chrome", "each URL: rendex log\n", "Next: rendex search WORDS\n")
	if o.stdout != "" {
		t.Errorf("the crawl printed %q as data", o.stdout)
	}
	u.expectApp(site.URL, hostOf(site), "HTTP/1.1")
	expectEmpty(t, u.temp)
}

func TestHTTPSWithHTTP2(t *testing.T) {
	u, site := newUser(t), httptest.NewUnstartedServer(app(""))
	site.EnableHTTP2 = true
	site.StartTLS()
	t.Cleanup(site.Close)
	expectRefusal(t, u.run("crawl", site.URL), exitFailed, "not trusted", "ca_file")

	u.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw})))
	u.write("rendex.yaml", "ca_file: ca.pem")
	u.succeed("crawl", site.URL)
	u.expectApp(site.URL, hostOf(site), "HTTP/2.0")
}

func TestAnIntranetHostThatCallsASecond(t *testing.T) {
	named := func(name string, server *httptest.Server) string {
		return strings.Replace(hostOf(server), "127.0.0.1", name, 1)
	}
	api := named("api.corp.test", serve(t, app("")))
	wiki := "http://" + named("wiki.corp.test", serve(t, app("http://"+api)))
	u := newUser(t)
	u.write("rendex.yaml", `
sources:
  - name: wiki
    urls: `+wiki+`
    delay: 0
    resolve:
      wiki.corp.test: 127.0.0.1
      api.corp.test: 127.0.0.1`)
	u.succeed("crawl")
	u.expectApp(wiki, api, "HTTP/1.1")
}

func TestAStaticSiteNeedsNoChrome(t *testing.T) {
	u, site := newUser(t), serve(t, recipes())
	o := u.succeed("crawl", site.URL, "--chrome", "/no/such/chrome", "--db", "my index.db")
	expectText(t, o.stderr, "Indexed 3 pages", "no sitemap was read", "rendex search WORDS --db 'my index.db'")
	expectText(t, u.export("--db", "my index.db")[site.URL+"/tea"].Text, "Steep the leaves")
}

func TestDuringACrawl(t *testing.T) {
	gate := newGate("/coffee", recipes())
	site, u := serve(t, gate), newUser(t)
	first := u.start("crawl", site.URL)
	gate.await(t)

	eventually(t, "search finds a page", func() bool {
		return strings.Contains(u.succeed("search", "steeping").stdout, site.URL+"/tea")
	})
	expectRefusal(t, u.run("crawl", site.URL), exitFailed, "already being crawled")

	close(gate.opened)
	expectText(t, first.wait().stderr, "Indexed 3 pages")
}

func TestFailedPagesAreListedAndAreNoFailure(t *testing.T) {
	u := newUser(t)
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/coffee" {
			w.WriteHeader(http.StatusInternalServerError)
		}
		recipes().ServeHTTP(w, r)
	}))
	u.write("rendex.yaml", "retries: 0")
	expectText(t, u.succeed("crawl", site.URL).stderr, "Indexed 2 pages", "1 failed", "failed: "+site.URL+"/coffee")
}

func TestConfiguredSources(t *testing.T) {
	u, broken := newUser(t), serve(t, staticSite{})
	site := serve(t, staticSite{"/": "<p>Welcome", "/unlinked/": "<p>A draft"})
	u.write("rendex.yaml", fmt.Sprintf("sources: [{name: broken, urls: '%s'}, {name: good, urls: '%s'}]", broken.URL, site.URL))

	o := u.run("crawl")
	if o.code != exitFailed {
		t.Errorf("exited with %d although a source is empty", o.code)
	}
	expectText(t, o.stderr, "rendex: broken: nothing was indexed", "Indexed 1 page of good")
	u.succeed("crawl", "--source", "good")

	expectText(t, u.succeed("crawl", site.URL+"/unlinked/").stderr, `settings of source "good"`)
	if own, all := u.export("--source", "good"), u.export(); len(own) != 1 || len(all) != 2 {
		t.Errorf("the source holds %v of %v, want only its own page", own, all)
	}
}
