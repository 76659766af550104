package visit

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rendex/rendex/crawl/extract"
	"github.com/rendex/rendex/crawl/extract/document"
	"github.com/rendex/rendex/crawl/fetch"
)

// maxRedirectDelay is the longest refresh that counts as a redirect. A page that stays longer is meant to be read.
const maxRedirectDelay = 5 * time.Second

// maxParsing bounds the bytes of the pages that are parsed at once, as a tree takes up to 25 times the memory of its
// markup. A larger page is parsed alone.
const maxParsing = 16 << 20

const reasonBinary = "binary data, though it is served as "

// binaryStart is how far into a page a NUL shows that it is none.
const binaryStart = 256

// isHTML tells whether a response is of a type that Chrome shows as a page.
func isHTML(resp *fetch.Response) bool {
	return resp.MediaType() == "text/html" || resp.MediaType() == "application/xhtml+xml"
}

func (v *Visitor) readPage(ctx context.Context, job *visit) (Result, error) {
	resp := job.response
	if resp.Status == http.StatusNoContent || resp.Status == http.StatusResetContent {
		return Result{Outcome: Skipped, NoPage: true, Reason: statusLine(resp)}, nil
	}
	if v.isFile(resp) {
		return v.readFile(ctx, job)
	}
	if job.FilesOnly {
		return Result{Outcome: Skipped, NoPage: true, Reason: "a page, and only files are taken from document_origins"}, nil
	}
	weight := min(int64(len(resp.Body)), maxParsing)
	if err := v.parsing.Acquire(ctx, weight); err != nil {
		return Result{}, err
	}
	release := sync.OnceFunc(func() { v.parsing.Release(weight) })
	defer release()
	text, err := decode(resp)
	if err != nil {
		return Result{Outcome: Failed, Reason: "cannot decode the text: " + err.Error()}, nil
	}
	if bytes.IndexByte(text[:min(len(text), binaryStart)], 0) >= 0 && !document.IsMarkup(text) {
		return Result{Outcome: Skipped, NoPage: true, Reason: reasonBinary + resp.MediaType()}, nil
	}

	result, err := v.readMarkup(ctx, job, text, release)
	if isCutOff(text) {
		markCutOff(&result, len(resp.Body))
	}
	return result, err
}

// readMarkup reads a page as it was served, or has it rendered. It calls parsed once it no longer needs its own tree.
func (v *Visitor) readMarkup(ctx context.Context, job *visit, markup []byte, parsed func()) (Result, error) {
	resp := job.response
	tree, err := html.Parse(bytes.NewReader(markup))
	job.tree = tree
	v.idsOf(job).dropFromTree(tree)
	job.inspection.notePlain(tree, job.URL)
	// Go's parser refuses very deep nesting, which Chrome's copes with.
	needsBrowser := v.mode == RenderAlways || (v.mode == RenderAuto && (err != nil || extract.NeedsBrowser(tree)))
	// Chrome would save an attachment, and run none of its scripts.
	if attachment, _ := disposition(resp.Header); needsBrowser && isHTML(resp) && !attachment {
		if result, closed := v.closedAsServed(job); closed {
			return result, nil
		}
		parsed()
		return v.renderPage(ctx, job)
	}
	if err != nil {
		return Result{Outcome: Failed, Reason: "cannot parse the page: " + err.Error()}, nil
	}
	page, err := v.reader.HTML(tree, v.input(job))
	if err != nil {
		return Result{Outcome: Failed, Reason: err.Error()}, nil
	}
	return v.staticResult(job, page), nil
}

// input returns what the reader is told of a job's response.
func (v *Visitor) input(job *visit) extract.Input {
	in := extract.Input{URL: job.address(), Header: job.response.Header, Sitemap: job.Metadata, Explain: job.inspection != nil}
	if len(v.secrets.all) > 0 {
		in.Redact = v.secrets.hide
	}
	return in
}

// decode returns the body as UTF-8, without a byte order mark.
func decode(resp *fetch.Response) ([]byte, error) {
	encoding, _, _ := charset.DetermineEncoding(resp.Body, resp.Header.Get("Content-Type"))
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), resp.Body)
	return text, err
}

// staticResult is the result of a page that is all in its response, so that the response's validators vouch for it.
func (v *Visitor) staticResult(job *visit, page extract.Page) Result {
	result := v.pageResult(job, page, job.response.Header)
	if result.Outcome == Read {
		result.Validators = validatorsOf(job.response.Header)
	}
	return result
}

// pageResult applies the rules that need a page. A page whose URL is not the job's is the content of a redirect's target.
func (v *Visitor) pageResult(job *visit, page extract.Page, header http.Header) Result {
	page.AddHeader(header)
	if target := page.Refresh.URL; target != "" && target != page.URL && page.Refresh.Delay <= maxRedirectDelay {
		return Result{Outcome: Redirected, Reason: "refresh", Location: target}
	}
	// Such a notice is often marked noindex, which is not meant for the page that it stands in for.
	if job.tree != nil && !v.page.KeepNotFound && page.SaysMaintenance() {
		return Result{Outcome: Failed, Reason: "a notice of maintenance: crawl again when the site is back"}
	}
	directives := v.page.Directives(page.RobotsTags)
	var links []string
	if !directives.NoFollow {
		links = page.Links
	}
	if directives.NoIndex {
		return Result{Outcome: Skipped, Reason: reasonNoIndex, Links: links}
	}
	if job.tree != nil {
		if !v.page.KeepNotFound && page.SaysNotFound() {
			return Result{Outcome: Gone, Reason: "a soft 404: the status is a success, but the page says that it was not found"}
		}
		switch rule, err := v.reader.XPathRule(job.tree); {
		case err != nil:
			return Result{Outcome: Failed, Reason: err.Error()}
		case rule != "":
			return Result{Outcome: Skipped, Reason: rule, Links: links}
		}
	}

	job.inspection.noteExplanation(page.Explanation)
	result := Result{Outcome: Read, Reason: summarise(page.Problems), Document: &page.Document, Links: links}
	canonical := page.Canonical()
	if canonical != "" && !v.page.IgnoreCanonical && !v.isOnePage(canonical, page.URL) && !v.secrets.Holds(canonical) {
		result.Canonical = canonical
	}
	if !v.isOnePage(job.URL, page.URL) {
		result.Outcome, result.Location = Redirected, page.URL
	}
	return result
}

// summarise gives a page's problems the one line that the log has for them.
func summarise(problems []string) string {
	switch len(problems) {
	case 0:
		return ""
	case 1:
		return problems[0]
	}
	return fmt.Sprintf("%s (and %d more, which rendex render lists)", problems[0], len(problems)-1)
}
