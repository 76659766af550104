package visit

import (
	"regexp"
	"strings"
	"testing"
)

func TestWholePagesAreNotTakenForCutOff(t *testing.T) {
	for _, markup := range []string{
		"",
		"<div><p>A fragment, left open",
		"<!doctype html><html lang=en><title>Minified</title><div><ul><li>a<li>b</ul></div><p>Last words",
		"<html><head></head><body><div>A template with no end</div>\n",
		"<HTML><HEAD></HEAD><BODY><DIV>Sloppy</BODY>",
		"<html><head></head><body><div>Cached</div></body></html><!--" + strings.Repeat("x", 2*endSize) + "-->",
		"<html><title>Scripted</title><script>write('<div>')</script><p>1 < 2",
	} {
		if isCutOff([]byte(markup)) {
			t.Errorf("%.80q is taken for cut off", markup)
		}
	}
}

func TestAPageIsSeenToBeCutOffUnlessItCouldEndThere(t *testing.T) {
	const start = "<!doctype html><html lang=en><title>"
	atEndTag := regexp.MustCompile(`</\w+> ?$`)
	for _, rest := range []string{
		`A</title></head><body><h1>Title</h1><p>Words <a href="/b">and a link</a>.<script>w("</body>")</script></body>`,
		`A</title><div><p>Minified<!-- remark --><ul><li>a</ul><img src=a.png></div>`,
	} {
		for size := range len(rest) {
			cut := rest[:size]
			betweenBlocks := atEndTag.MatchString(cut) && !strings.Contains(cut, "<div>")
			if afterTitle := cut == "A</title><" || cut == "A</title></"; !betweenBlocks && !afterTitle && !isCutOff([]byte(start+cut)) {
				t.Errorf("%q is taken for whole", cut)
			}
		}
	}
}
