package crawl

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// Mode says which of the pages that an earlier run read are read again.
type Mode string

// The modes.
const (
	// Refresh reads the pages that are new, or that a sitemap gives a newer date.
	Refresh Mode = "refresh"
	// Rescan considers every page, and removes those that are gone.
	Rescan Mode = "rescan"
	// Rebuild is a Rescan that trusts no date or validator.
	Rebuild Mode = "rebuild"
)

const defaultMaxAge = 7 * 24 * time.Hour

// Updates say how a run treats what the index already holds.
type Updates struct {
	Mode Mode `mapstructure:"mode" json:"mode"`
	// MaxAge is how long a rescan trusts dates and validators before it downloads a page again.
	MaxAge time.Duration `mapstructure:"max_age" json:"max_age"`
	// AllowDeletions lets a run remove or empty a large part of the source.
	AllowDeletions bool `mapstructure:"allow_deletions" json:"allow_deletions,omitempty"`
}

func (u Updates) validate() error {
	switch {
	case u.Mode != Refresh && u.Mode != Rescan && u.Mode != Rebuild:
		return fmt.Errorf("mode is %q: use %s, %s or %s", u.Mode, Refresh, Rescan, Rebuild)
	case u.MaxAge < 0:
		return fmt.Errorf("max_age is %s: it must not be negative", u.MaxAge)
	}
	return nil
}

// plan identifies the settings that decide a run's outcomes. A run is resumed only under the same.
func (s Source) plan() string {
	encoded, _ := json.Marshal([]any{ // these types always encode
		s.Updates.Mode, s.Limits, s.Scope, s.Sitemap, s.Robots.Ignore, s.Robots.Agent, s.Fingerprint(), s.URLListFile, s.only,
	})
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// settingsFor identifies all but the page itself that decides what is made of it.
func (c *coordinator) settingsFor(e entry) string {
	settings := c.fingerprint
	if c.followsLinks(e) {
		settings += " links"
	}
	if c.source.Scope.FollowCanonical {
		settings += " canonical"
	}
	if e.decision.Action != scope.Index {
		settings += " " + e.decision.Rule
	}
	if len(e.Metadata) > 0 { // fields may be mapped from it
		settings += fmt.Sprintf(" %x", crc32.ChecksumIEEE(fmt.Appendf(nil, "%q", e.Metadata)))
	}
	return settings
}

// trusts tells whether the last reading of a page may stand in for a new one, if the page has not changed.
func (c *coordinator) trusts(e entry, now time.Time) bool {
	u := c.source.Updates
	// A redirect that is met again may have set a cookie, and answer otherwise now.
	again := e.Location != "" && len(e.Redirects) > 0
	return e.Current && !again && !e.Role.IsSitemap() && e.Last.Settings == c.settingsFor(e) &&
		(u.Mode == Refresh || u.Mode == Rescan && now.Sub(e.ReadAt) < u.MaxAge)
}

// vouchedFor says why a page needs no request, or returns "".
func (c *coordinator) vouchedFor(e entry, now time.Time) string {
	switch {
	case e.Role != storage.RolePage || e.UnclearDate || !c.trusts(e, now):
	case c.source.Updates.Mode == Refresh && !e.Modified.After(e.Last.Modified):
		return "no sitemap gives it a newer date"
	case !e.Modified.IsZero() && e.Modified.Equal(e.Last.Modified):
		return "its date in the sitemap is the same"
	}
	return ""
}

// validators returns those to send for a page. A new date outranks them.
func (c *coordinator) validators(e entry, now time.Time) visit.Validators {
	if !c.trusts(e, now) || !e.Modified.IsZero() && !e.Modified.Equal(e.Last.Modified) {
		return visit.Validators{}
	}
	return visit.Validators{ETag: e.Last.ETag, LastModified: e.Last.LastModified, Checksum: e.Last.Checksum}
}
