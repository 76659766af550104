package extract

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

// Sizes of text, in bytes.
const (
	// maxCaption is the most that a button says.
	maxCaption = 40
	// maxMotto is the most that a site's name and motto say.
	maxMotto = 60
	// maxLabel is the most that a menu says beside its links, or a header in sentences.
	maxLabel = 250
	// minBulk is the least that can be a page's content in the wrong element.
	minBulk = 500
)

// minLinks is how many links make a menu of an element that is not called one.
const minLinks = 3

// suspect is an element that may belong to the site rather than the page.
type suspect struct {
	tally
	node *html.Node
	kind kind
	// own are the element's traits, within its ancestors' and inner its descendants'.
	own, within, inner trait
	// first and last are the indexes of the element and of its last descendant.
	first, last             int
	textBefore, proseBefore int
}

func (c *suspect) inContent() bool   { return c.within.any(traitMain | traitArticle | traitFrame) }
func (c *suspect) plain() int        { return c.text - c.linked }
func (c *suspect) mostlyLinks() bool { return c.links > 0 && c.linked >= c.plain() }
func (c *suspect) isLinkList() bool  { return c.links >= minLinks && c.mostlyLinks() }
func (c *suspect) hasButton() bool   { return c.links > c.away }

// isPager tells a block of steps through a series from a list that ends with one.
func (c *suspect) isPager() bool {
	const shortStep = 6 // bytes, as in 12 or Older
	if c.holds.all(traitSaysNext|traitSaysPrevious) && c.linked <= len("« Previous Next »")+len("12")*c.links {
		return c.mostlyLinks() && !c.holds.any(traitHeading)
	}
	return c.holds.any(traitNext|traitPrevious) && c.links > 1 && c.mostlyLinks() && c.text <= maxLabel && !c.holds.any(traitHeading) &&
		(c.links <= minLinks || c.holds.all(traitNext|traitPrevious) || c.holds.any(traitUp) || c.linked <= shortStep*c.links)
}

var skipLink = regexp.MustCompile(`(?i)^(?:(?:skip|jump|go) to (?:the )?(?:main|content|navigation|search|footer|menu|page content|primary)|skip nav|` +
	`zum (?:haupt)?inhalt|aller au contenu|saltar al contenido)`)

// kindByShape recognises the parts of a site that have no telling name.
func (c *suspect) kindByShape() kind {
	if c.own.any(traitPopup) && c.holds.any(traitSearch|traitHelpKey) {
		return kindDialog
	}
	switch c.node.Data {
	case "form":
		if c.holds.any(traitSearch) {
			return kindSearch
		}
	case "a":
		if c.links != 1 || c.away > 0 || c.text > maxCaption || c.last-c.first > 8 {
			break
		}
		text := plain.OneLine(rawText(c.node))
		class, _ := attr(c.node, "class")
		if isPermalinkMark(text) || strings.Contains(class, "skip") || c.proseBefore <= maxLabel && skipLink.MatchString(text) {
			return kindMark
		}
	case "span":
		if c.isSectionTool() {
			return kindMark
		}
	case "div", "ul", "table", "td", "p":
		switch {
		case c.isPager():
			return kindTrail
		case c.away >= minLinks && c.linked >= 4*c.plain() && !c.inContent() && !c.within.any(traitSection):
			return kindLinkBar
		}
	}
	return kindNone
}

// isSectionTool tells links in square brackets that end or follow a heading, as [edit] does in a wiki.
func (c *suspect) isSectionTool() bool {
	before := c.node.PrevSibling
	if c.away == 0 || c.text > maxCaption || c.plain() > c.links+1 || before == nil || c.node.NextSibling != nil {
		return false
	}
	if _, sibling := byTag(before.Data); !(c.within | sibling).any(traitHeading) {
		return false
	}
	text := plain.OneLine(rawText(c.node))
	return strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") && !strings.ContainsAny(text, "0123456789")
}

func isPermalinkMark(text string) bool {
	return strings.EqualFold(text, "permalink") || !strings.ContainsFunc(text, func(r rune) bool {
		// The private use area holds the glyphs of icon fonts.
		return !strings.ContainsRune("¶#§🔗⚓\ufe0e\ufe0f", r) && !unicode.Is(unicode.Co, r)
	})
}
