package sitemap

import (
	"encoding/xml"
	"strings"
)

// The limits on one name and one value, in bytes.
const (
	maxKey   = 256
	maxValue = 64 << 10
)

// startMetadata records an element's attributes, and returns the key of its text: the path to it from the item.
func (l *list) startMetadata(tag xml.StartElement, name string) string {
	parent := ""
	if len(l.open) > 0 {
		parent = l.open[len(l.open)-1].key
	} else if name == "metadata" {
		return "" // it only wraps values that go by their own names
	}
	if given := attribute(tag, "name"); name == "attribute" && given != "" { // as in a PageMap
		return joinKey(parent, given)
	}
	key := joinKey(parent, name)
	for _, a := range tag.Attr {
		if a.Name.Space != "xmlns" && a.Name.Local != "xmlns" {
			l.addMetadata(joinKey(key, a.Name.Local), trim(a.Value))
		}
	}
	return key
}

func joinKey(parent, name string) string {
	if name = strings.ToLower(name); parent == "" {
		return name
	}
	return parent[:min(len(parent), maxKey)] + "." + name // one that is too long need only stay so
}

func (l *list) addMetadata(key, value string) {
	if key == "" || value == "" {
		return
	}
	size := len(key) + len(value) + valueOverhead
	if len(key) > maxKey || len(value) > maxValue || l.metadataSize+size > maxMetadata {
		l.out.note(lostMetadata, key)
		return
	}
	l.metadataSize += size
	if l.entry.Metadata == nil {
		l.entry.Metadata = map[string][]string{}
	}
	l.entry.Metadata[key] = append(l.entry.Metadata[key], value)
}
