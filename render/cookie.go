package render

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"
)

// CookieKey is what makes a cookie replace another.
type CookieKey struct {
	// Domain starts with a dot if the cookie also goes to subdomains.
	Domain, Path, Name string
}

// Cookie is a cookie's value and attributes.
type Cookie struct {
	Value string
	// Expires is zero for a session cookie.
	Expires          time.Time
	Secure, HTTPOnly bool
	// SameSite is "Strict", "Lax", "None" or empty.
	SameSite string
}

// CookieHeader returns the Cookie header for a request to u, by the rules of RFC 6265.
func (s *Snapshot) CookieHeader(u *url.URL) string {
	var keys []CookieKey
	for key, cookie := range s.Cookies {
		if key.Matches(u) && (!cookie.Secure || IsSecure(u)) && (cookie.Expires.IsZero() || cookie.Expires.After(time.Now())) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b CookieKey) int {
		return cmp.Or(len(b.Path)-len(a.Path), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Domain, b.Domain))
	})
	pairs := make([]string, len(keys))
	for i, key := range keys {
		pairs[i] = strings.TrimPrefix(key.Name+"="+s.Cookies[key].Value, "=")
	}
	return strings.Join(pairs, "; ")
}

// Matches tells whether u lies in the cookie's domain and path.
func (k CookieKey) Matches(u *url.URL) bool {
	host, path := CookieHost(u), cmp.Or(u.EscapedPath(), "/")
	inDomain := host == k.Domain || (strings.HasPrefix(k.Domain, ".") && strings.HasSuffix("."+host, k.Domain))
	return inDomain && (path == k.Path || strings.HasPrefix(path, strings.TrimSuffix(k.Path, "/")+"/"))
}

// CookieHost returns u's host as it is written in a [CookieKey].
func CookieHost(u *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(u.Host), ":"+u.Port())
}

// IsSecure tells whether u may set and receive secure cookies. As in Chrome, this machine counts as secure.
func IsSecure(u *url.URL) bool {
	return u.Scheme == "https" || strings.HasSuffix("."+u.Hostname(), ".localhost") || net.ParseIP(u.Hostname()).IsLoopback()
}
