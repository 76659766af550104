package extract

import (
	"slices"
	"testing"
)

func TestLinks(t *testing.T) {
	got := HTML(parse(`<a href=a>1</a><a href="a#x">2</a><a href=/docs/page>self</a><a href=no rel="UGC NoFollow">3</a>
		<a href="mailto:a@a.test">4</a><a href="http://[">5</a><a>6</a><map><area href=../b></map>
		<svg><a xlink:href=c /></svg><template><a href=no></a></template><base href=/v2/><base href=/no/>`), pageURL).Links
	if want := []string{"https://a.test/v2/a", "https://a.test/b", "https://a.test/v2/c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnchorsWithinRoutes(t *testing.T) {
	const site = "https://a.test/"
	const guide = `<h2 id=é><a href="#/guide?id=é">Intro</a></h2><h2 id=bare>Unlinked</h2><a href="#/guide#bare"></a>
		<a href="#/guide?id=7"></a><a href="#/other?id=é"></a>`
	guideLinks, guideAnchor := []string{site + "#/guide?id=7", site + "#/other?id=%C3%A9"}, "/guide?id=%C3%A9"

	for _, c := range []struct {
		name, source, visited, url string
		links, anchors             []string
	}{
		{"route", guide, "#/guide", "#/guide", guideLinks, []string{guideAnchor, ""}},
		{"section of a route", guide, "#" + guideAnchor, "#/guide", guideLinks, []string{guideAnchor, ""}},
		{"home", `<h1 id=a><a href="#/?id=a">A</a></h1>`, "", "", nil, []string{"/?id=a"}},
		{"item", `<h1 id=7>Item</h1><a href="#/item?id=8"></a>`, "#/item?id=7", "#/item?id=7", []string{site + "#/item?id=8"}, []string{""}},
	} {
		page := HTML(parse(c.source), site+c.visited)
		var anchors []string
		for _, h := range page.Document.Headings {
			anchors = append(anchors, h.Anchor)
		}
		if page.URL != site+c.url || !slices.Equal(page.Links, c.links) || !slices.Equal(anchors, c.anchors) {
			t.Errorf("%s: URL %s, links %q, anchors %q", c.name, page.URL, page.Links, anchors)
		}
	}
}
