package web

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func asUser(user string, groups ...string) string {
	return "Authorization: Bearer " + must(Issue(secret, user, groups, time.Now().Add(time.Hour)))
}

func TestAllButSearchAndHealthNeedsTheAdminToken(t *testing.T) {
	f := newFixture(t, `allowed_origins: "*"`)
	for _, r := range f.server.routes() {
		request := r.method + " " + r.path
		if r.path == "/api/search" || r.path == "/api/suggest" || r.path == "/api/health" {
			f.expect(http.StatusOK, "", request)
			continue
		}
		f.expect(http.StatusUnauthorized, "admin token", request)
		f.expect(http.StatusUnauthorized, "admin token", request+"?token="+adminToken, "Cookie: token="+adminToken)
		f.expect(http.StatusUnauthorized, "admin token", request, asAdmin+"x")
		f.expect(http.StatusForbidden, "may only search", request, asUser("admin", "admin"))
		f.expect(http.StatusForbidden, "only the console", request, asAdmin, "Origin: https://site.test")
		f.expect(http.StatusForbidden, "only the console", "OPTIONS "+r.path, "Origin: https://site.test")
	}
	f.expect(http.StatusOK, `{"sources":[]}`, "GET /api/sources", "Authorization: bearer "+adminToken)
	f.expect(http.StatusOK, "<!doctype html>", "GET /")
	f.expect(http.StatusNotFound, "openapi.yaml", "GET /api/serch")
	f.expect(http.StatusMethodNotAllowed, "takes only GET, POST", "PUT /api/runs")
	if h := f.send("GET /api/search").Header(); h.Get("Cache-Control") != "no-store" || h.Get("X-Content-Type-Options") != "nosniff" {
		t.Errorf("the headers are %v", h)
	}
}

func TestOnlyAWholeTokenIsBelieved(t *testing.T) {
	f := newFixture(t, "sources: [{name: hr, audience: {groups: hr}}]")
	f.push("hr", "pay", "salaries")
	soon := time.Now().Add(time.Hour).Unix()
	sign := func(method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
		return "Authorization: Bearer " + must(jwt.NewWithClaims(method, claims).SignedString(key))
	}
	whole := jwt.MapClaims{"sub": "ada", "exp": soon, "groups": "hr", "nbf": soon - 3590}
	f.expectFound("salaries", "pay", sign(jwt.SigningMethodHS256, []byte(secret), whole))
	f.expectFound("salaries", "", "Authorization: Basic YWRhOmhy")
	for header, fault := range map[string]string{
		sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, whole):                                "HS256",
		sign(jwt.SigningMethodHS512, []byte(secret), whole):                                                 "HS256",
		sign(jwt.SigningMethodHS256, []byte(adminToken), whole):                                             "secret",
		sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": "ada"}):                           "no exp",
		sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": "ada", "exp": soon - 3601}):       "expired",
		sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"exp": soon, "groups": "hr"}):            "no sub",
		sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": "ada", "exp": soon, "groups": 7}): "right types",
		sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": "ada", "exp": soon, "nbf": soon}): "not valid yet",
		sign(jwt.SigningMethodHS256, []byte(secret), jwt.MapClaims{"sub": "ada", "exp": soon * 1000}):       "milliseconds",
		"Authorization: Bearer ": "neither",
	} {
		f.expect(http.StatusUnauthorized, fault, "GET /api/search?q=salaries", header)
	}
}

func TestNoAnswerDependsOnWhatTheCallerMayNotSee(t *testing.T) {
	f := newFixture(t, "sources: [{name: site, audience: everyone}, {name: hr, audience: {groups: hr, denied_users: temp}}]")
	f.push("site", "jobs", "salaries are fair")
	answers := func(headers ...string) (all string) {
		for _, target := range []string{
			"search?q=salaries&facet=*&facet=of", "search?q=redundancies", "search?q=redundancees", "search?q=redun*", "search?facet=source",
			"search?q=source:hr", "search?filter=of:pay", "search?group=pay", "search?q=salaries&source=hr", "suggest?q=redun",
			"suggest?q=salaries+", "suggest?q=pa&source=hr",
		} {
			w := f.send("GET /api/"+target, headers...)
			all += fmt.Sprintln(target, w.Code, w.Body)
		}
		return all
	}
	before := answers()
	f.push("hr", "pay", "salaries and redundancies")
	for _, headers := range [][]string{nil, {asUser("bo", "sales")}, {asUser("temp", "hr")}} {
		if after := answers(headers...); after != before {
			t.Errorf("the answers were\n%s\nand have become\n%s", before, after)
		}
	}
	f.expectFound("salaries", "jobs pay", asUser("ada", "HR"))
	f.expectFound("salaries", "jobs pay", asAdmin)
}

func TestOtherSitesAndNames(t *testing.T) {
	f := newFixture(t, "allowed_origins: [HTTPS://Shop.test:443/, 'localhost:8000']\nallowed_hosts: Search.test")
	for host, status := range map[string]int{
		"localhost:7700": 200, "[::1]:7700": 200, "192.0.2.1": 200, "SEARCH.test.:443": 200,
		"rebound.test:7700": 403, "search.test.rebound.test": 403, "127.0.0.1.rebound.test": 403, "": 403,
	} {
		f.expect(status, "", "GET /api/search", "Host: "+host)
		f.expect(status, "", "GET /", "Host: "+host)
	}
	for origin, allowed := range map[string]bool{
		"https://shop.test": true, "http://localhost:8000": true,
		"http://shop.test": false, "https://shop.test.other.test": false, "http://127.0.0.1:8000": false, "null": false,
	} {
		for _, method := range []string{"GET", "OPTIONS"} {
			w := f.send(method+" /api/search", "Origin: "+origin)
			if (w.Code < 300) != allowed || (w.Header().Get("Access-Control-Allow-Origin") == origin) != allowed {
				t.Errorf("%s from %s gave %d %v", method, origin, w.Code, w.Header())
			}
		}
	}
	f.expect(http.StatusForbidden, "fetch", "GET /api/search", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: script")
	f.expect(http.StatusOK, "", "GET /api/search", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document")
	f.expect(http.StatusOK, "", "GET /api/sources", asAdmin, "Origin: http://127.0.0.1:7700")
	f.expect(http.StatusOK, "", "GET /api/sources", asAdmin, "Origin: https://proxy.test", "Sec-Fetch-Site: same-origin")
}

func TestWhoSharesARate(t *testing.T) {
	// At this rate a client has one request, however slow the machine.
	f := newFixture(t, "rate_limit: 0.0001\ntrusted_proxies: [10.0.0.0/8]\nallowed_hosts: search.test")
	for _, c := range []struct {
		first, second string
		shared        bool
	}{
		{"Peer: 127.0.0.1:1", "Peer: 127.0.0.1:1", false},
		{"Peer: 192.0.2.1:1", "Peer: [::ffff:192.0.2.1]:2", true},
		{"Peer: 192.0.2.2:1", "Peer: 192.0.2.3:1", false},
		{"Peer: 192.0.2.4:1", "Peer: 192.0.2.4:1|" + asAdmin, false},
		{"Peer: 192.0.2.5:1", "Peer: 192.0.2.5:1|X-Forwarded-For: 192.0.2.99", true},
		{"Peer: [2001:db8::1]:1", "Peer: [2001:db8::2]:1", true},
		{"Peer: 127.0.0.2:1|X-Forwarded-For: 192.0.2.6", "Peer: 127.0.0.2:1|Host: search.test", true},
		{"Peer: 10.0.0.1:1|X-Forwarded-For: 192.0.2.7", "Peer: 10.0.0.1:1|X-Forwarded-For: 192.0.2.8", false},
		{"Peer: 10.0.0.1:1|X-Forwarded-For: 192.0.2.9:5", "Peer: 10.0.0.1:1|X-Forwarded-For: 127.0.0.1, 192.0.2.9, 10.0.0.2", true},
	} {
		f.expect(http.StatusOK, "", "GET /api/search", strings.Split(c.first, "|")...)
		w := f.send("GET /api/search", strings.Split(c.second, "|")...)
		if limited := w.Code == http.StatusTooManyRequests && w.Header().Get("Retry-After") != ""; limited != c.shared {
			t.Errorf("after %q, %q gave %d", c.first, c.second, w.Code)
		}
	}
}

func TestTLSAndShutdown(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // for its certificate
	donor.Close()
	pair, path := donor.TLS.Certificates[0], filepath.Join(t.TempDir(), "both.pem")
	both := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})
	both = append(both, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})...)
	must(0, os.WriteFile(path, append([]byte("\ufeff"), both...), 0o600))
	f := newFixture(t, fmt.Sprintf("tls_cert_file: %s\ntls_key_file: %[1]s", path))
	f.expect(http.StatusOK, "ok", "GET /api/health", "Host: "+donor.Certificate().DNSNames[0])

	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- f.server.Serve(ctx, f.endpoint) }()
	roots := x509.NewCertPool()
	roots.AddCert(donor.Certificate())
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	response := must(client.Get(f.endpoint.URL() + "api/health"))
	response.Body.Close()
	stop()
	if err := <-ended; err != nil || response.StatusCode != http.StatusOK || response.TLS == nil {
		t.Errorf("got %v, and the server ended with %v", response, err)
	}
}
