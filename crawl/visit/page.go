package visit

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/fetch"
	"github.com/rendex/rendex/crawl/scope"
)

// maxRedirectDelay is the longest refresh that counts as a redirect. A page that stays longer is meant to be read.
const maxRedirectDelay = 5 * time.Second

// format is how a page's body is read.
type format int

const (
	formatOther format = iota
	formatHTML
	formatText
)

func formatOf(resp *fetch.Response) format {
	switch resp.MediaType() {
	case "text/html", "application/xhtml+xml":
		return formatHTML
	case "text/plain":
		return formatText
	}
	return formatOther
}

func (v *Visitor) readPage(ctx context.Context, job *visit) (Result, error) {
	resp := job.response
	if resp.Status == http.StatusNoContent || resp.Status == http.StatusResetContent {
		return Result{Outcome: Skipped, Reason: statusLine(resp)}, nil
	}
	format := formatOf(resp)
	if format == formatOther {
		return Result{Outcome: Skipped, Reason: "unsupported content type " + resp.MediaType()}, nil
	}
	text, err := decode(resp)
	if err != nil {
		return Result{Outcome: Failed, Reason: "cannot decode the text: " + err.Error()}, nil
	}
	if format == formatText {
		return pageResult(job.Job, extract.Page{URL: job.URL, Document: extract.PlainText(string(text))}, resp.Header), nil
	}

	tree, err := html.Parse(bytes.NewReader(text))
	job.tree = tree
	job.inspection.notePlain(tree, job.URL)
	// Go's parser refuses very deep nesting, which Chrome's copes with.
	if v.mode == RenderAlways || (v.mode == RenderAuto && (err != nil || extract.NeedsBrowser(tree))) {
		return v.renderPage(ctx, job)
	}
	if err != nil {
		return Result{Outcome: Failed, Reason: "cannot parse the page: " + err.Error()}, nil
	}
	return pageResult(job.Job, extract.HTML(tree, job.URL), resp.Header), nil
}

// decode returns the body as UTF-8, without a byte order mark.
func decode(resp *fetch.Response) ([]byte, error) {
	encoding, _, _ := charset.DetermineEncoding(resp.Body, resp.Header.Get("Content-Type"))
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), resp.Body)
	return text, err
}

// addHeaders applies the headers that do the work of meta tags.
func addHeaders(page *extract.Page, header http.Header) {
	for _, value := range header.Values("X-Robots-Tag") {
		page.Directives.Add(value)
	}
	if refresh := extract.ParseRefresh(header.Get("Refresh"), scope.NewBase(page.URL)); refresh.URL != "" {
		page.Refresh = refresh
	}
}

// pageResult applies a page's directives. A page whose URL is not the job's is the content of a redirect's target.
func pageResult(job Job, page extract.Page, header http.Header) Result {
	addHeaders(&page, header)
	if target := page.Refresh.URL; target != "" && target != page.URL && page.Refresh.Delay <= maxRedirectDelay {
		return Result{Outcome: Redirected, Reason: "refresh", Location: target}
	}
	result := Result{Outcome: Read, Document: &page.Document}
	if !page.Directives.NoFollow {
		result.Links = page.Links
	}
	if page.Directives.NoIndex {
		result.Outcome, result.Reason, result.Document = Skipped, "marked noindex", nil
	} else if page.URL != job.URL {
		result.Outcome, result.Location = Redirected, page.URL
	}
	return result
}
