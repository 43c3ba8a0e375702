package loot

import (
	"cmp"
	"slices"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
)

// maxPolls is the most objects that a host votes on at once. Further bids wait.
const maxPolls = 4096

// poll is a host's vote on one object, and those who want it.
type poll struct {
	packet.Ticket
	bidders []bidder // earliest first
	holder  authority.PeerID
	// grantDue says that the holder has bid again, so its vote needs renewing.
	grantDue   bool
	grantedAt  clock.Uptime
	recalledAt clock.Uptime
}

type bidder struct {
	id authority.PeerID
	packet.Bid
	heardAt clock.Uptime
}

func (l *Loot) pollOn(id authority.ObjectID) *poll {
	if i := slices.IndexFunc(l.polls, func(p *poll) bool { return p.Object == id }); i >= 0 {
		return l.polls[i]
	}
	return nil
}

func (p *poll) drop(id authority.PeerID) {
	p.bidders = slices.DeleteFunc(p.bidders, func(b bidder) bool { return b.id == id })
}

func (l *Loot) takeBid(from authority.PeerID, bid packet.Bid) {
	p := l.pollOn(bid.Object)
	switch {
	case l.world.Despawned(bid.Object):
		l.tellGone(from, bid.Object)
		return
	case p == nil && len(l.polls) == maxPolls:
		return
	case p == nil:
		p = &poll{Ticket: packet.Ticket{Object: bid.Object}}
		l.polls = append(l.polls, p)
	}
	p.drop(from)
	p.bidders = append(p.bidders, bidder{from, bid, l.clock.Now()})
	slices.SortFunc(p.bidders, func(a, b bidder) int { return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.id, b.id)) })
	p.grantDue = p.grantDue || from == p.holder
}

func (l *Loot) takeYield(from authority.PeerID, yield packet.Yield) {
	// A Grant that crossed this Yield has another serial, and still stands.
	if p := l.pollOn(yield.Object); p != nil && p.holder == from && p.Ticket == yield.Ticket {
		p.holder = 0
		if !yield.Bidding {
			p.drop(from)
		}
	}
}

func (l *Loot) closed(p *poll) bool {
	return l.world.Despawned(p.Object) || p.holder == 0 && len(p.bidders) == 0
}

// lend gives a free vote to the earliest bidder, or asks for it back from any other.
func (l *Loot) lend(p *poll) {
	p.bidders = slices.DeleteFunc(p.bidders, func(b bidder) bool {
		return l.clock.Since(b.heardAt) > 2*repeatEvery || b.id != l.roster.Self && l.roster.Reachable(b.id) == nil
	})
	// A silent holder may have won, and be unable to say so.
	lost := p.holder != l.roster.Self && min(l.clock.Since(p.grantedAt), l.roster.Silence(p.holder)) > Patience
	if lost || l.quit(p.holder) {
		p.holder = 0
	}
	if p.holder == 0 && len(p.bidders) > 0 {
		p.holder, p.grantDue = p.bidders[0].id, true
	}
	rank := slices.IndexFunc(p.bidders, func(b bidder) bool { return b.id == p.holder })
	switch {
	case rank == 0 && p.grantDue:
		l.serial++
		p.Serial, p.grantDue, p.grantedAt, p.recalledAt = l.serial, false, l.clock.Now(), clock.Never
		l.tell(p.holder, packet.Grant{Ticket: p.Ticket, Sent: p.bidders[0].Sent, Juries: l.recentJuries()})
	case rank != 0 && p.holder != 0 && l.clock.Since(p.recalledAt) >= repeatEvery:
		p.recalledAt = l.clock.Now()
		l.tell(p.holder, packet.Recall(p.Ticket))
	}
}
