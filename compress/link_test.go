package compress

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/geom"
	"pgregory.net/rapid"
)

// world is a set of bouncing balls that sometimes sleep, jump and change hands.
type world struct {
	format  Format
	random  *rand.Rand
	motions []geom.Motion
	states  []State
	// upset is the chance that something other than motion happens to an object in a tick.
	upset float64
}

func newWorld(f Format, seed uint64, objects int, upset float64) *world {
	w := &world{f, rand.New(rand.NewPCG(seed, 1)), make([]geom.Motion, objects), make([]State, objects), upset}
	for i := range w.motions {
		w.throw(i, 20)
		w.states[i].Tag = uint64(i)<<32 | 7
	}
	w.step()
	return w
}

func (w *world) vector(size float64) geom.Vec3 {
	return geom.Vec3{w.random.Float64() - 0.5, w.random.Float64() - 0.5, w.random.Float64() - 0.5}.Scale(2 * size)
}

func (w *world) throw(i int, reach float64) {
	w.motions[i] = geom.Motion{Pos: w.vector(reach), Rot: geom.Rotation(w.vector(3)), Vel: w.vector(4), Spin: w.vector(6)}
	w.states[i].Awake = true
}

func (w *world) step() {
	dt := 1 / float64(w.format.TickRate)
	for i := range w.motions {
		m, s := &w.motions[i], &w.states[i]
		if w.random.Float64() < w.upset {
			w.disturb(i)
		}
		if s.Awake {
			m.Vel = m.Vel.Add(w.format.Gravity.Scale(dt))
			if *m = m.Advance(dt); m.Pos[1] < -20 && m.Vel[1] < 0 {
				m.Vel[1], m.Spin = -m.Vel[1], w.vector(6)
			}
		}
		s.Motion, _ = w.format.Quantise(*m)
	}
}

func (w *world) disturb(i int) {
	switch m, s := &w.motions[i], &w.states[i]; w.random.IntN(8) {
	case 0:
		s.Awake, m.Vel, m.Spin = !s.Awake, geom.Vec3{}, geom.Vec3{}
	case 1:
		s.Teleports++
		w.throw(i, 1e6)
	case 2:
		s.Tag = w.random.Uint64()
		w.throw(i, 1e12)
	case 3:
		s.Word = uint16(w.random.Uint32())
	case 4:
		s.Input = w.random.Uint32()
	case 5:
		s.Data = strings.Repeat(string(rune('a'+w.random.IntN(2))), w.random.IntN(MaxData+1))
	case 6:
		m.Vel, m.Spin = w.vector(1e4), w.vector(1e4)
	case 7:
		w.throw(i, 20)
	}
}

// offer returns all objects, starting with the given one, in slots that far apart.
func (w *world) offer(dst []Entry, first, stride int) []Entry {
	for i := range w.states {
		at := (first + i) % len(w.states)
		dst = append(dst, Entry{uint16(at * stride), &w.states[at]})
	}
	return dst
}

func newLink(t rapid.TB, f Format) (*Encoder, *Decoder) {
	t.Helper()
	e, err := NewEncoder(f)
	if err != nil {
		t.Fatal(err)
	}
	d, err := NewDecoder(f)
	if err != nil {
		t.Fatal(err)
	}
	return e, d
}

func bySlot(entries []Entry) map[uint16]State {
	states := map[uint16]State{}
	for _, entry := range entries {
		states[entry.Slot] = *entry.State
	}
	return states
}

func formats() *rapid.Generator[Format] {
	return rapid.Custom(func(t *rapid.T) Format {
		f := DefaultFormat()
		f.PosesOnly = rapid.Bool().Draw(t, "poses only")
		if rapid.Bool().Draw(t, "default") {
			return f
		}
		steps := rapid.SampledFrom([]float64{1e-6, 0.001, 0.03, 1})
		f.TickRate = rapid.SampledFrom([]int{1, 50, 1000}).Draw(t, "tick rate")
		f.Gravity = rapid.SampledFrom([]geom.Vec3{{}, {0, 0, -20}, {3, 4, 0}, {0, -1e4, 0}}).Draw(t, "gravity")
		f.PositionStep, f.VelocityStep, f.SpinStep = steps.Draw(t, "position"), steps.Draw(t, "velocity"), steps.Draw(t, "spin")
		f.MaxVelocity, f.MaxSpin = f.VelocityStep*maxRate, f.SpinStep*1000
		f.RotationBits = rapid.IntRange(4, 20).Draw(t, "rotation bits")
		return f
	})
}

// flight is a snapshot or its ack on the way.
type flight struct {
	due       int
	seq, tick uint64
	payload   []byte // nil for an ack
	want      map[uint16]State
}

func TestAnyPacketDecodesOnABadLink(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := formats().Draw(t, "format")
		w := newWorld(f, rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 24).Draw(t, "objects"), 0.02)
		loss := rapid.SampledFrom([]float64{0, 0.1, 0.7}).Draw(t, "loss")
		ackLoss := rapid.SampledFrom([]float64{0, 0.3, 0.995}).Draw(t, "ack loss")
		jitter := rapid.SampledFrom([]int{1, 5, minReorder, 700}).Draw(t, "jitter")
		seqGap := rapid.SampledFrom([]int{1, 3, 100}).Draw(t, "gap")
		stride := rapid.SampledFrom([]int{1, 2800}).Draw(t, "stride")
		e, d := newLink(t, f)
		d.backlog = rapid.SampledFrom([]int{maxBacklog, 30}).Draw(t, "backlog")

		var air []flight
		send := func(now int, loss float64, p flight) {
			for copies := 1 + w.random.IntN(10)/9; copies > 0; copies-- {
				if p.due = now + w.random.IntN(jitter); w.random.Float64() >= loss {
					air = append(air, p)
				}
			}
		}
		type held struct {
			state State
			seq   uint64
		}
		receiver := map[uint16]held{}
		var seq, tick uint64
		for now := range 800 {
			for range w.random.IntN(3) {
				w.step()
				tick++
			}
			if w.random.IntN(200) == 0 {
				tick += 1 << 40
			}
			if w.random.IntN(10) == 0 {
				e.Forget(uint16(w.random.IntN(len(w.states)) * stride))
			}
			offered := slices.DeleteFunc(w.offer(nil, w.random.IntN(100), stride), func(entry Entry) bool {
				delivered := e.Delivered(entry.Slot, entry.State)
				if delivered && receiver[entry.Slot].state != *entry.State {
					t.Fatalf("slot %d counts as delivered, but the receiver has another state", entry.Slot)
				}
				return delivered || w.random.IntN(4) == 0
			})
			seq += uint64(1 + w.random.IntN(seqGap))
			limit := w.random.IntN(400)
			payload, n, err := e.Encode([]byte{}, seq, tick, limit, offered)
			if err != nil || len(payload) > limit {
				t.Fatalf("encoded %d bytes with a limit of %d: %v", len(payload), limit, err)
			}
			send(now, loss, flight{seq: seq, tick: tick, payload: payload, want: bySlot(offered[:n])})

			for i := 0; i < len(air); i++ {
				p := air[i]
				if p.due > now {
					continue
				}
				air = slices.Delete(air, i, i+1)
				i--
				if p.payload == nil {
					e.Acked(p.seq)
					continue
				}
				got, err := d.Decode(p.seq, p.tick, p.payload)
				if errors.Is(err, ErrStale) && jitter > minReorder || errors.Is(err, ErrBacklog) && d.backlog < maxBacklog {
					continue
				}
				if err != nil || len(got) != len(p.want) {
					t.Fatalf("packet %d: %d entries, want %d: %v", p.seq, len(got), len(p.want), err)
				}
				for _, entry := range got {
					if *entry.State != p.want[entry.Slot] {
						t.Fatalf("packet %d, slot %d: got %v, want %v", p.seq, entry.Slot, *entry.State, p.want[entry.Slot])
					}
					if p.seq >= receiver[entry.Slot].seq {
						receiver[entry.Slot] = held{*entry.State, p.seq}
					}
				}
				send(now, ackLoss, flight{seq: p.seq})
			}
		}
	})
}
