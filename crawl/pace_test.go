package crawl

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rendex/rendex/crawl/sitemap"
	"github.com/rendex/rendex/crawl/visit"
)

func TestRetries(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{
		"/robots.txt": inTurn(status(500), text("")),
		"/":           page("home", "flaky", "broken", "forbidden"),
		"/flaky":      inTurn(status(500), status(502), page("flaky")),
		"/broken":     status(500),
		"/forbidden":  status(403),
	})
	source, db := DefaultSource(s.URL), newDB(t)
	source.Retries = 2
	summary := crawl(t, db, source)
	expectTitles(t, db, "flaky home")
	s.expectRequests(t, map[string]int{"/robots.txt": 2, "/flaky": 3, "/broken": 3, "/forbidden": 1})
	if summary.Failed != 2 || !strings.Contains(summary.Failures[0].String(), "/broken: ") {
		t.Errorf("summary %+v", summary)
	}
	if times := s.times("/broken"); times[2].Sub(times[1]) < 2*firstBackoff-time.Millisecond {
		t.Errorf("no back-off: %v", times)
	}
}

func TestRetryAfter(t *testing.T) {
	t.Parallel()
	busy := func(seconds string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", seconds)
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}
	s := newSite(t, routes{"/map": urlset("/soon", "/late"), "/soon": inTurn(busy("1"), page("soon")), "/late": busy("3600")})
	db := newDB(t)
	summary := crawl(t, db, DefaultSource(s.URL+"/map"))
	expectTitles(t, db, "soon")
	if times := s.times("/soon"); times[1].Sub(times[0]) < time.Second {
		t.Errorf("tried again too early: %v", times)
	}
	s.expectRequests(t, map[string]int{"/late": 1})
	if len(summary.Failures) != 1 || !strings.Contains(summary.Failures[0].Reason, "tried again in") {
		t.Errorf("failures %v", summary.Failures)
	}
}

// The clock is simulated, so these times are exact.
func TestPace(t *testing.T) {
	const pages = 8
	for name, c := range map[string]struct {
		origin, robots string
		delay          *time.Duration
		want           time.Duration
		reported       Progress
	}{
		"default":             {"https://example.test", "", nil, DefaultDelay, Progress{Paced: true}},
		"loopback":            {"http://127.0.0.1", "", nil, 0, Progress{}},
		"delay on loopback":   {"http://127.0.0.1", "", new(time.Second), time.Second, Progress{Paced: true}},
		"no delay":            {"https://example.test", "", new(time.Duration(0)), 0, Progress{}},
		"longer Crawl-delay":  {"https://example.test", "User-agent: *\nCrawl-delay: 2", nil, 2 * time.Second, Progress{Throttled: true}},
		"shorter Crawl-delay": {"https://example.test", "User-agent: *\nCrawl-delay: 0.1", nil, DefaultDelay, Progress{Paced: true}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				list := visit.Result{Outcome: visit.Read, Sitemap: true}
				s := &script{visits: map[string]int{}, results: map[string]visit.Result{
					c.origin + "/robots.txt": {Outcome: visit.Read, Robots: c.robots},
				}}
				for i := range pages {
					url := c.origin + "/" + strings.Repeat("x", i)
					list.Entries, s.results[url] = append(list.Entries, sitemap.Entry{URL: url}), read("page")
				}
				s.results[c.origin+"/map"] = list
				source := quick(c.origin + "/map")
				source.Delay = c.delay

				var reported Progress
				summary := must(runWith(t.Context(), newDB(t), must(source.resolve()), s, func(p Progress) {
					reported.Paced, reported.Throttled = reported.Paced || p.Paced, reported.Throttled || p.Throttled
				}))
				if summary.Elapsed != pages*c.want || reported != c.reported {
					t.Errorf("took %s and reported %+v", summary.Elapsed, reported)
				}
			})
		})
	}
}

func TestDeadHostFailsWithinTwoSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{visits: map[string]int{}, results: map[string]visit.Result{
			"https://example.test/robots.txt": {Outcome: visit.Failed, Transient: true, Reason: "connection refused"},
		}}
		summary, err := runWith(t.Context(), newDB(t), must(DefaultSource("example.test").resolve()), s, nil)
		var empty *EmptyError
		if !errors.As(err, &empty) || empty.Cause != (Problem{"https://example.test/", "connection refused"}) ||
			summary.Elapsed > 2*time.Second || len(s.visits) != 1 {
			t.Errorf("%v after %s and %v", err, summary.Elapsed, s.visits)
		}
	})
}

func TestOverloadSlowsAHostUntilItRecovers(t *testing.T) {
	var h host
	now := time.Now()
	answer := func(status int, began time.Time) time.Duration {
		now = now.Add(time.Second)
		h.adapt(visit.Result{Status: status}, began, now)
		return h.penalty
	}
	together := now
	got := []time.Duration{answer(429, together), answer(429, together), answer(200, together), answer(503, now)}
	if want := []time.Duration{minPenalty, minPenalty, minPenalty, 2 * minPenalty}; !slices.Equal(got, want) {
		t.Errorf("penalties %v, want %v", got, want)
	}
	for range 20 {
		answer(503, now)
	}
	if h.penalty != maxPenalty || !h.nextVisit.Equal(now.Add(maxPenalty)) {
		t.Errorf("penalty %s", h.penalty)
	}
	for range 20 {
		answer(200, now)
	}
	if h.penalty != 0 {
		t.Errorf("penalty %s after recovery", h.penalty)
	}
}

func TestSlowHostDoesNotStallOthers(t *testing.T) {
	const pages = 100
	slow, fast := newSite(t, nil), newSite(t, nil)
	fastIsDone := make(chan struct{})
	var served atomic.Int32
	urls := slow.numbered(pages, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-fastIsDone:
			page("slow"+r.URL.Path)(w, r)
		case <-r.Context().Done():
		}
	})
	urls = append(urls, fast.numbered(pages, func(w http.ResponseWriter, r *http.Request) {
		if served.Add(1) == pages {
			close(fastIsDone)
		}
		page("fast"+r.URL.Path)(w, r)
	})...)
	slow.set(routes{"/map": urlset(urls...)})
	if summary := crawl(t, newDB(t), quick(slow.URL+"/map")); summary.Documents != 2*pages {
		t.Errorf("summary %+v", summary)
	}
}
