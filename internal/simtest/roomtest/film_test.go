package roomtest_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

// film is an object's true path, and how one screen shows it.
type film struct {
	jolts
	truth []sighting
	shown []sighting
}

type sighting struct {
	now, moment time.Duration
	baton.Pose
}

// shoot runs the room for a while, calling act before each frame if it is set.
func (f *film) shoot(r room, object string, owner, viewer *peer, d time.Duration, act func()) {
	for range d / roomsim.Frame {
		if act != nil {
			act()
		}
		r.Step(roomsim.Frame)
		f.expose(object, owner, viewer)
	}
}

// expose takes one frame.
func (f *film) expose(object string, owner, viewer *peer) {
	f.truth = append(f.truth, sighting{moment: owner.Time(), Pose: owner.Object(object).State().Pose()})
	o := viewer.Object(object)
	f.add(o)
	f.shown = append(f.shown, sighting{viewer.FrameTime(), o.ShownTime(), o.Shown()})
}

// errors compares each shown pose with the truth of the moment that it depicts.
func (f *film) errors() (rms, worst, worstAngle float64) {
	var compared float64
	for _, s := range f.shown {
		i := slices.IndexFunc(f.truth, func(t sighting) bool { return t.moment > s.moment })
		if i < 1 {
			continue
		}
		a, b := f.truth[i-1], f.truth[i]
		share := float64(s.moment-a.moment) / float64(b.moment-a.moment)
		miss := s.Pos.Dist(a.Pos.Lerp(b.Pos, share))
		rms, worst, compared = rms+miss*miss, max(worst, miss), compared+1
		worstAngle = max(worstAngle, s.Rot.Angle(a.Rot.Slerp(b.Rot, share)))
	}
	return math.Sqrt(rms / compared), worst, worstAngle
}

func (f *film) delay() time.Duration {
	last := f.shown[len(f.shown)-1]
	return last.now - last.moment
}

func (f *film) check(r room, rmsLimit float64) {
	r.t.Helper()
	rms, _, _ := f.errors()
	r.t.Logf("RMS error %.4f m, worst jolt %.4f m, delay %v", rms, f.worst, f.delay())
	r.must(unless(rms <= rmsLimit, "the RMS error is %.4f m", rms), unless(f.worst <= 0.05, "a jolt of %.3f m", f.worst))
}

// slalom has one peer weave at 12 m/s while another watches.
type slalom struct {
	room
	driver, onlooker *peer
}

func newSlalom(t *testing.T, seed uint64, config baton.Config) slalom {
	t.Helper()
	r := gather(t, seed, config, "ab")
	s := slalom{r, r.Peers[0], r.Peers[1]}
	r.must(s.driver.Enter("car"))
	s.watch(&film{}, 5*time.Second)
	return s
}

func (s slalom) watch(f *film, d time.Duration) *film {
	f.shoot(s.room, "car", s.driver, s.onlooker, d, func() {
		s.must(s.driver.Drive("car", baton.Controls{
			Throttle: min(max(0.2+(12-speed(s.driver, "car"))/4, 0), 1),
			Steer:    0.2 * math.Sin(1.4*s.driver.Time().Seconds()),
		}))
	})
	return f
}

// weightless starts a room in which the first peer holds an orb.
func weightless(t *testing.T, seed uint64, mode baton.Smoothing) (r room, owner, viewer *peer) {
	t.Helper()
	return holding(t, seed, mode, orb("orb", 0))
}

func orb(name string, x float64) baton.Body {
	body := scene.Sphere(name, 0.1, 1).At(x, 5, 0)
	body.NoGravity = true
	return body
}

// holding starts a room in which the first peer holds the only body.
func holding(t *testing.T, seed uint64, mode baton.Smoothing, body baton.Body) (r room, owner, viewer *peer) {
	t.Helper()
	config := onFloor(body)
	config.Smoothing = mode
	r = gather(t, seed, config, "ab")
	r.must(r.Peers[0].Grab(body.Name))
	r.owns(r.Peers[0], body.Name, true)
	return r, r.Peers[0], r.Peers[1]
}

// eachMode is eachSeed for both kinds of smoothing.
func eachMode(t *testing.T, scenario func(t *testing.T, seed uint64, mode baton.Smoothing)) {
	t.Parallel()
	for name, mode := range map[string]baton.Smoothing{"interpolate": baton.Interpolate, "predict": baton.Predict} {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) { scenario(t, seed, mode) })
		})
	}
}

func orbAt(x float64, vel, spin baton.Vec3) baton.State {
	return baton.State{Motion: baton.Motion{Pos: baton.Vec3{x, 5, 0}, Rot: geom.Identity(), Vel: vel, Spin: spin}}
}
