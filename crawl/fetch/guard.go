package fetch

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rendex/rendex/crawl/scope"
)

// blockedError is the refusal to connect to an address that is not public.
type blockedError struct {
	Host string
	Addr netip.Addr
}

func (e *blockedError) Error() string {
	subject := e.Host + " is"
	if e.Host != e.Addr.String() {
		subject = fmt.Sprintf("%s is at %s,", e.Host, e.Addr)
	}
	return fmt.Sprintf("%s a %s address: list it in allow_private to let this source reach it", subject, zoneOf(bare(e.Addr)))
}

// guard keeps a site's pages and redirects from reaching addresses that are more private than the site itself.
type guard struct {
	resolver Resolver
	hosts    map[string]netip.Addr
	allowed  allowList
	// inside is set once an address has been passed that is, or may be, neither public nor loopback.
	inside atomic.Bool

	mu sync.Mutex
	// open is the nearest zone that a start host lies in.
	open zone
	// undecided holds the start hosts that have not been resolved yet. Only a host's first answer can open a zone,
	// or a public site could rebind its name to open one.
	undecided map[string]bool
}

func newGuard(opts Options, startURLs []string, resolver Resolver) (*guard, error) {
	hosts, err := parseHosts(opts.Resolve)
	if err != nil {
		return nil, err
	}
	allowed, err := parseAllowList(opts.AllowPrivate)
	if err != nil {
		return nil, err
	}
	g := &guard{resolver: resolver, hosts: hosts, allowed: allowed, undecided: map[string]bool{}}
	for _, url := range startURLs {
		host := scope.Host(url)
		g.undecided[foldHost(host)] = true
		if addr, err := netip.ParseAddr(host); err == nil {
			g.allowed.addAddr(addr)
		}
	}
	return g, nil
}

// addresses returns those addresses of host that may be dialled: at least one, or an error.
func (g *guard) addresses(ctx context.Context, host string) ([]netip.Addr, error) {
	addrs, err := g.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	permitted := g.permitted(ctx, host, addrs)
	if len(permitted) == 0 {
		return nil, &blockedError{Host: host, Addr: addrs[0].Unmap()}
	}
	g.note(permitted)
	return permitted, nil
}

func (g *guard) note(passed []netip.Addr) {
	for _, addr := range passed {
		// Development servers print 0.0.0.0, which leads to this machine.
		if z := zoneOf(bare(addr)); z != zonePublic && z != zoneLoopback && !bare(addr).IsUnspecified() {
			g.inside.Store(true)
		}
	}
}

// vet checks a host whose address a proxy will choose, so all its addresses must pass. A name that does not resolve
// here is left to the proxy.
func (g *guard) vet(ctx context.Context, host string) error {
	addrs, err := g.resolve(ctx, host)
	if err != nil {
		// This counts as the first answer: the site is about to be read, and must not open a zone with a later one.
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.undecided, foldHost(host))
		g.inside.Store(true)
		return nil
	}
	permitted := g.permitted(ctx, host, addrs)
	for _, addr := range addrs {
		if !slices.Contains(permitted, addr) {
			return &blockedError{Host: host, Addr: addr.Unmap()}
		}
	}
	g.note(permitted)
	return nil
}

func (g *guard) permitted(ctx context.Context, host string, addrs []netip.Addr) []netip.Addr {
	if permitted := g.filter(host, addrs); len(permitted) == len(addrs) {
		return permitted
	}
	// A resumed crawl can need a private host before it has needed its start host.
	g.resolveStartHosts(ctx)
	return g.filter(host, addrs)
}

func (g *guard) filter(host string, addrs []netip.Addr) []netip.Addr {
	if slices.Contains(g.allowed.names, foldHost(host)) {
		return addrs
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(addrs), func(addr netip.Addr) bool {
		return zoneOf(bare(addr)) > g.open && !contains(g.allowed.networks, bare(addr))
	})
}

func (g *guard) resolveStartHosts(ctx context.Context) {
	g.mu.Lock()
	hosts := slices.Collect(maps.Keys(g.undecided))
	g.mu.Unlock()
	for _, host := range hosts {
		_, _ = g.resolve(ctx, host) // A start host that cannot be resolved opens nothing.
	}
}

// resolve looks host up and, if that is the first answer for a start host, opens its zone.
func (g *guard) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	addrs, err := g.lookUp(ctx, host)
	if err != nil {
		return nil, err
	}
	if len(addrs) == 0 {
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	if name := foldHost(host); g.undecided[name] {
		delete(g.undecided, name)
		// The farthest address decides, so that a public site gains nothing by listing a private one as well.
		farthest := zoneRestricted
		for _, addr := range addrs {
			farthest = min(farthest, zoneOf(bare(addr)))
		}
		if farthest != zoneRestricted {
			g.open = max(g.open, farthest)
		}
	}
	return addrs, nil
}

func (g *guard) lookUp(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	name := foldHost(host)
	if addr, ok := g.hosts[name]; ok {
		return []netip.Addr{addr}, nil
	}
	// Browsers resolve these names themselves, and many systems do not know them.
	if scope.IsLocalhost(name) {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	return g.resolver.LookupNetIP(ctx, "ip", host)
}
