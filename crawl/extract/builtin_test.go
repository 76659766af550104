package extract

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func jsonLD(text string) string { return `<script type="application/ld+json">` + text + `</script>` }

func TestMetaTagsAndJSONLD(t *testing.T) {
	tree := parse(`<meta name=Keywords content="a,  b"><meta property="og:tag dc:tag" content=x><meta property=og:tag content=y>
		<meta http-equiv=Expires content=0><meta name=empty content=" "><meta name=csrf-token content=secret><p><meta itemprop=sku content=7>` +
		jsonLD(`{"broken": `) +
		jsonLD("//<![CDATA[\n"+`{"@type": "Article", "body": "two`+"\n"+`lines", "n": 12345678901234567890, "free": true, "none": null,
			"offers": [{"price": 1.50}, {"price": {"@value": 2}}]} //]]>`) +
		jsonLD(`[{"@graph": [{"author": {"@id": "#me"}}, {"@id": "#me", "@type": "Person", "name": "Ann", "description": "Writes"}]}]`))
	tags := map[string][]string{"keywords": {"a, b"}, "og:tag": {"x", "y"}, "dc:tag": {"x"}, "expires": {"0"}, "sku": {"7"}}
	linked := map[string][]string{
		"jsonld.body": {"two lines"}, "jsonld.n": {"12345678901234567890"}, "jsonld.free": {"true"}, "jsonld.offers.price": {"1.50", "2"},
		"jsonld.author.name": {"Ann"}, "jsonld.name": {"Ann"}, "jsonld.description": {"Writes"},
	}
	if got := (Options{Reading: ReadOptions{IgnoreJSONLD: true}}).read(tree, pageURL, view{}).Document; !reflect.DeepEqual(got.Metadata, tags) || got.Author != "" {
		t.Errorf("got %+v", got)
	}
	got := Options{Reading: ReadOptions{IgnoreMetaTags: true}}.read(tree, pageURL, view{}).Document
	if !reflect.DeepEqual(got.Metadata, linked) || got.Author != "Ann" || got.Description != "" {
		t.Errorf("got %+v", got)
	}
}

func TestMetadataLimits(t *testing.T) {
	many := func(format string, n int) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for source, want := range map[string][3]int{
		many("<meta name=n%d content=v>", maxMetaNames+1):                                 {maxMetaNames, maxMetaNames, maxMetaNames},
		many("<meta name=n content=%03d>", maxMetaValues+1):                               {1, maxMetaValues, 3 * maxMetaValues},
		many("<meta name=n%d content="+strings.Repeat("é", maxMetaValueSize)+">", 40):     {32, 32, maxMetaSize},
		jsonLD(strings.Repeat(`{"v": 1, "a":`, 50) + "1" + strings.Repeat("}", 50)):       {maxJSONLDDepth, maxJSONLDDepth, maxJSONLDDepth},
		jsonLD(strings.Repeat("[", 100_000)) + jsonLD(`{"a": 1}`):                         {1, 1, 1},
		jsonLD(`{"b": "`+strings.Repeat("x", maxJSONLDSize)+`"}`) + jsonLD(`{"a": "xy"}`): {1, 1, 2},
	} {
		var got [3]int
		for _, values := range HTML(parse(source), pageURL).Document.Metadata {
			got = [3]int{got[0] + 1, got[1] + len(values), got[2] + len(strings.Join(values, ""))}
		}
		if got != want {
			t.Errorf("%.60s: got %v names, values and bytes, want %v", source, got, want)
		}
	}
}

func TestAuthorAndDate(t *testing.T) {
	for source, want := range map[string]string{
		`<meta name=author content=Ann><meta property=article:published_time content=2024-03-01T10:00:00.5+02:00>`:                  "Ann 2024-03-01 08:00:00",
		jsonLD(`{"author": [{"name": "Ann"}, {"name": "Bo"}], "datePublished": "soon", "dateModified": "2024-03-02"}`):              "Ann, Bo 2024-03-02 00:00:00",
		`<meta property=article:author content=https://a.test/ann><article><a rel=author href=/bo>Bo</a><time datetime=2024-03-03>`: "Bo 2024-03-03 00:00:00",
		`<p>The fair opens <time datetime=2030-01-01>then</time><meta name=date content=03/04/2024>`:                                " 0001-01-01 00:00:00",
	} {
		d := HTML(parse(source), pageURL).Document
		if got := d.Author + " " + d.Date.Format(time.DateTime); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestImages(t *testing.T) {
	const ornaments = `<nav><img src=menu.jpg>Menu</nav><a href=/shop><img src=advert.jpg></a><h1>Title</h1><img src=/img/siteLogo.png>
		<img src=/icons/a.png><img src=b.png width=32><img src=c.png height=1px><img src=d.png alt="Acme logo"><img src=down.gif>
		<span class=avatar><img src=e.jpg></span><img src="data:image/png,x"><img src=javascript:x>`
	for source, want := range map[string]string{
		ornaments: "",
		ornaments + `<img src=silicon.jpg><img src=data:, data-src=late.jpg><img srcset="s.jpg 1x, l.jpg 2x"><img src=silicon.jpg>`: "silicon.jpg late.jpg s.jpg",
		`<meta property=og:image content=card.png><img src=a.jpg>`:                                                                  "card.png a.jpg",
		`<meta property=og:image content=/logo.png><img src=a.jpg>`:                                                                 "a.jpg",
		`<meta property=og:image content=javascript:x><img src=a.jpg>`:                                                              "a.jpg",
	} {
		d := HTML(parse(source), pageURL).Document
		if got := strings.Join(slices.Insert(d.Images, 0, d.Thumbnail), " "); strings.ReplaceAll(got, "https://a.test/docs/", "") != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestLanguage(t *testing.T) {
	const german = `<p>Die Bibliothek ist an allen Werktagen geöffnet, und wer ein Buch ausleihen möchte, braucht dafür nur einen gültigen Ausweis.`
	for _, c := range []struct{ source, header, want string }{
		{`<html lang=EN_gb>` + german, "fr", "en-GB"},
		{`<html lang="{{lang}}"><meta property=og:locale content=pt_BR>`, "", "pt-BR"},
		{german, "fr, de", "fr"},
		{german, "", "de"},
		{`<p>The library is open on all working days, and you can borrow a book with the card that you were sent.`, "", "en"},
		{`<p>図書館は平日はいつでも開いています。本を借りたいときは、カードを持ってきてください。`, "", "ja"},
		{`<p>Contact us`, "", ""},
		{`<p>0x1f 0x2e 0x3d 0x4c 0x5b 0x6a 0x79 0x88 0x97 0xa6 0xb5 0xc4 0xd3 0xe2 0xf1`, "", ""},
	} {
		page := HTML(parse(c.source), pageURL)
		if page.AddHeader(http.Header{"Content-Language": {c.header}}); page.Document.Language != c.want {
			t.Errorf("%s: got %q, want %q", c.source, page.Document.Language, c.want)
		}
	}
}

func TestBuiltInFieldsIgnoreWhatStandsBesideThePage(t *testing.T) {
	for _, kind := range []string{`["Person", "Organization"]`, `"EducationalOrganization"`, `"Restaurant"`, `"Review"`} {
		d := HTML(parse(`<script type=application/ld+json>[
			{"@type": `+kind+`, "description": "Other", "author": "Other", "datePublished": "2020-01-01"},
			{"@type": "BlogPosting", "headline": "A &amp; B", "description": "Post", "author": "O&#039;Neil", "datePublished": "2024-01-01"}
			]</script><p>Text <img src=/t.png style="width: 1px; height:1px"><img src=/hill.jpg style="width:100%">`), pageURL).Document
		if d.Title != "A & B" || d.Description != "Post" || d.Author != "O'Neil" || d.Date.Year() != 2024 || d.Thumbnail != "https://a.test/hill.jpg" {
			t.Errorf("beside %s: %+v", kind, d)
		}
	}
}

func TestAPostHasADateAndAListOfPostsHasNone(t *testing.T) {
	const (
		post    = `<p>Text<div class=block-post-date><time datetime=2025-01-02>then</time></div>`
		comment = `<div class=comment-date><time datetime=2026-03-04>later</time></div>`
		teaser  = `<article><h2>Title</h2><time datetime=2024-05-06>once</time></article> `
	)
	for source, want := range map[string]int{
		post + comment: 2025, post + post: 1, comment: 1, teaser: 2024, teaser + teaser: 1, strings.ReplaceAll(teaser, "h2", "h1") + teaser: 2024,
	} {
		if date := HTML(parse("<main>"+source), pageURL).Document.Date; date.Year() != want {
			t.Errorf("%s: got %v", source, date)
		}
	}
}

func TestAMissingEndTagMakesNoTitleOfThePage(t *testing.T) {
	for _, tag := range []string{"<title>", "<h1>", "<meta name=author content='"} {
		d := scraped(t, tag+strings.Repeat("wörd ", 1000)+"'>", ScrapingOptions{}).Document
		if size := len(d.Title + d.Author); size > maxTitle || size < maxTitle-5 {
			t.Errorf("%s: got %d bytes", tag, size)
		}
	}
}
