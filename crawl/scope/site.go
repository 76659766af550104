package scope

import (
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Site is a set of roots, as returned by Root.
type Site []string

// Contains tells whether url lies under one of the roots. A root's folder counts without its final slash too.
func (s Site) Contains(url string) bool {
	p := split(url)
	address := url[:len(p.origin)+len(p.path)]
	return slices.ContainsFunc(s, func(root string) bool {
		return strings.HasPrefix(address, root) || address == strings.TrimSuffix(root, "/")
	})
}

// Covers is like Contains, but with subdomains it also takes all of every host below a root's, on the same port. A
// root's "www." does not count.
func (s Site) Covers(url string, subdomains bool) bool {
	if inside := s.Contains(url); inside || !subdomains {
		return inside
	}
	_, host, port := splitOrigin(Origin(url))
	return slices.ContainsFunc(s, func(root string) bool {
		_, rootHost, rootPort := splitOrigin(Origin(root))
		domain := withoutWWW(rootHost)
		switch {
		case port != rootPort || host == rootHost:
			return false
		case withoutWWW(host) == domain:
			// The site under its other name has the same folders.
			return Site{root}.Contains(Origin(root) + RequestTarget(url))
		}
		return strings.HasSuffix(host, "."+domain)
	})
}

// Respell returns the URL inside the site that differs from url only by "www." or between http and https, or else "".
func (s Site) Respell(url string) string {
	origin := Origin(url)
	_, host, port := splitOrigin(origin)
	for _, root := range s {
		_, rootHost, rootPort := splitOrigin(Origin(root))
		if port != rootPort || strings.TrimPrefix(host, "www.") != strings.TrimPrefix(rootHost, "www.") {
			continue
		}
		if own := Origin(root) + url[len(origin):]; (Site{root}).Contains(own) {
			return own
		}
	}
	return ""
}

// withoutWWW leaves alone a host such as www.gov.uk, whose neighbours are other people's sites.
func withoutWWW(host string) string {
	domain := strings.TrimPrefix(host, "www.")
	if suffix, icann := publicsuffix.PublicSuffix(domain); suffix == domain && (icann || strings.Contains(domain, ".")) {
		return host
	}
	return domain
}

// Root returns the prefix that a start URL's site lies under: its folder if the path ends in a slash, else its
// whole origin.
func Root(startURL string) string {
	p := split(startURL)
	if strings.HasSuffix(p.path, "/") {
		return p.origin + p.path
	}
	return p.origin + "/"
}

// Root is [Root] under these options.
func (o Options) Root(startURL string) string {
	if o.WholeHost {
		return Origin(startURL) + "/"
	}
	return Root(startURL)
}

// Origin returns the scheme, host and port of url, with no final slash.
func Origin(url string) string {
	return split(url).origin
}

// RequestTarget returns the path and query of url, which is what a server is asked for.
func RequestTarget(url string) string {
	p := split(url)
	return url[len(p.origin) : len(url)-len(p.fragment)]
}

// Host returns the host of url, without port or brackets.
func Host(url string) string {
	_, host, _ := splitOrigin(Origin(url))
	return host
}

func splitOrigin(origin string) (scheme, host, port string) {
	scheme, authority, _ := strings.Cut(origin, "://")
	host, port = cutBefore(authority, strings.IndexByte(authority, ']')+1, ':')
	return scheme, strings.Trim(host, "[]"), port
}

// Twin tells whether b is the same address as a but for some of these: "www." added or removed, http raised to
// https (on whichever port), and a slash added to the path.
func Twin(a, b string) bool {
	from, to := split(a), split(b)
	fromScheme, fromHost, fromPort := splitOrigin(from.origin)
	toScheme, toHost, toPort := splitOrigin(to.origin)
	return (fromScheme == toScheme && fromPort == toPort || fromScheme == "http" && toScheme == "https") &&
		strings.TrimPrefix(fromHost, "www.") == strings.TrimPrefix(toHost, "www.") &&
		(to.path == from.path || to.path == from.path+"/") &&
		to.query == from.query && to.fragment == from.fragment
}

// IsLoopback tells whether url names this machine by its spelling alone. 0.0.0.0 counts, as development servers
// print it.
func IsLoopback(url string) bool {
	host := Host(url)
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback() || addr.IsUnspecified()
	}
	return IsLocalhost(host)
}

// IsLocalhost tells whether a lower-case host name is one that RFC 6761 reserves for loopback.
func IsLocalhost(host string) bool {
	host = strings.TrimSuffix(host, ".")
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
