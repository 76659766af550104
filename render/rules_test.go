package render

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBuildTreeTakesAnyTokens(t *testing.T) {
	token := rapid.SampledFrom([]string{"", "<p", "<svg", ">", "#a", "#b", "=x", "^", "!", "@f", "~click 1", "~scroll0 2", "~", "?"})
	rapid.Check(t, func(t *rapid.T) {
		frames := map[string]frameContent{"f": {root: buildTree([]string{"<html", "#framed"}, nil)}}
		page := &Page{Root: buildTree(rapid.SliceOf(token).Draw(t, "tokens"), frames)}
		if n := strings.Count(words(page), "framed"); n > 1 {
			t.Fatalf("a frame stands %d times", n)
		}
	})
}

func TestVirtualListIsRestoredWholeAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		view := rapid.IntRange(fewestRows, 12).Draw(t, "rows in view")
		total := rapid.IntRange(view+1, 80).Draw(t, "rows")
		step := rapid.IntRange(1, view).Draw(t, "step")
		wrapped := rapid.Bool().Draw(t, "wrapped")

		row := func(n int) []string { return []string{"<li", fmt.Sprint("#r", n), ">"} }
		tokens, sequence := []string{"<ul"}, 0
		for n := range view {
			tokens = append(tokens, row(n)...)
		}
		lose := func(content ...string) {
			sequence++
			tokens = append(append(append(tokens, fmt.Sprint("~scroll0 ", sequence)), content...), ">")
		}
		// At each step the list drops all of its rows and draws them anew.
		for first := 0; ; first = min(first+step, total-view) {
			var rows []string
			for n := first; n < first+view; n++ {
				if rows = append(rows, row(n)...); !wrapped {
					lose(row(n)...)
				}
			}
			if wrapped {
				lose(append(append([]string{"<div"}, rows...), ">")...)
			}
			if first == total-view {
				break
			}
		}
		if got := words(&Page{Root: buildTree(tokens, nil)}); got != numbered("r", total) {
			t.Fatal(got)
		}
	})
}

func TestValidateNamesTheSetting(t *testing.T) {
	for want, change := range map[string]func(*Options){
		"tabs":              func(o *Options) { o.Tabs = -1 },
		"page_timeout":      func(o *Options) { o.PageTimeout = 30 },
		"open_request_wait": func(o *Options) { o.OpenRequestWait = 0 },
		"viewport":          func(o *Options) { o.Viewport.Height = 0 },
		"locale":            func(o *Options) { o.Locale = "not a tag" },
		"wait_for":          func(o *Options) { o.WaitFor = "div[" },
		"block":             func(o *Options) { o.Block = []string{"*"} },
		"--visible":         func(o *Options) { o.DevTools = true },
		"on this machine":   func(o *Options) { o.Chrome = "ws://browser.test:9222" },
	} {
		opts := DefaultOptions()
		change(&opts)
		if err := opts.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
