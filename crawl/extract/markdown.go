package extract

import (
	"fmt"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

// Markdown converts the tree of the page at url, with absolute links. The tree is left as it was.
func Markdown(root *html.Node, url string) (string, error) {
	convert := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithHeaderPromotion(true)),
	))
	text, err := convert.ConvertNode(plainCopy(root), converter.WithDomain(url))
	if err != nil {
		return "", fmt.Errorf("converting to Markdown: %w", err)
	}
	return string(text), nil
}

// plainCopy copies a tree, and spells what the rendered tree's marks say in elements that any converter knows.
func plainCopy(n *html.Node) *html.Node {
	clone := &html.Node{Type: n.Type, Data: n.Data, DataAtom: n.DataAtom, Namespace: n.Namespace, Attr: n.Attr}
	if n.Type == html.ElementNode && n.Data == "template" {
		return clone
	}
	if _, read := attr(n, AttrFrame); read {
		clone.Data, clone.DataAtom = "div", 0
	}
	for child := range n.ChildNodes() {
		_, block := attr(child, AttrBlock)
		_, host := attr(child, AttrShadow)
		if block || host {
			clone.AppendChild(&html.Node{Type: html.TextNode, Data: " "})
		}
		clone.AppendChild(plainCopy(child))
		if block || host {
			clone.AppendChild(&html.Node{Type: html.TextNode, Data: " "})
		}
	}
	return clone
}
