package loginseq

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// mostCandidates is how many recent pages are kept that might show whether the login stands.
	mostCandidates = 4
	// mostPublicFinds is how many of them may turn out to be public before doubtful answers are taken as they are.
	mostPublicFinds = 8
	// mostFruitlessLogins is how many logins in a row may be made for pages that then still ask for one.
	mostFruitlessLogins = 2
	// mostDenials is how many pages in a row may ask for a login after one, with none readable, before the run stops.
	mostDenials = 10
)

// Visit requests a URL and judges the answer. An error ends the run.
type Visit func(ctx context.Context, url string) (Verdict, error)

// keeper is the state with which a Login tells a lost login from a forbidden page.
type keeper struct {
	// gate is held for reading by each visit, and for writing by a login. So a login waits for the answers to the old
	// one, which could otherwise undo its cookies, and no visit starts until it is done.
	gate sync.RWMutex
	// generation counts the logins. begun and fatal are guarded by gate too.
	generation int
	begun      bool
	// fatal is the error after which no login is tried again.
	fatal  error
	logins atomic.Int32

	// checking is held while the login is in question. It guards checkedAt, fruitless and publicFinds.
	checking sync.Mutex
	// clock orders answers and checks. checkedAt is when the last check that found the login standing began.
	clock       atomic.Int64
	checkedAt   int64
	fruitless   int
	publicFinds int
	denials     atomic.Int32

	mu sync.Mutex
	// candidates are pages that were read lately, the likeliest to be private last.
	candidates []string
	sawSignOut bool

	turns turns
}

// Logins returns how often the Login has signed in.
func (l *Login) Logins() int { return int(l.logins.Load()) }

// Keep makes a visit while signed in, and returns the verdict of its last try. If the answer suggests that the login
// is lost, probe visits a page that is known to need it. If that fails too, one login is made for all callers, and the
// visit is tried again. A verdict that is still SignedOut is that of a page that this user may not see.
func (l *Login) Keep(ctx context.Context, url string, visit, probe Visit) (Verdict, error) {
	if err := l.begin(ctx); err != nil {
		return Verdict{}, err
	}
	for {
		l.gate.RLock()
		generation, err := l.generation, l.fatal
		var verdict Verdict
		if err == nil {
			verdict, err = visit(ctx, url)
		}
		l.gate.RUnlock()
		if err != nil || !l.IsSet() {
			return verdict, err
		}
		if verdict.Standing != Doubtful && verdict.Standing != SignedOut {
			l.noteRead(url, verdict)
			return verdict, nil
		}
		s := suspicion{url: url, verdict: verdict, generation: generation, at: l.clock.Add(1), visit: visit, probe: probe}
		if verdict, again, err := l.investigate(ctx, s); err != nil || !again {
			return verdict, err
		}
	}
}

// begin signs in, unless that has been done or a saved login can be used. Waiting for a page to ask would miss
// the sites that show visitors a public version.
func (l *Login) begin(ctx context.Context) error {
	l.gate.RLock()
	begun := l.begun
	l.gate.RUnlock()
	if begun {
		return nil
	}
	l.gate.Lock()
	defer l.gate.Unlock()
	if !l.begun {
		l.begun = true
		if l.canSignIn() && l.generation == 0 && (l.opts.Force || !l.session.Memory().SignedIn) {
			_, l.fatal = l.signIn(ctx, attempt{fresh: l.opts.Force})
		}
	}
	return l.fatal
}

func (l *Login) noteRead(url string, verdict Verdict) {
	if verdict.Standing != Fine {
		return
	}
	l.denials.Store(0)
	l.mu.Lock()
	defer l.mu.Unlock()
	// A page that offers to sign out is the likelier to be private.
	if len(l.candidates) < mostCandidates {
		l.candidates = slices.Insert(l.candidates, 0, url)
	} else if verdict.offersSignOut {
		l.candidates = append(l.candidates[1:], url)
	}
	if memory := l.session.Memory(); memory.GoodURL == "" && (memory.LikelyURL == "" || (verdict.offersSignOut && !l.sawSignOut)) {
		l.remember(func(m *Memory) { m.LikelyURL = url })
	}
	l.sawSignOut = l.sawSignOut || verdict.offersSignOut
}

// suspicion is an answer that may mean that the login is lost.
type suspicion struct {
	url          string
	verdict      Verdict
	generation   int
	at           int64
	visit, probe Visit
}

// investigate returns the final verdict on a suspicious answer, or that the visit has to be made again.
func (l *Login) investigate(ctx context.Context, s suspicion) (verdict Verdict, again bool, err error) {
	l.checking.Lock()
	defer l.checking.Unlock()
	l.gate.RLock()
	stale := l.generation != s.generation || l.fatal != nil
	l.gate.RUnlock()
	if stale {
		return Verdict{}, true, nil
	}

	standing, err := l.check(ctx, s)
	// With no page that could tell, a saved login is in doubt too.
	asks := s.verdict.Standing == SignedOut || s.verdict.deniedData != "" || s.generation == 0
	switch {
	case err != nil:
		return Verdict{}, false, err
	case standing == Fine:
		return s.verdict, false, nil
	case standing == Unknown:
		return Verdict{Standing: SignedOut, Reason: s.verdict.Reason + ", and the login could not be checked", Transient: true}, false, nil
	case standing == Doubtful && (!asks || l.fruitless >= mostFruitlessLogins || (!l.canSignIn() && s.verdict.Standing != SignedOut)):
		return s.verdict, false, l.countDenial(s)
	}
	verdict, err = l.renew(ctx, s)
	return verdict, false, err
}

// check finds out whether the login stands: Fine if it does, SignedOut if it does not, Doubtful if no page is known
// that could tell, and Unknown during an outage.
func (l *Login) check(ctx context.Context, s suspicion) (Standing, error) {
	if l.checkedAt > s.at {
		return Fine, nil
	}
	began := l.clock.Add(1)
	for {
		url, proven := l.witness(s)
		if url == "" {
			return Doubtful, nil
		}
		l.gate.RLock()
		verdict, err := s.probe(ctx, url)
		l.gate.RUnlock()
		switch {
		case err != nil || verdict.Standing == Unknown:
			return Unknown, err
		case verdict.Standing != Fine:
			return SignedOut, nil
		}
		if !proven {
			if proven, err = l.isPrivate(ctx, url, s.probe); err != nil {
				return Unknown, err
			}
		}
		if proven {
			l.checkedAt = began
			l.remember(func(m *Memory) { m.GoodURL, m.LikelyURL = url, "" })
			return Fine, nil
		}
		l.publicFinds++
	}
}

// witness returns a page that was readable, and whether it is known not to be so when signed out. One that is not is
// returned only once.
func (l *Login) witness(s suspicion) (url string, proven bool) {
	memory := l.session.Memory()
	if memory.GoodURL != "" {
		return memory.GoodURL, true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if memory.LikelyURL != "" {
		l.remember(func(m *Memory) { m.LikelyURL = "" })
		return memory.LikelyURL, false
	}
	if len(l.candidates) == 0 || (l.publicFinds >= mostPublicFinds && s.verdict.Standing != SignedOut) {
		return "", false
	}
	url, l.candidates = l.candidates[len(l.candidates)-1], l.candidates[:len(l.candidates)-1]
	return url, false
}

// isPrivate visits a page with no cookies or storage, and tells whether it is then no longer fine.
func (l *Login) isPrivate(ctx context.Context, url string, probe Visit) (bool, error) {
	l.gate.Lock()
	defer l.gate.Unlock()
	var verdict Verdict
	var err error
	l.session.without(func() { verdict, err = probe(ctx, url) })
	return verdict.Standing != Fine && verdict.Standing != Unknown, err
}

// renew signs in again, and makes the suspicious visit before any other, so that each login gets some page read.
func (l *Login) renew(ctx context.Context, s suspicion) (Verdict, error) {
	l.gate.Lock()
	defer l.gate.Unlock()
	if !l.canSignIn() {
		l.fatal = fmt.Errorf("%s %s: %w", withoutQuery(s.url), s.verdict.Reason, ErrNeedsPerson)
		return Verdict{}, l.fatal
	}
	if l.session.rotates() {
		l.turns.require()
	}
	if _, err := l.signIn(ctx, attempt{wanted: s.url}); err != nil {
		l.fatal = fmt.Errorf("%s %s, and %w", withoutQuery(s.url), s.verdict.Reason, err)
		return Verdict{}, l.fatal
	}
	verdict, err := s.visit(ctx, s.url)
	switch {
	case err != nil || verdict.Standing == Unknown:
		return verdict, err
	case verdict.Standing == Fine:
		l.fruitless = 0
		l.denials.Store(0)
		l.remember(func(m *Memory) { m.GoodURL, m.LikelyURL = s.url, "" })
		return verdict, nil
	}

	// The page is as it was, so it is not one that can tell. The known good one may have been deleted.
	l.fruitless++
	if verdict.deniedData != "" && verdict.Standing == Doubtful {
		l.alwaysDenied.Store(verdict.deniedData, true)
	}
	if good := l.session.Memory().GoodURL; good != "" {
		if again, err := s.probe(ctx, good); err != nil {
			return verdict, err
		} else if again.Standing != Fine {
			l.remember(func(m *Memory) { m.GoodURL = "" })
		}
	}
	return verdict, nil
}

// countDenial ends the run if page after page asks for a login that has been made.
func (l *Login) countDenial(s suspicion) error {
	if s.verdict.Standing != SignedOut || l.denials.Add(1) < mostDenials {
		return nil
	}
	return errors.New("the login seemed to succeed, but the site's pages still ask for one: watch it with rendex login --visible")
}
