package backbone

import (
	"slices"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/transport"
)

// A hub tells the other hubs who its clients are, and its clients whom it can
// reach. Only the changes to those lists are sent, so a steady room pays nothing to
// know who is alive.

// routes is what this peer can forward to.
type routes struct {
	routesStale bool
	// The lists are shared with the links that were told them, so they never change in place.
	forHubs, forClients packet.Reach
	scratch             packet.Reach
}

// findRoutes gives each member the hub that reaches it, and admits those that are new.
func (b *Backbone) findRoutes() {
	for _, p := range b.roster.Members() {
		b.peers.Of(p).via = nil
	}
	for _, hub := range slices.Clone(b.roster.Members()) {
		if hub.Tie != presence.Fellow && (hub.Tie != presence.Hub || hub != b.roster.Uplink && hub.ID != b.target) {
			continue
		}
		for _, id := range b.links.Of(hub).reach {
			if p := b.member(id); p != nil && p != hub {
				b.peers.Of(p).via = hub
			}
		}
	}
	for _, p := range b.roster.Members() {
		b.roster.NoteRoute(p, b.peers.Of(p).via != nil)
	}
	b.routesStale = false
}

func (b *Backbone) listReach() {
	list := func(last packet.Reach, has func(*presence.Peer) bool) packet.Reach {
		b.scratch = b.scratch[:0]
		for _, p := range b.roster.Members() {
			if b.forwards() && has(p) {
				b.scratch = append(b.scratch, p.ID)
			}
		}
		slices.Sort(b.scratch)
		if slices.Equal(b.scratch, last) {
			return last
		}
		return slices.Clone(b.scratch)
	}
	b.forHubs = list(b.forHubs, func(p *presence.Peer) bool { return p.Tie == presence.Client })
	b.forClients = list(b.forClients, func(p *presence.Peer) bool {
		return p.Direct && p.Room == b.roster.Room || b.peers.Of(p).via != nil
	})
}

func (b *Backbone) reachFor(p *presence.Peer) packet.Reach {
	switch p.Tie {
	case presence.Fellow:
		return b.forHubs
	case presence.Client:
		return b.forClients
	}
	return nil
}

// difference returns the peers that are in only one of two lists, in order. So it
// both finds the change from one list to another, and applies that change.
func difference(a, b packet.Reach) (either packet.Reach) {
	all := slices.Concat(a, b)
	slices.Sort(all)
	for _, id := range all {
		if last := len(either) - 1; last >= 0 && either[last] == id {
			either = either[:last]
		} else {
			either = append(either, id)
		}
	}
	return either
}

// wantLinks tells the transport which links this peer needs.
func (b *Backbone) wantLinks() {
	if !b.roster.Sparse {
		b.directory.Want(nil)
		return
	}
	b.wanted = b.wanted[:0]
	for _, p := range b.roster.Members() {
		if b.needsLink(p) || b.agreedNear(p) {
			b.want(p.Peer)
		}
	}
	b.wantListed(b.target)
	if b.forwards() {
		for hub := range b.rumouredHubs {
			b.wantListed(hub)
		}
	}
	b.seek()
	b.directory.Want(b.wanted)
}

func (b *Backbone) want(who transport.Peer) {
	if !slices.Contains(b.wanted, who) {
		b.wanted = append(b.wanted, who)
	}
}

func (b *Backbone) wantListed(id authority.PeerID) {
	if l := b.listings[id]; l != nil {
		b.want(l.Peer)
	}
}

// needsLink reports whether a member needs a link, near or not.
func (b *Backbone) needsLink(p *presence.Peer) bool {
	switch {
	case p == b.roster.Uplink, p.ID == b.target, b.forwards() && p.Status.Hub && b.roster.InRoom(p):
		return true
	case p.Linked && (!p.Routed || !b.roster.Ready):
		return true
	}
	return b.peers.Of(p).bypass || b.clock.Before(p.WatchedUntil)
}

// seek tries links to the peers that no hub reaches. That mends a split room. A
// client leaves it to its hub, or a peer that is paused would get a link from everybody.
func (b *Backbone) seek() {
	var lost []transport.Peer
	for _, who := range b.listed {
		id := authority.PeerID(who.Instance)
		l, p := b.listings[id], b.roster.Known(id)
		if p != nil && (p.Routed || p.Direct || p.Quit) {
			l.reachedAt = b.clock.Now()
		} else if b.clock.Since(l.reachedAt) > seekAfter && (p == nil || !p.Linked) {
			lost = append(lost, who)
		}
	}
	if len(lost) == 0 || !b.forwards() && b.clock.Since(b.attachedAt) < seekAfter/2 {
		return
	}
	// Each peer starts elsewhere in the list.
	first := uint64(b.roster.Self)%packet.MaxPeers + uint64(b.clock.Since(0)/seekTurn)*maxSought
	for i := range uint64(min(len(lost), maxSought)) {
		b.want(lost[(first+i)%uint64(len(lost))])
	}
}
