package crawl

import (
	"cmp"
	"context"

	"github.com/rendex/rendex/storage"
)

// takeStock reads the run's counts from the index, where it was resumed or URLs were queued other than by a batch.
func (c *coordinator) takeStock(ctx context.Context) (err error) {
	if c.counts, err = c.run.Counts(ctx); err != nil {
		return err
	}
	c.report()
	indexed, err := c.run.IndexedByOrigin(ctx)
	if err != nil {
		return err
	}
	c.indexed = 0
	for _, h := range c.hosts {
		h.indexed = 0
	}
	for origin, n := range indexed {
		c.host(origin).indexed, c.indexed = n, c.indexed+n
	}
	return nil
}

// seed admits the URLs that the user gave. A resumed run has met them already.
func (c *coordinator) seed(ctx context.Context) error {
	if err := c.takeStock(ctx); err != nil {
		return err
	}
	if c.source.only != nil {
		for _, url := range c.source.only {
			c.pins[c.pinKey(url)] = true
		}
		c.give(storage.RolePage, c.source.only)
		return c.flush(ctx)
	}
	pins, err := c.run.Pins(ctx)
	if err != nil {
		return err
	}
	var added []string
	for _, pin := range pins {
		if c.pins[c.pinKey(pin.URL)] = pin.Added; pin.Added {
			added = append(added, pin.URL)
		}
	}

	c.give(storage.RoleStart, c.source.URLs)
	c.give(storage.RolePage, added)
	for url, err := range readURLList(c.source.URLListFile) {
		if err != nil {
			return err
		}
		if seemsToHoldKey(url) {
			c.pending.Private = reasonKey
		}
		c.pending.Starts = c.admit(c.pending.Starts, nil, storage.Target{URL: url, Role: storage.RolePage, Listed: true})
		if len(c.pending.Starts)*rowWeight >= fullBatch {
			if err := c.flush(ctx); err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
		}
	}
	return c.flush(ctx)
}

func (c *coordinator) give(role storage.Role, urls []string) {
	for _, url := range urls {
		c.pending.Starts = c.admit(c.pending.Starts, nil, storage.Target{URL: url, Role: role})
	}
}

// remapStarts reads a start page again if fields may be mapped from its sitemap, which was read after it.
func (c *coordinator) remapStarts(ctx context.Context) error {
	if len(c.source.Page.Fields) == 0 {
		return nil
	}
	if err := c.run.RequeueListedStarts(ctx); err != nil {
		return err
	}
	if err := c.takeStock(ctx); err != nil {
		return err
	}
	return c.drainUpTo(ctx, storage.StageSitemaps)
}

// followStarts admits the links of the start pages. They have waited until the site is known, as one start page may
// link into another's part of it.
func (c *coordinator) followStarts(ctx context.Context) error {
	if err := c.remapStarts(ctx); err != nil {
		return err
	}
	starts, err := c.logged(ctx, storage.LogFilter{Role: storage.RoleStart})
	if err != nil {
		return err
	}
	for _, start := range starts {
		if start.Outcome == storage.Failed || start.Outcome == storage.Redirected {
			continue
		}
		links, err := c.run.Links(ctx, start.URL)
		if err != nil {
			return err
		}
		c.pending.Starts = c.admitLinks(c.pending.Starts, &storage.Target{URL: start.URL, Role: start.Role}, links)
	}
	return c.flush(ctx)
}

func (c *coordinator) logged(ctx context.Context, filter storage.LogFilter) (entries []storage.LogEntry, err error) {
	for entry, err := range c.run.Log(ctx, filter) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
