package headless

import (
	"errors"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

func TestACheatIsReportedConvictedAndRemoved(t *testing.T) {
	network := netsim.New(1)
	world := &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 400), scene.Car("car")}}
	var players []*player
	var ended error
	run := func(frames int) {
		for range frames {
			network.Advance(time.Second / 60)
			for _, p := range players {
				ended = errors.Join(ended, p.Update(p.node.Now(), p))
			}
		}
	}
	for _, name := range []string{"a", "b", "c"} {
		node := network.Join(name)
		room, err := open(node, Options{RemoveCheats: true, Session: baton.Config{Scene: world, Stopwatch: node.Now, Rules: baton.Rules{MaxSpeed: 40}}})
		if err != nil {
			t.Fatal(err)
		}
		players = append(players, &player{Room: room, node: node})
		run(30)
	}
	a, cheat := players[0], players[2]
	entered := errors.Join(cheat.Enter("car"), cheat.Drive("car", protocol.Controls{Throttle: 1}))
	run(30)
	if err := errors.Join(entered, cheat.Set("car", protocol.Change{Pos: &geom.Vec3{100, 1, 0}, Teleport: true})); err != nil {
		t.Fatal(err)
	}
	run(60)
	for _, want := range []string{
		`violation peer="c" object="car" rule="teleport" measured=100`, `convicted peer="c" object="car" rule="teleport"`,
		`removed peer="c" voters=`, `left peer="c"`,
	} {
		if !a.saw(want) {
			t.Errorf("no %s in %q", want, a.events)
		}
	}
	if !errors.Is(ended, baton.ErrRemoved) {
		t.Errorf("the cheat ended with %v", ended)
	}
}
