package configs

import (
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// value is what the user wrote for one key.
type value struct {
	// name is the key, or the variable or flag that set it.
	name string
	// file is empty for a variable or a flag.
	file string
	node *yaml.Node
	// keyLine is the line of a setting's key, which may be above that of its value.
	keyLine int
	// selector tells that the value is one, whatever its name.
	selector bool
	// warnings collects those of the whole file. It is nil outside one.
	warnings *[]string
}

func (v value) child(name string, node *yaml.Node) value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return value{name: name, file: v.file, node: node, warnings: v.warnings}
}

func (v value) place() string { return fmt.Sprintf("%s:%d", v.file, v.node.Line) }

func (v value) keyPlace() string { return fmt.Sprintf("%s:%d", v.file, v.keyLine) }

func (v value) isEmpty() bool { return v.node.Kind == yaml.ScalarNode && v.node.Tag == "!!null" }

// errorf returns an error whose text follows the value's place and name.
func (v value) errorf(format string, args ...any) error {
	err := fmt.Errorf("%s "+format, append([]any{v.name}, args...)...)
	if v.file == "" {
		return err
	}
	return fmt.Errorf("%s: %w", v.place(), err)
}

// warn notes that the value is valid, and may not say what was meant. A value is decoded many times.
func (v value) warn(doubt string) {
	if text := v.errorf("%s", doubt).Error(); v.warnings != nil && !slices.Contains(*v.warnings, text) {
		*v.warnings = append(*v.warnings, text)
	}
}

// decode replaces field with the value.
func (v value) decode(field reflect.Value) error {
	if v.isEmpty() && field.Kind() != reflect.Map { // a map whose entries are commented out is just empty
		return v.errorf("has no value: give it one, in quotes if it begins with #, or remove the line")
	}
	// A struct that reads text and has keys too may be written in either way.
	hasKeys := field.Kind() == reflect.Struct && len(keysOf(field.Type())) > 0
	if readsText(field.Type()) && (v.node.Kind == yaml.ScalarNode || !hasKeys) {
		return v.decodeScalar(field)
	}
	switch field.Kind() {
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return v.decode(field.Elem())
	case reflect.Slice:
		return v.decodeList(field)
	case reflect.Map:
		return v.decodeMap(field)
	case reflect.Struct:
		return v.decodeStruct(field)
	default:
		return v.decodeScalar(field)
	}
}

// shorthand is a struct that can be written as the value of one of its keys alone.
type shorthand interface {
	ShortKey(values []string) string
}

func (v value) decodeStruct(field reflect.Value) error {
	if short, ok := field.Interface().(shorthand); ok && v.node.Kind != yaml.MappingNode {
		texts := []string{v.node.Value}
		for _, item := range v.node.Content {
			texts = append(texts, v.child("", item).node.Value)
		}
		key := short.ShortKey(texts)
		v.selector = isSelector(key)
		return layers{own: settings{key: v}}.fill(field.Addr().Interface())
	}
	members, err := v.settings(namesOf(field.Type()))
	if err != nil {
		return err
	}
	return layers{own: members}.fill(field.Addr().Interface())
}

// decodeList takes anything but a list as a list of one.
func (v value) decodeList(field reflect.Value) error {
	items := v.node.Content
	if v.node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{v.node}
	}
	field.Set(reflect.MakeSlice(field.Type(), len(items), len(items)))
	for i, item := range items {
		if err := v.child(v.name, item).decode(field.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (v value) decodeMap(field reflect.Value) error {
	if v.node.Kind != yaml.MappingNode && !v.isEmpty() {
		return v.errorf("must be a map: write it as {name: value}, with a space after the colon")
	}
	field.Set(reflect.MakeMap(field.Type()))
	for pair := range slices.Chunk(v.node.Content, 2) {
		name, member := reflect.New(field.Type().Key()).Elem(), reflect.New(field.Type().Elem()).Elem()
		at := v.child(v.name, pair[0])
		if err := at.decode(name); err != nil {
			return err
		}
		if field.MapIndex(name).IsValid() {
			return at.errorf("has %q twice: remove one of the two", pair[0].Value)
		}
		entry := v.child(v.name, pair[1])
		if member.Kind() == reflect.Struct { // the names in other maps may be mistyped secrets
			entry.name = fmt.Sprintf("%s %.60q", v.name, pair[0].Value)
		}
		if err := entry.decode(member); err != nil {
			return err
		}
		field.SetMapIndex(name, member)
	}
	return nil
}
