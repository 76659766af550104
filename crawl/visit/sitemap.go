package visit

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/sitemap"
)

// readSitemap returns a Result whose Sitemap field tells whether the job's response is one.
func (v *Visitor) readSitemap(ctx context.Context, job *visit) (result Result, err error) {
	result = parseSitemap(job.URL, job.response)
	// What stands in a sitemap's place may be the login form.
	if !result.Sitemap && job.Kind != KindStart && v.login.IsSet() && formatOf(job.response) == formatHTML {
		_, err = v.readPage(ctx, job)
	}
	return result, err
}

func parseSitemap(url string, resp *fetch.Response) Result {
	result := Result{Outcome: Read, Sitemap: true}
	base, unusable := scope.NewBase(url), 0
	err := sitemap.Parse(bytes.NewReader(resp.Body), func(entry sitemap.Entry) {
		url, err := base.Resolve(entry.URL)
		if err != nil {
			unusable++
			return
		}
		entry.URL = url
		result.Entries = append(result.Entries, entry)
	})
	switch {
	case errors.Is(err, sitemap.ErrNotSitemap):
		return Result{Outcome: Failed, Reason: fmt.Sprintf("%v (served as %s)", err, resp.MediaType())}
	case err != nil && len(result.Entries) == 0:
		return Result{Outcome: Failed, Reason: err.Error(), Sitemap: true}
	case err != nil:
		result.Reason, result.Partial = err.Error(), true
	case unusable > 0:
		result.Reason = fmt.Sprintf("entries left out because they are not valid web URLs: %d", unusable)
	}
	return result
}
