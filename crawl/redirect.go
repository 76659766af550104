package crawl

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// settleRedirect admits the target of a redirect, which takes the place of the URL.
func (c *coordinator) settleRedirect(v *storage.Visit, result visit.Result) {
	chain := append(slices.Clone(v.Target.Redirects), v.Target.URL)
	if v.Reason = chainFault(chain, result.Location, c.source.MaxRedirects); v.Reason != "" {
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
	} else {
		v.Location = v.Found[0].URL
		passListing(v.Target, &v.Found[0])
	}
	v.Outcome, v.Remove = storage.Redirected, !v.Target.Role.IsSitemap()
	v.Tentative = slices.Contains([]int{http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect}, result.Status)
}

// passListing gives the target of a listed page's redirect that page's place in the sitemap or list.
func passListing(from storage.Target, to *storage.Target) {
	if from.Listed && from.Role == storage.RolePage {
		to.Listed, to.FoundOn, to.Modified, to.UnclearDate = true, from.FoundOn, from.Modified, from.UnclearDate
	}
}

// chainFault says why a chain of redirects may not go on to next, or returns "". A chain may come back to a URL once,
// which is how a site sets a cookie.
func chainFault(chain []string, next string, maxRedirects int) string {
	cameBack := len(slices.Compact(slices.Sorted(slices.Values(chain)))) < len(chain)
	switch {
	case cameBack && slices.Contains(chain, next):
		return "redirect loop through " + next
	case len(chain) > maxRedirects:
		return fmt.Sprintf("more than %d redirects from %s", maxRedirects, chain[0])
	}
	return ""
}

// settleArrival stores the page at which Chrome arrived by itself, in place of a visit to it. If the rules or
// robots.txt may forbid the page, it stays in the queue.
func (c *coordinator) settleArrival(target storage.Target, result visit.Result) {
	h := c.host(target.Origin)
	e := c.screen(storage.Queued{Target: target})
	if target.Role.IsSitemap() || h.rules == nil || !h.rules.Allowed(target.URL) || e.decision.Action == scope.Exclude {
		return
	}
	h.take(keyOf(target))
	result.Outcome, result.Location = visit.Read, ""
	if !result.Partial {
		result.Reason = ""
	}
	c.settle(e, result)
}

// givesWay tells whether, under follow_canonical, a page counts as a redirect to its canonical URL. It does not if that
// cannot be indexed, or has itself led here.
func (c *coordinator) givesWay(e entry, result visit.Result) bool {
	if !c.source.Scope.FollowCanonical || result.Canonical == "" || result.Partial || e.Role == storage.RoleStart || e.added {
		return false
	}
	url, chain := c.rules.Identify(result.Canonical), append(slices.Clone(e.Redirects), e.URL)
	_, refused := c.host(scope.Origin(url)).refusal(url)
	return !refused && !slices.Contains(chain, url) && len(chain) <= c.source.MaxRedirects && c.excludes(url) == "" &&
		c.inScope(e.Target, storage.Target{URL: url, Role: e.Role, Redirects: chain})
}

// settleCanonical settles a page that gives way. Its own links are followed all the same.
func (c *coordinator) settleCanonical(v *storage.Visit, result visit.Result) {
	if c.settleRedirect(v, visit.Result{Location: result.Canonical}); v.Location != "" {
		v.Reason = "its canonical URL is " + v.Location
	}
	v.Found = c.admitLinks(v.Found, &v.Target, result.Links)
}
