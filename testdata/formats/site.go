package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
)

// bakery is the site. Once it has changed, the oven has another text, and it lists a page that never answers.
type bakery struct {
	changed atomic.Bool
	stalled func()
}

func (b *bakery) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	oven, listed := "Bake the loaf with steam.", "starter oven oven/copy faq prices.pdf moved gone draft"
	if b.changed.Load() {
		oven, listed = "Bake the loaf under a lid.", listed+" cellar"
	}
	page := func(title, body string) {
		fmt.Fprintf(w, `<!doctype html><html lang=en><title>%s</title>%s`, title, body)
	}
	switch r.URL.Path {
	case "/sitemap.xml":
		fmt.Fprint(w, `<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
		for name := range strings.FieldsSeq(listed) {
			fmt.Fprintf(w, `<url><loc>http://%s/%s</loc><priority>0.5</priority></url>`, r.Host, name)
		}
		fmt.Fprint(w, `</urlset>`)
	case "/starter":
		page("Starter", `<meta name=description content="Keeping one"><meta name=author content="The bakery">
			<meta property="article:published_time" content="2024-05-01"><meta property="og:image" content="/jar.png">
			<h1 id=feed>Feeding</h1><p>Feed the starter with <b class=flour>rye</b> flour, at <i class=price>2.50</i> a bag.
			Then heat <a href=/oven>the oven</a>.<dl><dt id=levain>Levain<dd>A part of the starter.</dl>`)
	case "/oven", "/oven/copy":
		page("Oven", `<p>`+oven+` Dust it with <b class=flour>wheat</b> flour.`)
	case "/faq":
		page("Questions", `<section id=crust><h2>Crust</h2><p>Let it cool.</section><section id=crumb><h2>Crumb</h2><p>Add water.</section>`)
	case "/unlisted", "/draft":
		page(r.URL.Path[1:], `<p>Notes on proving.`)
	case "/prices.pdf":
		writePDF(w, "A baguette costs three coins.")
	case "/moved":
		http.Redirect(w, r, "/starter", http.StatusMovedPermanently)
	case "/cellar":
		b.stalled()
		<-r.Context().Done()
	default:
		http.NotFound(w, r)
	}
}

func writePDF(w io.Writer, line string) {
	drawing := "BT /F1 12 Tf 72 720 Td (" + line + ") Tj ET"
	file, table := "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
	for i, object := range []string{
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Kids[3 0 R]/Count 1>>",
		"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
		fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(drawing), drawing),
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
	} {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(w, "%s%strailer\n<</Size 6/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", file, table, len(file))
}
