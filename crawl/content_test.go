package crawl

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

func TestFieldsFollowTheSitemapThoughThePagesDoNotChange(t *testing.T) {
	t.Parallel()
	s, db := newSite(t, routes{"/": page("home", "/a"), "/a": page("a")}), newDB(t)
	source := quick(s.URL)
	source.Page.Fields = map[string]extract.Mapping{"audience": {}}
	for _, audience := range []string{"bakers", "cooks"} {
		entry := `</loc><lastmod>2024-05-01</lastmod><metadata><audience>` + audience + `</audience></metadata></url>`
		s.set(routes{"/sitemap.xml": respond("text/xml", `<urlset><url><loc>/`+entry+`<url><loc>/a`+entry+`</urlset>`)})
		summary := crawl(t, db, source)
		for _, d := range stored(db) {
			if got := storage.Texts(d.Fields["audience"]); len(got) != 1 || got[0] != audience || summary.Documents != 2 {
				t.Errorf("%s of %d has %q, want %q", d.URL, summary.Documents, got, audience)
			}
		}
	}
	before := len(s.times("/"))
	crawl(t, db, source)
	s.expectRequests(t, map[string]int{"/": before + 1, "/a": 2})
}

// products serves a dozen pages that differ only in their footers and in the sections that more adds.
func products(t *testing.T, text string, more func(n int) string) *site {
	t.Helper()
	pages, links := routes{}, []string{}
	for n := range 12 {
		path := fmt.Sprint("/", n)
		pages[path] = respond("text/html", fmt.Sprintf(`<title>Boot</title><main>%s%s</main><footer>%d</footer>`, text, more(n), n))
		links = append(links, path)
	}
	pages["/"] = page("home", links...)
	return newSite(t, pages)
}

func TestPagesThatDifferInAFieldAreNeitherIdenticalNorLost(t *testing.T) {
	t.Parallel()
	s, db := products(t, "A boot", func(int) string { return "" }), newDB(t)
	source := quick(s.URL)
	if summary := crawl(t, db, source); summary.Documents != 2 {
		t.Errorf("without a field: %+v", summary)
	}
	for _, name := range []string{"size", "price"} {
		source.Page.Fields = map[string]extract.Mapping{name: {Selector: []extract.Selector{{Path: "footer"}}}}
		if summary := crawl(t, db, source); summary.Documents != 13 {
			t.Errorf("with the field %s: %+v", name, summary)
		}
	}
}

func TestTextThatMovesToItemsIsNoLoss(t *testing.T) {
	t.Parallel()
	s, db := products(t, "FAQ", func(n int) string { return fmt.Sprintf("<section>%0100d</section>", n) }), newDB(t)
	source := quick(s.URL)
	crawl(t, db, source)
	section := []extract.Selector{{Path: "section"}}
	source.Page.Scraping = []extract.Scraping{{Parts: extract.Parts{Exclude: section}, Items: []extract.SubItems{{Selector: section}}}}
	if summary := crawl(t, db, source); summary.Updated != 12 {
		t.Errorf("summary %+v", summary)
	}
}

func TestALookAtAPageHasTheMetadataOfTheLastCrawlsSitemap(t *testing.T) {
	s := newSite(t, routes{"/map": dated("/a", "2024-05-01"), "/a": named, "/robots.txt": text("User-agent: *\nDisallow: /b"), "/b": named})
	source, path := quick(s.URL+"/map"), filepath.Join(t.TempDir(), "index.db")
	if in := must(Inspect(t.Context(), path, source, s.URL+"/b", visit.InspectOptions{})); in.Excluded != reasonDisallowed {
		t.Errorf("without an index, the page is excluded as %q", in.Excluded)
	}
	db := must(storage.OpenOrCreate(t.Context(), path))
	defer db.Close()
	crawl(t, db, source)
	if in := must(Inspect(t.Context(), path, source, s.URL+"/a", visit.InspectOptions{})); len(in.Content.Metadata["priority"]) != 1 {
		t.Errorf("the metadata are %v", in.Content.Metadata)
	}
}
