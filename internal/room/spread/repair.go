package spread

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
)

const (
	// compareAfter is how long two digests differ before it is more than news on its way.
	compareAfter = time.Second
	compareEvery = 500 * time.Millisecond
	// stubbornRounds is when a part that never stops changing is sent regardless.
	stubbornRounds = 10
)

// repair is the state of comparing registers with one peer.
type repair struct {
	compareAt    clock.Uptime
	mine, theirs authority.Summary // at the previous comparison
	rounds       [authority.Buckets]uint8
}

// Start begins to compare registers with a peer, at once if the two have a past.
func (s *Spread) Start(p *presence.Peer) {
	s.links.Of(p).compareAt = s.clock.In(compareAfter)
	if !p.Newcomer {
		p.Tell(packet.Summary{Sums: s.owners.Summary(), Reunion: true})
	}
}

// WatchDigests starts a comparison with each peer whose register has differed for a while.
func (s *Spread) WatchDigests() {
	for _, p := range s.roster.Members() {
		out := s.links.Of(p)
		busy := len(out.claims) > maxClaimsAtOnce || len(out.records) > 0 || p.Congested()
		switch {
		case !p.Streaming:
		case p.Digest == s.owners.Digest(), busy, !s.roster.LinkAlive(p):
			out.compareAt = s.clock.In(compareAfter)
		case !s.clock.Before(out.compareAt):
			out.compareAt = s.clock.In(compareEvery)
			p.Tell(packet.Summary{Sums: s.owners.Summary()})
		}
	}
}

// Compare sends the claims in those parts of the register where a peer differs.
func (s *Spread) Compare(p *presence.Peer, theirs packet.Summary) {
	out, mine := s.links.Of(p), s.owners.Summary()
	var send [authority.Buckets]bool
	for i := range send {
		out.rounds[i]++
		stuck := mine[i] == out.mine[i] && theirs.Sums[i] == out.theirs[i]
		send[i] = mine[i] != theirs.Sums[i] && (theirs.Reunion || stuck || out.rounds[i] >= stubbornRounds)
		if send[i] || mine[i] == theirs.Sums[i] {
			out.rounds[i] = 0
		}
	}
	out.mine, out.theirs = mine, theirs.Sums
	if !slices.Contains(send[:], true) {
		return
	}
	for o := range s.world.All {
		if send[o.ID.Bucket()] && !out.objects.Of(o).claimDue {
			out.objects.Of(o).acked = ^o.Tag // not zero, which is a static object's
			out.sendClaim(o)
		}
	}
}
