package server

import (
	"maps"
	"net/netip"
	"time"

	"golang.org/x/time/rate"
)

// forgetInterval spaces the sweeps for networks that need no remembering.
const forgetInterval = 10 * time.Second

// throttle limits how often each network does one thing.
type throttle struct {
	rate      rate.Limit
	burst     int
	networks  map[netip.Prefix]*rate.Limiter
	lastSweep time.Time
}

func newThrottle(perSecond float64, burst int) *throttle {
	return &throttle{rate: rate.Limit(perSecond), burst: burst, networks: map[netip.Prefix]*rate.Limiter{}}
}

// allow counts one use, unless the network is over its rate, or is new and
// there is no room to remember it.
func (t *throttle) allow(network netip.Prefix, now time.Time) bool {
	if now.Sub(t.lastSweep) >= forgetInterval {
		t.lastSweep = now
		maps.DeleteFunc(t.networks, func(_ netip.Prefix, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(t.burst) })
	}
	if t.networks[network] == nil {
		if len(t.networks) >= maxAddresses {
			return false
		}
		t.networks[network] = rate.NewLimiter(t.rate, t.burst)
	}
	return t.networks[network].AllowN(now, 1)
}
