package backbone

import (
	"iter"
	"slices"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/transport"
)

// Headers cost more than most packets hold, so those that take one link travel
// together, in bundles, and with the link's own packet if one is due.

// queue is the frames that wait for one link.
type queue struct {
	frames []byte
	sizes  []int
	unpaid int  // the bytes that are for others, which this link pays for as they leave
	twice  bool // a frame that waits cannot be repeated by its author
	// sentAt is when the latest bundle went, and paidAt when the link's rate will have paid for it.
	sentAt, paidAt clock.Uptime
}

// buffers are used again for every datagram.
type buffers struct {
	bundle, sealed []byte
	incoming       []packet.Frame
}

// Datagram is a link's packet, and its author.
type Datagram struct {
	From *presence.Peer
	Data []byte
	// Forwarded says that it came through a hub.
	Forwarded bool
}

// hop returns the linked peer that forwards to another, or nil.
func (b *Backbone) hop(p *presence.Peer) *presence.Peer {
	if via := b.peers.Of(p).via; via != nil && via.Direct {
		return via
	}
	return nil
}

// Route describes the way that packets take to a member.
func (b *Backbone) Route(p *presence.Peer) transport.Route {
	c, route := b.peers.Of(p), transport.Route{Path: transport.Unreachable}
	if p.Linked {
		route = b.net.Route(p.Peer)
		c.upkeep = route.Upkeep
	} else if hop := b.hop(p); hop != nil {
		route = transport.Route{Path: transport.ThroughPeer, Via: hop.Name, Overhead: packet.FrameOverhead + transport.MaxSealOverhead}
	}
	route.Upkeep = c.upkeep + c.carried
	return route
}

// Prepare fits a member's link to its way, and reports whether a packet could leave now.
func (b *Backbone) Prepare(p *presence.Peer) bool {
	p.Link.SetRoute(b.Route(p))
	p.Link.SetQuiet(!p.Linked || p.Paced())
	p.Link.SetBursty(p.Tie != presence.Untied)
	c := b.peers.Of(p)
	if c.wasDirect != p.Direct {
		c.wasDirect = p.Direct
		p.Link.Reroute()
	}
	if p.Direct {
		p.Link.SetMaxDatagram(transport.MaxDatagram)
	} else {
		p.Link.SetMaxDatagram(packet.MaxForwarded)
	}

	// Once a link has had to be made, it is kept until nothing waits.
	acked, _ := p.Link.LastAck()
	switch {
	case p.Link.Backlog(link.Urgent)+p.Link.Backlog(link.Bulk) == 0, !p.Routed:
		c.waitingSince, c.bypass = 0, false
	case p.Linked:
	case c.waitingSince == 0:
		c.waitingSince = b.clock.Now()
	case !acked.IsZero():
		c.waitingSince = max(c.waitingSince, b.clock.UptimeAt(acked))
	}
	if p.Linked {
		return true
	}
	hop := b.hop(p)
	return hop != nil && len(b.links.Of(hop).frames) < maxOwnQueued
}

// Send sends a member its link's packet. While a link is in doubt, it goes both ways.
func (b *Backbone) Send(p *presence.Peer, datagram []byte) {
	if p.Linked {
		b.sendBundle(p, datagram)
	}
	if hop := b.hop(p); hop != nil && !p.Direct {
		if sealed := b.directory.Seal(b.sealed[:0], p.Peer, datagram); sealed != nil {
			b.sealed = sealed
			b.enqueue(hop, packet.Frame{To: p.ID, Data: sealed, Last: b.roster.Closed})
		}
	}
}

// enqueue adds a frame to a link's queue, and returns its size, or zero if it was dropped.
func (b *Backbone) enqueue(hop *presence.Peer, f packet.Frame) int {
	q := &b.links.Of(hop).queue
	before := len(q.frames)
	// Frames that waited for long would only be repeated, and keep the queue full.
	slow := before > max(hop.Link.Stats().Rate/8, maxOwnQueued) && !f.Last
	if slow || before > maxQueued || len(f.Data) > packet.MaxForwarded+transport.MaxSealOverhead {
		return 0
	}
	q.frames = f.Append(q.frames)
	q.sizes = append(q.sizes, len(q.frames)-before)
	return len(q.frames) - before
}

// sendBundle sends the waiting frames that fit beside a link's own packet, if there is one.
func (b *Backbone) sendBundle(p *presence.Peer, own []byte) {
	const ownOverhead = 3
	q, hears := &b.links.Of(p).queue, p.Direct || b.clock.Since(b.peers.Of(p).heardAt) < authority.LooseTimeout
	room, size, count := transport.MaxDatagram-1, 0, 0
	if own != nil {
		room -= len(own) + ownOverhead
	}
	for ; count < len(q.sizes) && size+q.sizes[count] <= room && b.affords(q); count++ {
		size += q.sizes[count]
	}
	if count == 0 && hears {
		b.net.Send(p.Peer, own)
		return
	}
	b.bundle = append(packet.AppendBundle(b.bundle[:0], hears), q.frames[:size]...)
	q.frames, q.sizes = slices.Delete(q.frames, 0, size), slices.Delete(q.sizes, 0, count)
	paid := min(size, q.unpaid)
	q.unpaid -= paid
	b.peers.Of(p).carried += uint64(paid)
	if own != nil {
		b.bundle = packet.Frame{Data: own}.Append(b.bundle)
	} else {
		overhead := b.net.Route(p.Peer).Overhead
		size += overhead
		b.peers.Of(p).carried += uint64(overhead)
	}
	const nanosPerBit = 8e9
	rate := max(p.Link.Stats().Rate, thinRate/8)
	if p.BeatDue || p.Lagging() {
		rate /= 2 // the link's own data waits, and has the same budget
	}
	q.sentAt = b.clock.Now()
	q.paidAt = max(q.paidAt, q.sentAt) + clock.Uptime(int64(size)*nanosPerBit/int64(rate))
	b.net.Send(p.Peer, b.bundle)
	if q.twice {
		b.net.Send(p.Peer, b.bundle)
		q.twice = len(q.sizes) > 0
	}
}

// affords reports whether a link's rate allows more frames now.
func (b *Backbone) affords(q *queue) bool {
	return b.roster.Closed || q.paidAt <= b.clock.In(bundleEvery)
}

// Flush sends the frames that found no packet to ride with.
func (b *Backbone) Flush() {
	for _, p := range b.roster.Members() {
		if !p.Linked {
			continue
		}
		q, every := &b.links.Of(p).queue, bundleEvery
		if p.Tie == presence.Fellow {
			every = fellowBundleEvery
		}
		for len(q.sizes) > 0 && b.affords(q) && (b.clock.Since(q.sentAt) >= every || len(q.frames) >= packet.MaxForwarded || b.roster.Closed) {
			b.sendBundle(p, nil)
		}
	}
}

// Receive yields the packets for this peer in a datagram that came over a link,
// and forwards the others. A peer that has said goodbye may still have that passed on.
func (b *Backbone) Receive(p *presence.Peer, datagram []byte) iter.Seq[Datagram] {
	return func(yield func(Datagram) bool) {
		frames, hears, err := packet.ParseBundle(b.incoming[:0], datagram)
		if b.incoming = frames; err != nil {
			return
		}
		c := b.peers.Of(p)
		c.heardAt = b.clock.Now()
		if hears {
			c.confirmedAt = c.heardAt
		}
		for _, f := range frames {
			if f.To != 0 {
				b.forward(p, f)
			} else if d := b.open(p, f); d.From != nil && d.From.Link != nil && !yield(d) {
				return
			}
		}
	}
}

func (b *Backbone) open(hop *presence.Peer, f packet.Frame) Datagram {
	if f.From == 0 {
		return Datagram{From: hop, Data: f.Data}
	}
	var author transport.Peer
	if p := b.roster.Member(f.From); p != nil && b.directory != nil {
		author = p.Peer
	} else if l := b.listings[f.From]; l != nil {
		author = l.Peer
	} else {
		return Datagram{}
	}
	data := b.directory.Open(author, f.Data)
	if data == nil {
		return Datagram{}
	}
	return Datagram{From: b.member(f.From), Data: data, Forwarded: true}
}

// forward passes a frame on. Only its author's hub may hand it to another, so it cannot loop.
func (b *Backbone) forward(from *presence.Peer, f packet.Frame) {
	to := b.roster.Member(f.To)
	if to == nil || to == from || !b.forwards() {
		return
	}
	hop := to
	switch {
	case to.Direct:
		f.To = 0
	case f.From == 0 && b.hop(to) != nil:
		hop = b.hop(to)
	default:
		return
	}
	if f.From == 0 {
		f.From = from.ID
	}
	b.links.Of(hop).unpaid += b.enqueue(hop, f)
	if f.Last {
		b.links.Of(hop).twice = true
	}
}
