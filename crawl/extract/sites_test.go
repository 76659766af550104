package extract

import (
	_ "embed"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

//go:embed testdata/sites.html
var sites string

// markedWith returns the elements that have any of some attributes.
func markedWith(root *html.Node, keys string) map[*html.Node]bool {
	marked := map[*html.Node]bool{}
	for n := range root.Descendants() {
		for _, a := range n.Attr {
			if hasToken(keys, a.Key) {
				marked[n] = true
			}
		}
	}
	return marked
}

func TestCleaningOfCommonKindsOfPage(t *testing.T) {
	for _, page := range strings.Split(sites, "<!-- page: ")[1:] {
		name, source, _ := strings.Cut(page, " -->")
		root := parse(source)
		text := func(without string, clean bool) string {
			return plain.OneLine(DefaultOptions().read(root, pageURL, view{excluded: markedWith(root, without), clean: clean}).Document.Text)
		}
		if got, want := text("either", true), text("either site", false); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}
