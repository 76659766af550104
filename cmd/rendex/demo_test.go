package main

import (
	"strings"
	"testing"
)

func TestTheDemoLeavesNothingBehind(t *testing.T) {
	u := newUser(t)
	o := u.succeed("demo")
	expectText(t, o.stderr, "Indexed 6 pages", "6 rendered in Chrome", "1 login", "Searching for", "Next: rendex crawl",
		"To open the console: rendex demo --serve\n")
	expectText(t, o.stdout, "Keeping a starter")
	if strings.Contains(o.stderr, "note:") {
		t.Errorf("the demo has something to warn of: %s", o.stderr)
	}
	expectEmpty(t, u.folder)
	expectEmpty(t, u.temp)
}

func TestTheDemoServesItsConsole(t *testing.T) {
	u, _ := newOperator(t)
	s := u.startServer("demo", "--serve")
	expectText(t, s.get("api/search?q=caraway", ""), "/members")
	s.stop()
	expectEmpty(t, u.folder)
	expectEmpty(t, u.temp)
}

func TestTheDemoKeepsANamedIndex(t *testing.T) {
	u := newUser(t)
	expectText(t, u.succeed("demo", "--db", "demo.db").stderr, "rendex search WORDS --db demo.db", "rendex serve --db demo.db")
	expectText(t, u.succeed("search", "autolyse", "--db", "demo.db").stdout, "/#/glossary")
	expectText(t, u.succeed("search", "caraway", "--db", "demo.db").stdout, "/members")
}

func TestTheDemoOfAnotherSite(t *testing.T) {
	u, site := newUser(t), serve(t, recipes())
	expectText(t, u.succeed("demo", site.URL).stdout, site.URL)
	if pages := u.export(); len(pages) != len(recipes()) {
		t.Errorf("the usual index holds %v", pages)
	}
}
