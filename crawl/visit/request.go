package visit

import (
	"context"
	"net/http"
	"time"

	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/scope"
)

// request fetches a job's address, with as little of its body as will do.
func (v *Visitor) request(ctx context.Context, job *visit) (*fetch.Response, error) {
	defer v.login.Turn(ctx, job.address())()
	wanted := func(resp *fetch.Response) bool {
		// Sitemaps are served under every type, so only their content tells.
		return job.Kind != KindPage || resp.MediaType() == "" || v.reads(resp)
	}
	if job.Kind == KindPage && scope.MayBeAsset(job.address()) {
		// Any other answer proves nothing, as some servers refuse this method.
		resp, err := v.client.Do(ctx, fetch.Request{URL: job.address(), Head: true})
		if err == nil && resp.Status == http.StatusOK && !wanted(resp) {
			return resp, nil
		}
	}

	request := fetch.Request{URL: job.address(), WantBody: func(resp *fetch.Response) bool {
		return succeeded(resp) && wanted(resp) || mayChallenge(resp)
	}}
	if v.isConditional(job) {
		conditional := request
		conditional.IfNoneMatch, conditional.IfModifiedSince = job.Validators.ETag, job.Validators.LastModified
		resp, err := v.client.Do(ctx, conditional)
		// A header can be added to a file that has not changed.
		if err != nil || resp.Status != http.StatusNotModified || !v.page.Directives(resp.Header.Values("X-Robots-Tag")).NoIndex {
			return resp, err
		}
	}
	return v.client.Do(ctx, request)
}

// isConditional tells whether the server is asked for the page only if it has changed. Under a login it is not, as only
// whole pages show that the login still stands.
func (v *Visitor) isConditional(job *visit) bool {
	return job.Validators != Validators{} && v.mode != RenderAlways && !v.login.IsSet()
}

// validatorsOf returns the validators of a response. A date counts in seconds, so one from the second of the response
// would hide another change within that second.
func validatorsOf(header http.Header) Validators {
	validators := Validators{ETag: header.Get("ETag")}
	modified, err := http.ParseTime(header.Get("Last-Modified"))
	if err == nil && serverTime(header).Sub(modified) >= time.Second {
		validators.LastModified = header.Get("Last-Modified")
	}
	return validators
}
