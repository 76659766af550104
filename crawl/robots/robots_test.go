package robots

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jimsmart/grobotstxt"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults that the command line can override.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

func TestAllowed(t *testing.T) {
	for _, c := range []struct {
		lines, path string
		want        bool
	}{
		{"", "/a", true},
		{"User-agent: *|Disallow: /", "/a", false},
		{"User-agent: *|Disallow: /", "/robots.txt", true},
		{"\ufeffUSER-AGENT: *\r|\r|disallow: /a # why\r|", "/a/b", false},
		{"User-agent: *|Disallow: /|User-agent: Rendex/1.0|Disallow:", "/a", true},
		{"User-agent: rendex-images|Disallow: /", "/a", true},
		{"User-agent: *|Disallow: /a|Allow: /a/b", "/a/b", true},
		{"User-agent: *|Disallow: /*?sort=", "/a?sort=1", false},
		{"User-agent: *|Disallow: /$", "/#/route", false},
		{"User-agent: *|Disallow: /*%2F", "/a/b", true},
		{"User-agent: *|Disallow: /*%2F", "/a%2fb", false},
		{"User-agent: *|Disallow: /é f", "/%c3%a9%20f", false},
		{"User-agent: *|Disallow: /%7Eann", "/~ann", false},
		{"User-agent: *|Disallow: /admin", "/%61dmin", false},
		{"User-agent: *|Disallow: /a", "/100%", true},
	} {
		if got := Parse(strings.ReplaceAll(c.lines, "|", "\n"), DefaultOptions()).Allowed("https://a.test" + c.path); got != c.want {
			t.Errorf("%q allows %s: %v", c.lines, c.path, got)
		}
	}
}

func TestAllowedAgreesWithTheReferenceMatcher(t *testing.T) {
	line := rapid.StringMatching(`User-agent: (\*|rendex|other)|(Allow|Disallow): (/[ab/*$]{0,4})?|Crawl-delay: 1|Sitemap: /s|`)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(line, 4, 16).Draw(t, "lines"), "\n")
		url := "https://a.test" + rapid.StringMatching(`/[ab/]{0,4}`).Draw(t, "path")
		if got := Parse(text, DefaultOptions()).Allowed(url); got != grobotstxt.AgentAllowed(text, Agent, url) {
			t.Fatalf("%q allows %s: %v", text, url, got)
		}
	})
}

func TestDelay(t *testing.T) {
	for lines, want := range map[string]time.Duration{
		"User-agent: *|Crawl-delay: 0.5":                                500 * time.Millisecond,
		"User-agent: *|Crawl-delay: 1e30":                               DefaultOptions().MaxDelay,
		"User-agent: *|Crawl-delay: -1|Crawl-delay: NaN":                0,
		"User-agent: *|Crawl-delay: 9|User-agent: rendex|Disallow: /a":  0,
		"User-agent: *|Crawl-delay: 1|User-agent: other|Crawl-delay: 9": time.Second,
		"User-agent: rendex|User-agent: other|Allow: /|CRAWL-DELAY: 2":  2 * time.Second,
	} {
		if got := Parse(strings.ReplaceAll(lines, "|", "\n"), DefaultOptions()).Delay(); got != want {
			t.Errorf("%q: delay %v, want %v", lines, got, want)
		}
	}
}

func TestOptions(t *testing.T) {
	const text = "User-agent: *\nDisallow: /a\nCrawl-delay: 9\n\nUser-agent: acmebot\nDisallow: /b\nSitemap: /s"
	for _, c := range []struct {
		opts    Options
		allowed bool
		delay   time.Duration
	}{
		{Options{Agent: Agent, MaxDelay: time.Second}, false, time.Second},
		{Options{Agent: Agent}, false, 0},
		{Options{Agent: " AcmeBot/2.0", MaxDelay: time.Minute}, true, 0},
		{Options{Agent: Agent, MaxDelay: time.Minute, Ignore: true}, true, 0},
	} {
		rules := Parse(text, c.opts)
		if c.opts.Validate() != nil || rules.Allowed("https://a.test/a") != c.allowed || rules.Delay() != c.delay || len(rules.Sitemaps()) != 1 {
			t.Errorf("%+v: got %+v", c.opts, rules)
		}
	}
	for _, opts := range []Options{{}, {Agent: "(bot)"}, {Agent: Agent, MaxDelay: -1}} {
		if opts.Validate() == nil {
			t.Errorf("%+v is valid", opts)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /*%2F$\nAllow: /é\nCrawl-delay: 1e9\nSitemap: /s", "a%2f")
	f.Fuzz(func(t *testing.T, text, path string) {
		opts := DefaultOptions()
		rules := Parse(text, opts)
		if rules.Delay() < 0 || rules.Delay() > opts.MaxDelay {
			t.Errorf("delay %v", rules.Delay())
		}
		if url := "https://a.test/" + path; rules.Allowed(url) != Parse(text+"\n\nUser-agent: other", opts).Allowed(url) {
			t.Errorf("another agent changes the answer for %q", url)
		}
	})
}

func TestSitemaps(t *testing.T) {
	got := Parse("Sitemap: https://a.test/1.xml\nUser-agent: other\nsitemap: /2.xml\nSitemap:", DefaultOptions()).Sitemaps()
	if want := []string{"https://a.test/1.xml", "/2.xml"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
