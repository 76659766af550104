package web

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/rendex/rendex/storage"
	"github.com/rendex/rendex/storage/search"
)

const shop = "sources: [{name: shop, audience: everyone}]\n"

func TestAnyTextIsAQuery(t *testing.T) {
	f := newFixture(t, shop)
	f.push("shop", "kettle", "boils water")
	rapid.Check(t, func(t *rapid.T) {
		text := url.QueryEscape(rapid.OneOf(rapid.StringN(0, 30, -1), rapid.StringMatching(`([-"*:+ ;]|water|of|\xff){0,9}`)).Draw(t, "text"))
		for _, path := range []string{"search", "suggest"} {
			if w := f.send("GET /api/" + path + "?_=1&q=" + text); w.Code != http.StatusOK {
				t.Fatal(path, w.Code, w.Body)
			}
		}
	})
	f.expect(http.StatusOK, "kettle", "GET /api/search?q=boils;water%FF&limit=")
	for target, fault := range map[string]string{
		"q=" + strings.Repeat("a", maxQueryLength+1): "over 1024 bytes",
		"limit=1001": "between 1 and 1000", "offset=-1": "whole number", "exact=maybe": "true or false", "filter=red": "field:value",
		"q=a&q=b": "more than once", "q=100%": "percent-encode",
	} {
		f.expect(http.StatusBadRequest, fault, "GET /api/search?"+target)
	}
}

func TestASourceThatIsOnlyListedIsEmpty(t *testing.T) {
	f := newFixture(t, "sources: [{name: new, audience: everyone}, {name: old, audience: everyone}]")
	f.push("old", "tea", "green tea")
	for _, path := range []string{"search?q=tea&", "search?", "suggest?q=te&"} {
		if w := f.expect(http.StatusOK, "[]", "GET /api/"+path+"source=new", asAdmin); strings.Contains(w.Body.String(), "site.test") {
			t.Errorf("%s found another source's page: %s", path, w.Body)
		}
		f.expect(http.StatusNotFound, "the server has new, old", "GET /api/"+path+"source=nwe", asAdmin)
	}
}

func TestPushedDocuments(t *testing.T) {
	f := newFixture(t, shop)
	f.expect(http.StatusOK, `"pushed":2`, "POST /api/documents \ufeff"+`[
		{"url": "HTTPS://Shop.test/faq#returns", "title": " Returns\r\n", "text": "Send it back.\r\n\r\nWe pay.\r\n", "date": "2026-03-01",
			"fields": {"price": 9.5, "tags": ["a", true], "none": null}},
		{"url": "https://shop.test/faq", "title": "Kettle", "content": "We boil.", "contentGroup": "Products", "language": "english",
			"dataPoints": [{"key": "Lid colour", "value": "red", "show": true}], "structuredData": [{"key": "Lid colour", "value": 7}]}]`, asAdmin)
	f.expect(http.StatusOK, `"title":"Returns","date":"2026-03-01T00:00:00Z","fields":{"price":[9.5],"tags":["a",true]},"text":"Send it back.\nWe pay."`,
		"GET /api/documents?url=https://shop.test/faq%23returns", asAdmin)
	f.expect(http.StatusOK, `"language":"en","group":"Products","fields":{"Lid_colour":["red",7]}`, "GET /api/documents?url=shop.test/faq", asAdmin)
	f.expect(http.StatusOK, "", `POST /api/documents {"url": "https://shop.test/faq", "title": "Urn", "text": "We boil."}`, asAdmin)
	f.expectFound("boil", "Urn")

	f.expect(http.StatusNotFound, "", "DELETE /api/documents?url=https://shop.test/faq%23other", asAdmin)
	f.expect(http.StatusBadRequest, "no parameter", "DELETE /api/documents?wildcard=*&sorce=other", asAdmin)
	f.expect(http.StatusBadRequest, "one of the parameters", "DELETE /api/documents?url=&wildcard=", asAdmin)
	f.expect(http.StatusBadRequest, "", "DELETE /api/documents?regex=(", asAdmin)
	f.expect(http.StatusOK, `"deleted":1`, "DELETE /api/documents?url=https://shop.test/faq", asAdmin)
	f.expectFound("boil", "")
	f.expectFound("pay", "Returns")
	f.expect(http.StatusOK, `"deleted":1`, "DELETE /api/documents?regex=returns$", asAdmin)
	f.expectFound("pay", "")
}

func TestAPushedBoostOrdersEqualDocuments(t *testing.T) {
	f := newFixture(t, shop)
	f.expect(http.StatusOK, "", `POST /api/documents [{"url": "https://shop.test/a", "title": "low", "text": "tea", "boost": 0.5},
		{"url": "https://shop.test/b", "title": "plain", "text": "tea"}, {"url": "https://shop.test/c", "title": "high", "text": "tea", "boost": 2}]`, asAdmin)
	var order string
	for _, result := range decode[search.Response](f.send("GET /api/search?q=tea")).Results {
		order += result.Title + " "
	}
	if order != "high plain low " {
		t.Errorf("the order is %s", order)
	}
}

func TestOneFaultSpoilsABatch(t *testing.T) {
	f := newFixture(t, shop+"max_push_size: 100KB")
	const good, start = `{"url": "https://shop.test/good", "title": "good"}`, `{"url": "https://shop.test/bad", "title": "bad", `
	for bad, fault := range map[string]string{
		good: "documents 1 and 2", `{"title": "bad"}`: "document 2 has no url", `null`: "document 2 has no url", `7`: "where an object belongs",
		`{"url": "/bad", "title": "bad"}`: "unusable url", `{"url": "https://shop.test/bad", "text": " "}`: "neither a title nor a text",
		start + `"click_url": "javascript:void 0"}`: "unusable click_url", start + `"images": ["data:,"]}`: "unusable entry in images",
		start + `"text": 7}`: "number as text where a string belongs", start + `"rank": 2}`: `unknown member \"rank\"`,
		start + `"boost": 0}`: "0.5 to lower", start + `"boost": "2"}`: "where a number belongs",
		start + `"date": "soon"}`: "2026-03-01", start + `"language": "gibberish"}`: "pt-BR", start + `"text": "a", "content": "b"}`: "keep one",
		start + `"fields": {"a": {"b": 1}}}`: "use a string", start + `"fields": {"Source": "x"}}`: "built-in", start + `"fields": {"": 1}}`: "name",
		start + `"snippet": "` + strings.Repeat("a", maxLine+1) + `"}`: "bytes as its description",
		start: "not JSON", good + "] [": "more than one", "\"\xff\"": "UTF-8", strings.Repeat("0,", maxBatch) + "0": "split it",
	} {
		f.expect(http.StatusBadRequest, fault, "POST /api/documents ["+good+", "+bad+"]", asAdmin)
	}
	f.expect(http.StatusBadRequest, "empty", "POST /api/documents []", asAdmin)
	f.expect(http.StatusBadRequest, "ends too soon", "POST /api/documents", asAdmin)
	f.expect(http.StatusRequestEntityTooLarge, "max_push_size", "POST /api/documents "+good+strings.Repeat(" ", 100<<10), asAdmin)
	f.expect(http.StatusNotFound, "list it under sources", "POST /api/documents?source=shpo "+good, asAdmin)
	f.expectFound("good", "", asAdmin)
}

func TestEveryRouteRefusesBadInputInPlainWords(t *testing.T) {
	f := newFixture(t, shop+"max_push_size: 64KB")
	for _, r := range f.server.routes() {
		target := r.method + " " + r.path
		if r.query != nil && r.access == adminOnly {
			f.expect(http.StatusBadRequest, `no parameter \"sorce\": this takes`, target+"?sorce=shop", asAdmin)
		}
		if r.method != http.MethodPost {
			continue
		}
		for body, fault := range map[string]string{
			`7`: "where an object belongs", `{"sorce": 1}`: "unknown member", "\ufeff{\"sorce\": 1}\r\n": "unknown member", `source=shop`: "not JSON",
			`{"url": `: "ends too soon", `{} {}`: "more than one", "\xff\xfe{\x00}\x00": "UTF-8",
		} {
			f.expect(http.StatusBadRequest, fault, target+" "+body, asAdmin)
		}
		f.expect(http.StatusRequestEntityTooLarge, "bytes", target+" "+strings.Repeat(" ", 1<<20), asAdmin)
	}
}

// TestATooLargeBodyIsAnswered is a client that sends all of its request before it reads.
func TestATooLargeBodyIsAnswered(t *testing.T) {
	f := newFixture(t, shop+"max_push_size: 64KB")
	server := httptest.NewServer(f.server)
	defer server.Close()
	conn := must(net.Dial("tcp", server.Listener.Addr().String()))
	defer conn.Close()
	r := must(http.NewRequest(http.MethodPost, server.URL+"/api/documents", strings.NewReader(strings.Repeat(" ", 32<<20))))
	r.Header.Set("Authorization", "Bearer "+adminToken)
	if err := r.Write(conn); err != nil {
		t.Fatal(err)
	}
	if status := must(http.ReadResponse(bufio.NewReader(conn), r)).StatusCode; status != http.StatusRequestEntityTooLarge {
		t.Errorf("the status is %d", status)
	}
}

// newSite serves /docs/, which links to three pages, of which one is missing. A page's text has the given word.
func newSite(t *testing.T, word *atomic.Value) *httptest.Server {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch name := strings.TrimPrefix(r.URL.Path, "/docs/"); name {
		case "":
			fmt.Fprint(w, `<title>home</title><p>See <a href="tea">one</a>, <a href="rum">two</a> and <a href="lost">three</a>.`)
		case "tea", "rum":
			fmt.Fprintf(w, `<title>%s</title><p>The drink %[1]s is %s.`, name, word.Load())
		case "app":
			fmt.Fprint(w, `<title>app</title><p></p><script>setTimeout(() => document.querySelector("p").append("late words"), 50)</script>`)
		case "/outside":
			t.Error("a page outside the source was requested")
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(site.Close)
	return site
}

func (f *fixture) run(body string) {
	f.Helper()
	f.expect(http.StatusAccepted, `"name":"docs"`, "POST /api/runs "+body, asAdmin)
	for decode[sourceList](f.send("GET /api/sources", asAdmin)).Sources[0].Progress != nil {
		time.Sleep(5 * time.Millisecond)
	}
}

func TestACrawledSource(t *testing.T) {
	var word atomic.Value
	word.Store("hot")
	docs := newSite(t, &word).URL + "/docs/"
	f := newFixture(t, "sources: [{name: docs, urls: "+docs+"}]")
	f.expect(http.StatusConflict, "nothing to stop", "POST /api/runs/stop", asAdmin)
	f.expect(http.StatusBadRequest, "use refresh", `POST /api/runs {"mode": "fast"}`, asAdmin)
	f.expect(http.StatusBadRequest, "JSON body", `POST /api/runs?source=other`, asAdmin)
	f.run("")
	f.expectFound("hot", "rum tea")

	word.Store("cold")
	f.expect(http.StatusOK, `"outcome":"indexed"`, `POST /api/index {"url": "`+docs+`tea#top"}`, asAdmin)
	f.expectFound("cold", "tea")
	for _, path := range []string{"index", "inspect"} {
		f.expect(http.StatusNotFound, "only the pages of its sources", `POST /api/`+path+` {"url": "`+docs+`../outside"}`, asAdmin)
	}

	f.expect(http.StatusOK, `"deleted":1`, "DELETE /api/documents?url="+docs+"tea", asAdmin)
	f.expect(http.StatusOK, `"deleted":1`, "DELETE /api/documents?wildcard=/docs/r*", asAdmin)
	f.expectFound("drink", "")
	f.push("docs", "gin", "a pushed drink")
	f.run(`{"mode": "Refresh"}`)
	f.expectFound("drink", "gin rum")

	runs := decode[runList](f.send("GET /api/runs?limit=1&offset=1", asAdmin))
	if run := runs.Runs[0]; runs.Total != 2 || run.Mode != "rescan" || run.State != storage.RunFinished || run.Indexed != 3 || run.Gone != 1 {
		t.Errorf("got %+v", runs)
	}
	for filter, want := range map[string]string{
		"outcome=Gone": "lost", "status=404&contains=DOCS/L": "lost", "contains=index+remove&source=docs": "tea", "contains=%25": "",
	} {
		var got string
		for _, entry := range decode[storage.LogPage](f.expect(http.StatusOK, "", "GET /api/log?"+filter, asAdmin)).Entries {
			got += strings.TrimPrefix(entry.URL, docs)
		}
		if got != want {
			t.Errorf("the log with %s has %q", filter, got)
		}
	}
	f.expect(http.StatusOK, `"entries":[],"total":1,"outcomes":{"gone":1}`, "GET /api/log?contains=/docs/lost&offset=1", asAdmin)
	for _, line := range []string{
		`rendex_documents{source="docs"} 3`, `rendex_last_run_success{source="docs"} 1`,
		`rendex_http_requests_total{code="202",method="post",path="/api/runs"} 2`,
	} {
		f.expect(http.StatusOK, line, "GET /metrics", asAdmin)
	}
}

func TestTheInspector(t *testing.T) {
	docs := newSite(t, nil).URL + "/docs/"
	f := newFixture(t, "sources: [{name: docs, urls: "+docs+", exclude: {ends: app}}]")
	f.expect(http.StatusBadRequest, "selector", `POST /api/inspect {"url": "`+docs+`", "selector": "p["}`, asAdmin)
	in := decode[inspection](f.expect(http.StatusOK, "", `POST /api/inspect {"url": "`+docs+`app", "selector": "p", "screenshot": true}`, asAdmin))
	if in.Document.Text != "late words" || in.ScriptWords != 2 || len(in.Timeline) == 0 || !strings.Contains(in.Excluded, "exclude") ||
		fmt.Sprint(*in.Selection) != "{1 [late words]}" || !strings.HasPrefix(string(in.Screenshot), "\x89PNG") {
		in.Screenshot = nil
		t.Errorf("got %+v", in)
	}
	f.expectFound("late", "", asAdmin)
}
