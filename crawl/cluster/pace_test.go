package cluster

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/visit"
)

// TestPaceHoldsForJobsThatHaveWaited queues jobs while there is no worker. It times the beginnings on the workers' side.
func TestPaceHoldsForJobsThatHaveWaited(t *testing.T) {
	t.Parallel()
	const jobs, interval = 6, 60 * time.Millisecond
	s, site := newServer(t, ""), newSite(t, routes{"/p/": page("")})
	c := s.connect(time.Second)
	crew := must(c.Crew(t.Context(), plain().Options, []string{site.URL + "/"}))
	defer crew.Close()
	crew.Pace(site.URL, interval, time.Time{})
	var visits sync.WaitGroup
	t.Cleanup(visits.Wait)
	for range jobs {
		visits.Go(func() {
			if _, err := crew.Visit(t.Context(), visit.Job{URL: site.URL + "/p/0", Kind: visit.KindPage}); err != nil {
				t.Error(err)
			}
		})
	}
	eventually(t, "the jobs are queued", func() bool { return queued(t, c) >= jobs })
	eventually(t, "the coordinator says what it waits for", func() bool { return strings.Contains(crew.Waiting(), "waiting for a worker at 127.0.0.1") })
	workers := []*Cluster{s.connect(time.Second), s.connect(time.Second)}
	pausedUntil := time.Now().Add(5 * interval)
	crew.Pace(site.URL, interval, pausedUntil)
	for _, w := range workers {
		startWorker(t, w)
	}
	visits.Wait()
	expectPaced(t, site.times("/p/"), jobs, pausedUntil, interval)
}

func TestShortWaitIsSatOutWithTheTicketInHand(t *testing.T) {
	t.Parallel()
	s, site := newServer(t, ""), newSite(t, routes{"/p/": page("")})
	c := s.connect(time.Second)
	acks := must(c.conn.SubscribeSync("$JS.ACK.>"))
	startWorker(t, s.connect(time.Second))
	crew := must(c.Crew(t.Context(), plain().Options, []string{site.URL + "/"}))
	defer crew.Close()
	crew.Pace(site.URL, c.beat/2, time.Time{})
	for range 3 {
		must(crew.Visit(t.Context(), visit.Job{URL: site.URL + "/p/0", Kind: visit.KindPage}))
	}
	for done := 0; done < 3; {
		if answer := string(must(acks.NextMsg(time.Minute)).Data); answer == "+ACK" {
			done++
		} else if answer != "+WPI" {
			t.Errorf("a ticket went back with %s", answer)
		}
	}
}

// expectPaced asks only what a slow machine cannot change: that no request comes before its turn.
func expectPaced(t *testing.T, times []time.Time, n int, first time.Time, interval time.Duration) {
	t.Helper()
	if len(times) != n {
		t.Fatalf("%d requests, want %d", len(times), n)
	}
	for i, at := range times {
		if early := first.Add(time.Duration(i) * interval).Sub(at); early > 0 {
			t.Errorf("request %d came %v early", i, early)
		}
	}
}

func TestDelayHoldsWhenAWorkerJoinsLate(t *testing.T) {
	t.Parallel()
	const pages = 8
	s, delay := newServer(t, ""), 50*time.Millisecond
	var first *hand
	var stopped sync.WaitGroup
	site := newSite(t, routes{"/p/": page(""), "/sitemap.xml": respond("text/xml", "<urlset><url><loc>/p/start</loc></url></urlset>")})
	site.routes["/"] = func(w http.ResponseWriter, r *http.Request) {
		stopped.Go(func() { _ = first.stop() })
		eventually(t, "the worker is stopping", first.stopping.Load)
		page(linksTo(pages-1))(w, r)
	}
	first = startWorker(t, s.connect(time.Second))
	source := plain(site.URL).Via(s.connect(2 * quickBeat))
	source.Delay = &delay
	var waiting atomic.Bool
	wait := startCrawl(t.Context(), t, source, func(p crawl.Progress) { waiting.Store(p.Waiting != "") })
	eventually(t, "the coordinator waits", func() bool { return len(site.times("/")) > 1 && first.stopping.Load() && waiting.Load() })
	stopped.Wait()
	time.Sleep(pages * delay)
	late := s.connect(time.Second)
	joined := time.Now()
	startWorker(t, late)
	wait().expect(t, pages+1, 0)
	expectPaced(t, site.times("/p/"), pages, joined, delay)
}
