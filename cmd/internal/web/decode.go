package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// decodeQuery fills the fields of a struct that are tagged query:"name". A parameter with no value is as if left out.
func decodeQuery(raw string, into any, strict bool) error {
	// A semicolon is text here, as it is for browsers.
	params, err := url.ParseQuery(strings.ReplaceAll(raw, ";", "%3B"))
	if err != nil {
		return badRequest("the URL's parameters cannot be read (%v): percent-encode their values", err)
	}
	var known []string
	for field, target := range reflect.ValueOf(into).Elem().Fields() {
		name := field.Tag.Get("query")
		known = append(known, name)
		values := slices.DeleteFunc(params[name], func(value string) bool { return value == "" })
		if err := setParameter(target, values); err != nil {
			return badRequest("the parameter %s %v", name, err)
		}
	}
	for name := range params {
		if strict && !slices.Contains(known, name) {
			return badRequest("there is no parameter %.60q: this takes %s", name, cmp.Or(strings.Join(known, ", "), "none"))
		}
	}
	return nil
}

func setParameter(target reflect.Value, values []string) error {
	for i := range values {
		values[i] = strings.ToValidUTF8(values[i], "\uFFFD")
	}
	switch kind := target.Kind(); {
	case len(values) == 0:
	case kind == reflect.Slice:
		target.Set(reflect.ValueOf(values))
	case len(values) > 1:
		return errors.New("is given more than once: keep one")
	case kind == reflect.Int:
		n, err := strconv.ParseUint(values[0], 10, 31)
		if err != nil {
			return fmt.Errorf("is %.40q: give a whole number from 0 to 2147483647", values[0])
		}
		target.SetInt(int64(n))
	case kind == reflect.Bool:
		yes, err := strconv.ParseBool(values[0])
		if err != nil {
			return fmt.Errorf("is %.40q: give true or false", values[0])
		}
		target.SetBool(yes)
	default:
		target.SetString(values[0])
	}
	return nil
}

// mostDiscarded is how much more is read of a body that is too large, in bytes.
const mostDiscarded = 256 << 20

// readBody returns a body of UTF-8 text, without the space around it.
func readBody(c call, limit int64, remedy string) ([]byte, error) {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "the body is over %d bytes: %s", limit, remedy)
	if c.ContentLength > limit && c.Header.Get("Expect") != "" { // the client has yet to send it
		return nil, tooLarge
	}
	switch data, err := io.ReadAll(io.LimitReader(c.Body, limit+1)); {
	case int64(len(data)) > limit:
		// Many clients read no answer until they have sent all, and would report a broken pipe in its place.
		_, _ = io.CopyN(io.Discard, c.Body, mostDiscarded)
		return nil, tooLarge
	case err != nil:
		return nil, badRequest("the body did not arrive whole: send it again")
	case !utf8.Valid(data):
		return nil, badRequest("the body is not UTF-8 text: send JSON in UTF-8, uncompressed")
	default:
		return bytes.TrimSpace(withoutBOM(data)), nil
	}
}

// decodeJSON reads one value with no unknown members. Its error follows the name of what was read.
func decodeJSON(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil && decoder.InputOffset() < int64(len(data)) {
		return errors.New("holds more than one JSON value: send one, or an array where a batch is allowed")
	}
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("is not JSON: %w, at byte %d", syntax, syntax.Offset)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("has a JSON %s%s where %s belongs", wrong.Value, strings.TrimSuffix(" as "+wrong.Field, " as "), jsonKind(wrong.Type))
	}
	if member, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		return fmt.Errorf("has the unknown member %.60s: /api/openapi.yaml lists the known ones", member)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("is not JSON: it ends too soon")
	}
	return fmt.Errorf("cannot be used: %w", err)
}

func jsonKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}
