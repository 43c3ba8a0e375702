package roomtest_test

import (
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
)

// counted is a MoveTracker that counts how often it is asked for a state. It
// also lists bodies twice, and some that do not exist.
type counted struct {
	baton.Engine
	bodies, reads int
}

func (e *counted) Add(id baton.BodyID, body baton.Body) error {
	e.bodies++
	return e.Engine.Add(id, body)
}

func (e *counted) State(id baton.BodyID) baton.BodyState {
	e.reads++
	return e.Engine.State(id)
}

func (e *counted) AppendMoved(ids []baton.BodyID) []baton.BodyID {
	tracker := e.Engine.(baton.MoveTracker)
	return append(tracker.AppendMoved(tracker.AppendMoved(ids)), -1, 0, 1<<30)
}

func TestAMoveTrackerIsAskedOnlyAboutWhatMoves(t *testing.T) {
	t.Parallel()
	r := room{roomsim.New(1, baton.Config{Scene: roomsim.Field(100, false)}), t}
	engines := []*counted{{Engine: baton.NoPhysics()}, {Engine: baton.NoPhysics()}}
	for i, name := range []string{"a", "b"} {
		r.Join(name, func(c *baton.Config) { c.Engine = engines[i] })
		r.Run(time.Second)
	}
	a, b := r.Peers[0], r.Peers[1]
	readsInASecond := func(most int) {
		t.Helper()
		r.Run(time.Second)
		engines[0].reads, engines[1].reads = 0, 0
		r.Run(time.Second)
		for _, e := range engines {
			r.must(unless(e.reads <= most, "%d states were read, and %d would do", e.reads, most))
		}
	}
	r.must(a.Grab("crate7"))
	r.Run(8 * time.Second)
	readsInASecond(0)

	state := a.Object("crate7").State()
	start := state.Pos
	state.Vel = baton.Vec3{0, 1, 0}
	r.must(a.Set("crate7", state))
	readsInASecond(a.TickRate() + 1)
	r.must(unless(position(b, "crate7")[1]-start[1] > 1.9, "it is at %.2f", position(b, "crate7")))

	state.Vel = baton.Vec3{}
	r.must(a.Set("crate7", state))
	readsInASecond(0)
	r.agree(time.Second)
}

func TestANewcomerAddsAWorldALittleAtATime(t *testing.T) {
	t.Parallel()
	r := room{roomsim.New(1, baton.Config{Scene: roomsim.Field(1500, false)}), t}
	r.Join("a", func(c *baton.Config) { c.Engine = baton.NoPhysics() })
	r.Step(roomsim.Frame)
	engine, before := &counted{Engine: baton.NoPhysics()}, 0
	b := r.Join("b", withoutScene, func(c *baton.Config) { c.Engine = engine })
	r.until(2*time.Second, func() error {
		added := engine.bodies - before
		before = engine.bodies
		r.must(unless(added <= 256, "%d objects were added in one frame", added))
		return unless(b.Ready(), "not ready")
	})
	r.must(unless(engine.bodies == 1501, "it is ready with %d objects", engine.bodies))
}
