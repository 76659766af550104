package crawl

import (
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/storage"
)

// maxAdmitted bounds the memory of recent URLs. Forgetting one only costs the database a look-up.
const maxAdmitted = 1 << 16

// admit is the one way into the frontier. It appends a normalised target to found, unless the rules keep it out or it
// was admitted lately. The target was found on from, which is nil for a start URL.
func (c *coordinator) admit(found []storage.Target, from *storage.Target, target storage.Target) []storage.Target {
	// A redirect's target may have to be visited again, which the frontier decides.
	if len(target.Redirects) == 0 && c.admitted[keyOf(target)] {
		return found
	}
	if from != nil {
		if !c.inScope(*from, target) {
			return found
		}
		target.FoundOn = from.URL
	}
	c.remember(keyOf(target))
	target.Origin = scope.Origin(target.URL)
	return append(found, target)
}

func (c *coordinator) remember(k key) {
	if len(c.admitted) == maxAdmitted {
		clear(c.admitted)
	}
	c.admitted[k] = true
}

func (c *coordinator) inScope(from, target storage.Target) bool {
	switch {
	case target.Role.IsSitemap():
		return true // a site may keep its sitemaps on any host
	case target.Role == storage.RoleStart:
		return sameHost(from.URL, target.URL)
	case len(target.Redirects) > 0:
		// A page outside the site came from a sitemap that the user gave, and may move within its host.
		return c.site.Contains(target.URL) || !c.site.Contains(from.URL) && sameHost(from.URL, target.URL)
	case from.Role == storage.RoleSitemap:
		return true
	case from.Role.IsSitemap():
		return c.site.Contains(target.URL)
	}
	return c.site.Contains(target.URL) && !scope.IsAsset(target.URL)
}

// sameHost tells whether to is on the origin of from, or on its www or https twin.
func sameHost(from, to string) bool {
	a, b := scope.Origin(from), scope.Origin(to)
	return a == b || scope.Twin(a+"/", b+"/")
}

// siteRoot returns the root of the site that a start URL stands for, once its redirects have led to a page. The root
// is that of the URL as typed, moved to its twin: a home page that redirects to /en/ still stands for the whole site.
func siteRoot(start storage.Target) string {
	chain := append(slices.Clone(start.Redirects), start.URL)
	root := scope.Root(chain[0])
	for _, url := range chain[1:] {
		if scope.Twin(chain[0], url) {
			root = scope.Root(url)
		}
	}
	return scope.Origin(start.URL) + strings.TrimPrefix(root, scope.Origin(root))
}

// openSite adds a start page's root to the site, and admits the sitemaps that its robots.txt declares, or else the
// usual one.
func (c *coordinator) openSite(start storage.Target, root string) []storage.Target {
	if !slices.Contains(c.site, root) {
		c.site = append(c.site, root)
		c.pending.Site = c.site
	}
	robotsFile := storage.Target{URL: start.Origin + "/robots.txt"}
	var found []storage.Target
	declared := false
	base := scope.NewBase(robotsFile.URL)
	for _, link := range c.host(start.Origin).rules.Sitemaps() {
		if url, err := base.Resolve(link); err == nil {
			found = c.admit(found, &robotsFile, storage.Target{URL: url, Role: storage.RoleSiteSitemap})
			declared = true
		}
	}
	if declared {
		return found
	}
	return c.admit(nil, &start, storage.Target{URL: start.Origin + "/sitemap.xml", Role: storage.RoleGuessedSitemap})
}
