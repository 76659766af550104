package configs

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

var (
	secretHeader = regexp.MustCompile(`(?i)auth|cookie|key|token|secret|passw|session|credential|signature|jwt|bearer`)
	notInAName   = regexp.MustCompile(`\W+`)
)

// IsSecretHeader tells whether a header of this name usually carries a secret.
func IsSecretHeader(name string) bool { return secretHeader.MatchString(name) }

// flagHeaders returns the values of --header by name, with their references still in them.
func flagHeaders(flags *pflag.FlagSet) (map[string]string, error) {
	flag := changedFlag(flags, "header")
	if flag == nil {
		return nil, nil
	}
	var headers map[string]string
	for _, line := range flag.Value.(pflag.SliceValue).GetSlice() {
		name, value, ok := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !ok || name == "" || strings.ContainsAny(name, " \t=$") {
			return nil, errors.New("--header takes a name, a colon and a value: write --header 'X-Api-Key: ${API_KEY}'")
		}
		if IsSecretHeader(name) && !strings.Contains(strings.ReplaceAll(value, "$${", ""), "${") {
			return nil, fmt.Errorf("--header %s would show a secret to other users of this machine: put the value in a "+
				"variable and write --header '%[1]s: ${%s}', in single quotes",
				name, strings.ToUpper(notInAName.ReplaceAllString(name, "_")))
		}
		headers = withHeader(headers, name, value)
	}
	return headers, nil
}

// withHeader returns a copy of headers in which name, in any letter case, has the given value.
func withHeader(headers map[string]string, name, value string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, headers)
	maps.DeleteFunc(merged, func(other, _ string) bool { return strings.EqualFold(strings.TrimSpace(other), name) })
	merged[name] = value
	return merged
}
