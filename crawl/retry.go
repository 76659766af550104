package crawl

import (
	"fmt"
	"time"

	"github.com/rendex/rendex/crawl/robots"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

const (
	// firstBackoff is the default of Source.RetryDelay, which doubles with each attempt up to maxBackoff.
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 30 * time.Second
	// maxRetryAfter is the longest pause that a server can ask for and be waited for.
	maxRetryAfter = time.Minute
	// silentHost is how long a first request may go unanswered and still be repeated. Past it, the address is more
	// likely wrong than busy, and a person is waiting to be told.
	silentHost = 2 * time.Second
)

// backoff returns the pause before the next attempt, given how many failed before this one, or false to give up.
func (c *coordinator) backoff(result visit.Result, attempts int) (time.Duration, bool) {
	again := result.Outcome == visit.Failed && result.Transient &&
		attempts < c.source.Retries && result.RetryAfter <= maxRetryAfter
	return c.pause(result, attempts), again
}

func (c *coordinator) pause(result visit.Result, attempts int) time.Duration {
	first := c.source.RetryDelay
	return max(min(first<<attempts, maxBackoff), first, result.RetryAfter)
}

// retry sends a failed URL back to the queue if it deserves another attempt. No worker waits for it.
func (c *coordinator) retry(t task) bool {
	pause, again := c.backoff(t.result, t.entry.Attempts)
	if again {
		c.requeue(t, pause)
	}
	return again
}

func (c *coordinator) requeue(t task, pause time.Duration) {
	c.record(storage.Visit{
		Target: t.entry.Target, Outcome: storage.Failed, Status: t.result.Status, Reason: t.result.Reason,
		RetryAt: time.Now().Add(pause),
	})
}

// mayDefer tells whether a page gains by being visited in two steps. Under a delay it would take two turns, and under a
// limit on pages it might be one too many.
func (c *coordinator) mayDefer(h *host, e entry) bool {
	unlimited := c.source.Limits.MaxPages == 0 && c.source.Limits.MaxPagesPerHost == 0
	return e.Role == storage.RolePage && e.Attempts == 0 && len(e.Redirects) == 0 && h.interval() == 0 && unlimited
}

// settleRobots gives a host its rules. If robots.txt stays unreachable, nothing may be requested (RFC 9309, 2.3.1.4).
func (c *coordinator) settleRobots(t task) {
	h, result := t.host, t.result
	if result.Outcome != visit.Failed {
		h.rules = robots.Parse(result.Robots, c.source.Robots)
		return
	}
	pause, again := c.backoff(result, h.robotsAttempts)
	if again && (c.answered || time.Since(t.began) < silentHost) {
		h.robotsAttempts++
		h.pauseUntil(time.Now().Add(pause))
		return
	}
	if result.Status != 0 {
		result.Reason = "robots.txt cannot be read, so the host may not be crawled: " + result.Reason
	}
	h.down = &result
}

// reasonOf explains a final result.
func reasonOf(result visit.Result) string {
	if result.RetryAfter > maxRetryAfter {
		return fmt.Sprintf("%s; the server asks to be tried again in %s", result.Reason, result.RetryAfter.Round(time.Second))
	}
	return result.Reason
}
