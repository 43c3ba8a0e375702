package compress

import (
	"cmp"
	"math"
	"slices"
)

// never is the packet number that no packet has.
const never = math.MaxUint64

// record is what one packet said about one slot.
type record struct {
	// packet is nil once the record is settled: known to every packet that
	// may still be coded.
	packet       *packet
	newer, older *record
	track        *track
	seq, tick    uint64
	slot         uint16
	forgotten    bool // a notice that the slot's history ends here, in place of a state

	state State
	memo  memo
}

// track is one slot's records, in order of packet number.
type track struct {
	newest *record
	// doubt is the number after the last packet that the Encoder gave up on.
	// The receiver may hold that packet's state.
	doubt uint64
}

// packet is a snapshot that later ones may build on.
type packet struct {
	seq, tick uint64
	base      uint64    // the highest ack that it was built on, or never
	since     uint64    // the first packet known to be built on this one, or never
	records   []*record // until they are settled or dropped
	slots     []uint16  // that a later packet may repeat, ascending
	learned   learned   // what the models knew at its end
	refused   bool      // the Decoder had no room, and read only its acks
}

// history is what one end of a link remembers. The two ends keep different
// amounts, but each packet tells the Decoder which acks the Encoder had, so
// they agree on the baselines.
type history struct {
	depth   int               // how many of a slot's records prediction uses
	tracks  map[uint32]*track // by slot; maps are fastest with keys of this size
	packets []*packet         // ascending
	held    int               // records in all tracks

	spareRecords pool[record]
	spareTracks  pool[track]
	sparePackets pool[packet]
}

// baselines appends the newest records of a track that packet seq is built on.
func (h *history) baselines(dst []*record, t *track, seq uint64) []*record {
	if t == nil {
		return dst
	}
	for r := t.newest; r != nil && len(dst) < h.depth; r = r.older {
		if r.packet != nil && r.packet.since > seq {
			continue
		}
		if r.forgotten {
			break
		}
		dst = append(dst, r)
	}
	return dst
}

// search returns where the packet with that number is, or belongs.
func (h *history) search(seq uint64) (int, bool) {
	return slices.BinarySearchFunc(h.packets, seq, func(p *packet, seq uint64) int { return cmp.Compare(p.seq, seq) })
}

// find returns the packet with that number, or nil.
func (h *history) find(seq uint64) *packet {
	if i, ok := h.search(seq); ok {
		return h.packets[i]
	}
	return nil
}

// begin returns an empty packet, which must be kept or discarded.
func (h *history) begin(seq, tick uint64) *packet {
	p := h.sparePackets.get()
	p.seq, p.tick, p.base, p.since = seq, tick, never, never
	p.records, p.slots, p.refused = p.records[:0], p.slots[:0], false
	return p
}

// add returns a blank record at the end of a packet that is not yet kept.
func (h *history) add(p *packet, slot uint16, t *track) *record {
	r := h.spareRecords.get()
	*r = record{}
	r.packet, r.track, r.seq, r.tick, r.slot = p, t, p.seq, p.tick, slot
	p.records = append(p.records, r)
	return r
}

// truncate takes back all but the first n records of a packet that is not yet kept.
func (h *history) truncate(p *packet, n int) {
	for _, r := range p.records[n:] {
		h.spareRecords.put(r)
	}
	p.records = p.records[:n]
}

func (h *history) discard(p *packet) {
	h.truncate(p, 0)
	h.sparePackets.put(p)
}

// keep enters a finished packet, whose slots are distinct, into the history.
func (h *history) keep(p *packet) {
	at, _ := h.search(p.seq)
	h.packets = slices.Insert(h.packets, at, p)
	h.held += len(p.records)
	for _, r := range p.records {
		if !r.forgotten {
			p.slots = append(p.slots, r.slot)
		}
		if r.track == nil {
			r.track = h.spareTracks.get()
			*r.track = track{}
			h.tracks[uint32(r.slot)] = r.track
		}
		link := &r.track.newest
		for *link != nil && (*link).seq > r.seq {
			r.newer, link = *link, &(*link).older
		}
		if r.older, *link = *link, r; r.older != nil {
			r.older.newer = r
		}
	}
	slices.Sort(p.slots)
	p.slots = slices.Compact(p.slots)
}

// settle notes that every packet from now on is built on p.
func (h *history) settle(p *packet) {
	for _, r := range p.records {
		r.packet = nil
		h.trim(r)
	}
	p.records = p.records[:0]
}

// drop removes a packet. What it has not settled is lost.
func (h *history) drop(p *packet) {
	for _, r := range p.records {
		r.track.doubt = max(r.track.doubt, r.seq+1)
		newer := r.newer
		h.unlink(r)
		if newer != nil && newer.packet == nil {
			h.trim(newer)
		}
	}
	h.sparePackets.put(p)
}

// dropIf drops the packets that are no longer needed.
func (h *history) dropIf(obsolete func(*packet) bool) {
	h.packets = slices.DeleteFunc(h.packets, func(p *packet) bool {
		if !obsolete(p) {
			return false
		}
		h.drop(p)
		return true
	})
}

// trim frees the records that are too old to matter in the run of settled
// records around r.
func (h *history) trim(r *record) {
	for r.newer != nil && r.newer.packet == nil {
		r = r.newer
	}
	for kept := 1; kept < h.depth && !r.forgotten && r.older != nil && r.older.packet == nil; kept++ {
		r = r.older
	}
	for r.older != nil && r.older.packet == nil {
		h.unlink(r.older)
	}
	if r.forgotten && r.older == nil {
		h.unlink(r) // it hides nothing any more
	}
}

func (h *history) unlink(r *record) {
	if r.older != nil {
		r.older.newer = r.newer
	}
	if r.newer != nil {
		r.newer.older = r.older
	} else if r.track.newest = r.older; r.older == nil {
		delete(h.tracks, uint32(r.slot))
		h.spareTracks.put(r.track)
	}
	h.held--
	r.state.Data = ""
	h.spareRecords.put(r)
}

// pool recycles values, so that a link in a steady state allocates nothing.
type pool[T any] []*T

func (p *pool[T]) get() *T {
	last := len(*p) - 1
	if last < 0 {
		return new(T)
	}
	value := (*p)[last]
	*p = (*p)[:last]
	return value
}

func (p *pool[T]) put(value *T) { *p = append(*p, value) }
