package fetch

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
)

// fakeNetwork is a Resolver and a Dialer. Whatever address it is given, it connects only to its own loopback server.
type fakeNetwork struct {
	server string
	// silent is an address at which nothing ever answers.
	silent string

	mu      sync.Mutex
	answers map[string]string
	dialled []string
}

func (n *fakeNetwork) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	var addrs []netip.Addr
	for addr := range strings.FieldsSeq(n.answers[host]) {
		addrs = append(addrs, netip.MustParseAddr(addr))
	}
	return addrs, nil
}

func (n *fakeNetwork) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	n.mu.Lock()
	n.dialled = append(n.dialled, address)
	n.mu.Unlock()
	if address == n.silent {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return new(net.Dialer).DialContext(ctx, network, n.server)
}

func newFakeNetwork(t *testing.T, answers map[string]string) *fakeNetwork {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Connection", "close") })
	return &fakeNetwork{server: server.Listener.Addr().String(), answers: answers}
}

func (n *fakeNetwork) client(t *testing.T, opts Options, start string) *Client {
	return newClient(t, opts, start, WithResolver(n), WithDialer(n))
}

// reaches tells whether the guard lets a request through, and checks that a refusal is explained and dials nothing.
func (n *fakeNetwork) reaches(t *testing.T, c *Client, url string) bool {
	t.Helper()
	before := len(n.dialled)
	_, err := c.Get(t.Context(), url, nil)
	if err == nil {
		return true
	}
	if _, blocked := errors.AsType[*blockedError](err); !blocked || len(n.dialled) > before {
		t.Errorf("%s: error %v after dialling %v", url, err, n.dialled[before:])
	}
	wantError(t, err, "allow_private", false)
	return false
}

const publicAddr = "203.0.113.7"

func TestSourceReachesNothingNearerThanItself(t *testing.T) {
	targets := map[zone]string{
		zonePublic: "198.51.100.1 2001:db8::1 64:ff9b::198.51.100.1",
		zonePrivate: "10.0.0.1 172.16.0.1 192.168.0.1 100.64.0.1 fd00::1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 " +
			"64:ff9b:1::198.51.100.1 2002:a00:1::",
		zoneLoopback:   "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 64:ff9b::127.0.0.1 ::127.0.0.1",
		zoneRestricted: "169.254.1.1 fe80::1 fe80::1%eth0 0.0.0.0 :: 0.1.2.3 224.0.0.1 ::ffff:169.254.1.1 64:ff9b::169.254.1.1",
	}
	for source, open := range map[string]zone{
		publicAddr: zonePublic, "127.0.0.1 " + publicAddr: zonePublic, "169.254.1.1": zonePublic, "": zonePublic,
		"192.168.7.7": zonePrivate, "fe80::7 192.168.7.7": zonePrivate, "127.0.0.1 ::1": zoneLoopback,
	} {
		network := newFakeNetwork(t, map[string]string{"start.test": source})
		c := network.client(t, DefaultOptions(), "http://start.test/")
		for z, addrs := range targets {
			for addr := range strings.FieldsSeq(addrs) {
				network.answers["other.test"] = addr
				if got := network.reaches(t, c, "http://other.test/"); got != (z <= open) {
					t.Errorf("a source at %q reaches %s: %v", source, addr, got)
				}
			}
		}
	}
}

func TestRebindingOpensNothing(t *testing.T) {
	network := newFakeNetwork(t, map[string]string{"start.test": publicAddr})
	c := network.client(t, DefaultOptions(), "http://start.test/")
	for _, step := range []struct {
		answer string
		want   bool
	}{{publicAddr, true}, {"127.0.0.1", false}, {"10.0.0.1 " + publicAddr, true}} {
		network.answers["start.test"] = step.answer
		if got := network.reaches(t, c, "http://start.test/"); got != step.want {
			t.Errorf("at %s the start host is reached: %v", step.answer, got)
		}
	}
	if want := []string{publicAddr + ":80", publicAddr + ":80"}; !slices.Equal(network.dialled, want) {
		t.Errorf("dialled %v, want %v", network.dialled, want)
	}
}

func TestListedAndLiteralAddresses(t *testing.T) {
	opts := DefaultOptions()
	opts.AllowPrivate = []string{"API.test", "10.1.0.0/16", " 192.168.0.9 "}
	opts.Resolve = map[string]string{"Mapped.test": "10.1.0.5", "unlisted.test": "10.2.0.5"}
	network := newFakeNetwork(t, map[string]string{"api.test": "172.16.0.1", "mapped.test": "10.2.0.5"})
	c := network.client(t, opts, "http://169.254.1.1/")
	for host, want := range map[string]bool{
		"api.test": true, "10.1.2.3": true, "192.168.0.9": true, "mapped.test": true, "169.254.1.1": true,
		"172.16.0.1": false, "192.168.0.8": false, "unlisted.test": false, "169.254.1.2": false,
		"localhost": false, "app.localhost": false, "[::ffff:7f00:1]": false,
	} {
		if got := network.reaches(t, c, "http://"+host+"/"); got != want {
			t.Errorf("%s is reached: %v", host, got)
		}
	}
}

func TestSilentAddressDoesNotHideTheNext(t *testing.T) {
	network := newFakeNetwork(t, map[string]string{"start.test": "2001:db8::1 " + publicAddr})
	network.silent = "[2001:db8::1]:80"
	if !network.reaches(t, network.client(t, DefaultOptions(), "http://start.test/"), "http://start.test/") {
		t.Error("the second address was not reached")
	}
}
