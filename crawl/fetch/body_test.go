package fetch

import (
	"bytes"
	"io"
	"net/http"
	"runtime"
	"testing"
	"testing/iotest"
	"time"

	"github.com/klauspost/compress/gzip"
	"pgregory.net/rapid"
)

func TestReadAllKeepsEveryByteUpToTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := bytes.Repeat([]byte("abcdefg"), rapid.IntRange(0, 2000).Draw(t, "size"))
		limit := int64(len(body) + rapid.IntRange(-1, 1).Draw(t, "slack"))
		got, err := readAll(iotest.DataErrReader(bytes.NewReader(body)), rapid.Int64Range(-1, 20_000).Draw(t, "expected"), limit)
		if fits := int64(len(body)) <= limit; fits != (err == nil) || fits && !bytes.Equal(got, body) {
			t.Fatalf("got %d of %d bytes, %v", len(got), len(body), err)
		}
	})
}

func TestARefusedBodyCostsLittleMoreThanTheLimit(t *testing.T) {
	plain := make([]byte, 1<<20)
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = z.Write(plain)
	_ = z.Close()
	for encoding, chunk := range map[string][]byte{"identity": plain, "gzip": packed.Bytes()} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", encoding)
			for {
				if _, err := w.Write(chunk); err != nil {
					return
				}
			}
		})
		opts := DefaultOptions()
		c := newClient(t, opts, server.URL)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := c.Get(t.Context(), server.URL+"/", nil)
		runtime.ReadMemStats(&after)
		wantError(t, err, "max_body_size", false)
		if spent := int64(after.TotalAlloc - before.TotalAlloc); spent > opts.MaxBodySize*5/4 {
			t.Errorf("%s: allocated %d bytes", encoding, spent)
		}
	}
}

func TestStalledBody(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/error" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, "start")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	opts := DefaultOptions()
	opts.ReadTimeout = 20 * time.Millisecond
	c := newClient(t, opts, server.URL)
	_, err := c.Get(t.Context(), server.URL+"/", nil)
	wantError(t, err, "read_timeout", true)
	if resp := get(t, c, server.URL+"/error"); resp.Status != http.StatusServiceUnavailable {
		t.Errorf("got status %d", resp.Status)
	}
}
