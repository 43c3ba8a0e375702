package jitter_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/jitter"
)

const (
	ms       = time.Millisecond
	tick     = time.Second / 60
	interval = 3 * tick
)

type link struct {
	delay, jitter time.Duration
	loss          float64
}

var (
	goodLink = link{10 * ms, 2 * ms, 0}
	badLink  = link{80 * ms, 20 * ms, 0.1}
	deadLink = link{loss: 1}
)

func (l link) transit(random *rand.Rand) time.Duration {
	return l.delay + time.Duration((2*random.Float64()-1)*float64(l.jitter))
}

// course is an object's true state at any number of seconds.
type course func(seconds float64) jitter.Sample

func moving(pos, vel geom.Vec3) jitter.Sample {
	return jitter.Sample{Motion: geom.Motion{Pos: pos, Vel: vel, Rot: geom.Identity()}}
}

func resting(pos geom.Vec3) jitter.Sample {
	sample := moving(pos, geom.Vec3{})
	sample.Asleep = true
	return sample
}

func (c course) at(moment time.Duration) jitter.Sample {
	sample := c(moment.Seconds())
	sample.Time = moment
	return sample
}

func straight(speed float64) course {
	return func(s float64) jitter.Sample { return moving(geom.Vec3{2: speed * s}, geom.Vec3{2: speed}) }
}

// circle goes round at 10 m/s, facing forward.
func circle(centre geom.Vec3) course {
	const radius, rate = 10, 1
	return func(s float64) jitter.Sample {
		rot := geom.Rotation(geom.Vec3{1: rate * s})
		return jitter.Sample{Motion: geom.Motion{
			Pos: centre.Add(rot.Rotate(geom.Vec3{0: -radius})), Rot: rot,
			Vel: rot.Rotate(geom.Vec3{2: radius * rate}), Spin: geom.Vec3{1: rate},
		}}
	}
}

func spinning(spin geom.Vec3) course {
	return func(s float64) jitter.Sample {
		return jitter.Sample{Motion: geom.Motion{Rot: geom.Rotation(spin.Scale(s)), Spin: spin}}
	}
}

// rig streams a course to a track, and watches it at 60 Hz.
type rig struct {
	course  course
	link    link
	every   time.Duration // between snapshots; zero for none
	playout *jitter.Playout
	track   jitter.Track
	now     time.Duration

	random *rand.Rand
	sent   time.Duration
	flying []packet
}

type packet struct {
	arrives time.Duration
	sample  jitter.Sample
}

type picture struct {
	geom.Pose
	now, moment time.Duration
}

func newRig(seed uint64, c course, l link, playout *jitter.Playout) *rig {
	r := &rig{course: c, link: l, every: interval, playout: playout, random: rand.New(rand.NewPCG(seed, 0))}
	r.track.Follow(0, playout)
	return r
}

func (r *rig) run(span time.Duration) []picture {
	var film []picture
	for end := r.now + span; r.now < end; {
		r.now += tick
		if r.every > 0 && r.now-r.sent >= r.every {
			r.sent = r.now
			if r.random.Float64() >= r.link.loss {
				r.flying = append(r.flying, packet{r.now + r.link.transit(r.random), r.course.at(r.now)})
			}
		}
		r.flying = slices.DeleteFunc(r.flying, func(p packet) bool {
			if p.arrives <= r.now {
				r.playout.Observe(p.sample.Time, p.arrives)
				r.track.Add(r.now, p.sample)
			}
			return p.arrives <= r.now
		})
		pose, moment := r.track.Shown(r.now)
		film = append(film, picture{pose, r.now, moment})
	}
	return film
}

func (r *rig) outage(span time.Duration) []picture {
	defer func(l link) { r.link = l }(r.link)
	r.link = deadLink
	return r.run(span)
}

func eachSeed(t *testing.T, test func(t *testing.T, seed uint64)) {
	t.Helper()
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, seed) })
	}
}

func worstError(film []picture, c course) (worst float64) {
	for _, p := range film {
		worst = max(worst, p.Pos.Dist(c.at(p.moment).Pos))
	}
	return worst
}

func worstAngle(film []picture, c course) (worst float64) {
	for _, p := range film {
		worst = max(worst, p.Rot.Angle(c.at(p.moment).Rot))
	}
	return worst
}

// worstJolt is the largest change of the motion from one frame to the next.
func worstJolt(film []picture) (worst float64) {
	for i := 2; i < len(film); i++ {
		worst = max(worst, film[i].Pos.Sub(film[i-1].Pos).Dist(film[i-1].Pos.Sub(film[i-2].Pos)))
	}
	return worst
}

// leastStep is the shortest move along z from one frame to the next.
func leastStep(film []picture) float64 {
	least := math.Inf(1)
	for i := 1; i < len(film); i++ {
		least = min(least, film[i].Pos[2]-film[i-1].Pos[2])
	}
	return least
}

func atMost[T float64 | time.Duration | int](t *testing.T, what string, got, limit T) {
	t.Helper()
	if got > limit || math.IsNaN(float64(got)) {
		t.Errorf("%s is %v, want at most %v", what, got, limit)
	}
}

func atLeast[T float64 | time.Duration | int](t *testing.T, what string, got, limit T) {
	t.Helper()
	if got < limit || math.IsNaN(float64(got)) {
		t.Errorf("%s is %v, want at least %v", what, got, limit)
	}
}

// plane is scenery that is solid behind one surface.
type plane struct{ point, normal geom.Vec3 }

var floor = plane{normal: geom.Vec3{1: 1}}

func (p plane) Cast(from, to geom.Vec3) (point, normal geom.Vec3, hit bool) {
	start, end := from.Sub(p.point).Dot(p.normal), to.Sub(p.point).Dot(p.normal)
	return from.Lerp(to, start/(start-end)), p.normal, start >= 0 && end < 0
}
