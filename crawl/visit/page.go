package visit

import (
	"bytes"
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

func readPage(job Job, resp *fetch.Response) Result {
	if resp.Status == http.StatusNoContent || resp.Status == http.StatusResetContent {
		return Result{Outcome: Skipped, Reason: statusLine(resp)}
	}
	format := formatOf(resp)
	if format == formatOther {
		return Result{Outcome: Skipped, Reason: "unsupported content type " + resp.MediaType()}
	}
	text, err := decode(resp)
	if err != nil {
		return Result{Outcome: Failed, Reason: "cannot decode the text: " + err.Error()}
	}

	page := extract.Page{URL: job.URL}
	if format == formatText {
		page.Document = extract.PlainText(string(text))
	} else if page, err = readHTML(job, text); err != nil {
		return Result{Outcome: Failed, Reason: "cannot parse the page: " + err.Error()}
	}
	addHeaders(&page, resp.Header)
	return pageResult(job, page)
}

// decode returns the body as UTF-8, without a byte order mark.
func decode(resp *fetch.Response) ([]byte, error) {
	encoding, _, _ := charset.DetermineEncoding(resp.Body, resp.Header.Get("Content-Type"))
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), resp.Body)
	return text, err
}

func readHTML(job Job, text []byte) (extract.Page, error) {
	tree, err := html.Parse(bytes.NewReader(text))
	if err != nil {
		return extract.Page{}, err
	}
	return extract.HTML(tree, job.URL), nil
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
func pageResult(job Job, page extract.Page) Result {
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
