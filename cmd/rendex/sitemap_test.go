package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestSitemapFile(t *testing.T) {
	u := newUser(t)
	site := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was requested", r.URL) }))
	u.write("index.xml", `<sitemapindex><sitemap><loc>`+site.URL+`/a.xml</loc></sitemap><sitemap><loc>b.xml</loc></sitemap></sitemapindex>`)

	o := u.succeed("sitemap", "index.xml")
	expectText(t, o.stderr, "sitemap index, 1 sitemap", "relative")
	if o.stdout != site.URL+"/a.xml\n" {
		t.Errorf("got %q", o.stdout)
	}
	expectText(t, u.succeed("sitemap", "index.xml", "--base", site.URL+"/maps/").stdout, site.URL+"/maps/b.xml\n")

	u.input = site.URL + "/\x1b[2J\n"
	if o := u.succeed("sitemap", "-"); o.stdout != site.URL+"/[2J\n" {
		t.Errorf("got %q", o.stdout)
	}
	u.write("empty.xml", "\r\n")
	expectRefusal(t, u.run("sitemap", "empty.xml"), exitFailed, "is empty")
	u.write("notes.txt", "Nothing here")
	expectRefusal(t, u.run("sitemap", "notes.txt"), exitFailed, "not a sitemap")
	expectRefusal(t, u.run("sitemap", "maps/absent"), exitUsage, "there is no file")
}

func TestAFileIsNotMistakenForAHost(t *testing.T) {
	for arg, want := range map[string]bool{
		"sitemap.xml": true, "Map.XML.gz": true, "../a": true, "public/sitemap.xml": true, `C:\maps\a`: true, "-": true,
		"example.com/sitemap.xml": false, "https://wiki/sitemap.xml": false, "wiki:8080/sitemap.xml": false, "example.com": false,
	} {
		if fileName.MatchString(arg) != want {
			t.Errorf("%s is a file: %v", arg, !want)
		}
	}
}

func TestSitemapURLFollowsAnIndexOnce(t *testing.T) {
	var list bytes.Buffer
	u, pages := newUser(t), staticSite{
		"/index.php": "\n\n" + `<?xml version="1.0"?><sitemapindex><sitemap>/index.php</sitemap><sitemap>/plain.xml.gz</sitemap>` +
			`<sitemap>/packed.txt</sitemap><sitemap>/shell.xml</sitemap></sitemapindex>`,
		"/plain.xml.gz": `<urlset><url><loc>/a</loc></url><url><loc>/b</loc></url></urlset>`,
		"/shell.xml":    `<!doctype html><a href="/home">Home</a>`,
	}
	packer := gzip.NewWriter(&list)
	fmt.Fprint(packer, "https://a.test/c\n/b")
	packer.Close()
	pages["/packed.txt"] = list.String()
	site := serve(t, pages)

	o := u.succeed("sitemap", site.URL+"/index.php")
	if want := site.URL + "/a\n" + site.URL + "/b\nhttps://a.test/c\n"; o.stdout != want {
		t.Errorf("got %q, want %q", o.stdout, want)
	}
	expectText(t, o.stderr, "shell.xml: failed", "3 URLs from 4 sitemaps; 1 failed")
	expectEmpty(t, u.folder)

	u.env = append(u.env, "RENDEX_SKIP_SITEMAP_ERRORS=false")
	if o := u.run("sitemap", site.URL+"/index.php"); o.code != exitFailed {
		t.Errorf("got %+v", o)
	}
}

func TestAGeneratedSitemapBehindALogin(t *testing.T) {
	pages := recipes()
	pages["/go"] = `<script>location = "/map"</script>`
	pages["/map"] = `<body><a href="/leave">Sign out</a><script>document.write('<a href="/tea">Tea</a>')</script>`
	pages["/tea"] += `<a href="/coffee">Coffee</a>`
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, anonymous := r.Cookie("session")
		switch {
		case r.URL.Path == "/robots.txt":
		case r.URL.Path == "/leave":
			t.Error("the crawl signed out")
		case r.PostFormValue("password") == "correct horse":
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
			http.Redirect(w, r, "/", http.StatusSeeOther)
		case anonymous != nil:
			fmt.Fprint(w, `<!doctype html><title>Sign in</title><a href="/help">Help</a><form method=post action=/login>`+
				`<input name=username><input type=password name=password><button>Sign in</button></form>`)
		default:
			pages.ServeHTTP(w, r)
		}
	}))
	u := newUser(t)
	expectRefusal(t, u.run("sitemap", site.URL+"/go"), exitFailed, "a login page")

	u.write("rendex.yaml", fmt.Sprintf("sources:\n- {sitemaps: %s/go, login_url: %[1]s/login, username: ann, password: correct horse}", site.URL))
	u.succeed("crawl")
	if got := slices.Collect(maps.Keys(u.export())); !slices.Equal(got, []string{site.URL + "/tea"}) {
		t.Errorf("indexed %q", got)
	}
	expectText(t, u.succeed("sitemap", site.URL+"/map").stdout, site.URL+"/tea\n")
}

func TestInit(t *testing.T) {
	u, site := newUser(t), serve(t, recipes())
	expectRefusal(t, u.run("init", "htp://example.com"), exitUsage, "https://example.com")
	expectText(t, u.succeed("init", site.URL).stderr, "rendex crawl")
	written, err := os.ReadFile(filepath.Join(u.folder, "rendex.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	expectRefusal(t, u.run("init", "localhost:1"), exitUsage, "exists already")
	u.succeed("crawl")
	if pages := u.export(); len(pages) != len(recipes()) {
		t.Errorf("indexed %v", pages)
	}

	uncommented := regexp.MustCompile(`# (\w+: )`).ReplaceAllString(string(written), "$1")
	if !strings.Contains(uncommented, "\n    username:") {
		t.Fatal(uncommented)
	}
	u.write("rendex.yaml", uncommented)
	u.succeed("export")
}
