package extract

import (
	"errors"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl/extract/internal/plain"
)

// SettingError is a mistake within a nested setting. Its Path lets the reader of a file name the line.
type SettingError struct {
	Path []Step
	Err  error
}

// Step leads to the value of a key or, if Key is empty, to a list's entry.
type Step struct {
	Key   string
	Index int
}

func (e *SettingError) Error() string {
	var keys []string
	for _, step := range e.Path {
		if step.Key != "" {
			keys = append(keys, plain.OneLine(step.Key))
		}
	}
	return strings.Join(slices.Compact(keys), ".") + ": " + e.Err.Error()
}

func (e *SettingError) Unwrap() error { return e.Err }

// underKey returns err, unless it is nil, as a mistake in the value of a key.
func underKey(key string, err error) error { return underStep(Step{Key: key}, err) }

func underStep(step Step, err error) error {
	if inner, ok := errors.AsType[*SettingError](err); ok {
		return &SettingError{Path: slices.Insert(inner.Path, 0, step), Err: inner.Err}
	}
	if err != nil {
		return &SettingError{Path: []Step{step}, Err: err}
	}
	return nil
}

// compileEach compiles the entries of the list under a key.
func compileEach[Written, Compiled any](key string, list []Written, compile func(Written) (Compiled, error)) ([]Compiled, error) {
	all := make([]Compiled, len(list))
	for i, written := range list {
		var err error
		if all[i], err = compile(written); err != nil {
			return nil, underKey(key, underStep(Step{Index: i}, err))
		}
	}
	return all, nil
}
