package compress

import (
	"errors"
	"fmt"
	"slices"
)

// ErrStale is returned for a packet that so many others have overtaken that its
// baselines are gone. Treat it as lost.
var ErrStale = errors.New("snapshot is too far out of order")

// ErrBacklog is returned while a Decoder holds too many states whose acks the
// sender has not used. Treat the packet as lost; the backlog clears as more come.
var ErrBacklog = errors.New("too many states of earlier snapshots are waiting")

// Decoder reads the snapshots of one sender.
type Decoder struct {
	codec
	patience uint64 // half a second, in ticks
	horizon  uint64 // packets before this one are stale
	// It keeps baselines for so many slots, and backlog states besides.
	slots, backlog int
	limited        bool

	acks    []uint64
	undo    []promotion
	states  []State
	entries []Entry
}

// promotion is a packet's former since, to be put back if decoding fails.
type promotion struct {
	packet *packet
	since  uint64
}

// NewDecoder returns a Decoder for a new link, or why the format is invalid.
func NewDecoder(f Format) (*Decoder, error) {
	c, err := newCodec(f)
	if err != nil {
		return nil, err
	}
	c.seen = new(slotSet)
	return &Decoder{codec: c, patience: uint64(f.TickRate / 2), slots: maxSlots, backlog: maxBacklog}, nil
}

// LimitObjects says how many objects the sender can have at present, so that a
// hostile one cannot make the Decoder hold more than an honest one might need.
// Call it as often as the number changes. The highest counts, since the sender
// forgets slots at its own pace. Without a call, there is room for every slot.
func (d *Decoder) LimitObjects(objects int) {
	if !d.limited {
		d.limited, d.slots, d.backlog = true, 0, 0
	}
	objects = min(max(objects, 0), maxSlots) + spareObjects
	d.slots, d.backlog = max(d.slots, objects), max(d.backlog, min(objects*backlogPerObject, maxBacklog))
}

// Decode returns the entries of the snapshot in packet seq, in no particular
// order. They and their states are valid until the next call. An empty payload
// has none.
//
// Ack a packet only if it decoded. An error wraps ErrMalformed, ErrStale or
// ErrBacklog, and does no harm to later packets.
func (d *Decoder) Decode(seq, tick uint64, payload []byte) ([]Entry, error) {
	if len(payload) == 0 {
		return nil, nil
	}
	if seq < d.horizon || seq == never {
		return nil, ErrStale
	}
	d.coder.StartReading(payload)
	var base *packet
	if age := d.codeBaseAge(0); age > 0 {
		if base = d.find(seq - age); base == nil || age > seq {
			return nil, fmt.Errorf("%w: it is built on a packet that never came", ErrMalformed)
		}
	}
	d.start(seq, tick, base)
	earlier := d.find(seq)
	refused := d.full() || earlier != nil && earlier.refused
	d.packet.refused, d.undo = refused, d.undo[:0]
	if err := d.read(); err != nil {
		for _, u := range d.undo {
			u.packet.since = u.since
		}
		d.discard(d.packet)
		return nil, err
	}

	d.states, d.entries = slices.Grow(d.states[:0], len(d.packet.records)), d.entries[:0]
	for _, r := range d.packet.records {
		if !r.forgotten {
			d.states = append(d.states, r.state)
			d.entries = append(d.entries, Entry{r.slot, &d.states[len(d.states)-1]})
		}
	}
	if earlier != nil {
		d.discard(d.packet) // a repeat
	} else {
		d.keep(d.packet)
		d.packet.records, d.packet.slots = fitted(d.packet.records), fitted(d.packet.slots)
		d.expire()
	}
	if refused {
		return nil, ErrBacklog
	}
	return d.entries, nil
}

// fitted gives up the room that a recycled packet has from a much larger one. A
// thousand packets are kept, and the backlog counts only what they use.
func fitted[T any](list []T) []T {
	if cap(list) > 4*len(list)+64 {
		return append([]T(nil), list...)
	}
	return list
}

// full reports whether new states must be refused. A refused packet is still kept
// for its acks and its place in the order, which is what clears the backlog.
func (d *Decoder) full() bool { return d.held-d.depth*min(len(d.tracks), d.slots) > d.backlog }

func (d *Decoder) read() (err error) {
	if d.base != nil {
		if d.acks, err = d.codeAcks(d.acks[:0]); err != nil {
			return err
		}
		d.promote(d.base)
		for _, seq := range d.acks {
			d.promote(d.find(seq))
		}
	}
	if d.packet.refused {
		return nil
	}
	*d.seen = slotSet{}
	for kind := d.codeRunKind(0); kind != endOfPacket; kind = d.codeRunKind(0) {
		if err := d.codeRun(kind, nil); err != nil {
			return err
		}
	}
	if !d.coder.AtEnd() {
		return fmt.Errorf("%w: its length does not match its content", ErrMalformed)
	}
	return nil
}

// promote notes that the packet being read is built on p. If p is nil, it was
// settled and dropped already.
func (d *Decoder) promote(p *packet) {
	if p != nil && p.since > d.packet.seq {
		d.undo = append(d.undo, promotion{p, p.since})
		p.since = d.packet.seq
	}
}

// expire moves the horizon, and frees what no packet from there on can need.
func (d *Decoder) expire() {
	newest := d.packets[len(d.packets)-1]
	at, _ := d.search(d.horizon)
	var anchor *packet
	for i, p := range d.packets[at:max(at, len(d.packets)-minReorder-1)] {
		if newest.tick-p.tick <= d.patience && len(d.packets)-at-i <= maxAckDelay && !d.full() {
			break
		}
		anchor = p
	}
	if anchor == nil {
		return
	}
	// The sender's acks only grow, so whatever the anchor is built on, all later packets are.
	seq, base := anchor.seq, anchor.base
	d.horizon = seq + 1
	d.dropIf(func(p *packet) bool {
		if p.since <= seq {
			d.settle(p)
			return p.seq != base
		}
		return p.seq < seq && seq-p.seq > maxAckDelay || base != never && p.seq < base && base-p.seq > maxAckReorder
	})
}
