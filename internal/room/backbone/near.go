package backbone

import (
	"cmp"
	"math"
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
	nearRange, lookAhead = 55.0, 2.5
	// nearMargin, in metres, is how much farther one must be before it is let go.
	nearMargin = 20.0
	// touchRange is the distance, in metres, that is worth a spare link.
	touchRange = 35.0
	// In a full mesh of thriftyFrom peers or more, players that will stay apartRange
	// metres apart stream to each other at a lower rate.
	thriftyFrom, apartRange = 12, 15.0
	// maxProbes is the most of this peer's objects that distances are measured from.
	maxProbes = 16

	nearEvery = 250 * time.Millisecond
)

// nearness is the storage for choosing the near peers.
type nearness struct {
	nearAt     clock.Uptime
	probes     []probe
	gaps       map[authority.PeerID]float64
	candidates []candidate
}

type probe struct {
	pos, vel geom.Vec3
	reach    float64
}

type candidate struct {
	*presence.Peer
	gap    float64
	stance packet.Stance
}

func (b *Backbone) agreedNear(p *presence.Peer) bool {
	return b.peers.Of(p).near != packet.Declines && b.links.Of(p).role.Near != packet.Declines
}

// chooseNear takes a stance on every member: the nearest first, as far as the links go.
func (b *Backbone) chooseNear() {
	if b.clock.Since(b.nearAt) >= nearEvery {
		b.nearAt = b.clock.Now()
		b.measureGaps()
		b.findApart()
	}
	free := maxLinks
	b.candidates = b.candidates[:0]
	for _, p := range b.roster.Members() {
		c := b.peers.Of(p)
		if p.Linked || b.needsLink(p) {
			c.countsUntil = b.clock.In(linkMemory)
		}
		if b.clock.Before(c.countsUntil) {
			free--
		}
		if next := b.consider(p); next.stance != packet.Declines {
			b.candidates = append(b.candidates, next)
		}
		c.near = packet.Declines
	}

	slices.SortFunc(b.candidates, func(x, y candidate) int { return cmp.Or(cmp.Compare(x.gap, y.gap), cmp.Compare(x.ID, y.ID)) })
	taken := 0
	for _, next := range b.candidates {
		c := b.peers.Of(next.Peer)
		isNew := !b.clock.Before(c.countsUntil)
		if taken == maxNear || isNew && (free <= 0 || free <= spareLinks && next.gap > touchRange) {
			continue
		}
		if isNew {
			free--
		}
		c.near, taken = next.stance, taken+1
	}
}

// findApart marks the peers of a large full mesh that can do with fewer snapshots.
func (b *Backbone) findApart() {
	for _, p := range b.roster.Members() {
		gap, measured := b.gaps[p.ID]
		if view := b.interest.Of(p); measured && view.Area != nil {
			for _, from := range b.probes {
				gap = min(gap, view.Focus.Dist(from.pos)-from.reach)
			}
		}
		p.Apart = !b.roster.Sparse && measured && gap > apartRange && len(b.probes) < maxProbes
	}
}

func (b *Backbone) consider(p *presence.Peer) candidate {
	if !b.roster.Sparse || !b.roster.Ready || !b.roster.Playing(p) {
		return candidate{}
	}
	gap, measured := b.gaps[p.ID]
	if !measured {
		gap = math.Inf(1)
	}
	margin := 0.0
	if b.agreedNear(p) {
		margin = nearMargin
	}
	switch {
	case gap-margin < nearRange:
		return candidate{p, gap - margin/2, packet.Wants}
	case b.links.Of(p).role.Near == packet.Wants:
		return candidate{p, nearRange + nearMargin - margin/2, packet.Accepts}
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
			if o.Loose() == loose && !(loose && o.State.Asleep) && len(b.probes) < maxProbes {
				b.probes = append(b.probes, probe{o.State.Pos, o.State.Vel, o.Reach})
			}
		}
	}
	if b.gaps == nil {
		b.gaps = map[authority.PeerID]float64{}
	}
	for o := range b.world.All {
		if o.Mine || o.Static || o.Loose() && o.State.Asleep {
			continue
		}
		for _, from := range b.probes {
			gap := closestApproach(o.State.Pos.Sub(from.pos), o.State.Vel.Sub(from.vel)) - o.Reach - from.reach
			if least, ok := b.gaps[o.Claim.Owner]; !ok || gap < least {
				b.gaps[o.Claim.Owner] = gap
			}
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
