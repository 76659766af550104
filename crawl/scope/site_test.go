package scope

import "testing"

func TestSite(t *testing.T) {
	for _, c := range []struct {
		start, url string
		want       bool
	}{
		{"https://a.test/docs/intro", "https://a.test/blog", true},
		{"https://a.test/docs/?v=1#/x", "https://a.test/docs/b", true},
		{"https://a.test/docs/", "https://a.test/docs?x", true},
		{"https://a.test/docs/", "https://a.test/docs-old/", false},
		{"https://a.test/docs/", "https://a.test/", false},
		{"https://a.test/x?next=/", "https://a.test/y", true},
		{"https://a.test/", "https://a.test.example/", false},
		{"https://a.test/", "https://a.test:8443/", false},
		{"https://a.test/", "http://a.test/", false},
	} {
		if got := (Site{Root(c.start)}).Contains(c.url); got != c.want {
			t.Errorf("the site of %s contains %s: %v", c.start, c.url, got)
		}
	}
}

func TestRespell(t *testing.T) {
	site := Site{"https://www.a.test/docs/"}
	for url, want := range map[string]string{
		"http://a.test/docs/x?y#/z": "https://www.a.test/docs/x?y#/z", "https://a.test/docs": "https://www.a.test/docs",
		"http://a.test/blog": "", "https://www.a.test:8443/docs/": "", "https://old.a.test/docs/": "",
	} {
		if got := site.Respell(url); got != want {
			t.Errorf("%s became %q, want %q", url, got, want)
		}
	}
}

func TestTwin(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"http://a.test/docs", "https://www.a.test/docs/", true},
		{"https://www.a.test/", "https://a.test/", true},
		{"http://a.test:8080/", "https://a.test:8443/", true},
		{"https://a.test/", "http://a.test/", false},
		{"http://a.test/", "http://a.test:81/", false},
		{"https://a.test/", "https://login.a.test/", false},
		{"https://a.test/", "https://a.test/en/", false},
		{"http://[::1]/", "https://[::2]/", false},
	} {
		if got := Twin(c.a, c.b); got != c.want {
			t.Errorf("Twin(%s, %s) = %v", c.a, c.b, got)
		}
	}
}

func TestIsLoopback(t *testing.T) {
	for url, want := range map[string]bool{
		"http://localhost:1/": true, "http://a.localhost./": true, "http://127.8.0.1/": true, "http://[::1]:1/": true,
		"http://localhost.test/": false, "http://127.0.0.1.test/": false, "http://10.0.0.1/": false,
	} {
		if got := IsLoopback(url); got != want {
			t.Errorf("IsLoopback(%s) = %v", url, got)
		}
	}
}

func TestAssets(t *testing.T) {
	type verdict struct{ maybe, surely bool }
	for target, want := range map[string]verdict{
		"/images/a.PNG?v=1": {true, true}, "/wp-content/a.tar.gz": {true, true}, "/_next/static/a.woff2": {true, true},
		"/wiki/Node.js": {true, false}, "/wiki/File:Map.png": {true, false}, "/blob/main/static/app.js": {true, false},
		"/next.js/": {}, "/img/?f=a.png": {}, "/#/a.js": {}, "/static/a.pdf": {}, "/": {},
	} {
		url := "http://img.zip" + target
		if got := (verdict{MayBeAsset(url), IsAsset(url)}); got != want {
			t.Errorf("%s: got %+v", url, got)
		}
	}
}

func TestCovers(t *testing.T) {
	site := Site{"https://www.a.test/docs/", "https://www.gov.uk/", "http://10.0.0.1/"}
	for url, want := range map[string]bool{
		"https://blog.a.test/any": true, "http://x.y.a.test/": true, "https://a.test/docs/b": true,
		"https://a.test/shop": false, "https://www.a.test/shop": false, "https://nota.test/": false,
		"https://a.test.b.test/": false, "https://blog.a.test:8443/": false, "https://other.gov.uk/": false,
		"http://110.0.0.1/": false,
	} {
		if got := site.Covers(url, true); got != want || site.Covers(url, false) {
			t.Errorf("%s: got %v", url, got)
		}
	}
	if !site.Covers("https://www.a.test/docs/b", false) {
		t.Error("the site does not cover itself")
	}
}
