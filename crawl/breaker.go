package crawl

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
)

// breakerFailures is how many visits in a row must find a host unavailable before its queue is held.
const breakerFailures = 8

// breaker keeps a run from working through the queue of a host that is down. Once it has tripped, only one page is
// asked for. If that answers, the failures were those of some pages. If it never does, the host's other URLs fail at once.
type breaker struct {
	failures, probes int
	// good is the latest page that was read.
	good string
}

func (b *breaker) tripped() bool { return b.failures >= breakerFailures }

func (b *breaker) note(t task) {
	switch {
	case !unavailable(t.result):
		b.failures, b.probes = 0, 0
		if t.result.Document != nil || t.result.Outcome == visit.Unchanged {
			b.good = t.job.URL
		}
	case t.job.Kind == visit.KindPage:
		b.failures++
	}
}

func unavailable(result visit.Result) bool {
	return result.Outcome == visit.Failed && result.Transient &&
		slices.Contains([]int{0, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, result.Status)
}

// probeURL returns the page that is likeliest to answer: one that has, or else the farthest from those that failed.
func (c *coordinator) probeURL(h *host) string {
	if h.breaker.good != "" {
		return h.breaker.good
	}
	for _, queued := range slices.Backward(h.ready) {
		if h.rules.Allowed(queued.URL) && c.screen(queued).decision.Action != scope.Exclude {
			return queued.URL
		}
	}
	return h.ready[0].URL
}

// settleProbe gives a host twice the attempts of a page, since all of its pages depend on them.
func (c *coordinator) settleProbe(t task) {
	h, result := t.host, t.result
	switch b := &h.breaker; {
	case !unavailable(result):
		b.note(t)
	case b.probes < 2*c.source.Retries && result.RetryAfter <= maxRetryAfter:
		h.pauseUntil(time.Now().Add(c.pause(result, b.probes)))
		b.probes++
	default:
		result.Status, result.Reason = 0, fmt.Sprintf("not requested, as the host has stopped answering: %s", result.Reason)
		h.down = &result
	}
}
