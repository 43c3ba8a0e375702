package compress

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/geom"
)

// stream sends a world over a link that loses nothing, and acks after a delay.
type stream struct {
	t testing.TB
	*world
	encoder *Encoder
	decoder *Decoder

	limit, delay int
	seq, tick    uint64
	first        int // the object whose turn it is
	offered      []Entry
	payload      []byte
}

func newStream(t testing.TB, w *world) *stream {
	s := &stream{t: t, world: w, limit: 1000, delay: 3}
	s.encoder, s.decoder = newLink(t, w.format)
	return s
}

// advance moves the world on by a snapshot's interval.
func (s *stream) advance() {
	for range 3 {
		s.step()
		s.tick++
	}
}

// encode offers all objects in turn, and returns those that fitted.
func (s *stream) encode() []Entry {
	s.seq++
	s.encoder.Acked(s.seq - uint64(s.delay))
	s.offered = s.offer(s.offered[:0], s.first, 1)
	payload, n, err := s.encoder.Encode(s.payload[:0], s.seq, s.tick, s.limit, s.offered)
	if err != nil {
		s.t.Fatal(err)
	}
	s.payload, s.first = payload, s.first+n
	return s.offered[:n]
}

func (s *stream) decode() []Entry {
	entries, err := s.decoder.Decode(s.seq, s.tick, s.payload)
	if err != nil {
		s.t.Fatalf("packet %d: %v", s.seq, err)
	}
	return entries
}

func (s *stream) run(packets int) {
	for range packets {
		s.advance()
		if sent := s.encode(); !maps.Equal(bySlot(sent), bySlot(s.decode())) {
			s.t.Fatalf("packet %d came back different", s.seq)
		}
	}
}

func TestPacketsAreFullButNeverOverfull(t *testing.T) {
	s := newStream(t, newWorld(DefaultFormat(), 1, 900, 0))
	for range 60 {
		if s.run(1); len(s.payload) > s.limit || len(s.payload) < s.limit-40 {
			t.Fatalf("packet %d has %d bytes, for a limit of %d", s.seq, len(s.payload), s.limit)
		}
	}
}

func TestAPacketHoldsAtMostMaxEntries(t *testing.T) {
	s := newStream(t, newWorld(DefaultFormat(), 1, MaxEntries+1, 0))
	s.limit = math.MaxInt
	if sent := s.encode(); len(sent) != MaxEntries || len(s.decode()) != MaxEntries {
		t.Errorf("%d entries went in", len(sent))
	}
}

func TestFreeFlightCostsLittle(t *testing.T) {
	s := newStream(t, newWorld(DefaultFormat(), 1, 100, 0))
	if s.run(12); len(s.payload) > 250 {
		t.Errorf("100 thrown objects take %d bytes", len(s.payload))
	}
}

func TestGlidingCostsAsLittle(t *testing.T) {
	w := newWorld(DefaultFormat(), 1, 100, 0)
	s := newStream(t, w)
	w.format.Gravity = geom.Vec3{} // for the world, but not for the link
	if s.run(12); len(s.payload) > 200 {
		t.Errorf("100 gliding objects take %d bytes", len(s.payload))
	}
}

func TestASteadyLinkAllocatesNothing(t *testing.T) {
	for _, posesOnly := range []bool{false, true} {
		f := DefaultFormat()
		f.PosesOnly = posesOnly
		s := newStream(t, newWorld(f, 1, 50, 0))
		s.states[0].Data = "unchanging"
		s.limit = 10_000
		s.run(100)
		// One run of many packets, because AllocsPerRun rounds its mean down.
		if allocs := testing.AllocsPerRun(1, func() {
			for range 100 {
				s.advance()
				s.encode()
				s.decode()
			}
		}); allocs != 0 {
			t.Errorf("poses only %v: %g allocations", posesOnly, allocs)
		}
	}
}

func TestAHugeLimitChangesNothing(t *testing.T) {
	var payloads [2][]byte
	for i, limit := range []int{1 << 16, math.MaxInt / 2} {
		s := newStream(t, newWorld(DefaultFormat(), 1, 20, 0))
		s.limit = limit
		s.run(1)
		payloads[i] = s.payload
	}
	if !slices.Equal(payloads[0], payloads[1]) {
		t.Errorf("%d bytes became %d", len(payloads[0]), len(payloads[1]))
	}
}

func TestForgottenSlotsAreFreedAtBothEnds(t *testing.T) {
	s := newStream(t, newWorld(DefaultFormat(), 1, 200, 0))
	s.run(20)
	s.motions, s.states = s.motions[:10], s.states[:10]
	for slot := range uint16(190) {
		s.encoder.Forget(10 + slot)
	}
	s.run(minReorder + 30)
	if e, d := len(s.encoder.tracks), len(s.decoder.tracks); e != 10 || d != 10 || len(s.encoder.forgotten) > 0 {
		t.Errorf("the encoder keeps %d slots and the decoder %d, want 10", e, d)
	}
}

func TestDelivered(t *testing.T) {
	e, _ := newLink(t, DefaultFormat())
	resting, nudged := State{Word: 1}, State{Word: 2}
	send := func(seq uint64, s *State) {
		if _, _, err := e.Encode(nil, seq, seq, 100, []Entry{{7, s}}); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(want bool, when string) {
		t.Helper()
		if e.Delivered(7, &resting) != want || e.Delivered(7, &nudged) {
			t.Fatalf("%s: delivered is %v", when, !want)
		}
	}
	send(1, &resting)
	expect(false, "before the ack")
	send(2, &resting)
	e.Acked(1)
	expect(true, "after the ack")
	send(3, &nudged)
	expect(false, "with another state on its way")
	if _, _, err := e.Encode(nil, 4+maxAckDelay, 0, 100, []Entry{{8, &resting}}); err != nil {
		t.Fatal(err)
	}
	expect(false, "when that may have arrived")
	send(1000, &resting)
	e.Acked(1000)
	expect(true, "after it was put right")
	e.Forget(7)
	expect(false, "after Forget")
}

func TestEncodeRefusesMistakesAndGoesOn(t *testing.T) {
	s := newStream(t, newWorld(DefaultFormat(), 1, 20, 0))
	s.run(10)
	good := Entry{1, &s.states[1]}
	for want, entries := range map[string][]Entry{
		"offered twice": {good, {2, good.State}, good},
		"no state":      {good, {2, nil}},
		"its data":      {{2, &State{Data: strings.Repeat("x", MaxData+1)}}},
		"its velocity":  {{2, &State{Motion: Motion{Vel: [3]int32{math.MinInt32}}}}},
		"its position":  {{2, &State{Motion: Motion{Pos: [3]int64{math.MinInt64}}}}},
		"its rotation":  {{2, &State{Motion: Motion{Rot: Rotation{Largest: 4}}}}},
	} {
		if out, n, err := s.encoder.Encode(nil, s.seq+1, s.tick, 1000, entries); len(out) > 0 || n > 0 || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %d entries and %v, want an error with %q", n, err, want)
		}
		s.run(2)
	}
	if _, _, err := s.encoder.Encode(nil, s.seq, s.tick, 1000, []Entry{good}); err == nil {
		t.Error("a packet number was used twice")
	}
}

func TestAPacketLeftFarBehindIsStale(t *testing.T) {
	s := newStream(t, newWorld(DefaultFormat(), 1, 3, 0))
	s.run(10)
	seq, tick, payload := s.seq, s.tick, slices.Clone(s.payload)
	s.run(minReorder)
	if _, err := s.decoder.Decode(seq, tick, payload); err != nil {
		t.Errorf("overtaken by %d packets: %v", minReorder, err)
	}
	s.run(1)
	if _, err := s.decoder.Decode(seq, tick, payload); !errors.Is(err, ErrStale) {
		t.Errorf("overtaken by one more: %v", err)
	}
}

// Such runs cost a sender almost no bytes, and the receiver a flag for every slot.
func TestARunOfTooFewRepeatsIsRefused(t *testing.T) {
	s := newStream(t, newWorld(DefaultFormat(), 1, 20, 0))
	s.run(10)
	e := s.encoder
	e.writeHeader(s.seq+1, s.tick)
	e.writeRun(repeatedRun, s.offer(nil, 0, 1)[:2])
	e.codeRunKind(endOfPacket)
	if _, err := s.decoder.Decode(s.seq+1, s.tick, e.coder.Finish(nil)); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), "too few") {
		t.Errorf("got %v", err)
	}
}

func TestASlotThatOccursTwiceIsRefusedAtOnce(t *testing.T) {
	s := newStream(t, newWorld(DefaultFormat(), 1, 1, 0))
	e := s.encoder
	e.writeHeader(1, 0)
	for range MaxEntries + 1 {
		e.writeRun(listedRun, s.offer(nil, 0, 1))
	}
	if _, err := s.decoder.Decode(1, 0, e.coder.Finish(nil)); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), "twice") {
		t.Errorf("got %v", err)
	}
}

// FuzzDecode puts any bytes in place of one packet of a stream. If they are
// refused, the stream must go on as if they had never come.
func FuzzDecode(f *testing.F) {
	start := func(t testing.TB, posesOnly bool) *stream {
		format := DefaultFormat()
		format.PosesOnly = posesOnly
		s := newStream(t, newWorld(format, 1, 4, 0.1))
		s.run(6)
		return s
	}
	for _, posesOnly := range []bool{false, true} {
		s := start(f, posesOnly)
		s.advance()
		s.encode()
		for i := range s.payload {
			spoilt := slices.Clone(s.payload)
			spoilt[i] ^= 0x55
			f.Add(spoilt, posesOnly)
			f.Add(s.payload[:i], posesOnly)
		}
	}
	f.Fuzz(func(t *testing.T, payload []byte, posesOnly bool) {
		s := start(t, posesOnly)
		entries, err := s.decoder.Decode(s.seq+1, s.tick+3, payload)
		for _, entry := range entries {
			if part := s.format.bounds().outside(entry.State); part != "" {
				t.Fatalf("slot %d's %s is out of range", entry.Slot, part)
			}
		}
		if err == nil {
			s.seq++ // a later packet may be built on it
			_, _ = s.decoder.Decode(s.seq+1, s.tick+6, payload)
			return
		}
		if !errors.Is(err, ErrMalformed) {
			t.Fatal(err)
		}
		s.run(6)
	})
}
