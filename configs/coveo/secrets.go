package coveo

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/rendex/rendex/configs"
)

var (
	// loginInURL reaches to the last @ before the path, as browsers do. A password may also hold an unescaped slash,
	// unless it could be a port.
	loginInURL = regexp.MustCompile(`^(?i)(\s*(?:https?://)?)([^/?#]*|[^/?#:\[]*:[0-9]*[^0-9/?#].*)@`)
	// secretParameter matches a query parameter whose name says that it is a secret, or may do so and has a long value.
	secretParameter = regexp.MustCompile(`(?i)[?&;](?:(?:[\w-]*(?:token|secret|passw(?:or)?d|signature|credential|session[_-]?id|jwt|(?:api|access)[_-]?key)|pass|pwd?)=[^&#]+|` +
		`(?:[\w-]*key|sig|auth|code)=[^&#]{16,})`)
	// secretField matches what a login form calls a field that takes a secret.
	secretField = regexp.MustCompile(`(?i)pass|pw|pin|secret|token|key|code|otp|mfa|answer|credential`)
	notInAName  = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// variable returns the reference to a new variable. The prefix keeps a name in the export from choosing a variable
// that the user has for something else, such as RENDEX_PASSWORD or a cloud's key.
func (c *conversion) variable(purpose, holds string) string {
	const longest = 30
	name := "SITE"
	for _, part := range []string{c.source.Name, purpose} {
		part = notInAName.ReplaceAllString(part, "_")
		part = strings.Trim(part[:min(len(part), longest)], "_")
		if part != "" {
			name += "_" + strings.ToUpper(part)
		}
	}
	name = c.variables.unique(name)
	c.report.Variables = append(c.report.Variables, Variable{name, oneLine(holds)})
	return "${" + name + "}"
}

// plainOrVariable returns a value as it is written in a key that may hold references.
func (c *conversion) plainOrVariable(value string, secret bool, purpose, holds string) string {
	if value != "" && (secret || inVault(value) || looksRandom(value) || c.password != "" && strings.Contains(value, c.password)) {
		return c.variable(purpose, holds)
	}
	return configs.Literal(value)
}

// looksRandom tells whether a value has a long word of letters and digits, as a key does.
func looksRandom(value string) bool {
	const long = 16
	for word := range strings.FieldsSeq(value) {
		if len(word) >= long && strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter) {
			return true
		}
	}
	return false
}

// cutLogin takes the username and password out of a URL.
func cutLogin(typed string) (string, *identity) {
	parts := loginInURL.FindStringSubmatch(typed)
	if parts == nil {
		return typed, nil
	}
	name, password, _ := strings.Cut(parts[2], ":")
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	return parts[1] + typed[len(parts[0]):], &identity{name, text(password)}
}

var (
	loginInPattern = regexp.MustCompile(`(:\\?/\\?/)[^/*(\[:]+:[^/]*@`)
	// ownValue is a value that a pattern spells out, and not one that it describes.
	ownValue = regexp.MustCompile(`^(?:[\w%~=-]|\\?\.\w|\\[-+])+`)
)

// withoutSecrets respells a pattern for URLs that quotes a secret. anything is the pattern's syntax for any text.
func withoutSecrets(pattern, anything string) string {
	pattern = loginInPattern.ReplaceAllString(pattern, "$1")
	return secretParameter.ReplaceAllStringFunc(pattern, func(match string) string {
		const shortest = 8
		name, value, _ := strings.Cut(match, "=")
		if own := ownValue.FindString(value); len(own) >= shortest {
			return name + "=" + anything + value[len(own):]
		}
		return match
	})
}
