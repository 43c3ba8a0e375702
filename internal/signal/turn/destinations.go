package turn

import (
	"net"
	"net/netip"
	"sync"
)

// destinations bounds each allocation's permissions and channels. Pion keeps a
// timer for every one, and has no limit of its own.
type destinations struct {
	mu sync.Mutex
	of map[endpoint]*reach
}

// reach is what one allocation holds.
type reach struct {
	permissions map[netip.Addr]bool
	channels    int
}

// fits reports whether a client may add or renew a permission or a channel.
func (d *destinations) fits(client net.Addr, peer net.IP) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	r := d.of[endpointOf(client)]
	return r == nil || r.channels < maxChannels && (len(r.permissions) < maxDestinations || r.permissions[addr(peer)])
}

func (d *destinations) change(client net.Addr, apply func(*reach)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	from := endpointOf(client)
	r := d.of[from]
	if r == nil {
		r = &reach{permissions: map[netip.Addr]bool{}}
		d.of[from] = r
	}
	apply(r)
	if len(r.permissions) == 0 && r.channels == 0 {
		delete(d.of, from)
	}
}

func (d *destinations) permitted(client, _ net.Addr, _, _, _ string, _ net.Addr, peer net.IP) {
	d.change(client, func(r *reach) { r.permissions[addr(peer)] = true })
}

func (d *destinations) lapsed(client, _ net.Addr, _, _, _ string, _ net.Addr, peer net.IP) {
	d.change(client, func(r *reach) { delete(r.permissions, addr(peer)) })
}

func (d *destinations) bound(client, _ net.Addr, _, _, _ string, _, _ net.Addr, _ uint16) {
	d.change(client, func(r *reach) { r.channels++ })
}

func (d *destinations) unbound(client, _ net.Addr, _, _, _ string, _, _ net.Addr, _ uint16) {
	d.change(client, func(r *reach) { r.channels-- })
}

// addr returns the zero Addr, which is never permitted, for a malformed IP.
func addr(ip net.IP) netip.Addr {
	address, _ := netip.AddrFromSlice(ip)
	return address.Unmap()
}
