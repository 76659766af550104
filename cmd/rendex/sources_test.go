package main

import (
	"fmt"
	"os"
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
