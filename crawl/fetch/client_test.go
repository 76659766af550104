package fetch

import (
	"crypto/tls"
	"encoding/pem"
	"errors"
	"flag"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = os.Setenv("KRB5_CONFIG", os.DevNull) // The machine's own may name a real KDC.
	goleak.VerifyTestMain(m)
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// serveTLS starts an HTTP/2 server, and returns options that trust it.
func serveTLS(t *testing.T, handler http.HandlerFunc) (*httptest.Server, Options) {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2 = true
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)

	// The file is as a Windows editor would save it.
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	opts := DefaultOptions()
	opts.CAFile = writeFile(t, "\ufeff"+strings.ReplaceAll(certificate, "\n", "\r\n"))
	return server, opts
}

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func newClient(t *testing.T, opts Options, start string, with ...Dependency) *Client {
	t.Helper()
	c, err := New(opts, []string{start}, with...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func wantError(t *testing.T, err error, text string, transient bool) {
	t.Helper()
	failure, ok := errors.AsType[*Error](err)
	if !ok || !strings.Contains(failure.Reason, text) || failure.Transient != transient || strings.ContainsAny(failure.Reason, "\n\x1b") {
		t.Errorf("got %#v; want one line with %q, transient %v", err, text, transient)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for _, c := range []struct {
		want  string
		spoil func(*Options)
	}{
		{"user_agent", func(o *Options) { o.UserAgent = "a\r\nb" }},
		{"connect_timeout", func(o *Options) { o.ConnectTimeout = 0 }},
		{"request_timeout", func(o *Options) { o.Timeout = 30 }},
		{"max_body_size", func(o *Options) { o.MaxBodySize = -1 }},
		{"requests_per_host", func(o *Options) { o.RequestsPerHost = 0 }},
		{"allow_private", func(o *Options) { o.AllowPrivate = []string{"http://a.test"} }},
		{"allow_private", func(o *Options) { o.AllowPrivate = []string{"10.0.0.0/33"} }},
		{"resolve", func(o *Options) { o.Resolve = map[string]string{"a.test": "b.test"} }},
		{"resolve", func(o *Options) { o.Resolve = map[string]string{"a.test:80": "10.0.0.1"} }},
		{"proxy", func(o *Options) { o.Proxy = "ftp://u:" + password + "@a.test" }},
		{"proxy", func(o *Options) { o.Proxy = "http://u:" + password + "%@a.test" }},
		{"proxy", func(o *Options) { o.Proxy = "http://u:1/" + password + "@a.test" }},
		{"headers", func(o *Options) { o.Headers = map[string]string{"X-Key: " + password: ""} }},
		{"headers", func(o *Options) { o.Headers = map[string]string{"X-Key": password + "\r\nX: y"} }},
		{"headers", func(o *Options) { o.Headers = map[string]string{"X-Key": password, "x-key": password} }},
		{"headers", func(o *Options) { o.Headers = map[string]string{"host": password} }},
		{"headers", func(o *Options) { o.Headers = map[string]string{"TE": password} }},
		{"bearer_token", func(o *Options) { o.BearerToken = password + "\nx" }},
		{"bearer_token", func(o *Options) { o.BearerToken, o.Headers = password, map[string]string{"authorization": "x"} }},
		{"basic_at_once", func(o *Options) { o.BasicAtOnce = true }},
		{"username", func(o *Options) { o.Username = "a\nb" }},
		{"credential_origins", func(o *Options) { o.CredentialOrigins = []string{"https://*.a.test"} }},
		{"credential_origins", func(o *Options) { o.CredentialOrigins = []string{"https://a.test/only/"} }},
		{"kerberos_config_file", func(o *Options) { o.Username, o.KerberosConfigFile = "a", t.TempDir() }},
		{"kerberos_keytab_file", func(o *Options) { o.Username, o.KerberosKeytabFile = "a", writeFile(t, password) }},
		{"ca_file", func(o *Options) { o.CAFile = filepath.Join(t.TempDir(), "missing") }},
		{"ca_file", func(o *Options) { o.CAFile = writeFile(t, "no certificate") }},
	} {
		opts := DefaultOptions()
		c.spoil(&opts)
		if _, err := New(opts, nil); err == nil || !strings.HasPrefix(err.Error(), c.want) || strings.Contains(err.Error(), password) {
			t.Errorf("got %v; want an error about %s", err, c.want)
		}
	}
}

func TestNetworkErrorsSayWhatToDo(t *testing.T) {
	plain := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/stall":
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		case "/short":
			w.Header().Set("Content-Length", "10")
		case "/nonsense":
			conn, _, _ := w.(http.Hijacker).Hijack()
			_, _ = io.WriteString(conn, "\x1b[2J hello\r\n\r\n")
			_ = conn.Close()
		}
	})
	secure, _ := serveTLS(t, http.NotFound)
	closed := serve(t, http.NotFound)
	closed.Close()

	for _, c := range []struct {
		url, want string
		transient bool
	}{
		{"http://missing.test/", "no such host missing.test", false},
		{closed.URL + "/", "refused", true},
		{plain.URL + "/stall", "timed out", true},
		{plain.URL + "/short", "closed the connection", true},
		{plain.URL + "/nonsense", "malformed", true},
		{strings.Replace(plain.URL, "http", "https", 1) + "/", "use http://", false},
		{secure.URL + "/", "ca_file", false},
		{strings.Replace(secure.URL, "127.0.0.1", "wrong.test", 1) + "/", "another name", false},
	} {
		opts := DefaultOptions()
		opts.Resolve = map[string]string{"wrong.test": "127.0.0.1"}
		if c.want == "timed out" {
			opts.Timeout = 50 * time.Millisecond
		}
		_, err := newClient(t, opts, c.url, WithResolver(&fakeNetwork{})).Get(t.Context(), c.url, nil)
		wantError(t, err, c.want, c.transient)
	}
}
