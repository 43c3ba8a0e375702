package stream

import (
	"math"
	"slices"
	"time"

	"github.com/baton/baton/internal/room/interest"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

const (
	// repeats is how many snapshots in a row carry a state that has stopped
	// changing. After that it is sent again only if no ack comes.
	repeats = 5
	// heirEvery is how often the heir gets a far object that moves, so that it
	// could carry on with it.
	heirEvery = 1500 * time.Millisecond
	// apartInterval is the time between snapshots to a peer that is apart. It is the
	// link's heartbeat, so they cost no packets of their own.
	apartInterval = 100 * time.Millisecond
)

// Due is an object that a snapshot should carry.
type Due struct {
	object    *world.Object
	published *published
	sent      *sent
}

type need uint8

const (
	needNever need = iota // until it changes
	needLater
	needNow
)

// Rank returns the objects that a peer is due, most needed first.
// Each gains priority for as long as it waits, so none starves.
func (s *Streams) Rank(p *presence.Peer, ticked bool) []Due {
	if !p.Streaming {
		return nil
	}
	out, tick := s.links.Of(p), s.clock.TickLength()
	// Half a tick early, so that rounding never makes it a whole one late.
	late := s.clock.Time() + tick/2 - out.next
	timely := ticked && !p.Far && late >= 0 && (s.coded <= busyFrame || late+tick >= s.Interval())
	if p.Apart && late < apartInterval-s.Interval() {
		timely = timely && p.Link.Due(s.clock.Wall())
	}
	if out.pending.Len() == 0 || !p.Direct || !timely && !p.BeatDue {
		return nil
	}
	r := ranking{s, p, out, s.interest.Of(p), s.areaOf(p), s.clock.Time(), p.AckTimeout(), p.ID == s.hosts.Heir() && !s.roster.Sparse}
	s.unranked, s.ranks = s.unranked[:0], s.ranks[:0]
	for slot := range out.pending.All {
		d, need := Due{object: s.world.At(slot)}, needNever
		if d.object != nil {
			d.published, d.sent = s.objects.Of(d.object), out.objects.Of(d.object)
			need = r.need(d)
		}
		switch need {
		case needNever:
			out.pending.Remove(slot)
		case needNow:
			d.sent.priority += r.weight(d)
			// Positive floats are in the order of their bits, and integers sort fastest.
			s.ranks = append(s.ranks, uint64(^math.Float32bits(d.sent.priority))<<32|uint64(len(s.unranked)))
			s.unranked = append(s.unranked, d)
		case needLater:
		}
	}
	slices.Sort(s.ranks)
	s.due = s.due[:0]
	for _, rank := range s.ranks {
		s.due = append(s.due, s.unranked[uint32(rank)])
	}
	return s.due
}

// ranking is what all the objects share while they are ranked for one peer.
type ranking struct {
	*Streams
	to         *presence.Peer
	out        *sender
	view       *interest.View
	area       interest.Area
	now        time.Duration
	ackTimeout time.Duration
	toHeir     bool
}

func (r *ranking) need(d Due) need {
	o, st, pub := d.object, d.sent, d.published
	if !o.Mine {
		known := r.relays(r.to, o) && r.refresh(o, pub)
		if !known {
			return needNever
		}
	}
	switch {
	case st.recorded == pub.version:
		return needNever
	case (!o.Mine || r.to.Far) && (!r.to.BeatDue || r.now-st.at < presence.Beat/2):
		return needLater
	case !o.Mine && r.to.Tie == presence.Client && r.foreseen(d):
		return needLater
	case !o.Mine:
	case r.sim.Changed(o), r.clock.Before(o.GuessUntil), pub.state.Tag != o.Tag, r.roster.Alone() && r.owners.Settled(o) != o.Claim:
		return needLater
	}
	waited, fresh, far := r.now-st.at, st.version != pub.version, !r.within(r.area, o)
	if !fresh && (st.repeated >= repeats || !pub.state.Awake || far) && r.out.encoder.Delivered(uint16(o.Slot), &pub.state) {
		return needNever
	}
	if far && st.tag == o.Tag {
		if st.outside && !r.area.Has(st.lastCell) {
			// One that it last saw moving must be seen to stop, or its guess could stray into the area.
			if !r.toHeir && (pub.state.Awake || st.lastAsleep) {
				return needNever
			}
			if pub.state.Awake && waited < heirEvery {
				return needLater
			}
		}
		fresh = fresh && waited > r.ackTimeout
	}
	if fresh || st.repeated < repeats && !far || waited > r.ackTimeout {
		return needNow
	}
	return needLater
}

// foreseen reports whether a client can do without a moving object for one beat,
// since its acks have reached the last state, and the object is where that would put it.
func (r *ranking) foreseen(d Due) bool {
	const metres, radians = 0.12, 0.01
	o, st, waited, tolerance := d.object, d.sent, r.now-d.sent.at, metres
	if r.view.Area != nil {
		tolerance = max(metres, radians*o.State.Pos.Dist(r.view.Focus))
	}
	return waited < presence.Beat*3/2 && st.tag == o.Tag && st.insideSeq <= r.out.acked && d.published.state.Awake &&
		o.State.Pos.Dist(st.pos.Add(st.vel.Scale(waited.Seconds()))) < tolerance
}

// weight is the priority that an object gains in one snapshot.
func (r *ranking) weight(d Due) float32 {
	o, st := d.object, d.sent
	if st.version == d.published.version {
		return 0.5 // the receiver probably has it
	}
	// Each term is bounded, which bounds how much longer the least needy waits.
	seconds, squared := float64(r.now-st.at)*1e-9, 0.0
	for i := range st.pos {
		surprise := o.State.Pos[i] - st.pos[i] - st.vel[i]*seconds
		squared += surprise * surprise
	}
	weight := 1 + min(o.State.Vel.Len()*0.2, 3) + min(math.Sqrt(squared)*10, 4)
	if !d.published.state.Awake {
		weight += 4 // its last state
	}
	if r.view.Area != nil {
		weight *= 1 + 3/(1+o.State.Pos.Dist(r.view.Focus)/20)
	}
	switch {
	case o.Loose():
	case o.Avatar(), r.owners.Driving(o), !o.Mine && o.Body.Vehicle != nil:
		weight *= 64
	default:
		weight *= 8
	}
	return float32(weight)
}
