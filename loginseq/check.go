package loginseq

import (
	"context"
	"fmt"
	"slices"
)

// check finds out whether the login stands: Fine if it does, SignedOut if it does not, Doubtful if no page is known
// that could tell, and Unknown during an outage.
func (l *Login) check(ctx context.Context, s suspicion) (Standing, error) {
	if l.checkedAt > s.at {
		return Fine, nil
	}
	began := l.clock.Add(1)
	for {
		url, proven := l.takeWitness(s)
		if url == "" && s.verdict.Standing == SignedOut {
			// A refusal comes quicker than a page, so wait for the visits that are under way.
			l.gate.Lock()
			url, proven = l.takeWitness(s)
			l.gate.Unlock()
		}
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
			l.remember(func(m *Memory) { m.GoodURL = url })
			return SignedOut, nil
		}
		if !proven {
			if proven, err = l.isPrivate(ctx, url, s.probe); err != nil {
				return Unknown, err
			}
		}
		if proven {
			l.checkedAt = began
			l.remember(func(m *Memory) { m.GoodURL = url })
			return Fine, nil
		}
		l.publicFinds++
	}
}

// takeWitness returns a page that was readable, and whether it is proven not to be so when signed out. One that is not
// proven is taken off the list, so each is tried once.
func (l *Login) takeWitness(s suspicion) (url string, proven bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	memory := l.session.Memory()
	if memory.LikelyURL != "" && memory.LikelyURL != s.url && (memory.GoodURL == "" || memory.GoodURL == s.url || l.isHome(memory.GoodURL)) {
		l.likelyRank = 0
		l.remember(func(m *Memory) { m.LikelyURL = "" })
		return memory.LikelyURL, false
	}
	if memory.GoodURL != "" && memory.GoodURL != s.url {
		return memory.GoodURL, true
	}
	l.candidates = slices.DeleteFunc(l.candidates, func(url string) bool { return url == s.url })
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
	good := l.session.Memory().GoodURL
	look := func() (Verdict, error) {
		if good == "" || good == s.url {
			return Verdict{Standing: Unknown}, nil
		}
		return s.probe(ctx, good)
	}
	before, err := look()
	if err != nil {
		return before, err
	}
	verdict, err := s.visit(ctx, s.url)
	switch {
	case err != nil || verdict.Standing == Unknown:
		return verdict, err
	case verdict.Standing == Fine:
		l.fruitless = 0
		l.denials.Store(0)
		l.remember(func(m *Memory) { m.GoodURL = s.url })
		return verdict, nil
	}

	l.fruitless++
	if verdict.DeniedData != "" && verdict.Standing == Doubtful {
		l.alwaysDenied.Store(verdict.DeniedData, true)
	}
	if before.Standing != Fine {
		// The good page has been deleted or, if it asks for a login too, this one did not work.
		l.remember(func(m *Memory) { m.GoodURL = "" })
		if verdict.Asks && before.Asks {
			l.fatal = errNotSignedIn
		}
		return verdict, l.fatal
	}
	after, err := look()
	switch {
	case err == nil && after.Standing == Fine:
		return l.whileSignedIn(s.url, verdict), nil
	case err != nil || !after.Asks:
		return verdict, err
	}
	// The visit itself has ended the login. Its query is left out, unless that is what tells it from other pages.
	if path := withoutQuery(s.url); path != withoutQuery(good) && !l.isHome(path) {
		l.endsLogin.Store(path, true)
	}
	l.endsLogin.Store(s.url, true)
	_, l.fatal = l.signIn(ctx, attempt{wanted: good})
	return Verdict{Standing: LoginPage, Reason: "a link that ends the login"}, l.fatal
}
