package crawl

import (
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/sitemap"
	"github.com/rendex/rendex/storage"
)

// siteRoot returns the root of the site that a start URL stands for, once its redirects have led to a page. The root
// is that of the URL as typed, moved to its twin: a home page that redirects to /en/ still stands for the whole site.
func siteRoot(start storage.Target, opts scope.Options) string {
	chain := append(slices.Clone(start.Redirects), start.URL)
	root := opts.Root(chain[0])
	for _, url := range chain[1:] {
		if scope.Twin(chain[0], url) {
			root = opts.Root(url)
		}
	}
	return scope.Origin(start.URL) + strings.TrimPrefix(root, scope.Origin(root))
}

// openSite adds a start page's root to the site, and admits the sitemaps that its robots.txt declares, or else the
// first of the usual ones. A site in a folder has no robots.txt of its own, so its sitemap is looked for there too.
func (c *coordinator) openSite(start storage.Target, root string) []storage.Target {
	if !slices.Contains(c.site, root) {
		c.site = append(c.site, root)
		c.pending.Site = c.site
	}
	if c.source.Scope.IgnoreSiteSitemaps {
		return nil
	}
	robotsFile := storage.Target{URL: start.Origin + "/robots.txt"}
	var found []storage.Target
	base, declared := scope.NewBase(robotsFile.URL), false
	for _, link := range c.host(start.Origin).rules.Sitemaps() {
		if url, err := base.Resolve(link); err == nil {
			found = c.admit(found, &robotsFile, storage.Target{URL: url, Role: storage.RoleSiteSitemap})
			declared = true
		}
	}
	guess := func(folder string) {
		found = c.admit(found, &start, storage.Target{URL: folder + sitemap.UsualPaths()[0], Role: storage.RoleGuessedSitemap})
	}
	if !declared {
		guess(start.Origin)
	}
	if folder := strings.TrimSuffix(root, "/"); folder != start.Origin {
		guess(folder)
	}
	return found
}

// guessAgain admits the usual address that comes after one that held no sitemap, if there is one. A source that signs in
// guesses only once, since each 404 makes it check its login.
func (c *coordinator) guessAgain(guess storage.Target) []storage.Target {
	url, paths := firstOf(guess), sitemap.UsualPaths()
	next := slices.Index(paths, scope.RequestTarget(url)) + 1
	if next == 0 || next == len(paths) || c.source.Login.URL != "" {
		return nil
	}
	return c.admit(nil, nil, storage.Target{URL: scope.Origin(url) + paths[next], Role: storage.RoleGuessedSitemap})
}
