package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// ErrSitemap means that a URL that was given as a page is one of the source's sitemaps.
var ErrSitemap = errors.New("it is a sitemap: start a run to read it")

// coordinatorFor returns a coordinator that has no run, for a page that the source has met or not. It takes the decisions
// that a rebuild would, and leaves them in its pending batch.
func coordinatorFor(source Source, v Visitor, met storage.Met) (*coordinator, error) {
	source.Updates.Mode, source.Limits, source.Retries = Rebuild, Limits{}, 0
	rules, err := scope.NewRules(source.Scope)
	if err != nil {
		return nil, err
	}
	c := newCoordinator(source, rules, &storage.Run{Site: met.Site}, v, nil)
	for _, url := range met.Added {
		c.pins[c.pinKey(url)] = true
	}
	return c, nil
}

// indexPage visits a page and then its redirects, and stores each outcome by itself.
func indexPage(ctx context.Context, db *storage.DB, source Source, v Visitor, typed string) (entry storage.LogEntry, err error) {
	met, err := source.meet(ctx, db, typed)
	if err != nil {
		return entry, err
	}
	if met.Sitemap {
		return entry, fmt.Errorf("%s: %w", met.URL, ErrSitemap)
	}
	c, err := coordinatorFor(source, v, met)
	if err != nil {
		return entry, err
	}
	for {
		visits, err := c.visitAlone(ctx, met.Queued)
		if err != nil {
			return entry, err
		}
		private := cmp.Or(source.privacy(v.Session()), c.pending.Private)
		for _, made := range visits {
			if err := db.Amend(ctx, source.Name, private, made, storage.Spelling{Key: c.rules.Key}); err != nil {
				return entry, err
			}
		}
		last := visits[len(visits)-1]
		if last.Outcome != storage.Redirected || len(last.Found) == 0 {
			return entryOf(ctx, db, source.Name, last)
		}
		next := last.Found[0]
		if met, err = meet(ctx, db, source.Name, c.rules, next.URL); err != nil {
			return entry, err
		}
		met.Redirects = next.Redirects
	}
}

// visitAlone settles one page, and perhaps the one at which Chrome arrived from it.
func (c *coordinator) visitAlone(ctx context.Context, q storage.Queued) ([]storage.Visit, error) {
	q.Role, c.pending = storage.RolePage, batch{}
	e := c.screen(q)
	h, err := c.hostWithRules(ctx, q.Origin)
	if err != nil {
		return nil, err
	}
	if !c.settleUnvisited(h, e, time.Now()) {
		result, err := c.visitor.Visit(ctx, c.jobFor(e, time.Now()))
		if err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
		result.Avoided = nil
		c.notePrivacy(result)
		c.settle(e, result)
	}
	return c.pending.Visits, nil
}

// hostWithRules returns a host after one attempt at its robots.txt.
func (c *coordinator) hostWithRules(ctx context.Context, origin string) (*host, error) {
	h := c.host(origin)
	if h.rules != nil || h.down != nil {
		return h, nil
	}
	result, err := c.visitor.Visit(ctx, visit.RobotsJob(origin))
	if err == nil {
		c.settleRobots(task{host: h, result: result})
	}
	return h, err
}

// entryOf returns the log's entry for a visit that has just been stored, with its outcome even if a run has it queued.
func entryOf(ctx context.Context, db *storage.DB, source string, v storage.Visit) (storage.LogEntry, error) {
	page, err := db.LogPage(ctx, storage.LogQuery{Source: source, URL: v.Target.URL, Limit: 2})
	i := slices.IndexFunc(page.Entries, func(e storage.LogEntry) bool { return !e.Role.IsSitemap() })
	if i < 0 {
		return storage.LogEntry{}, errors.Join(err, fmt.Errorf("%w: %s", storage.ErrNoDocument, v.Target.URL))
	}
	entry := page.Entries[i]
	if entry.Outcome == storage.Waiting {
		entry.Outcome = v.Outcome
	}
	return entry, nil
}
