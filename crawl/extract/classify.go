package extract

import (
	"strings"

	"golang.org/x/net/html"
)

// kind is the part of a site that an element seems to be. Of two kinds that its names suggest, the later one wins.
type kind uint8

const (
	kindNone kind = iota
	// kindLinkBar has no name, but is all links.
	kindLinkBar
	kindDialog
	// kindMenu may as well be a restaurant's.
	kindMenu
	kindSidebar
	kindHeader
	kindFooter
	kindNavigation
	kindContents
	// kindSearch is a form with a search field.
	kindSearch
	// kindReply is a form for writing a comment.
	kindReply
	// kindTrail is a breadcrumb trail or a pager.
	kindTrail
	// kindTool is a button or two for copying, editing or sharing.
	kindTool
	// kindMark is a skip link, a permalink mark or a heading's link for editing.
	kindMark
	kindConsent
)

// trait is a set of facts about an element. They are handed up to its ancestors and down to its descendants.
type trait uint64

const (
	traitMain trait = 1 << iota
	traitArticle
	// traitSection is an element whose header and footer are its own.
	traitSection
	traitHeader
	traitFooter
	traitNavigation
	// traitAside is a nav, aside or footer element, whose headings do not name the page.
	traitAside
	traitHeading
	// traitHeadline is an h1 that is not the site's name.
	traitHeadline
	// traitNamedTitle does the work of a heading without being one, and traitPageTitle that of the first.
	traitNamedTitle
	traitPageTitle
	traitLogo
	traitParagraph
	// traitCode is any code, and traitListing a block of it.
	traitCode
	traitListing
	traitNote
	// traitHelpKey is the key ?, by which a site lists its keyboard shortcuts.
	traitHelpKey
	// traitSearch is a field for searching.
	traitSearch
	traitTextArea
	traitTab
	traitTabPanel
	traitControl
	// traitAway is a link to another page. traitHome is one to a page above, and is noted only in headers and headings.
	traitAway
	traitHome
	traitNext
	traitPrevious
	traitUp
	// traitSaysNext and traitSaysPrevious are links that have only their words to show where they lead.
	traitSaysNext
	traitSaysPrevious
	// traitDialog is a dialog by its tag or role, and traitPopup is only named like one.
	traitDialog
	traitPopup
	// traitLandmark is an element whose kind is declared by its role.
	traitLandmark
	// traitConsent may be a cookie banner, traitBanner is named like one, and traitConsentTool is one.
	traitConsent
	traitBanner
	traitConsentTool
	traitNamesCookie
	traitAccept
	traitCopyright
	// traitCredit names what something was made with, which may be the site.
	traitCredit
	traitFrame
	traitSVG
)

func (t trait) any(of trait) bool { return t&of != 0 }
func (t trait) all(of trait) bool { return t&of == of }

// classify tells what an element's tag, role and names say of it.
func classify(n *html.Node) (k kind, t trait) {
	k, t = byTag(n.Data)
	if t.any(traitCode) {
		return k, t
	}
	if n.Data == "kbd" && n.FirstChild != nil && n.FirstChild.Data == "?" {
		return k, traitHelpKey
	}
	var named kind
	if strings.Contains(n.Data, "-") {
		named, t = byNames(n.Data)
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "role":
			if byRole, traits := byRole(a.Val); traits != 0 {
				k, t = byRole, t|traits
			} else if a.Val == "menu" {
				named = max(named, kindMenu)
			}
		case "class", "id":
			if isContainer(n.Data) || t.any(traitHeading) {
				byName, traits := byNames(a.Val)
				if a.Key == "id" && byName != kindNone && byName != kindConsent && isSection(n) {
					continue
				}
				named, t = max(named, byName), t|traits
			}
		case "aria-label":
			if byName, traits := byNames(a.Val); k != kindNone && byName >= kindContents {
				named, t = max(named, byName), t|traits
			}
		case "data-toggle", "data-bs-toggle":
			if a.Val == "tab" || a.Val == "pill" {
				t |= traitTab
			}
		case AttrShadow:
			t |= traitSection
		}
	}
	if t.any(traitMain | traitArticle | traitHeading) {
		return kindNone, t &^ traitConsent
	}
	if k == kindNone || named >= kindContents {
		k = max(k, named)
	}
	switch k {
	case kindHeader:
		t |= traitHeader
	case kindFooter:
		t |= traitFooter
	case kindNavigation:
		t |= traitNavigation
	}
	return k, t
}

func byTag(tag string) (kind, trait) {
	switch tag {
	case "main":
		return kindNone, traitMain
	case "article":
		return kindNone, traitArticle
	case "section", "blockquote", "figure", "details", "fieldset", "li":
		return kindNone, traitSection
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return kindNone, traitHeading
	case "p", "dd":
		return kindNone, traitParagraph
	case "code":
		return kindNone, traitCode
	case "pre":
		return kindNone, traitCode | traitListing
	case "textarea":
		return kindNone, traitCode | traitListing | traitTextArea
	case "nav", "search":
		return kindNavigation, traitLandmark | traitAside | traitSection
	case "aside":
		return kindSidebar, traitAside | traitSection
	case "header":
		return kindHeader, 0
	case "footer":
		return kindFooter, traitAside
	case "dialog":
		return kindDialog, traitDialog | traitConsent | traitSection
	}
	return kindNone, 0
}

func byRole(role string) (kind, trait) {
	switch strings.ToLower(role) {
	case "main":
		return kindNone, traitMain
	case "article":
		return kindNone, traitArticle
	case "navigation", "search", "menubar":
		return kindNavigation, traitLandmark | traitAside | traitSection
	case "complementary":
		return kindSidebar, traitAside | traitSection
	case "banner":
		return kindHeader, traitLandmark
	case "contentinfo":
		return kindFooter, traitLandmark | traitAside
	case "dialog", "alertdialog":
		return kindDialog, traitDialog | traitConsent | traitSection
	case "note", "doc-footnote", "doc-endnote", "doc-endnotes", "doc-bibliography", "doc-tip", "doc-notice":
		return kindNone, traitNote
	case "tab", "tablist":
		return kindNone, traitTab
	case "tabpanel":
		return kindNone, traitTabPanel
	}
	return kindNone, 0
}

// isContainer tells whether an element's names are worth reading.
func isContainer(tag string) bool {
	switch tag {
	case "div", "section", "nav", "aside", "header", "footer", "address", "dialog", "form", "ul", "ol", "menu", "table", "td", "p", "button":
		return true
	}
	return strings.Contains(tag, "-")
}

// isSection tells whether an element's id is likely to have been made from its heading.
func isSection(n *html.Node) bool {
	class, _ := attr(n, "class")
	return n.Data == "section" || hasToken(class, "section")
}
