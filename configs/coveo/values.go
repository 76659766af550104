package coveo

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/rendex/rendex/crawl"
)

// Each function here makes a change that reads a parameter's value as one type. No error quotes the value.

func words(set func(*crawl.Source, string)) change {
	return func(s *crawl.Source, value text) error {
		set(s, string(value))
		return nil
	}
}

func toggle(set func(*crawl.Source, bool)) change {
	return func(s *crawl.Source, value text) error {
		on, err := parseSwitch(value)
		if err == nil {
			set(s, on)
		}
		return err
	}
}

func when(set func(*crawl.Source)) change { return onlyIf(true, set) }

func unless(set func(*crawl.Source)) change { return onlyIf(false, set) }

func onlyIf(wanted bool, set func(*crawl.Source)) change {
	return toggle(func(s *crawl.Source, on bool) {
		if on == wanted {
			set(s)
		}
	})
}

func parseSwitch(value text) (bool, error) {
	on, err := strconv.ParseBool(strings.ToLower(strings.TrimSpace(string(value))))
	if err != nil {
		return false, errors.New("it is neither true nor false")
	}
	return on, nil
}

// number takes the 32 bits that Coveo has for one, so that no time made of it overflows.
func number(set func(*crawl.Source, int)) change {
	return func(s *crawl.Source, value text) error {
		n, err := strconv.ParseUint(strings.TrimSuffix(string(value), ".0"), 10, 31)
		if err != nil {
			return errors.New("it is not a whole number from 0 to 2147483647")
		}
		set(s, int(n))
		return nil
	}
}

func milliseconds(set func(*crawl.Source, time.Duration)) change { return times(time.Millisecond, set) }

func seconds(set func(*crawl.Source, time.Duration)) change { return times(time.Second, set) }

func times(unit time.Duration, set func(*crawl.Source, time.Duration)) change {
	return number(func(s *crawl.Source, n int) { set(s, time.Duration(n)*unit) })
}

func list(set func(*crawl.Source, []string)) change {
	return func(s *crawl.Source, value text) error {
		var items []string
		if json.Unmarshal([]byte(value), &items) != nil {
			return errors.New("it is not a JSON list of texts")
		}
		items = filled(items)
		if items != nil {
			set(s, items)
		}
		return nil
	}
}

// filled returns the items that are not blank, trimmed and each once. It returns nil if there are none.
func filled(items []string) (kept []string) {
	seen := map[string]bool{"": true}
	for _, item := range items {
		item = strings.TrimSpace(item)
		if !seen[item] {
			kept, seen[item] = append(kept, item), true
		}
	}
	return kept
}
