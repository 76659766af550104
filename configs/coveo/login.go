package coveo

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/rendex/rendex/configs"
	"github.com/rendex/rendex/loginseq"
)

// login gives the source its form login, if it has one, and a variable for each credential that it needs.
func (c *conversion) login() {
	account := identity{c.from.Username, c.from.Password}
	for _, name := range slices.Sorted(maps.Keys(c.from.Configuration.UserIdentities)) {
		if other := c.from.Configuration.UserIdentities[name]; account == (identity{}) {
			account = other
		} else if other != account && other != (identity{}) {
			c.note("the user identity %.60q is left out: a source has one", name)
		}
	}
	c.password = string(account.Password)

	needsName, needsPassword := false, false
	if f := c.form(); f != nil && c.formLogin(f) {
		for _, in := range f.Inputs {
			if in.kind() == "username" {
				account.UserName = cmp.Or(account.UserName, string(in.Value))
			}
		}
		needsName, needsPassword = c.types(loginseq.UsernameValue), c.types(loginseq.PasswordValue)
	}
	switch fetch := &c.source.Fetch; {
	case c.inURL == nil || *c.inURL == account:
	case account == identity{} && c.source.Login.URL == "":
		account = *c.inURL
	default:
		fetch.HTTPUsername = c.username(*c.inURL, "HTTP username", "the username that was in the URL")
		fetch.HTTPPassword = c.variable("HTTP password", "the password that was in the URL")
	}
	if account.UserName != "" || needsName {
		c.source.Fetch.Username = c.username(account, "username", "the username")
	}
	if account != (identity{}) || needsName || needsPassword {
		c.source.Fetch.Password = c.variable("password", "the password")
	}
}

// username is a variable if the export lacks the name, or if it could be a token that has no password beside it.
func (c *conversion) username(account identity, purpose, holds string) string {
	name := account.UserName
	isToken := account.Password == "" && looksRandom(name) && !strings.ContainsAny(name, `@\`)
	if name == "" || inVault(name) || isToken || strings.ContainsFunc(name, unicode.IsControl) {
		return c.variable(purpose, holds)
	}
	return configs.Literal(name)
}

// types tells whether the login types one of the source's credentials.
func (c *conversion) types(credential string) bool {
	login := c.source.Login
	if len(login.Steps)+len(login.Parameters) == 0 {
		return true
	}
	return slices.Contains(slices.Collect(maps.Values(login.Parameters)), credential) ||
		slices.ContainsFunc(flatten(login.Steps), func(s *loginseq.Step) bool { return s.Value == credential })
}
