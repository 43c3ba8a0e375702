package server

import (
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/baton/baton/signaling"
)

// forgetInterval spaces the sweeps for addresses that need no remembering.
const forgetInterval = 10 * time.Second

// gate counts connections, in all and by address.
type gate struct {
	limits Limits

	mu        sync.Mutex
	open      int
	refusing  int
	sources   map[netip.Prefix]*source
	lastSweep time.Time
}

type source struct {
	open  int
	joins *rate.Limiter
}

func newGate(limits Limits) *gate {
	return &gate{limits: limits, sources: map[netip.Prefix]*source{}}
}

// enter counts a connection until release is called. With a refusal, the
// connection may only be told so; with no release, not even that.
func (g *gate) enter(address netip.Addr, now time.Time) (release func(), refusal *signaling.Refusal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	from, refusal := g.check(address, now)
	switch {
	case refusal == nil:
		return g.hold(&g.open, &from.open), nil
	case g.refusing < maxRefusing:
		return g.hold(&g.refusing), refusal
	default:
		return nil, refusal
	}
}

// hold adds one to each count, and returns the function that takes it back.
func (g *gate) hold(counts ...*int) func() {
	for _, count := range counts {
		*count++
	}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		for _, count := range counts {
			*count--
		}
	}
}

func (g *gate) check(address netip.Addr, now time.Time) (*source, *signaling.Refusal) {
	if now.Sub(g.lastSweep) >= forgetInterval {
		g.lastSweep = now
		maps.DeleteFunc(g.sources, func(_ netip.Prefix, s *source) bool {
			return s.open == 0 && s.joins.TokensAt(now) >= float64(s.joins.Burst())
		})
	}
	if g.open >= g.limits.Connections {
		return nil, refusef(signaling.ErrServerFull, "the server is full at %d connections", g.limits.Connections)
	}
	network := subscriber(address)
	from := g.sources[network]
	if from == nil {
		if len(g.sources) >= maxAddresses {
			return nil, refusef(signaling.ErrServerFull, "too many addresses are connecting at once")
		}
		from = &source{joins: rate.NewLimiter(rate.Limit(g.limits.JoinsPerSecond), 2*g.limits.ConnectionsPerAddress)}
		g.sources[network] = from
	}
	if from.open >= g.limits.ConnectionsPerAddress {
		return nil, refusef(signaling.ErrRate, "this address has reached its limit of %d connections", from.open)
	}
	if !from.joins.AllowN(now, 1) {
		return nil, refusef(signaling.ErrRate, "this address is over the rate of %d joins a second", g.limits.JoinsPerSecond)
	}
	return from, nil
}

// subscriber returns the addresses that one customer of an ISP can pick from.
func subscriber(address netip.Addr) netip.Prefix {
	network, _ := address.Prefix(min(address.BitLen(), 64)) // The length is in range.
	return network
}

// clientAddress follows X-Forwarded-For back through trusted proxies only,
// since a client can put anything at the front of it.
func clientAddress(r *http.Request, proxies []netip.Prefix) netip.Addr {
	address := remoteIP(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		earlier := remoteIP(strings.TrimSpace(hop))
		if !earlier.IsValid() || !within(proxies, address) {
			break
		}
		address = earlier
	}
	return address
}

// remoteIP reads an address with or without a port: proxies write both.
func remoteIP(text string) netip.Addr {
	if remote, err := netip.ParseAddrPort(text); err == nil {
		return remote.Addr().Unmap()
	}
	address, _ := netip.ParseAddr(text) // Whatever is not IP counts as one address.
	return address.Unmap()
}

func within(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
}
