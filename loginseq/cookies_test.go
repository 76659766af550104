package loginseq

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/rendex/rendex/render"
)

func jarURL(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil {
		panic(err)
	}
	return u
}

// setCookies applies Set-Cookie lines from an address.
func setCookies(s *Session, address string, lines ...string) *Session {
	s.Receive(jarURL(address), http.Header{"Set-Cookie": lines})
	return s
}

func expectCookies(t *testing.T, s *Session, address, want string) {
	t.Helper()
	if got := s.CookieHeader(jarURL(address)); got != want {
		t.Errorf("%s gets the cookies %q, want %q", address, got, want)
	}
}

func TestWhereACookieGoes(t *testing.T) {
	const from = "https://www.shop.co.uk/a/page"
	for _, c := range []struct{ line, to, want string }{
		{"n=1", "https://www.shop.co.uk:8443/a/other", "n=1"},
		{"n=1", "https://www.shop.co.uk/ab", ""},
		{"n=1", "https://sub.www.shop.co.uk/a/", ""},
		{"n=1; Path=/; Domain=.SHOP.co.uk", "http://api.shop.co.uk/", "n=1"},
		{"n=1; Path=/; Domain=shop.co.uk", "http://myshop.co.uk/", ""},
		{"n=1; Domain=co.uk", from, ""},
		{"n=1; Domain=other.co.uk", "https://other.co.uk/a/", ""},
		{"n=1; Secure", "http://www.shop.co.uk/a/", ""},
		{"n=1; Max-Age=0", from, ""},
		{"n=1; Expires=Thursday, 01-Jan-70 00:00:01 GMT", from, ""},
		{"n=1; Expires=Thu, 01-Jan-70 00:00:01 GMT", from, ""},
		{"n=1; Expires=Thu, 1 Jan 1970 00:00:01 GMT", from, ""},
		{"n=1; Expires=Thu, 01 Jan 1970 00:00:01 +0000", from, ""},
		{"n=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:01 GMT", from, "n=1"},
		{"n=1; Expires=soon", from, "n=1"},
		{`n[0]={"a": "ü", "b": 2}`, from, `n[0]={"a": "ü", "b": 2}`},
		{"bare", from, "bare"},
		{"n=" + strings.Repeat("x", largestCookie), from, ""},
	} {
		if got := setCookies(NewSession(), from, c.line).CookieHeader(jarURL(c.to)); got != c.want {
			t.Errorf("%.80s: %s gets %q, want %q", c.line, c.to, got, c.want)
		}
	}
}

func TestACookieNeverLeavesItsSite(t *testing.T) {
	host := rapid.StringMatching(`([ab]\.){0,2}[ab]\.(com|co\.uk|github\.io)`)
	rapid.Check(t, func(t *rapid.T) {
		from, to := host.Draw(t, "from"), host.Draw(t, "to")
		domain := rapid.StringMatching(`\.?([ab]\.){0,2}(com|uk|co\.uk|io|github\.io)`).Draw(t, "domain")
		s := setCookies(NewSession(), "https://"+from, "n=1; Domain="+domain)
		if s.CookieHeader(jarURL("https://"+to)) != "" && siteOf(from) != siteOf(to) {
			t.Fatal("the cookie was sent")
		}
	})
}

func numberedCookies(n int, attributes string) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf("c%04d=%d; Path=/; %s", i, i, attributes))
	}
	return lines
}

func TestAFullJarDropsWhatExpiresFirst(t *testing.T) {
	s := setCookies(NewSession(), "https://a.test", "login=1")
	setCookies(s, "https://b.test", numberedCookies(mostCookies+10, "Max-Age=60")...)
	if n := len(s.Snapshot().Cookies); n != mostCookies {
		t.Errorf("the jar holds %d", n)
	}
	expectCookies(t, s, "https://a.test", "login=1")
	expectCookies(t, s, "https://c.test", "")
}

func TestConcurrentAnswersAllCount(t *testing.T) {
	s := NewSession()
	var tabs sync.WaitGroup
	for _, line := range numberedCookies(50, "") {
		tabs.Go(func() { setCookies(s, "https://a.test", line) })
	}
	tabs.Wait()
	before := s.Snapshot()
	if setCookies(s, "https://a.test", "c0001=1; Path=/"); len(before.Cookies) != 50 || s.Snapshot() != before {
		t.Errorf("the jar holds %d, or changed for a cookie that it had", len(before.Cookies))
	}
}

func TestMergeTakesOnlyWhatAScriptChanged(t *testing.T) {
	const site = "https://a.test"
	s := setCookies(NewSession(), site, "deleted=1", "hidden=1; HttpOnly", "rotated=1", "written=1")
	before := s.Snapshot()
	setCookies(s, site, "rotated=server")
	s.Merge(before, setCookies(NewSession(), site, "added=1", "rotated=script", "written=2").Snapshot())
	expectCookies(t, s, site, "added=1; hidden=1; rotated=server; written=2")

	s.Merge(s.Snapshot(), &render.Snapshot{})
	expectCookies(t, s, site, "added=1; hidden=1; rotated=server; written=2")
}

func TestTheTransportMendsChromesCookies(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Got", r.Header.Get("Cookie"))
		w.Header().Set("Set-Cookie", "id=new; Path=/")
	}))
	defer server.Close()
	s := setCookies(NewSession(), server.URL, "id=old", "wide=1; SameSite=None; Secure")
	arrives := func(cookies, fetchSite string) string {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		req.Header = http.Header{"Cookie": {cookies}, "Sec-Fetch-Site": {fetchSite}}
		resp, err := s.Transport(server.Client().Transport).RoundTrip(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		return resp.Header.Get("Got")
	}
	for _, c := range [][2]string{{"id=old", "id=old"}, {"id=old", "id=new"}, {"id=script", "id=script"}} {
		if got := arrives(c[0], "same-origin"); got != c[1] {
			t.Errorf("%s arrived as %s, want %s", c[0], got, c[1])
		}
	}

	setCookies(s, server.URL, numberedCookies(300, "")...)
	if got := arrives("c0007=script", "same-origin"); strings.Count(got, "=") != 302 || strings.Contains(got, "c0007=7") {
		t.Errorf("a crowded site got %s", got)
	}
	if got := arrives("", "same-origin"); got != "" {
		t.Errorf("a request without cookies got %s", got)
	}
	if got := arrives("other=1", "cross-site"); got != "other=1; wide=1" {
		t.Errorf("a request from another site got %s", got)
	}
}
