package coveo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/loginseq"
)

// form is a form login, in today's shape or in the older one of authenticationForms.
type form struct {
	FormURL              string
	AuthenticationFailed struct {
		Method string
		Values []string
	}
	ForceLogin                           bool
	EnableJavaScript                     *bool
	JavaScriptLoadingDelayInMilliseconds text
	CustomLoginSequence                  text

	// These describe a form that Coveo sends without reading its page.
	FormID, ActionURL string
	Inputs            []input

	Rest map[string]parameter `mapstructure:",remain"`

	// sensitive makes a secret of every value that is typed.
	sensitive bool
}

type input struct {
	Name, InputType, Type string
	Value                 text
}

func (in input) kind() string { return strings.ToLower(cmp.Or(in.InputType, in.Type)) }

// form returns nil if the source has none.
func (c *conversion) form() *form {
	var chosen *form
	if p, found := c.take("FormAuthenticationConfiguration", "FormAuthenticationConfig"); found {
		f := form{sensitive: p.Sensitive}
		if decode(string(p.Value), &f) != nil {
			c.note("%s is left out: its value is hidden or in an unknown form: set login_url", p.name)
		} else {
			chosen = &f
		}
	}
	for i, name := range slices.Sorted(maps.Keys(c.from.Configuration.AuthenticationForms)) {
		if f := c.from.Configuration.AuthenticationForms[name]; chosen == nil {
			chosen = &f
		} else {
			c.note("entry %d of authenticationForms is left out: a source has one login", i+1)
		}
	}
	return chosen
}

// formLogin tells whether the source has a login afterwards.
func (c *conversion) formLogin(f *form) bool {
	if strings.TrimSpace(f.FormURL) == "" {
		if !f.CustomLoginSequence.isEmpty() || len(f.Inputs) > 0 {
			c.note("the login is left out: it has no formUrl")
		}
		return false
	}
	const what = "the login's formUrl"
	url, ok := c.address(what, f.FormURL)
	if !ok || !c.try("the login", func(s *crawl.Source) error {
		s.Login.URL, s.Login.Force = c.cutSecrets(what, url), f.ForceLogin
		return nil
	}) {
		return false
	}
	if len(filled(f.AuthenticationFailed.Values)) > 0 {
		c.try("the login's validation method", f.setSignedOut)
	}
	c.loginNeedsChrome = len(f.Inputs) == 0
	if f.EnableJavaScript != nil {
		c.loginNeedsChrome = *f.EnableJavaScript
	}
	// As in Coveo, a sequence outranks the form's fields and its delay.
	if !c.sequence(f) {
		c.manualForm(f)
		if delay := f.JavaScriptLoadingDelayInMilliseconds; !delay.isEmpty() {
			setDelay := milliseconds(func(s *crawl.Source, d time.Duration) { s.Login.Delay = d })
			c.try("the login's delay", func(s *crawl.Source) error { return setDelay(s, delay) })
		}
	}
	// Rendex sends a form as its page declares it, with its hidden fields, and again whenever the login is lost.
	maps.DeleteFunc(f.Rest, func(name string, _ parameter) bool {
		return slices.Contains([]string{"actionmethod", "formcontenttype", "addfoundinputs", "secureurl", "reauthenticate"}, strings.ToLower(name))
	})
	c.noteUnknown("the login's ", f.Rest)
	return true
}

func (f *form) setSignedOut(s *crawl.Source) error {
	signs, values := &s.Login.SignedOut, filled(f.AuthenticationFailed.Values)
	patterns := func(anything string) []string {
		for i, value := range values {
			values[i] = withoutSecrets(value, anything)
		}
		return values
	}
	switch strings.ToLower(strings.ReplaceAll(f.AuthenticationFailed.Method, "_", "")) {
	case "redirectedtourl":
		signs.RedirectedTo = patterns("*")
	case "urlmatch":
		signs.URLMatches = patterns(".*")
	case "urldoesnotmatch":
		signs.URLDiffers = patterns(".*")
	case "pagecontains":
		signs.PageContains = values
	case "pagedoesnotcontain":
		signs.PageLacks = values
	case "cookienotset":
		signs.CookieMissing = values
	default:
		return fmt.Errorf("%.40q is not known: set signed_out_when", f.AuthenticationFailed.Method)
	}
	return nil
}

// manualForm fills in the page's own form, where Coveo sent the fields straight to an address.
func (c *conversion) manualForm(f *form) {
	if f.FormID != "" {
		c.try("the login's formId", func(s *crawl.Source) error {
			s.Login.Form = "//form[@id='" + f.FormID + "']"
			if strings.Contains(f.FormID, "'") {
				return errors.New("it has a quote: set login_form")
			}
			return nil
		})
	}
	values := map[string]string{}
	for _, in := range f.Inputs {
		if _, repeated := values[in.Name]; repeated || strings.TrimSpace(in.Name) == "" {
			continue
		}
		switch value := string(in.Value); in.kind() {
		case "username":
			values[in.Name] = loginseq.UsernameValue
		case "password":
			values[in.Name] = loginseq.PasswordValue
		case "submit", "button", "image", "reset", "file":
		default:
			if standsForCredential(value) {
				c.note("the login's input %.60q is left out: Rendex would send a credential in place of its value", in.Name)
				continue
			}
			values[in.Name] = c.plainOrVariable(value, f.sensitive || secretField.MatchString(in.Name),
				in.Name, fmt.Sprintf("the value of the login form's field %.60q", in.Name))
		}
	}
	if len(values) > 0 {
		c.source.Login.Parameters = values
	}
	if f.ActionURL != "" {
		c.note("the login's actionUrl is left out: the form is sent where its page says, and must have each field of login_parameters")
		c.trust(f.ActionURL)
	}
}

func standsForCredential(value string) bool {
	return value == loginseq.UsernameValue || value == loginseq.PasswordValue || value == loginseq.CodeValue
}

// trust lets the password go to an origin that the login names in full.
func (c *conversion) trust(pattern string) {
	const most = 20 // a sequence has five steps
	typed, _ := cutLogin(strings.TrimSpace(pattern))
	scheme, rest, _ := strings.Cut(typed, "://")
	host, _, _ := strings.Cut(rest, "/")
	// A * after a whole host name stands for the path. Anywhere else in it, it leaves the host open.
	url, err := scope.Normalize(scheme + "://" + strings.TrimSuffix(host, "*") + "/")
	if err != nil || strings.Contains(url, "*") || strings.HasSuffix(host, ".*") || len(c.source.Fetch.CredentialOrigins) == most {
		return
	}
	origin, trusted := scope.Origin(url), c.source.Fetch.CredentialOrigins
	if !slices.ContainsFunc(slices.Concat(c.source.URLs, c.source.Sitemaps, trusted, []string{c.source.Login.URL}), func(own string) bool {
		return scope.Origin(own) == origin
	}) {
		c.try("the login's origin", func(s *crawl.Source) error {
			s.Fetch.CredentialOrigins = append(slices.Clip(trusted), origin)
			return nil
		})
	}
}
