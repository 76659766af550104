package visit

import (
	"net/http"
	"testing"
)

func TestOnlyAParameterThatRepeatsACookieIsDropped(t *testing.T) {
	ids := sessionIDs{{Name: "forum_SID", Value: "0123456789abcdef"}}
	for link, want := range map[string]string{
		"/a?sid=0123456789abcdef":           "/a",
		"/a?sid=0123456789abcdef&b=1#top":   "/a?b=1#top",
		"a?b=1&SID=0123456789abcdef&c=2":    "a?b=1&c=2",
		"/a;forum_sid=0123456789abcdef?b=1": "/a?b=1",

		"/a?id=0123456789abcdef": "", "/a?story=0123456789abcdef": "", "/a?sid=0123456789abcdef0": "", "/a?sid=7": "",
		"sid=0123456789abcdef": "",
	} {
		if want == "" {
			want = link
		}
		if got := ids.dropFrom(link); got != want {
			t.Errorf("%s became %s, want %s", link, got, want)
		}
	}
}

func TestACookieThatRemembersAChoiceIsNoSessionID(t *testing.T) {
	for name, want := range map[string]bool{
		"JSESSIONID": true, "PHPSESSID": true, "phpbb3_x_sid": true, "osCsid": true, "CFTOKEN": true,
		"current_project": false, "category": false, "store_id": false,
	} {
		ids := possibleIDs(&visit{Job: Job{URL: "https://a.test/"}}, []*http.Cookie{{Name: name, Value: "0123456789abcdef"}})
		if got := len(ids) > 0; got != want {
			t.Errorf("%s is a session id: %t", name, got)
		}
	}
}
