package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
	"github.com/rendex/rendex/crawl/scope"
)

const (
	// maxPhrase is the length in bytes to which a defined term and the words of a link are cut.
	maxPhrase    = 200
	maxCitations = 5000
)

// walker is the second pass over a tree. It writes the content as text and as HTML at once.
type walker struct {
	url      string
	root     *html.Node
	excluded map[*html.Node]bool
	// siteParts are the elements yet to be left out, in order.
	siteParts []*html.Node
	// hasTitle is set if a heading names the page.
	hasTitle bool

	text, omitted plain.Builder
	markup        markupBuilder
	headings      []Heading
	definitions   []Definition
	citations     []Citation
	cited         map[Citation]bool
	images        []string
	// author and date are the first that the content marks as such.
	author, date string
	// postDates are the times that are named like that of a post. A list of posts has several.
	postDates []string

	ids []string
	// section is the id of the section that is open, until its first heading takes it.
	section string
	// lastIDAt and lastLinkEnd are the lengths that the text had at the last id, and at the end of the last link or label.
	lastIDAt, lastLinkEnd int
	// leadingLink is where the latest link to another page starts in the text.
	leadingLink int
}

// place is what a node inherits from its ancestors in a walk.
type place struct {
	base                                     *scope.Base
	inFrame, inSVG, inPre, inHeading, inTerm bool
	inLink, inByline                         bool
	// inListed is set within an article that [isListed].
	inListed bool
}

func (w *walker) walk(n *html.Node, at place) {
	switch {
	case len(w.siteParts) > 0 && w.siteParts[0] == n:
		w.siteParts = w.siteParts[1:]
		w.leaveOut(n, at)
	case w.excluded[n]:
		w.leaveOut(n, at)
	case n.Type == html.ElementNode:
		w.element(n, at)
	case n.Type == html.DocumentNode:
		w.children(n, at)
	case n.Type == html.TextNode:
		w.write(n.Data, at)
	}
}

func (w *walker) children(n *html.Node, at place) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		w.walk(child, at)
	}
}

func (w *walker) write(text string, at place) {
	if at.inPre {
		w.text.WriteVerbatim(text)
	} else {
		w.text.Write(text)
	}
	w.markup.write(w.text.Fresh(), at.inPre)
}

// leaveOut passes over a node, but keeps its neighbours apart and a permalink's id.
func (w *walker) leaveOut(n *html.Node, at place) {
	if n.Type == html.ElementNode {
		w.text.Separate(gapAround(n))
		if n.Data == "a" && !at.inFrame {
			w.addID(idOf(n))
		}
	}
	w.omitted.Separate(plain.LineGap)
	w.omit(n)
}

func (w *walker) omit(n *html.Node) {
	if n.Type == html.TextNode {
		w.omitted.Write(n.Data)
		w.omitted.Separate(plain.WordGap)
	} else if !isUnread(n, true) && !holdsFallback(n) {
		for child := range n.ChildNodes() {
			w.omit(child)
		}
	}
}

func (w *walker) element(n *html.Node, at place) {
	if isUnread(n, at.inSVG) {
		return
	}
	id := ""
	if !at.inFrame {
		id = idOf(n)
		w.addID(id)
	}
	around := gapAround(n)
	w.text.Separate(around)
	if around == plain.LineGap {
		w.text.EndLine()
	}
	opened := !at.inPre && w.markup.open(n, around)
	if !holdsFallback(n) {
		w.content(n, id, at)
	}
	if opened {
		w.markup.close()
	}
	w.text.Separate(around)
}

func (w *walker) content(n *html.Node, id string, at place) {
	switch n.Data {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		w.heading(n, id, at)
		return
	case "section", "article":
		w.section, at.inByline = id, at.inByline || n.Data == "article"
		// An item is read from its own element, and its date is its own.
		at.inListed = at.inListed || n.Data == "article" && n != w.root && isListed(n)
		start, first := w.text.Len(), len(w.headings)
		w.children(n, at)
		w.section = ""
		w.markPage(id, start, first)
		return
	case "a", "area":
		w.link(n, at)
		return
	case "label":
		w.linkText(n, at)
		return
	case "input":
		w.write(captionOf(n), at)
	case "img":
		w.image(n, at)
	case "time":
		w.noteDate(n, at)
	case "header":
		at.inByline = true
	case "svg":
		at.inSVG = true
	case "pre", "textarea", "listing", "xmp", "plaintext":
		at.inPre = true
	case "iframe", "frame":
		base, _ := attr(n, AttrFrame)
		at = place{base: at.base.Rebase(base), inFrame: true, inHeading: at.inHeading, inTerm: at.inTerm, inLink: at.inLink}
	}
	if !at.inTerm && !at.inPre && isTerm(n) {
		w.definition(n, id, at)
	} else {
		w.children(n, at)
	}
}

func (w *walker) addID(id string) {
	if id != "" {
		w.ids, w.lastIDAt = append(w.ids, id), w.text.Len()
	}
}

// linkText separates a link from one that it touches, as in a menu, but not from the letters around it.
func (w *walker) linkText(n *html.Node, at place) {
	start := w.text.Len()
	if start == w.lastLinkEnd && !at.inPre && n.FirstChild != nil {
		w.text.Separate(plain.WordGap)
	}
	w.children(n, at)
	if w.text.Len() > start {
		w.lastLinkEnd = w.text.Len()
	}
}

func (w *walker) link(n *html.Node, at place) {
	href, ok := hrefOf(n)
	if !ok || at.inLink {
		w.linkText(n, at)
		return
	}
	target, err := at.base.WithAnchors(true).Resolve(href)
	target = withoutTokens(target)
	opened := err == nil && !at.inPre && w.markup.openLink(target)
	start := w.text.Len()
	at.inLink = true
	w.linkText(n, at)
	if opened {
		w.markup.close()
	}

	rel, _ := attr(n, "rel")
	if w.author == "" && hasToken(rel, "author") {
		w.author, _ = w.text.PhraseFrom(start, maxPhrase)
	}
	if err != nil || staysOn(w.url, href) {
		return
	}
	text, offset := w.text.PhraseFrom(start, maxPhrase)
	if text != "" && !hasToken(rel, "nofollow") {
		w.cite(target, text, at)
	}
	if at.inTerm && w.leadingLink < 0 && text != "" {
		w.leadingLink = offset
	}
}

func (w *walker) cite(target, text string, at place) {
	if strings.Contains(target, "#") {
		target, _ = at.base.WithAnchors(false).Resolve(target) // it has been resolved once
	}
	if c := (Citation{URL: target, Text: text}); target != w.url && !w.cited[c] && len(w.citations) < maxCitations {
		w.cited[c], w.citations = true, append(w.citations, c)
	}
}

// anchored walks an element's children and returns the id that leads to it: its own, else the first one inside it,
// else that of its section, else one that no text separates from it.
func (w *walker) anchored(n *html.Node, own, section string, at place) string {
	var inside, before string
	count := len(w.ids)
	if count > 0 && w.lastIDAt == w.text.Len() && !at.inFrame {
		before = w.ids[count-1]
	}
	w.children(n, at)
	if len(w.ids) > count {
		inside = w.ids[count]
	}
	return cmp.Or(own, inside, section, before)
}

func (w *walker) heading(n *html.Node, id string, at place) {
	if at.inHeading {
		w.children(n, at)
		return
	}
	section := w.section
	w.section = ""
	start := w.text.Len()
	at.inHeading, at.inPre = true, false
	anchor := w.anchored(n, id, section, at)
	if text, offset := w.text.PhraseFrom(start, maxTitle); text != "" {
		w.headings = append(w.headings, Heading{Level: int(n.Data[1] - '0'), Text: text, Anchor: anchor, Offset: offset})
	}
}

// markPage gives a page of a PDF a heading with no text, so that a result can lead to it. The page began when the text
// had the length start, and there were first headings.
func (w *walker) markPage(id string, start, first int) {
	if !strings.HasPrefix(id, "page=") {
		return
	}
	if text, offset := w.text.PhraseFrom(start, maxPhrase); text != "" && (first == len(w.headings) || w.headings[first].Offset > offset) {
		w.headings = slices.Insert(w.headings, first, Heading{Level: 6, Anchor: id, Offset: offset})
	}
}

func (w *walker) definition(n *html.Node, id string, at place) {
	start := w.text.Len()
	at.inTerm, w.leadingLink = true, -1
	anchor := w.anchored(n, id, "", at)
	// A term that starts with a link is an entry in a table of contents, unless it is itself a place to link to.
	if text, offset := w.text.PhraseFrom(start, maxPhrase); text != "" && (w.leadingLink != offset || id != "") {
		w.definitions = append(w.definitions, Definition{Text: text, Anchor: anchor, Offset: offset})
	}
}
