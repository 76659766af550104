package configs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// file is a configuration file whose keys are all known.
type file struct {
	path string
	// warnings grow as its values are decoded.
	warnings []string
	top      settings
	sources  []section
}

// section is one entry of the file's sources.
type section struct {
	settings
	place string
}

// settings are values by the name of their key.
type settings map[string]value

func readFile(path string) (*file, error) {
	root, err := parseFile(path)
	f := &file{path: path}
	if err != nil || root == nil {
		return f, err
	}
	if f.top, err = (value{name: "the file", file: path, node: root, warnings: &f.warnings}).settings(topKeys()); err != nil {
		return nil, err
	}
	list, ok := f.top["sources"]
	if !ok || list.isEmpty() {
		return f, nil
	}
	if list.node.Kind != yaml.SequenceNode {
		return nil, list.errorf("must be a list: begin each source with a hyphen, as in - urls: https://example.com")
	}
	for _, node := range list.node.Content {
		source := list.child("a source", node)
		if source.node.Kind != yaml.MappingNode {
			return nil, source.errorf("must have keys: write - urls: https://example.com")
		}
		own, err := source.settings(sourceKeys())
		if err != nil {
			return nil, err
		}
		f.sources = append(f.sources, section{own, source.place()})
	}
	return f, nil
}

// settings reads a mapping whose keys must be among names. Letter case is ignored, and a hyphen is an underscore.
func (v value) settings(names []string) (settings, error) {
	found := settings{}
	return found, v.collect(found, "", names)
}

func keyName(typed string) string { return strings.ReplaceAll(strings.ToLower(typed), "-", "_") }

func (v value) collect(found settings, prefix string, names []string) error {
	if v.node.Kind != yaml.MappingNode {
		return v.errorf("must hold keys with values: write lines such as %s", exampleLines(prefix, names))
	}
	for pair := range slices.Chunk(v.node.Content, 2) {
		name := prefix + keyName(pair[0].Value)
		at, member := v.child(name, pair[0]), v.child(name, pair[1])
		member.keyLine = pair[0].Line
		earlier, repeated := found[name]
		switch {
		case repeated:
			return at.errorf("is also set on line %d: remove one of the two", earlier.keyLine)
		case slices.Contains(names, name):
			found[name] = member
		case slices.ContainsFunc(names, func(known string) bool { return strings.HasPrefix(known, name+".") }):
			if err := member.collect(found, name+".", names); err != nil {
				return err
			}
		default:
			return at.unknownKey(prefix+pair[0].Value, !member.isEmpty(), names)
		}
	}
	return nil
}

// exampleLines shows the first few of the names that begin with prefix.
func exampleLines(prefix string, names []string) string {
	const most = 3
	var lines []string
	for _, name := range names {
		if member, within := strings.CutPrefix(name, prefix); within && len(lines) < most {
			lines = append(lines, member+": …")
		}
	}
	return strings.Join(lines, " or ")
}

// keyLike matches the start of a text, as far as it could be a key.
var keyLike = regexp.MustCompile(`^[\pL\d_.-]{0,60}`)

// unknownKey quotes only what looks like a key. The rest may be a secret that has lost its colon, or been cut at a comma.
func (v value) unknownKey(typed string, hasValue bool, names []string) error {
	word := keyLike.FindString(typed)
	suggestion := nearest(keyName(word), names)
	switch rest := typed[len(word):]; {
	case v.name == "<<":
		return v.errorf("is not supported: write the settings that sources share at the top level")
	case strings.HasPrefix(typed, "\u00a0"):
		return fmt.Errorf("%s: the line is indented with no-break spaces: replace them with spaces", v.place())
	case suggestion == "" && !hasValue:
		return fmt.Errorf("%s: some text is not a key with a value: put quotes around a value that has a comma", v.place())
	case strings.HasPrefix(rest, ":"):
		return fmt.Errorf("%s: %q needs a space after its colon", v.place(), word)
	case rest != "" && slices.Contains(names, keyName(word)):
		return fmt.Errorf("%s: %q needs a colon and a space after it", v.place(), word)
	case slices.Contains(topKeys(), v.name) && !slices.Contains(sourceKeys(), v.name):
		return v.errorf("belongs at the top level: remove its indentation")
	case slices.Contains(names, "sources") && (isIdentity(v.name) || v.name == "url"):
		return v.errorf("belongs in a source: write sources: [{urls: https://example.com}]")
	case slices.Contains(sourceKeys(), v.name):
		return v.errorf("is indented too far: align it with the keys of its source, or of the top level")
	case suggestion == "":
		return fmt.Errorf("%s: unknown key %q: docs/configuration.md lists the keys", v.place(), word)
	}
	return fmt.Errorf("%s: unknown key %q: did you mean %s?", v.place(), word, suggestion)
}
