package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestFirstDryRunLeavesNoIndex(t *testing.T) {
	u, site := newUser(t), serve(t, recipes())
	expectText(t, u.succeed("crawl", site.URL, "--dry-run").stdout, "add\t"+site.URL+"/tea")
	if files, _ := os.ReadDir(u.folder); len(files) != 0 {
		t.Errorf("left %v", files)
	}
}

func TestConfiguredSourcesAreNamedInTheLogAndCanBeNarrowed(t *testing.T) {
	u, site := newUser(t), serve(t, recipes())
	u.write("pages.txt", site.URL+"/tea")
	u.write("rendex.yaml", fmt.Sprintf("sources: [{name: one, urls: '%s'}, {name: two, url_list_file: pages.txt}]", site.URL))
	u.succeed("crawl")
	expectText(t, u.succeed("log").stdout, "/tea\t\tone\n", "/tea\t\ttwo\n")

	u.write("rendex.yaml", "sources: [{name: one, url_list_file: pages.txt}]")
	u.succeed("crawl")
	if left := u.export("--source", "one"); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}

func TestASourceOfTheCommandLineIsNotCrawledWithoutItsURL(t *testing.T) {
	u, site := newUser(t), serve(t, recipes())
	u.succeed("crawl", site.URL)
	expectRefusal(t, u.run("crawl"), exitUsage, "`rendex crawl "+site.URL+"/`")
	u.succeed("crawl", site.URL, "--source", "mine")
	expectRefusal(t, u.run("crawl", "--source", "mine"), exitUsage, "`rendex crawl "+site.URL+"/ --source mine`")
	expectRefusal(t, u.run("crawl", "--source", "typo"), exitUsage, "no source is named")
}

func TestATrialOfAFewPagesRemovesNone(t *testing.T) {
	u, site := newUser(t), serve(t, recipes())
	if said := u.succeed("crawl", site.URL, "--max-pages", "1").stderr; strings.Count(said, "max_pages") != 1 || len(u.export()) != 1 {
		t.Errorf("the first crawl said %q", said)
	}
	u.succeed("crawl", site.URL)
	expectText(t, u.succeed("crawl", site.URL, "--max-pages", "1").stderr, "Of the 3 pages that it had before: 0 updated, 0 removed.")
}

func TestFindingNothingIsExplained(t *testing.T) {
	u, site := newUser(t), serve(t, recipes())
	u.succeed("crawl", site.URL)
	expectText(t, u.succeed("log", "--outcome", "failed").stderr, "The log has no failed URLs.")
	expectText(t, u.succeed("log", "https://"+hostOf(site)+"/tea/").stdout, "one has met this spelling", site.URL+"/tea is in the index")
	expectText(t, u.succeed("search", "xylophone").stderr, `No page matches "xylophone"`)
	u.succeed("index", "empty")
	expectText(t, u.succeed("search", "tea").stderr, "no pages to search")
}

func TestASourceMadeByATypoCanBeRemoved(t *testing.T) {
	u, site, nothing := newUser(t), serve(t, recipes()), serve(t, staticSite{})
	u.succeed("crawl", site.URL)
	expectRefusal(t, u.run("crawl", nothing.URL), exitFailed, "404")
	expectText(t, u.succeed("index", "empty", "--source", hostOf(nothing)).stderr, "Removed the source")
	expectText(t, u.succeed("index", "empty").stderr, "Removed 3 pages")
}
