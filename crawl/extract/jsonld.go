package extract

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

const (
	// maxJSONLDSize is the size in bytes of the largest block that is read.
	maxJSONLDSize = 1 << 20
	// maxJSONLDDepth is the most keys in a name.
	maxJSONLDDepth = 10
)

// The endings of the names of types. pageTypes describe a page or its subject. siteTypes describe the publisher or the
// site, and say nothing of the page that repeats them.
const (
	pageTypes = "Article Posting Page Product Recipe Event"
	siteTypes = "Organization Corporation WebSite Person BreadcrumbList ImageObject SiteNavigationElement"
)

// isOfType tells whether one of a thing's types has one of some endings.
func isOfType(thing map[string]any, endings string) bool {
	types, _ := thing["@type"].([]any)
	return slices.ContainsFunc(append(slices.Clip(types), thing["@type"]), func(kind any) bool {
		name, _ := kind.(string)
		return slices.ContainsFunc(strings.Fields(endings), func(ending string) bool { return strings.HasSuffix(name, ending) })
	})
}

func isJSONLD(n *html.Node) bool {
	return n.Data == "script" && declaredType(n) == "application/ld+json"
}

// linkedData is a page's JSON-LD, as its top-level objects.
type linkedData struct {
	things []map[string]any
	byID   map[string]map[string]any
}

// addBlock reads a script's text, and takes nothing from a broken one. As search engines do, it allows a comment or
// CDATA around the JSON, and line breaks within its strings.
func (d *linkedData) addBlock(text string) {
	if len(text) > maxJSONLDSize {
		return
	}
	text = strings.NewReplacer("<![CDATA[", "", "\n", " ", "\r", " ", "\t", " ").Replace(text)
	decoder := json.NewDecoder(strings.NewReader(text[max(strings.IndexAny(text, "{["), 0):]))
	decoder.UseNumber()
	var block any
	if decoder.Decode(&block) == nil {
		d.addThings(block)
	}
}

func (d *linkedData) addThings(value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			d.addThings(element)
		}
	case map[string]any:
		graph := value["@graph"]
		delete(value, "@graph")
		d.things = append(d.things, value)
		if id, ok := value["@id"].(string); ok && len(value) > 1 {
			if d.byID == nil {
				d.byID = map[string]map[string]any{}
			}
			d.byID[id] = value
		}
		d.addThings(graph)
	}
}

// aboutPage returns the things that describe the page. If some plainly do, the reviews and shops beside them do not.
func (d *linkedData) aboutPage() []map[string]any {
	described := slices.ContainsFunc(d.things, func(thing map[string]any) bool { return isOfType(thing, pageTypes) })
	return slices.DeleteFunc(slices.Clone(d.things), func(thing map[string]any) bool {
		return isOfType(thing, siteTypes) || described && thing["@type"] != nil && !isOfType(thing, pageTypes)
	})
}

// flattenInto adds every value of some things under jsonld.parent.child.
func (d *linkedData) flattenInto(s *statements, things []map[string]any) {
	for _, thing := range things {
		flattener{to: s, byID: d.byID}.value("jsonld", thing, 0)
	}
}

type flattener struct {
	to   *statements
	byID map[string]map[string]any
}

func (f flattener) value(name string, value any, depth int) {
	switch value := value.(type) {
	case string:
		f.to.add(name, value)
	case json.Number:
		f.to.add(name, value.String())
	case bool:
		f.to.add(name, strconv.FormatBool(value))
	case []any:
		for _, element := range value {
			f.value(name, element, depth)
		}
	case map[string]any:
		f.object(name, value, depth)
	}
}

func (f flattener) object(name string, object map[string]any, depth int) {
	// A graph names an article's author by reference. Only the name is taken, so that no graph can multiply itself.
	if id, ok := object["@id"].(string); ok && depth > 0 && object["name"] == nil {
		if referent, ok := f.byID[id]["name"].(string); ok {
			f.to.add(name+".name", referent[:min(len(referent), maxPhrase)])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		switch {
		case key == "@value" || key == "@list" || key == "@set" || key == "@graph":
			f.value(name, object[key], depth)
		case !strings.HasPrefix(key, "@") && depth < maxJSONLDDepth && len(name)+len(key) < maxMetaNameSize:
			f.value(name+"."+plain.OneLine(key), object[key], depth+1)
		}
	}
}
