package coveo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl/scope"
)

// startURLs returns each usable one once. Their queries may hold secrets.
func (c *conversion) startURLs() (urls []string) {
	for i, typed := range c.from.addresses() {
		if strings.TrimSpace(typed) == "" {
			continue
		}
		if url, ok := c.address(fmt.Sprintf("start URL %d", i+1), typed); ok {
			urls = append(urls, url)
		}
	}
	return filled(urls)
}

// address returns a URL in its normal spelling and without its login.
func (c *conversion) address(what, typed string) (string, bool) {
	typed, login := cutLogin(typed)
	url, err := scope.Start(typed)
	if err != nil {
		c.note("%s is left out: it is not a web address", what)
		return "", false
	}
	c.inURL = cmp.Or(c.inURL, login)
	// The export must not choose a variable of the user's to be sent.
	return strings.ReplaceAll(url, "${", "$%7B"), true
}

// startAt gives the source its URLs, with a variable for each secret in their queries.
func (c *conversion) startAt(urls []string) {
	swaps := map[string]string{}
	for i, url := range urls {
		what := fmt.Sprintf("start URL %d", i+1)
		// Only a whole pair can be a variable. The others, as after a semicolon, are cut from what is left.
		for _, pair := range scope.Parameters(url) {
			if name, _, _ := strings.Cut(pair, "="); swaps[pair] == "" && secretParameter.FindString("?"+pair) == "?"+pair {
				swaps[pair] = name + "=" + c.variable(name, fmt.Sprintf("the value of %.40q, as it is written in %s", name, what))
			}
		}
		urls[i] = c.cutSecrets(what, scope.SwapParameters(url, swaps))
	}
	c.source.Scope.ExternalRedirects = true // Coveo follows one wherever it leads
	urls = filled(urls)
	if c.sitemap {
		c.source.Sitemaps = urls
		return
	}
	// A Web source finds its pages by links alone, and follows them over the whole host.
	c.source.URLs, c.source.Scope.IgnoreSiteSitemaps = urls, true
	c.source.Scope.WholeHost = slices.ContainsFunc(urls, func(url string) bool { return scope.Root(url) != scope.Origin(url)+"/" })
}

// cutSecrets takes out of a URL each parameter that looks like a secret, and is not a reference.
func (c *conversion) cutSecrets(what, url string) string {
	rest := secretParameter.ReplaceAllStringFunc(url, func(match string) string {
		name, value, _ := strings.Cut(match[1:], "=")
		if strings.HasPrefix(value, "${") {
			return match
		}
		c.note("%s has lost its parameter %.40q, which looks like a secret and cannot refer to a variable there: add it yourself", what, name)
		return ""
	})
	if strings.Contains(url, "?") && !strings.Contains(rest, "?") {
		rest = strings.Replace(rest, "&", "?", 1)
	}
	return rest
}
