// Package backbone lets a large room do without a link between every two peers.
//
// About one peer in seven is a hub. The hubs link to each other, and every other
// peer is the client of one. Between two peers without a link, the hubs forward
// packets that are sealed from end to end. Besides, each peer links to the few
// whose objects are nearest. docs/design/large-rooms.md gives the reasons and the costs.
package backbone

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/interest"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/transport"
)

// Config is what a peer's settings mean to the backbone.
type Config struct {
	// UploadLimit is in kbit/s. Zero means none.
	UploadLimit int
	// Validates says that the game judges the others' motion.
	Validates bool
}

// Backbone is this peer's links, and its ways to the peers that it has none to.
type Backbone struct {
	config   Config
	net      transport.Transport
	clock    *clock.Clock
	world    *world.World
	roster   *presence.Roster
	interest *interest.Interest
	dismiss  func(*presence.Peer)

	directory     transport.Directory // nil if the transport links to everybody
	listed, spare []transport.Peer
	listings      map[authority.PeerID]*listing
	wanted        []transport.Peer

	peers presence.PerPeer[contact]
	links presence.PerLink[talk]

	started   bool
	plannedAt clock.Uptime
	replan    bool // without waiting for the next round

	hubs
	routes
	nearness
	buffers
}

// listing is a peer in the transport's directory.
type listing struct {
	transport.Peer
	reachedAt clock.Uptime // when it was last in reach, or else first listed
}

// contact is what is known of the way to a peer. It outlasts a reset of their link.
type contact struct {
	// A datagram last came over the transport's link at heardAt, and one that showed
	// that it hears this peer at confirmedAt.
	heardAt, confirmedAt clock.Uptime
	countsUntil          clock.Uptime // against maxLinks
	waitingSince         clock.Uptime // for an ack through the hubs, or zero
	bypass               bool         // it has waited too long, and gets a link
	wasDirect            bool         // at the last Prepare
	shunnedUntil         clock.Uptime // as a hub
	beat                 time.Duration
	near                 packet.Stance
	via                  *presence.Peer // the hub that reaches it

	// upkeep is the transport's running total, and carried the bytes sent for others.
	upkeep, carried uint64
}

// talk is what two peers have told each other about the backbone.
type talk struct {
	role, toldRole   packet.Role
	reach, toldReach packet.Reach
	queue
}

// New returns the backbone of a peer that has no links yet. It calls dismiss for a
// member that must leave because a new peer has its name.
func New(config Config, net transport.Transport, c *clock.Clock, w *world.World, roster *presence.Roster, in *interest.Interest,
	dismiss func(*presence.Peer),
) *Backbone {
	b := &Backbone{
		config: config, net: net, clock: c, world: w, roster: roster, interest: in, dismiss: dismiss,
		peers: presence.NewPerPeer[contact](roster), links: presence.NewPerLink[talk](roster),
		plannedAt: clock.Never,
		wanted:    make([]transport.Peer, 0, maxLinks), // never nil, which is everybody
	}
	if sparse, ok := net.(transport.Sparse); ok {
		b.directory = sparse.Directory()
	}
	return b
}

// Start tells the transport which links to make. It must come before the first Poll.
func (b *Backbone) Start() {
	if !b.started && b.directory != nil {
		b.readDirectory()
		b.roster.Sparse = b.sparse()
		b.wantLinks()
	}
	b.started = true
}

// Joined follows up a new link of the transport's.
func (b *Backbone) Joined(who transport.Peer) {
	if p := b.admit(who); p != nil {
		p.Linked, p.Direct, p.Far = true, !b.roster.Sparse, b.roster.Sparse
		c := b.peers.Of(p)
		c.heardAt, c.confirmedAt, b.replan = b.clock.Now(), clock.Never, true
	}
}

// Left follows up the end of such a link.
func (b *Backbone) Left(p *presence.Peer) {
	p.Linked, p.Direct, p.Far, b.replan = false, false, true, true
	if !b.roster.LatelyRouted(p) {
		b.dismiss(p)
	}
}

// admit makes a member of a peer, and returns nil if it may not be one.
func (b *Backbone) admit(who transport.Peer) *presence.Peer {
	id := authority.PeerID(who.Instance)
	if p := b.roster.Member(id); p != nil {
		return p
	}
	if earlier := b.namesake(who); earlier != nil && !earlier.Linked {
		b.dismiss(earlier)
	}
	b.roster.Admit(who)
	p := b.roster.Member(id)
	if p != nil {
		p.Far, b.routesStale = true, true
	}
	return p
}

// member returns a peer that a hub speaks of, if the transport knows it.
func (b *Backbone) member(id authority.PeerID) *presence.Peer {
	if p := b.roster.Member(id); p != nil {
		return p
	}
	l := b.listings[id]
	if l == nil {
		return nil
	}
	// Of two runs under one name, the hubs may still speak of the earlier.
	if other := b.namesake(l.Peer); other != nil {
		b.readDirectory()
		if b.listings[id] == nil || b.listings[other.ID] != nil {
			return nil
		}
		b.dismiss(other)
	}
	return b.admit(l.Peer)
}

func (b *Backbone) namesake(of transport.Peer) *presence.Peer {
	for _, p := range b.roster.Members() {
		if p.Name == of.Name {
			return p
		}
	}
	return nil
}

func (b *Backbone) readDirectory() {
	b.spare = b.directory.AppendMembers(b.spare[:0])
	b.spare = b.spare[:min(len(b.spare), packet.MaxPeers)]
	if slices.Equal(b.spare, b.listed) {
		return
	}
	b.listed, b.spare, b.routesStale = b.spare, b.listed, true
	listings := make(map[authority.PeerID]*listing, len(b.listed))
	for _, who := range b.listed {
		id := authority.PeerID(who.Instance)
		if listings[id] = b.listings[id]; listings[id] == nil {
			listings[id] = &listing{who, b.clock.Now()}
		}
	}
	b.listings, b.roster.Listed = listings, len(b.listed)
}

// sparse reports whether the room is too large for a full mesh.
func (b *Backbone) sparse() bool {
	routed := 0
	for _, p := range b.roster.Members() {
		if p.Routed || p.Tie != presence.Untied {
			routed++
		}
	}
	if b.config.Validates || b.world.Rules.Conduct.Any() {
		return max(len(b.listed), routed) >= judgedMeshUpTo
	}
	return max(len(b.listed), routed) >= fullMeshUpTo
}

// Attaching reports whether this peer is new to a sparse room, and has yet to hear who is in it.
func (b *Backbone) Attaching() bool {
	return b.roster.Sparse && b.roster.Uplink == nil && b.roster.Room != 0 && b.clock.Since(0) < attachWithin
}

// Watch brings each member's [presence.Way] up to date, and plans the links if a
// round is due. It is called once a frame. The status is this peer's own.
func (b *Backbone) Watch(status packet.Status) {
	if b.directory == nil {
		return
	}
	for _, p := range b.roster.Members() {
		b.watchLink(p)
	}
	if since := b.clock.Since(b.plannedAt); since >= planEvery || b.replan && since >= planEvery/4 {
		b.plan(status)
	}
	if b.routesStale {
		b.findRoutes()
		return
	}
	for _, p := range b.roster.Members() {
		b.roster.NoteRoute(p, p.Routed)
	}
}

func (b *Backbone) watchLink(p *presence.Peer) {
	if !p.Linked {
		if p.Tie != presence.Untied {
			b.roster.SetTie(p, presence.Untied)
			b.routesStale = true
		}
		return
	}
	c, role, sparse := b.peers.Of(p), b.links.Of(p).role, b.roster.Sparse
	direct := !sparse || b.clock.Since(c.confirmedAt) < authority.LooseTimeout
	tie := presence.Untied
	switch {
	case !direct || p.Room != b.roster.Room:
	case role.Hub == p.ID && b.forwards():
		tie = presence.Fellow
	case role.Hub == p.ID:
		tie = presence.Hub
	case role.Client && b.forwards():
		tie = presence.Client
	}
	if direct != p.Direct || tie != p.Tie {
		p.Direct, b.replan, b.routesStale = direct, true, true
		b.roster.SetTie(p, tie)
	}
	p.Far = sparse && (!direct || !b.agreedNear(p) && (p.Status.Sparse || !p.Greeted))

	// The beats are a third apart along the way, so that a state never waits long at a hub.
	phase := [...]time.Duration{presence.Fellow: presence.Beat / 3, presence.Client: presence.Beat * 2 / 3}[tie]
	if beat := (b.clock.Room() - phase) / presence.Beat; beat != c.beat {
		c.beat, p.BeatDue = beat, p.Far || tie == presence.Fellow || tie == presence.Client
		p.BeatBegun, p.BeatBytes = false, 0
	}
}

func (b *Backbone) plan(status packet.Status) {
	b.plannedAt, b.replan = b.clock.Now(), false
	b.readDirectory()
	b.roster.Sparse = b.sparse()
	b.elect(status)
	b.chooseHub()
	b.findHeirs()
	b.chooseNear()
	b.listReach()
	b.wantLinks()
}

// Tell sends a peer what has changed about this one's role and reach.
func (b *Backbone) Tell(p *presence.Peer) {
	if b.directory == nil {
		return
	}
	t := b.links.Of(p)
	role := packet.Role{Near: b.peers.Of(p).near}
	if p.Linked {
		role.Hub, role.Client = b.ownHub(), p == b.roster.Uplink || p.ID == b.target
	}
	if role != t.toldRole && (p.Linked || role.Near != t.toldRole.Near) {
		t.toldRole = role
		p.Tell(role)
	}
	// Until it has greeted, one end may yet start again without the other.
	if reach := b.reachFor(p); p.Direct && p.Greeted && !slices.Equal(reach, t.toldReach) {
		p.Tell(difference(t.toldReach, reach))
		t.toldReach = reach
	}
}

// Take takes a message about the backbone.
func (b *Backbone) Take(p *presence.Peer, message packet.Message) {
	switch m := message.(type) {
	case packet.Role:
		b.links.Of(p).role = m
	case packet.Reach:
		reach := difference(b.links.Of(p).reach, m)
		b.links.Of(p).reach, b.routesStale = reach[:min(len(reach), packet.MaxPeers)], true
	}
	b.replan = true
}
