package configs

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/rendex/rendex/crawl"
)

// flowWidth is the most text that the values of a list or a map may have for it to be written on one line.
const flowWidth = 70

// Node returns a source as an entry of the file's sources, without the keys that have their default value. Secrets are
// written as they are, so each must be a reference or a [Literal]. Text that is not printable is in double quotes.
func Node(source crawl.Source) *yaml.Node {
	return structNode(reflect.ValueOf(source), reflect.ValueOf(crawl.DefaultSource()))
}

// Literal returns what stands for the text itself in a key that may hold references.
func Literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }

func structNode(v, defaults reflect.Value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, k := range keysOf(v.Type()) {
		field := v.FieldByIndex(k.index)
		if reflect.DeepEqual(field.Interface(), defaults.FieldByIndex(k.index).Interface()) {
			continue
		}
		parent, names := node, strings.Split(k.name, ".")
		for _, group := range names[:len(names)-1] { // a group's members follow each other
			if n := len(parent.Content); n == 0 || parent.Content[n-2].Value != group {
				parent.Content = append(parent.Content, textNode(group), &yaml.Node{Kind: yaml.MappingNode})
			}
			parent = parent.Content[len(parent.Content)-1]
		}
		parent.Content = append(parent.Content, textNode(names[len(names)-1]), nodeOf(field))
	}
	return node
}

func nodeOf(v reflect.Value) *yaml.Node {
	switch value := v.Interface().(type) {
	case time.Duration:
		return plainNode(formatDuration(value))
	case int64:
		return plainNode(formatSize(value))
	case crawl.Audience:
		if value.Everyone {
			return plainNode("everyone")
		} else if len(value.Users)+len(value.Groups) == 0 {
			return plainNode("nobody")
		}
	}
	switch v.Kind() {
	case reflect.Pointer:
		return nodeOf(v.Elem())
	case reflect.Struct:
		return shortened(v, structNode(v, reflect.Zero(v.Type())))
	case reflect.Slice:
		return listNode(v)
	case reflect.Map:
		node, names := &yaml.Node{Kind: yaml.MappingNode}, v.MapKeys()
		slices.SortFunc(names, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, name := range names {
			node.Content = append(node.Content, nodeOf(name), nodeOf(v.MapIndex(name)))
		}
		return node
	case reflect.String:
		return textNode(v.String())
	default:
		return plainNode(fmt.Sprint(v.Interface()))
	}
}

// listNode writes a single text without its list.
func listNode(v reflect.Value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range v.Seq2() {
		node.Content = append(node.Content, nodeOf(item))
	}
	if len(node.Content) == 1 && node.Content[0].Kind == yaml.ScalarNode {
		return node.Content[0]
	}
	width := 0
	for _, item := range node.Content {
		width += len(item.Value)
		if item.Kind != yaml.ScalarNode || width > flowWidth {
			return node
		}
	}
	node.Style = yaml.FlowStyle
	return node
}

// shortened returns the value of a struct's only key, if that is read as the struct.
func shortened(v reflect.Value, node *yaml.Node) *yaml.Node {
	short, ok := v.Interface().(shorthand)
	if !ok || len(node.Content) != 2 {
		return node
	}
	name, member := node.Content[0].Value, node.Content[1]
	texts := []string{member.Value}
	for _, item := range member.Content {
		texts = append(texts, item.Value)
	}
	if member.Kind == yaml.MappingNode || short.ShortKey(texts) != name {
		return node
	}
	return member
}

func plainNode(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if typographicQuotes.MatchString(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func formatDuration(d time.Duration) string {
	if d > 0 && d%time.Minute == 0 {
		return strings.Replace(strings.TrimSuffix(d.String(), "0s"), "h0m", "h", 1)
	}
	return d.String()
}

func formatSize(size int64) string {
	unit := ""
	for _, larger := range []string{"KB", "MB", "GB"} {
		if size == 0 || size%1024 != 0 {
			break
		}
		size, unit = size/1024, larger
	}
	return strconv.FormatInt(size, 10) + unit
}
