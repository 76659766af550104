package storage

import (
	"net/url"
	"slices"
	"strings"

	"github.com/rendex/rendex/storage/analyze"
)

// comparedLinkBytes is how much of a link's text must agree with the page's. A longer one may have been cut.
const comparedLinkBytes = 128

// withoutTeasers returns the headings that are a document's own, and the share of its text that is in teasers. A teaser is
// a section whose heading is a link to another page of the site, as on a blog's archive: it quotes that page.
func (c *Content) withoutTeasers(address string) (headings []string, quoted float32) {
	links := c.linksWithinSite(address)
	teaserLevel, quotedBytes := 0, 0
	for i, heading := range c.Headings {
		if heading.Level <= teaserLevel {
			teaserLevel = 0
		}
		// The page's or the site's name is often a link too.
		if teaserLevel == 0 && heading.Level > 1 && c.isLinked(heading, links) && !strings.Contains(c.Title, heading.Text) {
			teaserLevel = heading.Level
		}
		switch {
		case teaserLevel == 0:
			headings = append(headings, heading.Text)
		case i+1 < len(c.Headings):
			quotedBytes += c.Headings[i+1].Offset - heading.Offset
		default:
			quotedBytes += len(c.Text) - heading.Offset
		}
	}
	return headings, float32(quotedBytes) / float32(max(len(c.Text), 1))
}

// linksWithinSite returns, in order, the texts of a document's links to its own origin.
func (c *Content) linksWithinSite(address string) (texts []string) {
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	root := u.Scheme + "://" + u.Host + "/"
	for _, citation := range c.Citations {
		if strings.HasPrefix(citation.URL, root) && citation.URL != address {
			texts = append(texts, citation.Text)
		}
	}
	slices.Sort(texts)
	return texts
}

// isLinked tells whether one of some sorted link texts is a heading, alone or, as on a card, with the lines after it.
func (c *Content) isLinked(heading Heading, links []string) bool {
	i, _ := slices.BinarySearch(links, heading.Text)
	if i == len(links) || !strings.HasPrefix(links[i], heading.Text) || heading.Offset < 0 || heading.Offset > len(c.Text) {
		return false
	}
	link := analyze.Clip(links[i], comparedLinkBytes)
	return strings.ReplaceAll(analyze.Clip(c.Text[heading.Offset:], len(link)), "\n", " ") == link
}
