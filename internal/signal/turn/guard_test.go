package turn

import (
	"net/netip"
	"testing"
)

func TestGuard(t *testing.T) {
	const public = "203.0.113.7"
	for _, c := range []struct {
		server    string
		allow     []string
		permitted []string
		denied    []string
	}{
		{
			server:    public,
			permitted: []string{"198.51.100.1", "::ffff:198.51.100.1", "2001:db8::1", "172.32.0.1", public},
			denied: []string{
				"127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "0.1.2.3", "::", "10.1.2.3", "172.31.0.1", "192.168.1.1",
				"100.64.0.1", "169.254.1.1", "fe80::1%eth0", "fd00::1", "224.0.0.251", "ff02::1", "255.255.255.255",
				"64:ff9b::10.0.0.1", "2002:a00:1::", "::10.0.0.1", "not an address",
			},
		},
		{server: "10.9.0.1", permitted: []string{"10.9.0.2", "198.51.100.1"}, denied: []string{"127.0.0.1", "192.168.1.1", "169.254.1.1"}},
		{server: "127.0.0.1", permitted: []string{"127.0.0.2"}, denied: []string{"10.9.0.2", "0.0.0.0"}},
		{server: public, allow: []string{"10.9.0.0/24"}, permitted: []string{"10.9.0.2"}, denied: []string{"10.9.1.2"}},
	} {
		g := guard{netip.MustParseAddr(c.server), prefixes(c.allow...)}
		for want, targets := range map[bool][]string{true: c.permitted, false: c.denied} {
			for _, target := range targets {
				if to, _ := netip.ParseAddr(target); g.permits(to) != want {
					t.Errorf("a server at %s that allows %v permits %s: %v", c.server, c.allow, target, !want)
				}
			}
		}
	}
}

func TestAPublicServerRelaysToItselfOnlyAtRelayPorts(t *testing.T) {
	r := &relays{guard: guard{public: netip.MustParseAddr("203.0.113.7")}}
	r.open.Store(uint16(50000), nil)
	for to, want := range map[string]bool{"203.0.113.7:50000": true, "203.0.113.7:53": false, "198.51.100.1:53": true} {
		if r.reaches(netip.MustParseAddrPort(to)) != want {
			t.Errorf("reaches %s: %v", to, !want)
		}
	}
}
