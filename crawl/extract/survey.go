package extract

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// survey is the first of two passes over a tree. It gathers what counts wherever it stands, and weighs the parts that
// may belong to the site. It copies no text.
type survey struct {
	url          string
	view         view
	takeNoFollow bool

	links []link
	// ids are the names that a fragment can lead to, in order.
	ids []string
	// head holds the title, meta, base, link and JSON-LD elements of the page itself.
	head     []headElement
	language string

	suspects []suspect
	title    pageTitle
	// elements, text, prose and headingText count what has been passed.
	elements, text, prose, headingText int
	// main is the index of the last element that is marked as the content, or 0.
	main int
}

type headElement struct {
	*html.Node
	excluded bool
}

// pageTitle is the heading that names the page. Its index is 0 if there is none.
type pageTitle struct {
	index, level, rank int
}

// tally describes a subtree. Sizes are rough, in bytes of text.
type tally struct {
	// linked is the part of text that is in links and controls, and prose the part that is in sentences.
	text, linked, prose int
	// links counts links and buttons, and away those that lead to other pages.
	links, away int
	// cookies counts the texts that speak of them, within what may be a banner.
	headings, cookies int
	holds             trait
}

func (t *tally) add(u tally) {
	t.text, t.linked, t.prose = t.text+u.text, t.linked+u.linked, t.prose+u.prose
	t.links, t.away, t.holds = t.links+u.links, t.away+u.away, t.holds|u.holds
	t.headings, t.cookies = t.headings+u.headings, t.cookies+u.cookies
}

// setting is what a node inherits from its ancestors in a survey.
type setting struct {
	// frame is the base URL of the enclosing frame.
	frame    string
	within   trait
	excluded bool
}

func (s *survey) node(n *html.Node, at setting) (t tally) {
	at.excluded = at.excluded || s.view.excluded[n]
	switch n.Type {
	case html.TextNode:
		return s.weigh(n.Data, at)
	case html.DocumentNode:
		return s.children(n, at)
	case html.ElementNode:
		return s.element(n, at)
	}
	return t
}

func (s *survey) children(n *html.Node, at setting) (t tally) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		t.add(s.node(child, at))
	}
	return t
}

func (s *survey) element(n *html.Node, at setting) (t tally) {
	if isUnread(n, at.within.any(traitSVG)) {
		if !at.within.any(traitFrame|traitSVG) && (hasToken("title meta base link", n.Data) || isJSONLD(n)) {
			s.head = append(s.head, headElement{n, at.excluded})
		}
		return t
	}
	s.elements++
	part := suspect{node: n, first: s.elements, within: at.within, proseBefore: s.prose, textBefore: s.text}
	own := s.note(n, at)
	// A highlighter's classes name the words of the code, and no part of a site. Only its buttons are its own.
	if s.view.clean && (!at.within.any(traitCode) || n.Data == "button") {
		var named trait
		part.kind, named = classify(n)
		own.holds |= named
	}

	at.within |= own.holds
	if base, read := attr(n, AttrFrame); read {
		at.frame, at.within = base, at.within|traitFrame
		t = s.children(n, at)
	} else if !holdsFallback(n) {
		t = s.children(n, at)
	}
	part.inner = t.holds
	t.add(own)
	// An h1 may be a picture of the title, unless it is the logo in a header or a link.
	if s.view.clean && !at.excluded && (t.text > 0 || n.Data == "h1" && t.links == 0 && !at.within.any(traitHeader)) {
		part.tally, part.own, part.last = t, own.holds, s.elements
		s.consider(&part)
		t = part.tally
	}
	if part.kind != kindNone || n.Data == "div" {
		// A link to the next page marks only the nearest block around it.
		t.holds &^= traitNext | traitPrevious | traitUp | traitSaysNext | traitSaysPrevious
	}
	return t
}

// note records an element's id and link, and returns what its tag adds to a tally.
func (s *survey) note(n *html.Node, at setting) (own tally) {
	if !at.within.any(traitFrame) {
		if id := idOf(n); id != "" {
			s.ids = append(s.ids, id)
		}
	}
	switch n.Data {
	case "html":
		if !at.within.any(traitFrame) && s.language == "" {
			if s.language, _ = attr(n, "lang"); s.language == "" {
				s.language, _ = attr(n, "xml:lang")
			}
		}
	case "svg":
		own.holds = traitSVG
	case "button", "select":
		own.links, own.holds = 1, traitControl
	case "input":
		if caption := captionOf(n); caption != "" {
			at.within |= traitControl
			own = s.weigh(caption, at)
			own.links = 1
		} else if isSearchField(n) {
			own.holds = traitSearch
		}
	case "a", "area":
		href, ok := hrefOf(n)
		if !ok {
			break
		}
		rel, _ := attr(n, "rel")
		if s.takeNoFollow || !hasToken(rel, "nofollow") {
			s.links = append(s.links, link{href: href, frame: at.frame})
		}
		own.links, own.holds = 1, traitControl
		if !staysOn(s.url, href) {
			own.away, own.holds = 1, traitControl|traitAway
		}
		switch {
		case hasToken(rel, "next"):
			own.holds |= traitNext
		case hasToken(rel, "prev"):
			own.holds |= traitPrevious
		case hasToken(rel, "up"):
			own.holds |= traitUp
		case at.within.any(traitHeader|traitHeading) && (hasToken(rel, "home") || leadsUp(s.url, href)):
			own.holds |= traitHome
		}
	}
	return own
}

var (
	acceptance = regexp.MustCompile(`(?i)^(?:ok|okay|got it|i understand|yes)\b|acc?ept|accett|aceit|akzept|agree|allow|reject|decline|` +
		`dismiss|zustimm|zulassen|ablehnen|verstanden|akkoord|godkänn|принять|同意|接受`)
	copyright = regexp.MustCompile(`(?i)©|\(c\)|copyright|all rights reserved|powered by`)
	credit    = regexp.MustCompile(`(?i)generated by|built with`)
)

func (s *survey) weigh(text string, at setting) (t tally) {
	if text = strings.TrimSpace(text); text == "" || at.excluded || !s.view.clean {
		return t
	}
	t.text = len(text)
	switch {
	case at.within.any(traitControl):
		t.linked = t.text
	case at.within.any(traitParagraph|traitListing) || text[len(text)-1] == '.':
		t.prose = t.text
	}
	s.text, s.prose = s.text+t.text, s.prose+t.prose
	if at.within.any(traitConsent) {
		if strings.Contains(strings.ToLower(text), "cookie") {
			t.cookies = 1
		}
		// A question, or a phrase that links to another page, only speaks of accepting.
		speaks := strings.HasSuffix(text, "?") || at.within.any(traitAway) && strings.Count(text, " ") > 1
		if t.linked > 0 && t.text <= maxCaption && !speaks && acceptance.MatchString(text) {
			t.holds |= traitAccept
		}
	}
	if at.within.any(traitAway) {
		t.holds |= stepNamed(text)
	}
	if at.within.any(traitFooter) {
		switch start := text[:min(len(text), maxLabel)]; {
		case copyright.MatchString(start):
			t.holds |= traitCopyright
		case credit.MatchString(start):
			t.holds |= traitCredit
		}
	}
	return t
}

// stepNamed tells a link to the next or the previous page by its words, for the pagers that have no rel.
func stepNamed(words string) trait {
	switch words {
	case "Next »", "Next ›", "Next →", "Next >":
		return traitSaysNext
	case "« Previous", "‹ Previous", "← Previous", "< Previous":
		return traitSaysPrevious
	}
	return 0
}

// consider keeps an element that may belong to the site for later judgement, and notes the landmarks that it rests on.
func (s *survey) consider(part *suspect) {
	switch {
	case part.own.any(traitMain) && !part.within.any(traitFrame):
		s.main = part.first
	case part.own.any(traitHeading):
		part.headings++
		s.considerHeading(part, int(part.node.Data[1]-'0'))
	case part.own.any(traitPageTitle) && !part.holds.any(traitHeading) && part.text <= maxLabel && part.kind == kindNone:
		s.considerHeading(part, 3)
	case part.kind == kindNone && !part.within.any(traitCode):
		part.kind = part.kindByShape()
	}
	if part.kind != kindNone {
		s.suspects = append(s.suspects, *part)
	}
}

// considerHeading takes for the title the first heading of the highest level, preferring one in the content and then
// one outside headers. A logo, the heading of a menu and a minor one in a header are no title, and that of a banner
// is the last choice.
func (s *survey) considerHeading(h *suspect, level int) {
	const levels = 6
	rank := 3 * level
	switch {
	case h.within.any(traitAside):
		return
	case h.inContent():
	case h.within.any(traitAway|traitLogo) || h.holds.any(traitLogo):
		return
	case h.away > 0 && h.linked == h.text && (level > 1 || h.holds.any(traitHome) || h.within.any(traitHeader)):
		return
	case h.within.all(traitConsent | traitBanner):
		rank += 3 * levels
	case h.within.any(traitHeader) && level > 2:
		return
	case h.within.any(traitHeader):
		rank += 2
	default:
		rank++
	}
	if level == 1 {
		h.holds |= traitHeadline
	}
	if !h.within.any(traitHeading) {
		s.headingText += h.text
	}
	if s.title.index == 0 || rank < s.title.rank {
		s.title = pageTitle{index: h.first, level: level, rank: rank}
	}
}
