package scope

import (
	"strings"
	"testing"
)

func TestStart(t *testing.T) {
	for typed, want := range map[string]string{
		"example.com":                    "https://example.com/",
		"\ufeff Example.com/Docs/ \r\n":  "https://example.com/Docs/",
		"example.com:8443/@ann":          "https://example.com:8443/@ann",
		"example.com/?next=https://a/":   "https://example.com/?next=https://a/",
		"//example.com":                  "https://example.com/",
		"wiki":                           "https://wiki/",
		"localhost:3000":                 "http://localhost:3000/",
		"app.localhost":                  "http://app.localhost/",
		"127.0.0.1:443":                  "http://127.0.0.1:443/",
		"[::1]:8080":                     "http://[::1]:8080/",
		"https://localhost":              "https://localhost/",
		"http:/example.com":              "http://example.com/",
		"https://ann:s3cret@example.com": "https://example.com/",
	} {
		if got, err := Start(typed); got != want || err != nil {
			t.Errorf("Start(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestStartSaysWhatToType(t *testing.T) {
	const generic = "type one such as https://example.com"
	for typed, want := range map[string]string{
		"htp://x":                  "type https://x/",
		"https//x":                 "type https://x/",
		"https;//x":                "type https://x/",
		"://x":                     "type https://x/",
		"htps:/x/a":                "type https://x/a",
		"https://https://x":        "type https://x/",
		"htp://localhost:81":       "type http://localhost:81/",
		"":                         generic,
		"https://":                 generic,
		"exa mple.com\x1b[2J\nx":   generic,
		"./sitemap.xml":            generic,
		"/srv/www":                 generic,
		"file:///srv/www":          generic,
		"mailto:ann@example.com":   generic,
		"htp://ann:s3cret@x":       generic,
		"ann:s3cret@x":             generic,
		"https://ann:s3cret/a#@x/": generic,
	} {
		got, err := Start(typed)
		if err == nil {
			t.Errorf("Start(%q) = %q; want an error", typed, got)
		} else if text := err.Error(); !strings.HasSuffix(text, want) || strings.Contains(text, "s3cret") || strings.ContainsAny(text, "\n\x1b") {
			t.Errorf("Start(%q): %q; want one line, with no password, that ends in %q", typed, text, want)
		}
	}
}
