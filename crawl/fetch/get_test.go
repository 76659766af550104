package fetch

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

func get(t *testing.T, c *Client, url string) *Response {
	t.Helper()
	resp, err := c.Get(t.Context(), url, nil)
	if err != nil {
		t.Fatal(err)
	}
	return resp
}

func TestSizeLimitAppliesToTheDecodedBody(t *testing.T) {
	const limit = 10_000
	for encoding, compress := range map[string]func(io.Writer) io.WriteCloser{
		"GZIP":           func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"utf-8, deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
		"deflate":        func(w io.Writer) io.WriteCloser { z, _ := flate.NewWriter(w, flate.DefaultCompression); return z },
		"br":             func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) },
		"zstd":           func(w io.Writer) io.WriteCloser { z, _ := zstd.NewWriter(w); return z },
	} {
		text := strings.Repeat("a", limit)
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", encoding)
			z := compress(w)
			_, _ = io.WriteString(z, text+r.URL.RawQuery)
			_ = z.Close()
		})
		opts := DefaultOptions()
		opts.MaxBodySize = limit
		c := newClient(t, opts, server.URL)

		if resp := get(t, c, server.URL+"/"); string(resp.Body) != text || resp.Header.Get("Content-Encoding") != "" {
			t.Errorf("%s: %d bytes, header %v", encoding, len(resp.Body), resp.Header)
		}
		_, err := c.Get(t.Context(), server.URL+"/?a", nil)
		wantError(t, err, "max_body_size", false)
	}
}

func TestEndlessBody(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "Video/MP4; broken")
		for chunk := make([]byte, 4096); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	})
	opts := DefaultOptions()
	opts.MaxBodySize = 1 << 20
	c := newClient(t, opts, server.URL)

	resp, err := c.Get(t.Context(), server.URL+"/", func(r *Response) bool { return r.MediaType() != "video/mp4" })
	if err != nil || resp.Body != nil {
		t.Errorf("unwanted: got %v, %v", resp, err)
	}
	_, err = c.Get(t.Context(), server.URL+"/", nil)
	wantError(t, err, "max_body_size", false)
}

func TestTargetIsSentAsABrowserSpellsIt(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) })
	c := newClient(t, DefaultOptions(), server.URL)
	for _, target := range []string{"/", "/a?", "/a|b%2Fc", "//a", "/%c3%a9?q=100%&r=|"} {
		if got := string(get(t, c, server.URL+target+"#/route").Body); got != target {
			t.Errorf("asked for %q, want %q", got, target)
		}
	}
	if req, err := c.newRequest(t.Context(), server.URL+"/100%"); err != nil || req.URL.RequestURI() != "/100%" {
		t.Errorf("a stray percent sign gives %v, %v", req, err)
	}
}

type lastCookie struct{ header string }

func (j *lastCookie) CookieHeader(*url.URL) string           { return j.header }
func (j *lastCookie) Receive(_ *url.URL, header http.Header) { j.header = header.Get("Set-Cookie") }

func TestRedirectIsReturnedAndItsCookieKept(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "id=1")
		w.Header().Set("Location", "/100%")
		w.WriteHeader(http.StatusFound)
		_, _ = io.WriteString(w, r.Header.Get("Cookie"))
	})
	c := newClient(t, DefaultOptions(), server.URL, WithJar(new(lastCookie)))
	for _, want := range []string{"", "id=1"} {
		if resp := get(t, c, server.URL+"/"); resp.Status != http.StatusFound || string(resp.Body) != want {
			t.Errorf("status %d with cookie %q, want %q", resp.Status, resp.Body, want)
		}
	}
}
