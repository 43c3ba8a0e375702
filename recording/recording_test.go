package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/scene"
	"pgregory.net/rapid"
)

var update = flag.Bool("update", false, "rewrite the sample recording")

const (
	sample    = "testdata/states-v1.rec"
	frameTime = 50 * time.Millisecond
)

// story is 12 s in which a car circles, and a ball comes and goes.
func story() []Frame {
	floor, car, ball := scene.Floor("floor", 100), scene.Car("car"), scene.Sphere("ball", 0.5, 2)
	var frames []Frame
	for i := range 240 {
		angle := float64(i) / 40
		f := Frame{Time: time.Second + time.Duration(i)*frameTime, Peers: []string{"a", "b"}[:1+i/100%2], Objects: []Object{
			{Body: &floor, Motion: floor.Motion()},
			{Body: &car, Owner: "a", Held: i > 9, State: uint16(i / 50), Motion: geom.Motion{
				Pos: geom.Vec3{9 * math.Cos(angle), 1, 9 * math.Sin(angle)}, Rot: geom.Rotation(geom.Vec3{0, -angle, 0}), Spin: geom.Vec3{0, -0.5, 0},
			}},
		}}
		if i >= 60 && i < 180 {
			f.Objects = append(f.Objects, Object{Body: &ball, Owner: "b", Asleep: i > 90, Motion: ball.Motion(), Data: []byte{byte(i / 30)}})
		}
		frames = append(frames, f)
	}
	return frames
}

type fataler interface{ Fatal(...any) }

func write(t fataler, frames []Frame, closed bool) []byte {
	var b bytes.Buffer
	w, err := NewWriter(&b)
	for _, f := range frames {
		err = errors.Join(err, w.Write(f))
	}
	if closed {
		err = errors.Join(err, w.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func open(t fataler, file []byte) *Player {
	p, err := NewPlayer(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func expect(t fataler, got, want Frame) {
	if got.Time != want.Time || !slices.Equal(got.Peers, want.Peers) || len(got.Objects) != len(want.Objects) || !maps.EqualFunc(got.Values, want.Values, sameJSON) {
		t.Fatal(fmt.Sprintf("got %+v, want %+v", got, want))
	}
	for _, w := range want.Objects {
		if !slices.ContainsFunc(got.Objects, func(g Object) bool {
			a, b := g.Motion, w.Motion
			return g.Body.Name == w.Body.Name && g.Body.Mass == w.Body.Mass && g.Owner == w.Owner && g.Held == w.Held &&
				g.Asleep == w.Asleep && g.Parent == w.Parent && g.Grounded == w.Grounded && g.State == w.State && bytes.Equal(g.Data, w.Data) &&
				a.Pos.Dist(b.Pos)+a.Vel.Dist(b.Vel)+a.Spin.Dist(b.Spin)+a.Rot.Angle(b.Rot) < 3e-4
		}) {
			t.Fatal(fmt.Sprintf("at %v, %+v is not in %+v", want.Time, w, got.Objects))
		}
	}
}

func expectAll(t fataler, p *Player, frames []Frame) {
	for i, want := range frames {
		expect(t, p.Frame(), want)
		if _, err := p.Next(); i < len(frames)-1 && err != nil || i == len(frames)-1 && !errors.Is(err, io.EOF) {
			t.Fatal("after frame", i, "got", err)
		}
	}
}

// gameStory adds what version 2 can hold.
func gameStory() []Frame {
	frames := story()
	for i := range frames {
		f := &frames[i]
		f.Values = map[ValueKey]json.RawMessage{{Key: "round"}: fmt.Append(nil, i/100)}
		if len(f.Objects) > 2 && i < 150 {
			f.Objects[2].Parent, f.Objects[2].Grounded, f.Values[ValueKey{"b", "team"}] = "car", i%2 == 0, []byte(`{"red":true}`)
		}
	}
	return frames
}

func TestSamplesStillPlay(t *testing.T) {
	const newest = "testdata/states-v2.rec"
	if *update {
		if err := os.WriteFile(newest, write(t, gameStory(), true), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for path, frames := range map[string][]Frame{sample: story(), newest: gameStory()} {
		p, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()
		if first, last := p.Span(); first != time.Second || last != time.Second+239*frameTime || !p.Complete() || p.Inputs() {
			t.Errorf("%s spans %v to %v", path, first, last)
		}
		expectAll(t, p, frames)
	}
}

func TestAnyFramesPlayAndSeek(t *testing.T) {
	var bodies []*scene.Body
	for i := range 8 {
		bodies = append(bodies, new(scene.Sphere(fmt.Sprint("ball", i%4), 1, float64(1+i))))
	}
	object := rapid.Custom(func(t *rapid.T) Object {
		rare := func(label string) int { return max(rapid.IntRange(-6, 2).Draw(t, label), 0) }
		return Object{
			Body: rapid.SampledFrom(bodies).Draw(t, "body"), Owner: strings.Repeat("a", rare("owner")),
			Held: rare("held") > 0, Asleep: rare("asleep") > 0, State: uint16(rare("state")), Data: make([]byte, rare("data")),
			Motion: geom.Motion{Pos: geom.Vec3{1e6 * float64(rare("x")), 0.1, 0}, Rot: geom.Identity()},
		}
	})
	values := rapid.MapOf(rapid.SampledFrom([]ValueKey{{"", "x"}, {"", "y"}, {"a", "x"}}), rapid.SampledFrom([]json.RawMessage{[]byte("1"), []byte("[]")}))
	rapid.Check(t, func(t *rapid.T) {
		frames := make([]Frame, rapid.IntRange(1, 30).Draw(t, "frames"))
		var now time.Duration
		for i := range frames {
			now += rapid.SampledFrom([]time.Duration{1, frameTime, 3 * time.Second}).Draw(t, "gap")
			frames[i] = Frame{now, []string{"a", "b"}[:rapid.IntRange(0, 2).Draw(t, "peers")],
				rapid.SliceOfNDistinct(object, 0, 4, func(o Object) string { return o.Body.Name }).Draw(t, "objects"), values.Draw(t, "values")}
		}
		p := open(t, write(t, frames, true))
		expectAll(t, p, frames)
		for range 5 {
			want := rapid.SampledFrom(frames).Draw(t, "target")
			if err := p.Seek(want.Time); err != nil {
				t.Fatal(err)
			}
			expect(t, p.Frame(), want)
		}
	})
}

func TestSeekStopsAtTheEnds(t *testing.T) {
	frames := story()
	p := open(t, write(t, frames, true))
	for at, want := range map[time.Duration]int{-time.Hour: 0, time.Hour: 239, 7*time.Second + frameTime/2: 120} {
		if err := p.Seek(at); err != nil {
			t.Fatal(err)
		}
		expect(t, p.Frame(), frames[want])
	}
}

func TestAKilledWriterLosesAQuarterOfASecond(t *testing.T) {
	frames := story()
	for _, n := range []int{1, 2, 77, 240} {
		p := open(t, write(t, frames[:n], false))
		_, last := p.Span()
		if p.Complete() || frames[n-1].Time-last > flushEvery {
			t.Errorf("%d frames end at %v", n, last)
		}
		expectAll(t, p, frames[:1+(last-frames[0].Time)/frameTime])
	}
}

func TestDamageStopsThePlayAtItsPlace(t *testing.T) {
	file := write(t, story(), true)
	file[len(file)/2] ^= 1
	p, played := open(t, file), 0
	var err error
	for ; err == nil; played++ {
		_, err = p.Next()
	}
	if !errors.Is(err, ErrDamaged) || played < 100 {
		t.Errorf("after %d frames: %v", played, err)
	}
	if err := p.Seek(2 * time.Second); err != nil {
		t.Errorf("going back: %v", err)
	}
}

func TestARefusedFrameLeavesTheRecordingIntact(t *testing.T) {
	frames := story()[:2]
	var b bytes.Buffer
	w, err := NewWriter(&b)
	err = errors.Join(err, w.Write(frames[0]))
	car := frames[1].Objects[1]
	for cause, f := range map[string]Frame{
		"go back":     {},
		"no Body":     {Time: time.Hour, Objects: []Object{{}}},
		"two objects": {Time: time.Hour, Objects: []Object{car, car}},
		"NaN":         {Time: time.Hour, Objects: []Object{{Body: car.Body, Motion: geom.Motion{Vel: geom.Vec3{math.NaN()}}}}},
		"of data":     {Time: time.Hour, Objects: []Object{{Body: car.Body, Data: make([]byte, maxData+1)}}},
	} {
		if err := w.Write(f); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
	if err = errors.Join(err, w.Write(frames[1]), w.Close()); err != nil {
		t.Fatal(err)
	}
	expectAll(t, open(t, b.Bytes()), frames)
}

// FuzzStates puts any payloads in a sound container, since checksums would stop
// almost every other change.
func FuzzStates(f *testing.F) {
	file := open(f, write(f, story()[58:62], true)).file
	key, _ := file.Read(file.Chunks[0])
	delta, _ := file.Read(file.Chunks[1])
	f.Add(key, delta)
	f.Fuzz(func(t *testing.T, key, delta []byte) {
		var b bytes.Buffer
		w, _ := container.NewWriter(&b, file.Header)
		_ = w.Write(container.Key, 0, int64(time.Hour), key)
		_ = w.Write(container.Delta, 0, int64(time.Hour), delta)
		p, err := NewPlayer(bytes.NewReader(b.Bytes()), int64(b.Len()))
		if err != nil {
			return
		}
		for err == nil {
			_, err = p.Next()
			for _, o := range p.Frame().Objects {
				if o.Body == nil {
					t.Fatal("an object has no body")
				}
			}
		}
		_ = p.Seek(4 * time.Second)
	})
}
