package server

import (
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/baton/baton/signaling"
)

// gate counts connections and requests, in all and by address.
type gate struct {
	limits Limits

	mu                  sync.Mutex
	open                int
	refusing            int
	openFrom            map[netip.Prefix]int
	joins, lists, codes *throttle
	allCodes            *rate.Limiter
}

func newGate(limits Limits) *gate {
	codes := float64(limits.CodesPerMinute) / 60
	return &gate{
		limits:   limits,
		openFrom: map[netip.Prefix]int{},
		joins:    newThrottle(float64(limits.JoinsPerSecond), 2*limits.ConnectionsPerAddress),
		lists:    newThrottle(float64(limits.JoinsPerSecond), limits.ConnectionsPerAddress),
		codes:    newThrottle(codes, 2*limits.CodesPerMinute),
		allCodes: rate.NewLimiter(rate.Limit(codes*guessers), min(limits.CodesPerMinute, boundless/guessers)*guessers),
	}
}

// enter counts a connection until release is called. With a refusal, the
// connection may only be told so; with no release, not even that.
func (g *gate) enter(address netip.Addr, now time.Time) (release func(), refusal *signaling.Refusal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	network := subscriber(address)
	switch refusal = g.check(network, now); {
	case refusal == nil:
		return g.hold(func(n int) {
			g.open += n
			g.openFrom[network] += n
			if g.openFrom[network] == 0 {
				delete(g.openFrom, network)
			}
		}), nil
	case g.refusing < maxRefusing:
		return g.hold(func(n int) { g.refusing += n }), refusal
	default:
		return nil, refusal
	}
}

// hold counts one more, and returns the function that takes it back.
func (g *gate) hold(count func(int)) func() {
	count(1)
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		count(-1)
	}
}

func (g *gate) check(network netip.Prefix, now time.Time) *signaling.Refusal {
	if g.open >= g.limits.Connections {
		return refusef(signaling.ErrServerFull, "the server is full at %d connections", g.limits.Connections)
	}
	if open := g.openFrom[network]; open >= g.limits.ConnectionsPerAddress {
		return refusef(signaling.ErrRate, "this address has reached its limit of %d connections", open)
	}
	switch allowed := g.joins.allow(network, now); {
	case allowed:
		return nil
	case g.joins.networks[network] == nil:
		return refusef(signaling.ErrServerFull, "too many addresses are connecting at once")
	default:
		return refusef(signaling.ErrRate, "this address is over the rate of %d joins a second", g.limits.JoinsPerSecond)
	}
}

// askForList counts a request for the list of rooms.
func (g *gate) askForList(address netip.Addr, now time.Time) *signaling.Refusal {
	g.mu.Lock()
	defer g.mu.Unlock()
	if allowed := g.lists.allow(subscriber(address), now); !allowed {
		return refusef(signaling.ErrRate, "this address is over the rate of %d lists a second", g.limits.JoinsPerSecond)
	}
	return nil
}

// tryCode counts a join by a code that is not public. Right codes count too: a guesser could make
// rooms of its own, to have every guess be right.
func (g *gate) tryCode(address netip.Addr, now time.Time) *signaling.Refusal {
	g.mu.Lock()
	defer g.mu.Unlock()
	site, _ := address.Prefix(min(address.BitLen(), 48)) // An IPv6 /48 is to be had for free.
	if allowed := g.codes.allow(site, now); !allowed {
		return refusef(signaling.ErrRate, "this address is over the rate of %d room codes a minute", g.limits.CodesPerMinute)
	}
	if allowed := g.allCodes.AllowN(now, 1); !allowed {
		return refusef(signaling.ErrRate, "too many room codes are being tried on this server")
	}
	return nil
}

// subscriber returns the addresses that one customer of an ISP can pick from.
func subscriber(address netip.Addr) netip.Prefix {
	network, _ := address.Prefix(min(address.BitLen(), 64)) // The length is in range.
	return network
}
