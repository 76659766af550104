package crawl

import (
	"slices"

	"github.com/rendex/rendex/crawl/extract/document"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/storage"
)

// maxAdmitted bounds the memory of recent URLs. Forgetting one only costs the database a look-up.
const maxAdmitted = 1 << 16

// admit is the one way into the frontier. It gives a normalised target its identity and appends it to found, unless it
// is out of scope or was admitted lately. The target was found on from, which is nil if the user gave it.
//
// The source's rules are applied by screen when the target's turn comes. So the log can name the rule, and an indexed
// page meets a new one even if nothing leads to it.
func (c *coordinator) admit(found []storage.Target, from *storage.Target, target storage.Target) []storage.Target {
	if target.Role == storage.RolePage || target.Role == storage.RoleUnlinked {
		// A server that redirects from the identity to another spelling insists on that one.
		if url := c.rules.Identify(target.URL); !slices.Contains(target.Redirects, url) {
			target.URL = url
		}
	}
	// A redirect's target may have to be visited again, and a listing may bring a date. The frontier decides.
	if len(target.Redirects) == 0 && !target.Listed && c.admitted[keyOf(target)] {
		return found
	}
	if from != nil {
		if !c.inScope(*from, target) {
			// Links and sitemaps keep a site's old address long after it has moved to https or www, and a server behind
			// a proxy may redirect to http.
			if own := c.site.Respell(target.URL); own != "" && own != target.URL && !slices.Contains(target.Redirects, own) {
				target.URL = own
				return c.admit(found, from, target)
			}
			return found
		}
		target.FoundOn, target.Depth = from.URL, c.depthOf(*from, target)
	}
	c.remember(keyOf(target))
	if target.Origin = scope.Origin(target.URL); c.rules.HasSpellings() && !target.Role.IsSitemap() {
		target.Key = c.rules.Key(target.URL)
	}
	return append(found, target)
}

func (c *coordinator) admitLinks(found []storage.Target, from *storage.Target, links []string) []storage.Target {
	if len(c.site) == 0 {
		return found
	}
	for _, link := range links {
		found = c.admit(found, from, storage.Target{URL: link, Role: storage.RolePage})
	}
	return found
}

// depthOf counts links only if there is a limit, since the queue is worked through one depth at a time.
func (c *coordinator) depthOf(from, target storage.Target) int {
	if c.source.Limits.MaxDepth == nil || len(target.Redirects) > 0 || from.Role == storage.RoleSitemap {
		return from.Depth
	}
	return from.Depth + 1
}

func (c *coordinator) remember(k key) {
	if len(c.admitted) == maxAdmitted {
		clear(c.admitted)
	}
	c.admitted[k] = true
}

func (c *coordinator) inScope(from, target storage.Target) bool {
	opts := c.source.Scope
	inSite := func(t storage.Target) bool { return c.site.Covers(t.URL, opts.Subdomains) }
	forFiles := c.rules.OnDocumentOrigin(target.URL)
	switch {
	case target.Role.IsSitemap():
		return true // a site may keep its sitemaps on any host
	case target.Role == storage.RoleStart:
		return sameHost(from.URL, target.URL) || c.source.givesAsSitemap(target)
	case len(target.Redirects) > 0:
		// A page outside the site was listed or linked, and may move within its host.
		return inSite(target) || opts.ExternalPages || opts.ExternalRedirects || !inSite(from) && sameHost(from.URL, target.URL) || forFiles
	case from.Role == storage.RoleSitemap:
		return true
	case from.Role.IsSitemap():
		// What is listed is indexed even if it is a page, so here the name must promise a file.
		return inSite(target) || forFiles && c.namesWantedFile(target.URL)
	}
	linkable := inSite(target) || forFiles || opts.ExternalPages && (opts.ExternalLinks || inSite(from))
	return linkable && (!scope.IsAsset(target.URL) || c.namesWantedFile(target.URL))
}

// namesWantedFile tells whether the extension of url is that of a file which the source indexes, if only by reference.
func (c *coordinator) namesWantedFile(url string) bool {
	kind := document.Label{Name: scope.FileName(url)}.Kind()
	return kind.Name != "" && c.source.Files.Treat(kind).Action != document.Ignore
}

// filesOnly tells whether a URL is in the source only for being on one of its document origins, or for being where
// such a URL has moved within its host.
func (c *coordinator) filesOnly(e entry) bool {
	opts := c.source.Scope
	reached := c.rules.OnDocumentOrigin(e.URL) || slices.ContainsFunc(e.Redirects, c.rules.OnDocumentOrigin)
	return reached && e.Role != storage.RoleStart && !e.Listed && !e.added && !opts.ExternalPages &&
		!c.site.Covers(e.URL, opts.Subdomains)
}

// sameHost tells whether to is on the origin of from, or on its www or https twin.
func sameHost(from, to string) bool {
	a, b := scope.Origin(from), scope.Origin(to)
	return a == b || scope.Twin(a+"/", b+"/")
}

// firstOf returns the URL at which a target's redirects began.
func firstOf(t storage.Target) string {
	if len(t.Redirects) > 0 {
		return t.Redirects[0]
	}
	return t.URL
}
