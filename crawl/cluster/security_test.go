package cluster

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nkeys"

	"github.com/rendex/rendex/loginseq"
)

func TestNATSSeesNothingOfACrawl(t *testing.T) {
	t.Parallel()
	s, p := newServer(t, ""), newPortal(t, 1000, false)
	var mu sync.Mutex
	var seen []byte
	listener := s.connect(time.Second).conn
	must(listener.Subscribe(">", func(msg *nats.Msg) {
		mu.Lock()
		defer mu.Unlock()
		seen = fmt.Appendln(seen, msg.Subject, msg.Header, string(msg.Data))
	}))
	must(0, listener.Flush())
	startWorker(t, s.connect(time.Second))
	source := p.source(s.connect(time.Second))
	source.Fetch.Headers = map[string]string{"X-Api-Key": "the header's value"}
	source.Fetch.SecretParameters = map[string]string{"key=${KEY}": "key=the-parameters-value"}
	p.expectAll(t, crawlNow(t, source), 1, 1)

	mu.Lock()
	defer mu.Unlock()
	if bytes.Count(seen, []byte("."+askReport)) < privatePages {
		t.Fatal("the crawl was not overheard")
	}
	must(0, filepath.WalkDir(s.store(), func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path) // a folder has none
		seen = append(seen, content...)
		return nil
	}))
	secrets := []string{testKey, password, "the header's value", "the-parameters-value", "Confidential", p.URL}
	for session := range p.views {
		secrets = append(secrets, session)
	}
	for _, secret := range secrets {
		if loginseq.NewRedactor(secret).Holds(string(seen)) {
			t.Errorf("%q can be read", secret)
		}
	}
}

func TestSealedMessageCannotBeChangedOrMoved(t *testing.T) {
	t.Parallel()
	own, other := must(newSealer(testKey, testVersion)), must(newSealer(testKey+"!", testVersion))
	sealed := own.seal("here", []byte("text"))
	if string(must(own.open("here", sealed))) != "text" {
		t.Error("it does not open")
	}
	_, moved := own.open("there", sealed)
	_, foreign := other.open("here", sealed)
	refusals := []error{moved, foreign}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i]++
		_, err := own.open("here", changed)
		_, cut := own.open("here", sealed[:i])
		refusals = append(refusals, err, cut)
	}
	for i, err := range refusals {
		if !errors.Is(err, errNotSealed) {
			t.Errorf("case %d gave %v", i, err)
		}
	}
}

func TestKeysThatAreEasyToGuessAreRefused(t *testing.T) {
	for _, key := range []string{
		"", "correct horse battery staple", "$(openssl rand -hex 32)", strings.Repeat(" ", 40) + "key", strings.Repeat("0", 64),
		strings.Repeat("changeme", 8), strings.Repeat("0123456789abcdef", 4), "abcdefghijklmnopqrstuvwxyz0123456789",
	} {
		if _, err := newSealer(key, testVersion); !errors.Is(err, ErrKey) {
			t.Errorf("%q gave %v", key, err)
		}
	}
	for seed := range 20_000 {
		// Of random keys, the shortest in the smallest alphabet come closest to the limit.
		if key := hashOf(fmt.Append(nil, seed))[:shortestKey]; variety(key) < leastVariety {
			t.Errorf("%s would be refused", key)
		}
	}
}

func TestOtherKeysAndVersionsAreRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ key, version, want string }{
		"key":     {testKey + "!", testVersion, "has another RENDEX_KEY"},
		"version": {testKey, "v2", "run the same version everywhere"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, site := newServer(t, ""), newSite(t, routes{"/": page(linksTo(20)), "/p/": page("")})
			stranger := startWorker(t, s.connectAs(Options{URL: s.url}, c.key, c.version, time.Second))
			if err := crawlNow(t, plain(site.URL).Via(s.connect(quickBeat))).err; !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %v", err)
			}
			if stranger.await(t, c.want); len(site.times("/")) > 0 {
				t.Error("the site was visited")
			}
			// It is not in the way of a worker that can be used.
			startWorker(t, s.connect(time.Second))
			crawlNow(t, plain(site.URL).Via(s.connect(time.Second))).expect(t, 21, 0)
		})
	}
}

func writeFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(0, os.WriteFile(path, content, 0o600))
	return path
}

func crawlThrough(t *testing.T, s *server, opts Options) {
	startWorker(t, s.connectAs(opts, testKey, testVersion, time.Second))
	site := newSite(t, routes{"/": page("")})
	crawlNow(t, plain(site.URL).Via(s.connectAs(opts, testKey, testVersion, time.Second))).expect(t, 1, 0)
}

func expectRefusal(t *testing.T, opts Options, key, want string) {
	t.Helper()
	c, err := connect(t.Context(), opts, key, testVersion, time.Second)
	if err == nil {
		c.Close()
	}
	if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "hush") {
		t.Errorf("%+v gave %q, want %q and no secret", opts, text, want)
	}
}

// TestTLSAndPassword also allows only the subjects that the manual lists.
func TestTLSAndPassword(t *testing.T) {
	t.Parallel()
	public, private, _ := ed25519.GenerateKey(nil)
	own := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}, Subject: pkix.Name{CommonName: "both ends"}}
	cert := writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, own, own, public, private))}))
	key := writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))}))
	s := newServer(t, fmt.Sprintf(`tls {cert_file: %q, key_file: %q, ca_file: %[1]q, verify: true, timeout: 30}
		authorization {timeout: 30, users: [{user: me, password: "hush/now, @:#?&=+;%%", permissions: {
			publish: ["rendex.>", "$JS.API.>", "$JS.ACK.>", "_INBOX.>"], subscribe: ["rendex.>", "_INBOX.>"]}},
			{user: guest, password: hush, permissions: {publish: ["rendex.>"]}}]}`, cert, key))
	opts := Options{URL: "tls://me:hush%2Fnow%2C%20%40%3A%23%3F%26%3D%2B%3B%25@127.0.0.1:" + s.port, CAFile: cert, CertFile: cert, KeyFile: key}
	crawlThrough(t, s, opts)

	wrong := opts
	wrong.URL = strings.Replace(opts.URL, "now", "later", 1)
	expectRefusal(t, wrong, testKey, "give the right user and password")
	wrong.URL = "tls://guest:hush@127.0.0.1:" + s.port
	expectRefusal(t, wrong, testKey, "allow this user")
	expectRefusal(t, Options{URL: opts.URL}, testKey, "set nats_ca_file")
	expectRefusal(t, Options{URL: opts.URL, CAFile: cert + ".missing"}, testKey, "correct the path")
}

func TestCredentialsFile(t *testing.T) {
	t.Parallel()
	operator, system := must(nkeys.CreateOperator()), must(nkeys.CreateAccount())
	account, person := must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	id := func(key nkeys.KeyPair) string { return must(key.PublicKey()) }
	jwt := func(issuer, subject nkeys.KeyPair, claims string) string {
		spell := base64.RawURLEncoding.EncodeToString
		signed := spell([]byte(`{"typ":"JWT","alg":"ed25519-nkey"}`)) + "." +
			spell(fmt.Appendf(nil, `{"iss":%q,"sub":%q,"nats":{"version":2,%s}}`, id(issuer), id(subject), claims))
		return signed + "." + spell(must(issuer.Sign([]byte(signed))))
	}
	const unlimited = `"subs":-1,"data":-1,"payload":-1`
	const limits = `"type":"account","limits":{"conn":-1,"imports":-1,"exports":-1,"wildcards":true,` + unlimited
	s := newServer(t, fmt.Sprintf("authorization {timeout: 30}\noperator: %q\nsystem_account: %q\nresolver: MEMORY\nresolver_preload: {%[2]s: %q, %s: %q}",
		jwt(operator, operator, `"type":"operator"`), id(system), jwt(operator, system, limits+"}"),
		id(account), jwt(operator, account, limits+`,"disk_storage":-1,"streams":-1,"consumer":-1}`)))
	creds := writeFile(t, fmt.Appendf(nil, "-----BEGIN NATS USER JWT-----\n%s\n------END NATS USER JWT------\n\n"+
		"-----BEGIN USER NKEY SEED-----\n%s\n------END USER NKEY SEED------\n", jwt(account, person, `"type":"user",`+unlimited), must(person.Seed())))
	crawlThrough(t, s, Options{URL: s.url, CredentialsFile: creds})
	expectRefusal(t, Options{URL: s.url}, testKey, "nats_credentials_file")
}

func TestNKeyFile(t *testing.T) {
	t.Parallel()
	person := must(nkeys.CreateUser())
	seed, public := string(must(person.Seed())), must(person.PublicKey())
	s := newServer(t, fmt.Sprintf("authorization {timeout: 30, users: [{nkey: %s}]}", public))
	for _, content := range []string{
		"\ufeff" + seed + "\r\n", seed + "\n" + public + "\n", "-----BEGIN USER NKEY SEED-----\n" + seed + "\n------END USER NKEY SEED------\n",
	} {
		s.connectAs(Options{URL: s.url, CredentialsFile: writeFile(t, []byte(content))}, testKey, testVersion, time.Second)
	}
	crawlThrough(t, s, Options{URL: s.url, CredentialsFile: writeFile(t, []byte(seed))})
	for _, content := range []string{"", "hush", public, string(must(must(nkeys.CreateAccount()).Seed()))} {
		expectRefusal(t, Options{URL: s.url, CredentialsFile: writeFile(t, []byte(content))}, testKey, "name a .creds or .nk file")
	}
	expectRefusal(t, Options{URL: s.url, CredentialsFile: "missing"}, testKey, "correct the path")
}

func TestMistakesAreNamedWithoutTheSecret(t *testing.T) {
	t.Parallel()
	s := newServer(t, "jetstream: false")
	expectRefusal(t, Options{URL: s.url}, testKey, "nats-server -js")
	expectRefusal(t, Options{URL: s.url}, "hush", "RENDEX_KEY")
	expectRefusal(t, Options{URL: s.url, CertFile: "cert.pem"}, testKey, "set both or neither")
	expectRefusal(t, Options{URL: "tls://hush@127.0.0.1:" + s.port}, testKey, "turn TLS on")
	s.kill()
	host := "127.0.0.1:" + s.port
	expectRefusal(t, Options{URL: "nats://me:hush@" + host + ", nats://hush@" + host}, testKey, "cannot connect to NATS at "+host)
	for _, url := range []string{
		"me:hush@", "http://me:hush@", "nats://me:hush%@", "nats://hush:1/x@", "nats://hush?@", "nats://hush#x@", "nats://hush,x@", "nats://me:hush x@",
	} {
		expectRefusal(t, Options{URL: url + host}, testKey, "nats must be a URL")
	}
}
