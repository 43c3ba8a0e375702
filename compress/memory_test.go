package compress

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"testing"
)

func (h *history) size() (records int) {
	for _, t := range h.tracks {
		for r := t.newest; r != nil; r = r.older {
			records++
		}
	}
	return records
}

func TestMemoryStaysBounded(t *testing.T) {
	const objects = 4
	for name, c := range map[string]struct{ delay, packets int }{"acks": {3, minReorder + 10}, "no acks": {-1, maxAckDelay + minReorder + 10}} {
		s := newStream(t, newWorld(DefaultFormat(), 1, objects, 0.01))
		s.run(10)
		s.delay = c.delay
		s.run(3 * maxAckDelay)
		for _, h := range []*history{&s.encoder.history, &s.decoder.history} {
			if len(h.packets) > c.packets || h.size() > objects*c.packets {
				t.Errorf("%s: %d packets and %d records are kept", name, len(h.packets), h.size())
			}
		}
	}
}

// A packet without a base decodes under any number, so one will do for a flood.
func TestAFloodOfStatesIsRefused(t *testing.T) {
	e, d := newLink(t, DefaultFormat())
	entries := make([]Entry, MaxEntries)
	for i := range entries {
		entries[i] = Entry{uint16(i), &State{}}
	}
	payload, _, _ := e.Encode(nil, 0, 0, 1000, entries)
	for seq := range uint64(maxAckDelay) {
		if _, err := d.Decode(seq, 0, payload); err != nil && (seq < 64 || !errors.Is(err, ErrBacklog)) {
			t.Fatalf("packet %d: %v", seq, err)
		}
	}
	if kept := d.size(); kept != d.held || kept > maxBacklog+3*MaxEntries {
		t.Errorf("packets of %d bytes left %d states, counted as %d", len(payload), kept, d.held)
	}
}

func TestABacklogClearsOnceAcksGetThrough(t *testing.T) {
	const objects = 10
	s := newStream(t, newWorld(DefaultFormat(), 1, objects, 0))
	s.decoder.backlog, s.delay = maxBacklog/MaxEntries*objects, -1
	// play returns how many packets were refused.
	play := func(packets int, acks bool) (refused int) {
		for range packets {
			s.advance()
			sent := bySlot(s.encode())
			switch got, err := s.decoder.Decode(s.seq, s.tick, s.payload); {
			case errors.Is(err, ErrBacklog):
				refused++
			case err != nil || !maps.Equal(sent, bySlot(got)):
				t.Fatalf("packet %d came back different: %v", s.seq, err)
			case acks:
				s.encoder.Acked(s.seq)
			}
		}
		return refused
	}
	if play(100, true) > 0 || play(100, false) == 0 {
		t.Fatal("packets must be refused when their acks are lost, and only then")
	}
	if play(maxAckDelay+minReorder, true); play(100, true) > 0 {
		t.Error("packets are still refused")
	}
}

// attack makes a Decoder hold all that it will: every packet's lists at their
// longest, baselines in every slot, and then a backlog.
func attack(t testing.TB, d *Decoder, dataSize int) {
	e, _ := newLink(t, DefaultFormat())
	entries, states := make([]Entry, MaxEntries), make([]State, MaxEntries)
	var seq uint64
	send := func(firstSlot, n int, acked bool) {
		seq++
		for i := range n {
			states[i].Data = fmt.Sprintf("%*d", dataSize, seq)[:dataSize]
			entries[i] = Entry{uint16(firstSlot + i), &states[i]}
		}
		payload, _, err := e.Encode(nil, seq, 0, maxSnapshot, entries[:n])
		if err != nil {
			t.Fatal(err)
		}
		switch _, err := d.Decode(seq, 0, payload); {
		case err != nil && !errors.Is(err, ErrBacklog):
			t.Fatal(err)
		case err == nil && acked:
			e.Acked(seq)
		}
	}
	for i := range 3 * maxSlots / MaxEntries {
		send(i*MaxEntries, MaxEntries, true)
	}
	for range 2 * maxAckDelay {
		send(0, 1, false)
	}
	for range 2 * maxBacklog / MaxEntries {
		send(0, MaxEntries, false)
	}
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

// pinned returns the megabytes that a hostile sender can make a Decoder hold.
func pinned(t testing.TB, objects, dataSize int) float64 {
	_, d := newLink(t, DefaultFormat())
	d.LimitObjects(objects)
	before := liveHeap()
	attack(t, d, dataSize)
	defer runtime.KeepAlive(d)
	return liveHeap() - before
}

func TestAHostileSenderPinsLittleInASmallRoom(t *testing.T) {
	if testing.Short() {
		t.Skip("it codes 300,000 states")
	}
	if megabytes := pinned(t, 20, 0); megabytes > 5 {
		t.Errorf("it pins %.1f MB", megabytes)
	}
}

func BenchmarkHostileSender(b *testing.B) {
	for _, objects := range []int{20, 1000, 10_000, maxSlots} {
		for _, dataSize := range []int{0, MaxData} {
			b.Run(fmt.Sprintf("objects=%d/data=%d", objects, dataSize), func(b *testing.B) {
				for b.Loop() {
					b.ReportMetric(pinned(b, objects, dataSize), "MB")
				}
			})
		}
	}
}

func TestALimitedDecoderRefusesNoHonestPacket(t *testing.T) {
	const objects = 50
	s := newStream(t, newWorld(DefaultFormat(), 1, objects, 0.01))
	s.decoder.LimitObjects(objects)
	s.decoder.LimitObjects(0) // The world has shrunk, but the sender does not know yet.
	s.limit = maxSnapshot
	for _, delay := range []int{3, -1, 3} {
		s.delay = delay
		s.run(backlogPerObject)
	}
}
