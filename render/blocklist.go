package render

import (
	_ "embed"
	"errors"
	"net"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/publicsuffix"
)

//go:embed trackers.txt
var trackerList string

// blocklist says which requests a page may not make.
type blocklist struct {
	// patterns is nil if there are none.
	patterns *regexp.Regexp
	trackers map[string]bool
}

func newBlocklist(opts Options) (*blocklist, error) {
	b := &blocklist{trackers: map[string]bool{}}
	if !opts.AllowTrackers {
		for line := range strings.Lines(trackerList) {
			if !strings.HasPrefix(line, "#") {
				b.trackers[strings.TrimSpace(line)] = true
			}
		}
	}
	var alternatives []string
	for _, pattern := range opts.Block {
		if strings.Trim(pattern, "* ") == "" {
			return nil, errors.New("a pattern in block matches every URL: use one such as */ads/* or chat.example.com")
		}
		alternatives = append(alternatives, strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*"))
	}
	var err error
	if len(alternatives) > 0 {
		b.patterns, err = regexp.Compile("(?i)" + strings.Join(alternatives, "|"))
	}
	return b, err
}

// blocks tells whether page may not request u. A tracker's own site can still be crawled.
func (b *blocklist) blocks(page, u *url.URL) bool {
	if b.patterns != nil && b.patterns.MatchString(u.String()) {
		return true
	}
	for host, more := u.Hostname(), true; more && host != ""; _, host, more = strings.Cut(host, ".") {
		if b.trackers[host] {
			return !SameSite(page, u)
		}
	}
	return false
}

// SameSite tells whether two URLs share their registrable domain, or else their host.
func SameSite(a, b *url.URL) bool {
	site := func(u *url.URL) string {
		if domain, err := publicsuffix.EffectiveTLDPlusOne(u.Hostname()); err == nil && net.ParseIP(u.Hostname()) == nil {
			return domain
		}
		return u.Hostname()
	}
	return site(a) == site(b)
}
