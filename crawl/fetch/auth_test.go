package fetch

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jcmturner/gokrb5/v8/config"
	"pgregory.net/rapid"
)

func TestConcurrentRequestsShareOneLogin(t *testing.T) {
	eachMethod(t, func(t *testing.T, d *door, url string, right, _ Options) {
		c := newClient(t, right, url)
		const each = 20
		inParallel(func(i int) {
			for j := range each {
				wantStatus(t, c, fmt.Sprintf("%s/%d|?%d", url, i, j), http.StatusOK)
			}
		})
		// Each of the 16 may be challenged once and shake hands for that, and there may be 16 connections to sign in.
		if seen := d.seen(); seen.failures > 0 || seen.requests > 16*(each+3) {
			t.Errorf("%d pages took %+v", 16*each, seen)
		}
	})
}

func TestBodySurvivesAChallenge(t *testing.T) {
	eachMethod(t, func(t *testing.T, _ *door, url string, right, _ Options) {
		c := newClient(t, right, url)
		for _, size := range []int{maxReplayBody, 0, 5, maxReplayBody + 2} {
			body := strings.Repeat("x", size)
			if status, echo, err := post(t, c, url+"/", body); status != http.StatusOK || echo != body {
				t.Errorf("%d bytes: status %d, %d bytes back, %v", size, status, len(echo), err)
			}
		}
	})
	server := serve(t, newDoor("Basic").ServeHTTP)
	_, _, err := post(t, newClient(t, alice(DefaultOptions()), server.URL), server.URL, strings.Repeat("x", maxReplayBody+1))
	wantError(t, err, "too large to send again", false)
}

func TestStrongestMethodIsChosen(t *testing.T) {
	for offered, want := range map[string]string{
		`Basic realm="a, Digest b", Digest realm="a", nonce="n"`:                    "Digest ",
		`digest nonce="n", Digest nonce="n", algorithm=SHA-256, Basic`:              "SHA-256",
		`Digest nonce="n", algorithm=unheard-of, Bearer, BASIC Realm = "a"`:         "Basic ",
		`Basic realm="a", Digest realm="a", nonce="n", Negotiate, NTLM, Bearer x=y`: "NTLM ",
	} {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") == "" {
				w.Header().Set("WWW-Authenticate", offered)
				w.WriteHeader(http.StatusUnauthorized)
			}
			_, _ = io.WriteString(w, r.Header.Get("Authorization"))
		})
		if got := get(t, newClient(t, alice(DefaultOptions()), server.URL), server.URL+"/"); !strings.Contains(string(got.Body), want) {
			t.Errorf("%s was answered with %q", offered, got.Body)
		}
	}
}

func TestEachPathMayWantAnotherMethod(t *testing.T) {
	doors := map[string]*door{"/Basic": newDoor("Basic"), "/Digest": newDoor("Digest"), "/NTLM": newDoor("NTLM")}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { doors[r.URL.Path].ServeHTTP(w, r) })
	c := newClient(t, alice(DefaultOptions()), server.URL)
	for scheme := range strings.FieldsSeq("Basic Digest NTLM Basic NTLM Digest Basic") {
		wantStatus(t, c, server.URL+"/"+scheme, http.StatusOK)
	}
}

func TestStaleNonceIsNoRefusal(t *testing.T) {
	d := newDoor("Digest")
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		d.ServeHTTP(w, r)
		d.with(func() { d.nonce += d.requests % 3 % 2 })
	})
	c := newClient(t, alice(DefaultOptions()), server.URL)
	for range 10 {
		wantStatus(t, c, server.URL+"/", http.StatusOK)
	}
}

func TestNTLMOnConnectionsThatDoNotLast(t *testing.T) {
	d := newDoor("NTLM")
	d.forgetful = true
	var closeEvery atomic.Int64
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if n := int(closeEvery.Load()); n > 0 && d.seen().requests%n == 0 {
			w.Header().Set("Connection", "close")
		}
		d.ServeHTTP(w, r)
	})
	c := newClient(t, alice(DefaultOptions()), server.URL)
	for _, n := range []int64{0, 3, 4} {
		closeEvery.Store(n)
		for range 10 {
			wantStatus(t, c, server.URL+"/", http.StatusOK)
		}
		if seen := d.seen(); n == 0 && seen.requests != 21 {
			t.Errorf("ten pages took %d requests", seen.requests)
		}
	}
	closeEvery.Store(1)
	_, err := c.Get(t.Context(), server.URL+"/", nil)
	wantError(t, err, "keep-alive", false)
}

func TestCookiesOfAChallengeAreKept(t *testing.T) {
	d := newDoor("Basic")
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			w.Header().Set("Set-Cookie", "node=2; Path=/")
		} else {
			w.Header().Set("Got", r.Header.Get("Cookie"))
		}
		d.ServeHTTP(w, r)
	})
	resp := roundTrip(t, newClient(t, alice(DefaultOptions()), server.URL), server.URL, http.Header{"Cookie": {"node=1; a=b"}})
	if resp.Header.Get("Got") != "a=b; node=2" || resp.Header.Get("Set-Cookie") != "node=2; Path=/" {
		t.Errorf("got %v", resp.Header)
	}
}

func TestCredentialsGoOnlyToTheirOrigins(t *testing.T) {
	opts := alice(DefaultOptions())
	opts.Headers = map[string]string{"x-key": " k3y\n", "cookie": "a=b"}
	opts.CredentialOrigins = []string{"HTTP://API.test:8080/", "secure.test"}
	var leaks atomic.Int64
	d := newDoor("Basic")
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("X-Key") != "" {
			leaks.Add(1)
		}
		w.Header().Set("Got", r.Header.Get("X-Key")+r.Header.Get("Cookie"))
		d.ServeHTTP(w, r)
	})
	network := &fakeNetwork{server: server.Listener.Addr().String(), answers: map[string]string{}}
	for host := range strings.FieldsSeq("a.test A.test www.a.test a.test.b.test api.test secure.test") {
		network.answers[host] = "127.0.0.1"
	}
	c := network.client(t, opts, "http://a.test/docs/")

	for url, want := range map[string]bool{
		"http://a.test/": true, "http://A.test:80/": true, "http://api.test:8080/": true,
		"http://a.test:81/": false, "http://www.a.test/": false, "http://a.test.b.test/": false,
		"http://api.test/": false, "http://secure.test/": false, "http://secure.test:443/": false,
	} {
		before := leaks.Load()
		resp := roundTrip(t, c, url, http.Header{})
		opened := resp.StatusCode == http.StatusOK && resp.Header.Get("Got") == "k3y"
		if sent := leaks.Load() > before; sent != want || opened != want || c.Trusts(url) != want {
			t.Errorf("%s: sent %v, opened %v, trusted %v; want %v", url, sent, opened, c.Trusts(url), want)
		}
	}
	for url, want := range map[string]bool{
		"https://a.test/": true, "https://api.test:8080": true, "https://secure.test/": true,
		"https://a.test:8443/": false, "https://api.test/": false, "http://a.test@b.test/": false, "a.test": false,
	} {
		if c.Trusts(url) != want {
			t.Errorf("Trusts(%s) is not %v", url, want)
		}
	}
}

func TestPagesOwnAuthorizationIsUntouched(t *testing.T) {
	eachMethod(t, func(t *testing.T, d *door, _ string, right, _ Options) {
		handler := func(w http.ResponseWriter, r *http.Request) {
			w.Header()["Got"] = r.Header["Authorization"]
			d.ServeHTTP(w, r)
		}
		own, other := serve(t, handler), serve(t, handler)
		c := newClient(t, right, own.URL)
		wantStatus(t, c, own.URL+"/", http.StatusOK)
		for _, url := range []string{own.URL, other.URL} {
			before := d.seen().requests
			resp := roundTrip(t, c, url, http.Header{"Authorization": {"Token mine"}})
			if resp.StatusCode != http.StatusUnauthorized || fmt.Sprint(resp.Header["Got"]) != "[Token mine]" || d.seen().requests != before+1 {
				t.Errorf("status %d with %v", resp.StatusCode, resp.Header)
			}
		}
		wantStatus(t, c, own.URL+"/", http.StatusOK)
	})
}

func TestGateInFrontOfALoginForm(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if user, given, _ := r.BasicAuth(); user != "alice" || given != password {
			w.Header().Set("WWW-Authenticate", "Basic")
		}
		w.WriteHeader(http.StatusUnauthorized)
	})
	opts := mallory(DefaultOptions())
	opts.HTTPUsername, opts.HTTPPassword = "alice", password
	c := newClient(t, opts, server.URL)
	for range 5 {
		if resp := get(t, c, server.URL+"/"); resp.Header.Get("WWW-Authenticate") != "" {
			t.Error("the gate was not passed")
		}
	}
}

func TestUnansweredChallengesAreExplained(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", r.URL.Path[1:])
		w.WriteHeader(http.StatusUnauthorized)
	})
	none, nameOnly, gate := DefaultOptions(), DefaultOptions(), alice(DefaultOptions())
	nameOnly.Username, gate.HTTPUsername = "alice", "gate"
	for _, c := range []struct {
		opts                Options
		start, scheme, want string
	}{
		{none, server.URL, "Basic", "--username, and the password in RENDEX_PASSWORD"},
		{nameOnly, server.URL, "NTLM", "RENDEX_PASSWORD"},
		{gate, server.URL, "Basic", "RENDEX_HTTP_PASSWORD"},
		{none, server.URL, "Bearer", "RENDEX_BEARER_TOKEN"},
		{alice(none), "http://localhost/", "Basic", "credential_origins"},
		{alice(none), server.URL, "Hawk", `"hawk" authentication that is not supported`},
		{alice(none), server.URL, "Negotiate", "user@REALM"},
		{alice(none), server.URL, "", ""},
	} {
		client, url := newClient(t, c.opts, c.start), server.URL+"/"+c.scheme
		if got := client.ExplainChallenge(url, get(t, client, url).Header); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.scheme, got, c.want)
		}
	}
}

func TestSystemsDefaultRealmIsOnlyForItsOwnHosts(t *testing.T) {
	conf, err := config.NewFromString("[libdefaults]\ndefault_realm = CORP.TEST\n[domain_realm]\n.mapped.test = CORP.TEST\n")
	if err != nil {
		t.Fatal(err)
	}
	k := &kerberos{config: conf}
	for host, want := range map[string]string{"wiki.corp.test": "CORP.TEST", "a.mapped.test": "CORP.TEST", "notcorp.test": "", "wiki": ""} {
		if got := k.realmFor(host); got != want {
			t.Errorf("%s is in %q, want %q", host, got, want)
		}
	}
}

func TestSecretsAreHidden(t *testing.T) {
	opts := alice(DefaultOptions())
	opts.HTTPPassword, opts.BearerToken, opts.Proxy = "gate-pw", "t0ken", "http://bob:p%40ss@proxy.test"
	opts.Headers = map[string]string{"X-Key": "k3y-k3y", "Cookie": "a=crumb1; b=crumb2", "Dnt": "1"}
	stored, _ := json.Marshal(opts)
	for _, secret := range []string{
		password, url.QueryEscape(password), basicToken("alice", password), basicToken("alice", "gate-pw"), "gate-pw",
		"t0ken", "p@ss", "p%40ss", basicToken("bob", "p@ss"), "k3y-k3y", "crumb2",
	} {
		if got := redact("1 "+secret, opts.Secrets()); got != "1 ***" || strings.Contains(string(stored), secret) {
			t.Errorf("%q becomes %q, and the options %s", secret, got, stored)
		}
	}

	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		_, _ = io.WriteString(conn, r.Header.Get("Authorization")+"\r\n\r\n")
		_ = conn.Close()
	})
	opts.Proxy = ""
	_, err := newClient(t, opts, server.URL).Get(t.Context(), server.URL+"/", nil)
	wantError(t, err, "***", true)
}

func TestChallengesAreReadAsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word, escape := rapid.StringMatching(`[a-z]{1,6}`), strings.NewReplacer(`\`, `\\`, `"`, `\"`)
		var want []offer
		var written []string
		for range rapid.IntRange(1, 4).Draw(t, "offers") {
			o := offer{scheme: word.Draw(t, "scheme"), params: rapid.MapOfN(word, rapid.StringMatching(`[a ,="\\]{0,6}`), 0, 3).Draw(t, "params")}
			var parts []string
			for name, value := range o.params {
				parts = append(parts, name+`="`+escape.Replace(value)+`"`)
			}
			if len(parts) == 0 {
				o.token = rapid.StringMatching(`([A-Z+/]{1,6}={0,2})?`).Draw(t, "token")
			}
			want, written = append(want, o), append(written, strings.ToUpper(o.scheme)+" "+o.token+strings.Join(parts, " , "))
		}
		line := strings.Join(written, ",")
		if got := parseOffers(http.Header{"Www-Authenticate": {line}}); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s was read as %v", line, got)
		}
		challengesIn(http.Header{"Www-Authenticate": {line[:rapid.IntRange(0, len(line)).Draw(t, "cut")]}})
	})
}
