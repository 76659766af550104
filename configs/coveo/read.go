package coveo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-viper/mapstructure/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxInput   = 16 << 20
	maxSources = 500

	exportAdvice = `save the text of a source's "Edit configuration with JSON" panel`
)

// read returns the sources in a series of JSON values.
func read(in io.Reader) ([]*export, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), maxInput+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxInput:
		return nil, fmt.Errorf("it is over %d MB: export only the Web and Sitemap sources", maxInput>>20)
	case !utf8.Valid(data): // package json would replace the letters, and a rule that has one would match nothing
		return nil, errors.New("it is not UTF-8 text: save it as UTF-8")
	}
	var exports []*export
	for decoder := newDecoder(data); ; {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return exports, nil
		} else if err != nil {
			return nil, fmt.Errorf("%w: %s", explainSyntax(data, err), exportAdvice)
		}
		values, isList := value.([]any)
		if !isList {
			values = []any{value}
		}
		for _, value := range values {
			more, err := exportsIn(value)
			if err != nil {
				return nil, err
			}
			exports = append(exports, more...)
			if len(exports) > maxSources {
				return nil, fmt.Errorf("it holds over %d sources: import fewer at a time", maxSources)
			}
		}
	}
}

func newDecoder(data []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder
}

// explainSyntax gives only the place, as package json quotes what may be a part of a secret.
func explainSyntax(data []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON", 1+bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n")))
	}
	return errors.New("its JSON is cut off")
}

// exportsIn returns the source that a value is, or those of the snapshot that it is.
func exportsIn(value any) ([]*export, error) {
	var outer struct{ Resources *snapshot }
	if err := decode(value, &outer); err != nil {
		return nil, fmt.Errorf("%w: %s", err, exportAdvice)
	}
	if outer.Resources != nil {
		return outer.Resources.exports(), nil
	}
	return []*export{newExport(value)}, nil
}

func newExport(value any) *export {
	var e export
	e.mistake = decode(value, &e)
	return &e
}

// snapshot is the resources that bear on a crawl.
type snapshot struct {
	Source  []resource[any]
	Mapping []resource[mapping]
	Field   []resource[field]
}

type resource[Model any] struct {
	ResourceName string
	// Parents refer to other resources, as in {{ SOURCE.docs_4drH9a }}.
	Parents map[string]text
	Model   Model
}

func (s *snapshot) exports() []*export {
	fields, fieldNames := map[string]field{}, map[string]string{}
	for _, f := range s.Field {
		fields[strings.ToLower(f.Model.Name)], fieldNames[f.ResourceName] = f.Model, f.Model.Name
	}
	var exports []*export
	byName := map[string]*export{}
	for _, source := range s.Source {
		e := newExport(source.Model)
		exports, byName[source.ResourceName], e.fields = append(exports, e), e, fields
	}
	for _, m := range s.Mapping {
		if name, ok := fieldNames[referent(m.Model.FieldName, "FIELD")]; ok {
			m.Model.FieldName = name
		}
		for _, parent := range m.Parents {
			if e := byName[referent(string(parent), "SOURCE")]; e != nil {
				e.Mappings.List = append(e.Mappings.List, m.Model)
			}
		}
	}
	return exports
}

// referent returns the name of the resource that a reference stands for.
func referent(reference, kind string) string {
	return strings.TrimPrefix(strings.Trim(reference, "{} "), kind+".")
}

// decode fills target from a JSON value. It takes keys in any letter case, switches and numbers in strings, a single
// value for a list, and JSON inside a string.
func decode(value, target any) error {
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{Result: target, WeaklyTypedInput: true, DecodeHook: reshape})
	if err != nil {
		return err
	}
	if err = decoder.Decode(value); err == nil {
		return nil
	}
	if at, ok := errors.AsType[*mapstructure.DecodeError](err); ok && at.Name() != "" {
		return fmt.Errorf("%.100q has the wrong kind of value", at.Name())
	}
	return errors.New("it is not in Coveo's format")
}

// reshape brings a value into the shape of the type that it is for.
func reshape(_, to reflect.Type, value any) (any, error) {
	inner, isString := value.(string)
	switch {
	case to == reflect.TypeFor[text]() && !isString:
		encoded, err := json.Marshal(value)
		return string(encoded), err
	case to == reflect.TypeFor[parameter]():
		return asParameter(value), nil
	case isString && holdsObjects(to) && json.Valid([]byte(inner)):
		if err := newDecoder([]byte(inner)).Decode(&value); err != nil {
			return nil, err
		}
	}
	if _, isList := value.([]any); isList {
		switch to {
		case reflect.TypeFor[permissions]():
			return map[string]any{"PermissionLevels": value}, nil
		case reflect.TypeFor[mappings]():
			return map[string]any{"List": value}, nil
		}
	}
	return value, nil
}

func holdsObjects(t reflect.Type) bool {
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct || t.Kind() == reflect.Map
}

func asParameter(value any) any {
	object, _ := value.(map[string]any)
	if slices.ContainsFunc(slices.Collect(maps.Keys(object)), func(key string) bool {
		return strings.EqualFold(key, "value") || strings.EqualFold(key, "sensitive")
	}) {
		return object
	}
	return map[string]any{"Value": value}
}
