package configs

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/scope"
)

var (
	// reference matches $${, ${NAME}, ${file:PATH}, and any other ${, which is a mistake.
	reference = regexp.MustCompile(`\$\$\{|\$\{(?:([A-Za-z_]\w*)\}|file:([^}]+)\})?`)
	// bareVariable matches a variable as a shell would take it.
	bareVariable = regexp.MustCompile(`^\$([A-Z_][A-Z\d_]*)$`)
	// notInAQuery matches what shows that a value was not copied from a URL, and has yet to be escaped.
	notInAQuery = regexp.MustCompile(`[^!-~]|["#&'<>]`)
)

// SecretVariable returns the variable to set in place of a flag that would hold a secret, or "" for any other flag.
func SecretVariable(flag string) string {
	for _, k := range keysOf(reflect.TypeFor[crawl.Source]()) {
		if k.secret && flagName(k.name) == flag {
			return variable(k.name)
		}
	}
	return ""
}

func isSecret(field reflect.StructField) bool { return field.Tag.Get("secret") == "true" }

// holdsSecret tells whether a field is a secret, or a list of structs that have one.
func holdsSecret(field reflect.StructField) bool {
	t := field.Type
	return isSecret(field) || t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct &&
		slices.ContainsFunc(reflect.VisibleFields(t.Elem()), isSecret)
}

// addSecrets completes a copy of the entry's source: it replaces the references in what the file gave, adds the headers
// from the command line, and asks for a password that is missing.
func (c *Config) addSecrets(source *crawl.Source, e *entry) error {
	fields := reflect.ValueOf(source).Elem()
	for _, k := range keysOf(fields.Type()) {
		if !e.from[k.name].inFile() {
			continue
		}
		all := isSecret(fields.Type().FieldByIndex(k.index)) || isUsername(k.name)
		if err := expandWithin(fields.FieldByIndex(k.index), all, filepath.Dir(c.File)); err != nil {
			return fmt.Errorf("%s: %s: %w", e.placeOf(k.name), k.name, err)
		}
	}

	if err := expandStepsFile(source); err != nil {
		return fmt.Errorf("login_steps_file: %w", err)
	}

	account := &source.Fetch
	if e.from["urls"].inFile() || e.from["sitemaps"].inFile() {
		var err error
		if account.SecretParameters, err = secretParameters(e.URLs, filepath.Dir(c.File)); err != nil {
			return fmt.Errorf("%s: %w", e.placeOf("urls"), err)
		}
	}
	for name, typed := range c.headers {
		value, err := expand(typed, "")
		if err != nil {
			return fmt.Errorf("--header %s: %w", name, err)
		}
		account.Headers = withHeader(account.Headers, name, value)
	}

	onlyForGate := account.HTTPPassword != "" && !e.hasLogin()
	if c.AskPassword == nil || account.Username == "" || account.Password != "" || account.KerberosKeytabFile != "" || onlyForGate {
		return nil
	}
	var err error
	account.Password, err = c.AskPassword(*source)
	return err
}

// expandStepsFile puts a file's steps in its place, if their values have references. A relative path starts from the
// file's folder.
func expandStepsFile(source *crawl.Source) error {
	login := &source.Login
	if usable := login.Validate() == nil; login.StepsFile == "" || !usable {
		return nil
	}
	sequence, err := login.ReadStepsFile()
	if err != nil {
		return err
	}
	written := sequence.Steps
	err = expandWithin(reflect.ValueOf(&sequence.Steps).Elem(), false, filepath.Dir(login.StepsFile))
	if err == nil && !reflect.DeepEqual(sequence.Steps, written) {
		login.Steps, login.StepsIf, login.StepsFile = sequence.Steps, sequence.If, ""
	}
	return err
}

// secretParameters looks up the references in the queries of start URLs, which keep them. See
// fetch.Options.SecretParameters.
func secretParameters(starts []string, folder string) (map[string]string, error) {
	var sent map[string]string
	for _, start := range starts {
		for _, pair := range scope.Parameters(start) {
			name, written, _ := strings.Cut(pair, "=")
			if !strings.Contains(written, "${") {
				continue
			}
			value, err := expand(written, folder)
			if err != nil {
				return nil, fmt.Errorf("the parameter %s: %w", name, err)
			}
			if notInAQuery.MatchString(value) {
				value = url.QueryEscape(value)
			}
			if sent == nil {
				sent = map[string]string{}
			}
			sent[pair] = name + "=" + value
		}
	}
	return sent, nil
}

// expandWithin replaces the references in v's secret fields, or in all of its text. It copies the lists and maps that
// it goes through, since they are the entry's.
func expandWithin(v reflect.Value, all bool, folder string) (err error) {
	switch kind := v.Kind(); {
	case v.IsZero():
	case kind == reflect.String && all:
		var text string
		text, err = expand(v.String(), folder)
		v.SetString(text)
	case kind == reflect.Struct:
		for field, member := range v.Fields() {
			if field.IsExported() {
				err = cmp.Or(err, expandWithin(member, all || isSecret(field), folder))
			}
		}
	case kind == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for _, item := range v.Seq2() {
			err = cmp.Or(err, expandWithin(item, all, folder))
		}
	case kind == reflect.Map:
		expanded := reflect.MakeMap(v.Type())
		for name, written := range v.Seq2() {
			member := reflect.New(written.Type()).Elem()
			member.Set(written)
			err = cmp.Or(err, expandWithin(member, all, folder))
			expanded.SetMapIndex(name, member)
		}
		v.Set(expanded)
	}
	return err
}

// expand replaces the references in text. What they stand for is taken as it is. A relative path starts from folder.
func expand(text, folder string) (string, error) {
	// Sent as a password, the variable's name would count towards locking the account.
	if name := bareVariable.FindStringSubmatch(text); name != nil && os.Getenv(name[1]) != "" {
		return "", fmt.Errorf("a variable is referred to with braces: write ${%s}", name[1])
	}
	var first error
	text = reference.ReplaceAllStringFunc(text, func(match string) string {
		value, err := lookUp(match, folder)
		first = cmp.Or(first, err)
		return value
	})
	return text, first
}

func lookUp(match, folder string) (string, error) {
	parts := reference.FindStringSubmatch(match)
	switch name, path := parts[1], parts[2]; {
	case match == "$${":
		return "${", nil
	case path != "":
		return readSecret(resolvePath(path, folder))
	case name == "":
		return "", errors.New("a ${ begins neither ${NAME} nor ${file:PATH}: write $${ if it is part of the value")
	case os.Getenv(name) == "":
		return "", fmt.Errorf("the variable %s is not set: export it", name)
	default:
		return os.Getenv(name), nil
	}
}

func readSecret(path string) (string, error) {
	data, err := readText(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the secret: %w: correct the path in ${file:…}", err)
	}
	secret := strings.TrimRight(string(data), "\r\n")
	if secret == "" {
		return "", fmt.Errorf("%s is empty: put the secret in it", path)
	}
	return secret, nil
}
