package cluster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/sitemap"
	"github.com/rendex/rendex/crawl/visit"
)

// cannedAttempt makes up a site without any request. Under /SIZE/PAGES/, index.xml leads to that many pages, each with
// SIZE kilobytes of text from a vocabulary of 50,000 words, the same as HTML, headings and links.
func cannedAttempt(_ context.Context, _ *visit.Visitor, job visit.Job) (visit.Attempt, error) {
	const perSitemap, links, vocabulary = 10_000, 20, 50_000
	result := visit.Result{Outcome: visit.Read, Status: http.StatusOK}
	if job.Kind == visit.KindRobots {
		return visit.Attempt{Result: result}, nil
	}
	root, name := path.Split(job.URL)
	parts := strings.Split(root, "/")
	size, pages := must(strconv.Atoi(parts[3])), must(strconv.Atoi(parts[4]))
	n, _ := strconv.Atoi(strings.TrimSuffix(name, ".xml")) // the index has no number
	switch result.Sitemap = strings.HasSuffix(name, ".xml"); {
	case name == "index.xml":
		for first := 0; first < pages; first += perSitemap {
			result.Entries = append(result.Entries, sitemap.Entry{URL: fmt.Sprint(root, first, ".xml"), Sitemap: true})
		}
	case result.Sitemap:
		for i := n; i < min(n+perSitemap, pages); i++ {
			result.Entries = append(result.Entries, sitemap.Entry{URL: fmt.Sprint(root, i)})
		}
	default:
		random := rand.New(rand.NewPCG(uint64(n), 1))
		ranks := rand.NewZipf(random, 1.1, 2, vocabulary)
		words := func(n int) string {
			var text []byte
			for range n {
				for rank := ranks.Uint64() + 1; rank > 0; rank /= 60 {
					text = append(text, "bcdfgklmnprt"[rank%12], "aeiou"[rank/12%5])
				}
				text = append(text, "n "...)
			}
			return string(text[:len(text)-1])
		}
		d := &extract.Document{Title: words(5), Description: words(15), Language: "en", FileType: "html"}
		var text, html strings.Builder
		for text.Len() < size<<10 {
			heading, paragraph := words(3), words(90)
			d.Headings = append(d.Headings, extract.Heading{Level: 2, Text: heading, Offset: text.Len()})
			fmt.Fprintf(&text, "%s\n%s\n", heading, paragraph)
			fmt.Fprintf(&html, "<h2>%s</h2><p>%s</p>", heading, paragraph)
		}
		d.Text, d.HTML = text.String(), html.String()
		for i := range links {
			result.Links = append(result.Links, fmt.Sprint(root, i%pages))
		}
		result.Document = d
	}
	return visit.Attempt{Result: result}, nil
}
