package loginseq

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// The words by which controls are recognised, in the commonest languages of the web.
var (
	signInWords = regexp.MustCompile(`(?i)\b(log|sign)[ _-]?(in|on)\b|anmeld|einloggen|connexion|se connecter|iniciar sesi|acceder|` +
		`accedi|entrar|inloggen|aanmelden|logga in|zaloguj|войти|вход|ログイン|登录|登入|로그인`)
	registerWords = regexp.MustCompile(`(?i)regist|sign[ _-]?up|create|join|subscribe|newsletter|new-password`)

	failureWords = regexp.MustCompile(`(?i)(invalid|incorrect|wrong|bad|unknown) (user|e-?mail|password|credential|login)|` +
		`(login|log in|sign.?in|authentication) (has )?failed|unable to (log|sign).?in|` +
		`password.{0,30} (is|was) (incorrect|wrong|invalid)|account.{0,20} (locked|disabled)|` +
		`(falsche|ungültige)[sr]? (passwort|benutzer|anmelde)|anmeldung fehlgeschlagen|mot de passe (incorrect|invalide)|contraseña incorrecta`)

	usernameWords = regexp.MustCompile(`(?i)user|login|log\b|e-?mail|account|identifi|benutzer|usuario|utilisateur|\buid\b`)
	searchWords   = regexp.MustCompile(`(?i)search|query|\bq\b|suche|recherche`)
	codeWords     = regexp.MustCompile(`(?i)one-time|otp|\botc\b|\b(2fa|mfa|tfa)|two.?factor|authenticat|verification|passcode|\bcode\b|token`)
	// secondFactorWords tell a one-time code from a project's or a product's.
	secondFactorWords = regexp.MustCompile(`(?i)one-time|otp|\b(2fa|mfa|tfa)|two.?(factor|step)|authenticat|verif|security code|digit`)
	otherCodeWords    = regexp.MustCompile(`(?i)zip|post|product|promo|coupon|discount|voucher|country|area|bar`)
)

// A page with more words than these has content of its own beside a login form.
const (
	bareScreenWords  = 50
	loginScreenWords = 150
)

const (
	// mostRivals is how many fields of a kind are weighed as the login's. A table that can be edited has thousands.
	mostRivals = 10
	// mostFirstStepFields is how many fields a form may have that asks for the username alone. One around the whole page
	// holds a search box too. A form with more edits a profile.
	mostFirstStepFields = 3
)

// form is the part of a screen that a login fills in. Any field may be missing.
type form struct {
	username, password *control
	// code is one field, or a box for each digit.
	code []*control
}

func (f form) isEmpty() bool {
	return f.username == nil && f.password == nil && len(f.code) == 0
}

// findForm returns the fields with which the screen asks for a login.
func (s *screen) findForm() form {
	f := form{password: s.passwordField()}
	if f.password == nil {
		if f.code = s.codeFields(s.where((*control).takesText)); len(f.code) == 0 {
			f.username = s.firstStepField()
		}
		return f
	}
	fields := s.where(func(c *control) bool { return c.takesText() && c.form == f.password.form })
	at := slices.Index(fields, f.password)
	// The nearest field before the password is the user's, unless an earlier one says so and it does not.
	for _, c := range slices.Backward(fields[:at]) {
		if c.kind == "password" || searchWords.MatchString(c.hints) {
			break
		}
		if f.username == nil || (isUsername(c) && !isUsername(f.username)) {
			f.username = c
		}
	}
	f.code = s.codeFields(fields[at+1:])
	return f
}

// passwordField returns the best of the fields that take an existing password, or nil.
func (s *screen) passwordField() (best *control) {
	passwords := s.where(func(c *control) bool { return c.kind == "password" && c.takesText() && !isCode(c) })
	bestScore := 0
	for _, c := range passwords[:min(len(passwords), mostRivals)] {
		if s.changesAccount(c) {
			continue
		}
		score := 1
		if button := s.buttonAfter(c); button != nil && signInWords.MatchString(button.label) {
			score += 4
		} else if button != nil && registerWords.MatchString(button.label) {
			score -= 4
		}
		switch c.attr("autocomplete") {
		case "current-password":
			score += 2
		case "new-password":
			// Login forms say this too, to keep browsers from filling them.
			score -= 2
		}
		// A form that asks for a password twice sets one.
		if slices.ContainsFunc(passwords, func(other *control) bool { return other != c && other.form == c.form }) {
			score -= 3
		}
		if score > bestScore {
			best, bestScore = c, score
		}
	}
	return best
}

func isUsername(c *control) bool {
	return (c.kind == "email" || usernameWords.MatchString(c.hints)) && !searchWords.MatchString(c.hints)
}

func isCode(c *control) bool {
	if c.kind == "password" {
		hints := strings.ToLower(c.hints)
		return codeWords.MatchString(hints) && !strings.Contains(hints, "pass") && !strings.Contains(hints, "token")
	}
	return c.kind != "email" && codeWords.MatchString(c.hints) && !searchWords.MatchString(c.hints) && !otherCodeWords.MatchString(c.hints)
}

// codeFields returns those of fields that take a one-time code.
func (s *screen) codeFields(fields []*control) []*control {
	const fewestDigits = 6
	boxes := slices.DeleteFunc(slices.Clone(fields), func(c *control) bool { return c.attr("maxlength") != "1" })
	if len(boxes) >= fewestDigits {
		return boxes
	}
	for _, c := range fields {
		// The page that asks for the code may offer to sign out, as a way to give up.
		if c.attr("autocomplete") == "one-time-code" ||
			(isCode(c) && s.words < loginScreenWords && (!s.offersSignOut() || secondFactorWords.MatchString(s.headings))) {
			return []*control{c}
		}
	}
	return nil
}

// speaksOfCode tells whether the fields, or the headings, say that the code that they take is a second factor.
func (s *screen) speaksOfCode(fields []*control) bool {
	return len(fields) > 1 || secondFactorWords.MatchString(fields[0].hints+"\n"+s.headings)
}

// reportsFailure tells whether some short text says that a login has failed.
func (s *screen) reportsFailure() bool { return failureWords.MatchString(s.notices) }

// firstStepField returns the field of a login that asks for the user's name first, or nil.
func (s *screen) firstStepField() *control {
	fieldsIn := map[*html.Node]int{}
	for _, c := range s.where((*control).takesText) {
		fieldsIn[c.form]++
	}
	names := s.where(func(c *control) bool {
		return c.takesText() && c.kind != "password" && fieldsIn[c.form] <= mostFirstStepFields && isUsername(c)
	})
	for _, c := range names[:min(len(names), mostRivals)] {
		button := s.buttonAfter(c)
		if (button != nil && registerWords.MatchString(button.label)) || s.changesAccount(c) {
			continue
		}
		if strings.Contains(c.attr("autocomplete"), "username") || s.speaksOfSignIn(c) {
			return c
		}
	}
	return nil
}

// speaksOfSignIn tells whether the headings, or the button that goes with a field, say that this is a login.
func (s *screen) speaksOfSignIn(field *control) bool {
	button := s.buttonAfter(field)
	return signInWords.MatchString(s.headings) || (button != nil && signInWords.MatchString(button.label))
}

// asksForLogin tells whether the screen has a login form, and whether that is all that it has.
func (s *screen) asksForLogin() (asks, only bool) {
	f := s.findForm()
	field := cmp.Or(f.password, f.username)
	// A signed-in visitor may be asked for the password again, but not for the username alone.
	if field == nil || (f.password == nil && s.offersSignOut()) {
		return false, false
	}
	// Notices about cookies and terms can make a login page long.
	titled := f.password != nil && isSignInLabel(s.title) && !s.offersSignOut()
	return true, titled || s.words < bareScreenWords || (s.words < loginScreenWords && s.speaksOfSignIn(field))
}
