package configs

import (
	"fmt"
	"strings"
	"testing"
)

// Each source is told by its number of retries.
const threeSources = `
retries: 0
sources:
  - {name: site, urls: [a.example, b.example], retries: 1}
  - {name: docs, urls: a.example/docs/, retries: 2}
  - {urls: c.example/blog/, retries: 3}`

func TestSelect(t *testing.T) {
	config, err := load(t, threeSources)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ urls, name, want string }{
		{"", "", "site 1 2; docs 2 1; c.example 3 1"},
		{"", "docs", "docs 2 1"},
		{"https://A.example/docs/", "", "docs 2 1"},
		{"b.example a.example b.example", "", "site 1 2"},
		// Any other list of URLs is kept apart from the configured source.
		{"a.example", "", "https://a.example/ 1 1 like site"},
		{"a.example/docs/page", "", "https://a.example/docs/page 2 1 like docs"},
		{"c.example/shop/", "", "https://c.example/shop/ 0 1"},
		{"d.example", "docs", "https://d.example/ 2 1 like docs"},
		{"a.example/docs/", "copy", "copy 2 1 like docs"},
		{"d.example e.example d.example/x", "", "d.example 0 2; e.example 0 1"},
		{"d.example e.example", "both", "both 0 2"},
		{"a.example.org a.example/docs/", "", "a.example.org 0 1; docs 2 1"},
		{"d.example a.example", "both", "cannot be one source"},
		{"", "doc", `use one of "site", "docs", "c.example"`},
	} {
		selections, err := config.Select(strings.Fields(c.urls), c.name)
		var got []string
		for _, s := range selections {
			got = append(got, strings.TrimSuffix(fmt.Sprintf("%s %d %d like %s", s.Name, s.Retries, len(s.URLs), s.Lender), " like "))
		}
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && strings.Join(got, "; ") != c.want {
			t.Errorf("%q as %q: got %q, %v; want %q", c.urls, c.name, got, err, c.want)
		}
	}
}

func TestSourceFor(t *testing.T) {
	config, err := load(t, threeSources)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ url, name, want string }{
		{"a.example/docs/x", "", "docs 2 [https://a.example/docs/x]"},
		{"b.example", "", "site 1 [https://b.example/]"},
		{"b.example", "docs", "docs 2 [https://b.example/]"},
		{"d.example", "", "d.example 0 [https://d.example/]"},
	} {
		source, err := config.SourceFor(c.url, c.name)
		expect(t, "the error", err, nil)
		expect(t, c.url, fmt.Sprintf("%s %d %s", source.Name, source.Retries, source.URLs), c.want)
	}
	if _, err := config.SourceFor("a.example", "absent"); err == nil {
		t.Error("a source that is not configured was accepted")
	}
}
