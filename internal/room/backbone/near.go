package backbone

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
)

const (
	// A peer wants the owners of what will come within nearRange metres in the next
	// lookAhead seconds. That covers agreeing, linking, and blending into the nearer timeline.
	nearRange, lookAhead = 65.0, 2.5
	// nearMargin, in metres, is how much farther one must be before it is let go.
	nearMargin = 20.0
	// touchRange is the distance, in metres, that is worth the last link.
	touchRange = 35.0
	// crashRange is the distance that is worth one link more.
	crashRange = 2.0
	// A hub, and any peer in a full mesh of thriftyFrom or more, streams at a lower rate
	// to players that will stay apartRange metres away. A client does from touchRange.
	thriftyFrom, apartRange = 12, 15.0
	// maxProbes is the most of this peer's objects that distances are measured from.
	maxProbes = 16

	nearEvery = 250 * time.Millisecond
)

// nearness is the storage for choosing the near peers.
type nearness struct {
	nearAt     clock.Uptime
	overdrawAt clock.Uptime
	shed       int
	probes     []probe
	gaps       map[authority.PeerID]gap
	candidates []candidate
}

type probe struct {
	pos, vel geom.Vec3
	reach    float64
}

// gap is the metres between two peers' objects: now, and at their closest within lookAhead.
type gap struct{ now, least float64 }

type candidate struct {
	*presence.Peer
	gap    float64
	rank   float64 // the lower, the sooner it gets a link
	stance packet.Stance
}

func (b *Backbone) agreedNear(p *presence.Peer) bool {
	return b.peers.Of(p).near != packet.Declines && b.links.Of(p).role.Near != packet.Declines
}

// Shed has a hub that is short of upload keep so many fewer peers near.
func (b *Backbone) Shed(peers int) { b.shed = peers }

// chooseNear takes a stance on every member: the nearest first, as far as the links go.
func (b *Backbone) chooseNear() {
	if b.clock.Since(b.nearAt) >= nearEvery {
		b.nearAt = b.clock.Now()
		b.measureGaps()
		b.findApart()
	}
	free, stalled := maxLinks, 0
	b.candidates = b.candidates[:0]
	for _, p := range b.roster.Members() {
		c := b.peers.Of(p)
		if p.Linked || b.needsLink(p) || b.agreedNear(p) { // the link may take a second to come
			c.countsUntil = b.clock.In(linkMemory)
		}
		if b.clock.Before(c.countsUntil) {
			free--
		}
		if c.bypass {
			stalled++
		}
		if next := b.consider(p); next.stance != packet.Declines {
			b.candidates = append(b.candidates, next)
		}
		c.near = packet.Declines
	}
	for _, p := range b.roster.Members() {
		c := b.peers.Of(p)
		if !c.bypass && c.waitingSince != 0 && b.clock.Since(c.waitingSince) > stalledAfter && stalled < maxBypasses && free > 0 {
			c.bypass, stalled, free = true, stalled+1, free-1
		}
	}

	slices.SortFunc(b.candidates, func(x, y candidate) int { return cmp.Or(cmp.Compare(x.rank, y.rank), cmp.Compare(x.ID, y.ID)) })
	left := maxNear
	if b.forwards() {
		left = maxHubNear - b.shed
	}
	for _, next := range b.candidates {
		c := b.peers.Of(next.Peer)
		isNew := !b.clock.Before(c.countsUntil)
		// The fewer links are left, the nearer a peer must come to get one.
		affordable := !isNew || free > 0 && next.gap <= touchRange+(nearRange-touchRange)*float64(free-1)/spareLinks
		// A rush of newcomers can overdraw the links. A crash must not wait for that to pass.
		if left > 0 && isNew && free < 0 && next.gap <= crashRange && !b.clock.Before(b.overdrawAt) {
			affordable, b.overdrawAt = true, b.clock.In(linkMemory)
		}
		if left == 0 || !affordable {
			continue
		}
		if isNew {
			free--
		}
		c.near, left = next.stance, left-1
		next.Wake()
	}
}

// findApart marks the peers that can do with fewer snapshots, where upload is short.
func (b *Backbone) findApart() {
	apart := apartRange
	if b.roster.Sparse && !b.forwards() {
		apart = touchRange
	}
	for _, p := range b.roster.Members() {
		between, measured := b.gaps[p.ID]
		gap := between.least
		if view := b.interest.Of(p); measured && view.Area != nil {
			for _, from := range b.probes {
				gap = min(gap, view.Focus.Dist(from.pos)-from.reach)
			}
		}
		p.Apart = measured && gap > apart && len(b.probes) < maxProbes
	}
}

func (b *Backbone) consider(p *presence.Peer) candidate {
	if !b.roster.Sparse || !b.roster.Ready || !b.roster.Playing(p) {
		return candidate{}
	}
	between, measured := b.gaps[p.ID]
	// Each change of stance is a message through the hubs, so one that is taken has the advantage.
	margin := 0.0
	if b.peers.Of(p).near != packet.Declines {
		margin = nearMargin
	}
	switch {
	case measured && between.least-margin < nearRange:
		// A forecast swings with every turn, so the present counts as much.
		return candidate{p, between.least, (between.now+between.least)/2 - margin, packet.Wants}
	case b.links.Of(p).role.Near == packet.Wants:
		return candidate{p, nearRange, nearRange + 2*nearMargin - margin, packet.Accepts}
	}
	return candidate{}
}

// measureGaps finds how close each peer's players and moving objects will come to this one's.
func (b *Backbone) measureGaps() {
	b.probes = b.probes[:0]
	clear(b.gaps)
	if !b.roster.Sparse && len(b.roster.Members())+1 < thriftyFrom {
		return
	}
	if b.interest.Focused() {
		b.probes = append(b.probes, probe{pos: b.interest.Focus()})
	}
	for _, loose := range [...]bool{false, true} {
		for o := range b.world.OwnedBy(b.roster.Self) {
			if o.Loose() == loose && (!loose || !o.State.Asleep) && len(b.probes) < maxProbes {
				b.probes = append(b.probes, probe{o.State.Pos, o.State.Vel, o.Reach})
			}
		}
	}
	if b.gaps == nil {
		b.gaps = map[authority.PeerID]gap{}
	}
	for o := range b.world.All {
		if o.Mine || o.Static || o.Loose() && o.State.Asleep {
			continue
		}
		for _, from := range b.probes {
			offset, reach := o.State.Pos.Sub(from.pos), o.Reach+from.reach
			next := gap{offset.Len() - reach, closestApproach(offset, o.State.Vel.Sub(from.vel)) - reach}
			if known, ok := b.gaps[o.Claim.Owner]; ok {
				next = gap{min(next.now, known.now), min(next.least, known.least)}
			}
			b.gaps[o.Claim.Owner] = next
		}
	}
}

// closestApproach returns the least length of an offset that changes at a velocity for lookAhead.
func closestApproach(offset, vel geom.Vec3) float64 {
	closing := -offset.Dot(vel)
	if closing <= 0 {
		return offset.Len()
	}
	return offset.Add(vel.Scale(min(closing/vel.Dot(vel), lookAhead))).Len()
}
