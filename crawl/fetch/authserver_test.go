package fetch

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
)

const password = "pässw0rd &x"

func alice(opts Options) Options {
	opts.Username, opts.Password = "alice", password
	return opts
}

// mallory is refused by every method.
func mallory(opts Options) Options {
	opts.Username, opts.Password = "mallory", "wrong "+password
	return opts
}

// door is a handler that wants alice's credentials by one scheme, and echoes the body of a request that has them. Paths
// under /public need none, and no credentials open those under /forbidden.
type door struct {
	// scheme is Basic, Digest, NTLM, Negotiate (with NTLM inside) or Bearer.
	scheme string
	// forgetful ends an NTLM login with its request.
	forgetful bool

	mu sync.Mutex
	// changed refuses alice too.
	changed bool
	// nonce is the present Digest nonce, and counts are the uses of all.
	nonce  int
	counts map[string]bool
	// greeted and admitted hold NTLM's state by connection.
	greeted, admitted map[string]bool
	tally
}

type tally struct{ requests, failures, streak, longestStreak int }

func newDoor(scheme string) *door {
	return &door{scheme: scheme, counts: map[string]bool{}, greeted: map[string]bool{}, admitted: map[string]bool{}}
}

func (d *door) with(change func()) tally {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	return d.tally
}

func (d *door) seen() tally { return d.with(func() {}) }

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	d.mu.Lock()
	d.requests++
	admit := strings.HasPrefix(r.URL.Path, "/public") || d.admit(w.Header(), r)
	d.mu.Unlock()
	if !admit {
		http.Error(w, "who are you?", http.StatusUnauthorized)
		return
	}
	_, _ = w.Write(body)
}

func (d *door) admit(reply http.Header, r *http.Request) bool {
	challenge, tried, right := d.check(reply, r)
	ok := right && !strings.HasPrefix(r.URL.Path, "/forbidden") && (!tried || !d.changed)
	switch {
	case tried && ok:
		d.streak = 0
	case tried:
		d.failures, d.streak = d.failures+1, d.streak+1
		d.longestStreak = max(d.longestStreak, d.streak)
	}
	if !ok {
		reply.Add("WWW-Authenticate", challenge)
	}
	d.admitted[r.RemoteAddr] = ok && !d.forgetful
	return ok
}

// check returns the challenge for r, whether r holds a password, and whether it comes from alice.
func (d *door) check(reply http.Header, r *http.Request) (challenge string, tried, right bool) {
	token, tried := strings.CutPrefix(r.Header.Get("Authorization"), d.scheme+" ")
	switch d.scheme {
	case "Basic":
		user, given, _ := r.BasicAuth()
		return `Basic realm="private"`, tried, user == "alice" && given == password
	case "Bearer":
		return "Bearer", tried, token == "t0ken"
	case "Digest":
		challenge = fmt.Sprintf(`Digest realm="private", qop="auth-int, auth", algorithm=SHA-256, nonce="%d"`, d.nonce)
		if !tried {
			return challenge, false, false
		}
		p := parseOffers(http.Header{"Www-Authenticate": r.Header["Authorization"]})[0].params
		if p["nonce"] != fmt.Sprint(d.nonce) {
			return challenge + ", stale=TRUE", false, false
		}
		hash := func(parts ...string) string {
			return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, ":"))))
		}
		want := hash(hash("alice", "private", password), p["nonce"], p["nc"], p["cnonce"], "auth", hash(r.Method, r.RequestURI))
		replayed := d.counts[p["nonce"]+p["nc"]]
		d.counts[p["nonce"]+p["nc"]] = true
		return challenge, true, p["response"] == want && !replayed
	}

	message, _ := base64.StdEncoding.DecodeString(token)
	greeted := d.greeted[r.RemoteAddr]
	d.greeted[r.RemoteAddr] = false
	switch {
	case r.ProtoMajor != 1 || !tried:
		return d.scheme, false, r.ProtoMajor == 1 && d.admitted[r.RemoteAddr]
	case message[8] == 1:
		d.greeted[r.RemoteAddr] = !d.admitted[r.RemoteAddr] // as in Apache
		puzzle := make([]byte, 48)
		copy(puzzle, "NTLMSSP\x00\x02")
		binary.LittleEndian.PutUint32(puzzle[20:], 1) // Unicode
		return d.scheme + " " + base64.StdEncoding.EncodeToString(puzzle), false, false
	}
	reply.Set("Persistent-Auth", fmt.Sprint(!d.forgetful))
	// The arithmetic of NTLM is checked by the test against Apache.
	return d.scheme, greeted, greeted && bytes.Contains(message, []byte("a\x00l\x00i\x00c\x00e\x00"))
}

// eachMethod runs a test for every way to authenticate, against a server that speaks HTTP/2.
func eachMethod(t *testing.T, test func(t *testing.T, d *door, url string, right, wrong Options)) {
	for _, name := range []string{"Basic", "Basic at once", "Digest", "NTLM", "Negotiate", "Bearer"} {
		t.Run(name, func(t *testing.T) {
			scheme, atOnce := strings.CutSuffix(name, " at once")
			d := newDoor(scheme)
			server, opts := serveTLS(t, d.ServeHTTP)
			opts.BasicAtOnce = atOnce
			right, wrong := alice(opts), mallory(opts)
			if scheme == "Bearer" {
				right.BearerToken, wrong.BearerToken = "Bearer t0ken\r\n", "expired"
			}
			test(t, d, server.URL, right, wrong)
		})
	}
}

// inParallel runs do 16 times at once.
func inParallel(do func(i int)) {
	var all sync.WaitGroup
	for i := range 16 {
		all.Go(func() { do(i) })
	}
	all.Wait()
}

func wantStatus(t *testing.T, c *Client, url string, want int) {
	t.Helper()
	if resp, err := c.Get(t.Context(), url, nil); err != nil || resp.Status != want {
		t.Errorf("%s: got %+v, %v; want status %d", url, resp, err, want)
	}
}

// post sends body as a page does, with no length and no way to read it again.
func post(t *testing.T, c *Client, url, body string) (status int, echo string, err error) {
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, io.MultiReader(strings.NewReader(body)))
	resp, err := c.Transport().RoundTrip(req)
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = resp.Body.Close() }()
	answer, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(answer), err
}
