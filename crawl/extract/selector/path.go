package selector

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// The library sorts its nodes after each union and each step with a position, in a time that grows with the square of
// their siblings: //tr/td[2] takes seconds in a table of 10,000 rows. A single step from a single node needs no sorting.
// So such an expression is cut into its steps, the library takes each from each node, and the result is sorted once.

// These match an expression whose brackets are masked by [maskBrackets].
var (
	stepSyntax  = regexp.MustCompile(`^\s*(?:\.\.?|(?:[a-z-]+::|@)?(?:\*|[A-Za-z_][\w.:-]*|(?:text|node|comment)\(\))(?:\[_*\])*)\s*$`)
	groupSyntax = regexp.MustCompile(`^\s*\(_+\)\[_+\]\s*$`)
)

var (
	// needsSorting matches a union or a position, in an expression whose quotes are masked.
	needsSorting = regexp.MustCompile(`\||\[\s*\d|position\(|last\(`)
	// descendsTwice matches a descendant axis before another, where the library may skip nodes that lie in others.
	descendsTwice  = regexp.MustCompile(`descendant(?:-or-self)?::.*(?://|descendant)`)
	descendantStep = regexp.MustCompile(`^descendant(?:-or-self)?::`)
	numberAtEnd    = regexp.MustCompile(`\[\d+\]$`)
)

// union is one or more paths.
type union []path

// path begins at its group if it has one. Any other begins where the search does, which is also the root.
type path struct {
	group *group
	steps []step
}

type step struct {
	*compiledXPath
	// single is set if the step ends in a number, and so leads to one node at most. The library would look for more.
	single bool
}

func newStep(text string) step {
	// first ends with the first predicate, and is empty if there is none.
	first := text[:strings.IndexByte(maskBrackets(text, false), ']')+1]
	switch {
	case descendantStep.MatchString(text) && first != "" && first != text:
		// On this axis the library counts a second predicate's positions at each depth apart, except after parentheses.
		text = "(" + first + ")" + text[len(first):]
	case strings.Contains(first, "last("):
		// The library counts the siblings again for each one that it compares with last(), except in a second predicate.
		text = strings.Replace(text, "[", "[true()][", 1)
	}
	return step{newCompiledXPath(text), numberAtEnd.MatchString(text)}
}

// group is (paths)[number]. The number counts from 1, and is 0 for last().
type group struct {
	paths  union
	number int
}

// stepsBelow returns the steps for // and the one step after it.
func stepsBelow(text string) []step {
	test, _, _ := strings.Cut(text, "[")
	if !needsSorting.MatchString(maskQuotes(text, false)) {
		return []step{{compiledXPath: newCompiledXPath(".//" + text)}}
	}
	if strings.Contains(test, "::") {
		return []step{newStep("descendant-or-self::node()"), newStep(text)}
	}
	// A position counts among the children of one parent.
	return []step{newStep(".//" + test + "/.."), newStep(text)}
}

// cutIntoSteps returns nil if a valid expression is anything but a union of paths.
func cutIntoSteps(text string) union {
	var paths union
	for _, alternative := range splitOutsideBrackets(text, '|', false) {
		pieces := splitOutsideBrackets(alternative, '/', false)
		var p path
		if p.group = cutGroup(pieces[0]); p.group != nil || pieces[0] == "" {
			pieces = pieces[1:]
		}
		for i, piece := range pieces {
			switch {
			case piece == "" && i < len(pieces)-1: // the gap in //
			case !stepSyntax.MatchString(maskBrackets(piece, false)):
				return nil
			case i > 0 && pieces[i-1] == "":
				p.steps = append(p.steps, stepsBelow(piece)...)
			default:
				p.steps = append(p.steps, newStep(piece))
			}
		}
		paths = append(paths, p)
	}
	return paths
}

// cutGroup returns nil unless text picks one node of some paths by its position.
func cutGroup(text string) *group {
	masked := maskBrackets(text, false)
	if !groupSyntax.MatchString(masked) {
		return nil
	}
	end := strings.Index(masked, ")[")
	predicate := strings.TrimSpace(text[end+len(")[") : len(text)-len("]")])
	number, _ := strconv.Atoi(predicate)
	paths := cutIntoSteps(text[len("("):end])
	if paths == nil || number < 1 && predicate != "last()" {
		return nil
	}
	return &group{paths, number}
}

// find returns the nodes in any order, and some more than once.
func (u union) find(search *Search, root *html.Node) (found []position) {
	for _, p := range u {
		reached := []position{{node: root}}
		if p.group != nil {
			reached = p.group.find(search, root)
		}
		for _, step := range p.steps {
			reached = step.take(search, root, reached)
		}
		found = append(found, reached...)
	}
	return found
}

func (g *group) find(search *Search, root *html.Node) []position {
	all := inDocumentOrder(search, g.paths.find(search, root))
	switch {
	case len(all) == 0 || g.number > len(all):
		return nil
	case g.number == 0:
		return all[len(all)-1:]
	}
	return all[g.number-1 : g.number]
}

// take returns, each once, the nodes that the step leads to from any of some others.
func (s step) take(search *Search, root *html.Node, from []position) (reached []position) {
	seen := map[position]bool{}
	for _, at := range from {
		s.evaluate(search, root, at, func(value any) {
			for found := range positionsOf(value) {
				// Remembering a node costs as much as several moves.
				if search.steps += 8; !seen[found] {
					seen[found], reached = true, append(reached, found)
				}
				if s.single {
					break
				}
			}
		})
	}
	return reached
}
