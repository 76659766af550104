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

func TestIsAsset(t *testing.T) {
	for url, want := range map[string]bool{
		"http://a.test/a.PNG?v=1": true, "http://a.test/a.tar.gz": true, "http://a.test/a.woff2": true,
		"http://a.zip/": false, "http://a.test/next.js/": false, "http://a.test/?f=a.png": false,
		"http://a.test/#/a.js": false, "http://a.test/a.pdf": false,
	} {
		if got := IsAsset(url); got != want {
			t.Errorf("IsAsset(%s) = %v", url, got)
		}
	}
}
