package crawl

import (
	"fmt"
	"slices"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// maxRedirects is the length of the longest chain that is followed, as in browsers.
const maxRedirects = 20

const (
	reasonDisallowed = "robots.txt disallows it"
	reasonSignOut    = "a sign-out link"
)

// settle turns the final result of a held URL into its outcome, and admits what the result leads to.
func (c *coordinator) settle(target storage.Target, result visit.Result) {
	v := storage.Visit{
		Target: target, Outcome: storage.Failed,
		Status: result.Status, Reason: reasonOf(result), Rendered: result.Rendered,
	}
	switch {
	case result.Outcome == visit.Redirected:
		c.settleRedirect(&v, result)
	case result.Sitemap && result.Outcome == visit.Read:
		c.settleSitemap(&v, result)
	case target.Role == storage.RoleGuessedSitemap && !result.Transient:
		v.Outcome = storage.Skipped
	case target.Role.IsSitemap(), c.source.givesAsSitemap(target), result.Outcome == visit.Failed:
	case target.Role == storage.RoleStart:
		c.settleStart(&v, result)
	default:
		c.settlePage(&v, result)
	}
	if v.Outcome != storage.Redirected {
		c.recordWithSignOuts(v, result.SignOutLinks)
		return
	}
	c.record(v)
	if result.Document != nil && len(v.Found) > 0 {
		c.settleArrival(v.Found[0], result)
	}
}

// recordWithSignOuts records a visit, and then its page's sign-out links as skipped. They are queued and settled in one
// batch, so no worker is ever given one.
func (c *coordinator) recordWithSignOuts(v storage.Visit, links []string) {
	first := len(v.Found)
	for _, link := range links {
		v.Found = c.admit(v.Found, &v.Target, storage.Target{URL: link, Role: storage.RolePage})
	}
	c.record(v)
	for _, target := range v.Found[first:] {
		c.host(target.Origin).take(keyOf(target))
		c.record(storage.Visit{Target: target, Outcome: storage.Skipped, Reason: reasonSignOut})
	}
}

func (c *coordinator) settlePage(v *storage.Visit, result visit.Result) {
	switch {
	case result.Outcome == visit.Gone:
		v.Outcome, v.Remove = storage.Gone, true
	case result.Outcome == visit.Skipped:
		v.Outcome, v.Remove = storage.Skipped, !result.Partial
	case result.Document != nil:
		v.Outcome, v.Content, v.Partial = storage.Indexed, contentOf(result.Document), result.Partial
		v.Unanswered = result.Unanswered
	}
	for _, link := range result.Links {
		v.Found = c.admit(v.Found, &v.Target, storage.Target{URL: link, Role: storage.RolePage})
	}
}

// settleStart makes a site of a start URL that is not a sitemap. One that gives no page has failed, and deletes nothing.
func (c *coordinator) settleStart(v *storage.Visit, result visit.Result) {
	root := siteRoot(v.Target)
	switch {
	case result.Outcome == visit.Gone, result.Reason == reasonDisallowed:
	case !scope.Site{root}.Contains(v.Target.URL):
		v.Reason = fmt.Sprintf("the start URL redirects here, outside %s: crawl %s instead", root, v.Target.URL)
	default:
		v.Found = c.openSite(v.Target, root)
		c.settlePage(v, result)
	}
}

func (c *coordinator) settleSitemap(v *storage.Visit, result visit.Result) {
	v.Outcome = storage.Listed
	from := v.Target
	switch from.Role {
	case storage.RoleStart:
		from.Role = storage.RoleSitemap
		c.remember(keyOf(from)) // an index may list itself
	case storage.RoleGuessedSitemap, storage.RolePage:
		from.Role = storage.RoleSiteSitemap
	}
	for _, entry := range result.Entries {
		role := storage.RolePage
		if entry.Sitemap {
			role = from.Role
		}
		v.Found = c.admit(v.Found, &from, storage.Target{URL: entry.URL, Role: role})
	}
}

func (c *coordinator) settleRedirect(v *storage.Visit, result visit.Result) {
	chain := append(slices.Clone(v.Target.Redirects), v.Target.URL)
	if v.Reason = chainFault(chain, result.Location); v.Reason != "" {
		if v.Target.Role == storage.RoleGuessedSitemap {
			v.Outcome = storage.Skipped
		}
		return
	}
	v.Found = c.admit(nil, &v.Target, storage.Target{URL: result.Location, Role: v.Target.Role, Redirects: chain})
	v.Reason = "redirects to " + result.Location
	if len(v.Found) == 0 && v.Target.Role == storage.RoleStart {
		v.Reason += ", which is another site: crawl that URL instead"
		return
	}
	if len(v.Found) == 0 {
		v.Reason += ", outside the site"
	}
	v.Outcome, v.Remove = storage.Redirected, !v.Target.Role.IsSitemap()
}

// chainFault says why a chain of redirects may not go on to next, or returns "". A chain may come back to a URL once,
// which is how a site sets a cookie.
func chainFault(chain []string, next string) string {
	cameBack := len(slices.Compact(slices.Sorted(slices.Values(chain)))) < len(chain)
	switch {
	case cameBack && slices.Contains(chain, next):
		return "redirect loop through " + next
	case len(chain) > maxRedirects:
		return fmt.Sprintf("more than %d redirects from %s", maxRedirects, chain[0])
	}
	return ""
}

// settleArrival stores the page at which Chrome arrived by itself, in place of a visit to it. If robots.txt is not
// known to allow the page, it stays in the queue.
func (c *coordinator) settleArrival(target storage.Target, result visit.Result) {
	h := c.host(target.Origin)
	if target.Role.IsSitemap() || h.rules == nil || !h.rules.Allowed(target.URL) {
		return
	}
	h.take(keyOf(target))
	result.Outcome, result.Location = visit.Read, ""
	if !result.Partial {
		result.Reason = ""
	}
	c.settle(target, result)
}

func contentOf(d *extract.Document) *storage.Content {
	content := &storage.Content{Title: d.Title, Description: d.Description, Language: d.Language, Text: d.Text}
	for _, heading := range d.Headings {
		content.Headings = append(content.Headings, storage.Heading(heading))
	}
	return content
}
