package cluster

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
)

func TestLargeRequestMayTakeLongToRead(t *testing.T) {
	t.Parallel()
	c := newServer(t, "").connect(time.Second)
	d := &desk{Cluster: c, transfers: map[exchangeID]*transfer{}, handlers: map[string]handler{askReport: func([]byte) ([]byte, error) {
		time.Sleep(replyTimeout)
		return encode(true)
	}}}
	defer d.close()
	must(c.conn.Subscribe(runSubject("run", "*"), d.receive))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := c.ask(ctx, "run", askReport, make([]byte, 6<<20), new(bool)); err != nil {
		t.Error(err)
	}
}

func TestRequestsThatASlowCoordinatorDropsAreSentAgain(t *testing.T) {
	t.Parallel()
	s := newServer(t, "")
	c, worker := s.connect(time.Second), s.connect(time.Second)
	d := &desk{Cluster: c, transfers: map[exchangeID]*transfer{}, handlers: map[string]handler{
		askReport: handle(func(request []byte) int { return len(request) }),
	}}
	defer d.close()
	subscription := must(c.conn.Subscribe(runSubject("run", "*"), d.receive))
	must(0, subscription.SetPendingLimits(1, -1))
	d.mu.Lock()
	var asking sync.WaitGroup
	for range 4 {
		asking.Go(func() {
			var got int
			if err := worker.ask(t.Context(), "run", askReport, make([]byte, 2*largestPiece), &got); err != nil || got != 2*largestPiece {
				t.Errorf("%d bytes arrived, and %v", got, err)
			}
		})
	}
	eventually(t, "a piece is dropped", func() bool { return must(subscription.Dropped()) > 0 })
	must(0, subscription.SetPendingLimits(-1, -1))
	d.mu.Unlock()
	asking.Wait()
}

// TestFrozenNATSDoesNotHoldUpTheEnd sends more than the sockets' buffers take.
func TestFrozenNATSDoesNotHoldUpTheEnd(t *testing.T) {
	t.Parallel()
	s := newServer(t, "")
	c := s.connect(time.Second)
	s.signal("STOP")
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	began, request := time.Now(), make([]byte, largestPiece)
	var asking sync.WaitGroup
	for range 64 {
		asking.Go(func() { _, _ = c.exchange(ctx, runSubject("run", askReport), request) })
	}
	if asking.Wait(); time.Since(began) >= nats.DefaultFlusherTimeout {
		t.Errorf("the requests ended after %v", time.Since(began))
	}
}
