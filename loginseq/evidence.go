package loginseq

import (
	"context"
	"fmt"
	"net/http"
	"slices"
)

// Evidence is what the page at which a login ended said about it.
type Evidence int

// The kinds of evidence.
const (
	// NoEvidence is that of a login that was not made with a password, or was not made yet.
	NoEvidence Evidence = iota
	// Shown is that of a page that a visitor without the login does not get.
	Shown
	// NotShown is that of a public page. Some sites answer a wrong password so, and some the right one, so it counts as
	// a refusal only where a login was Shown before.
	NotShown
)

var errNoLongerShown = fmt.Errorf("%w: the login ends at a page that anyone gets, and the source's pages could be replaced by their "+
	"public versions; check the username and password or, if they are right, set signed_out_when", ErrRefused)

// IsUnproven tells whether nothing has shown that the last login worked.
func (m Memory) IsUnproven() bool { return m.Evidence == NotShown && m.GoodURL == "" }

// ExpectShown is for a session with no record of the login under which its source's pages were indexed. It makes the
// next login fail unless that is [Shown].
func (s *Session) ExpectShown() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.memory.Evidence == NoEvidence {
		s.memory.Evidence = Shown
	}
}

// weigh returns the evidence of the page to which the password has led. It does not ask whether the login page still
// has its form: many keep it for those who are signed in, and some end the login when they are opened.
func (a *attempt) weigh(ctx context.Context, landed view) Evidence {
	l := a.login
	// The user's own signs judge each page, and a provider does not lead back to the site after a wrong password.
	if l.opts.SignedOut.isSet() || !l.isSiteOrigin(l.opts.URL) || !l.isSiteOrigin(landed.url) || landed.offersSignOut() {
		return Shown
	}
	offersLogin := l.offersLogin(landed.url, landed.screen)
	if offersLogin && !landed.hasSiteLinks() {
		return NotShown
	}
	if !offersLogin && !a.isInside(landed) {
		return Shown
	}
	if public := a.readAnonymously(ctx, landed.url); public != nil && (offersLogin || landed.looksLike(public)) {
		return NotShown
	}
	return Shown
}

// readAnonymously returns what a visitor without the login gets at a URL, or nil if that is no page of content.
func (a *attempt) readAnonymously(ctx context.Context, url string) *screen {
	if a.guard.redact(url) != url { // it would be another try of the password
		return nil
	}
	visitor := NewSession()
	a.login.setConfiguredCookies(visitor)
	p := newPlainPage(visitor, visitor.Transport(a.guard))
	if p.open(ctx, url) != nil || p.status != http.StatusOK || withoutQuery(p.url(ctx)) != withoutQuery(url) {
		return nil
	}
	public := readScreen(p.tree)
	if _, only := public.asksForLogin(); only {
		return nil
	}
	return public
}

// looksLike tells whether two screens have the same controls, and as many words.
func (s *screen) looksLike(other *screen) bool {
	return s.words == other.words && slices.EqualFunc(s.controls, other.controls, func(a, b *control) bool { return a.label == b.label })
}
