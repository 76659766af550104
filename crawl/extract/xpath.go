package extract

import (
	"fmt"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// XPathRule returns in words the XPath rule that keeps a page out of the index, or "".
func (o Options) XPathRule(root *html.Node) (string, error) {
	if len(o.IncludeXPath) > 0 {
		if found, err := firstMatch("include_xpath", o.IncludeXPath, root); err != nil || found != "" {
			return "", err
		}
		return "no include_xpath matches", nil
	}
	found, err := firstMatch("no_index_xpath", o.NoIndexXPath, root)
	if found == "" {
		return "", err
	}
	return "no_index_xpath " + found, nil
}

func validateXPaths(setting string, expressions []string) error {
	_, err := firstMatch(setting, expressions, nil)
	return err
}

// firstMatch returns the first expression that holds for a tree, or "". Without a tree it only compiles them.
func firstMatch(setting string, expressions []string, root *html.Node) (string, error) {
	for _, expression := range expressions {
		switch matched, err := holds(expression, root); {
		case err != nil:
			return "", fmt.Errorf("%s has %q, which is not a usable XPath: %w", setting, expression, err)
		case matched:
			return expression, nil
		}
	}
	return "", nil
}

// holds converts an expression's value as XPath's boolean() does. It compiles the expression each time, since a
// compiled one keeps state while it is evaluated.
func holds(expression string, root *html.Node) (matched bool, err error) {
	// The library panics when a function is given the wrong type, which only some pages may bring about.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	compiled, err := xpath.Compile(expression)
	if err != nil || root == nil {
		return false, err
	}
	switch value := compiled.Evaluate(htmlquery.CreateXPathNavigator(root)).(type) {
	case *xpath.NodeIterator:
		return value.MoveNext(), nil
	case float64:
		return value > 0 || value < 0, nil
	case string:
		return value != "", nil
	default:
		return value == true, nil
	}
}
