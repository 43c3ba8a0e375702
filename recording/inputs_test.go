package recording

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/rollback/arena"
	"github.com/baton/baton/scene"
)

// yard has a car, and one of most things for it to run into.
func yard(t testing.TB) *arena.Arena {
	bob := scene.Sphere("bob", 0.3, 3).At(1.5, 2, 12)
	bob.Joints = []scene.Joint{{Type: scene.BallJoint, To: "floor", Anchor: geom.Vec3{-1.5, 0, 0}, ToAnchor: geom.Vec3{0, 2.5, 12}}}
	game, err := arena.New(&scene.Scene{Bodies: []scene.Body{
		scene.Floor("floor", 400), scene.Car("car"), bob,
		scene.Box("low", geom.Vec3{1, 1, 1}, 10).At(0.4, 0.5, 6), scene.Box("high", geom.Vec3{1, 1, 1}, 10).At(0.5, 1.5, 6),
		scene.Capsule("log", 0.4, 1, 5).At(-0.6, 1, 9),
		scene.Hull("wedge", []geom.Vec3{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 5).At(3, 1, 3),
		scene.Mesh("ramp", []geom.Vec3{{2, 0, 2}, {2, 0, 6}, {6, 1, 2}}, [][3]int{{0, 1, 2}}),
	}}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return game
}

// recordDrive returns a recording of one player who drives for 6 s.
func recordDrive(t testing.TB, label string) []byte {
	game := yard(t)
	var file bytes.Buffer
	network := netsim.New(1)
	s, err := rollback.NewSession(network.Join("red"), game, rollback.Config{Record: &file, Label: label})
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(s.Input(arena.Enter("car")), s.Input(arena.Drive("car", arena.Controls{Throttle: 1})))
	for s.Final() < 360 {
		network.Advance(time.Second / 60)
		s.Update(network.Now())
	}
	if err = errors.Join(err, s.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestInputsPlayAndSeekLikeStates(t *testing.T) {
	p := open(t, recordDrive(t, arena.Label))
	var frames []Frame
	var err error
	for ; err == nil; _, err = p.Next() {
		frames = append(frames, p.Frame())
	}
	end := frames[len(frames)-1]
	car := end.Objects[1]
	if _, last := p.Span(); !errors.Is(err, io.EOF) || !p.Inputs() || last != end.Time || car.Owner != "red" || car.Motion.Pos[2] < 20 {
		t.Fatalf("it ends at %v of %v with %+v: %v", end.Time, last, car, err)
	}
	for _, i := range []int{7, 320, 0, 299, 300, 301, len(frames) - 1} {
		if err := p.Seek(frames[i].Time); err != nil {
			t.Fatal(err)
		}
		expect(t, p.Frame(), frames[i])
	}
}

func TestAnotherGamesInputsAreRefused(t *testing.T) {
	file := recordDrive(t, "chess")
	if _, err := NewPlayer(bytes.NewReader(file), int64(len(file))); err == nil || !strings.Contains(err.Error(), "chess") {
		t.Errorf("got %v", err)
	}
}

// TestEveryInputSampleVerifies fails if the simulation changes and its version
// does not, or if the version does and the old simulation is not kept.
func TestEveryInputSampleVerifies(t *testing.T) {
	const remedy = "A released simulation must be kept: see CONTRIBUTING.md. " +
		"For one that is not released, run: go test ./recording ./rollback/arena -run Sample -update"
	current := filepath.Join("testdata", "inputs-v1-"+yard(t).Version()+".rec")
	if *update {
		if err := os.WriteFile(current, recordDrive(t, arena.Label), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	paths, _ := filepath.Glob("testdata/inputs-*.rec")
	if !slices.Contains(paths, current) {
		t.Errorf("%s is missing: run this test with -update", current)
	}
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		p, err := NewPlayer(bytes.NewReader(file), int64(len(file)))
		for err == nil {
			_, err = p.Next()
		}
		if !errors.Is(err, io.EOF) || p.Frame().Time < 6*time.Second {
			t.Errorf("%s: %v\n%s", path, err, remedy)
		}
	}
}

func TestAnotherEnginesInputsAreRefused(t *testing.T) {
	var file bytes.Buffer
	header := container.Header{Kind: container.Inputs, TickRate: 60, Label: arena.Label, GameVersion: "arena1-physics0"}
	if _, err := container.NewWriter(&file, header); err != nil {
		t.Fatal(err)
	}
	_, err := NewPlayer(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if !errors.Is(err, ErrVersion) || !strings.Contains(err.Error(), header.GameVersion) || !strings.Contains(err.Error(), yard(t).Version()) {
		t.Errorf("got %v", err)
	}
}

// FuzzPlayer plays and seeks in any file.
func FuzzPlayer(f *testing.F) {
	f.Add(recordDrive(f, arena.Label), int64(time.Second))
	f.Add(write(f, story()[:70], false), int64(3*time.Second))
	f.Fuzz(func(_ *testing.T, file []byte, at int64) {
		p, err := NewPlayer(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return
		}
		_ = p.Seek(time.Duration(at))
		for ; err == nil; _, err = p.Next() {
			p.Frame()
		}
	})
}
