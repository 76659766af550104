package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/target"
)

const (
	// mostDocuments bounds a chain of navigations by script.
	mostDocuments = 20
	// mostReloads is how often a page may reload itself before it is taken to do so for good, as a dashboard does.
	mostReloads = 3
	// longestPause is how often a page is looked at while its timers run on real time.
	longestPause = 250 * time.Millisecond
)

// stepRequest is StepRequest in agent.js.
type stepRequest struct {
	Skip      float64       `json:"skip"`
	Offset    float64       `json:"offset"`
	Doubt     bool          `json:"doubt"`
	Stay      bool          `json:"stay"`
	Idle      bool          `json:"idle"`
	Progress  bool          `json:"progress"`
	Images    []probedImage `json:"images,omitempty"`
	IdleLoops []string      `json:"idleLoops,omitempty"`
}

// report is a realm's answer to a step, or the sum of all realms' answers. Times are in milliseconds.
type report struct {
	// Fresh is the time until the next timer that must fire, and Repeating the time for which repeating timers still
	// run. Each is negative if there is none.
	Fresh     float64 `json:"fresh"`
	Repeating float64 `json:"repeating"`
	// Busy means that work other than requests and timers is under way.
	Busy bool `json:"busy"`
	// Stirred means that something ran since the last step, which may have reached another realm.
	Stirred    bool    `json:"stirred"`
	Skipped    float64 `json:"skipped"`
	Offset     float64 `json:"offset"`
	Unfinished bool    `json:"unfinished"`
	Size       int     `json:"size"`
	// Images are the URLs of images whose outcome the page is waiting for.
	Images  []string `json:"images"`
	Workers int      `json:"workers"`
	// Messages counts those sent between the page and its workers, less those received.
	Messages     int      `json:"messages"`
	StoredData   bool     `json:"storedData"`
	OpenedBucket bool     `json:"openedBucket"`
	NeedsDisplay bool     `json:"needsDisplay"`
	Explorable   bool     `json:"explorable"`
	MayHideRoots bool     `json:"mayHideRoots"`
	WaitedFor    []string `json:"waitedFor"`
	// Loops names the loops that have had all their rounds, and Gained tells whether text has come since one first went
	// round. See agent/loops.js.
	Loops  []string `json:"loops"`
	Gained bool     `json:"gained"`
	// AwaitedPoll is the code of a poll that has brought no text while the page says in its window that it is loading,
	// or "". Polls tells whether it still goes on.
	AwaitedPoll string `json:"awaitedPoll"`
	Polls       bool   `json:"polls"`
}

func (r *report) add(other report) {
	if r.Fresh < 0 || (other.Fresh >= 0 && other.Fresh < r.Fresh) {
		r.Fresh = other.Fresh
	}
	r.Repeating = max(r.Repeating, other.Repeating)
	r.Skipped = max(r.Skipped, other.Skipped)
	r.Offset = max(r.Offset, other.Offset)
	r.Size += other.Size
	r.Workers += other.Workers
	r.Messages += other.Messages
	r.Busy = r.Busy || other.Busy
	r.Stirred = r.Stirred || other.Stirred
	r.StoredData = r.StoredData || other.StoredData
	r.OpenedBucket = r.OpenedBucket || other.OpenedBucket
	r.NeedsDisplay = r.NeedsDisplay || other.NeedsDisplay
	r.Explorable = r.Explorable || other.Explorable
	r.MayHideRoots = r.MayHideRoots || other.MayHideRoots
	r.Gained = r.Gained || other.Gained
	r.Loops = append(r.Loops, other.Loops...)
	r.WaitedFor = append(r.WaitedFor, other.WaitedFor...)
}

// settle returns when nothing is pending that could change the page.
//
// Each round waits for the requests that are about to end, and then asks every realm what it has pending. Events and
// answers arrive in order, so a round during which the watch saw no change describes one moment. If at that moment
// only timers are pending, the next round skips ahead to them.
func (l *load) settle(ctx context.Context) error {
	var skip float64
	asked := -1 // the watch's count of changes when the realms were last asked
	for {
		before, err := l.awaitTraffic(ctx, asked)
		if err != nil {
			return err
		}
		if before.changes != asked {
			skip = 0
		}
		sum, complete, err := l.step(ctx, stepRequest{Skip: skip, Idle: before.holding == 0})
		if err != nil {
			return err
		}
		after := l.watch.review()
		steady := complete && !sum.Busy && after.changes == before.changes
		l.watch.measured(sum, steady && sum.Fresh < 0)
		after = l.watch.review()
		steady = steady && after.changes == before.changes

		skip, asked = 0, after.changes
		switch {
		case !steady:
			asked = -1
		case after.holding > 0:
		case l.expectsWorker(sum):
			l.awaitWorker(ctx, sum)
		case l.expectsJob(sum):
			l.watch.noteProgress()
			l.pause(ctx, longestPause)
		case sum.Fresh < 0 && sum.Repeating < 0:
			l.watch.giveUp()
			return nil
		default:
			// Skipping to a fresh timer runs the repeating ones on the way.
			if skip = sum.Fresh + 1; sum.Fresh < 0 {
				skip = sum.Repeating + 1
			}
			if l.opts.Visible || after.polling {
				l.pause(ctx, min(time.Duration(skip*float64(time.Millisecond)), longestPause))
				skip = 0
			}
		}
	}
}

// awaitTraffic returns when no request holds the page, or something has changed since asked and the requests that
// remain look like staying.
func (l *load) awaitTraffic(ctx context.Context, asked int) (traffic, error) {
	start := time.Now()
	for {
		state := l.watch.review()
		until := state.deadline
		if state.changes != asked {
			until = earliest(until, state.loadingUntil, start.Add(expectedEnd))
		}
		if state.holding == 0 || !time.Now().Before(until) || ctx.Err() != nil {
			return state, ctx.Err()
		}
		// What other pages learn meanwhile can bring the deadline nearer.
		l.pause(ctx, min(time.Until(until), expectedEnd))
	}
}

// pause waits for the given time, or less if the watch sees a change.
func (l *load) pause(ctx context.Context, limit time.Duration) {
	select {
	case <-l.watch.wake:
	case <-time.After(limit):
	case <-ctx.Done():
	}
}

// expectsWorker tells whether a worker or its message has yet to arrive.
func (l *load) expectsWorker(sum report) bool {
	// A message to a worker that has ended never arrives.
	return l.isStartingWorker(sum) || (sum.Messages > 0 && l.waitedForMessages < time.Second)
}

func (l *load) isStartingWorker(sum report) bool {
	l.watch.mu.Lock()
	defer l.watch.mu.Unlock()
	return l.watch.workersSeen < sum.Workers && l.waitedForWorkers < l.opts.OpenRequestWait
}

// awaitWorker waits only a little: a worker that fails to start makes no event, and only the next step tells of it.
func (l *load) awaitWorker(ctx context.Context, sum report) {
	waited := &l.waitedForMessages
	if l.isStartingWorker(sum) {
		waited = &l.waitedForWorkers
	}
	start := time.Now()
	l.pause(ctx, 20*time.Millisecond)
	*waited += time.Since(start)
}

// expectsJob tells whether the page seems to be polling for its content. The server then needs real time, and the poll
// gets as much as one request that stays open would.
func (l *load) expectsJob(sum report) bool {
	return sum.Polls && sum.AwaitedPoll != "" && time.Since(l.watch.start) < l.opts.OpenRequestWait &&
		l.tab.pool.loops.isWorthAwaiting(sum.AwaitedPoll)
}

// step asks every realm what it has pending. The sum is complete unless a realm went away meanwhile, or one may have
// given another work.
func (l *load) step(ctx context.Context, request stepRequest) (sum report, complete bool, err error) {
	request.IdleLoops = l.tab.pool.loops.idle()
	w := l.watch
	w.mu.Lock()
	request.Progress, w.progress = w.progress, false
	request.Offset, request.Stay = l.last.Offset, w.reloads >= mostReloads
	for _, r := range w.requests {
		request.Doubt = request.Doubt || r.isUnanswered() || r.isStream()
	}
	workers := maps.Clone(w.workers)
	documents, shown := w.documents, w.document
	w.mu.Unlock()
	if documents > mostDocuments {
		return sum, false, &LoadError{Reason: fmt.Sprintf("the page navigated more than %d times", mostDocuments)}
	}

	start := time.Now()
	sum, complete = report{Fresh: -1, Repeating: -1}, true
	if !shown.isHTML() {
		return sum, true, nil
	}
	realms := l.tab.frameRealms()
	ids := slices.Sorted(maps.Keys(workers))
	ask := func(r realm, worker target.ID) error {
		asking := ctx
		if worker != "" {
			// A worker that computes for good is left to it, like a request that stays open.
			var cancel context.CancelFunc
			asking, cancel = context.WithTimeout(ctx, l.opts.OpenRequestWait)
			defer cancel()
		}
		answer, err := l.stepRealm(asking, r, request)
		var exception *scriptError
		switch {
		case err == nil:
			sum.add(answer)
			if worker == "" && r.context == 0 {
				sum.Unfinished, sum.AwaitedPoll, sum.Polls = answer.Unfinished, answer.AwaitedPoll, answer.Polls
			}
		case ctx.Err() != nil:
			return ctx.Err()
		case worker != "":
			w.workerEnded(worker)
		case errors.As(err, &exception) && r.context == 0:
			return &LoadError{Reason: "the page cannot be followed: " + exception.text}
		case exception == nil:
			// The document was replaced or removed while it was being asked.
			complete = false
			l.tab.frames.forget(r.context)
		}
		return nil
	}
	// The top frame goes last, so that what its timers tell the others finds their clocks moved already.
	for _, id := range ids {
		if err := ask(*workers[id], id); err != nil {
			return sum, false, err
		}
	}
	for _, r := range slices.Backward(realms) {
		if err := ask(r, ""); err != nil {
			return sum, false, err
		}
	}

	if sum.NeedsDisplay && !l.displayed {
		l.displayed, complete = true, false
		if err := l.tab.display(ctx, true); err != nil {
			return sum, false, err
		}
	}
	l.last = sum
	l.storedData, l.openedBucket = l.storedData || sum.StoredData, l.openedBucket || sum.OpenedBucket
	if sum.Skipped >= 1 {
		w.record(start, "timers", fmt.Sprintf("skipped ahead %v", time.Duration(sum.Skipped)*time.Millisecond))
	}
	if len(sum.WaitedFor) > 0 {
		w.record(start, "browser", strings.Join(sum.WaitedFor, ", "))
	}
	return sum, complete && (len(realms)+len(workers) == 1 || !sum.Stirred), nil
}

// stepRealm steps one realm, and again with the outcome of any images that it is waiting for.
func (l *load) stepRealm(ctx context.Context, r realm, request stepRequest) (report, error) {
	var answer report
	if err := r.call(ctx, &answer, "step", request); err != nil || len(answer.Images) == 0 {
		return answer, err
	}
	probed := l.probeImages(ctx, answer.Images)
	err := r.call(ctx, nil, "step", stepRequest{Images: probed})
	answer.Busy = true
	return answer, err
}

// noteProgress has the next step give the repeating timers more time.
func (w *watch) noteProgress() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.progress = true
}

// measured records what the realms reported. calm means that nothing but open requests is pending.
func (w *watch) measured(sum report, calm bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	calmAt := -1
	if calm {
		calmAt = w.changes
	}
	if sum.Size != w.supply.size {
		clear(w.chains)
	}
	w.unfinished = sum.Unfinished
	w.supply.measured(sum.Size, calmAt)
}

func (d document) isHTML() bool {
	return d.mediaType == "text/html" || d.mediaType == "application/xhtml+xml"
}
