package configs

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/scope"
)

func isUsername(name string) bool { return name == "username" || name == "http_username" }

// proofKeys are the keys whose values open a site. A proxy's password goes to the proxy, whatever the site.
func proofKeys() []string {
	names := []string{"kerberos_keytab_file", "login_steps_file"}
	for _, k := range keysOf(reflect.TypeFor[crawl.Source]()) {
		if k.secret && k.name != "proxy" {
			names = append(names, k.name)
		}
	}
	return names
}

// isCredential tells the keys that say who the crawler is at a site, and how it signs in there.
func isCredential(name string) bool {
	return isUsername(name) || strings.HasPrefix(name, "login_") || slices.Contains(proofKeys(), name) ||
		slices.Contains([]string{"basic_at_once", "kerberos_service", "credential_origins", "force_login", "signed_out_when"}, name)
}

func (s settings) withoutCredentials() settings {
	rest := maps.Clone(s)
	maps.DeleteFunc(rest, func(name string, _ value) bool { return isCredential(strings.Split(name, ".")[0]) })
	return rest
}

func (e *entry) hasLogin() bool { return e.Login.URL != "" }

// hasWrittenCredentials tells whether the file gives the entry any.
func (e *entry) hasWrittenCredentials() bool {
	for name, from := range e.from {
		if from.inFile() && isCredential(name) {
			return true
		}
	}
	return false
}

// sends tells whether the entry has a value for a proof key, and a use for it.
func (e *entry) sends(name string) bool {
	switch name {
	case "password", "http_password":
		return e.from[name] != unset && (e.Fetch.Username != "" || e.Fetch.HTTPUsername != "" || e.hasLogin())
	case "totp_secret":
		return e.from[name] != unset && e.hasLogin()
	}
	return e.from[name] != unset
}

// trusts tells whether the entry would send its credentials to url, if it began at the given URLs.
func (e *entry) trusts(starts []string, url string) bool {
	opts := fetch.DefaultOptions()
	opts.CredentialOrigins = e.Fetch.CredentialOrigins
	client, err := fetch.New(opts, starts)
	if err != nil {
		return true // the entry is kept, so that checking it reports the mistake
	}
	defer client.Close()
	return client.Trusts(url)
}

// defaultsFor returns the settings of a URL that no configured source covers. Where the file lists sources, the
// credentials at its top level were written for them.
func (c *Config) defaultsFor(url string) *entry {
	if len(c.sources) > 0 && c.defaults.hasWrittenCredentials() && !c.defaults.trusts(nil, url) {
		return &c.anonymous
	}
	return &c.defaults
}

// checkCredentials refuses a selection that would send a secret to a site that it may not have been meant for.
func (c *Config) checkCredentials(groups []group) error {
	for _, g := range groups {
		e := g.settings
		if e.Name == "" || !e.hasWrittenCredentials() {
			continue
		}
		for _, url := range g.urls {
			if !slices.Contains(e.URLs, url) && !e.trusts(e.URLs, url) {
				return fmt.Errorf("%s has credentials, which are not for %s: leave out --source, or add that origin "+
					"to its credential_origins", e.placeOf(""), scope.Origin(url))
			}
		}
	}
	if len(c.headers) > 0 {
		if err := checkShared("--header", groups); err != nil {
			return err
		}
	}
	for _, name := range proofKeys() {
		if err := checkShared(variable(name), sending(groups, name, inVariable)); err != nil {
			return err
		}
		// The file is ambiguous as a whole, whichever of its sources is selected.
		if inheritors := sending(groups, name, atTop); len(inheritors) > 0 {
			all, _ := c.configured("")
			if err := checkShared(c.File+": "+name+" at the top level", append(inheritors, sending(all, name, atTop)...)); err != nil {
				return err
			}
		}
	}
	return nil
}

// sending returns the groups that send a key's value from the given layer.
func sending(groups []group, name string, from layer) []group {
	return slices.DeleteFunc(slices.Clone(groups), func(g group) bool {
		return g.settings.from[name] != from || !g.settings.sends(name)
	})
}

// checkShared refuses a secret that belongs to no one source if the groups that get it are at several sites. The URLs of
// a configured source count as one site, and those in credential_origins as none.
func checkShared(secret string, groups []group) error {
	first := ""
	for _, g := range groups {
		urls := g.urls
		if g.settings.Name != "" {
			homes, _ := g.settings.Homes() // a mistake in the URL list is reported when the source is checked
			urls = homes[:min(len(homes), 1)]
		}
		for _, url := range urls {
			switch origin := scope.Origin(url); {
			case origin == first, g.settings.trusts(nil, url):
			case first == "":
				first = origin
			default:
				return fmt.Errorf("%s would go to both %s and %s: set it in the source that it is for, or list both "+
					"origins in credential_origins", secret, first, origin)
			}
		}
	}
	return nil
}
