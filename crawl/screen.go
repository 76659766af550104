package crawl

import (
	"time"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// entry is a queued URL whose turn has come.
type entry struct {
	storage.Queued
	// decision is Exclude only if the URL must not be requested.
	decision scope.Decision
	// added tells that the user added the URL, or one that redirects to it.
	added bool
}

// screen applies the source's rules, and the pins that outrank them.
func (c *coordinator) screen(q storage.Queued) entry {
	e := entry{Queued: q}
	if q.Role.IsSitemap() {
		e.decision = c.rules.CheckSitemap(q.URL)
		return e
	}
	e.decision = c.rules.Check(q.URL)
	added, pinned := c.pins[c.pinKey(q.URL)]
	switch {
	case pinned && !added:
		e.decision.Rule = storage.ReasonRemoved
		if e.decision.Action == scope.Index {
			e.decision.Action = scope.FollowOnly
		}
	case added, c.pins[c.pinKey(firstOf(q.Target))]:
		e.decision, e.added = scope.Decision{Action: scope.Index}, true
	}
	// A start URL is always read, as it may be a sitemap, or the only way into the site.
	expand := q.Role == storage.RoleStart || c.source.Scope.ExpandBeforeFiltering && len(c.site) > 0
	if e.decision.Action == scope.Exclude && !e.decision.Undecided && expand {
		e.decision.Action = scope.FollowOnly
	}
	return e
}

func (c *coordinator) pinKey(url string) string { return c.rules.Key(c.rules.Identify(url)) }

// settleUnvisited gives a URL its outcome if that takes no request, and tells whether it did.
func (c *coordinator) settleUnvisited(h *host, e entry, now time.Time) bool {
	v := storage.Visit{Target: e.Target}
	refusal, refused := h.refusal(e.URL)
	switch limit, trap, successor := c.limitReached(h, e.Role, 0, 0), c.trapByShape(e), c.successor(e); {
	case e.decision.Undecided:
		c.settle(e, visit.Result{Outcome: visit.Failed, Reason: e.decision.Rule})
		return true
	case e.decision.Action == scope.Exclude:
		v.Outcome, v.Reason, v.Remove = storage.Skipped, e.decision.Rule, !e.Role.IsSitemap()
	case limit != "":
		v.Outcome, v.Reason = storage.Limited, limit
	case trap != "":
		v.Outcome, v.Reason = storage.Trap, trap
	case successor != "":
		c.settle(e, visit.Result{Outcome: visit.Redirected, Location: successor})
		return true
	case refused:
		c.settle(e, refusal)
		return true
	default:
		reason := c.vouchedFor(e, now)
		if reason == "" || h.rules == nil {
			return false
		}
		c.settle(e, visit.Result{Outcome: visit.Unchanged, Reason: reason})
		return true
	}
	c.record(v)
	return true
}
