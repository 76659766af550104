package main

import (
	"strings"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl"
)

func TestTheRateIsRecentAndLeavesOutAnEarlierRun(t *testing.T) {
	var m meter
	at := func(second, done int) string {
		return m.describe(time.Unix(int64(second), 0), crawl.Progress{Done: done, Queued: 120, Failed: 1})
	}
	if got, want := at(0, 5000), "5000 done, 120 queued, 1 failed"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	expectText(t, at(10, 5100), "10.0 pages/s, 12s left")
	expectText(t, at(40, 5160), "2.0 pages/s, 1m0s left")
}

func TestLinesComeSeldomAndNameTheDelayOnlyWhenItLimits(t *testing.T) {
	for _, p := range []crawl.Progress{{}, {Paced: true}, {Throttled: true}} {
		var out strings.Builder
		d := &lineDisplay{w: &out}
		d.update(p)
		d.update(p)
		if strings.Count(out.String(), "\n") != 1 || strings.Contains(out.String(), "--delay") != p.Paced {
			t.Errorf("%+v printed %q", p, out.String())
		}
	}
}
