package loginseq

import (
	"cmp"
	"maps"
	"net"
	"net/http"
	"net/mail"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/rendex/rendex/render"
)

const (
	// largestCookie and longestLife are Chrome's limits too.
	largestCookie = 4096
	longestLife   = 400 * 24 * time.Hour
	// mostCookies is RFC 6265's least capacity for a jar. It stops a site that sets a new cookie on every page.
	mostCookies = 3000
	// chromeKeeps is how many cookies Chrome holds for a site. Past that it drops some, without a word.
	chromeKeeps = 180
	// rememberedValues is how many replaced values of a cookie are still recognised.
	rememberedValues = 32
)

// CookieHeader returns the Cookie header for a request to u.
func (s *Session) CookieHeader(u *url.URL) string {
	return s.Snapshot().CookieHeader(u)
}

// Receive applies the Set-Cookie headers of a response from u.
func (s *Session) Receive(u *url.URL, header http.Header) {
	lines := header.Values("Set-Cookie")
	if len(lines) == 0 {
		return
	}
	now := time.Now()
	s.change(func(next *render.Snapshot) {
		for _, line := range lines {
			if key, cookie, ok := parseCookie(u, line, now); ok {
				s.replace(next.Cookies, key, cookie)
			}
		}
	})
}

// replace puts a cookie into the jar, and remembers the value that it supersedes. It is called within change.
func (s *Session) replace(jar map[render.CookieKey]render.Cookie, key render.CookieKey, cookie render.Cookie) {
	if old, had := jar[key]; had && old.Value != cookie.Value {
		values := s.superseded[key]
		s.superseded[key] = append(values[max(0, len(values)+1-rememberedValues):], old.Value)
		s.rotated = s.rotated || len(s.superseded[key]) >= rotationsSeen
	}
	jar[key] = cookie
}

// parseCookie reads a Set-Cookie header by the rules of RFC 6265, and tells whether u may set that cookie.
func parseCookie(u *url.URL, line string, now time.Time) (key render.CookieKey, cookie render.Cookie, ok bool) {
	// Browsers accept names and values that net/http refuses, such as JSON, so it is given only the attributes.
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, named := strings.Cut(pair, "=")
	if !named {
		name, value = "", name
	}
	key.Name, cookie.Value = strings.Trim(name, " \t"), strings.Trim(value, " \t")
	parsed, err := http.ParseSetCookie("name=value;" + attributes)
	size := len(key.Name) + len(cookie.Value)
	if err != nil || size == 0 || size > largestCookie || (parsed.Secure && !render.IsSecure(u)) {
		return key, cookie, false
	}

	cookie.Secure, cookie.HTTPOnly = parsed.Secure, parsed.HttpOnly
	cookie.SameSite = map[http.SameSite]string{
		http.SameSiteStrictMode: "Strict", http.SameSiteLaxMode: "Lax", http.SameSiteNoneMode: "None",
	}[parsed.SameSite]
	cookie.Expires = expiry(parsed, now)
	key.Path = parsed.Path
	if !strings.HasPrefix(key.Path, "/") {
		path := u.EscapedPath()
		key.Path = cmp.Or(path[:max(0, strings.LastIndex(path, "/"))], "/")
	}
	key.Domain, ok = cookieDomain(u, parsed.Domain)
	return key, cookie, ok
}

func expiry(parsed *http.Cookie, now time.Time) time.Time {
	expires := parsed.Expires
	if expires.IsZero() {
		// Browsers also read the older spellings of a date.
		expires, _ = http.ParseTime(parsed.RawExpires)
	}
	if expires.IsZero() {
		// Such as 01-Jan-70, or a day of one digit.
		expires, _ = mail.ParseDate(strings.Replace(parsed.RawExpires, "-", " ", 2))
	}
	if parsed.MaxAge != 0 {
		expires = now.Add(time.Duration(min(parsed.MaxAge, int(longestLife/time.Second))) * time.Second)
	}
	if expires.IsZero() {
		return time.Time{}
	}
	return time.Unix(min(expires.Unix(), now.Add(longestLife).Unix()), 0)
}

// cookieDomain returns the domain of a cookie that u sets with the given Domain attribute, and whether it may.
func cookieDomain(u *url.URL, attribute string) (string, bool) {
	host, domain := render.CookieHost(u), strings.ToLower(strings.TrimPrefix(attribute, "."))
	if domain == "" {
		return host, true
	}
	if suffix, _ := publicsuffix.PublicSuffix(domain); suffix == domain || net.ParseIP(u.Hostname()) != nil {
		return host, host == domain
	}
	return "." + domain, strings.HasSuffix("."+host, "."+domain)
}

// evict removes the cookies that have expired and, from a full jar, those that would expire first.
func (s *Session) evict(jar map[render.CookieKey]render.Cookie) {
	now := time.Now()
	maps.DeleteFunc(jar, func(_ render.CookieKey, c render.Cookie) bool { return !c.Expires.IsZero() && !c.Expires.After(now) })
	if excess := len(jar) - mostCookies; excess > 0 {
		end := func(key render.CookieKey) time.Time { return cmp.Or(jar[key].Expires, now.Add(longestLife)) }
		keys := slices.SortedFunc(maps.Keys(jar), func(a, b render.CookieKey) int { return end(a).Compare(end(b)) })
		for _, key := range keys[:excess] {
			delete(jar, key)
		}
	}
	maps.DeleteFunc(s.superseded, func(key render.CookieKey, _ []string) bool {
		_, kept := jar[key]
		return !kept
	})
}

// Transport returns the transport for Chrome's requests. Chrome decides which cookies a request carries. The session
// brings their values up to date, since another tab may have been given newer ones, adds those that Chrome had no room
// for, and takes in those that the answer sets.
func (s *Session) Transport(next http.RoundTripper) http.RoundTripper {
	return browserTransport{session: s, next: next}
}

type browserTransport struct {
	session *Session
	next    http.RoundTripper
}

func (t browserTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	sent := strings.Join(req.Header.Values("Cookie"), "; ")
	if fresh := complete(t.session.Snapshot(), req, t.session.freshen(req.URL, sent)); fresh != sent {
		req = req.Clone(req.Context())
		req.Header.Set("Cookie", fresh)
	}
	resp, err := t.next.RoundTrip(req)
	if err == nil {
		t.session.Receive(req.URL, resp.Header)
	}
	return resp, err
}

// freshen returns a Cookie header with each superseded value replaced by the present one.
func (s *Session) freshen(u *url.URL, header string) string {
	if header == "" {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	pairs := strings.Split(header, "; ")
	for key, values := range s.superseded {
		for i, pair := range pairs {
			if name, value, _ := strings.Cut(pair, "="); name == key.Name && slices.Contains(values, value) && key.Matches(u) {
				pairs[i] = name + "=" + s.Snapshot().Cookies[key].Value
			}
		}
	}
	return strings.Join(pairs, "; ")
}

// complete returns the Cookie header of one of Chrome's requests with the cookies that Chrome may have dropped. A request
// that it sent none with is meant to have none.
func complete(state *render.Snapshot, req *http.Request, header string) string {
	if header == "" || !overflows(state.Cookies, render.CookieHost(req.URL)) {
		return header
	}
	sent := map[string]bool{}
	for pair := range strings.SplitSeq(header, "; ") {
		name, _, _ := strings.Cut(pair, "=")
		sent[name] = true
	}
	crossSite := req.Header.Get("Sec-Fetch-Site") == "cross-site"
	dropped := render.Snapshot{Cookies: maps.Clone(state.Cookies)}
	maps.DeleteFunc(dropped.Cookies, func(key render.CookieKey, c render.Cookie) bool {
		return sent[cmp.Or(key.Name, c.Value)] || crossSite && c.SameSite != "None"
	})
	return strings.TrimSuffix(header+"; "+dropped.CookieHeader(req.URL), "; ")
}

// overflows tells whether the jar has more cookies for a domain's site than Chrome keeps. Then a cookie's absence from
// Chrome does not mean that it was withheld or deleted.
func overflows(jar map[render.CookieKey]render.Cookie, domain string) bool {
	if len(jar) <= chromeKeeps {
		return false
	}
	site, n := siteOf(domain), 0
	for key := range jar {
		if key.Domain == site || strings.HasSuffix(key.Domain, "."+site) {
			n++
		}
	}
	return n > chromeKeeps
}

// siteOf returns the registrable domain of a host or a cookie's domain. An address or a single label is its own site.
func siteOf(domain string) string {
	host := strings.TrimPrefix(domain, ".")
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && net.ParseIP(strings.Trim(host, "[]")) == nil {
		return site
	}
	return host
}
