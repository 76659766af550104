package loginseq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

const (
	plainTimeout     = 30 * time.Second
	largestLoginPage = 16 << 20
)

// plainPage is a page without a browser. It sends forms as a browser with no JavaScript would.
type plainPage struct {
	client *http.Client

	location *url.URL
	status   int
	tree     *html.Node
	// values holds what has been filled in.
	values map[*html.Node]string
}

func newPlainPage(session *Session, transport http.RoundTripper) *plainPage {
	return &plainPage{client: &http.Client{Transport: withCookies{session, transport}, Timeout: plainTimeout}, location: &url.URL{}}
}

// withCookies gives each hop of a request the session's cookies.
type withCookies struct {
	session *Session
	next    http.RoundTripper
}

func (t withCookies) RoundTrip(req *http.Request) (*http.Response, error) {
	if header := t.session.CookieHeader(req.URL); header != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Cookie", header)
	}
	return t.next.RoundTrip(req)
}

func (p *plainPage) open(ctx context.Context, target string) error {
	return p.request(ctx, http.MethodGet, target, nil)
}

func (p *plainPage) request(ctx context.Context, method, target string, fields url.Values) error {
	u, err := p.location.Parse(target)
	if err != nil {
		return errors.New("the page leads to an invalid URL")
	}
	var body io.Reader
	if method == http.MethodPost {
		body = strings.NewReader(fields.Encode())
	} else if fields != nil {
		u.RawQuery = fields.Encode()
	}
	req, err := http.NewRequestWithContext(ctx, method, u.String(), body)
	if err != nil {
		return errors.New("the page leads to an invalid URL")
	}
	req.Header.Set("Accept", "text/html,*/*;q=0.8")
	if body != nil {
		// Servers check these against forged requests.
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		req.Header.Set("Origin", originOf(p.location.String()))
		req.Header.Set("Referer", withoutQuery(p.location.String()))
	}
	resp, err := p.client.Do(req)
	if failed, is := errors.AsType[*url.Error](err); is {
		return failed.Err // without the URL, whose query may be the form
	}
	defer resp.Body.Close()
	p.location, p.status, p.values = resp.Request.URL, resp.StatusCode, map[*html.Node]string{}

	text, err := charset.NewReader(io.LimitReader(resp.Body, largestLoginPage), resp.Header.Get("Content-Type"))
	if errors.Is(err, io.EOF) {
		text, err = strings.NewReader(""), nil
	}
	if err == nil {
		// What a page shows in place of a script is what applies here.
		p.tree, err = html.ParseWithOptions(text, html.ParseOptionEnableScripting(false))
	}
	if err != nil {
		return fmt.Errorf("cannot read the page: %w", err)
	}
	return nil
}

func (p *plainPage) url(context.Context) string { return p.location.String() }

func (p *plainPage) wait(ctx context.Context, duration time.Duration) error {
	// The page cannot change meanwhile, but a site may refuse a form that comes back too soon for a person.
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (p *plainPage) read(context.Context) (*html.Node, int, error) { return p.tree, p.status, nil }

func (p *plainPage) origin(ctx context.Context, _ *control) (string, error) {
	return originOf(p.url(ctx)), nil
}

func (p *plainPage) fill(_ context.Context, c *control, value string) error {
	p.values[c.node] = value
	return nil
}

func (p *plainPage) submit(ctx context.Context, s *screen, field, button *control) error {
	if field == nil && button.kind == "link" {
		return p.open(ctx, button.attr("href"))
	}
	form := cmp.Or(field, button).form
	if form == nil {
		return errors.New("the fields are in no form, so only a script can send them: use another render mode than never")
	}
	fields := url.Values{}
	for _, c := range s.controls {
		if value, sent := p.valueOf(c, button); sent && c.form == form && c.attr("name") != "" && !c.has("disabled") {
			fields.Add(c.attr("name"), value)
		}
	}
	action, _ := attribute(form, "action")
	if button != nil && button.has("formaction") {
		action = button.attr("formaction")
	}
	if method, _ := attribute(form, "method"); strings.EqualFold(method, http.MethodPost) {
		return p.request(ctx, http.MethodPost, action, fields)
	}
	return p.request(ctx, http.MethodGet, action, fields)
}

// valueOf returns what a control adds to its form when button sends it.
func (p *plainPage) valueOf(c, button *control) (value string, sent bool) {
	if value, filled := p.values[c.node]; filled {
		return value, true
	}
	switch c.kind {
	case "submit", "image", "button", "reset", "link", "file":
		return c.attr("value"), c == button
	case "checkbox", "radio":
		return cmp.Or(c.attr("value"), "on"), c.has("checked")
	case "textarea":
		return textOf(c.node), true
	case "select":
		for option := range c.node.Descendants() {
			if _, selected := attribute(option, "selected"); option.Data == "option" && (selected || !sent) {
				var has bool
				if value, has = attribute(option, "value"); !has {
					value = textOf(option)
				}
				sent = true
			}
		}
		return value, sent
	}
	return c.attr("value"), true
}

func (p *plainPage) screenshot(context.Context, *guard) []byte { return nil }

func (p *plainPage) finish(context.Context) error { return nil }
