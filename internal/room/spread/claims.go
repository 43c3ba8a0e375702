// Package spread tells the other peers what exists and who owns it: claims,
// records of new objects, and despawns.
//
// A peer sends its own claims to everybody, as state: each packet carries the
// claim that is in force as it leaves, until one is acked. Nothing queues behind
// a loss, and a claim that was withdrawn is never sent late. Where a claim's
// maker could not finish the job, peers find out by comparing digests.
//
// In a sparse room, a claim on an object that anybody may take needs no author. It
// goes to the linked peers, and the hubs repeat it as their own word, as any peer
// does in a repair. Every other claim also goes from its maker to everybody.
package spread

import (
	"slices"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/broadcast"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/replica"
	"github.com/baton/baton/internal/room/stream"
	"github.com/baton/baton/internal/room/world"
)

const (
	// maxClaimsAtOnce is more than a packet holds.
	maxClaimsAtOnce = 100
	// fewClaims can ride in every packet until they are acked.
	fewClaims = 8
)

// Spread is what each peer has yet to be told.
type Spread struct {
	clock    *clock.Clock
	world    *world.World
	roster   *presence.Roster
	owners   *ownership.Ownership
	replicas *replica.Replicas
	streams  *stream.Streams
	news     *broadcast.Broadcast

	room    outbox // what is to be posted
	links   presence.PerLink[outbox]
	relayed world.Table[uint64] // the tag of the last claim that was passed on
	// digest has been this peer's since changedAt.
	digest    uint32
	changedAt clock.Uptime
	due       []*world.Object
}

// outbox is what one peer is due.
type outbox struct {
	objects  world.Table[told]
	claims   []*world.Object
	inFlight []claimPacket
	records  []*world.Object
	despawns []packet.Despawn
	// tombstones are despawns that it has missed, and history those from before it joined.
	tombstones, history []authority.ObjectID
	fetch               packet.Fetch // being answered, unless its Round is zero
	repair
}

// told is what one peer has been told about one object.
type told struct {
	recordDue bool
	claimDue  bool
	sentAt    clock.Uptime
	acked     uint64 // the tag of the last claim acked
}

type claimPacket struct {
	seq    uint64
	claims []sentClaim
}

type sentClaim struct {
	object *world.Object
	claim  authority.Claim
}

// New returns a Spread with nothing to tell.
func New(c *clock.Clock, w *world.World, roster *presence.Roster, owners *ownership.Ownership, replicas *replica.Replicas, streams *stream.Streams,
	news *broadcast.Broadcast,
) *Spread {
	return &Spread{clock: c, world: w, roster: roster, owners: owners, replicas: replicas, streams: streams, news: news, links: presence.NewPerLink[outbox](roster)}
}

// AnnounceClaim sends the room a claim that this peer has made.
func (s *Spread) AnnounceClaim(c ownership.Change) {
	o := c.Object
	needsAuthor := !c.Old.Loose() || o.Guarded()
	*s.relayed.Of(o) = o.Tag
	for _, p := range s.roster.Members() {
		if p.Room == s.roster.Room && (p.Linked || needsAuthor || p.ID == c.New.Owner) {
			s.links.Of(p).sendClaim(o)
			p.Wake()
		}
	}
}

// Relay has a hub pass on a claim that a peer sent, if it is in force and is news.
func (s *Spread) Relay(from *presence.Peer, claim *packet.Claim) {
	if !s.roster.Forwards {
		return
	}
	o := s.world.ByID(claim.Object)
	if o == nil || o.Claim != claim.Claim || *s.relayed.Of(o) == o.Tag {
		return
	}
	*s.relayed.Of(o) = o.Tag
	for _, p := range s.roster.Members() {
		if presence.Onward(from, p) && p.ID != o.Claim.Owner {
			s.links.Of(p).sendClaim(o)
		}
	}
}

func (out *outbox) sendClaim(o *world.Object) {
	t := out.objects.Of(o)
	if !t.claimDue {
		t.claimDue, out.claims = true, append(out.claims, o)
	}
	t.sentAt = clock.Never
}

// ClaimBacklog returns how many claims a peer has yet to ack.
func (s *Spread) ClaimBacklog(p *presence.Peer) int { return len(s.links.Of(p).claims) }

// Pending reports whether a peer has yet to ack anything.
func (s *Spread) Pending(p *presence.Peer) bool {
	out := s.links.Of(p)
	return len(s.room.records)+len(out.claims)+len(out.records)+len(out.despawns)+len(out.tombstones)+p.Link.Backlog(link.Urgent)+p.Link.Backlog(link.Bulk) > 0
}

// DueClaims returns the objects whose claims a peer's next packet should carry,
// and whether they are worth a packet of their own.
func (s *Spread) DueClaims(p *presence.Peer) (due []*world.Object, pressing bool) {
	out := s.links.Of(p)
	if len(out.claims) == 0 || s.roster.Alone() {
		return nil, false
	}
	out.claims = slices.DeleteFunc(out.claims, func(o *world.Object) bool {
		t := out.objects.Of(o)
		t.claimDue = t.claimDue && t.acked != o.Tag && !o.Gone
		return !t.claimDue
	})
	s.due = s.due[:0]
	overdue := s.clock.In(-p.AckTimeout())
	for _, o := range out.claims {
		late := out.objects.Of(o).sentAt < overdue
		// To a far peer, only a gift is worth more than the next beat.
		pressing = pressing || late && (!p.Paced() || o.Claim.Owner == p.ID || s.roster.Leaving)
		if late || len(out.claims) <= fewClaims && !p.Paced() {
			s.due = append(s.due, o)
		}
		if len(s.due) == maxClaimsAtOnce {
			break
		}
	}
	return s.due, pressing
}

// FillClaims puts the claims on some objects in a packet. A gift comes with a state.
func (s *Spread) FillClaims(p *presence.Peer, out *packet.Packet, objects []*world.Object) {
	out.Digest, out.Claims = s.owners.Digest(), out.Claims[:0]
	for _, o := range objects {
		claim := packet.Claim{Object: o.ID, Claim: o.Claim}
		if claim.Owner == p.ID {
			claim.State = s.replicas.Latest(o)
		}
		out.Claims = append(out.Claims, claim)
	}
}

// NoteSent notes which of those claims fitted in a peer's next packet.
func (s *Spread) NoteSent(p *presence.Peer, objects []*world.Object) {
	if len(objects) == 0 {
		return
	}
	out, sent := s.links.Of(p), claimPacket{seq: p.Link.NextSeq()}
	for _, o := range objects {
		out.objects.Of(o).sentAt, sent.claims = s.clock.Now(), append(sent.claims, sentClaim{o, o.Claim})
	}
	out.inFlight = append(out.inFlight, sent)
}

// Settle follows up the fate of a packet. A claim that is acked is settled.
func (s *Spread) Settle(p *presence.Peer, outcome link.Outcome) {
	out := s.links.Of(p)
	i := slices.IndexFunc(out.inFlight, func(sent claimPacket) bool { return sent.seq == outcome.Seq })
	if i < 0 {
		return
	}
	claims := out.inFlight[i].claims
	out.inFlight = slices.Delete(out.inFlight, i, i+1)
	for _, c := range claims {
		if o := c.object; outcome.Acked && !o.Gone {
			s.owners.Merge(o, c.claim, nil)
			if o.Claim == c.claim {
				out.objects.Of(o).acked = o.Tag
			}
		}
	}
}
