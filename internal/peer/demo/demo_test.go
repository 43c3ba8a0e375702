package demo

import (
	"context"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/recording"
	"github.com/baton/baton/scene"
)

func TestCompareFindsEachKindOfDisagreement(t *testing.T) {
	for name, c := range map[string]struct {
		spoil  func(b *protocol.State)
		agreed bool
	}{
		"none":            {func(*protocol.State) {}, true},
		"3 mm":            {func(b *protocol.State) { b.Objects[0].Pos[0] = 0.003 }, true},
		"5 mm":            {func(b *protocol.State) { b.Objects[0].Pos[0] = 0.005 }, false},
		"5 mm on screen":  {func(b *protocol.State) { b.Objects[0].Shown.Pos[0] = 0.005 }, false},
		"a degree":        {func(b *protocol.State) { b.Objects[0].Rot = geom.Rotation(geom.Vec3{0.0175, 0, 0}) }, false},
		"another owner":   {func(b *protocol.State) { b.Objects[0].Owner = "b" }, false},
		"an absent owner": {func(b *protocol.State) { b.Peers = []string{"b"} }, false},
		"a hold":          {func(b *protocol.State) { b.Objects[0].Held = true }, false},
		"a lag": {func(b *protocol.State) {
			b.Objects[0].Vel[0], b.Objects[0].Shown.Pos[0], b.Objects[0].ShownTime = 1, -0.5, time.Second/2
		}, true},
		"a lag untold": {func(b *protocol.State) {
			b.Objects[0].Vel[0], b.Objects[0].Shown.Pos[0], b.Objects[0].ShownTime = 1, -0.5, time.Second
		}, false},
		"a lag beyond the trail": {func(b *protocol.State) {
			b.Objects[0].Vel[0], b.Objects[0].Shown.Pos[0], b.Objects[0].ShownTime = 1, -2, -time.Second
		}, false},
		"a missing object": {func(b *protocol.State) { b.Objects = nil }, false},
	} {
		resting := func() protocol.State {
			motion := geom.Motion{Rot: geom.Identity()}
			crate := protocol.Object{Name: "crate", Owner: "a", Motion: motion, Shown: motion.Pose(), ShownTime: time.Second}
			return protocol.State{Peers: []string{"a", "b"}, Objects: []protocol.Object{crate}}
		}
		b := resting()
		c.spoil(&b)
		past, now, path := resting(), resting(), &trail{}
		past.Objects[0].Pos[0], now.Time = -1, time.Second
		path.add("a", &past)
		path.add("a", &now)
		both := comparison{states: map[string]protocol.State{"a": now, "b": b}, trails: map[string]*trail{"a": path, "b": {}}}
		if got := both.measure(); got.Agreed() != c.agreed {
			t.Errorf("with %s, agreed is %t: %v", name, got.Agreed(), got)
		}
	}
}

func onTheWallClock(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs on the wall clock")
	}
}

func TestWhatASceneDrives(t *testing.T) {
	motor := &scene.Motor{Speed: 1}
	world := &scene.Scene{Bodies: []scene.Body{
		{Name: "floor"},
		{Name: "chain", Mass: 1, Joints: []scene.Joint{{To: "fan"}}},
		{Name: "fan", Mass: 1, Joints: []scene.Joint{{To: "floor", Motor: motor}}},
		{Name: "door", Mass: 1, Joints: []scene.Joint{{To: "floor", Motor: &scene.Motor{}}}},
		{Name: "belt", Kinematic: true, Vel: geom.Vec3{1, 0, 0}},
		{Name: "ledge", Kinematic: true},
	}}
	if got := slices.Sorted(maps.Keys(drivenBodies(world))); !slices.Equal(got, []string{"belt", "chain", "fan"}) {
		t.Errorf("got %v", got)
	}
}

func TestEveryShippedScenePassesTheDemo(t *testing.T) {
	onTheWallClock(t)
	t.Parallel()
	paths, _ := filepath.Glob("../../../scenes/*.json")
	if len(paths) == 0 {
		t.Fatal("there are no scenes")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			world, err := scene.Load(path)
			if err != nil {
				t.Fatal(err)
			}
			d, err := Start(t.Context(), Options{Peers: 2, Scene: world})
			if err != nil {
				t.Fatal(err)
			}
			if err := errors.Join(d.Play(t.Context(), io.Discard, false, 3*time.Second), d.Close()); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAnInputRecordingSaysThatItEndsWithItsPeer(t *testing.T) {
	onTheWallClock(t)
	t.Parallel()
	record := filepath.Join(t.TempDir(), "demo.rec")
	d, err := Start(t.Context(), Options{Peers: 2, Mode: headless.Rollback, Record: record, Wait: true})
	if err != nil {
		t.Fatal(err)
	}
	d.Kill(d.Members()[0])
	var out strings.Builder
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	if err := errors.Join(d.Play(interrupted, &out, false, 0), d.Close()); err != nil || strings.Count(out.String(), "The recording ends here") != 1 {
		t.Errorf("%v:\n%s", err, &out)
	}
}

func TestALateReaderIsToldHowManyNoticesItMissed(t *testing.T) {
	var n Notices
	for i := range maxNotices + 3 {
		n.addf("%d", i)
	}
	all, total := n.Since(0)
	last, _ := n.Since(total - 1)
	if len(all) != maxNotices+1 || all[0] != "3 notices are left out" || all[1] != "3" || len(last) != 1 || last[0] != all[maxNotices] {
		t.Errorf("got %q and %q", all, last)
	}
}

// lastFrame plays a recording, and counts the objects that come or go in it.
func lastFrame(t *testing.T, path string) (frame recording.Frame, changes int) {
	t.Helper()
	player, err := recording.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer player.Close()
	for frame = player.Frame(); err == nil; _, err = player.Next() {
		changes += count(len(player.Frame().Objects) != len(frame.Objects))
		frame = player.Frame()
	}
	if !errors.Is(err, io.EOF) || !player.Complete() {
		t.Fatalf("the recording is not whole: %v", err)
	}
	return frame, changes
}

func TestPeersCrashIntoTheWallAndAgreeThoughTheRecorderDies(t *testing.T) {
	onTheWallClock(t)
	t.Parallel()
	record := filepath.Join(t.TempDir(), "demo.rec")
	d, err := Start(t.Context(), Options{Peers: 2, Record: record})
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		end, _ := d.Members()[0].State()
		if err := d.Close(); err != nil {
			t.Error(err)
		}
		if last, changes := lastFrame(t, record); last.Time < end.Time-time.Second/2 || changes > 0 {
			t.Errorf("the recording ends at %v of %v, with %d changes to its objects", last.Time, end.Time, changes)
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
	onTheWallClock(t)
	t.Parallel()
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
