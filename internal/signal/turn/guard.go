package turn

import (
	"net/netip"
	"slices"
)

// inside lists the networks that are not on the open internet. Relaying to one
// would let strangers reach behind the operator's firewall.
var inside = prefixes(
	"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12",
	"192.0.0.0/24", "192.168.0.0/16", "198.18.0.0/15", "240.0.0.0/4",
	"::1/128", "fc00::/7", "fe80::/10", "fec0::/10",
	// These embed an IPv4 address, which could be any of the above.
	"::/96", "64:ff9b::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16",
)

func prefixes(texts ...string) []netip.Prefix {
	var parsed []netip.Prefix
	for _, text := range texts {
		parsed = append(parsed, netip.MustParsePrefix(text))
	}
	return parsed
}

// insideNetwork returns the network of inside that holds an address, or the
// zero Prefix, which contains nothing.
func insideNetwork(address netip.Addr) netip.Prefix {
	for _, network := range inside {
		if network.Contains(address) {
			return network
		}
	}
	return netip.Prefix{}
}

// guard decides where the server may relay to.
type guard struct {
	public  netip.Addr // where peers reach the server
	allowed []netip.Prefix
}

// permits reports whether a peer may relay to an address. A server whose peers
// reach it on an inside network serves that network, but no other.
func (g guard) permits(to netip.Addr) bool {
	to = to.Unmap().WithZone("")
	if !to.IsValid() || to.IsUnspecified() || to.IsMulticast() {
		return false
	}
	return !insideNetwork(to).IsValid() || g.opened(to)
}

// relayPortsOnly reports whether only other allocations may be reached at an
// address. A public server's own address has to be permitted for two relayed
// peers to meet, but its other ports may be ones that its firewall hides.
func (g guard) relayPortsOnly(to netip.Addr) bool {
	return to == g.public && !g.opened(to)
}

func (g guard) opened(to netip.Addr) bool {
	return insideNetwork(g.public).Contains(to) ||
		slices.ContainsFunc(g.allowed, func(network netip.Prefix) bool { return network.Contains(to) })
}
