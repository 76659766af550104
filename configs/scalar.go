package configs

import (
	"encoding"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

func (v value) decodeScalar(field reflect.Value) error {
	if v.node.Kind != yaml.ScalarNode {
		return v.errorf("takes a single value: put it in quotes if it has brackets or a colon")
	}
	if err := v.checkQuoting(); err != nil {
		return err
	}
	switch target := field.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		if err := target.UnmarshalText([]byte(strings.TrimSpace(v.node.Value))); err != nil {
			return v.errorf("cannot be used: %w", err)
		}
		return nil
	case *time.Duration:
		return set(v, target, parseDuration, "write a time with its unit, such as 500ms, 5s, 2m, 12h or 7d")
	case *int64:
		return set(v, target, parseSize, "write a size, such as 500KB or 20MB")
	case *int:
		return set(v, target, strconv.Atoi, "write a whole number, in digits alone")
	case *float64:
		return set(v, target, func(s string) (float64, error) { return strconv.ParseFloat(s, 64) }, "write a number")
	case *bool:
		return set(v, target, parseBool, "write true or false")
	}
	if field.Kind() != reflect.String {
		return v.errorf("cannot be set: its type, %s, has no written form", field.Type())
	}
	if err := v.checkText(); err != nil {
		return err
	}
	if isPath(v.name) {
		field.SetString(resolvePath(strings.TrimSpace(v.node.Value), filepath.Dir(v.file)))
	} else {
		field.SetString(v.node.Value)
	}
	return nil
}

var (
	typographicQuotes = regexp.MustCompile(`^[“„‘][^“„”]*[”“’]$`)
	standardTag       = regexp.MustCompile(`^!!(str|int|float|bool|timestamp)$`)
)

// checkQuoting looks for a value in the file that YAML reads as something else than was meant, for want of straight
// quotes. It only warns of one that can well be meant as it stands.
func (v value) checkQuoting() error {
	text, comment := v.node.Value, v.node.LineComment
	cutShort := len(comment) > 1 && comment[1] != ' ' // as in main #app
	switch {
	case v.file == "":
	case v.node.Style&yaml.TaggedStyle != 0 && !standardTag.MatchString(v.node.Tag):
		return v.errorf("begins with !, which YAML reads as a tag: put it in quotes")
	case v.node.Style != 0:
	case cutShort && (v.selector || isSelector(v.name)):
		return v.errorf(cutByHash)
	case cutShort && strings.HasSuffix(v.name, "password") && !strings.HasSuffix(text, "}"):
		v.warn(cutByHash)
	case typographicQuotes.MatchString(text):
		v.warn(`is in typographic quotes, which count as part of it: put " or ' in their place or, to keep them, around them`)
	}
	return nil
}

const cutByHash = "is cut short by a #: put it in quotes, or a space after the # of a comment"

// secondURL matches where another URL follows the first. Within a query, a comma and a URL may be a value.
var secondURL = regexp.MustCompile(`(?i)(\s|^[^?]*[,;])https?://`)

// checkText refuses text that would be taken as it stands, although it is plainly meant otherwise.
func (v value) checkText() error {
	text := v.node.Value
	if v.name == "urls" || v.name == "sitemaps" {
		if secondURL.MatchString(strings.TrimSpace(text)) {
			return v.errorf("has several URLs as one: write [first, second], or begin each line with a hyphen")
		}
		text, _, _ = strings.Cut(text, "?") // a query may refer to secrets
	}
	if v.file != "" && invitesReference(v.name) && strings.Contains(text, "${") {
		return v.errorf("cannot refer to a variable, as only secrets can: write the value itself")
	}
	return nil
}

// resolvePath makes a relative path start from folder, and one that begins with ~/ from the user's home.
func resolvePath(path, folder string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func set[T any](v value, target *T, parse func(string) (T, error), advice string) (err error) {
	if *target, err = parse(strings.TrimSpace(v.node.Value)); err != nil {
		return v.errorf("is %.40q: %s", v.node.Value, advice)
	}
	return nil
}

var (
	spaceBeforeUnit = regexp.MustCompile(`(\d) +(\pL)`)
	wholeDays       = regexp.MustCompile(`^(\d{1,5})d$`)
	sizeWithUnit    = regexp.MustCompile(`^(\d+(?:\.\d+)?) *(?:([KMG])I?)?B?$`)
)

// parseDuration reads Go's syntax, and whole days.
func parseDuration(text string) (time.Duration, error) {
	text = spaceBeforeUnit.ReplaceAllString(text, "$1$2")
	if days := wholeDays.FindStringSubmatch(text); days != nil {
		hours, err := time.ParseDuration(days[1] + "h")
		return 24 * hours, err
	}
	return time.ParseDuration(text)
}

// parseSize reads a number of bytes. KB, MB and GB are powers of 1024.
func parseSize(text string) (int64, error) {
	parts := sizeWithUnit.FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return 0, strconv.ErrSyntax
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	size := math.Ldexp(number, 10*slices.Index([]string{"", "K", "M", "G"}, parts[2]))
	if err != nil || size >= math.MaxInt64 || parts[2] == "" && strings.Contains(parts[1], ".") {
		return 0, strconv.ErrRange
	}
	return int64(size), nil
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, strconv.ErrSyntax
}
