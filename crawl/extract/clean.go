package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// judge decides which suspects go, once the whole page is known. In doubt they stay.
type judge struct {
	*survey
	page             tally
	headers, footers int
	// credits counts the footers that say what something was made with.
	credits int
}

// siteParts returns the outermost elements that belong to the site, in order.
func (s *survey) siteParts(page tally) []*html.Node {
	j := judge{survey: s, page: page}
	slices.SortFunc(s.suspects, func(a, b suspect) int { return a.first - b.first })
	for i := range s.suspects {
		c := &s.suspects[i]
		if c.kind == kindFooter && c.holds.any(traitCredit) && !c.within.any(traitFooter) {
			j.credits++
		}
		switch {
		case c.inContent() || c.within.any(traitSection|traitHeader|traitFooter):
		case c.kind == kindHeader:
			j.headers++
		case c.kind == kindFooter:
			j.footers++
		}
	}

	var parts []*suspect
	rest, end := page.text-s.headingText, 0
	for i := range s.suspects {
		if c := &s.suspects[i]; c.first > end && j.goes(c) {
			parts, rest, end = append(parts, c), rest-c.text, c.last
		}
	}
	var nodes []*html.Node
	for _, c := range parts {
		if !j.isPurpose(c, rest) {
			nodes = append(nodes, c.node)
		}
	}
	return nodes
}

// outside tells whether the page marks its content, and c is no part of that.
func (j *judge) outside(c *suspect) bool { return j.main > 0 && !c.inContent() }

func (j *judge) beforeTitle(c *suspect) bool { return c.last < j.title.index }

// isBulk tells whether c has most of what the page says, as after a missing end tag.
func (j *judge) isBulk(c *suspect) bool {
	return c.plain() >= minBulk && 2*c.plain() > j.page.text-j.page.linked
}

func (j *judge) goes(c *suspect) bool {
	switch {
	case c.holds.any(traitMain), c.first <= j.title.index && j.title.index <= c.last && !c.own.any(traitConsentTool):
		return false
	case c.kind == kindMark:
		return true
	case c.kind == kindDialog:
		return j.isCookieBanner(c) || j.isSiteDialog(c)
	case c.kind == kindConsent:
		return j.isCookieBanner(c)
	case c.holds.any(traitTab) && c.away == 0, c.holds.any(traitTabPanel) && !j.outside(c):
		return false
	case c.kind == kindFooter:
		return j.isSiteFooter(c)
	case j.isBulk(c) && (!j.outside(c) || !c.mostlyLinks()):
		return false
	}

	switch c.kind {
	case kindHeader:
		return j.isSiteHeader(c)
	case kindSidebar:
		return j.isSiteSidebar(c)
	case kindNavigation, kindTrail:
		return j.isNavigation(c)
	case kindContents:
		// A list of the page's own sections only repeats its headings. One of other pages is a chapter's content.
		return c.mostlyLinks() && (c.away == 0 || j.outside(c) || c.own.any(traitLandmark) && j.beforeTitle(c))
	case kindMenu:
		return j.isSiteMenu(c)
	case kindSearch:
		// Some frameworks put a form around the whole page.
		return c.text <= maxLabel && c.plain() <= maxCaption && c.away == 0 && c.prose == 0 && !c.holds.any(traitHeading)
	case kindReply:
		// A list or an article within it holds the comments themselves.
		return c.holds.any(traitTextArea) && c.text < minBulk && c.headings <= 1 && !c.inner.any(traitArticle|traitSection)
	case kindLinkBar:
		// A minor heading may be that of a later section, such as the comments.
		leads := j.beforeTitle(c) && (c.proseBefore == 0 || c.proseBefore <= maxLabel && (j.title.level <= 2 || j.outside(c)))
		return !c.holds.any(traitHeading) && (leads || c.within.any(traitHeader) && j.outside(c))
	case kindTool:
		return c.linked == c.text && c.text <= maxCaption && c.away != 1 && !c.holds.any(traitCode|traitHeading) &&
			!strings.ContainsAny(rawText(c.node), "?0123456789")
	}
	return false
}

func (j *judge) isSiteMenu(c *suspect) bool {
	switch {
	case c.links < 2 || !c.mostlyLinks():
		return false
	case j.beforeTitle(c):
		// Without an h1, the title may be only the heading of a later section.
		return j.outside(c) || j.title.level == 1 || !c.holds.any(traitHeading)
	case j.outside(c):
		return c.away > 1 || c.plain() == 0
	}
	return j.title.index == 0 && c.textBefore == 0
}

func (j *judge) isNavigation(c *suspect) bool {
	switch {
	case c.own.any(traitLandmark):
		return j.outside(c) || c.prose <= maxLabel || c.mostlyLinks()
	case c.links == 0 || c.holds.any(traitListing):
		return false
	case j.outside(c) || j.beforeTitle(c):
		return c.mostlyLinks() || c.prose <= maxCaption && c.plain() <= maxLabel
	case c.holds.any(traitHeading):
		// It may be a section about navigation.
		return false
	case c.kind == kindNavigation && c.away == 0 && c.plain() > 0:
		// It may be an accordion.
		return false
	case c.inner.any(traitNavigation) && c.plain() > 0 && 4*c.text > 3*j.page.text:
		// It may wrap the menu and the content.
		return false
	}
	return c.prose <= maxCaption && (c.mostlyLinks() || c.kind == kindTrail && c.plain() <= maxLabel)
}

func (j *judge) isSiteHeader(c *suspect) bool {
	switch {
	case c.prose > maxLabel || c.holds.any(traitArticle) || c.holds.any(traitHeadline) && c.plain() > maxMotto:
		return false
	case c.inContent():
		return !c.within.any(traitArticle) && j.beforeTitle(c) && c.holds.all(traitNavigation|traitHome) && c.plain() <= maxCaption
	case c.own.any(traitLandmark):
		return true
	case c.within.any(traitSection):
		return c.holds.any(traitNavigation) && j.beforeTitle(c)
	case j.main > 0:
		return j.beforeTitle(c) || c.holds.any(traitNavigation) || c.isLinkList() || j.headers == 1 && c.first < j.main
	case j.title.index > 0 && !j.beforeTitle(c), c.proseBefore > maxLabel, c.holds.any(traitNamedTitle) && !c.holds.any(traitNavigation):
		return false
	case c.holds.any(traitNavigation) || c.isLinkList():
		return true
	case j.headers > 1:
		// They are those of cards.
		return false
	case c.holds.any(traitHeading):
		return c.links > 0 && c.holds.any(traitHome|traitLogo)
	}
	return c.links > 0 || j.framesPage(c)
}

// framesPage tells whether a header or footer without links has a page of a site beside it, and not a letter or a table.
func (j *judge) framesPage(c *suspect) bool {
	return c.node.Data != "td" && (j.title.index > 0 || j.page.away > 0)
}

func (j *judge) isSiteFooter(c *suspect) bool {
	endsPage := j.page.text-c.textBefore-c.text <= maxLabel
	// A site links to its generator once, at the end. Each card of a portfolio may say what it was built with.
	signed := c.holds.any(traitCopyright) || c.holds.any(traitCredit) && c.away > 0 && j.credits == 1 && endsPage
	switch {
	case c.holds.any(traitNote|traitArticle) || j.isBulk(c) && j.main == 0 && !signed:
		return false
	case c.inContent():
		return (c.own.any(traitLandmark) || c.isLinkList()) && signed && !c.within.any(traitArticle)
	case c.own.any(traitLandmark):
		return true
	case c.within.any(traitSection):
		return signed && endsPage
	case signed || c.isLinkList():
		return true
	case j.footers > 1:
		// They may be those of cards.
		return j.main > 0 && (c.away > 1 || c.textBefore+c.text == j.page.text)
	}
	return j.main > 0 || (c.links > 0 || j.framesPage(c)) && j.page.text-c.text <= 2*c.textBefore
}

func (j *judge) isSiteSidebar(c *suspect) bool {
	switch {
	case c.own.any(traitNote) || c.within.any(traitArticle):
		return false
	case j.outside(c):
		// One with few links may hold the page's facts, such as a product's or a job's.
		return c.own.any(traitAside) && (c.away >= minLinks || c.away > 0 && c.plain() <= maxCaption) || c.mostlyLinks()
	case c.inContent():
		return c.mostlyLinks() && (j.beforeTitle(c) || c.holds.any(traitNavigation) && c.prose <= maxCaption)
	}
	return c.isLinkList() || c.mostlyLinks() && j.beforeTitle(c)
}

// isSiteDialog tells a dialog that searches the site or lists its keyboard shortcuts, and says little else.
func (j *judge) isSiteDialog(c *suspect) bool {
	return c.holds.any(traitSearch|traitHelpKey) && !c.inContent() && c.text <= maxLabel
}

func (j *judge) isCookieBanner(c *suspect) bool {
	switch {
	case c.holds.any(traitCode) && !j.outside(c):
		return false
	case c.own.any(traitConsentTool):
		return !c.inContent() && (c.holds.any(traitAccept) || c.hasButton() || !c.holds.any(traitHeading))
	case c.own.all(traitNamesCookie|traitDialog) && c.hasButton() && !c.inContent():
		// This holds in any language.
		return true
	case c.cookies == 0:
		return false
	case c.kind == kindDialog:
		// Terms of use may mention cookies among much else.
		return c.holds.any(traitAccept) && 2*c.cookies >= c.headings
	case c.holds.any(traitAccept):
		// A section of the content may be the policy, with its own buttons.
		return c.own.any(traitBanner|traitDialog) || j.outside(c) || !j.isBulk(c) && (!c.inContent() || !c.holds.any(traitHeading))
	}
	return !j.isBulk(c) && (j.outside(c) || c.own.any(traitBanner) && !c.inContent() && !c.holds.any(traitHeading))
}

// isPurpose tells whether a list of links or a notice is what the page is there for. The page has rest bytes of other text.
func (j *judge) isPurpose(c *suspect, rest int) bool {
	afterTitle := c.first > j.title.index && (j.title.index > 0 || c.inContent())
	switch {
	case c.kind == kindConsent:
		return afterTitle && rest <= 0 && !c.hasButton() && !j.outside(c)
	case c.kind != kindNavigation && c.kind != kindSidebar && c.kind != kindContents, !afterTitle, j.outside(c), c.away < 2, rest > maxLabel:
		return false
	case rest <= 0:
		return true
	case c.inContent():
		return c.away >= 5 && c.text > rest
	}
	return c.away >= 10 && c.text > 4*rest
}
