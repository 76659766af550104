// Package selector finds nodes and values in an HTML tree by CSS or XPath.
package selector

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

const (
	maxLength = 4096
	// maxSteps is how many moves from node to node one Search may make. It is a few seconds of work at most.
	maxSteps = 200_000_000
)

var errTooSlow = errors.New("it takes too long on this page: simplify it")

// Kind says what a Match stands for.
type Kind int

// The kinds of match.
const (
	// Node is an element, a text node, a comment or the document.
	Node Kind = iota
	// Text is the text within Node.
	Text
	// Attribute is the Value of one of Node's attributes.
	Attribute
	// Computed is the Value of an XPath that gives a string, a number or a boolean. Node is where the search began.
	Computed
)

// Match is one thing that a selector found.
type Match struct {
	Kind  Kind
	Node  *html.Node
	Value string
}

// Selector is a compiled selector. It is safe for concurrent use.
type Selector struct {
	text string
	// One of the two is set.
	css   cssList
	xpath *expression
}

// xpathStart matches what only an XPath can begin with.
var xpathStart = regexp.MustCompile(`^(?:[/(@]|\.\.|\.$|\.[/\[]|[\w-]+\s*\(|(?:ancestor|descendant|following|preceding|parent|child|self)[a-z-]*::)`)

// Compile reads text as an XPath if it begins like one or with xpath:, and otherwise as CSS, which may begin with css:.
func Compile(text string) (*Selector, error) {
	text = strings.TrimSpace(text)
	prefix, rest, _ := strings.Cut(text, ":")
	switch prefix = strings.ToLower(prefix); {
	case prefix == "xpath":
		return CompileXPath(rest)
	case prefix == "css":
		text = strings.TrimSpace(rest)
	case xpathStart.MatchString(text):
		return CompileXPath(text)
	}
	if err := checkLength(text); err != nil {
		return nil, err
	}
	css, err := compileCSS(text)
	if err != nil {
		return nil, fmt.Errorf("%.200q is not a usable CSS selector (%w): correct it, or put xpath: before an XPath", text, err)
	}
	return &Selector{text: text, css: css}, nil
}

// CompileXPath reads text as an XPath 1.0 expression.
func CompileXPath(text string) (*Selector, error) {
	text = strings.TrimSpace(text)
	if err := checkLength(text); err != nil {
		return nil, err
	}
	compiled, err := compileXPath(text)
	if err != nil {
		return nil, fmt.Errorf("%.200q is not a usable XPath: %w", text, err)
	}
	return &Selector{text: text, xpath: compiled}, nil
}

func checkLength(text string) error {
	switch {
	case text == "":
		return errors.New("the selector is empty: fill it in or remove it")
	case len(text) > maxLength:
		return fmt.Errorf("the selector is over %d bytes long: split it into several", maxLength)
	}
	return nil
}

func (s *Selector) String() string { return s.text }

// FindsNodes is false for a selector that gives attributes or a computed value.
func (s *Selector) FindsNodes() bool {
	if s.xpath != nil {
		return s.xpath.findsNodes
	}
	return !s.css.readsAttribute()
}

// Search is the work done on one page, which is limited. The zero value is ready, and is for one goroutine.
type Search struct {
	steps int
}

// Find returns the matches below a node, in document order. An XPath takes that node for the root, and can leave it by
// its axes.
func (search *Search) Find(s *Selector, from *html.Node) (matches []Match, err error) {
	defer explain(s, &err)
	if s.xpath != nil {
		return s.xpath.find(search, from), nil
	}
	return s.css.find(search, from), nil
}

// Holds tells whether anything matches. A computed value counts as it does for XPath's boolean().
func (search *Search) Holds(s *Selector, from *html.Node) (holds bool, err error) {
	defer explain(s, &err)
	if s.xpath != nil {
		return s.xpath.holds(search, from), nil
	}
	return len(s.css.find(search, from)) > 0, nil
}

// step panics once the limit is passed, since nothing else ends the XPath library's work.
func (search *Search) step() {
	if search.steps++; search.steps > maxSteps {
		panic(errTooSlow)
	}
}

// explain turns a panic into an error. The XPath library panics when a function is given the wrong type, which only
// some pages may bring about.
func explain(s *Selector, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the selector %.200q failed: %v", s.text, cause)
	}
}
