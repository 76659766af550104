package loginseq

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/render"
)

// screen is what a page offers to someone who would sign in. It is read from a parsed or a rendered tree.
type screen struct {
	// controls are in reading order.
	controls []*control
	// words counts the text outside menus, controls and links.
	words int
	// title holds the title and the main headings, and headings the lesser ones too.
	title, headings string
	// notices holds the short texts, among which is any message about the login.
	notices string
}

// control is a field, a button or a link.
type control struct {
	node *html.Node
	// kind is an input's type, or else "select", "textarea", "submit", "button" or "link".
	kind string
	// label is the text that names the control to a person. hints adds the names that its author gave it.
	label, hints string
	// heading is the last one that is shown before the control.
	heading string
	hidden  bool
	// form is the form element around the control, or nil.
	form *html.Node
}

func (c *control) attr(name string) string {
	value, _ := attribute(c.node, name)
	return value
}

func (c *control) has(name string) bool {
	_, has := attribute(c.node, name)
	return has
}

// takesText tells whether a person could type into the control. An empty field that is read-only is so only until it has
// the focus, to keep browsers from filling it.
func (c *control) takesText() bool {
	locked := c.has("disabled") || (c.has("readonly") && c.attr("value") != "")
	return !c.hidden && !locked && slices.Contains([]string{"text", "email", "tel", "number", "password"}, c.kind)
}

// mustBeTicked tells whether the control is a box without which its form cannot be sent, and which costs nothing.
func (c *control) mustBeTicked() bool {
	required := c.kind == "checkbox" && c.form != nil && c.has("required") && !c.has("checked") && !c.has("disabled")
	return required && !costWords.MatchString(c.label) && !price.MatchString(c.label)
}

// leadsAway tells whether the control is a link to another page, as opposed to one that a script uses as a button.
func (c *control) leadsAway() bool {
	href := strings.ToLower(strings.TrimSpace(c.attr("href")))
	return c.kind == "link" && href != "" && !c.has("onclick") && !strings.HasPrefix(href, "#") && !strings.HasPrefix(href, "javascript:")
}

// sameAs tells whether c is other, in a later reading of the page.
func (c *control) sameAs(other *control) bool {
	return c.node == other.node || (c.has(render.ControlAttr) && c.attr(render.ControlAttr) == other.attr(render.ControlAttr) && c.hints == other.hints)
}

func (c *control) isButton() bool {
	return !c.hidden && slices.Contains([]string{"submit", "image", "button", "link"}, c.kind)
}

// String names the control in a report.
func (c *control) String() string {
	switch {
	case c.isButton() && c.label != "":
		return "text=" + c.label
	case c.attr("id") != "":
		return "#" + c.attr("id")
	case c.attr("name") != "":
		return c.node.Data + "[name=" + c.attr("name") + "]"
	}
	return c.node.Data + "[type=" + c.kind + "]"
}

func attribute(n *html.Node, name string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

const longestNotice = 300

var hiddenStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)

// surroundings is what a node's ancestors mean for it.
type surroundings struct {
	form, label    *html.Node
	hidden, chrome bool
}

func readScreen(root *html.Node) *screen {
	r := screenReader{labels: map[string]string{}}
	r.walk(root, surroundings{})
	for _, c := range r.controls {
		if c.label == "" {
			c.label = r.labels[c.attr("id")]
		}
		if c.kind != "link" {
			c.hints = strings.Join([]string{c.label, c.attr("name"), c.attr("id"), c.attr("placeholder"), c.attr("autocomplete")}, " ")
		}
	}
	return &screen{controls: r.controls, words: r.words, title: r.title.String(), headings: r.headings.String(), notices: r.notices.String()}
}

// screenReader gathers the parts of a screen.
type screenReader struct {
	controls                 []*control
	words                    int
	title, headings, notices strings.Builder
	lastHeading              string
	// labels holds the text of each label element, by the id that it is for.
	labels map[string]string
}

func (r *screenReader) walk(n *html.Node, in surroundings) {
	switch {
	case n.Type == html.TextNode && !in.chrome && !in.hidden:
		r.words += countWords(n.Data)
		if len(n.Data) < longestNotice {
			r.notices.WriteString(n.Data + "\n")
		}
	case n.Type != html.ElementNode:
	case n.Data == "script", n.Data == "style", n.Data == "template":
		return
	default:
		in = in.entering(n)
		r.readElement(n, in)
	}
	for child := range n.ChildNodes() {
		r.walk(child, in)
	}
}

func (r *screenReader) readElement(n *html.Node, in surroundings) {
	if c := newControl(n, in); c != nil {
		c.heading = r.lastHeading
		r.controls = append(r.controls, c)
	}
	if !in.hidden && slices.Contains([]string{"h1", "h2", "h3", "legend"}, n.Data) {
		r.lastHeading = textOf(n)
	}
	switch n.Data {
	case "label":
		if id, _ := attribute(n, "for"); id != "" {
			r.labels[id] = textOf(n)
		}
	case "title", "h1":
		r.title.WriteString(textOf(n) + "\n")
		fallthrough
	case "h2", "legend":
		r.headings.WriteString(textOf(n) + "\n")
	}
}

// countWords takes two characters for a word in the scripts that have no spaces.
func countWords(text string) int {
	characters := 0
	for _, r := range text {
		if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			characters++
		}
	}
	return len(strings.Fields(text)) + characters/2
}

func (in surroundings) entering(n *html.Node) surroundings {
	for _, a := range n.Attr {
		in.hidden = in.hidden || a.Key == "hidden" || a.Key == render.HiddenAttr || (a.Key == "style" && hiddenStyle.MatchString(a.Val))
	}
	switch n.Data {
	case "form":
		in.form = n
	case "label":
		in.label, in.chrome = n, true
	case "head", "nav", "header", "footer", "aside", "a", "button", "select", "noscript":
		in.chrome = true
	}
	return in
}

// newControl returns nil unless n is a control.
func newControl(n *html.Node, in surroundings) *control {
	c := &control{node: n, form: in.form, hidden: in.hidden}
	declared := strings.ToLower(c.attr("type"))
	switch {
	case n.Data == "input":
		c.kind = declared
		if declared == "" {
			c.kind = "text"
		}
		// A login in two steps keeps the other step's field out of a person's reach, for password managers.
		decoy := c.attr("aria-hidden") == "true" && c.attr("tabindex") == "-1"
		c.hidden = c.hidden || decoy || declared == "hidden"
		if declared == "submit" || declared == "button" {
			c.label = c.attr("value")
		} else if in.label != nil {
			c.label = textOf(in.label)
		}
	case n.Data == "select", n.Data == "textarea":
		c.kind = n.Data
	case n.Data == "button" && declared != "button" && declared != "reset":
		c.kind, c.label = "submit", textOf(n)
	case n.Data == "button", c.attr("role") == "button":
		c.kind, c.label = "button", textOf(n)
	case n.Data == "a":
		c.kind, c.label = "link", textOf(n)
	default:
		return nil
	}
	for _, name := range []string{"aria-label", "title", "alt"} {
		if c.label == "" {
			c.label = strings.TrimSpace(c.attr(name))
		}
	}
	return c
}

// textOf returns the first words below n, with the alternative texts of its images.
func textOf(n *html.Node) string {
	const enough = 20
	var words []string
	for d := range n.Descendants() {
		alt, _ := attribute(d, "alt")
		if d.Type == html.TextNode {
			alt = d.Data
		}
		if words = append(words, strings.Fields(alt)...); len(words) >= enough {
			return strings.Join(words[:enough], " ")
		}
	}
	return strings.Join(words, " ")
}

func (s *screen) where(wanted func(*control) bool) (found []*control) {
	for _, c := range s.controls {
		if wanted(c) {
			found = append(found, c)
		}
	}
	return found
}

// within returns the part of the screen that lies in an element.
func (s *screen) within(top *html.Node) *screen {
	part := *s
	part.controls = s.where(func(c *control) bool { return slices.Contains(slices.Collect(c.node.Ancestors()), top) })
	return &part
}
