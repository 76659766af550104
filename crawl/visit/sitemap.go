package visit

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/scope"
	"github.com/rendex/rendex/crawl/sitemap"
)

//go:embed sitemap.js
var blobScript string

// prolog matches what must stay at the start of an HTML document.
var prolog = regexp.MustCompile(`(?is)^(\s*(<!--.*?-->|<\?[^>]*>))*\s*<!doctype[^>]*>`)

// readSitemap returns a Result whose Sitemap field tells whether the job's response is one.
func (v *Visitor) readSitemap(ctx context.Context, job *visit) (Result, error) {
	resp, parser := job.response, sitemap.Parser{Options: v.sitemaps, URL: job.address()}
	result := v.listing(job, func(yield func(sitemap.Entry)) (sitemap.Report, error) {
		return parser.Parse(bytes.NewReader(resp.Body), yield)
	})
	switch {
	case result.Sitemap || job.Kind == KindStart || !isHTML(resp):
	case job.Kind == KindGivenSitemap:
		return v.readSitemapPage(ctx, job, parser)
	case v.login.IsSet():
		// What stands in a sitemap's place may be the login form.
		_, err := v.readPage(ctx, job)
		return result, err
	}
	return result, nil
}

// readSitemapPage reads an HTML page that the user gave as a sitemap, once its scripts have run.
func (v *Visitor) readSitemapPage(ctx context.Context, job *visit, parser sitemap.Parser) (Result, error) {
	if v.mode != RenderNever {
		job.response = showingBlobs(job.response)
	}
	page, err := v.readPage(ctx, job)
	var opened []string
	if job.rendered != nil {
		opened = job.rendered.Routes
	}
	moved := func(url string) Result {
		return Result{Outcome: Redirected, Reason: "script", Location: url, Rendered: page.Rendered}
	}
	switch {
	case err != nil:
		return Result{}, err
	case page.Outcome == Redirected:
		return Result{Outcome: Redirected, Reason: page.Reason, Location: page.Location, Rendered: page.Rendered}, nil
	case job.rendered != nil && job.tree == nil && job.rendered.Status/100 == 2:
		return moved(job.address()), nil // it set a cookie, and was given the file when it reloaded
	case job.tree == nil, page.Outcome == Failed, page.Outcome == Gone:
		return page, nil
	}

	result := v.listing(job, func(yield func(sitemap.Entry)) (sitemap.Report, error) {
		return parser.ParsePage(job.tree, opened, yield)
	})
	if len(opened) == 1 && len(result.Entries) <= 1 {
		// A page stays where it is when it leads to a download.
		if url, err := scope.Normalize(opened[0]); err == nil {
			return moved(url), nil
		}
	}
	result.Rendered = page.Rendered
	if result.Outcome == Read && (page.Partial || job.rendered != nil && job.rendered.Limited) {
		result.Partial, result.Reason = true, page.Reason
	}
	return result, nil
}

// listing makes a Result of what parse yields.
func (v *Visitor) listing(job *visit, parse func(yield func(sitemap.Entry)) (sitemap.Report, error)) Result {
	result := Result{Outcome: Read, Sitemap: true}
	report, err := parse(func(entry sitemap.Entry) {
		v.secrets.redactMetadata(entry.Metadata)
		result.Entries = append(result.Entries, entry)
	})
	if job.inspection != nil {
		job.inspection.SitemapFormat = report.Format
	}
	problems := report.Problems
	switch {
	case errors.Is(err, sitemap.ErrNotSitemap):
		return Result{Outcome: Failed, Reason: fmt.Sprintf("%v (served as %s)", err, job.response.MediaType())}
	case err != nil && len(result.Entries) == 0, errors.As(err, new(*sitemap.LimitError)):
		return Result{Outcome: Failed, Reason: err.Error(), Sitemap: true}
	case err != nil:
		result.Partial, problems = true, slices.Insert(problems, 0, err.Error())
	case report.Format == sitemap.HTML && sitemap.IsFileName(job.URL):
		result.Partial = true
		problems = slices.Insert(problems, 0, "an HTML page answers in place of the file, so its links may not be the whole list")
	}
	result.Reason = strings.Join(problems, "; ")
	return result
}

func (s secrets) redactMetadata(metadata map[string][]string) {
	for _, values := range metadata {
		for i, value := range values {
			values[i] = s.Redact(value)
		}
	}
}

// showingBlobs returns a page with blobScript before its own scripts. A page that runs none is returned as it is.
func showingBlobs(resp *fetch.Response) *fetch.Response {
	text, err := decode(resp)
	if err != nil || resp.MediaType() != "text/html" {
		return resp
	}
	if tree, err := html.Parse(bytes.NewReader(text)); err == nil && !extract.NeedsBrowser(tree) {
		return resp
	}
	changed, at := *resp, len(prolog.Find(text))
	changed.Body = slices.Concat(text[:at], []byte("<script>"+blobScript+"</script>"), text[at:])
	changed.Header = resp.Header.Clone()
	changed.Header.Set("Content-Type", "text/html; charset=utf-8")
	changed.Header.Del("Content-Security-Policy") // it may forbid inline scripts
	return &changed
}
