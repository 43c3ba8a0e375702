package compress

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/baton/baton/compress/internal/entropy"
)

// Encoder writes the snapshots for one receiver.
type Encoder struct {
	codec
	next      uint64   // the lowest packet number that is still unused
	acked     *packet  // the highest acked, or nil
	forgotten []uint16 // slots whose notice is not acked yet, ascending
	cost      int      // bytes per 16 objects, as last seen

	acks             []uint64
	order            []uint32
	repeated, listed []Entry
}

// NewEncoder returns an Encoder for a new link, or why the format is invalid.
func NewEncoder(f Format) (*Encoder, error) {
	c, err := newCodec(f)
	if err != nil {
		return nil, err
	}
	return &Encoder{codec: c, cost: 16 * 16}, nil
}

// Encode appends to dst a snapshot of at most limit bytes, and returns how many
// of the leading entries it holds. Pass them in order of priority. The states
// are copied. If it appends nothing, there is nothing to send.
//
// seq is the number of the packet that will carry the snapshot, and must rise
// from one snapshot to the next. tick is when the states were taken. The
// Decoder must be given the same two numbers.
//
// It fails, changing nothing, if seq was used before, a slot occurs twice or
// the format cannot hold a state.
func (e *Encoder) Encode(dst []byte, seq, tick uint64, limit int, entries []Entry) (out []byte, n int, err error) {
	if seq < e.next || seq == never {
		return dst, 0, fmt.Errorf("snapshot in packet %d: packet numbers must rise, and the next is %d", seq, e.next)
	}
	e.writeHeader(seq, tick)
	limit = min(max(limit, 0), maxSnapshot) - endBytes
	e.writeForgotten(limit, entries)
	n, err = e.writeEntries(limit, entries[:min(len(entries), MaxEntries-len(e.packet.records))])
	if err != nil || len(e.packet.records) == 0 {
		e.discard(e.packet)
		return dst, 0, err
	}
	e.codeRunKind(endOfPacket)

	for _, entry := range entries[:n] {
		e.remember(entry.Slot)
	}
	e.keep(e.packet)
	e.next = seq + 1
	e.expire()
	return e.coder.Finish(dst), n, nil
}

// endBytes is the most that the end of a packet adds.
const endBytes = 2

func (e *Encoder) writeHeader(seq, tick uint64) {
	e.coder.StartWriting()
	e.start(seq, tick, e.acked)
	if e.base == nil {
		e.codeBaseAge(0)
		return
	}
	e.codeBaseAge(seq - e.base.seq)
	e.acks = e.acks[:0]
	for _, p := range slices.Backward(e.packets) {
		if p != e.base && p.since != never && p.since > e.base.seq {
			e.acks = append(e.acks, p.seq)
		}
	}
	_, _ = e.codeAcks(e.acks) // only reading can fail
}

// writeForgotten writes the waiting notices, except for slots on offer again.
func (e *Encoder) writeForgotten(limit int, offered []Entry) {
	if len(e.forgotten) == 0 {
		return
	}
	e.listed = e.listed[:0]
	for _, slot := range e.forgotten[:min(len(e.forgotten), maxForgotten)] {
		if !slices.ContainsFunc(offered, func(entry Entry) bool { return entry.Slot == slot }) {
			e.listed = append(e.listed, Entry{Slot: slot})
		}
	}
	before := e.mark()
	if e.writeRun(forgottenRun, e.listed); e.coder.Len() > limit {
		e.rewind(&before)
	}
}

// writeEntries writes as many leading entries as fit. Sorted slots are cheap,
// but what a batch costs is known only afterwards. So it writes a batch that
// should fill most of the room, then smaller ones into what is left.
func (e *Encoder) writeEntries(limit int, entries []Entry) (int, error) {
	n, most := 0, len(entries)
	for most > 0 {
		before, used := e.mark(), e.coder.Len()
		size := min(max((limit-used)*15/e.cost, 1), most)
		if err := e.check(entries[:n+size], n); err != nil {
			return 0, err
		}
		e.writeBatch(entries[n : n+size])
		if size > 3 {
			e.cost = min(max((e.coder.Len()-used)*16/size, 1), maxCost)
		}
		if e.coder.Len() > limit {
			most = min(size-1, size*(limit-used)/max(e.coder.Len()-used, 1))
			e.rewind(&before)
			continue
		}
		n += size
		most = min(len(entries)-n, size)
	}
	return n, nil
}

// maxCost caps Encoder.cost, so that a generous limit always takes a single
// batch, whatever was sent before.
const maxCost = 16 * 48

// check validates the entries from the given one on, and leaves those in
// e.order as slot<<16 | index, ascending.
func (e *Encoder) check(entries []Entry, from int) error {
	e.order = e.order[:0]
	for i, entry := range entries[from:] {
		if entry.State == nil {
			return fmt.Errorf("snapshot of slot %d: it has no state", entry.Slot)
		}
		if part := e.bounds.outside(entry.State); part != "" {
			return fmt.Errorf("snapshot of slot %d: its %s is outside the format's range", entry.Slot, part)
		}
		e.order = append(e.order, uint32(entry.Slot)<<16|uint32(i))
	}
	slices.Sort(e.order)
	for i := 1; i < len(e.order); i++ {
		if e.order[i]>>16 == e.order[i-1]>>16 {
			return errTwice(uint16(e.order[i] >> 16))
		}
	}
	for _, entry := range entries[:from] {
		if _, found := slices.BinarySearchFunc(e.order, entry.Slot, func(key uint32, slot uint16) int {
			return cmp.Compare(uint16(key>>16), slot)
		}); found {
			return errTwice(entry.Slot)
		}
	}
	return nil
}

func errTwice(slot uint16) error { return fmt.Errorf("snapshot of slot %d: it is offered twice", slot) }

// writeBatch writes the entries that check has just put in order.
func (e *Encoder) writeBatch(batch []Entry) {
	var known []uint16
	if e.base != nil {
		known = e.base.slots
	}
	e.split(batch, known)
	if !worthFlags(len(e.repeated), len(known)) {
		e.split(batch, nil)
	}
	e.writeRun(repeatedRun, e.repeated)
	e.writeRun(listedRun, e.listed)
}

// split divides a batch into the known slots and the others.
func (e *Encoder) split(batch []Entry, known []uint16) {
	e.repeated, e.listed = e.repeated[:0], e.listed[:0]
	for _, key := range e.order {
		entry := batch[uint16(key)]
		for len(known) > 0 && known[0] < entry.Slot {
			known = known[1:]
		}
		if len(known) > 0 && known[0] == entry.Slot {
			e.repeated = append(e.repeated, entry)
		} else {
			e.listed = append(e.listed, entry)
		}
	}
}

func (e *Encoder) writeRun(kind runKind, entries []Entry) {
	if len(entries) > 0 {
		e.codeRunKind(kind)
		_ = e.codeRun(kind, entries) // only reading can fail
	}
}

// checkpoint is a point in a packet that the Encoder can go back to.
type checkpoint struct {
	output                entropy.Mark
	learned               learned
	records, slots, crowd int
}

func (e *Encoder) mark() checkpoint {
	return checkpoint{e.coder.Mark(), *e.learned, len(e.packet.records), len(e.packet.slots), e.crowd.len()}
}

func (e *Encoder) rewind(to *checkpoint) {
	e.coder.Rewind(to.output)
	*e.learned = to.learned
	e.truncate(e.packet, to.records)
	e.packet.slots = e.packet.slots[:to.slots]
	e.crowd.truncate(to.crowd)
}

// Acked reports that the receiver has decoded packet seq. Acks may come late,
// twice, out of order or never, and for packets without a snapshot.
func (e *Encoder) Acked(seq uint64) {
	p := e.find(seq)
	if p == nil || p.since != never {
		return
	}
	p.since = e.next
	for _, r := range p.records {
		if r.forgotten && onlyNoticesAfter(r) {
			e.remember(r.slot)
		}
	}
	e.settle(p)
	if e.acked == nil || seq > e.acked.seq {
		e.acked = p
		e.expire()
	}
}

func onlyNoticesAfter(r *record) bool {
	for r != nil && r.forgotten {
		r = r.newer
	}
	return r == nil
}

// expire drops the packets whose acks are overdue or need no more mention.
func (e *Encoder) expire() {
	e.dropIf(func(p *packet) bool {
		if p.since != never {
			return p.since <= e.acked.seq
		}
		return e.next-1-p.seq > maxAckDelay || e.acked != nil && p.seq+maxAckReorder < e.acked.seq
	})
}

// Delivered reports whether the receiver has acked that state of the slot and
// no other was sent since. The slot then need not be sent.
func (e *Encoder) Delivered(slot uint16, s *State) bool {
	t := e.tracks[uint32(slot)]
	if t == nil {
		return false
	}
	for r := t.newest; r != nil && !r.forgotten && r.state == *s; r = r.older {
		if r.packet == nil {
			_, forgotten := slices.BinarySearch(e.forgotten, slot)
			return r.seq >= t.doubt && !forgotten
		}
	}
	return false
}

// Forget frees a slot's baselines at both ends, once a notice in the next
// snapshots is acked. The slot counts as not delivered, and may be sent again
// at any time.
func (e *Encoder) Forget(slot uint16) {
	if at, found := slices.BinarySearch(e.forgotten, slot); !found && e.tracks[uint32(slot)] != nil {
		e.forgotten = slices.Insert(e.forgotten, at, slot)
	}
}

// remember withdraws a slot's notice.
func (e *Encoder) remember(slot uint16) {
	if at, found := slices.BinarySearch(e.forgotten, slot); found {
		e.forgotten = slices.Delete(e.forgotten, at, at+1)
		if t := e.tracks[uint32(slot)]; t != nil {
			t.doubt = e.next
		}
	}
}
