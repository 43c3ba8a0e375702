// Package stream sends the states of this peer's objects to each peer that needs
// them, most needed first, and decodes the snapshots that come back.
package stream

import (
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/compress"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/hosts"
	"github.com/baton/baton/internal/room/interest"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/replica"
	"github.com/baton/baton/internal/room/sim"
	"github.com/baton/baton/internal/room/world"
)

// busyFrame is how many states are coded in a frame before the other links'
// snapshots wait a tick. That spreads the links over the ticks between snapshots.
const busyFrame = 500

// Streams are the snapshots to and from every peer.
type Streams struct {
	clock    *clock.Clock
	world    *world.World
	roster   *presence.Roster
	hosts    *hosts.Hosts
	owners   *ownership.Ownership
	interest *interest.Interest
	events   *event.Queue
	sim      *sim.Sim
	replicas *replica.Replicas
	sendRate float64

	objects world.Table[published]
	links   presence.PerLink[sender]
	inbound presence.PerLink[receiver]
	relayed earlyStates      // from any hub
	tied    []*presence.Peer // on the backbone
	coded   int              // states in this frame

	due, unranked []Due
	ranks         []uint64
	entries       []compress.Entry
	ages          []byte
}

// published is an object's state as it is on the wire.
type published struct {
	state   compress.State
	version uint64 // counts the changes of state
	tick    uint64 // of a state that is relayed
	clamped bool   // a value out of range has been reported
}

// sender is the stream to one peer.
type sender struct {
	shape
	encoder  *compress.Encoder // nil until there has been a link
	objects  world.Table[sent]
	pending  world.SlotSet // the objects with a state to send
	inFlight []farPacket
	next     time.Duration // when a snapshot is due
	acked    uint64        // the latest packet known to have arrived
}

// sent is what one peer has been sent about one object.
type sent struct {
	repeated uint8
	priority float32
	version  uint64 // of the state last sent
	recorded uint64 // the version that a record gave it, if any

	// What it has to extrapolate from.
	tag      uint64
	at       time.Duration
	pos, vel geom.Vec3

	// outside says that it has acked a state in lastCell, beyond its interest.
	// Until then, an object that left would stay on its screen.
	outside    bool
	lastAsleep bool
	lastCell   packet.Cell
	insideSeq  uint64
}

// farPacket lists the states in one packet that were beyond the receiver's interest.
type farPacket struct {
	seq    uint64
	states []farState
}

type farState struct {
	object *world.Object
	cell   packet.Cell
	asleep bool
}

// New returns Streams that send each peer that many snapshots a second.
func New(sendRate float64, c *clock.Clock, w *world.World, roster *presence.Roster, h *hosts.Hosts, owners *ownership.Ownership,
	in *interest.Interest, s *sim.Sim, replicas *replica.Replicas, events *event.Queue,
) *Streams {
	return &Streams{
		clock: c, world: w, roster: roster, hosts: h, owners: owners, interest: in, sim: s, replicas: replicas, events: events, sendRate: sendRate,
		links: presence.NewPerLink[sender](roster), inbound: presence.NewPerLink[receiver](roster),
	}
}

// Interval returns the time between snapshots.
func (s *Streams) Interval() time.Duration {
	return max(time.Duration(float64(time.Second)/s.sendRate), s.clock.TickLength())
}

// Flowing reports whether a near peer has just had a snapshot, and so is likely to get another soon.
func (s *Streams) Flowing(p *presence.Peer) bool {
	return !p.Far && s.clock.Time()+s.clock.TickLength()/2 < s.links.Of(p).next
}

// Start begins to stream to a peer.
func (s *Streams) Start(p *presence.Peer) {
	p.Streaming = true
	s.reshape(p)
}

// OfferAll reconsiders everything that this peer streams for one receiver, if there is one.
func (s *Streams) OfferAll(p *presence.Peer) {
	if p == nil || !p.Streaming || !p.Linked {
		return
	}
	out := s.links.Of(p)
	if out.encoder == nil {
		out.encoder, _ = compress.NewEncoder(s.world.Rules.Format) // the format was checked on entering the room
	}
	for o := range s.world.OwnedBy(s.roster.Self) {
		out.offer(o)
	}
	if p.Tie == presence.Client || p.Tie == presence.Fellow {
		for o := range s.world.All {
			if s.relays(p, o) {
				out.offer(o)
			}
		}
	}
}

func (out *sender) offer(o *world.Object) { out.pending.Add(o.Slot) }

// Publish offers every link the states that have changed on the wire.
func (s *Streams) Publish() {
	changed := slices.DeleteFunc(s.sim.TakeChanged(), func(o *world.Object) bool {
		if !o.Mine {
			return true
		}
		pub := s.objects.Of(o)
		state, clamped := s.world.Quantise(o)
		if clamped != 0 && !pub.clamped {
			err := fmt.Errorf("the %v of %q is %w for snapshots: raise Config.Precision", clamped, o.Name(), check.ErrRange)
			s.events.Add(event.Event{Kind: event.Problem, Object: o.Name(), Err: err})
		}
		pub.clamped = clamped != 0
		if state == pub.state {
			return true
		}
		pub.state = state
		pub.version++
		return false
	})
	for _, p := range s.roster.Members() {
		if p.Streaming && p.Linked {
			out := s.links.Of(p)
			for _, o := range changed {
				out.offer(o)
			}
		}
	}
}

// Republish has an object that this peer has taken sent anew, even under a claim
// that it once withdrew.
func (s *Streams) Republish(o *world.Object) { s.objects.Of(o).state.Tag = 0 }

// Reformat follows a change of the snapshots' format.
func (s *Streams) Reformat() {
	for o := range s.world.All {
		s.objects.Of(o).state, _ = s.world.Quantise(o)
	}
}

// Remove frees an object's slot in every encoder.
func (s *Streams) Remove(o *world.Object) {
	for _, p := range s.roster.Members() {
		if encoder := s.links.Of(p).encoder; encoder != nil {
			encoder.Forget(uint16(o.Slot))
		}
	}
}

// NoteRecord spares a peer the snapshot of a resting object whose record it is sent.
// A hub needs it all the same, since only snapshots are relayed.
func (s *Streams) NoteRecord(p *presence.Peer, o *world.Object, state *compress.State) {
	if !s.roster.Sparse && o.Mine && !state.Awake && *state == s.objects.Of(o).state {
		s.links.Of(p).objects.Of(o).recorded = s.objects.Of(o).version
	}
}

// HasHad reports whether a peer has had a state of an object, the last that this
// one published, for at least a time.
func (s *Streams) HasHad(p *presence.Peer, o *world.Object, state *compress.State, d time.Duration) bool {
	out, pub := s.links.Of(p), s.objects.Of(o)
	if out.encoder == nil || pub.state != *state {
		return false
	}
	st := out.objects.Of(o)
	return st.recorded == pub.version || out.encoder.Delivered(uint16(o.Slot), state) && s.clock.Time()-st.at > d+p.AckTimeout()
}

// BeginFrame starts a round of sending.
func (s *Streams) BeginFrame() {
	s.coded, s.tied = 0, s.tied[:0]
	for _, p := range s.roster.Members() {
		if p.Tie != presence.Untied {
			s.tied = append(s.tied, p)
		}
	}
	// Also those that nothing can be sent to, or a link that came back would seem never to have gone.
	for _, p := range s.roster.Members() {
		if p.Streaming && !s.roster.Idle(p) {
			s.reshape(p)
		}
	}
}

// Append appends a snapshot of the leading objects that fit in limit bytes to the
// payload of a peer's next packet, and returns how many that is.
func (s *Streams) Append(p *presence.Peer, payload []byte, limit int, due []Due) ([]byte, int) {
	out, seq := s.links.Of(p), p.Link.NextSeq()
	relayed := Relayed(due)
	if relayed {
		due, limit = s.fitAges(due, limit)
	}
	s.entries = s.entries[:0]
	for _, d := range due[:min(len(due), compress.MaxEntries)] {
		s.entries = append(s.entries, compress.Entry{Slot: uint16(d.object.Slot), State: &d.published.state})
	}
	longer, n, err := out.encoder.Encode(payload, seq, s.clock.Tick(), limit, s.entries)
	if err != nil {
		p.Broken = true // the states came from the same format, so this is a bug; start again
		return payload, 0
	}

	if relayed && len(longer) > len(payload) {
		longer = s.appendAges(longer, due[:n])
	}

	far, area, now := farPacket{seq: seq}, s.areaOf(p), s.clock.Time()
	for _, d := range due[:n] {
		o, st, pub := d.object, d.sent, d.published
		st.repeated = min(st.repeated+1, repeats)
		if st.version != pub.version {
			st.repeated = 1
		}
		if s.within(area, o) {
			st.outside, st.insideSeq = false, seq
		} else {
			st.outside = st.outside && st.tag == o.Tag
			far.states = append(far.states, farState{o, s.interest.CellOf(o.State.Pos), !pub.state.Awake})
		}
		st.priority, st.version, st.tag = 0, pub.version, o.Tag
		st.at, st.pos, st.vel = now, o.State.Pos, o.State.Vel
	}
	if far.states != nil {
		out.inFlight = append(out.inFlight, far)
	}
	if half := s.clock.TickLength() / 2; n > 0 && out.next <= now+half {
		out.next = max(out.next, now-half) + s.Interval()
	}
	s.coded += n
	return longer, n
}

func (s *Streams) within(area interest.Area, o *world.Object) bool {
	return area == nil || area.Has(s.interest.CellOf(o.State.Pos))
}

// Settle follows up the fate of a packet.
func (s *Streams) Settle(p *presence.Peer, outcome link.Outcome) {
	out := s.links.Of(p)
	if outcome.Acked && out.encoder != nil {
		out.encoder.Acked(outcome.Seq)
		out.acked = max(out.acked, outcome.Seq)
	}
	i := slices.IndexFunc(out.inFlight, func(far farPacket) bool { return far.seq == outcome.Seq })
	if i < 0 {
		return
	}
	for _, far := range out.inFlight[i].states {
		if st := out.objects.Of(far.object); outcome.Acked && st.insideSeq < outcome.Seq {
			st.outside, st.lastCell, st.lastAsleep = true, far.cell, far.asleep
		}
	}
	out.inFlight = slices.Delete(out.inFlight, i, i+1)
}
