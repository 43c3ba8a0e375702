package demo

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/scene"
)

func TestCompareFindsEachKindOfDisagreement(t *testing.T) {
	for name, c := range map[string]struct {
		spoil  func(b *protocol.State)
		agreed bool
	}{
		"none":             {func(*protocol.State) {}, true},
		"3 mm":             {func(b *protocol.State) { b.Objects[0].Pos[0] = 0.003 }, true},
		"5 mm":             {func(b *protocol.State) { b.Objects[0].Pos[0] = 0.005 }, false},
		"5 mm on screen":   {func(b *protocol.State) { b.Objects[0].Shown.Pos[0] = 0.005 }, false},
		"a degree":         {func(b *protocol.State) { b.Objects[0].Rot = geom.Rotation(geom.Vec3{0.0175, 0, 0}) }, false},
		"another owner":    {func(b *protocol.State) { b.Objects[0].Owner = "b" }, false},
		"an absent owner":  {func(b *protocol.State) { b.Peers = []string{"b"} }, false},
		"a hold":           {func(b *protocol.State) { b.Objects[0].Held = true }, false},
		"movement":         {func(b *protocol.State) { b.Objects[0].Vel[1] = 0.1 }, false},
		"a missing object": {func(b *protocol.State) { b.Objects = nil }, false},
	} {
		resting := func() protocol.State {
			motion := geom.Motion{Rot: geom.Identity()}
			crate := protocol.Object{Name: "crate", Owner: "a", Motion: motion, Shown: motion.Pose()}
			return protocol.State{Peers: []string{"a", "b"}, Objects: []protocol.Object{crate}}
		}
		b := resting()
		c.spoil(&b)
		if got := Compare(map[string]protocol.State{"a": resting(), "b": b}); got.Agreed() != c.agreed {
			t.Errorf("with %s, agreed is %t: %v", name, got.Agreed(), got)
		}
	}
}

func TestPeersCrashIntoTheWallAndAgreeThoughOneDies(t *testing.T) {
	d, err := Start(t.Context(), Options{Peers: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	}()
	late, err := d.Add(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); knockedOver(late) < 4; time.Sleep(botPeriod) {
		if time.Now().After(deadline) {
			t.Fatal("the wall still stands")
		}
	}
	d.Kill(d.Members()[0])
	var out strings.Builder
	err = d.Play(t.Context(), &out, false, time.Second)
	for _, want := range []string{"green", "host, driver", "kbit/s", "2 peers, 42 objects", "The peers agree."} {
		if err != nil || !strings.Contains(out.String(), want) {
			t.Fatalf("%v; the report lacks %q:\n%s", err, want, &out)
		}
	}
}

func TestRestackPutsThePileBack(t *testing.T) {
	for _, mode := range []headless.Mode{headless.State, headless.Rollback} {
		world := Showground(2)
		d, err := Start(t.Context(), Options{Peers: 2, Mode: mode, Scene: world, Wait: true})
		if err != nil {
			t.Fatal(err)
		}
		red, blue := d.Member("red"), d.Member("blue")
		await := func(what string, done func(astray int) bool) {
			for deadline := time.Now().Add(time.Minute); !done(astray(blue, world)); time.Sleep(botPeriod) {
				if time.Now().After(deadline) {
					t.Fatalf("in the %s mode, %d objects are astray after %s", mode, astray(blue, world), what)
				}
			}
		}
		err = blue.With(func(room protocol.Room) error { return room.Impulse("crate0", geom.Vec3{100, 0, 100}) })
		await("a push", func(astray int) bool { return astray > 1 })
		err = errors.Join(err, red.Restack())
		await("restacking", func(astray int) bool { return astray == 0 })
		if err := errors.Join(err, d.Close()); err != nil {
			t.Error(err)
		}
	}
}

// astray counts the loose bodies that a member lacks, or has away from their start.
func astray(member *Member, world *scene.Scene) (bodies int) {
	state, _ := member.State()
	for _, body := range looseBodies(world) {
		bodies += count(!slices.ContainsFunc(state.Objects, func(o protocol.Object) bool {
			return o.Name == body.Name && o.Pos.Dist(body.Pos) < 0.1
		}))
	}
	return bodies
}

func knockedOver(member *Member) (crates int) {
	state, _ := member.State()
	for _, object := range state.Objects {
		crates += count(strings.HasPrefix(object.Name, "crate") && object.Pos[2] > 9)
	}
	return crates
}
