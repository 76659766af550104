package extract

import (
	"iter"
	"strings"
)

// byNames reads an id or a list of classes. A name is only a hint.
func byNames(names string) (k kind, t trait) {
	for name := range strings.FieldsSeq(names) {
		// These are styles and states, such as lg:pt-nav and has-sidebar.
		if strings.ContainsAny(name, ":[") {
			continue
		}
		nameKind, traits := byName(name)
		k, t = max(k, nameKind), t|traits
	}
	return k, t
}

// byName gives no kind to a name that only speaks of a part, as those of a page's wrappers, states and topics do.
func byName(name string) (k kind, t trait) {
	previous := ""
	for word := range nameWords(name) {
		switch word {
		case "has", "with", "without", "no", "not", "is", "layout", "content", "open", "closed", "collapsed", "expanded",
			"enabled", "disabled", "accepted", "category", "cat", "tag":
			return kindNone, 0
		}
		wordKind, traits := byWord(previous, word)
		k, t, previous = max(k, wordKind), t|traits, word
	}
	return k, t
}

func byWord(previous, word string) (kind, trait) {
	const siteWide = "site page main global app top location"
	switch word {
	case "navbar", "navigation", "menubar", "mainmenu":
		return kindNavigation, 0
	case "breadcrumb", "breadcrumbs", "pagination", "pager", "navheader", "navfooter", "navpath", "printfooter":
		return kindTrail, 0
	case "toc", "tableofcontents":
		return kindContents, 0
	case "menu", "toolbar":
		return kindMenu, 0
	case "sidebar":
		return kindSidebar, 0
	case "masthead", "topbar", "titlearea":
		return kindHeader, 0
	case "header", "footer":
		if previous != "" && !hasToken(siteWide, previous) {
			break
		}
		if word == "header" {
			return kindHeader, 0
		}
		return kindFooter, 0
	case "commentform":
		return kindReply, 0
	case "respond":
		if previous == "" || previous == "comment" {
			return kindReply, 0
		}
	case "form":
		if previous == "comment" || previous == "comments" {
			return kindReply, 0
		}
	case "copy", "clipboard", "copybtn", "share", "secedit":
		return kindTool, 0
	case "cookie", "cookies":
		return kindConsent, traitConsent | traitNamesCookie
	case "consent", "gdpr":
		return kindConsent, traitConsent
	case "cookiebanner", "cookiebar", "cookieconsent", "cookienotice":
		return kindConsent, traitConsent | traitNamesCookie | traitBanner
	case "onetrust", "cookiebot", "didomi", "usercentrics", "osano", "truste", "iubenda", "cmplz", "cky":
		return kindConsent, traitConsent | traitBanner | traitConsentTool
	case "popup", "modal", "dialog":
		return kindNone, traitBanner | traitPopup
	case "banner", "bar", "notice", "overlay", "law":
		return kindNone, traitBanner
	case "tabs", "tablist":
		return kindNone, traitTab
	case "pane", "tabpanel":
		return kindNone, traitTabPanel
	case "note", "notes", "footnote", "footnotes", "endnotes", "admonition", "callout":
		return kindNone, traitNote
	case "logo", "brand":
		return kindNone, traitLogo
	case "title":
		switch previous {
		case "":
			return kindNone, traitNamedTitle
		case "page":
			return kindNone, traitNamedTitle | traitPageTitle
		}
	}
	if strings.HasSuffix(word, "nav") {
		return kindNavigation, 0
	}
	return kindNone, 0
}

// nameWords yields, in lower case, the runs of ASCII letters in a name such as site-nav or siteNav.
func nameWords(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		isLower := func(i int) bool { return i < len(name) && 'a' <= name[i] && name[i] <= 'z' }
		isUpper := func(i int) bool { return i < len(name) && 'A' <= name[i] && name[i] <= 'Z' }
		for i := 0; i < len(name); {
			start := i
			for isUpper(i) && (i == start || !isLower(i+1)) {
				i++
			}
			for isLower(i) {
				i++
			}
			if i == start {
				i++
			} else if !yield(strings.ToLower(name[start:i])) {
				return
			}
		}
	}
}
