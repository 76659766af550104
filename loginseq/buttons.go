package loginseq

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// The words by which buttons are recognised.
var (
	onwardWords = regexp.MustCompile(`(?i)\b(next|continue|submit|verify|confirm|go|ok|enter|unlock|weiter|suivant|continuer|siguiente|continuar|avanti|volgende)\b|次へ|下一步`)
	// asideWords mark the buttons of a login form that do something else.
	asideWords = regexp.MustCompile(`(?i)forgot|reset|show|hide|reveal|cancel|back|help|search|\b(with|using|another|different)\b|passkey|vergessen|oubli`)
	// consentWords are the answers with which a provider's question, such as "Stay signed in?", leads on.
	consentWords = regexp.MustCompile(`(?i)^(continue|yes|ok|accept|allow|authori[sz]e|confirm|proceed|weiter|ja|continuer|oui)$`)
	// postponeWords put off what a provider urges, such as a passkey.
	postponeWords = regexp.MustCompile(`(?i)^(skip( for now)?|not now|((remind me|ask( me)?|maybe) )?later|no,? thanks)$`)
	// choosePassword and chooseCode pick from a list of ways to sign in.
	choosePassword = regexp.MustCompile(`(?i)^((select|use|enter|(sign in|log in|continue) with) )?((a|my|your) )?password( instead)?\.?$`)
	chooseCode     = regexp.MustCompile(`(?i)^(select|use) .{0,20}(authenticator|verification code)`)
)

// buttonAfter returns the button that sends a field, or nil if Enter has to do.
func (s *screen) buttonAfter(field *control) (best *control) {
	const mostButtons = 30
	bestScore, buttons, hasSubmit := 0, 0, s.defaultButton(field) != nil
	for _, c := range s.controls[slices.Index(s.controls, field)+1:] {
		// A page may have no form, or one around all of it. Then the next field begins another group.
		if c.takesText() && best != nil && (field.form == nil || saysOnlySignIn(best.label)) {
			break
		}
		inForm := c.form == field.form || (c.form == nil && c.attr("form") != "")
		if !c.isButton() || !inForm || (hasSubmit && c.leadsAway()) {
			continue
		}
		if score := submitScore(c); score > bestScore {
			best, bestScore = c, score
		}
		if buttons++; buttons == mostButtons {
			break
		}
	}
	return best
}

// defaultButton returns the button that Enter in a field presses, or nil.
func (s *screen) defaultButton(field *control) *control {
	return cmp.Or(s.where(func(c *control) bool { return c.kind == "submit" && c.form != nil && c.form == field.form })...)
}

// submitScore rates a button as the one that sends a login. It is zero for one that does not.
func submitScore(button *control) (score int) {
	switch {
	case asideWords.MatchString(button.label):
		return 0
	case saysOnlySignIn(button.label):
		score = 4
	case signInWords.MatchString(button.label), onwardWords.MatchString(button.label):
		score = 3
	}
	switch button.kind {
	case "submit", "image":
		score += 2
	case "button":
		score++
	}
	return score
}

// saysOnlySignIn tells "Log in" from "SSO login" and "Can't log in?".
func saysOnlySignIn(label string) bool {
	at := signInWords.FindStringIndex(label)
	return at != nil && at[0] == 0 && !strings.Contains(label[at[1]:], " ")
}

// isSignInLabel tells whether a line of text says "sign in" and little else, as opposed to being about signing in.
func isSignInLabel(text string) bool {
	for line := range strings.Lines(text) {
		first, _, _ := strings.Cut(strings.NewReplacer(" - ", "|", " – ", "|", " · ", "|").Replace(line), "|")
		if at := signInWords.FindStringIndex(first); at != nil && at[0] <= len("please ") && len(strings.Fields(first)) <= 4 {
			return true
		}
	}
	return false
}

// signInButton returns the first button or link that offers to sign in, or nil.
func (s *screen) signInButton() *control {
	for _, c := range s.controls {
		if c.isButton() && isSignInLabel(c.label) {
			return c
		}
	}
	return nil
}

// buttonNamed returns the first button or link whose text or accessible name matches, or nil.
func (s *screen) buttonNamed(name *regexp.Regexp) *control {
	return cmp.Or(s.where(func(c *control) bool {
		return c.isButton() && (name.MatchString(c.label) || name.MatchString(c.attr("aria-label")))
	})...)
}

// consentButton returns the button or link with which a provider's question leads on, or nil if there is not just one.
// Where the question can be put off, it is, as agreeing would change the account.
func (s *screen) consentButton() *control {
	if later := s.buttonNamed(postponeWords); later != nil {
		return later
	}
	if s.asksToCommit() {
		return nil
	}
	for _, kinds := range [][]string{{"submit", "button"}, {"link"}} {
		found := s.where(func(c *control) bool {
			return !c.hidden && slices.Contains(kinds, c.kind) && consentWords.MatchString(c.label)
		})
		if len(found) == 1 {
			return found[0]
		}
	}
	return nil
}
