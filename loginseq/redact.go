package loginseq

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// Redactor finds secrets in text, in the spellings that URLs, JSON, HTML and Base64 give them.
type Redactor struct {
	// forms are longest first, so that no part of a longer one is left.
	forms []string
}

// NewRedactor returns a Redactor for the secrets.
func NewRedactor(secrets ...string) Redactor {
	var forms []string
	for _, secret := range secrets {
		if secret == "" {
			continue
		}
		var quoted bytes.Buffer
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(secret) // a string always encodes
		// Browsers spare other characters than Go does: a form one set, and encodeURIComponent another.
		inForm := strings.NewReplacer("%2A", "*", "~", "%7E")
		query := url.QueryEscape(secret)
		// A page that declares no charset sends its forms in this one.
		if legacy, err := charmap.Windows1252.NewEncoder().String(secret); err == nil {
			forms = append(forms, inForm.Replace(url.QueryEscape(legacy)))
		}
		forms = append(forms, secret, html.EscapeString(secret), url.PathEscape(secret), query, inForm.Replace(query),
			strings.NewReplacer("+", "%20", "%2A", "*", "%21", "!", "%27", "'", "%28", "(", "%29", ")").Replace(query),
			strings.NewReplacer("+", "%20", "%2A", "*", "%21", "!", "%28", "(", "%29", ")").Replace(query),
			strings.TrimSuffix(quoted.String()[1:], "\"\n"))
		forms = append(forms, inBase64(secret)...)
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return Redactor{forms: slices.Compact(forms)}
}

// inBase64 returns the characters that a secret decides in a longer Base64 text, for each place that it can have there.
func inBase64(secret string) (forms []string) {
	const shortest = 6 // less would occur by chance
	for offset := range 3 {
		bits := 8 * (offset + len(secret))
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), secret...))
		if own := encoded[min((8*offset+5)/6, bits/6) : bits/6]; len(own) >= shortest {
			forms = append(forms, own, url.QueryEscape(own), strings.NewReplacer("+", "-", "/", "_").Replace(own))
		}
	}
	return forms
}

// Holds tells whether text holds a secret.
func (r Redactor) Holds(text string) bool {
	return slices.ContainsFunc(r.forms, func(form string) bool { return strings.Contains(text, form) })
}

// Redact returns text with each secret replaced by as many asterisks as it has bytes, so that offsets stay true.
func (r Redactor) Redact(text string) string {
	for _, form := range r.forms {
		if strings.Contains(text, form) {
			text = strings.ReplaceAll(text, form, strings.Repeat("*", len(form)))
		}
	}
	return text
}
