package loginseq

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestSignOutURLs(t *testing.T) {
	for want, urls := range map[bool][]string{
		true: {
			"/logout", "/account/Log-Out/", "/user_logout.php", "/wp-login.php?action=logout", "/?signout", "/#/sign-out", "/Account/LogOff",
			"/index.php?title=Special:UserLogout", "/saml/slo", "/oidc/end_session?id=1", "/j;logout", "/abmelden", "/doku.php?id=a&do=logout",
			"/j_spring_security_logout", "/sair",
		},
		false: {"/", "/blog/outdoors", "/help/how-to-log-out", "/catalog-outlet", "/signoff-process", "/search?q=logout", "/oslo", "/docs/logout-api", "/slo/checkout", "/tickets?status=signoff"},
	} {
		for _, u := range urls {
			if IsSignOutURL("https://a.test"+u) != want {
				t.Errorf("%s: want %v", u, want)
			}
		}
	}
}

func TestSignOutLabels(t *testing.T) {
	for want, labels := range map[bool][]string{
		true:  {"Log out", "→ Sign Out", "Sign out Jane Doe", "Logout (jane)", "Log out jane@a.test", "exit_to_app Sign out", "Abmelden", "Çıkış", "退出"},
		false: {"Sign-off process", "Logout endpoint", "How to log out", "Blog outline"},
	} {
		for _, label := range labels {
			if signOutLabel.MatchString(label) != want {
				t.Errorf("%s: want %v", label, want)
			}
		}
	}
}

func TestRedactorFindsASecretAnywhereInBase64(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret, around := rapid.StringMatching(`[ -~]{7,20}`).Draw(t, "secret"), rapid.StringMatching(`[ -~]{0,9}`)
		encoding := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "alphabet")
		if text := encoding.EncodeToString([]byte(around.Draw(t, "before") + secret + around.Draw(t, "after"))); !NewRedactor(secret).Holds(text) {
			t.Fatal(text)
		}
	})
}

func TestRedactorFindsEverySpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := "k" + rapid.StringMatching(`[ -~äß€]{8,20}`).Draw(t, "secret")
		quoted, _ := json.Marshal(secret)
		quoted = []byte(strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(string(quoted)))
		spelling := rapid.SampledFrom([]string{secret, url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret), string(quoted)}).Draw(t, "spelling")
		r, text := NewRedactor(secret), "before\n"+spelling+"\nafter"
		if redacted := r.Redact(text); !r.Holds(text) || r.Holds(redacted) || len(redacted) != len(text) || !strings.HasPrefix(redacted, "before") {
			t.Fatalf("%q becomes %q", text, redacted)
		}
	})
}

func TestCodeIsNeverUsedTwice(t *testing.T) {
	c, err := newCodes("otpauth://totp/site?secret=gezdgnbvgy3tqojq&period=1&digits=8")
	if err != nil {
		t.Fatal(err)
	}
	first, period, err := c.next(t.Context(), 0)
	if err != nil || len(first) != 8 {
		t.Fatal(first, err)
	}
	second, next, err := c.next(t.Context(), period)
	if err != nil || next <= period || next > time.Now().Unix() || second == first {
		t.Errorf("%s in period %d, then %s in %d, %v", first, period, second, next, err)
	}
	for secret, valid := range map[string]bool{"gezd gnbv gy3t qojq": true, "not base 32!": false, "otpauth://totp/site": false} {
		if _, err := newCodes(secret); (err == nil) != valid {
			t.Errorf("%q: %v", secret, err)
		}
	}
}

func TestValidateNamesTheSetting(t *testing.T) {
	const page = "https://a.test/login"
	for want, opts := range map[string]Options{
		"need login_url":  {Force: true},
		"login_form":      {URL: page, Form: "//form["},
		"follows the end": {URL: page, Form: "//form[1] input"},
		"an element":      {URL: page, Form: "//form/@id"},
		"step 2":          {URL: page, Steps: []Step{{Press: "Enter"}, {Press: "Enter", Goto: "/"}}},
		"no key":          {URL: page, Steps: []Step{{Press: "Entre"}}},
		"TOTP":            {URL: page, TOTPSecret: "1"},
		"signed_out_when": {URL: page, SignedOut: SignedOutWhen{URLMatches: []string{"("}}},
	} {
		if err := opts.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
