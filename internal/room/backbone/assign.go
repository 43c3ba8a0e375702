package backbone

import (
	"math/rand/v2"

	"github.com/baton/baton/authority"
)

// seat is a hub of a large room, and how many more clients it takes.
type seat struct {
	hub  authority.PeerID
	free int
}

// hubOf returns the hub of one of the clients, or zero if there is none. It uses
// up the seats.
//
// This is rendezvous hashing with bounded loads: in their order, the clients take
// the best hub that has room. So peers that agree on the members agree on the
// result, and a peer that comes or goes moves only a few others. If every hub is
// full, a client takes its best regardless.
func hubOf(client authority.PeerID, clients []authority.PeerID, seats []seat) authority.PeerID {
	for _, next := range clients {
		var best *seat
		var highest uint64
		for i := range seats {
			ticket := rand.NewPCG(uint64(next), uint64(seats[i].hub)).Uint64() >> 1
			if seats[i].free > 0 {
				ticket |= 1 << 63
			}
			if ticket >= highest {
				best, highest = &seats[i], ticket
			}
		}
		if best == nil {
			break
		}
		if next == client {
			return best.hub
		}
		best.free--
	}
	return 0
}
