package configs

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"
)

// layers are the places that a setting can come from. The highest that has a key gives its whole value, so lists and
// maps replace each other.
type layers struct {
	// top is the file's top level, and own is one source in it.
	top, own settings
	// outside tells whether the variables and flags count.
	outside bool
	flags   *pflag.FlagSet
	// from, unless nil, is told the layer of each key that is given a value other than zero.
	from map[string]layer
}

// layer is where a value was given.
type layer int

const (
	unset layer = iota
	inSource
	atTop
	inVariable
	inFlag
)

func (l layer) inFile() bool { return l == inSource || l == atTop }

// fill sets each field of the struct behind target that a layer has a value for.
//
// Viper decides which layer wins. It is handed the file's values whole, because its own reader would drop their line
// numbers, fold the case of a map's keys and split them at dots.
func (l layers) fill(target any) error {
	v := viper.New()
	own := make(map[string]any, len(l.own))
	for name, written := range l.own {
		own[name] = written
	}
	if err := v.MergeConfigMap(own); err != nil {
		return err
	}
	fields := reflect.ValueOf(target).Elem()
	for _, k := range keysOf(fields.Type()) {
		if written, ok := l.top[k.name]; ok {
			v.SetDefault(k.name, written)
		}
		field, origin := fields.FieldByIndex(k.index), variable(k.name)
		if l.outside && !isIdentity(k.name) {
			v.MustBindEnv(k.name, origin)
			if flag := changedFlag(l.flags, flagName(k.name)); flag != nil {
				origin = "--" + flag.Name
				if err := v.BindPFlag(k.name, flag); err != nil {
					return err
				}
			}
		}
		if found := v.Get(k.name); found != nil {
			written, inFile := found.(value)
			if !inFile {
				written = value{name: origin, node: parseTyped(found, field.Kind())}
			}
			if err := written.decode(field); err != nil {
				return err
			}
			if l.from != nil && !field.IsZero() {
				l.from[k.name] = l.layerOf(k.name, inFile)
			}
		}
	}
	return nil
}

func (l layers) layerOf(name string, inFile bool) layer {
	switch _, own := l.own[name]; {
	case inFile && own:
		return inSource
	case inFile:
		return atTop
	case changedFlag(l.flags, flagName(name)) != nil:
		return inFlag
	}
	return inVariable
}

func changedFlag(flags *pflag.FlagSet, name string) *pflag.Flag {
	if flags == nil || !flags.Changed(name) {
		return nil
	}
	return flags.Lookup(name)
}

// parseTyped turns the value of a variable or a flag into what the file would hold. A map is written as in the file.
// A list must be JSON, because [role=tab] is one selector.
func parseTyped(typed any, kind reflect.Kind) *yaml.Node {
	text := fmt.Sprint(typed)
	if list, ok := typed.([]string); ok { // a flag that may be repeated
		encoded, _ := json.Marshal(list) // strings always encode
		text = string(encoded)
	}
	isList := kind == reflect.Slice && strings.HasPrefix(strings.TrimSpace(text), "[") && json.Valid([]byte(text))
	var document yaml.Node
	if (isList || kind == reflect.Map) && yaml.Unmarshal([]byte(text), &document) == nil && len(document.Content) == 1 {
		return document.Content[0]
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}
