package compress

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
)

// filmCrates throws up a square of one-metre crates, that far apart, every two
// seconds. It returns their states at an interval of ticks.
func filmCrates(t testing.TB, f Format, crates int, gap float64, interval, snapshots int) (film [][]State) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	w, err := physics.NewWorld(physics.Config{Gravity: fixed.Vec3FromFloats(f.Gravity), StepRate: f.TickRate})
	must(err)
	add := func(kind physics.BodyKind, size, at geom.Vec3) physics.BodyID {
		shape := physics.Shape{Geometry: physics.Box{Size: fixed.Vec3FromFloats(size)}, Friction: fixed.FromFloat(0.6)}
		def := physics.BodyDef{Kind: kind, Shapes: []physics.Shape{shape}}
		def.Position = fixed.Vec3FromFloats(at)
		id, err := w.AddBody(def)
		must(err)
		return id
	}
	add(physics.Static, geom.Vec3{400, 1, 400}, geom.Vec3{0, -0.5, 0})
	ids, side := make([]physics.BodyID, crates), int(math.Sqrt(float64(crates)))
	for i := range ids {
		ids[i] = add(physics.Dynamic, geom.Vec3{1, 1, 1}, geom.Vec3{float64(i%side) * gap, 0.5, float64(i/side) * gap})
	}

	random := rand.New(rand.NewPCG(1, 1))
	spread := func() float64 { return 2*random.Float64() - 1 }
	for tick := range interval * snapshots {
		states := make([]State, crates)
		for i, id := range ids {
			if tick%(2*f.TickRate) == 0 {
				must(w.ApplyImpulse(id, fixed.Vec3FromFloats(geom.Vec3{spread(), 4, spread()})))
				must(w.ApplyAngularImpulse(id, fixed.Vec3FromFloats(geom.Vec3{spread(), spread(), spread()})))
			}
			s, _ := w.State(id)
			rotation := geom.Quat{s.Rotation.X.Float(), s.Rotation.Y.Float(), s.Rotation.Z.Float(), s.Rotation.W.Float()}
			states[i].Awake = !s.Asleep
			states[i].Motion, _ = f.Quantise(geom.Motion{Pos: s.Position.Floats(), Rot: rotation, Vel: s.Velocity.Floats(), Spin: s.Spin.Floats()})
		}
		if w.Step(); tick%interval == 0 {
			film = append(film, states)
		}
	}
	return film
}

// streamFilm sends every state of a film, with acks two snapshots late. It
// returns the mean bytes of a state once the first acks are in.
func streamFilm(t testing.TB, f Format, film [][]State, interval int) float64 {
	t.Helper()
	const delay = 2
	e, d := newLink(t, f)
	var size, count int
	for n, states := range film {
		var entries []Entry
		for slot := range states {
			entries = append(entries, Entry{uint16(slot), &states[slot]})
		}
		payload, _, err := e.Encode(nil, uint64(n), uint64(n*interval), 1<<16, entries)
		if err == nil {
			_, err = d.Decode(uint64(n), uint64(n*interval), payload)
		}
		if err != nil {
			t.Fatal(err)
		}
		if e.Acked(uint64(n + 1 - delay)); n >= delay {
			size, count = size+len(payload), count+len(states)
		}
	}
	return float64(size) / float64(count)
}

// Twice as many numbers cost far less than twice as much, since the rates
// predict the pose.
func TestVelocitiesPayForThemselves(t *testing.T) {
	var cost [2]float64
	for i, posesOnly := range []bool{true, false} {
		f := DefaultFormat()
		f.PosesOnly = posesOnly
		cost[i] = streamFilm(t, f, filmCrates(t, f, 36, 4, 3, 80), 3)
	}
	t.Logf("a tossed crate takes %.2f B as a pose, and %.2f B with velocities", cost[0], cost[1])
	if cost[0] > 4.5 || cost[1] > 1.75*cost[0] {
		t.Error("that is too much")
	}
}
