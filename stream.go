package baton

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/room/packet"
)

const (
	// repeats is how many snapshots in a row carry a state that has stopped
	// changing. After that it is sent again only if no ack comes.
	repeats = 5
	// heirEvery is how often the heir gets a far object that moves, so that it
	// could carry on with it.
	heirEvery = 1500 * time.Millisecond
)

// stream is what one peer has been sent about one object.
type stream struct {
	pending  bool
	repeated uint8
	priority float32
	version  uint64 // of the state last sent
	recorded uint64 // the version that a record gave it, if any

	// What it has to extrapolate from.
	sentTag  uint64
	sentAt   time.Duration // on the room clock
	pos, vel Vec3

	// outside says that it has acked a state in lastCell, beyond its interest.
	// Until then, an object that left would stay on its screen.
	outside    bool
	lastCell   packet.Cell
	lastAsleep bool
	insideSeq  uint64

	recordDue   bool
	claimDue    bool
	claimSentAt time.Duration
	claimAcked  uint64 // the tag of the last claim acked
}

func (s *Session) snapshotInterval() time.Duration {
	return max(time.Duration(float64(time.Second)/s.config.SendRate), s.timeOf(1))
}

func (p *peer) offer(o *Object) {
	if st := p.stream(o); !st.pending {
		st.pending, p.pending = true, append(p.pending, o)
	}
}

// offerAll reconsiders everything that this peer owns for one receiver.
func (s *Session) offerAll(p *peer) {
	if !p.streaming {
		return
	}
	for o := range s.world.all {
		if o.mine {
			p.offer(o)
		}
	}
}

type ranked struct {
	object   *Object
	priority float32
}

func sortRanked(list []ranked) {
	slices.SortFunc(list, func(a, b ranked) int { return cmp.Compare(b.priority, a.priority) })
}

// rank returns the objects that a snapshot to a peer should carry, most needed
// first. Each gains priority for as long as it waits, so none starves.
func (s *Session) rank(p *peer) []ranked {
	due, patience := s.scratch.ranked[:0], p.patience()
	p.pending = slices.DeleteFunc(p.pending, func(o *Object) bool {
		if o.gone {
			return true
		}
		st := p.stream(o)
		need := s.need(p, o, st, patience)
		if need == needNow {
			st.priority += s.weight(p, o, st)
			due = append(due, ranked{o, st.priority})
		}
		st.pending = need != needNever
		return !st.pending
	})
	sortRanked(due)
	s.scratch.ranked = due
	return due
}

type need uint8

const (
	needNever need = iota // until it changes
	needLater
	needNow
)

func (s *Session) need(p *peer, o *Object, st *stream, patience time.Duration) need {
	switch {
	case !o.mine, st.recorded == o.version:
		return needNever
	case o.changed || o.blind() || o.published.Tag != o.tag, s.standing.alone && s.register.Settled(o.id) != o.claim:
		return needLater
	}
	waited, fresh := s.Time()-st.sentAt, st.version != o.version
	far := p.area != nil && !p.area.has(s.cellOf(o.logic.Pos))
	if !fresh && (st.repeated >= repeats || !o.published.Awake || far) && p.encoder.Delivered(uint16(o.slot), &o.published) {
		return needNever
	}
	if far && st.sentTag == o.tag {
		if st.outside && !p.area.has(st.lastCell) {
			// One that it last saw moving must be seen to stop, or its guess could stray into the area.
			if p.id != s.hosting.heir && (o.published.Awake || st.lastAsleep) {
				return needNever
			}
			if o.published.Awake && waited < heirEvery {
				return needLater
			}
		}
		fresh = fresh && waited > patience
	}
	if fresh || st.repeated < repeats && !far || waited > patience {
		return needNow
	}
	return needLater
}

// weight is the priority that an object gains in one snapshot.
func (s *Session) weight(p *peer, o *Object, st *stream) float32 {
	if st.version == o.version {
		return 0.5 // the receiver probably has it
	}
	// Each term is bounded, which bounds how much longer the least needy waits.
	surprise := o.logic.Pos.Dist(st.pos.Add(st.vel.Scale((s.Time() - st.sentAt).Seconds())))
	weight := 1 + min(o.logic.Vel.Len()/5, 3) + min(surprise/0.1, 4)
	if !o.published.Awake {
		weight += 4 // its last word
	}
	if p.area != nil {
		weight *= 1 + 3/(1+o.logic.Pos.Dist(p.focus)/20)
	}
	switch {
	case o.loose():
	case o.seated && o.Held(), o.body.Transient:
		weight *= 64 // a player's car or avatar
	default:
		weight *= 8
	}
	return float32(weight)
}

// appendSnapshot appends the leading objects that fit, and returns how many that is.
func (s *Session) appendSnapshot(p *peer, payload []byte, limit int, due []ranked, sent *sentPacket) ([]byte, int) {
	entries := s.scratch.entries[:0]
	for _, r := range due[:min(len(due), compress.MaxEntries)] {
		entries = append(entries, compress.Entry{Slot: uint16(r.object.slot), State: &r.object.published})
	}
	s.scratch.entries = entries
	longer, n, err := p.encoder.Encode(payload, sent.seq, s.tick, limit, entries)
	if err != nil {
		p.broken = true // the states came from the same format, so this is a bug; start again
		return payload, 0
	}
	for _, r := range due[:n] {
		o, st := r.object, p.stream(r.object)
		if st.repeated = min(st.repeated+1, repeats); st.version != o.version {
			st.repeated = 1
		}
		if cell := s.cellOf(o.logic.Pos); p.area.has(cell) {
			st.outside, st.insideSeq = false, sent.seq
		} else {
			st.outside = st.outside && st.sentTag == o.tag
			sent.far = append(sent.far, sentFar{o, cell, !o.published.Awake})
		}
		st.priority, st.version, st.sentTag = 0, o.version, o.tag
		st.sentAt, st.pos, st.vel = s.Time(), o.logic.Pos, o.logic.Vel
	}
	return longer, n
}
