package extract

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/dates"
	"github.com/rendex/rendex/crawl/scope"
)

const (
	// maxAuthors is how many names the author field lists.
	maxAuthors = 10
	// maxTitle is the length in bytes to which a title, a heading and the authors are cut, as each search result carries
	// them. After a missing end tag they would hold the whole page.
	maxTitle = 1000
)

// describe fills the built-in fields that meta tags and JSON-LD give, or failing those the content.
func (d *Document) describe(said *statements, w *walker, base *scope.Base) {
	d.FileType = "html"
	d.Title = cmp.Or(d.Title, said.first("og:title", "twitter:title", "dc.title"), html.UnescapeString(said.first("jsonld.headline")))
	if d.Title == "" && len(d.Headings) > 0 {
		d.Title = d.Headings[0].Text
	}
	d.Description = said.first("description", "og:description", "twitter:description", "dc.description", "dcterms.description")
	d.Description = cmp.Or(d.Description, html.UnescapeString(said.first("jsonld.description")))
	d.Author = cmp.Or(authorsOf(said), w.author)

	published := said.under("article:published_time", "jsonld.datePublished", "datepublished", "date", "dc.date", "dc.date.issued",
		"dcterms.date", "dcterms.issued", "dcterms.created", "citation_publication_date", "pubdate")
	modified := said.under("article:modified_time", "jsonld.dateModified", "datemodified", "og:updated_time", "dcterms.modified", "last-modified")
	for _, value := range slices.Concat(published, []string{w.dateInContent()}, modified) {
		if date, ok := (dates.Reader{}).Read(value); ok {
			d.Date = date.UTC().Truncate(time.Second)
			break
		}
	}

	var images []string
	for _, source := range said.under("og:image", "og:image:secure_url", "og:image:url", "twitter:image") {
		if url, err := base.WithAnchors(false).Resolve(source); err == nil && !isOrnamentFile(url) {
			images = addImage(images, withoutOwnTokens(url, w.url))
		}
	}
	for _, url := range w.images {
		images = addImage(images, url)
	}
	if len(images) > 0 {
		d.Thumbnail = images[0]
	}
	if len(images) > 1 {
		d.Images = images[1:]
	}
}

// authorsOf returns the names under the first kind of metadata that has any. A link to a profile is no name.
func authorsOf(said *statements) string {
	for _, name := range [...]string{"author", "jsonld.author.name", "jsonld.author", "article:author", "dc.creator", "dcterms.creator", "citation_author"} {
		authors := slices.DeleteFunc(said.under(name), func(author string) bool { return strings.Contains(author, "://") })
		if len(authors) > 0 {
			// Publishing systems often escape JSON-LD as if it were HTML.
			return html.UnescapeString(strings.Join(authors[:min(len(authors), maxAuthors)], ", "))
		}
	}
	return ""
}
