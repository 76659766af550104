package cluster

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl"
	"github.com/rendex/rendex/crawl/visit"
)

// stall holds the requests for pages back, from the given one on, until it is opened.
type stall struct {
	from       int32
	seen, held atomic.Int32
	opened     chan struct{}
}

func newStalledSite(t *testing.T, pages int, from int32) (*site, *stall) {
	s := &stall{from: from, opened: make(chan struct{})}
	return newSite(t, routes{"/": page(linksTo(pages)), "/p/": func(w http.ResponseWriter, r *http.Request) {
		if s.seen.Add(1) > s.from {
			s.held.Add(1)
			defer s.held.Add(-1)
			select {
			case <-s.opened:
			case <-r.Context().Done():
			}
		}
		page(linksTo(3))(w, r)
	}}), s
}

func (s *stall) await(t *testing.T, n int32) {
	t.Helper()
	eventually(t, "the workers have their jobs", func() bool { return s.held.Load() >= n })
}

func TestKillingAWorkerAndRestartingNATSGivesTheSameIndex(t *testing.T) {
	t.Parallel()
	for name, keepsStore := range map[string]bool{"with its store": true, "without its store": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const pages = 300
			s := newServer(t, "")
			victim := startChild(t, s, quickBeat, "real")
			startChild(t, s, quickBeat, "real")
			startChild(t, s, quickBeat, "real")
			site, stall := newStalledSite(t, pages, 100)
			c := s.connect(quickBeat)
			source := plain(site.URL).Via(c)
			var saidSo atomic.Bool
			wait := startCrawl(t.Context(), t, source, func(p crawl.Progress) {
				saidSo.CompareAndSwap(false, strings.Contains(p.Waiting, "waiting for NATS"))
			})

			sample := must(visit.New(visit.DefaultOptions(), nil))
			sample.Close()
			stall.await(t, int32(3*sample.Concurrency()))
			must(0, victim.Process.Kill())
			s.kill()
			close(stall.opened) // the other two finish while they cannot say so
			eventually(t, "the coordinator misses NATS", saidSo.Load)
			if !keepsStore {
				must(0, os.RemoveAll(s.store()))
			}
			s.start()

			got := wait().expect(t, pages+1, 0)
			if n := len(site.times("/p/")); n <= pages {
				t.Errorf("%d requests, so no job was lost", n)
			}
			expectSame(t, got, source)
			eventually(t, "the queue is empty", func() bool { return queued(t, c) == 0 })
		})
	}
}

func TestJobThatKillsEveryWorkerFailsAlone(t *testing.T) {
	t.Parallel()
	s := newServer(t, "")
	site := newSite(t, routes{"/": page(linksTo(8)), "/p/": page("")})
	wait := startCrawl(t.Context(), t, plain(site.URL).Via(s.connect(quickBeat)), nil)
	for range mostLosses {
		c := s.connect(quickBeat)
		startWorker(t, c, func(w *worker) {
			w.attempt = func(ctx context.Context, v *visit.Visitor, job visit.Job) (visit.Attempt, error) {
				if strings.HasSuffix(job.URL, "/p/4") {
					c.conn.Close()
				} else if strings.Contains(job.URL, "/p/") {
					_ = sleep(ctx, quickBeat) // long enough to be lost with it
				}
				return v.Attempt(ctx, job)
			}
		})
		<-c.closed.Done()
	}
	startWorker(t, s.connect(quickBeat))
	c := wait()
	if c.expect(t, 8, 1); !strings.HasSuffix(c.Failures[0].URL, "/p/4") || !strings.Contains(c.Failures[0].Reason, "3 workers") {
		t.Errorf("%v", c.Failures)
	}
}

func TestPanicFailsOnlyItsPage(t *testing.T) {
	t.Parallel()
	s := newServer(t, "")
	startWorker(t, s.connect(time.Second), func(w *worker) {
		w.attempt = func(ctx context.Context, v *visit.Visitor, job visit.Job) (visit.Attempt, error) {
			if strings.HasSuffix(job.URL, "/p/1") {
				panic("a fault")
			}
			return v.Attempt(ctx, job)
		}
	})
	crawlNow(t, plain(newSite(t, routes{"/": page(linksTo(3)), "/p/": page("")}).URL).Via(s.connect(time.Second))).expect(t, 3, 1)
}

// TestQueueOlderThanItsConsumerStillDelivers has NATS lose its latest tickets and nothing else, as a power cut can.
func TestQueueOlderThanItsConsumerStillDelivers(t *testing.T) {
	t.Parallel()
	s, site := newServer(t, ""), newSite(t, routes{"/": page(linksTo(50)), "/p/": page("")})
	startWorker(t, s.connect(time.Second))
	c := s.connect(time.Second)
	crawlNow(t, plain(site.URL).Via(c)).expect(t, 51, 0)
	s.signal("TERM") // so that all is written
	eventually(t, "NATS has stopped", func() bool { return !c.conn.IsConnected() })
	s.kill()
	messages := must(filepath.Glob(filepath.Join(s.store(), "jetstream", "*", "streams", streamName, "msgs", "*")))
	if len(messages) == 0 {
		t.Fatal("the stream's files were not found")
	}
	for _, file := range messages {
		must(0, os.Remove(file))
	}
	s.start()
	c = s.connect(time.Second)
	if info := must(c.openConsumer(t.Context())).CachedInfo(); info.Delivered.Stream > 0 {
		t.Fatalf("the next %d tickets would be skipped", info.Delivered.Stream)
	}
	crawlNow(t, plain(site.URL).Via(c)).expect(t, 51, 0)
}

func TestFrozenNATSIsBlamedOnNobody(t *testing.T) {
	t.Parallel()
	const beat = 2 * quickBeat // the freeze is longer than anyone may be silent
	s := newServer(t, "")
	site, stall := newStalledSite(t, 4, 0)
	startWorker(t, s.connect(beat))
	var saidSo atomic.Bool
	wait := startCrawl(t.Context(), t, plain(site.URL).Via(s.connect(beat)), func(p crawl.Progress) {
		saidSo.CompareAndSwap(false, strings.Contains(p.Waiting, "waiting for NATS"))
	})
	stall.await(t, 4)
	s.signal("STOP")
	eventually(t, "the coordinator misses NATS", saidSo.Load)
	close(stall.opened)
	s.signal("CONT")
	if wait().expect(t, 5, 0); len(site.times("/p/")) != 4 {
		t.Errorf("%d requests", len(site.times("/p/")))
	}
}

func TestJobWhoseTicketMayBeGoneGetsAnother(t *testing.T) {
	for name, c := range map[string]struct {
		happen func(*board, *job)
		losses int
	}{
		"its worker gave the run up": {happen: func(b *board, _ *job) { b.hear(presence{Worker: "a", Dropped: true}) }},
		"its worker died after the ticket expired": {losses: 1, happen: func(b *board, j *job) {
			j.sent = j.sent.Add(-ticketBeats * b.beat)
			for range lostBeats + 2 {
				b.review(false)
			}
		}},
	} {
		b := &board{beat: time.Hour, jobs: map[uint64]*job{}, paces: map[string]*pace{}}
		j := b.post(visit.Job{URL: "http://site.test/", Kind: visit.KindPage})
		b.claim(claim{Job: j.id, Worker: "a"})
		if c.happen(b, j); len(j.resend) != 1 || j.losses != c.losses || !b.claim(claim{Job: j.id, Worker: "b"}).Granted {
			t.Errorf("%s: %+v", name, j)
		}
	}
}

func TestWorkerTellsACoordinatorThatItHadGivenUp(t *testing.T) {
	t.Parallel()
	s := newServer(t, "")
	site, stall := newStalledSite(t, 1, 0)
	h := startWorker(t, s.connect(time.Second))
	// Only the roll calls that this test makes are made, and no ticket is sent again for its age.
	w := must(s.connect(time.Hour).Crew(t.Context(), plain().Options, []string{site.URL + "/"})).(*crew)
	defer w.Close()
	var visits sync.WaitGroup
	visits.Go(func() { _, _ = w.Visit(t.Context(), visit.Job{URL: site.URL + "/p/0", Kind: visit.KindPage}) })
	t.Cleanup(visits.Wait)
	stall.await(t, 1)
	h.mu.Lock()
	h.runs[w.run].silence = abandonBeats
	h.mu.Unlock()
	h.await(t, errAbandoned.Error())
	w.callRoll(call{})
	eventually(t, "the job is made again", func() bool { return len(site.times("/p/")) == 2 })
	close(stall.opened)
	visits.Wait()
}

// TestJobsInFlightFollowTheWorkers also has JetStream told of each job's progress, so that a long one is not redelivered.
func TestJobsInFlightFollowTheWorkers(t *testing.T) {
	t.Parallel()
	s := newServer(t, "")
	site, stall := newStalledSite(t, 60, 0)
	c := s.connect(time.Second)
	acks := must(c.conn.SubscribeSync("$JS.ACK.>"))
	wait := startCrawl(t.Context(), t, plain(site.URL).Via(c), nil)
	for workers := range 2 {
		startWorker(t, s.connect(time.Second), withSlots(20))
		stall.await(t, int32(20*(workers+1)))
	}
	eventually(t, "a quarter more are queued", func() bool { return queued(t, c) >= 50 })
	for inProgress := map[string]bool{}; len(inProgress) < 40; {
		if ack := must(acks.NextMsg(time.Minute)); string(ack.Data) == "+WPI" {
			inProgress[ack.Subject] = true
		}
	}
	close(stall.opened)
	if wait().expect(t, 61, 0); len(site.times("/p/")) != 60 {
		t.Errorf("%d requests", len(site.times("/p/")))
	}
}

func TestStoppedWorkerFinishesOrHandsBack(t *testing.T) {
	t.Parallel()
	s := newServer(t, "")
	site, stall := newStalledSite(t, 4, 0)
	wait := startCrawl(t.Context(), t, plain(site.URL).Via(s.connect(quickBeat)), nil)
	// Handing back is no loss, however often it happens.
	for range mostLosses {
		h := startWorker(t, s.connect(quickBeat))
		stall.await(t, 4)
		must(0, h.stop())
		eventually(t, "the requests are dropped", func() bool { return stall.held.Load() == 0 })
	}
	h := startWorker(t, s.connect(time.Second))
	stall.await(t, 4)
	var stopping sync.WaitGroup
	stopping.Go(func() { must(0, h.stop()) })
	eventually(t, "the worker is stopping", h.stopping.Load)
	close(stall.opened)
	stopping.Wait()
	wait().expect(t, 5, 0)
}

func TestRunsLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	job := func(s *site) visit.Job { return visit.Job{URL: s.URL + "/p/0", Kind: visit.KindPage} }
	begin := func(t *testing.T, c *Cluster, s *site) (crew crawl.Crew, stop func()) {
		ctx, cancel := context.WithCancel(t.Context())
		crew = must(c.Crew(ctx, plain().Options, []string{s.URL + "/"}))
		var visits sync.WaitGroup
		for range 5 {
			visits.Go(func() { _, _ = crew.Visit(ctx, job(s)) })
		}
		return crew, func() { cancel(); visits.Wait(); crew.Close() }
	}
	t.Run("ended", func(t *testing.T) {
		t.Parallel()
		c := newServer(t, "").connect(time.Second)
		consumer := must(c.openConsumer(t.Context()))
		_, stopOther := begin(t, c, newSite(t, nil))
		defer stopOther()
		_, stop := begin(t, c, newSite(t, nil))
		eventually(t, "the jobs are queued", func() bool { return queued(t, c) == 10 })
		stop()
		left, delivered := queued(t, c), 0
		for range must(consumer.Fetch(5)).Messages() {
			delivered++
		}
		if left != 5 || delivered != 5 {
			t.Errorf("%d tickets are left and %d are delivered, want the other run's 5", left, delivered)
		}
	})
	t.Run("dead", func(t *testing.T) {
		t.Parallel()
		s := newServer(t, "")
		site, stall := newStalledSite(t, 1, 0)
		doomed, c := s.connect(time.Second), s.connect(quickBeat)
		h := startWorker(t, s.connect(2*quickBeat), withSlots(2))
		_, stop := begin(t, doomed, site)
		defer stop()
		stall.await(t, 2)
		doomed.conn.Close()
		h.await(t, errAbandoned.Error())
		eventually(t, "the jobs are dropped", func() bool { return stall.held.Load() == 0 && queued(t, c) == 0 })
	})
	t.Run("dead, with no worker", func(t *testing.T) {
		t.Parallel()
		s := newServer(t, "")
		c, doomed := s.connect(quickBeat/5), s.connect(time.Second) // the first sets how long the queue keeps a ticket
		_, stop := begin(t, doomed, newSite(t, nil))
		defer stop()
		eventually(t, "the jobs are queued", func() bool { return must(c.openQueue(t.Context())).CachedInfo().State.LastSeq == 5 })
		doomed.conn.Close()
		eventually(t, "the tickets expire", func() bool { return queued(t, c) == 0 })
	})
	t.Run("idle", func(t *testing.T) {
		t.Parallel()
		s := newServer(t, "")
		site, h := newSite(t, routes{"/p/": page("")}), startWorker(t, s.connect(time.Second))
		crew := must(s.connect(time.Second).Crew(t.Context(), plain().Options, []string{site.URL + "/"}))
		defer crew.Close()
		for range 2 {
			if result := must(crew.Visit(t.Context(), job(site))); result.Outcome != visit.Read {
				t.Fatalf("%+v", result)
			}
			eventually(t, "the worker has let go", func() bool {
				h.mu.Lock()
				defer h.mu.Unlock()
				for _, r := range h.runs {
					r.idle = idleBeats
				}
				return len(h.runs) == 0
			})
			h.await(t, errIdle.Error())
		}
	})
}

func TestRepeatedTicketsAndReportsAreHarmless(t *testing.T) {
	t.Parallel()
	s := newServer(t, "")
	site, stall := newStalledSite(t, 1, 0)
	c := s.connect(time.Second)
	startWorker(t, s.connect(time.Second))
	startWorker(t, s.connect(time.Second))
	w := must(c.Crew(t.Context(), plain().Options, []string{site.URL + "/"})).(*crew)
	defer w.Close()
	var visits sync.WaitGroup
	visits.Go(func() {
		if result := must(w.Visit(t.Context(), visit.Job{URL: site.URL + "/p/0", Kind: visit.KindPage})); result.Outcome != visit.Read {
			t.Errorf("%+v", result)
		}
	})
	stall.await(t, 1)
	for range 4 {
		must(c.enqueue(w.run, ticket{Job: 1, Config: w.config, Login: w.login.Version()}))
	}
	eventually(t, "all are delivered", func() bool { return must(c.openConsumer(t.Context())).CachedInfo().NumPending == 0 })
	close(stall.opened)
	visits.Wait()
	for range 2 {
		must(0, c.ask(t.Context(), w.run, askReport, report{Claim: claim{Job: 1}, Refusal: "too late"}, new(bool)))
	}
	eventually(t, "the queue is empty", func() bool { return queued(t, c) == 0 })
	if len(site.times("/p/")) != 1 || w.life.Err() != nil {
		t.Errorf("%d requests, and %v", len(site.times("/p/")), w.life.Err())
	}
}
