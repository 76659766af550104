package scope

import (
	"net/netip"
	"strconv"
	"strings"
)

// resolvePlain resolves the links that the WHATWG parser would only copy, which are nearly all, at a small part of
// its cost. It reports false for any link that might need escaping, case folding or other repair.
func (b *Base) resolvePlain(link string) (string, bool) {
	if !plainText(link) {
		return "", false
	}
	path := link
	if end := strings.IndexAny(link, "?#"); end >= 0 {
		path = link[:end]
	}
	switch {
	case strings.HasPrefix(path, "http://"), strings.HasPrefix(path, "https://"):
		p := split(path)
		return link, p.path != "" && plainOrigin(p.origin) && !hasDotSegment(p.path)
	case b.document == "", strings.Contains(path, ":"), strings.HasPrefix(path, "//"), strings.HasPrefix(link, "?"):
		return "", false
	case path == "":
		return b.document + link, true
	case path[0] == '/':
		return b.origin + link, !hasDotSegment(path)
	}

	folder, rest := b.folder, strings.TrimPrefix(path, "./")
	for strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
		if len(folder) > len(b.origin)+1 {
			folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
		}
	}
	return folder + link[len(path)-len(rest):], !hasDotSegment(rest)
}

// plainText tells whether s holds only characters that are escaped in no part of a URL.
func plainText(s string) bool {
	for i := range len(s) {
		switch c := s[i]; c {
		case '/', '.', '-', '_', '#', '?', '=', '&', ':', '%', '~', '+', ',', ';', '!', '@', '(', ')', '*', '$':
		default:
			if !isLower(c) && !isDigit(c) && (c < 'A' || c > 'Z') {
				return false
			}
		}
	}
	return true
}

// hasDotSegment tells whether path may hold a "." or ".." segment, in any spelling.
func hasDotSegment(path string) bool {
	return strings.HasPrefix(path, ".") || strings.Contains(path, "/.") ||
		strings.Contains(path, "%2e") || strings.Contains(path, "%2E")
}

// plainOrigin tells whether an http or https origin is already in its normal spelling.
func plainOrigin(origin string) bool {
	_, authority, _ := strings.Cut(origin, "://")
	host, port, hasPort := strings.Cut(authority, ":")
	if hasPort {
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || port[0] == '0' || port == "80" || port == "443" {
			return false
		}
	}
	last := host[strings.LastIndexByte(host, '.')+1:]
	if last == "" || strings.Contains(host, "--") {
		return false
	}
	if !isLower(last[0]) {
		_, err := netip.ParseAddr(host)
		return err == nil
	}
	for i := range len(host) {
		if c := host[i]; !isLower(c) && !isDigit(c) && c != '.' && c != '-' {
			return false
		}
	}
	return true
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }
