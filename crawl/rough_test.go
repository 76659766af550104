package crawl

import (
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/rendex/rendex/crawl/visit"
	"github.com/rendex/rendex/storage"
)

// raw answers with exactly these bytes, and then closes the connection or resets it.
func raw(answer string, reset bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, answer)
		if reset {
			_ = conn.(*net.TCPConn).SetLinger(0)
		}
	}
}

// endless writes head, and then piece until the client leaves.
func endless(head, piece string, pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		for _, err := io.WriteString(conn, head); err == nil; _, err = io.WriteString(conn, piece) {
			time.Sleep(pause)
		}
	}
}

func gzipBomb(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	w.Header().Set("Content-Encoding", "gzip")
	packer, piece := must(gzip.NewWriterLevel(w, gzip.BestSpeed)), strings.Repeat("<p>word", 1<<12)
	for err := error(nil); err == nil; {
		_, err = io.WriteString(packer, piece)
	}
}

// mishap is a page's answer, and what the log must say of it.
type mishap struct {
	answer  http.HandlerFunc
	outcome storage.Outcome
	cause   string
}

const htmlHead = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: text/html\r\n"

// crawlMishaps crawls a site whose home page links to each mishap, and to one sound page.
func crawlMishaps(t *testing.T, mishaps map[string]mishap, adjust func(*Source)) *storage.DB {
	s, db, links := newSite(t, routes{"/sound": named}), newDB(t), []string{"sound"}
	for path, m := range mishaps {
		s.set(routes{"/" + path: m.answer})
		links = append(links, path)
	}
	s.set(routes{"/": page("home", links...)})
	source := quick(s.URL)
	adjust(&source)
	crawl(t, db, source)
	for path, m := range mishaps {
		expectLog(t, db, s.URL+"/"+path, m.outcome, m.cause)
	}
	return db
}

func TestBrokenAnswersAreNamedAndStoreNothing(t *testing.T) {
	const closed = "closed the connection before the end"
	words := strings.Repeat("<p>word", 1<<12)
	db := crawlMishaps(t, map[string]mishap{
		"reset":       {raw("", true), storage.Failed, closed},
		"reset-later": {raw(htmlHead+"Content-Length: 999\r\n\r\n<p>half", true), storage.Failed, closed},
		"hang-up":     {raw("", false), storage.Failed, closed},
		"not-http":    {raw("SSH-2.0\r\n\r\n", false), storage.Failed, "malformed HTTP response"},
		"short":       {raw(htmlHead+"Content-Length: 999\r\n\r\n<p>half", false), storage.Failed, "999 bytes that its Content-Length"},
		"two-lengths": {raw(htmlHead+"Content-Length: 4\r\nContent-Length: 7\r\n\r\n<p>half", false), storage.Failed, "multiple Content-Length"},
		"cut-chunks":  {raw(htmlHead+"Transfer-Encoding: chunked\r\n\r\n7\r\n<p>half\r\n", false), storage.Failed, closed},
		"not-gzip":    {raw(htmlHead+"Content-Encoding: gzip\r\n\r\n<p>plain words", false), storage.Failed, "gzip: invalid header"},
		"zip-as-html": {raw(htmlHead+"\r\nPK\x03\x04\x00\x00\x01\x02", false), storage.Skipped, "binary data"},
		"png-as-html": {raw(htmlHead+"\r\n\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x01", false), storage.Skipped, "binary data"},
		"bin-as-html": {raw(htmlHead+"\r\n\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x93\x01", false), storage.Skipped, "binary data"},
		"loop":        {redirect("/loop"), storage.Failed, "redirects to itself"},
		"announced":   {endless(htmlHead+"Content-Length: 524288000\r\n\r\n", words, 0), storage.Failed, "max_body_size"},
		"endless":     {endless(htmlHead+"\r\n", words, 0), storage.Failed, "max_body_size"},
		"bomb":        {gzipBomb, storage.Failed, "max_body_size"},
		"headers":     {endless(htmlHead, "X-More: "+words+"\r\n", 0), storage.Failed, "headers exceeded"},
	}, func(s *Source) { s.Fetch.MaxBodySize = 1 << 20 })
	expectTitles(t, db, "home sound")
}

func TestDrippingAnswersRunOutOfTime(t *testing.T) {
	t.Parallel()
	crawlMishaps(t, map[string]mishap{
		"head": {endless(htmlHead+"X-Slow: ", "a", 10*time.Millisecond), storage.Failed, "request_timeout"},
		"body": {endless(htmlHead+"\r\n<p>", "a", 10*time.Millisecond), storage.Failed, "request_timeout"},
	}, func(s *Source) { s.Fetch.Timeout = 2 * time.Second })
}

func TestVeryDeepPagesCostNoOtherPage(t *testing.T) {
	t.Parallel()
	static := respond("text/html", strings.Repeat("<div>", 100_000)+"bottom")
	db := crawlMishaps(t, map[string]mishap{"static": {static, storage.Failed, "exceeds 512 nodes"}},
		func(s *Source) { s.Render = visit.RenderNever })
	expectTitles(t, db, "home sound")

	// Which of Chrome's limits comes first depends on the machine.
	scripted := respond("text/html", `<title>deep</title><body><script>
		for (let i = 0, n = document.body; i < 1e5; i++) n = n.appendChild(document.createElement("div"))</script>`)
	s := newSite(t, routes{"/": page("home", "static", "scripted", "sound"), "/static": static, "/scripted": scripted, "/sound": named})
	source, db := quick(s.URL), newDB(t)
	source.Browser.PageTimeout = time.Second
	crawl(t, db, source)
	expectLog(t, db, s.URL+"/sound", storage.Indexed, "")
	for entry, err := range db.Log(t.Context(), "", storage.LogFilter{}, s.URL+"/scripted") {
		if err != nil || !strings.Contains(entry.Reason, "crashed") && !strings.Contains(entry.Reason, "time limit") {
			t.Errorf("logged %+v, %v", entry, err)
		}
	}
}

// announcing sends a whole body under a Content-Length of only its share.
func announcing(share float64, header, body string) http.HandlerFunc {
	return raw(fmt.Sprintf("%s%sContent-Length: %d\r\n\r\n%s", htmlHead, header, int(share*float64(len(body))), body), false)
}

func TestTooSmallALengthIsNamedAndReplacesNothing(t *testing.T) {
	markup := func(more string) string {
		return "<html><head><title>long</title></head><body>" + more + strings.Repeat("<p>Some more words.", 40) + "</body></html>"
	}
	packed := func(encoding string, packer func(io.Writer) io.WriteCloser) http.HandlerFunc {
		var body strings.Builder
		w := packer(&body)
		must(io.WriteString(w, markup("")))
		must(0, w.Close())
		return announcing(0.7, "Content-Encoding: "+encoding+"\r\n", body.String())
	}
	for name, c := range map[string]struct {
		answer  http.HandlerFunc
		outcome storage.Outcome
	}{
		"plain":    {announcing(0.7, "", markup("")), storage.Indexed},
		"rendered": {announcing(0.7, "", markup("<script>document.title = 'run'</script>")), storage.Indexed},
		"gzip":     {packed("gzip", func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }), storage.Failed},
		"brotli":   {packed("br", func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) }), storage.Failed},
		"zstd":     {packed("zstd", func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) }), storage.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			s, db := newSite(t, routes{"/": page("home", "a"), "/a": announcing(1, "", markup(""))}), newDB(t)
			crawl(t, db, quick(s.URL))
			before := stored(db)
			s.set(routes{"/a": c.answer})
			crawl(t, db, quick(s.URL))
			expectSameText(t, db, before)
			expectLog(t, db, s.URL+"/a", c.outcome, "Content-Length is not too small")
		})
	}
}

func TestAPageThatOnlyLooksCutOffIsStillUpdated(t *testing.T) {
	const careless = "<html><head><title>%s</title></head><body><div>Words"
	s, db := newSite(t, routes{"/": page("whole")}), newDB(t)
	crawl(t, db, quick(s.URL))
	for _, step := range []struct{ served, want string }{{"second", "whole"}, {"second", "second"}, {"third", "third"}} {
		s.set(routes{"/": respond("text/html", fmt.Sprintf(careless, step.served))})
		crawl(t, db, quick(s.URL))
		expectTitles(t, db, step.want)
	}
}
