package loginseq

import (
	"context"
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
	// suspectStreak is how many refusals in a row put the page in doubt that says that the login stands.
	suspectStreak = 8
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
	// generation counts the logins. begun, sentPassword and fatal are guarded by gate too.
	generation   int
	begun        bool
	sentPassword bool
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
	// likelyRank rates the page that this run noted as LikelyURL.
	likelyRank int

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
		if l.hasEndedLogin(url) {
			return Verdict{Standing: LoginPage, Reason: "a link that ends the login"}, nil
		}
		l.gate.RLock()
		generation, err := l.generation, l.fatal
		var verdict Verdict
		if err == nil {
			verdict, err = visit(ctx, url)
		}
		if err == nil && l.IsSet() {
			l.noteRead(url, verdict)
		}
		l.gate.RUnlock()
		if err != nil || !l.IsSet() || (verdict.Standing != Doubtful && verdict.Standing != SignedOut) {
			return verdict, err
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
		memory := l.session.Memory()
		fresh := l.opts.Force || memory.IsUnproven()
		if l.canSignIn() && l.generation == 0 && (fresh || !memory.SignedIn) {
			// What was known to need the old login says nothing until it has been read under this one.
			l.remember(func(m *Memory) { m.GoodURL, m.LikelyURL = "", "" })
			_, l.fatal = l.signIn(ctx, attempt{fresh: fresh})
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
	} else if verdict.OffersSignOut {
		l.candidates = append(l.candidates[1:], url)
	}
	// A home page often looks signed in for longer than the login lasts.
	rank := 1
	if verdict.OffersSignOut {
		rank++
	}
	if !l.isHome(url) {
		rank += 2
	}
	if good := l.session.Memory().GoodURL; rank > l.likelyRank && (good == "" || (l.isHome(good) && !l.isHome(url))) {
		l.likelyRank = rank
		l.remember(func(m *Memory) { m.LikelyURL = url })
	}
	l.sawSignOut = l.sawSignOut || verdict.OffersSignOut
}

func (l *Login) isHome(url string) bool { return l.isStart(url) || url == originOf(url)+"/" }

func (l *Login) hasEndedLogin(url string) bool {
	_, whole := l.endsLogin.Load(url)
	_, path := l.endsLogin.Load(withoutQuery(url))
	return whole || path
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
	switch {
	case err != nil:
		return Verdict{}, false, err
	case standing == Unknown:
		return Verdict{Standing: SignedOut, Reason: s.verdict.Reason + ", and the login could not be checked", Transient: true}, false, nil
	}
	refusals := l.denials.Load()
	if s.verdict.Standing == SignedOut || s.verdict.Refused {
		refusals = l.denials.Add(1)
	}
	if standing == SignedOut || l.isWorthALogin(s, standing, int(refusals)) {
		verdict, err = l.renew(ctx, s)
		return verdict, false, err
	}
	if standing == Doubtful && s.verdict.Standing == SignedOut && refusals >= mostDenials {
		return Verdict{}, false, errNotSignedIn
	}
	if s.verdict.DeniedData != "" && s.verdict.Standing == Doubtful && standing == Fine {
		l.alwaysDenied.Store(s.verdict.DeniedData, true)
	}
	if standing == Fine {
		return l.whileSignedIn(s.url, s.verdict), false, nil
	}
	return s.verdict, false, nil
}

// whileSignedIn returns what a verdict means once the login is seen to stand. Some sites send everyone from their root
// to the login page, which sends those who are signed in onward, so such a redirect of a start URL is followed.
func (l *Login) whileSignedIn(url string, verdict Verdict) Verdict {
	if verdict.Reason == leadsToLoginPage && l.isStart(url) {
		return Verdict{Standing: Doubtful, Reason: leadsToLoginPage}
	}
	return verdict
}

// errNotSignedIn is the end of a login that showed no sign of failure, and did not work.
var errNotSignedIn = fmt.Errorf("%w, or the login did not finish: the site's pages still ask for one; watch it with rendex login --visible", ErrRefused)

// isWorthALogin tells whether to sign in again although no page has shown that the login is lost.
func (l *Login) isWorthALogin(s suspicion, standing Standing, refusals int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	memory := l.session.Memory()
	switch {
	case l.fruitless >= mostFruitlessLogins:
		return false
	case !l.canSignIn():
		return standing == Doubtful && s.verdict.Standing == SignedOut // which ends the run with advice
	case standing == Fine:
		return refusals == suspectStreak
	case s.generation == 0, s.url == memory.GoodURL, s.url == memory.LikelyURL && s.verdict.Standing == SignedOut:
		return true // a saved login that no page can vouch for, or the one page that could
	}
	// A password that has not been seen to work is never sent again.
	return s.verdict.Standing == SignedOut && (l.sawSignOut || !l.sentPassword)
}
