package crawl

import (
	"cmp"
	"fmt"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

const (
	reasonDisallowed = "robots.txt disallows it"
	reasonNoEntries  = "the sitemap lists no pages"
)

// settle turns the final result of a held URL into its outcome, and admits what the result leads to.
func (c *coordinator) settle(e entry, result visit.Result) {
	v := storage.Visit{
		Target: e.Target, Outcome: storage.Failed,
		Status: result.Status, Reason: reasonOf(result), Rendered: result.Rendered,
	}
	switch {
	case result.Outcome == visit.Redirected:
		c.settleRedirect(&v, result)
		if v.Location != "" && e.Listed && len(e.Redirects) == 0 && !v.Tentative {
			v.Reading = &storage.Reading{Settings: c.settingsFor(e), Modified: e.Modified}
		}
	case result.Outcome == visit.Unchanged && e.Location != "":
		c.settleRedirect(&v, visit.Result{Location: e.Location})
		v.Remove = e.Indexed
	case result.Sitemap && result.Outcome == visit.Read:
		c.settleSitemap(&v, result)
	case e.Role == storage.RoleGuessedSitemap && !result.Transient:
		v.Outcome = storage.Skipped
	case e.Role.IsSitemap(), c.source.givesAsSitemap(e.Target): // it held no sitemap, so it has failed
	case c.givesWay(e, result):
		c.settleCanonical(&v, result)
	case e.Role != storage.RoleStart:
		v.Found = c.admitLinks(nil, &v.Target, c.settlePage(&v, e, result))
	case result.Outcome != visit.Failed:
		c.settleStart(&v, e, result)
	}
	if e.Role == storage.RoleGuessedSitemap && v.Outcome == storage.Skipped {
		v.Found = c.guessAgain(e.Target)
	}
	if result.Outcome != visit.Redirected || v.Outcome != storage.Redirected {
		c.recordWithAvoided(v, result.Avoided)
		return
	}
	c.record(v)
	if result.Document != nil && len(v.Found) > 0 && v.Found[0].Origin == scope.Origin(result.Location) {
		c.settleArrival(v.Found[0], result)
	}
}

// recordWithAvoided records a visit, and then the links that must not be followed as skipped. They are queued and settled
// in one batch, so no worker is ever given one.
func (c *coordinator) recordWithAvoided(v storage.Visit, links []visit.Avoided) {
	var skipped []storage.Visit
	for _, link := range links {
		if c.pins[c.pinKey(link.URL)] {
			continue // the user has added it
		}
		for _, target := range c.admit(nil, &v.Target, storage.Target{URL: link.URL, Role: storage.RolePage}) {
			target.Key = "" // another spelling would be left in the queue
			v.Found = append(v.Found, target)
			skipped = append(skipped, storage.Visit{Target: target, Outcome: storage.Skipped, Reason: link.Reason, Remove: true})
		}
	}
	c.record(v)
	for _, link := range skipped {
		c.host(link.Target.Origin).take(keyOf(link.Target))
		c.record(link)
	}
}

// settleStart makes a site of a start URL that is not a sitemap. One that gives no page has failed, and deletes nothing.
// Its links wait for followStarts.
func (c *coordinator) settleStart(v *storage.Visit, e entry, result visit.Result) {
	root := siteRoot(v.Target, c.source.Scope)
	switch {
	case result.Outcome == visit.Gone, result.Reason == reasonDisallowed:
	case !scope.Site{root}.Contains(v.Target.URL):
		v.Reason = fmt.Sprintf("the start URL redirects here, outside %s: crawl %s instead", root, v.Target.URL)
	default:
		v.Found = c.openSite(v.Target, root)
		c.settlePage(v, e, result)
	}
}

func (c *coordinator) settleSitemap(v *storage.Visit, result visit.Result) {
	v.Outcome, v.Reading, v.Partial = storage.Listed, &storage.Reading{}, result.Partial
	if len(result.Entries) == 0 {
		if !result.Partial {
			v.Reading = nil // the last one tells when it had entries
		}
		v.Reason, v.Partial = cmp.Or(v.Reason, reasonNoEntries), true // that is what a broken generator gives
	}
	from := v.Target
	switch from.Role {
	case storage.RoleStart:
		from.Role = storage.RoleSitemap
		c.remember(keyOf(from)) // an index may list itself
	case storage.RoleGuessedSitemap, storage.RolePage, storage.RoleUnlinked:
		from.Role = storage.RoleSiteSitemap
	}
	for _, entry := range result.Entries {
		target := storage.Target{URL: entry.URL, Role: from.Role}
		if !entry.Sitemap {
			target.Role, target.Listed, target.Metadata = storage.RolePage, true, entry.Metadata
			target.Modified, target.UnclearDate = entry.Modified, entry.UnclearDate
		}
		v.Found = c.admit(v.Found, &from, target)
	}
}
