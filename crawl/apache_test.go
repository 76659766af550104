package crawl

import (
	"bufio"
	"cmp"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rendex/rendex/crawl/fetch"
)

const apachePassword = "right-horse-battery"

const krb5Conf = `[libdefaults]
 default_realm = CRAWL.TEST
 dns_lookup_kdc = false
 dns_lookup_realm = false
 dns_canonicalize_hostname = false
 rdns = false
 udp_preference_limit = 1
[realms]
 CRAWL.TEST = {
  kdc = $KDC
 }
[domain_realm]
 localhost = CRAWL.TEST
`

const kdcConf = `[kdcdefaults]
 kdc_listen = $KDC
 kdc_tcp_listen = $KDC
[realms]
 CRAWL.TEST = {
  database_name = $DIR/principal
  key_stash_file = $DIR/stash
 }
[logging]
 kdc = FILE:$DIR/kdc.log
`

// httpdConf's User and Group apply only when the tests run as root.
const httpdConf = `ServerRoot $DIR
ServerName localhost
Listen $HTTP
PidFile httpd.pid
DefaultRuntimeDir $DIR
ErrorLog error.log
DocumentRoot www
User www-data
Group www-data
KeepAlive On
MaxKeepAliveRequests 5
LoadModule mpm_event_module $MODULES/mod_mpm_event.so
LoadModule authn_core_module $MODULES/mod_authn_core.so
LoadModule authn_file_module $MODULES/mod_authn_file.so
LoadModule authz_core_module $MODULES/mod_authz_core.so
LoadModule authz_user_module $MODULES/mod_authz_user.so
LoadModule auth_digest_module $MODULES/mod_auth_digest.so
LoadModule auth_gssapi_module $MODULES/mod_auth_gssapi.so
StartServers 1
<LocationMatch ^/(digest|ntlm|kerberos)/>
 AuthName private
 Require valid-user
</LocationMatch>
<Location /digest/>
 AuthType Digest
 AuthUserFile digest.users
</Location>
<Location /ntlm/>
 AuthType GSSAPI
 GssapiAllowedMech ntlmssp
 GssapiConnectionBound On
</Location>
<Location /kerberos/>
 AuthType GSSAPI
 GssapiAllowedMech krb5
 GssapiCredStore keytab:$DIR/http.keytab
</Location>
`

// scriptedPage shows the text of a file that only its script asks for.
const scriptedPage = `<!doctype html><title>%[1]s</title><a href="a.html">a</a> <a href="b.html">b</a> <a href="c.html">c</a><p></p>
<script>fetch("%[1]s.txt").then(r => r.text()).then(text => document.querySelector("p").textContent = text)</script>`

// scriptedSite returns the files of four pages, of which a.html is the first.
func scriptedSite() map[string]string {
	files := map[string]string{}
	for name := range strings.FieldsSeq("a b c d") {
		files[name+".html"], files[name+".txt"] = fmt.Sprintf(scriptedPage, name), "loaded by "+name
	}
	files["c.html"] += `<a href="d.html">d</a>`
	return files
}

func expectScriptedSite(t *testing.T, source Source) {
	t.Helper()
	db := newDB(t)
	source.Browser.Tabs = 2
	crawl(t, db, source)
	expectTitles(t, db, "a b c d")
	for _, document := range stored(db) {
		if !strings.Contains(document.Text, "loaded by "+document.Title) {
			t.Errorf("%s has the text %q", document.URL, document.Text)
		}
	}
}

// apache is a private web server and KDC, with a copy of scriptedSite for each kind of authentication.
type apache struct {
	dir, url string
	env      []string
}

func startApache(t *testing.T) *apache {
	if runtime.GOOS != "linux" {
		t.Fatal("this test needs Debian's Apache and MIT Kerberos: run it on Linux, or leave it out with -skip TestApache")
	}
	// Apache's user could not enter t.TempDir.
	dir := must(os.MkdirTemp("", "rendex-apache")) //nolint:usetesting // See above.
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	kdc, web := freeAddress(), freeAddress()
	a := &apache{dir: dir, url: strings.Replace("http://"+web, "127.0.0.1", "localhost", 1), env: []string{
		"KRB5_CONFIG=" + dir + "/krb5.conf", "KRB5_KDC_PROFILE=" + dir + "/kdc.conf",
		"NTLM_USER_FILE=" + dir + "/ntlm.users", "KRB5RCACHETYPE=none",
	}}

	fill := strings.NewReplacer("$DIR", dir, "$KDC", kdc, "$HTTP", web, "$MODULES", "/usr/lib/apache2/modules")
	files := map[string]string{
		"krb5.conf":    fill.Replace(krb5Conf),
		"kdc.conf":     fill.Replace(kdcConf),
		"httpd.conf":   fill.Replace(httpdConf),
		"ntlm.users":   "TEST:alice:" + apachePassword + "\n",
		"digest.users": fmt.Sprintf("alice:private:%x\n", md5.Sum([]byte("alice:private:"+apachePassword))),
	}
	for name, content := range scriptedSite() {
		for _, method := range []string{"digest", "ntlm", "kerberos"} {
			files[filepath.Join("www", method, name)] = content
		}
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}

	a.run(t, "kdb5_util", "create", "-s", "-P", "master", "-r", "CRAWL.TEST")
	for _, query := range []string{
		"addprinc +requires_preauth -pw " + apachePassword + " alice",
		"ktadd -norandkey -k alice.keytab alice",
		"addprinc -randkey HTTP/localhost",
		"ktadd -k http.keytab HTTP/localhost",
	} {
		a.run(t, "kadmin.local", "-q", query)
	}
	a.run(t, "chmod", "-R", "a+rX", ".")
	a.serve(t, kdc, "krb5kdc", "-n")
	a.serve(t, web, "apache2", "-f", dir+"/httpd.conf", "-DFOREGROUND")
	return a
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

func (a *apache) command(t *testing.T, name string, args ...string) *exec.Cmd {
	path, err := exec.LookPath(name)
	if err != nil {
		if path, err = exec.LookPath("/usr/sbin/" + name); err != nil {
			t.Fatalf("%s is missing: run make test, which installs it", name)
		}
	}
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = a.dir, append(os.Environ(), a.env...)
	return cmd
}

func (a *apache) run(t *testing.T, name string, args ...string) {
	if output, err := a.command(t, name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

// serve starts a server, and waits until it listens on address.
func (a *apache) serve(t *testing.T, address, name string, args ...string) {
	cmd := a.command(t, name, args...)
	output := must(os.Create(filepath.Join(a.dir, name+".out")))
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return
		}
	}
	t.Fatalf("%s does not listen on %s:\n%s%s", name, address, a.log(name+".out"), a.log("error.log"))
}

func (a *apache) log(name string) string {
	content, _ := os.ReadFile(filepath.Join(a.dir, name))
	return string(content)
}

// fetchInParallel gets url 16 times at once, over more requests than a connection lasts.
func fetchInParallel(t *testing.T, opts fetch.Options, url string) {
	client := must(fetch.New(opts, []string{url}))
	defer client.Close()
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			for range 10 {
				if resp, err := client.Get(t.Context(), url, nil); err != nil || resp.Status != http.StatusOK {
					t.Errorf("got %+v, %v", resp, err)
					return
				}
			}
		})
	}
	all.Wait()
}

func TestApache(t *testing.T) {
	a := startApache(t)
	// The machine's own krb5.conf may name a real KDC.
	t.Setenv("KRB5_CONFIG", os.DevNull)

	for _, c := range []struct{ method, username, log, failure string }{
		{"digest", "alice", "error.log", "password mismatch"},
		{"ntlm", `TEST\alice`, "error.log", "gss_accept_sec_context() failed"},
		{"kerberos", "alice", "kdc.log", "PREAUTH_FAILED"},
	} {
		folder := a.url + "/" + c.method + "/"
		source := quick(folder+"a.html", folder+"b.html", folder+"c.html")
		source.Fetch.Username, source.Fetch.Password = c.username, apachePassword
		if c.method == "kerberos" {
			source.Fetch.KerberosConfigFile = filepath.Join(a.dir, "krb5.conf")
		}
		t.Run(c.method, func(t *testing.T) {
			before := strings.Count(a.log(c.log), c.failure)
			failures := func() int { return strings.Count(a.log(c.log), c.failure) - before }
			expectScriptedSite(t, source)
			if fetchInParallel(t, source.Fetch, folder+"a.txt"); failures() != 0 {
				t.Fatalf("the right password failed:\n%s", a.log(c.log))
			}

			wrong, db := source, newDB(t)
			wrong.Fetch.Password = "wrong-horse"
			if _, err := Run(t.Context(), db, wrong, nil); !errors.Is(err, fetch.ErrCredentialsRefused) || strings.Contains(err.Error(), "wrong-horse") {
				t.Errorf("a wrong password gave %v", err)
			}
			if expectTitles(t, db, ""); failures() != 1 {
				t.Errorf("a wrong password made %d failed attempts:\n%s", failures(), a.log(c.log))
			}
		})
	}

	t.Run("keytab", func(t *testing.T) {
		t.Setenv("KRB5_CONFIG", filepath.Join(a.dir, "krb5.conf"))
		source := quick(strings.Replace(a.url, "localhost", "127.0.0.1", 1) + "/kerberos/a.html")
		source.Fetch.Username, source.Fetch.KerberosService = "alice@crawl.test", "HTTP/localhost"
		source.Fetch.KerberosKeytabFile = filepath.Join(a.dir, "alice.keytab")
		expectScriptedSite(t, source)
	})
}

// The start URL names a server that has no pages, so whatever is read has passed through the proxy.
func TestCrawlThroughAProxy(t *testing.T) {
	files := routes{}
	for name, content := range scriptedSite() {
		files["/"+name] = respond("text/html", content)
	}
	server := newSite(t, files).Listener.Addr().String()
	port := newSite(t, nil).Listener.Addr().(*net.TCPAddr).Port
	host := fmt.Sprint("site.localhost:", port)
	through := func(proxy string) Source {
		source := quick("http://" + host + "/a.html")
		source.Fetch.Proxy = proxy
		return source
	}

	t.Run("http", func(t *testing.T) {
		forward := &httputil.ReverseProxy{
			Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Host = server },
			Transport: &http.Transport{DisableKeepAlives: true},
		}
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Proxy-Authorization") != "Basic Ym9iOnNlY3JldA==" || r.URL.Host != host {
				w.WriteHeader(http.StatusProxyAuthRequired)
				return
			}
			forward.ServeHTTP(w, r)
		}))
		defer proxy.Close()
		expectScriptedSite(t, through("http://bob:secret@"+proxy.Listener.Addr().String()))
	})
	t.Run("socks", func(t *testing.T) {
		proxy := startSOCKS(t, port, server)
		expectScriptedSite(t, through("socks5h://bob:secret@"+proxy))
		if _, err := Run(t.Context(), newDB(t), through("socks5://bob:wrong@"+proxy), nil); !strings.Contains(fmt.Sprint(err), "the proxy wants") {
			t.Errorf("a wrong password gave %v", err)
		}
	})
}

// startSOCKS starts a SOCKS5 proxy that wants bob's password, and takes connections for a port of site.localhost to server.
func startSOCKS(t *testing.T, port int, server string) (address string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	var running sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	relay := func(near net.Conn) {
		defer near.Close()
		reader := bufio.NewReader(near)
		for _, step := range [][2]string{
			{"\x05\x02\x00\x02", "\x05\x02"},
			{"\x01\x03bob\x06secret", "\x01\x00"},
			{"\x05\x01\x00\x03\x0esite.localhost" + string([]byte{byte(port >> 8), byte(port)}), "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"},
		} {
			_, _ = reader.Peek(1)
			if said, _ := reader.Peek(reader.Buffered()); string(said) != step[0] {
				_, _ = io.WriteString(near, "\x01\x01")
				return
			}
			_, _ = reader.Discard(len(step[0]))
			_, _ = io.WriteString(near, step[1])
		}
		far, err := net.Dial("tcp", server)
		if err != nil {
			return
		}
		running.Go(func() { _, _ = io.Copy(near, far) })
		_, _ = io.Copy(far, near)
		far.Close()
	}
	running.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { relay(near) })
		}
	})
	return listener.Addr().String()
}
