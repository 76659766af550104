package crawl

import (
	"fmt"

	"github.com/rendex/rendex/storage"
)

// Limits bound a run. A page beyond one is not requested, and keeps any copy that the index has.
type Limits struct {
	// MaxDepth, unless nil, is the most links between a page and a URL that the user gave or a given sitemap lists.
	MaxDepth *int `mapstructure:"max_depth" json:"max_depth,omitempty"`
	// MaxPages and MaxPagesPerHost count the pages that a run indexes or finds unchanged. 0 is no limit.
	MaxPages        int `mapstructure:"max_pages" json:"max_pages,omitempty"`
	MaxPagesPerHost int `mapstructure:"max_pages_per_host" json:"max_pages_per_host,omitempty"`
}

func (l Limits) validate() error {
	switch {
	case l.deepest() < 0:
		return fmt.Errorf("max_depth is %d: it must not be negative; leave it out for no limit", l.deepest())
	case l.MaxPages < 0:
		return fmt.Errorf("max_pages is %d: it must not be negative; 0 is no limit", l.MaxPages)
	case l.MaxPagesPerHost < 0:
		return fmt.Errorf("max_pages_per_host is %d: it must not be negative; 0 is no limit", l.MaxPagesPerHost)
	}
	return nil
}

// deepest returns the greatest depth of a page that is requested. Without a limit, all pages have depth 0.
func (l Limits) deepest() int {
	if l.MaxDepth == nil {
		return 0
	}
	return *l.MaxDepth
}

// limitReached names the limit that keeps a URL of the present stage from being requested, or returns "". It counts
// so many more pages as indexed, in all and on the host.
func (c *coordinator) limitReached(h *host, role storage.Role, more, moreOnHost int) string {
	switch deepest := c.source.Limits.deepest(); {
	case role == storage.RoleStart, role.IsSitemap():
		return ""
	case int(c.stage-storage.StagePages) > deepest:
		return fmt.Sprintf("it is deeper than max_depth, which is %d", deepest)
	}
	return c.reached(h, more, moreOnHost)
}

// reached is limitReached for the limits on pages alone.
func (c *coordinator) reached(h *host, more, moreOnHost int) string {
	switch l := c.source.Limits; {
	case l.MaxPages > 0 && c.indexed+more >= l.MaxPages:
		return fmt.Sprintf("the run reached max_pages, which is %d", l.MaxPages)
	case l.MaxPagesPerHost > 0 && h.indexed+moreOnHost >= l.MaxPagesPerHost:
		return fmt.Sprintf("its host reached max_pages_per_host, which is %d", l.MaxPagesPerHost)
	}
	return ""
}

func (c *coordinator) countPage(origin string) {
	c.indexed++
	c.host(origin).indexed++
}
