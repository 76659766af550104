package visit

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestGeneratedSitemaps(t *testing.T) {
	const xml = "`<urlset><url><loc>${location.origin}/a</loc><lastmod>2024-05-26</lastmod></url></urlset>`"
	const blob = `URL.createObjectURL(new Blob([` + xml + `], {type: "application/xml"}))`
	const file = "<urlset><url><loc>/a</loc></url></urlset>"
	scripts := map[string]string{
		"links":    `fetch("/data").then(r => r.text()).then(url => document.body.innerHTML = "<a href=" + url + ">A</a>")`,
		"elements": `document.write(` + xml + `)`,
		"text":     `setTimeout(() => document.body.textContent = ` + xml + `, 500)`,
		"list":     `document.body.innerText = location.origin + "/a"`,
		"blob":     `location = ` + blob,
		"download": `Object.assign(document.createElement("a"), {href: ` + blob + `, download: "sitemap.xml"}).click()`,
		"blobbed":  `URL.createObjectURL(new Blob([location.origin + "/a"], {type: "text/plain"}))`,
		"redirect": `location.replace("/file")`,
		"attached": `location = "/attachment"`,
		"reload":   `document.cookie = "seen=1"; location.reload()`,
	}
	mux := http.NewServeMux()
	mux.Handle("/data", answer(200, "/a"))
	mux.Handle("/file", answer(200, file, "Content-Type: application/xml"))
	mux.Handle("/attachment", answer(200, file, "Content-Type: application/gzip", "Content-Disposition: attachment"))
	mux.HandleFunc("/map/{name}", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("seen"); err == nil {
			answer(200, file, "Content-Type: application/xml")(w, r)
			return
		}
		page := `<!doctype html><meta name=robots content="noindex,nofollow"><body><script nonce=n>` + scripts[r.PathValue("name")] + "</script>"
		answer(200, page, htmlType, "Content-Security-Policy: script-src 'nonce-n'")(w, r)
	})
	v, origin := newVisitor(t, mux)

	for _, kind := range []Kind{KindStart, KindSitemap} {
		if result, err := v.Visit(t.Context(), Job{URL: origin + "/map/elements", Kind: kind}); err != nil || result.Sitemap {
			t.Errorf("as %s: got %+v, %v", kind, result, err)
		}
	}
	for name := range strings.FieldsSeq("links elements text list blob blobbed download redirect attached reload") {
		in, err := v.Inspect(t.Context(), Job{URL: origin + "/map/" + name, Kind: KindGivenSitemap}, InspectOptions{})
		if r := in.Result; err != nil || r.Outcome != Read || r.Partial || len(r.Entries) != 1 || r.Entries[0].URL != origin+"/a" {
			t.Errorf("%s: got %+v, %v", name, r, err)
		}
	}
}

func TestAPageInPlaceOfASitemapProvesNothingGone(t *testing.T) {
	const page = `<p>Back soon. <a href="/status">Status</a>`
	if r := visitPath(t, answer(200, page, htmlType), KindGivenSitemap, "/sitemap.xml"); !r.Partial {
		t.Errorf("got %+v", r)
	}
	if r := visitPath(t, answer(200, page, htmlType), KindSitemap, "/sitemap.xml"); r.Outcome != Failed || r.Sitemap {
		t.Errorf("declared: got %+v", r)
	}
	if r := visitPath(t, answer(200, "<div id=app>", htmlType), KindGivenSitemap, "/map"); r.Outcome != Failed {
		t.Errorf("an empty shell: got %+v", r)
	}
}

func TestASitemapRepeatsNoSecret(t *testing.T) {
	const token = "a-long-token"
	server := httptest.NewServer(answer(200, "<urlset><url><loc>/a</loc><by>"+token+"</by></url><url><loc>ftp://"+token+"</loc></url></urlset>"))
	defer server.Close()
	opts := DefaultOptions()
	opts.Fetch.BearerToken = token
	v, err := New(opts, []string{server.URL + "/"})
	if err != nil {
		t.Fatal(err)
	}
	defer v.Close()
	result, err := v.Visit(t.Context(), Job{URL: server.URL + "/map", Kind: KindSitemap})
	if err != nil || len(result.Entries) != 1 || strings.Contains(fmt.Sprint(result), token) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestRobotsFileInUTF16(t *testing.T) {
	if r := visitPath(t, answer(200, "\xff\xfe#\x00\n\x00"), KindRobots, "/robots.txt"); r.Robots != "#\n" {
		t.Errorf("got %+v", r)
	}
}

func TestIgnoredRobotsFileMayFail(t *testing.T) {
	server := httptest.NewServer(answer(500, ""))
	defer server.Close()
	opts := DefaultOptions()
	opts.Robots.Ignore = true
	v, err := New(opts, []string{server.URL + "/"})
	if err != nil {
		t.Fatal(err)
	}
	defer v.Close()
	if result, err := v.Visit(t.Context(), Job{URL: server.URL + "/robots.txt", Kind: KindRobots}); err != nil || result.Outcome != Gone {
		t.Errorf("got %+v, %v", result, err)
	}
}
