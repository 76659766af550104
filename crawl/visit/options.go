package visit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/extract/document"
	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/robots"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/sitemap"
	"github.com/rendex/rendex/loginseq"
	"github.com/rendex/rendex/render"
)

// RenderMode says which pages go through Chrome.
type RenderMode string

// The render modes.
const (
	// RenderAuto skips Chrome for pages whose content it provably cannot change, and for those closed to crawlers.
	RenderAuto   RenderMode = "auto"
	RenderAlways RenderMode = "always"
	RenderNever  RenderMode = "never"
)

// Options are the settings of a Visitor.
type Options struct {
	Render RenderMode `mapstructure:"render" json:"render"`
	// FrameOrigins lists other origins whose frames are read as part of the page that holds them.
	FrameOrigins []string `mapstructure:"frame_origins" json:"frame_origins,omitempty"`

	Scope   scope.Options    `mapstructure:",squash" json:"scope"`
	Page    extract.Options  `mapstructure:",squash" json:"page"`
	Files   document.Options `mapstructure:",squash" json:"files"`
	Fetch   fetch.Options    `mapstructure:",squash" json:"fetch"`
	Browser render.Options   `mapstructure:",squash" json:"browser"`
	Login   loginseq.Options `mapstructure:",squash" json:"login"`
	Sitemap sitemap.Options  `mapstructure:",squash" json:"sitemap"`
	Robots  robots.Options   `mapstructure:",squash" json:"robots"`
}

// DefaultOptions returns the settings that apply when the user gives none.
func DefaultOptions() Options {
	return Options{
		Render: RenderAuto, Fetch: fetch.DefaultOptions(), Browser: render.DefaultOptions(),
		Scope: scope.DefaultOptions(), Page: extract.DefaultOptions(), Files: document.DefaultOptions(),
		Sitemap: sitemap.DefaultOptions(), Robots: robots.DefaultOptions(),
	}
}

// Validate reports the first unusable setting.
func (o Options) Validate() error {
	switch o.mode() {
	case RenderAuto, RenderAlways:
	case RenderNever:
		if o.Browser.Visible {
			return fmt.Errorf("there is no browser to show while render is %s: leave out one of the two", RenderNever)
		}
	default:
		return fmt.Errorf("render is %q: use %s, %s or %s", o.Render, RenderAuto, RenderAlways, RenderNever)
	}
	if _, err := originRoots("frame_origins", o.FrameOrigins); err != nil {
		return err
	}
	for _, part := range []interface{ Validate() error }{o.Scope, o.Page, o.Files, o.Fetch, o.Sitemap, o.Robots, o.Browser} {
		if err := part.Validate(); err != nil {
			return err
		}
	}
	if o.Scope.FollowCanonical && o.Page.IgnoreCanonical {
		return errors.New("follow_canonical and ignore_canonical contradict each other: leave out one of the two")
	}
	login, err := o.login()
	if err != nil {
		return err
	}
	if o.mode() == RenderNever && (len(login.Steps) > 0 || login.StepsFile != "") {
		return fmt.Errorf("a login sequence needs Chrome, and render is %s: use login_form, or another render mode", RenderNever)
	}
	if o.Fetch.RefuseCookies && (login.URL != "" || len(login.Cookies)+len(login.Steps) > 0 || login.StepsFile != "") {
		return errors.New("a login needs cookies, and refuse_cookies is set: leave out one of the two")
	}
	return login.Validate()
}

// login returns the login's settings, with the source's credentials and a normalised URL.
func (o Options) login() (login loginseq.Options, err error) {
	login = o.Login
	login.Username, login.Password = o.Fetch.Username, o.Fetch.Password
	// A Cookie header would be lost on a redirect, and could not be replaced by the site.
	for name, value := range o.Fetch.Headers {
		if strings.EqualFold(strings.TrimSpace(name), "Cookie") {
			login.Cookies = slices.Concat(strings.Split(value, ";"), login.Cookies)
		}
	}
	if login.URL != "" {
		if login.URL, err = scope.Start(login.URL); err != nil {
			return login, fmt.Errorf("login_url: %w", err)
		}
	}
	return login, nil
}

// mode returns the render mode in force. Whoever asks for a window expects to see every page in it.
func (o Options) mode() RenderMode {
	mode := RenderMode(strings.ToLower(string(o.Render)))
	if mode == RenderAuto && o.Browser.Visible {
		return RenderAlways
	}
	return mode
}

// originRoots normalises the origins that the user listed under a setting.
func originRoots(setting string, origins []string) (scope.Site, error) {
	var roots scope.Site
	for _, typed := range origins {
		url, err := scope.Start(typed)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting, err)
		}
		roots = append(roots, scope.Origin(url)+"/")
	}
	return roots, nil
}
