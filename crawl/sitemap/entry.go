package sitemap

import "time"

// Entry is one URL listed in a sitemap.
type Entry struct {
	// URL is normalised. Written is the file's own spelling, if that is absolute, and else the same.
	URL     string `json:"url"`
	Written string `json:"-"`
	// Modified is zero if the sitemap gives no date, or an unclear one.
	Modified time.Time `json:"modified,omitzero"`
	// UnclearDate marks a date that cannot be read, or can be read in two ways, so the page may have changed at any time.
	UnclearDate bool `json:"unclear_date,omitempty"`
	// Sitemap marks an entry of an index: it names another sitemap, not a page.
	Sitemap bool `json:"sitemap,omitempty"`
	// Metadata holds what else the entry says, under lower-case names such as "priority" and "video.title".
	Metadata map[string][]string `json:"metadata,omitempty"`
}
