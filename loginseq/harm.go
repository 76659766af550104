package loginseq

import (
	"cmp"
	"regexp"
)

// The words of forms and questions that look like part of a login, and do something that a crawler must not.
var (
	accountWords = regexp.MustCompile(`(?im)^\W*(sign ?up|register|registration|registrieren|s.inscrire|reg[ií]strate)\b|` +
		`\bcreate (one\b|.{0,20}account)|\b(create|set|choose|reset|change|update|recover|forgot(ten)?|lost|new)\b.{0,12}password|` +
		`\bpassword (reset|recovery)|\b(reset|recovery) (link|e-?mail|instructions)|konto erstellen|passwort (vergessen|zurücksetzen)`)
	costWords = regexp.MustCompile(`(?i)\b(delete|deactivate|subscribe|upgrade|buy|purchase|pay|trial)\b`)
	price     = regexp.MustCompile(`[$€£¥] ?\d|\d ?([€£]|USD|EUR)`)
)

// changesAccount tells whether a field's form makes an account or sets its password. The button that would send it
// decides, or else the heading above it.
func (s *screen) changesAccount(field *control) bool {
	if button := cmp.Or(s.buttonAfter(field), s.defaultButton(field)); button != nil {
		if signInWords.MatchString(button.label) {
			return false
		}
		if accountWords.MatchString(button.label) {
			return true
		}
	}
	return accountWords.MatchString(field.heading) && !signInWords.MatchString(field.heading)
}

// asksToCommit tells whether saying yes to the screen may change an account or cost money.
func (s *screen) asksToCommit() bool {
	return accountWords.MatchString(s.headings+s.notices) || costWords.MatchString(s.headings) || price.MatchString(s.notices)
}
