package loginseq

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/rendex/rendex/render"
)

func TestCookiesTxtHoweverItWasSaved(t *testing.T) {
	expires := time.Unix(time.Now().Unix()+3600, 0)
	clean := fmt.Sprintf(`# Netscape HTTP Cookie File

#HttpOnly_.a.test|TRUE|/|TRUE|%d|id|x y=z
www.a.test|FALSE|/app|FALSE|0|empty|
www.a.test|FALSE|/|FALSE|1|old|1
.ads.test|TRUE|/|FALSE|0|tracker|1
.test|TRUE|/|FALSE|0|suffix|1
not a cookie
www.a.test|FALSE|/|FALSE|0|two|1; smuggled=1
`, expires.Unix())
	tabs := strings.ReplaceAll(clean, "|", "\t")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tabs)
	want := map[render.CookieKey]render.Cookie{
		{Domain: ".a.test", Path: "/", Name: "id"}:          {Value: "x y=z", Expires: expires, Secure: true, HTTPOnly: true},
		{Domain: "www.a.test", Path: "/app", Name: "empty"}: {},
	}
	for name, text := range map[string]string{
		"clean": tabs, "BOM": "\ufeff" + tabs, "UTF-16": utf16,
		"CRLF":         strings.ReplaceAll(tabs, "\n", "\r\n"),
		"spaces":       strings.ReplaceAll(clean, "|", "   "),
		"quoted":       `"` + strings.NewReplacer("|", "\"\t\"", "\n", "\"\n\"").Replace(strings.TrimSpace(clean)) + `"`,
		"aligned":      strings.ReplaceAll(clean, "|", "\t\t"),
		"trimmed":      strings.ReplaceAll(tabs, "\t\n", "\n"),
		"indented":     strings.ReplaceAll(tabs, "\n", " \n\n  "),
		"letter case":  strings.NewReplacer("TRUE", "true", "HttpOnly", "httponly", "a.test", "A.Test").Replace(tabs),
		"empty expiry": strings.ReplaceAll(tabs, "\t0\t", "\t\t"),
		"with a port":  strings.ReplaceAll(tabs, "www.a.test", "www.a.test:8443"),
	} {
		f, err := ParseCookieFile([]byte(text), []string{"https://wiki.a.test/"})
		if err != nil || !maps.Equal(f.State.Cookies, want) || f.Expired != 1 || f.Foreign != 2 || f.Invalid != 2 {
			t.Errorf("%s: got %+v, %v", name, f, err)
		}
	}
	if f, _ := ParseCookieFile([]byte(tabs), nil); f.Foreign > 0 || f.State.CookieHeader(jarURL("http://ads.test")) != "tracker=1" {
		t.Errorf("with every site wanted, got %+v", f)
	}
}

func TestQuotationMarksOfAValueSurviveASpreadsheet(t *testing.T) {
	for written, want := range map[string]string{`"a"`: `"a"`, `"""a"""`: `"a"`, `{"a":""}`: `{"a":""}`, `"{""a"":1}"`: `{"a":1}`, `""`: `""`} {
		f, err := ParseCookieFile([]byte("a.test\tFALSE\t/\tFALSE\t0\tc\t"+written+"\r\n"), nil)
		if got := f.State.CookieHeader(jarURL("http://a.test")); err != nil || got != "c="+want {
			t.Errorf("%s: got %s, %v", written, got, err)
		}
	}
}

func TestListsOfCookies(t *testing.T) {
	expires := time.Unix(time.Now().Unix()+3600, 0)
	want := map[render.CookieKey]render.Cookie{
		{Domain: ".a.test", Path: "/", Name: "id"}: {Value: "1", Expires: expires, Secure: true, HTTPOnly: true, SameSite: "None"},
	}
	for writer, rest := range map[string]string{
		"an extension": `"expirationDate": %d.25, "sameSite": "no_restriction", "hostOnly": false, "storeId": null`,
		"Puppeteer":    `"expires": %d, "sameSite": "None", "size": 3`,
		"Selenium":     `"expiry": %d, "sameSite": "None"`,
	} {
		text := `[{"name": "id", "value": "1", "domain": ".a.test", "path": "/", "secure": true, "httpOnly": true, ` + rest + `}]`
		if f, err := ParseCookieFile(fmt.Appendf(nil, text, expires.Unix()), nil); err != nil || !maps.Equal(f.State.Cookies, want) {
			t.Errorf("%s: got %+v, %v", writer, f, err)
		}
	}
}

func TestConfiguredCookiesMayBeCopiedFromEitherHeader(t *testing.T) {
	session := NewSession()
	opts := Options{Cookies: []string{"a=1; b=2;", "c=3; Path=/app; Secure", "d=4; Max-Age=60; HttpOnly"}}
	if _, err := New(opts, Site{Starts: []string{"https://a.test/"}}, session); err != nil {
		t.Fatal(err)
	}
	if got := session.CookieHeader(jarURL("https://a.test/")); got != "a=1; b=2; d=4" || len(session.Snapshot().Cookies) != 4 {
		t.Errorf("got %s from %v", got, session.Snapshot().Cookies)
	}
}

func TestAddressesAreSitesOfTheirOwn(t *testing.T) {
	f, err := ParseCookieFile([]byte("10.0.0.1 FALSE / FALSE 0 a 1\n10.9.0.1 FALSE / FALSE 0 b 1"), []string{"http://10.0.0.1:81/"})
	if err != nil || len(f.State.Cookies) != 1 || f.Foreign != 1 {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestPlaywrightStorageState(t *testing.T) {
	f, err := ParseCookieFile([]byte(`{"cookies": [
		{"name": "id", "value": "1", "domain": "a.test", "path": "/", "expires": -1, "httpOnly": true, "secure": false, "sameSite": "None"},
		{"name": "b", "value": "2", "domain": ".a.test", "path": "/", "expires": -1, "secure": true, "sameSite": "Strict"},
		{"name": "old", "value": "3", "domain": "a.test", "path": "/", "expires": 1000.5}],
	"origins": [{"origin": "https://a.test:8443", "localStorage": [{"name": "token", "value": "t"}]},
		{"origin": "https://b.test", "localStorage": [{"name": "token", "value": "u"}]}]}`), []string{"https://a.test/"})
	want := render.Snapshot{
		Cookies: map[render.CookieKey]render.Cookie{
			{Domain: "a.test", Path: "/", Name: "id"}: {Value: "1", HTTPOnly: true},
			{Domain: ".a.test", Path: "/", Name: "b"}: {Value: "2", Secure: true, SameSite: "Strict"},
		},
		Storage: map[string]render.WebStorage{"https://a.test:8443": {Local: map[string]string{"token": "t"}}},
	}
	if err != nil || !reflect.DeepEqual(f.State, want) || f.Expired != 1 {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestOtherFilesAreRefusedUnquoted(t *testing.T) {
	var many strings.Builder
	for i := range mostCookies + 1 {
		fmt.Fprintf(&many, "a.test FALSE / FALSE 0 c%d 1\n", i)
	}
	for text, want := range map[string]string{
		"id=31337; b=2":                         "not a Netscape",
		`[{"name": "id", "value": 31337}]`:      "line 1",
		`{"id": "31337"}`:                       "not a Netscape",
		"{\"cookies\": [\n{\"value\": 31337}]}": "line 2: Cookies.Value cannot be a JSON number",
		"{\n\n\"cookies\": x31337}":             "line 3 is not valid JSON",
		many.String():                           "export fewer",
	} {
		if _, err := ParseCookieFile([]byte(text), nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "31337") {
			t.Errorf("%.50q: got %v, want %q", text, err, want)
		}
	}
}

func TestEveryLineOfCookiesTxtIsAccountedFor(t *testing.T) {
	line := rapid.StringMatching(`(#HttpOnly_)?\.?(a\.test|b\.test|test)\t(TRUE|FALSE)\t/[a-z]?\t(TRUE|FALSE)\t(0|1|9{11})\t@\t[ -~]{0,9}`)
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(line).Draw(t, "lines")
		for i := range lines {
			lines[i] = strings.Replace(lines[i], "@", fmt.Sprint("c", i), 1)
		}
		f, err := ParseCookieFile([]byte(strings.Join(lines, "\n")), []string{"https://a.test/"})
		if err != nil || len(f.State.Cookies)+f.Expired+f.Foreign+f.Invalid != len(lines) {
			t.Fatalf("got %+v, %v", f, err)
		}
		for key := range f.State.Cookies {
			if siteOf(key.Domain) != "a.test" {
				t.Fatalf("kept %v", key)
			}
		}
	})
}

func TestImportedCookieReachesTheHostsThatItsFileNames(t *testing.T) {
	for file, want := range map[string]string{
		`[{"domain": "a.test", "hostOnly": false, "name": "s", "value": "1"}]`: "s=1",
		`[{"domain": "a.test", "hostOnly": true, "name": "s", "value": "1"}]`:  "",
		"[::1]\tFALSE\t/\tFALSE\t0\tr\t1\n.a.test\tTRUE\t/\tFALSE\t0\ts\t1\n":  "s=1",
	} {
		parsed, err := ParseCookieFile([]byte(file), nil)
		if err != nil {
			t.Fatalf("%q: %v", file, err)
		}
		session := NewSession()
		session.adopt(parsed.State.Cookies, nil)
		if got := session.CookieHeader(jarURL("https://www.a.test/")); got != want {
			t.Errorf("%q: a subdomain gets %q, want %q", file, got, want)
		}
	}
}
