package visit

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/rendex/rendex/crawl/scope"
)

// ruledSite is a server, and a Visitor of it whose settings a test has changed.
type ruledSite struct {
	t       *testing.T
	visitor *Visitor
	origin  string
}

func newRuledSite(t *testing.T, handler http.HandlerFunc, change func(*Options)) ruledSite {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	opts := DefaultOptions()
	if change != nil {
		change(&opts)
	}
	v, err := New(opts, []string{server.URL + "/"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(v.Close)
	return ruledSite{t, v, server.URL}
}

func (s ruledSite) revisit(path string, validators Validators) Result {
	s.t.Helper()
	result, err := s.visitor.Visit(s.t.Context(), Job{URL: s.origin + path, Kind: KindPage, Validators: validators})
	if err != nil {
		s.t.Fatal(err)
	}
	return result
}

func (s ruledSite) visit(path string) Result { return s.revisit(path, Validators{}) }

// expect compares a page's outcome, text, links and canonical URL, as one line.
func (s ruledSite) expect(path, want string) Result {
	s.t.Helper()
	r, text := s.visit(path), ""
	if r.Document != nil {
		text = r.Document.Text
	}
	got := fmt.Sprint(r.Outcome, " ", text, " ", r.Links, " ", r.Canonical)
	if got = strings.Join(strings.Fields(strings.ReplaceAll(got, s.origin, "")), " "); got != want {
		s.t.Errorf("%s: got %q (%s), want %q", path, got, r.Reason, want)
	}
	return r
}

func byPath(handlers map[string]http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if handler := handlers[r.URL.RequestURI()]; handler != nil {
			handler(w, r)
			return
		}
		http.NotFound(w, r)
	}
}

func htmlPage(body string, headers ...string) http.HandlerFunc {
	return answer(http.StatusOK, body, append(headers, htmlType)...)
}

func TestPageSettings(t *testing.T) {
	const body = `<div class=grid>Hi<a href=a></a><a href=b rel=nofollow></a></div>`
	none, grid := htmlPage(`<meta name=robots content=none>`+body), []string{`//div[@class="grid"]`}
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		change  func(*Options)
		want    string
	}{
		"tag for ss360":       {htmlPage(`<meta name=SS360 content=noindex>` + body), nil, "skipped [/a]"},
		"header for coveobot": {htmlPage(body, "X-Robots-Tag: coveobot: nofollow"), nil, "read Hi []"},
		"name beats generic":  {htmlPage(`<meta name=rendex content=all>`+body, "X-Robots-Tag: none"), nil, "read Hi [/a]"},
		"other names":         {htmlPage(`<meta name=ss360 content=none>` + body), func(o *Options) { o.Page.RobotsNames = nil }, "read Hi [/a]"},
		"robots_agent":        {htmlPage(`<meta name=acme content=none>` + body), func(o *Options) { o.Robots.Agent = "Acme" }, "skipped []"},
		"ignore_noindex":      {none, func(o *Options) { o.Page.IgnoreNoIndex = true }, "read Hi []"},
		"ignore_nofollow":     {none, func(o *Options) { o.Page.IgnoreNoFollow = true }, "skipped [/a]"},
		"ignore_rel_nofollow": {htmlPage(body), func(o *Options) { o.Page.IgnoreRelNoFollow = true }, "read Hi [/a /b]"},

		"no_index_xpath":      {htmlPage(body), func(o *Options) { o.Page.NoIndexXPath = grid }, "skipped [/a]"},
		"include_xpath":       {htmlPage(body), func(o *Options) { o.Page.IncludeXPath = []string{"//main"} }, "skipped [/a]"},
		"include_xpath wins":  {htmlPage(body), func(o *Options) { o.Page.IncludeXPath, o.Page.NoIndexXPath = grid, grid }, "read Hi [/a]"},
		"soft 404":            {htmlPage("<h1>Not found</h1>"), nil, "gone []"},
		"soft 404 kept":       {htmlPage("<h1>Not found</h1>"), func(o *Options) { o.Page.KeepNotFound = true }, "read Not found []"},
		"XML":                 {answer(200, body, "Content-Type: application/a+xml"), nil, "skipped []"},
		"XML made parsable":   {answer(200, body, "Content-Type: application/a+xml"), func(o *Options) { o.Page.ParsableTypes = []string{"+xml"} }, "read Hi [/a]"},
		"larger than allowed": {htmlPage(body), func(o *Options) { o.Fetch.MaxBodySize = 10 }, "failed []"},

		"canonical":            {htmlPage(`<base href=/v2/><link rel=Canonical href=y#top>Hi`), nil, "read Hi [] /v2/y"},
		"canonical to itself":  {htmlPage(`<link rel=canonical href=/x>Hi`), nil, "read Hi []"},
		"canonical respelled":  {htmlPage(`<link rel=canonical href=/X>Hi`), func(o *Options) { o.Scope.IgnoreCase = true }, "read Hi []"},
		"canonical ignored":    {htmlPage(`<link rel=canonical href=/y>Hi`), func(o *Options) { o.Page.IgnoreCanonical = true }, "read Hi []"},
		"canonical header":     {htmlPage("Hi", `Link: </a,b>; title="c, d"; rel=next, <y>; REL="canonical"`), nil, "read Hi [] /y"},
		"canonicals that vary": {htmlPage(`<link rel=canonical href=/z>Hi`, "Link: </y>; rel=canonical"), nil, "read Hi []"},
	} {
		t.Run(name, func(t *testing.T) { newRuledSite(t, c.handler, c.change).expect("/x", c.want) })
	}
}

func TestRedirectToAnotherSpellingIsTheSamePage(t *testing.T) {
	to := func(location string) http.HandlerFunc { return answer(http.StatusFound, "", "Location: "+location) }
	s := newRuledSite(t, byPath(map[string]http.HandlerFunc{
		"/Wiki": to("/wiki/?sid=1"), "/wiki/?sid=1": htmlPage("Hi<a href=b></a>"),
		"/loop": to("/loop/"), "/loop/": to("/loop"), "/go": to("/wiki/a/"), "/wiki/a/": htmlPage("A<a href=b></a>"),
	}), func(o *Options) {
		o.Scope = scope.Options{IgnoreCase: true, IgnoreTrailingSlash: true, IgnoreParameters: []string{"sid"}}
	})
	s.expect("/Wiki", "read Hi [/wiki/b]")
	s.expect("/loop", "failed []")
	s.expect(strings.TrimPrefix(s.expect("/go", "redirected []").Location, s.origin), "read A [/wiki/a/b]")
}

func TestRulesOnRenderedPages(t *testing.T) {
	const app = `<body><script>fetch("/data" + location.pathname).then(r => r.ok ? r.text() : "<h1>Page not found</h1>")
		.then(html => document.body.innerHTML = html)</script>`
	s := newRuledSite(t, byPath(map[string]http.HandlerFunc{
		"/list": htmlPage(app), "/data/list": htmlPage("<div id=grid><a href=/item></a></div>"),
		"/item": htmlPage(app, `ETag: "1"`), "/data/item": htmlPage("Hi<link rel=canonical href=/best>"),
		"/down": htmlPage(app), "/data/down": answer(http.StatusBadGateway, ""), "/removed": htmlPage(app),
	}), func(o *Options) { o.Page.NoIndexXPath = []string{`//*[@id="grid"]`} })
	s.expect("/list", "skipped [/item]")
	s.expect("/removed", "gone []")
	if got := s.expect("/item", "read Hi [] /best"); got.Validators != (Validators{}) {
		t.Errorf("a rendered page has the validators %+v", got.Validators)
	}
	if got := s.expect("/down", "skipped []"); !got.Partial {
		t.Errorf("a page whose data failed would be removed: %+v", got)
	}
}

func TestFragments(t *testing.T) {
	app := htmlPage(`<body><a href="#a"></a><a href="#/b"></a><script>document.body.append("view " + location.hash)</script>`)
	s := newRuledSite(t, app, func(o *Options) { o.Browser.Tabs = 1 })
	s.expect("/#/a", "read view #/a [/ /#/b]")
	s.expect("/#/b", "read view #/b [/]")

	s = newRuledSite(t, app, func(o *Options) { o.Browser.Tabs, o.Scope.Fragments = 1, scope.FragmentsAll })
	s.expect("/#a", "read view #a [/#/b]")
	s.expect("/#b", "read view #b [/#a /#/b]")
}

func TestLegacyCharsetsInBothModes(t *testing.T) {
	const text = "日本中文"
	handlers := map[string]http.HandlerFunc{}
	for name, charset := range map[string]encoding.Encoding{"Shift_JIS": japanese.ShiftJIS, "GBK": simplifiedchinese.GBK} {
		encoded, _ := charset.NewEncoder().String(text)
		handlers["/header/"+name] = answer(200, encoded, htmlType+"; charset="+name)
		handlers["/meta/"+name] = htmlPage(`<meta http-equiv=Content-Type content="text/html; charset=` + name + `">` + encoded)
	}
	for _, mode := range []RenderMode{RenderNever, RenderAlways} {
		s := newRuledSite(t, byPath(handlers), func(o *Options) { o.Render = mode })
		for path := range handlers {
			s.expect(path, "read "+text+" []")
		}
	}
}

func TestRefusedCookies(t *testing.T) {
	handler := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "id=1")
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "sent:"+r.Header.Get("Cookie"))
		if r.URL.Path == "/app" {
			_, _ = io.WriteString(w, `<script>document.cookie = "own=1"; fetch("/").then(r => r.text()).then(t => document.body.append(t))</script>`)
		}
	}
	s := newRuledSite(t, handler, nil)
	s.expect("/", "read sent: []")
	s.expect("/", "read sent:id=1 []")

	s = newRuledSite(t, handler, func(o *Options) { o.Fetch.RefuseCookies = true })
	s.expect("/app", "read sent:sent: []")
	s.expect("/", "read sent: []")
}

func TestAnAssetCostsNoDownloadAndAPageNamedLikeOneIsRead(t *testing.T) {
	requests := make(chan string, 10)
	s := newRuledSite(t, func(w http.ResponseWriter, r *http.Request) {
		requests <- r.Method + " " + r.URL.Path
		switch {
		case r.URL.Path == "/app.js":
			answer(200, "run()", "Content-Type: text/javascript")(w, r)
		case r.URL.Path == "/Vue.js" && r.Method == http.MethodHead:
			w.WriteHeader(http.StatusForbidden)
		default:
			htmlPage("Hi")(w, r)
		}
	}, nil)
	s.expect("/app.js", "skipped []")
	s.expect("/Node.js", "read Hi []")
	s.expect("/Vue.js", "read Hi []")
	if got := []string{<-requests, <-requests}; !slices.Equal(got, []string{"HEAD /app.js", "HEAD /Node.js"}) {
		t.Errorf("the first requests were %q", got)
	}
}

func TestFingerprint(t *testing.T) {
	for i, c := range []struct {
		change  func(*Options)
		differs bool
	}{
		{func(o *Options) { o.Render = RenderNever }, true},
		{func(o *Options) { o.Browser.WaitFor = "main" }, true},
		{func(o *Options) { o.Page.NoIndexXPath = []string{"//a"} }, true},
		{func(o *Options) { o.Scope.Fragments = scope.FragmentsAll }, true},
		{func(o *Options) { o.Browser.Tabs, o.Browser.Visible = 2, true }, false},
		{func(o *Options) { o.Fetch.Password, o.Fetch.RequestsPerHost = "secret", 1 }, false},
	} {
		opts := DefaultOptions()
		if c.change(&opts); (opts.Fingerprint() != DefaultOptions().Fingerprint()) != c.differs {
			t.Errorf("change %d: want a difference to be %v", i, c.differs)
		}
	}
}
