package crawl

import (
	"cmp"
	"context"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/storage"
)

const (
	reasonStray   = "it is outside the source's start URLs, sitemaps and list"
	reasonUnswept = "it could not be read, so the indexed pages that nothing led to were neither checked nor removed"
)

// Entire returns the source marked as having no start URLs but these. A run then removes the pages that lie outside them.
// Otherwise it takes them for the work of runs with other URLs, and keeps them while they answer.
func (s Source) Entire() Source {
	s.entire = true
	return s
}

// sweep deals with the indexed pages that nothing led to.
func (c *coordinator) sweep(ctx context.Context) error {
	if c.source.only != nil {
		return nil
	}
	if c.source.entire && !c.source.Scope.ExternalPages {
		if err := c.run.RemoveStrays(ctx, c.strays); err != nil {
			return err
		}
	}
	if c.source.Updates.Mode == Refresh {
		return c.run.RemoveExcluded(ctx, c.excludes)
	}
	switch lead, err := c.run.LeadInOutage(ctx); {
	case err != nil:
		return err
	case lead != "":
		c.unswept = []Problem{{lead, reasonUnswept}}
		return nil
	}
	if err := c.run.QueueUnlinked(ctx, c.source.Limits.deepest()); err != nil {
		return err
	}
	if err := c.takeStock(ctx); err != nil {
		return err
	}
	if err := c.drainUpTo(ctx, lastStage); err != nil {
		return err
	}
	return c.run.RemoveDelisted(ctx)
}

// excludes names the rule that keeps a page out of the index, or returns "".
func (c *coordinator) excludes(url string) string {
	d := c.screen(storage.Queued{Target: storage.Target{URL: url, Role: storage.RoleUnlinked}}).decision
	if d.Action == scope.Index || d.Undecided {
		return ""
	}
	return d.Rule
}

// strays gives a reason if a page is outside the site, and has not only moved with it.
func (c *coordinator) strays(url string) string {
	if c.covers(url) || c.site.Respell(url) != "" {
		return ""
	}
	return reasonStray
}

func (c *coordinator) covers(url string) bool {
	return c.site.Covers(url, c.source.Scope.Subdomains) || c.rules.OnDocumentOrigin(url)
}

// successor returns the URL that now stands for an indexed page that nothing led to, or "". There is one if the settings
// that give a URL its identity have changed, or if the site has moved to https or www. The old address is not asked, as
// it may be down, or go on serving a copy.
func (c *coordinator) successor(e entry) string {
	if e.Role != storage.RoleUnlinked || len(e.Redirects) > 0 {
		return ""
	}
	url := c.rules.Identify(e.URL)
	if !c.covers(url) {
		url = cmp.Or(c.site.Respell(url), url)
	}
	if url == e.URL {
		return ""
	}
	return url
}
