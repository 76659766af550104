package visit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/render"
)

// renderPage hands the fetched document to Chrome, and reads what it makes of it.
func (v *Visitor) renderPage(ctx context.Context, job *visit) (Result, error) {
	resp := job.response
	request := render.Request{
		URL:      job.address(),
		Document: &render.Document{Status: resp.Status, Header: resp.Header, Body: resp.Body},
		MayGuess: job.mayGuess,
		ReadFrame: func(frame string) bool {
			frame, err := scope.Normalize(frame)
			return err == nil && (scope.Site(job.Site).Contains(frame) || v.frameOrigins.Contains(frame))
		},
	}
	v.prepareInspection(&request, job)
	job.tree = nil
	page, err := v.pool.Render(ctx, request)
	switch {
	case err == nil:
		job.tree, job.rendered = page.Root, page
		return v.renderedResult(job, page), nil
	case errors.Is(err, render.ErrTimeLimit), errors.Is(err, render.ErrCrashed), errors.As(err, new(*render.LoadError)):
		// None is transient: the pool has tried again where that could help, and a slow page would be slow again.
		return Result{Outcome: Failed, Reason: err.Error(), Rendered: true}, nil
	}
	return Result{}, err
}

func (v *Visitor) renderedResult(job *visit, page *render.Page) Result {
	base := new(scope.Base).WithAnchors(v.page.KeepAnchors)
	shown, err := base.Resolve(page.URL)
	if err != nil {
		return Result{Outcome: Skipped, Reason: "a script leads away from the page: " + err.Error(), Rendered: true}
	}
	answer := &fetch.Response{Status: page.Status, Header: page.Header}
	switch {
	case page.Root != nil && succeeded(answer):
	case shown != job.address():
		// It gets a visit of its own, which knows what to do with an error or a file.
		return Result{Outcome: Redirected, Reason: "script", Location: shown, Rendered: true}
	default:
		result, blocked := challenge(answer)
		if !blocked {
			result = refusal(answer)
		}
		result.Reason, result.Status, result.Rendered = "after the page reloaded itself: "+result.Reason, page.Status, true
		return result
	}

	v.idsOf(job).dropFromTree(page.Root)
	in := v.input(job)
	if in.URL = shown; !samePage(job.address(), shown) {
		in.Header = page.Header
	}
	content, err := v.reader.HTML(page.Root, in)
	if err != nil {
		return Result{Outcome: Failed, Reason: err.Error(), Rendered: true}
	}
	if samePage(job.address(), content.URL) {
		content.MoveTo(job.address())
	}
	for _, route := range page.Routes {
		if link, err := base.Resolve(route); err == nil && !slices.Contains(content.Links, link) {
			content.Links = append(content.Links, link)
		}
	}
	header := page.Header
	if content.URL == job.address() {
		// Chrome is not shown all of the original's headers.
		header = job.response.Header
	}
	result := v.pageResult(job, content, header)
	result.Rendered = true
	lack := shortfallOf(page)
	result.GotHTML = lack.gotHTML
	switch result.Outcome {
	case Skipped, Gone:
		// An app whose data did not come may well call its page missing, or lack what an XPath looks for.
		if lack.partial || result.Outcome == Gone && lack.unanswered {
			result.Outcome, result.Partial = Skipped, true
			result.Reason += ", but " + cmp.Or(lack.reason, "a request for its data went unanswered")
		}
	case Read, Redirected:
		if result.Document != nil {
			result.Partial, result.Unanswered = lack.partial, lack.unanswered || lack.refused
			result.Reason = cmp.Or(lack.reason, result.Reason)
		}
	}
	return result
}

// samePage tells whether a page that was asked for as one URL is still that page at another. Scripts add parameters to
// the address all the time, for a default sort order or a visitor's id.
func samePage(asked, shown string) bool {
	if len(shown) <= len(asked) || shown[:len(asked)] != asked {
		return asked == shown
	}
	return shown[len(asked)] == '?' || shown[len(asked)] == '&'
}

// shortfall says what limit or failure a rendered page met.
type shortfall struct {
	// partial is set when the page lacks content, and reason says why, or which limit it met.
	partial bool
	reason  string
	// A request to the page's own site that is unanswered may be a long poll, and one that is refused may have the
	// site's considered answer, such as 404. Either only makes the page suspect.
	unanswered, refused bool
	gotHTML             bool
}

func shortfallOf(page *render.Page) (lack shortfall) {
	if page.TimedOut || page.Limited {
		lack.partial, lack.reason = page.TimedOut, page.Ended
	}
	own, _ := url.Parse(page.URL)
	isOwn := func(address string) bool {
		u, err := url.Parse(address)
		return err == nil && render.SameSite(own, u)
	}
	lack.gotHTML = slices.ContainsFunc(page.HTMLAnswers, isOwn)
	for _, problem := range page.Problems {
		if lack.partial || !problem.Data || !isOwn(problem.URL) {
			continue
		}
		passing := problem.Status == 0 || problem.Status == http.StatusUnauthorized || problem.Status == http.StatusTooManyRequests ||
			problem.Status >= http.StatusInternalServerError
		unanswered, failed := problem.Kind == render.LeftOpen && problem.Status == 0, problem.Kind == render.Failed
		lack.unanswered, lack.refused = lack.unanswered || unanswered, lack.refused || failed
		if (failed && passing) || (unanswered && page.Unfinished) {
			u, _ := url.Parse(problem.URL) // isOwn has parsed it
			lack.partial, lack.reason = true, fmt.Sprintf("its request for %s failed: %s", u.Host+u.Path, problem.Reason)
		}
	}
	return lack
}
