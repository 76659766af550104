package sitemap

import "time"

// Entry is one URL listed in a sitemap.
type Entry struct {
	URL string `json:"url"`
	// Modified is zero if the sitemap gives no readable date.
	Modified time.Time `json:"modified,omitzero"`
	// Sitemap marks an entry of an index: it names another sitemap, not a page.
	Sitemap bool `json:"sitemap,omitempty"`
}
