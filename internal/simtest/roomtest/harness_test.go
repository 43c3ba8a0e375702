package roomtest_test

import (
	"errors"
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

var seeds = flag.Int("seeds", 3, "how many seeds each scenario runs with")

type peer = roomsim.Peer

var crate = roomsim.Crate

// room is a simulated room that fails its test when something does not come true.
type room struct {
	*roomsim.Room
	t *testing.T
}

func seedCount() uint64 {
	if testing.Short() {
		return 1
	}
	return uint64(*seeds)
}

// slow skips a test that takes a second or more, under -short.
func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow")
	}
}

// eachSeed runs a scenario a few times. The seed is in the subtest's name.
func eachSeed(t *testing.T, scenario func(t *testing.T, seed uint64)) {
	t.Parallel()
	for seed := range seedCount() {
		t.Run(fmt.Sprint("seed=", seed+1), func(t *testing.T) { scenario(t, seed+1) })
	}
}

func onFloor(bodies ...baton.Body) baton.Config {
	return baton.Config{Scene: &scene.Scene{Bodies: append([]baton.Body{scene.Floor("floor", 4000)}, bodies...)}}
}

// yard has a car that faces a wall of twelve crates, and a spare crate to the side.
func yard() baton.Config {
	bodies := []baton.Body{scene.Car("car"), crate("spare", 60, 0.5, -30)}
	for i := range 12 {
		bodies = append(bodies, crate(fmt.Sprint("wall", i), (float64(i%4)-1.5)*1.05, 0.5+float64(i/4), 12))
	}
	return onFloor(bodies...)
}

// gather starts a peer for each letter, waits until they agree, and then makes the network bad.
func gather(t *testing.T, seed uint64, config baton.Config, names string) room {
	t.Helper()
	r := room{roomsim.New(seed, config), t}
	for _, name := range names {
		r.Join(string(name))
		r.Run(100 * time.Millisecond)
	}
	r.agree(20 * time.Second)
	r.Run(2 * time.Second)
	r.Net.SetConditions(roomsim.Bad)
	r.Run(2 * time.Second)
	return r
}

func bias(fitness float64) func(*baton.Config) {
	return func(c *baton.Config) { c.FitnessBias = fitness }
}

func withoutScene(c *baton.Config) { c.Scene = nil }

func (r room) until(limit time.Duration, obstacle func() error) time.Duration {
	r.t.Helper()
	took, err := r.Until(limit, obstacle)
	r.must(err)
	return took
}

func (r room) agree(limit time.Duration) {
	r.t.Helper()
	r.until(limit, r.Disagreement)
}

func (r room) must(errs ...error) {
	r.t.Helper()
	if err := errors.Join(errs...); err != nil {
		r.t.Fatal(err)
	}
}

func (r room) refuse(err, want error) {
	r.t.Helper()
	if !errors.Is(err, want) {
		r.t.Fatalf("got %v, want %v", err, want)
	}
}

// owns waits until every running peer says that p owns an object.
func (r room) owns(p *peer, object string, held bool) {
	r.t.Helper()
	r.until(3*time.Second, func() error {
		for _, viewer := range r.Peers {
			if o := viewer.Object(object); !viewer.Frozen && (o == nil || o.Owner() != p.Name() || o.Held() != held) {
				return fmt.Errorf("%s does not have %s with %s (held: %v)", viewer.Name(), object, p.Name(), held)
			}
		}
		return nil
	})
}

func (r room) ownerOf(object string) *peer { return r.Peer(r.Peers[0].Object(object).Owner()) }

// others returns the peers but one.
func (r room) others(than *peer) (peers []*peer) {
	for _, p := range r.Peers {
		if p != than {
			peers = append(peers, p)
		}
	}
	return peers
}

func (r room) drive(p *peer, car string, controls baton.Controls) {
	r.t.Helper()
	r.must(p.Enter(car), p.Drive(car, controls))
}

// each runs for a while, and checks something after every frame.
func (r room) each(d time.Duration, check func() error) {
	r.t.Helper()
	for range d / roomsim.Frame {
		r.Step(roomsim.Frame)
		r.must(check())
	}
}

func (r room) kbits(from, to string, d time.Duration) float64 {
	before := r.Net.Traffic(from, to).Bytes
	r.Run(d)
	return float64(r.Net.Traffic(from, to).Bytes-before) * 8 / 1000 / d.Seconds()
}

func position(p *peer, object string) baton.Vec3 { return p.Object(object).State().Pos }

func speed(p *peer, object string) float64 { return p.Object(object).State().Vel.Len() }

func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// jolts follows how an object is shown on one screen.
type jolts struct {
	pos, step baton.Vec3
	frames    int
	worst     float64 // the largest change of step, in metres
}

func (j *jolts) add(o *baton.Object) baton.Vec3 {
	pos := o.Shown().Pos
	step := pos.Sub(j.pos)
	if j.frames++; j.frames == 1 {
		step = baton.Vec3{}
	} else if j.frames > 2 {
		j.worst = max(j.worst, step.Dist(j.step))
	}
	j.pos, j.step = pos, step
	return step
}

func pause(r room, p *peer, d time.Duration) {
	p.Frozen = true
	r.Run(d)
	p.Frozen = false
}
