package backbone

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
)

// Every peer works out from the members' statuses whether it is a hub, and whose
// client it is. So neither takes a negotiation, and both settle when the statuses do.

// hubs is this peer's place on the backbone.
type hubs struct {
	sitting       bool
	founding      bool // it played while the room was a full mesh
	forwardsUntil clock.Uptime
	sturdyAt      clock.Uptime // when its links last carried enough
	weakUntil     clock.Uptime
	attachedAt    clock.Uptime // when it last had a hub, or was one

	// target is the hub that it is moving to, since targetAt, and right the one
	// that has been the right one since rightAt.
	target, right     authority.PeerID
	targetAt, rightAt clock.Uptime

	seats   []seat
	clients []authority.PeerID
}

// Describe adds this peer's place on the backbone to its status.
func (b *Backbone) Describe(status packet.Status) packet.Status {
	status.Sparse, status.Hub = b.roster.Sparse, b.sitting
	if status.Sparse {
		status.Clients = b.capacity()
	}
	return status
}

// capacity returns how many clients this peer's upload carries.
func (b *Backbone) capacity() int {
	switch limit := b.config.UploadLimit; {
	case b.clock.Before(b.weakUntil):
		return 0
	case limit != 0:
		return min(max(limit-ownUpload, 0)/clientUpload, maxClients)
	}
	return maxClients
}

func (b *Backbone) forwards() bool { return b.clock.Before(b.forwardsUntil) }

// ownHub returns this peer if it forwards, and otherwise the hub that it knows best.
func (b *Backbone) ownHub() authority.PeerID {
	switch {
	case b.forwards():
		return b.roster.Self
	case b.roster.Uplink != nil:
		return b.roster.Uplink.ID
	}
	return b.target
}

func eligible(s packet.Status) bool { return s.Ready && s.Capacity > 0 && s.Clients >= minClients }

// rank orders candidates coarsely by fitness, and then by seniority. That spares a
// newcomer, which knows the least of the room, from deciding anything.
func rank(a, b packet.Status) int {
	const incumbency, fullCapacity, hosting, step = 0.15, 0.3, 0.3, 0.1
	grade := func(s packet.Status) float64 {
		score := s.Fitness + fullCapacity*float64(s.Clients)/maxClients
		if s.Hub {
			score += incumbency
		}
		if s.Sitting {
			score -= hosting // it has enough to send
		}
		return math.Round(score / step)
	}
	return cmp.Or(cmp.Compare(grade(a), grade(b)), cmp.Compare(b.ReadyAt, a.ReadyAt))
}

// elect decides whether this peer is a hub.
func (b *Backbone) elect(status packet.Status) {
	b.measureUplink()
	self := b.Describe(status)
	present, met, ahead := 1, 1, 0
	for _, p := range b.roster.Members() {
		if b.roster.LinkAlive(p) {
			present++
		}
		if !b.roster.Playing(p) {
			continue
		}
		met++
		// A hub stays until its successor is in place.
		outranks := cmp.Or(rank(p.Status, self), cmp.Compare(p.ID, b.roster.Self)) > 0
		if outranks && eligible(p.Status) && (p.Status.Hub || !b.sitting) {
			ahead++
		}
	}
	seats := max(minHubs, int(math.Ceil(float64(present)/(float64(self.Clients)+0.5))))
	b.founding = b.founding || b.roster.Ready && !b.roster.Sparse
	informed := b.founding || 2*met > len(b.listed) || b.clock.Room()-b.roster.ReadyAt > seekAfter
	switch {
	case !b.roster.Sparse || !eligible(self):
		b.sitting = false
	case b.roster.Alone(), b.roster.Yielding():
	case b.sitting || informed:
		b.sitting = ahead < seats
	}
	if b.sitting {
		b.forwardsUntil = b.clock.In(retireFor)
	}
	b.roster.Hub, b.roster.Forwards = b.sitting, b.forwards()
}

// measureUplink retires a hub whose upload is full. No one link can cure that by sending less, so
// they may not be slowed, and only lose packets. Those that are sent last in a frame lose the most.
func (b *Backbone) measureUplink() {
	links, slowed, lossy := 0, 0, 0
	for _, p := range b.roster.Members() {
		if p.Tie == presence.Untied {
			continue
		}
		links++
		stats := p.Link.Stats()
		if stats.Ceiling < thinRate {
			slowed++
		}
		if stats.Loss > stats.LossIn+thinLoss {
			lossy++
		}
	}
	// One lossy link is blamed on its other end.
	full := 2*slowed > links || lossy > 1 && 4*lossy > links
	if !b.sitting || !full {
		b.sturdyAt = b.clock.Now()
	} else if b.clock.Since(b.sturdyAt) > thinFor {
		b.weakUntil = b.clock.In(weakFor)
	}
}

// chooseHub keeps this peer attached to a hub. It lets one go only once it has the next.
func (b *Backbone) chooseHub() {
	r := b.roster
	if r.Uplink != nil && r.Uplink.Tie != presence.Hub {
		b.shun(r.Uplink)
		r.Uplink, b.routesStale = nil, true
	}
	if b.forwards() || r.Uplink != nil {
		b.attachedAt = b.clock.Now()
	}
	if b.sitting || !r.Sparse && r.Uplink == nil {
		b.target = 0
		return
	}

	next := r.Member(b.target)
	switch {
	case b.target == 0:
	case next != nil && next.Tie == presence.Hub && len(b.links.Of(next).reach) > 0:
		r.Uplink, b.target, b.routesStale = next, 0, true
	case b.forwards():
		b.targetAt = b.clock.Now() // the link is made, and waits for this peer to retire
	case b.clock.Since(b.targetAt) > attachWithin || next != nil && next.Greeted && !next.Status.Hub:
		b.shun(next)
		b.target = 0
	}

	if right := b.rightHub(); right != b.right {
		b.right, b.rightAt = right, b.clock.Now()
	}
	if b.target == 0 && (r.Uplink == nil || r.Uplink.ID != b.right && b.clock.Since(b.rightAt) >= moveAfter) {
		b.target, b.targetAt = b.right, b.clock.Now()
	}
}

func (b *Backbone) shun(p *presence.Peer) {
	if p != nil && !b.roster.Alone() {
		b.peers.Of(p).shunnedUntil = b.clock.In(shunFor)
	}
}

// rightHub returns the hub that this peer should have, or zero if it knows none.
func (b *Backbone) rightHub() authority.PeerID {
	b.seats, b.clients = b.seats[:0], append(b.clients[:0], b.roster.Self)
	for _, p := range b.roster.Members() {
		switch {
		case !b.roster.LinkAlive(p):
		case !p.Status.Hub || !b.roster.InRoom(p):
			b.clients = append(b.clients, p.ID)
		case !b.clock.Before(b.peers.Of(p).shunnedUntil):
			b.seats = append(b.seats, seat{p.ID, p.Status.Clients})
		}
	}
	if len(b.seats) > 0 {
		slices.Sort(b.clients)
		return hubOf(b.roster.Self, b.clients, b.seats)
	}
	for hub := range b.rumouredHubs {
		if p := b.roster.Known(hub); p == nil || !b.clock.Before(b.peers.Of(p).shunnedUntil) {
			return hub
		}
	}
	return 0
}

// rumouredHubs yields the hubs of the linked peers, which is how a newcomer finds
// the backbone, and two halves of one find each other.
func (b *Backbone) rumouredHubs(yield func(authority.PeerID) bool) {
	for _, p := range b.roster.Members() {
		if !p.Direct {
			continue
		}
		if hub := b.links.Of(p).role.Hub; b.listings[hub] != nil && !yield(hub) {
			return
		}
	}
}

// findHeirs marks the peers whose objects this one would be first to adopt: a
// hub's clients, and the hub before it in the order of IDs. It has all their states.
func (b *Backbone) findHeirs() {
	var before *presence.Peer
	for _, p := range b.roster.Members() {
		stillHub := p.Tie == presence.Fellow || p.Bequeaths && p.Status.Hub && b.roster.Silence(p.ID) < 2*time.Second
		if stillHub && (before == nil || b.roster.Self-p.ID < b.roster.Self-before.ID) {
			before = p
		}
	}
	for _, p := range b.roster.Members() {
		// One that has fallen silent keeps the heir that it had.
		if p.Direct || p.Routed {
			p.Bequeaths = p.Tie == presence.Client || p == before
		}
	}
}
