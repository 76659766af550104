package cluster

import (
	"fmt"
	"sync"
	"time"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/loginseq"
)

// mostLosses is how many workers may be lost with a job before it fails. Its last attempt is made beside no other job
// that has come so far, so that those which merely shared a worker with it succeed.
const mostLosses = 3

// claim is a worker's request to begin a job.
type claim struct {
	Job    uint64 `json:"job"`
	Worker string `json:"worker"`
}

// grant answers a claim. If it is neither Granted nor has a Wait, the job is over.
type grant struct {
	Granted bool      `json:"granted,omitempty"`
	Job     visit.Job `json:"job,omitzero"`
	// Wait is how long the ticket is to stay in the queue.
	Wait time.Duration `json:"wait,omitempty"`
}

// report is how a job ended on a worker.
type report struct {
	Claim   claim            `json:"claim"`
	Attempt visit.Attempt    `json:"attempt,omitzero"`
	Changes loginseq.Changes `json:"changes,omitzero"`
	// HandedBack tells that the worker leaves the job to another.
	HandedBack bool `json:"handed_back,omitempty"`
	// Refusal is the text of a [fetch.ErrCredentialsRefused], which ends the run.
	Refusal string `json:"refusal,omitempty"`
}

// board holds the jobs of a run that are in flight, and decides who may begin which, and when.
type board struct {
	beat time.Duration

	mu    sync.Mutex
	last  uint64
	jobs  map[uint64]*job
	paces map[string]*pace
}

type job struct {
	visit.Job
	id   uint64
	pace *pace
	// done gets the first report, and resend a signal when another ticket is due.
	done   chan report
	resend chan struct{}

	// sent is when its last ticket was.
	sent time.Time

	// holder is the worker that has the job, if any, and silence counts the beats since it said so.
	holder          string
	silence, losses int
}

// pace is when the visits to an origin may begin.
type pace struct {
	interval           time.Duration
	began, pausedUntil time.Time
	// queued counts the jobs that have no holder.
	queued int
}

func (p *pace) next() time.Time {
	if next := p.began.Add(p.interval); next.After(p.pausedUntil) {
		return next
	}
	return p.pausedUntil
}

func (b *board) paceOf(origin string) *pace {
	if b.paces[origin] == nil {
		b.paces[origin] = &pace{}
	}
	return b.paces[origin]
}

func (b *board) setPace(origin string, interval time.Duration, pausedUntil time.Time) time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.paceOf(origin)
	p.interval, p.pausedUntil = interval, pausedUntil
	if after := time.Now().Add(interval); p.queued > 0 && interval > 0 && after.After(p.next()) {
		return after
	}
	return p.next()
}

// post adds a job, which the caller must withdraw.
func (b *board) post(v visit.Job) *job {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.last++
	j := &job{Job: v, id: b.last, pace: &pace{}, done: make(chan report, 1), resend: make(chan struct{}, 1), sent: time.Now()}
	if v.Kind != visit.KindRobots { // which is what gives the pace
		j.pace = b.paceOf(scope.Origin(v.URL))
	}
	j.pace.queued++
	b.jobs[j.id] = j
	return j
}

func (b *board) withdraw(j *job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.remove(j)
}

func (b *board) remove(j *job) {
	if b.jobs[j.id] != nil && j.holder == "" {
		j.pace.queued--
	}
	delete(b.jobs, j.id)
}

func (b *board) claim(c claim) grant {
	b.mu.Lock()
	defer b.mu.Unlock()
	j, now := b.jobs[c.Job], time.Now()
	switch {
	case j == nil:
		return grant{}
	case j.holder != "" && j.holder != c.Worker, j.holder == "" && j.onLastAttempt() && b.anyOnLastAttempt():
		return grant{Wait: b.beat}
	case now.Before(j.pace.next()):
		if j.holder != "" { // the grant was lost on its way
			j.release()
		}
		return grant{Wait: j.pace.next().Sub(now)}
	case j.holder == "":
		j.pace.queued--
	}
	j.holder, j.silence, j.pace.began = c.Worker, 0, now
	return grant{Granted: true, Job: j.Job}
}

func (j *job) onLastAttempt() bool { return j.losses == mostLosses-1 }

func (b *board) anyOnLastAttempt() bool {
	for _, j := range b.jobs {
		if j.holder != "" && j.onLastAttempt() {
			return true
		}
	}
	return false
}

func (j *job) release() {
	j.holder, j.silence = "", 0
	j.pace.queued++
}

func (j *job) sendAgain() {
	j.sent = time.Now()
	select {
	case j.resend <- struct{}{}:
	default:
	}
}

// settle takes the first report of a job, even from a worker that was thought lost, and ignores any other.
func (b *board) settle(r report) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch j := b.jobs[r.Claim.Job]; {
	case j == nil:
	case !r.HandedBack:
		b.remove(j)
		j.done <- r
	case j.holder == r.Claim.Worker:
		j.release()
	}
}

func (b *board) hear(p presence) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range p.Jobs {
		if j := b.jobs[id]; j != nil && j.holder == p.Worker {
			j.silence = 0
		}
	}
	if !p.Dropped {
		return
	}
	for _, j := range b.jobs {
		if j.holder == p.Worker {
			j.release()
		}
		if j.holder == "" {
			j.sendAgain()
		}
	}
}

// review is called once a beat while NATS can be reached. After a break, the queue may have lost its tickets.
func (b *board) review(afterBreak bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, j := range b.jobs {
		switch j.silence++; {
		case j.holder == "" && (afterBreak || time.Since(j.sent) >= resendBeats*b.beat):
			j.sendAgain()
		case afterBreak:
			j.silence = 0
		case j.holder == "" || j.silence <= lostBeats:
		case j.onLastAttempt():
			b.remove(j)
			reason := fmt.Sprintf("%d workers in turn died or fell silent while they visited it: see their logs", mostLosses)
			j.done <- report{Attempt: visit.Attempt{Result: visit.Result{Outcome: visit.Failed, Reason: reason}}}
		default:
			j.losses++
			j.release()
		}
	}
}
