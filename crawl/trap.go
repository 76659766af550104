package crawl

import (
	"fmt"
	"hash/fnv"
	"io"
	"strings"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/storage"
)

// A series of identical pages, each found on the one before, is cut off after this many repeats. It takes fewer if the
// path grows.
const (
	maxEchoes        = 20
	maxGrowingEchoes = 2
)

// mayBeTrap leaves out the URLs that someone vouches for.
func (c *coordinator) mayBeTrap(e entry) bool {
	return !c.source.Scope.FollowTraps && e.Role == storage.RolePage && !e.Listed && !e.added && !e.Indexed
}

// trapByShape says why a URL should not be requested, or returns "".
func (c *coordinator) trapByShape(e entry) string {
	if !c.mayBeTrap(e) || len(e.Redirects) > 0 {
		return ""
	}
	return c.rules.Trap(e.URL)
}

// echo compares a page with the one that it was found on. If it ends a series, trap says so.
func (c *coordinator) echo(e entry, d *extract.Document) (echo storage.Echo, trap string) {
	if d == nil || d.Text == "" {
		return echo, ""
	}
	sum := fnv.New64a()
	_, _ = io.WriteString(sum, d.Title+"\n"+d.Text) // a hash never fails
	if echo.Likeness = int64(sum.Sum64()); echo.Likeness == e.Referrer.Likeness {
		echo.Echoes = e.Referrer.Echoes + 1
	}
	growing := strings.Count(e.URL, "/") > strings.Count(e.FoundOn, "/")
	if c.mayBeTrap(e) && (echo.Echoes > maxEchoes || growing && echo.Echoes > maxGrowingEchoes) {
		trap = fmt.Sprintf("a likely trap: it repeats the %d pages that led to it, so its links are not followed "+
			"(see follow_traps)", echo.Echoes)
	}
	return echo, trap
}
