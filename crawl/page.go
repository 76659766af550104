package crawl

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// cutOffMark ends the settings of a reading that broke off. As they then match no run's, the page is always read again.
const cutOffMark = " cut off"

// settlePage returns the links to follow. Those of a page that was not read in full include the ones it had before.
func (c *coordinator) settlePage(v *storage.Visit, e entry, result visit.Result) (links []string) {
	switch result.Outcome {
	case visit.Gone:
		v.Outcome, v.Remove, v.Tentative = storage.Gone, true, result.GotHTML
		return nil
	case visit.Failed:
		v.Denied = result.Status == http.StatusForbidden && !result.Challenged && !result.Transient
		return e.Links()
	case visit.Unchanged:
		if v.Outcome, v.Reason = storage.Skipped, e.Reason; e.Indexed {
			v.Outcome, v.Reason = storage.Unchanged, cmp.Or(result.Reason, "the server says that it has not changed")
			c.countPage(e.Origin)
		}
		// A file that was put there again has new validators, without which every crawl would download it.
		if now := result.Validators; now.Checksum != "" && (now.ETag != e.Last.ETag || now.LastModified != e.Last.LastModified) {
			v.Reading = &e.Last
			v.Reading.ETag, v.Reading.LastModified, v.Reading.Links = now.ETag, now.LastModified, e.Links()
		}
		return e.Links()
	}

	settings := c.settingsFor(e)
	if result.CutOff {
		settings += cutOffMark
		// A page that ends like this twice in a row is what its visitors get.
		if e.Indexed && !strings.HasSuffix(e.Last.Settings, cutOffMark) {
			result.Partial, v.Reason = true, v.Reason+"; the earlier copy is kept, unless the next run finds the same"
		}
	}
	links = result.Links
	if result.Canonical != "" {
		v.Canonical, links = c.rules.Identify(result.Canonical), append(slices.Clip(links), result.Canonical)
	}
	if result.Partial || result.Unanswered || result.NoPage && e.Indexed {
		links = union(links, e.Links())
	}
	echo, trap := c.echo(e, result.Document, links)
	switch limit := c.reached(c.host(e.Origin), 0, 0); {
	case e.decision.Action != scope.Index:
		v.Outcome, v.Reason, v.Remove = storage.Skipped, e.decision.Rule, true
	case result.Document == nil:
		v.Outcome, v.Remove = storage.Skipped, result.Outcome == visit.Skipped && !result.Partial
		v.Tentative = result.NoPage && strings.TrimSuffix(e.Last.Settings, cutOffMark) == settings
	case limit != "":
		v.Outcome, v.Reason = storage.Limited, limit
	case trap != "":
		v.Outcome, v.Reason = storage.Trap, trap
	default:
		v.Outcome, v.Content, v.Unanswered = storage.Indexed, c.contentOf(result.Document), result.Unanswered
		v.Checksum, v.Added = result.Document.Checksum, e.added
		v.Tentative = result.GotHTML || v.Content.Title == "" && v.Content.Text == "" || c.displacesFile(e, result)
		c.countPage(e.Origin)
	}
	if trap != "" || !c.followsLinks(e) {
		links = nil
	}
	v.Partial = result.Partial
	v.Reading = &storage.Reading{
		Settings: settings, Modified: e.Modified, Echo: echo, Links: links,
		ETag: result.Validators.ETag, LastModified: result.Validators.LastModified, Checksum: result.Validators.Checksum,
	}
	return links
}

// displacesFile tells whether a page, such as a notice of maintenance, or an empty file stands where a file was read.
func (c *coordinator) displacesFile(e entry, result visit.Result) bool {
	isEmptyFile := result.Validators.Checksum != "" && result.Document.Text == ""
	return e.Last.Checksum != "" && e.Last.Settings == c.settingsFor(e) && (result.Document.FileType == "html" || isEmptyFile)
}

// followsLinks is false for the pages of a source that has only sitemaps and lists.
func (c *coordinator) followsLinks(e entry) bool {
	return e.Role == storage.RoleStart || len(c.site) > 0
}

// union returns a, followed by the URLs that only b has.
func union(a, b []string) []string {
	sorted := slices.Sorted(slices.Values(a))
	return slices.Concat(a, slices.DeleteFunc(b, func(url string) bool {
		_, found := slices.BinarySearch(sorted, url)
		return found
	}))
}
