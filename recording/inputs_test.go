package recording

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/netsim"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/rollback/arena"
	"github.com/baton/baton/scene"
)

// recordDrive returns a recording of one player who drives for 6 s.
func recordDrive(t *testing.T, label string) []byte {
	game, err := arena.New(&scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 400), scene.Car("car")}}, 0)
	if err != nil {
		t.Fatal(err)
	}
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
	if _, last := p.Span(); !errors.Is(err, io.EOF) || !p.Inputs() || last != end.Time || car.Owner != "red" || car.Motion.Pos[2] < 30 {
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
