package crawl

import (
	"context"

	"github.com/rendex/rendex/storage"
)

// A batch is full at fullBatch, counting the bytes of its text and rowWeight for each URL.
const (
	fullBatch = 2 << 20
	rowWeight = 4 << 10
)

// batch gathers outcomes while the writer is busy with the previous ones.
type batch struct {
	storage.Batch
	weight int
	// feeds are the hosts that will have more to visit once the batch is committed.
	feeds map[*host]bool
}

// overfull tells that the writer is behind, and no more visits should begin.
func (b *batch) overfull() bool { return b.weight >= 2*fullBatch }

func (b *batch) feed(h *host) {
	if b.feeds == nil {
		b.feeds = map[*host]bool{}
	}
	b.feeds[h] = true
}

type commitResult struct {
	change storage.Counts
	err    error
}

// record adds the visit of a held URL to the next batch.
func (c *coordinator) record(v storage.Visit) {
	b := &c.pending
	b.Visits = append(b.Visits, v)
	b.weight += rowWeight * (1 + len(v.Found))
	if v.Content != nil {
		b.weight += len(v.Content.Text)
	}
	if !v.RetryAt.IsZero() || v.Target.Role == storage.RoleStart {
		b.feed(c.host(v.Target.Origin))
	}
	for _, found := range v.Found {
		b.feed(c.host(found.Origin))
	}
}

// commitIsUrgent tells whether the batch should not wait for the next tick. Large batches are much the cheapest, so
// only a full one goes early, or one that the workers are waiting for.
func (c *coordinator) commitIsUrgent() bool {
	if c.committing != nil || len(c.pending.Visits) == 0 {
		return false
	}
	if c.pending.weight >= fullBatch || c.active == 0 {
		return true
	}
	for h := range c.pending.feeds {
		if len(h.ready) == 0 && !h.unread {
			return true
		}
	}
	return false
}

// startCommit hands the pending batch to the writer, if there is one and the writer is free. A commit is short and is
// never cancelled; endCommit must receive its result.
func (c *coordinator) startCommit(ctx context.Context) {
	if c.committing != nil || len(c.pending.Visits)+len(c.pending.Starts) == 0 {
		return
	}
	b := c.pending
	c.committing, c.pending = &b, batch{}
	go func() {
		change, err := c.run.Commit(context.WithoutCancel(ctx), b.Batch)
		c.committed <- commitResult{change, err}
	}()
}

func (c *coordinator) endCommit(result commitResult) error {
	b := c.committing
	c.committing = nil
	if result.err != nil {
		// Later batches may rest on this one, so none follows it. Their URLs are still queued on disk.
		c.commitErr = result.err
		return result.err
	}
	c.counts = c.counts.Plus(result.change)
	for _, v := range b.Visits {
		h := c.host(v.Target.Origin)
		h.release(keyOf(v.Target))
		c.wake(h)
	}
	for h := range b.feeds {
		c.wake(h)
	}
	return nil
}

// flush commits everything that is pending, and waits for it.
func (c *coordinator) flush(ctx context.Context) error {
	for c.commitErr == nil {
		if c.startCommit(ctx); c.committing == nil {
			return nil
		}
		_ = c.endCommit(<-c.committed) // kept in commitErr
	}
	return c.commitErr
}
