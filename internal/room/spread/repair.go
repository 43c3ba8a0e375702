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
	// On the backbone of a busy room, news is always on its way. So there, registers
	// are compared once this one has been still for stillFor, or else after busyCompareEvery.
	stillFor, busyCompareEvery = 500 * time.Millisecond, 8 * time.Second
	// stubbornRounds is when a part that never stops changing is sent regardless.
	stubbornRounds = 10
)

// repair is the state of comparing registers with one peer.
type repair struct {
	tie          presence.Tie // when they last compared everything
	compareAt    clock.Uptime
	mine, theirs authority.Summary // at the previous comparison
	rounds       [authority.Buckets]uint8
}

// Start begins to compare registers with a peer, at once if the two have a past.
func (s *Spread) Start(p *presence.Peer) {
	s.links.Of(p).compareAt = s.clock.In(compareAfter)
	if s.roster.Sparse {
		// The hubs' word is not enough for these.
		for o := range s.world.OwnedBy(s.roster.Self) {
			if !o.Loose() || o.Guarded() {
				s.links.Of(p).sendClaim(o)
			}
		}
	}
	if !p.Newcomer && compares(p) {
		p.Tell(packet.Summary{Sums: s.owners.Summary(), Reunion: true})
	}
}

// compares reports whether a link is one of those that keep the registers alike.
func compares(p *presence.Peer) bool {
	return p.Direct && (p.Tie != presence.Untied || !p.Routed)
}

// WatchDigests starts a comparison with each peer whose register has differed for a while.
func (s *Spread) WatchDigests() {
	if digest := s.owners.Digest(); digest != s.digest {
		s.digest, s.changedAt = digest, s.clock.Now()
	}
	newsOnItsWay := s.roster.Steady() && s.clock.Since(s.changedAt) < stillFor
	for _, p := range s.roster.Members() {
		out := s.links.Of(p)
		busy := len(out.claims) > maxClaimsAtOnce || len(out.records) > 0 || p.Congested()
		switch {
		case !p.Streaming:
		case !compares(p):
			out.compareAt, out.tie = s.clock.In(compareAfter), presence.Untied
		case p.Tie != out.tie && !busy:
			// Claims may have passed one of the two by while it had no hub.
			out.compareAt, out.tie = s.clock.In(compareAfter), p.Tie
			if p.Digest != s.owners.Digest() {
				p.Tell(packet.Summary{Sums: s.owners.Summary(), Reunion: true})
			}
		case p.Digest == s.owners.Digest(), busy, !s.roster.LinkAlive(p):
			out.compareAt = s.clock.In(compareAfter)
		case p.Tie != presence.Untied && (newsOnItsWay || p.Lagging()) && s.clock.Since(out.compareAt) < busyCompareEvery:
		case !s.clock.Before(out.compareAt):
			out.compareAt = s.clock.In(compareEvery)
			p.Tell(packet.Summary{Sums: s.owners.Summary()})
		}
	}
}

// PassOn has a hub pass on the objects and tombstones in a message that are new to it.
func (s *Spread) PassOn(from *presence.Peer, message packet.Message) {
	switch m := message.(type) {
	case packet.Records:
		var fresh packet.Records
		for _, record := range m {
			id := record.Birth.ID(record.Name)
			record.Body = s.world.Levels.Expand(record.Body)
			if s.world.ByID(id) == nil && !s.world.Despawned(id) && len(record.Body) <= smallBatch {
				fresh = append(fresh, record)
			}
		}
		for batch := range slices.Chunk(fresh, postedRecords) {
			s.news.PassOn(from, batch)
		}
	case packet.Buried:
		fresh := slices.DeleteFunc(slices.Clone(m), func(id authority.ObjectID) bool { return s.world.ByID(id) == nil })
		if len(fresh) > 0 {
			s.news.PassOn(from, fresh)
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
