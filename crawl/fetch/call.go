package fetch

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

const (
	// maxReplayBody is the size of the largest request body that is kept, to be sent again after a challenge.
	maxReplayBody = 8 << 20
	// maxChallengeBody is where the body of a 401 is cut off.
	maxChallengeBody = 1 << 20
)

// call is a request that can be sent several times, as authentication needs.
type call struct {
	*http.Request
	by requester
	// body is the start of the request's body if oversize is set, and else all of it.
	body           []byte
	oversize, sent bool
	// cookies are the Set-Cookie values of the 401s so far. A load balancer ties a handshake to one server with them.
	cookies []string
}

func newCall(req *http.Request, by requester) (*call, error) {
	c := &call{Request: req, by: by}
	if req.Body == nil {
		return c, nil
	}
	var err error
	c.body, err = io.ReadAll(io.LimitReader(req.Body, maxReplayBody+1))
	if c.oversize = err == nil && len(c.body) > maxReplayBody; !c.oversize {
		_ = req.Body.Close()
	}
	return c, err
}

// getBody returns the whole body, for the second and later times too if it is not oversize.
func (c *call) getBody() (io.ReadCloser, error) {
	switch {
	case len(c.body) == 0:
		return http.NoBody, nil
	case !c.oversize:
		return io.NopCloser(bytes.NewReader(c.body)), nil
	case c.sent:
		return nil, &Error{Reason: fmt.Sprintf("%s asked for credentials after a request of more than %d MB, "+
			"which is too large to send again", c.URL.Host, maxReplayBody>>20)}
	}
	c.sent = true
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(c.body), c.Body), c.Body}, nil
}

// send makes the request once. A 401 is returned with its body in memory, so that it holds no connection and need not
// be closed.
func (c *call) send(n *network, pool *http.Transport, authorization string) (*http.Response, error) {
	req := c.Clone(c.Context())
	var err error
	if req.Body, err = c.getBody(); err != nil {
		return nil, err
	}
	if !c.oversize {
		req.ContentLength, req.TransferEncoding, req.GetBody = int64(len(c.body)), nil, c.getBody
	}
	if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	c.returnCookies(req.Header)

	resp, err := n.send(pool, req)
	if err != nil || resp.StatusCode != http.StatusUnauthorized {
		return resp, err
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxChallengeBody))
	_ = resp.Body.Close()
	// The status stands even if the body is cut short: a refusal must be counted.
	if err != nil || len(body) == maxChallengeBody {
		resp.Header.Del("Content-Length")
		resp.ContentLength = -1
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	c.cookies = append(c.cookies, resp.Header["Set-Cookie"]...)
	resp.Header.Del("Set-Cookie")
	return resp, nil
}

// returnCookies puts the cookies that the 401s have set into a request's header.
func (c *call) returnCookies(header http.Header) {
	for _, line := range c.cookies {
		pair, _, _ := strings.Cut(line, ";")
		name, _, _ := strings.Cut(pair, "=")
		others := slices.DeleteFunc(strings.Split(strings.Join(header["Cookie"], "; "), "; "), func(old string) bool {
			return old == "" || strings.HasPrefix(old, name+"=")
		})
		header.Set("Cookie", strings.Join(append(others, pair), "; "))
	}
}

// passCookies hands the cookies of the 401s to whoever gets the final response.
func (c *call) passCookies(resp *http.Response) {
	if len(c.cookies) > 0 {
		resp.Header["Set-Cookie"] = append(c.cookies, resp.Header["Set-Cookie"]...)
	}
}
