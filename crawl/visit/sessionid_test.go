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
	const uuid = "3f2b8c1e-aaaa-4bbb-8ccc-0123456789ab"
	for cookie, want := range map[string]bool{
		"JSESSIONID=0123456789ABCDEF.node1": true, "forum_sid=" + uuid: true, "CFTOKEN=" + uuid: true, "shop=0123456789abcdef": true,
		"project=" + uuid: false, "category=home-and-garden-2": false, "team=CustomerSuccessEurope": false, "order=1234567890123456": false,
	} {
		cookies, _ := http.ParseCookie(cookie)
		if got := len(possibleIDs(&visit{Job: Job{URL: "https://a.test/"}}, cookies)) > 0; got != want {
			t.Errorf("%s is a session id: %t", cookie, got)
		}
	}
}
