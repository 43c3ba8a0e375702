package compress

import (
	"fmt"
	"math"

	"github.com/baton/baton/compress/internal/entropy"
)

// codec codes the parts of a packet, in either direction.
type codec struct {
	history
	coder  entropy.Coder
	bounds bounds
	units  units

	packet  *packet  // being coded
	base    *packet  // the newest that it is built on, or nil
	learned *learned // the packet's
	crowd   crowd
	seen    *slotSet // the packet's slots so far; only when reading

	// Of the object being coded:
	track    *track
	past     []*record // its baselines, newest first
	lively   int       // their liveliness
	near     [neighbours]neighbour
	outset   outset
	forecast forecast
}

// slotSet has a bit for each slot.
type slotSet [maxSlots / 64]uint64

// add reports whether the slot is new.
func (s *slotSet) add(slot uint16) bool {
	word, bit := &s[slot/64], uint64(1)<<(slot%64)
	fresh := *word&bit == 0
	*word |= bit
	return fresh
}

func newCodec(f Format) (codec, error) {
	if err := f.Validate(); err != nil {
		return codec{}, err
	}
	u := newUnits(f)
	return codec{history: history{depth: u.depth(), tracks: map[uint32]*track{}}, bounds: f.bounds(), units: u}, nil
}

// runKind tells what a run of slots is. A packet is a header and a series of runs.
type runKind uint64

const (
	endOfPacket  runKind = iota
	listedRun            // slots as gaps, with their states
	repeatedRun          // a flag for each of the base packet's slots, with the states of those set
	forgottenRun         // slots as gaps, whose history ends
)

// codeBaseAge codes how many packet numbers ago the base packet was, or 0 for none.
func (c *codec) codeBaseAge(age uint64) uint64 {
	odds := [...]entropy.Odds{-entropy.Unlikely, 0, 0, 0, 0, 0}
	return c.coder.Number(odds[:], age)
}

// start begins a packet that is built on base, which may be nil.
func (c *codec) start(seq, tick uint64, base *packet) {
	c.packet, c.base = c.begin(seq, tick), base
	c.learned = &c.packet.learned
	if base != nil {
		c.packet.base, *c.learned = base.seq, base.learned
	} else {
		*c.learned = untaught
	}
	c.crowd.truncate(0)
}

// codeAcks codes, in descending order, the acks below the base packet's that
// the base packet was not yet built on.
func (c *codec) codeAcks(acks []uint64) ([]uint64, error) {
	count := c.coder.Number(c.learned.ackCount[:], uint64(len(acks)))
	if count > 2*maxAckDelay {
		return acks, fmt.Errorf("%w: it lists %d acks", ErrMalformed, count)
	}
	above := c.base.seq
	for i := range int(count) {
		if c.coder.Reading() {
			acks = append(acks, 0)
		}
		gap := c.coder.Number(c.learned.ackGap[:], above-1-acks[i])
		if gap >= above {
			return acks, fmt.Errorf("%w: it lists an ack before the first packet", ErrMalformed)
		}
		above -= gap + 1
		acks[i] = above
	}
	return acks, nil
}

func (c *codec) codeRunKind(kind runKind) runKind {
	high := index(c.coder.Flag(&c.learned.runKind[0], kind&2 != 0))
	return runKind(high<<1 | index(c.coder.Flag(&c.learned.runKind[1+high], kind&1 != 0)))
}

// codeRun codes a run's slots and states into the packet's records. When
// writing, the entries ascend by slot; when reading, there are none.
func (c *codec) codeRun(kind runKind, entries []Entry) error {
	if kind == repeatedRun {
		return c.codeRepeated(entries)
	}
	more := c.coder.Number(c.learned.runLength[:], uint64(len(entries)-1))
	if more >= MaxEntries {
		return errTooManyEntries
	}
	var next, gap uint64
	for i := range int(more) + 1 {
		var entry Entry
		if i < len(entries) {
			entry = entries[i]
		}
		gap = c.coder.Number(c.learned.slotGap[index(gap == 0)][:], uint64(entry.Slot)-next)
		if gap > math.MaxUint16 || next+gap > math.MaxUint16 {
			return fmt.Errorf("%w: a slot is beyond %d", ErrMalformed, math.MaxUint16)
		}
		entry.Slot, next = uint16(next+gap), next+gap+1
		c.recall(entry.Slot)
		if err := c.codeEntry(entry, kind == forgottenRun); err != nil {
			return err
		}
	}
	return nil
}

func (c *codec) codeRepeated(entries []Entry) error {
	if c.base == nil {
		return fmt.Errorf("%w: it repeats the slots of no packet", ErrMalformed)
	}
	before, present := len(c.packet.records), true
	for _, slot := range c.base.slots {
		entry := Entry{Slot: slot}
		if len(entries) > 0 && entries[0].Slot == slot {
			entry, entries = entries[0], entries[1:]
		}
		c.recall(slot)
		recent := len(c.past) > 0 && c.past[0].seq == c.base.seq
		odds := &c.learned.repeat[c.lively][index(recent)][index(present)]
		if present = c.coder.Flag(odds, entry.State != nil); present {
			if err := c.codeEntry(entry, false); err != nil {
				return err
			}
		} else if len(c.past) > 0 && c.past[0].state.Awake && len(c.packet.slots) < MaxEntries {
			c.packet.slots = append(c.packet.slots, slot) // it will probably be back
		}
	}
	if !worthFlags(len(c.packet.records)-before, len(c.base.slots)) {
		return fmt.Errorf("%w: a run repeats too few slots", ErrMalformed)
	}
	return nil
}

// worthFlags reports whether a repeated run may have so few of the base packet's
// slots. The rule also bounds the flags that a packet can make a Decoder read.
func worthFlags(repeated, of int) bool { return repeated > 0 && 8*repeated >= of }

var errTooManyEntries = fmt.Errorf("%w: it has more than %d objects", ErrMalformed, MaxEntries)

// recall looks up the slot that is to be coded next.
func (c *codec) recall(slot uint16) {
	c.track = c.tracks[uint32(slot)]
	c.past = c.baselines(c.past[:0], c.track, c.packet.seq)
	c.lively = liveliness(c.past)
}

func (c *codec) codeEntry(entry Entry, forgotten bool) error {
	if len(c.packet.records) == MaxEntries {
		return errTooManyEntries
	}
	// At once, since each run of the same slots would search their histories again.
	if c.coder.Reading() && !c.seen.add(entry.Slot) {
		return fmt.Errorf("%w: slot %d occurs twice", ErrMalformed, entry.Slot)
	}
	r := c.add(c.packet, entry.Slot, c.track)
	if r.forgotten = forgotten; forgotten {
		return nil
	}
	if entry.State != nil {
		r.state = *entry.State
	}
	if err := c.codeState(r); err != nil || !c.coder.Reading() {
		return err
	}
	if c.coder.Overrun() {
		return fmt.Errorf("%w: it is cut short", ErrMalformed)
	}
	if part := c.bounds.outside(&r.state); part != "" {
		return fmt.Errorf("%w: slot %d's %s is out of range", ErrMalformed, r.slot, part)
	}
	return nil
}
