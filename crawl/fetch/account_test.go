package fetch

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func wantRefused(t *testing.T, c *Client, url string) {
	t.Helper()
	_, err := c.Get(t.Context(), url, nil)
	if !errors.Is(err, ErrCredentialsRefused) || strings.Contains(err.Error(), password) {
		t.Errorf("%s: got %v, want a refusal", url, err)
	}
	wantError(t, err, "not tried again", false)
}

func TestWrongCredentialsAreTriedOnce(t *testing.T) {
	eachMethod(t, func(t *testing.T, d *door, url string, _, wrong Options) {
		c := newClient(t, wrong, url)
		wantStatus(t, c, url+"/public", http.StatusOK)
		inParallel(func(i int) { wantRefused(t, c, fmt.Sprint(url, "/", i)) })
		resp := roundTrip(t, c, url, http.Header{})
		if why := c.ExplainChallenge(url, resp.Header); resp.StatusCode != http.StatusUnauthorized || !strings.Contains(why, "refused") {
			t.Errorf("a page's own request got %d, because %q", resp.StatusCode, why)
		}
		if failures := d.seen().failures; failures != 1 {
			t.Errorf("%d failed attempts", failures)
		}
	})
}

func TestRefusalOfAPagesOwnRequest(t *testing.T) {
	eachMethod(t, func(t *testing.T, d *door, url string, right, wrong Options) {
		if d.scheme == "Bearer" {
			c := newClient(t, right, url)
			roundTrip(t, c, url+"/forbidden", http.Header{})
			wantStatus(t, c, url+"/", http.StatusOK)
			return
		}
		c := newClient(t, wrong, url)
		inParallel(func(int) {
			if status, body, err := post(t, c, url, "x"); status != http.StatusUnauthorized || body != "who are you?\n" {
				t.Errorf("got %d %q, %v", status, body, err)
			}
		})
		wantRefused(t, c, url+"/")
		if failures := d.seen().failures; failures != 1 {
			t.Errorf("%d failed attempts", failures)
		}
	})
}

func TestForbiddenURLsAreOnlyTheirOwnAnswer(t *testing.T) {
	eachMethod(t, func(t *testing.T, d *door, url string, right, _ Options) {
		c := newClient(t, right, url)
		wantStatus(t, c, url+"/", http.StatusOK)
		wantStatus(t, c, url+"/public", http.StatusOK)
		for i := range 10 {
			wantStatus(t, c, fmt.Sprint(url, "/forbidden/", i), http.StatusUnauthorized)
		}
		// Digest is tried with the old nonce and with the new.
		each := 1
		if d.scheme == "Digest" {
			each = 2
		}
		if streak := d.seen().longestStreak; streak != each {
			t.Errorf("%d failures in a row, one URL at a time", streak)
		}
		inParallel(func(i int) {
			for j := range 5 {
				wantStatus(t, c, fmt.Sprint(url, "/forbidden/", i, "/", j), http.StatusUnauthorized)
			}
		})
		if streak := d.seen().longestStreak; streak > 16*each {
			t.Errorf("%d failures in a row, 16 URLs at a time", streak)
		}
		wantStatus(t, c, url+"/last", http.StatusOK)
	})
}

func TestPasswordChangedDuringTheRun(t *testing.T) {
	eachMethod(t, func(t *testing.T, d *door, url string, right, _ Options) {
		c := newClient(t, right, url)
		wantStatus(t, c, url+"/", http.StatusOK)
		d.with(func() { d.changed = true; clear(d.admitted) })
		for i := range 10 {
			wantRefused(t, c, fmt.Sprint(url, "/", i))
		}
		if failures := d.seen().failures; failures > 3 {
			t.Errorf("%d failed attempts", failures)
		}
	})
}

func TestAnotherRealmIsGivenUpAlone(t *testing.T) {
	d := newDoor("Basic")
	var failures atomic.Int64
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/admin/") {
			d.ServeHTTP(w, r)
			return
		}
		if r.Header.Get("Authorization") != "" {
			failures.Add(1)
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="admin"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	c := newClient(t, alice(DefaultOptions()), server.URL)
	for i := range 10 {
		wantStatus(t, c, fmt.Sprint(server.URL, "/", i), http.StatusOK)
		wantStatus(t, c, fmt.Sprint(server.URL, "/admin/", i), http.StatusUnauthorized)
	}
	if failures.Load() != maxStrikes {
		t.Errorf("%d failed attempts", failures.Load())
	}
}

func TestRefusalsInDisguiseAreBounded(t *testing.T) {
	for name, refusal := range map[string]int{"403": http.StatusForbidden, "a realm for each URL": http.StatusUnauthorized} {
		var failures atomic.Int64
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf("Basic realm=%q", r.URL.Path))
			if r.Header.Get("Authorization") == "" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			failures.Add(1)
			w.WriteHeader(refusal)
		})
		c := newClient(t, mallory(DefaultOptions()), server.URL)
		inParallel(func(i int) { _, _ = c.Get(t.Context(), fmt.Sprint(server.URL, "/", i), nil) })
		wantRefused(t, c, server.URL+"/")
		if failures.Load() > maxStrikes {
			t.Errorf("%s: %d failed attempts", name, failures.Load())
		}
	}
}
