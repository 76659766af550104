package fetch

import (
	"net/netip"
	"slices"
)

// zone says how near to the crawler an address is. A source may reach its own zone and those before it.
type zone int

const (
	zonePublic zone = iota
	zonePrivate
	zoneLoopback
	// zoneRestricted is opened by no source. It holds link-local addresses, where cloud machines find their
	// credentials, and those that name no single host.
	zoneRestricted
)

func (z zone) String() string {
	return [...]string{"public", "private", "loopback", "link-local or reserved"}[z]
}

var (
	thisNetwork = netip.MustParsePrefix("0.0.0.0/8")
	broadcast   = netip.MustParseAddr("255.255.255.255")

	// otherPrivate are the unrouted ranges that netip.Addr.IsPrivate does not know.
	otherPrivate = []netip.Prefix{
		netip.MustParsePrefix("100.64.0.0/10"), // carrier-grade NAT
		netip.MustParsePrefix("192.0.0.0/24"),  // protocol assignments
		netip.MustParsePrefix("198.18.0.0/15"), // benchmarking
		netip.MustParsePrefix("240.0.0.0/4"),   // reserved, and used inside data centres
		netip.MustParsePrefix("fec0::/10"),     // site-local
		localNAT64,
	}

	nat64          = netip.MustParsePrefix("64:ff9b::/96")
	localNAT64     = netip.MustParsePrefix("64:ff9b:1::/48")
	ipv4Compatible = netip.MustParsePrefix("::/96")
	sixToFour      = netip.MustParsePrefix("2002::/16")
)

// zoneOf expects an address from bare.
func zoneOf(addr netip.Addr) zone {
	switch {
	case addr.IsLoopback():
		return zoneLoopback
	case addr.IsLinkLocalUnicast(), addr.IsUnspecified(), addr.IsMulticast(), addr == broadcast, thisNetwork.Contains(addr):
		return zoneRestricted
	}
	z := zonePublic
	if addr.IsPrivate() || contains(otherPrivate, addr) {
		z = zonePrivate
	}
	if inner, ok := embeddedIPv4(addr); ok {
		z = max(z, zoneOf(inner))
	}
	return z
}

// embeddedIPv4 returns the address to which a gateway would pass traffic for addr.
func embeddedIPv4(addr netip.Addr) (netip.Addr, bool) {
	b := addr.As16()
	switch {
	case nat64.Contains(addr), localNAT64.Contains(addr), ipv4Compatible.Contains(addr):
		return netip.AddrFrom4([4]byte(b[12:])), true
	case sixToFour.Contains(addr):
		return netip.AddrFrom4([4]byte(b[2:6])), true
	}
	return netip.Addr{}, false
}

// bare removes the IPv4 mapping and the interface name, either of which keeps an address from matching its prefix.
func bare(addr netip.Addr) netip.Addr {
	return addr.Unmap().WithZone("")
}

func contains(networks []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(addr) })
}
