package configs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/extract"
)

// placeOf says where the file gives the entry a key or, if it does not, where the entry begins.
func (e *entry) placeOf(key string) string {
	place := e.place
	if v, written := e.inFile[key]; written {
		place = v.keyPlace()
	}
	if e.Name == "" {
		return place
	}
	return fmt.Sprintf("%s: source %q", place, e.Name)
}

// culprit returns a key of the file without which an invalid source would be valid, or "". The packages that check the
// values know nothing of the file, so this is how their errors get a line.
func (e *entry) culprit(invalid crawl.Source) string {
	defaults := reflect.ValueOf(crawl.DefaultSource())
	for _, k := range keysOf(defaults.Type()) {
		if _, written := e.inFile[k.name]; written {
			without := invalid
			reflect.ValueOf(&without).Elem().FieldByIndex(k.index).Set(defaults.FieldByIndex(k.index))
			if validate(without) == nil {
				return k.name
			}
		}
	}
	return ""
}

// checkNested reports a mistake within the selectors and rules that the file gives an entry, with its line. No flag can
// mend one, so it need not wait until the source is selected.
func (e *entry) checkNested() error {
	mistake, ok := errors.AsType[*extract.SettingError](e.written.Page.Validate())
	if !ok {
		return nil
	}
	v := e.inFile[mistake.Path[0].Key]
	for _, step := range mistake.Path[1:] {
		v = v.follow(step)
	}
	return fmt.Errorf("%s: %w", v.place(), mistake)
}

// follow returns the value that a step leads to, or v itself where a short form has left the step out.
func (v value) follow(step extract.Step) value {
	switch {
	case v.node.Kind == yaml.SequenceNode && step.Key == "":
		return v.child(v.name, v.node.Content[step.Index])
	case v.node.Kind == yaml.MappingNode:
		for _, spell := range []func(string) string{strings.TrimSpace, keyName} {
			for pair := range slices.Chunk(v.node.Content, 2) {
				if spell(pair[0].Value) == strings.TrimSpace(step.Key) {
					return v.child(v.name, pair[1])
				}
			}
		}
	}
	return v
}
