package binding_test

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/scene"
)

// mirror is what a game knows of a room's objects from its own spawns and from events.
type mirror struct {
	*binding.Room
	names map[binding.ID]string
}

func (m *mirror) update(t *rapid.T) {
	events, err := m.Update()
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range events {
		switch {
		case e.Kind == binding.EventReady:
			for o := range m.Session().Objects() {
				m.names[m.ID(o)] = o.Name()
			}
		case e.Kind == binding.EventSpawned && e.ID != binding.NoID:
			m.names[e.ID] = e.Object
		case e.Kind == binding.EventDespawned && e.ID != binding.NoID:
			if m.Object(e.ID).Name() != e.Object {
				t.Fatalf("%q was despawned with the ID of %q", e.Object, m.Object(e.ID).Name())
			}
			delete(m.names, e.ID)
		}
	}
	if !m.Session().Ready() {
		return
	}
	want := map[binding.ID]string{}
	for o := range m.Session().Objects() {
		id, shown := m.ID(o), o.Shown()
		want[id] = o.Name()
		if got := m.Poses()[id*binding.PoseSize:][:3]; !slices.Equal(got, []float32{float32(shown.Pos[0]), float32(shown.Pos[1]), float32(shown.Pos[2])}) {
			t.Fatalf("%q is shown at %v, and has the pose %v", o.Name(), shown.Pos, got)
		}
	}
	if !maps.Equal(m.names, want) {
		t.Fatalf("the game knows %v, and the room has %v", m.names, want)
	}
}

// Few names make peers race for them, and use one again within a frame.
func TestEventsKeepAGamesIDsInStepWithTheRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		network := binding.NewNetwork(rapid.Uint64().Draw(t, "seed"))
		_ = network.SetLink("", "", binding.Link{Delay: 0.03, Loss: 0.05}) // it is in range
		var peers []*mirror
		for _, name := range []string{"red", "blue"} {
			world := &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 9), scene.Point("x")}}
			room, err := network.Join(binding.Options{Mesh: mesh.Options{Name: name}, Session: baton.Config{Scene: world, Engine: baton.NoPhysics()}})
			if err != nil {
				t.Fatal(err)
			}
			peers = append(peers, &mirror{room, map[binding.ID]string{}})
		}
		run := func(frames int) {
			for range frames {
				_ = network.Advance(1.0 / 60)
				for _, peer := range peers {
					peer.update(t)
				}
			}
		}
		run(60)
		// Most of these ops are refused, which must change nothing.
		for i := range rapid.IntRange(1, 60).Draw(t, "ops") {
			peer, name := rapid.SampledFrom(peers).Draw(t, "peer"), rapid.SampledFrom([]string{"x", "y", "floor"}).Draw(t, "name")
			switch rapid.IntRange(0, 4).Draw(t, "op") {
			case 0, 1:
				if id, err := peer.Spawn(scene.Box(name, baton.Vec3{1, 1, 1}, float64(i%2)).At(float64(i), 0, 0)); err == nil {
					peer.names[id] = name
				}
			case 2:
				_ = peer.Act(func(s *baton.Session) error { return s.Despawn(name) })
			case 3:
				_ = peer.Act(func(s *baton.Session) error { return s.Take(name) })
			default:
				run(rapid.IntRange(1, 8).Draw(t, "frames"))
			}
		}
		run(60)
	})
}
