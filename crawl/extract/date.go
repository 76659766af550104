package extract

import (
	"strings"

	"golang.org/x/net/html"
)

// noteDate takes the first time that is marked as the date of publication, or stands in an article or a header.
func (w *walker) noteDate(n *html.Node, at place) {
	if w.date != "" || at.inFrame || at.inListed {
		return
	}
	property, _ := attr(n, "itemprop")
	_, marked := attr(n, "pubdate")
	if marked || property == "datePublished" || at.inByline && w.text.Len() <= minBulk {
		w.date, _ = attr(n, "datetime")
	} else if namesPostDate(n) || namesPostDate(n.Parent) {
		date, _ := attr(n, "datetime")
		w.postDates = append(w.postDates, date)
	}
}

func namesPostDate(n *html.Node) bool {
	if n == nil {
		return false
	}
	class, _ := attr(n, "class")
	return strings.Contains(class, "post-date") || strings.Contains(class, "entry-date") || hasToken(class, "published")
}

// dateInContent returns the date of publication as the content gives it, or "".
func (w *walker) dateInContent() string {
	if w.date == "" && len(w.postDates) == 1 {
		return w.postDates[0]
	}
	return w.date
}

// isListed tells an article that is one of a list, whose date is not the page's: it stands beside another, and has no h1.
func isListed(article *html.Node) bool {
	before, after := article.PrevSibling, article.NextSibling
	for before != nil && before.Type != html.ElementNode {
		before = before.PrevSibling
	}
	for after != nil && after.Type != html.ElementNode {
		after = after.NextSibling
	}
	if (before == nil || before.Data != "article") && (after == nil || after.Data != "article") {
		return false
	}
	for n := range article.Descendants() {
		if n.Type == html.ElementNode && n.Data == "h1" {
			return false
		}
	}
	return true
}
