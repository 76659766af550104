package main

import (
	"os"
	"regexp"
	"testing"
)

func TestUsageErrorsCreateNothing(t *testing.T) {
	const url = "localhost:1"
	for want, args := range map[string][]string{
		"type http://localhost:1":    {"crawl", "htp://" + url},
		"give a URL":                 {"crawl"},
		"with its unit":              {"crawl", url, "--wait", "5"},
		"use auto, always or never":  {"crawl", url, "--render", "yes"},
		"add --visible":              {"crawl", url, "--devtools"},
		"`rendex crawl --help`":      {"crawl", url, "--fast"},
		"no source is named":         {"crawl", "--source", "docs"},
		"there is no file site.yaml": {"crawl", url, "--config", "site.yaml"},
		"did you mean crawl":         {"crwal"},
		"add some words":             {"search"},
		"--limit is 0":               {"search", "tea", "--limit", "0"},
		"`rendex export --help`":     {"export", "extra"},
		"type one such as":           {"demo", "./folder"},
		"did you mean search":        {"query", "tea", "--json"},
		"did you mean list":          {"cookies", "lst"},
		"`rendex crawl URL`":         {"index", url},
		"did you mean --delay?":      {"crawl", url, "--dealy", "1s"},
		"did you mean --username?":   {"crawl", url, "--user", "ann"},
		"write --delay, with two":    {"crawl", url, "-delay=1s"},
		"write --header, with two":   {"crawl", url, "-header", "A: b"},
		"search -- hours -holiday":   {"search", "tea", "-hot"},
		"nothing to search for":      {"search", " "},
		"give a whole number":        {"search", "tea", "--limit", "ten"},
		"such as 90m":                {"token", "--expires", "7d"},
		`"b" is a second`:            {"render", url, "b"},
		"serve takes only flags":     {"serve", url},
		"write > pages.csv":          {"export", "pages.csv"},
		"--source is empty":          {"index", "empty", "--source", ""},
		"there is no file a.json":    {"import", "a.json"},
	} {
		u := newUser(t)
		expectRefusal(t, u.run(args...), exitUsage, want)
		expectEmpty(t, u.folder)
	}
}

func TestMistakesInTheFileCreateNothing(t *testing.T) {
	for text, want := range map[string]string{
		"\ndealy: 1s":     `rendex.yaml:2: unknown key "dealy": did you mean delay?`,
		"wait: 5":         "rendex.yaml:1: wait is",
		"ca_file: no.pem": "no.pem",
	} {
		u := newUser(t)
		u.write("rendex.yaml", text)
		expectRefusal(t, u.run("crawl", "localhost:1"), exitUsage, want)
		expectRefusal(t, u.run("export", "--config", os.DevNull), exitFailed, "no index yet")
	}
}

func TestFailuresGetOneLine(t *testing.T) {
	u, site, dead := newUser(t), serve(t, app("")), serve(t, recipes())
	dead.Close()
	u.env = append(u.env, "RENDEX_RETRIES=0")
	u.write("notes.txt", "These are somebody's notes, and not an index of any kind.")

	expectRefusal(t, u.run("search", "tea"), exitFailed, "no index yet", "rendex crawl")
	expectRefusal(t, u.run("crawl", dead.URL), exitFailed, "connection refused", "server is running")
	expectRefusal(t, u.run("crawl", site.URL, "--chrome", "/no/such/chrome"), exitFailed, "no Chrome at", "correct")
	expectRefusal(t, u.run("crawl", site.URL, "--db", "absent/x.db"), exitFailed, "does not exist", "--db")
	expectRefusal(t, u.run("crawl", site.URL, "--db", "notes.txt/x.db"), exitFailed, "writable", "--db")
	expectRefusal(t, u.run("crawl", site.URL, "--db", "notes.txt"), exitFailed, "not a Rendex index")
	expectRefusal(t, u.run("export", "--source", "absent"), exitUsage, "no such source")
}

func TestVersion(t *testing.T) {
	u := newUser(t)
	command, flag := u.succeed("version").stdout, u.succeed("--version").stdout
	if command != flag || !regexp.MustCompile(`^rendex \S+ go.*\n$`).MatchString(command) {
		t.Errorf("got %q and %q", command, flag)
	}
}

func TestADoubtfulValueIsNamed(t *testing.T) {
	u := newUser(t)
	u.write("rendex.yaml", "exclude: {contains: “/drafts/”}")
	expectText(t, u.run("export").stderr, "warning: rendex.yaml:1: contains is in typographic quotes")
}
