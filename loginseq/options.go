package loginseq

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"time"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract/selector"
)

// Options say how a source signs in with a form. With none set, it does not.
type Options struct {
	// URL is the page that shows the login form, or leads to it.
	URL string `mapstructure:"login_url" json:"login_url,omitempty"`
	// Username and Password are what is typed. The crawler sets them from the source's credentials.
	Username string `mapstructure:"-" json:"-"`
	Password string `mapstructure:"-" json:"-"`
	// TOTPSecret makes one-time codes. It is Base32, or an otpauth:// URL.
	TOTPSecret string `mapstructure:"totp_secret" json:"-" secret:"true"`
	// Delay is a fixed time that the login page is given before its form is looked for.
	Delay time.Duration `mapstructure:"login_delay" json:"login_delay,omitempty"`
	// Force signs in anew at the start of each run, though a login was saved.
	Force bool `mapstructure:"force_login" json:"force_login,omitempty"`

	// Form is an XPath that chooses the form. Parameters are values for its fields, by name.
	Form       string            `mapstructure:"login_form" json:"login_form,omitempty"`
	Parameters map[string]string `mapstructure:"login_parameters" json:"-" secret:"true"`

	// Steps, or those in StepsFile, are run in place of finding the form. [ParseSequence] gives the file's formats.
	Steps     []Step `mapstructure:"login_steps" json:"login_steps,omitempty"`
	StepsFile string `mapstructure:"login_steps_file" json:"login_steps_file,omitempty"`
	// StepsIf is what the login page must meet for Steps to run. On any other page the form is looked for.
	StepsIf Condition `mapstructure:"login_steps_if" json:"login_steps_if,omitzero"`

	// SignedOut adds signs of a lost login to those that are always looked for.
	SignedOut SignedOutWhen `mapstructure:"signed_out_when" json:"signed_out_when,omitzero"`

	// Cookies are written as in a Set-Cookie or a Cookie header, and set as if a start URL had sent them.
	Cookies []string `mapstructure:"cookies" json:"-" secret:"true"`
}

// Validate reports the first unusable setting. It does not read StepsFile.
func (o Options) Validate() error {
	if len(o.Steps) == 0 && !o.StepsIf.IsZero() {
		return errors.New("login_steps_if has no effect without login_steps: set both, or neither")
	}
	if o.URL == "" {
		if o.Form+o.StepsFile != "" || len(o.Steps)+len(o.Parameters) > 0 || o.Force || o.SignedOut.isSet() {
			return errors.New("the login settings need login_url: add the address of the login page")
		}
		return nil
	}
	if u, err := url.Parse(o.URL); err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
		return errors.New("login_url is not a web address: write it as https://example.com/login")
	}
	scripted := len(o.Steps) > 0 || o.StepsFile != ""
	switch {
	case len(o.Steps) > 0 && o.StepsFile != "":
		return errors.New("login_steps and login_steps_file are both set: keep one")
	case scripted && (o.Form != "" || len(o.Parameters) > 0):
		return errors.New("login_form and login_parameters have no effect on a login sequence: remove them, or the sequence")
	case o.Delay < 0:
		return errors.New("login_delay cannot be negative")
	}
	if o.Form != "" {
		form, err := selector.CompileXPath(o.Form)
		if err != nil {
			return fmt.Errorf("login_form: %w", err)
		}
		if !form.FindsNodes() {
			return errors.New("login_form must select an element, as //form[@id='login'] does")
		}
	}
	for i, step := range o.Steps {
		if err := step.Validate(); err != nil {
			return fmt.Errorf("login step %d: %w", i+1, err)
		}
	}
	for _, selector := range o.StepsIf.Selector {
		if err := selector.Validate(); err != nil {
			return fmt.Errorf("login_steps_if: %w", err)
		}
	}
	if o.TOTPSecret != "" {
		if _, err := newCodes(o.TOTPSecret); err != nil {
			return err
		}
	}
	_, err := o.SignedOut.compile()
	return err
}

// namedForm returns the first element that login_form selects, or nil if that is not set.
func (o Options) namedForm(tree *html.Node) (*html.Node, error) {
	if o.Form == "" {
		return nil, nil
	}
	xpath, err := selector.CompileXPath(o.Form)
	if err != nil {
		return nil, err
	}
	matches, err := new(selector.Search).Find(xpath, tree)
	if len(matches) == 0 {
		return nil, cmp.Or(err, errors.New("login_form matches nothing on the page"))
	}
	return matches[0].Node, nil
}
