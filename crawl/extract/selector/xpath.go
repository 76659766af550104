package selector

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

var (
	// idCall matches id('name'), and nameBefore the end of what precedes a parenthesis, if that is a name.
	idCall     = regexp.MustCompile(`(^|[^\w:.-])id\(\s*('_*'|"_*")\s*\)`)
	nameBefore = regexp.MustCompile(`([\w-]+)\s*$`)
	// descendants matches a path that the library follows in document order anyway.
	descendants    = regexp.MustCompile(`^\.?(?:(?://|^descendant(?:-or-self)?::)[\w*-]+(?:\[[^\[\]]*\])*)+$`)
	attributeAtEnd = regexp.MustCompile(`(?:@|attribute::)[\w:*-]+$`)
)

// expression is an XPath.
type expression struct {
	whole *compiledXPath
	// paths is set if the expression is taken step by step.
	paths      union
	findsNodes bool
}

// compiledXPath is the library's form of an expression. That keeps state while it is evaluated, so each goroutine takes
// one from a pool.
type compiledXPath struct{ pool sync.Pool }

// newCompiledXPath needs a valid expression.
func newCompiledXPath(text string) *compiledXPath {
	text = orderGroups(text)
	return &compiledXPath{sync.Pool{New: func() any { return xpath.MustCompile(text) }}}
}

// evaluate gives use the expression's value at a position. After a panic the compiled form is not used again.
func (c *compiledXPath) evaluate(search *Search, root *html.Node, at position, use func(value any)) {
	compiled := c.pool.Get().(*xpath.Expr)
	use(compiled.Evaluate(&navigator{search: search, root: root, position: at}))
	c.pool.Put(compiled)
}

func compileXPath(text string) (e *expression, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			e, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	text = spellID(text)
	if _, err := xpath.Compile(text); err != nil {
		return nil, err
	}
	// The library stops without a word at what cannot follow an expression, unless it needs a parenthesis there.
	if _, err := xpath.Compile("(" + text + ")"); err != nil || !isBalanced(text) {
		return nil, errors.New("something follows the end of the expression")
	}
	e = &expression{whole: newCompiledXPath(text)}
	empty := &html.Node{Type: html.DocumentNode}
	e.whole.evaluate(new(Search), empty, position{node: empty}, func(value any) {
		_, nodes := value.(*xpath.NodeIterator)
		e.findsNodes = nodes && !attributeAtEnd.MatchString(text)
	})
	if masked := maskQuotes(text, false); needsSorting.MatchString(masked) || descendsTwice.MatchString(masked) {
		e.paths = cutIntoSteps(text)
	}
	return e, nil
}

// isBalanced tells whether text closes only the brackets that it has opened.
func isBalanced(text string) bool {
	masked := maskBrackets("("+text+")", false)
	return strings.IndexAny(masked, ")]") == len(masked)-1
}

// spellID replaces id('name'), which the library lacks.
func spellID(text string) string {
	for _, at := range slices.Backward(idCall.FindAllStringSubmatchIndex(maskQuotes(text, false), -1)) {
		text = text[:at[3]] + "(//*[@id=" + text[at[4]:at[5]] + "])[1]" + text[at[1]:]
	}
	return text
}

// orderGroups makes the positions in (path)[n] count in document order. The library counts in the order in which it
// came upon the nodes, except after a union, so the path is united with nothing. That sorts slowly among many siblings.
func orderGroups(text string) string {
	masked := maskQuotes(text, false)
	var mended strings.Builder
	var open []int
	for i := range len(masked) {
		switch c := masked[i]; c {
		case '(', '[':
			open = append(open, i)
		case ')', ']':
			start := open[len(open)-1]
			open = open[:len(open)-1]
			if c == ')' && strings.HasPrefix(strings.TrimSpace(masked[i+1:]), "[") && !endsInFunction(masked[:start]) &&
				!descendants.MatchString(masked[start+1:i]) {
				mended.WriteString("|self::*[false()]")
			}
		}
		mended.WriteByte(text[i])
	}
	return mended.String()
}

func endsInFunction(text string) bool {
	name := nameBefore.FindStringSubmatch(text)
	return name != nil && !slices.Contains([]string{"and", "or", "div", "mod", "-"}, name[1])
}

func (e *expression) holds(search *Search, from *html.Node) (holds bool) {
	if e.paths != nil {
		return len(e.paths.find(search, from)) > 0
	}
	e.whole.evaluate(search, from, position{node: from}, func(value any) {
		switch value := value.(type) {
		case *xpath.NodeIterator:
			holds = value.MoveNext()
		case float64:
			holds = value != 0 && !math.IsNaN(value)
		case string:
			holds = value != ""
		case bool:
			holds = value
		}
	})
	return holds
}

func (e *expression) find(search *Search, from *html.Node) (matches []Match) {
	if e.paths != nil {
		return matchesAt(search, e.paths.find(search, from))
	}
	e.whole.evaluate(search, from, position{node: from}, func(value any) {
		switch value := value.(type) {
		case *xpath.NodeIterator:
			matches = matchesAt(search, slices.Collect(positionsOf(value)))
		case float64:
			if !math.IsNaN(value) {
				matches = []Match{{Kind: Computed, Node: from, Value: strconv.FormatFloat(value, 'f', -1, 64)}}
			}
		default:
			matches = []Match{{Kind: Computed, Node: from, Value: fmt.Sprint(value)}}
		}
	})
	return matches
}

// positionsOf yields the nodes of a value that is a set of them.
func positionsOf(value any) iter.Seq[position] {
	return func(yield func(position) bool) {
		for nodes := value.(*xpath.NodeIterator); nodes.MoveNext(); {
			if !yield(nodes.Current().(*navigator).position) {
				return
			}
		}
	}
}

func matchesAt(search *Search, positions []position) (matches []Match) {
	for _, at := range inDocumentOrder(search, positions) {
		matches = append(matches, at.match())
	}
	return matches
}

// inDocumentOrder returns each position once. It walks down only the branches that hold one.
func inDocumentOrder(search *Search, positions []position) (ordered []position) {
	var top *html.Node
	// found has an entry for each ancestor too.
	found := map[*html.Node][]int{}
	for _, at := range positions {
		for n := at.node; n != nil; n = n.Parent {
			if _, known := found[n]; known {
				break
			}
			if found[n] = nil; n.Parent == nil {
				top = n
			}
		}
		if !slices.Contains(found[at.node], at.attribute) {
			found[at.node] = append(found[at.node], at.attribute)
		}
	}
	var descend func(n *html.Node)
	descend = func(n *html.Node) {
		search.step()
		attributes, holdsOne := found[n]
		if !holdsOne {
			return
		}
		slices.Sort(attributes)
		for _, attribute := range attributes {
			ordered = append(ordered, position{n, attribute})
		}
		for child := range n.ChildNodes() {
			descend(child)
		}
	}
	descend(top)
	return ordered
}
