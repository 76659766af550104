package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/rendex/rendex/crawl/scope"
)

// maxErrorBody is the size of the largest body that is read of an error.
const maxErrorBody = 1 << 20

// Response is one whole answer.
type Response struct {
	Status int
	// Header describes Body, so it has no Content-Encoding or Content-Length. Its Content-Type is sniffed from the
	// body if the server sent none.
	Header http.Header
	// Body is decompressed, and still in the server's charset.
	Body []byte
}

// MediaType returns the Content-Type in lower case and without parameters, or "" if there is no valid one.
func (r *Response) MediaType() string {
	value, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	mediaType, _, _ := mime.ParseMediaType(value)
	return mediaType
}

// Request is what Do asks for.
type Request struct {
	// URL is normalised.
	URL string
	// Head asks for the header alone.
	Head bool
	// IfNoneMatch and IfModifiedSince make the request conditional.
	IfNoneMatch, IfModifiedSince string
	// WantBody, unless it is nil, is shown the status and header, and says whether to download the body.
	WantBody func(*Response) bool
	// WantRest, unless it is nil, is then shown the first kilobyte of a success as the body. If it declines, that stays
	// the whole body.
	WantRest func(*Response) bool
	// NoCookies leaves the jar out of the request and its answer.
	NoCookies bool
}

// Get is Do for an unconditional request.
func (c *Client) Get(ctx context.Context, url string, wantBody func(*Response) bool) (*Response, error) {
	return c.Do(ctx, Request{URL: url, WantBody: wantBody})
}

// Do makes a request as a browser would, but follows no redirect. A status of 400 or more stands without its body,
// which is left out if it is large or broken. Errors are of type *Error; one that wraps ErrCredentialsRefused concerns
// the whole origin.
func (c *Client) Do(ctx context.Context, request Request) (*Response, error) {
	ctx, cancel := context.WithTimeout(ctx, c.opts.Timeout)
	defer cancel()

	req, err := c.newRequest(ctx, request.URL)
	if err != nil {
		return nil, &Error{Reason: "the URL's host name is not valid: check its spelling", Err: err}
	}
	if request.Head {
		req.Method = http.MethodHead
	}
	for name, value := range map[string]string{"If-None-Match": request.IfNoneMatch, "If-Modified-Since": request.IfModifiedSince} {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	answer, err := c.send(req, request.NoCookies)
	if err != nil {
		return nil, err
	}
	defer func() { _ = answer.Body.Close() }()

	resp := &Response{Status: answer.StatusCode, Header: answer.Header}
	encodings := resp.Header.Values("Content-Encoding")
	resp.Header.Del("Content-Encoding")
	resp.Header.Del("Content-Length")

	// After an upgrade that nobody asked for, the body is a raw connection which no timeout would end.
	if resp.Status == http.StatusSwitchingProtocols || request.Head {
		return resp, nil
	}
	if c.opts.ReadTimeout > 0 {
		answer.Body = &impatientBody{ReadCloser: answer.Body, limit: c.opts.ReadTimeout, cancel: cancel}
	}
	if request.WantBody != nil && !request.WantBody(resp) {
		drain(answer)
		return resp, nil
	}

	if resp.Status >= http.StatusBadRequest {
		resp.Body, _ = readBody(answer, encodings, min(c.opts.MaxBodySize, maxErrorBody), nil)
		return resp, nil
	}
	body, err := readBody(answer, encodings, c.opts.MaxBodySize, func(start []byte) bool {
		if resp.Body = start; resp.MediaType() == "" {
			// The sniffer's charset is a guess, which must not override a declaration in the body.
			sniffed, _, _ := strings.Cut(http.DetectContentType(start), ";")
			resp.Header.Set("Content-Type", sniffed)
		}
		return request.WantRest == nil || request.WantRest(resp)
	})
	switch {
	case errors.Is(err, errTooLarge):
		reason := fmt.Sprintf("the response is larger than %d bytes: raise max_body_size to read it", c.opts.MaxBodySize)
		return nil, &Error{Reason: reason, Start: resp, Err: err}
	case errors.Is(err, errStalled):
		reason := fmt.Sprintf("%s sent nothing for %s in the middle of its answer: raise read_timeout", req.URL.Host, c.opts.ReadTimeout)
		return nil, &Error{Reason: reason, Transient: true, Err: err}
	case errors.Is(err, io.ErrUnexpectedEOF) && answer.ContentLength > 0:
		return nil, &Error{Reason: wrongLength(req.URL.Host, answer), Transient: true, Err: err}
	case err != nil:
		return nil, explain(req.URL.Host, err, c.transport.secrets)
	}
	resp.Body = body
	return resp, nil
}

// wrongLength explains a body that ended early, though its length was announced. Reading it again repeats how it ended.
func wrongLength(host string, answer *http.Response) string {
	format := "%s closed the connection before the end of the %d bytes that its Content-Length announces: check the server's log"
	if _, err := answer.Body.Read(make([]byte, 1)); err == io.EOF {
		format = "the compressed answer of %s breaks off after %d bytes: check that its Content-Length is not too small"
	}
	return fmt.Sprintf(format, host, answer.ContentLength)
}

// send does the work of an http.Client with a jar. That would also fail on any Location that net/url cannot parse.
func (c *Client) send(req *http.Request, noCookies bool) (*http.Response, error) {
	if c.jar == nil || noCookies {
		return c.transport.send(req, byCrawler)
	}
	if cookies := c.jar.CookieHeader(req.URL); cookies != "" {
		req.Header.Set("Cookie", cookies)
	}
	resp, err := c.transport.send(req, byCrawler)
	if err == nil {
		c.jar.Receive(req.URL, resp.Header)
	}
	return resp, err
}

func (c *Client) newRequest(ctx context.Context, normalised string) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, scope.Origin(normalised), nil)
	if err != nil {
		return nil, err
	}
	setTarget(req.URL, scope.RequestTarget(normalised))
	req.Header = http.Header{
		"Accept":          {"text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"},
		"Accept-Language": {c.opts.Language},
		// Some servers answer with an app's shell only when these say that a page is wanted.
		"Sec-Fetch-Dest":  {"document"},
		"Sec-Fetch-Mode":  {"navigate"},
		"Sec-Fetch-Site":  {"none"},
		"Accept-Encoding": {"gzip, deflate, br, zstd"},
	}
	return req, nil
}

// setTarget makes u ask for target byte for byte. Browsers send paths such as /100% and /a|b%2Fc, which net/url
// would refuse or spell differently.
func setTarget(u *url.URL, target string) {
	u.RawPath, u.RawQuery, u.ForceQuery = strings.Cut(target, "?")
	var err error
	if u.Path, err = url.PathUnescape(u.RawPath); err != nil {
		u.Path = u.RawPath
	}
	if u.EscapedPath() != u.RawPath && !strings.HasPrefix(u.RawPath, "//") {
		u.Opaque = u.RawPath
	}
}
