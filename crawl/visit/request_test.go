package visit

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestConditionalRequests(t *testing.T) {
	past := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	file := func(modified time.Time, headers map[string]string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			for name, value := range headers {
				w.Header().Set(name, value)
			}
			http.ServeContent(w, r, "a.html", modified, strings.NewReader("Hi"))
		}
	}
	s := newRuledSite(t, byPath(map[string]http.HandlerFunc{
		"/dated":   file(past, nil),
		"/newer":   file(past.Add(time.Hour), nil),
		"/tagged":  file(time.Time{}, map[string]string{"ETag": `W/"1"`}),
		"/fresh":   file(past, map[string]string{"Date": past.Format(http.TimeFormat)}),
		"/noindex": file(past, map[string]string{"X-Robots-Tag": "noindex"}),
		"/broken":  answer(http.StatusNotModified, ""),
	}), nil)
	for _, c := range []struct {
		before, after string
		want          Outcome
	}{
		{"/dated", "/dated", Unchanged},
		{"/tagged", "/tagged", Unchanged},
		{"/dated", "/newer", Read},
		{"/fresh", "/fresh", Read},
		{"/dated", "/noindex", Skipped},
		{"/broken", "/broken", Failed},
	} {
		validators := s.visit(c.before).Validators
		if got := s.revisit(c.after, validators); got.Outcome != c.want || c.want == Unchanged && got.Validators != validators {
			t.Errorf("%s, then %s: got %+v", c.before, c.after, got)
		}
	}
}

func TestChallenges(t *testing.T) {
	const cloudflare = `<title>Just a moment...</title><script>window._cf_chl_opt={}</script>`
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		by      string
	}{
		"by header":          {answer(403, "", "Cf-Mitigated: challenge"), "Cloudflare"},
		"by body":            {answer(503, cloudflare, htmlType), "Cloudflare"},
		"as accepted":        {answer(202, "", "X-Amzn-Waf-Action: challenge"), "AWS WAF"},
		"as a block":         {answer(403, "Access Denied https&#58;&#47;&#47;errors&#46;edgesuite&#46;net", htmlType), "Akamai"},
		"as a success":       {htmlPage(`<div id="sec-if-cpt-container">Checking</div>`), "Akamai"},
		"a plain refusal":    {answer(403, "Forbidden", "Server: cloudflare"), ""},
		"an outage":          {answer(503, "Unavailable errors.edgesuite.net", htmlType), ""},
		"a note about them":  {htmlPage("Look for <code>window._cf_chl_opt</code>"), ""},
		"a long page":        {htmlPage(`<h2 id="cf-browser-verification">A</h2>` + strings.Repeat("<p>Words", 500)), ""},
		"a page with a form": {htmlPage(`<div id="px-captcha">Write to us</div>`), ""},
	} {
		got := newRuledSite(t, c.handler, nil).visit("/")
		named := got.Outcome == Failed && !got.Transient && strings.Contains(got.Reason, "blocked by "+c.by+": allow")
		if got.Challenged != (c.by != "") || got.Challenged != named {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
