package jitter_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/jitter"
)

// follower is a clock that hears a reference ten times a second on the bad
// link, where one packet in thirty is also a second late.
type follower struct {
	jitter.Clock
	local, ahead time.Duration
	drift        float64
	random       *rand.Rand
}

func newFollower(seed uint64) *follower {
	f := &follower{ahead: time.Hour, random: rand.New(rand.NewPCG(seed, 0))}
	f.Set(0, f.ahead-70*ms)
	return f
}

func (f *follower) reference(local time.Duration) time.Duration {
	return f.ahead + local + time.Duration(f.drift*float64(local))
}

func (f *follower) leg() time.Duration {
	if f.random.IntN(30) == 0 {
		return time.Second
	}
	return badLink.transit(f.random)
}

func (f *follower) listen(span time.Duration) (worst, stepped time.Duration) {
	for end := f.local + span; f.local < end; {
		f.local += 100 * ms
		out, back := f.leg(), f.leg()
		stepped += f.Observe(f.local, f.reference(f.local-back), out+back)
		worst = max(worst, (f.Now(f.local) - f.reference(f.local)).Abs())
	}
	return worst, stepped
}

func TestClockConvergesAndFollowsDrift(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		f := newFollower(seed)
		f.drift = 200e-6
		f.listen(3 * time.Second)
		worst, stepped := f.listen(2 * time.Minute)
		atMost(t, "error", worst, 8*ms)
		atMost(t, "step", stepped, 0)
	})
}

func TestClockRunsOnWithoutAReference(t *testing.T) {
	f := newFollower(1)
	f.listen(10 * time.Second)
	later := f.local + time.Hour
	atMost(t, "error", (f.Now(later) - f.reference(later)).Abs(), 5*ms)
}

func TestClockStepsForwardWhenFarBehind(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		f := newFollower(seed)
		f.listen(5 * time.Second)
		f.ahead += time.Minute
		_, stepped := f.listen(3 * time.Second)
		atMost(t, "step less a minute", (stepped - time.Minute).Abs(), 100*ms)
		worst, _ := f.listen(5 * time.Second)
		atMost(t, "error", worst, 8*ms)
	})
}

func TestClockSlowsDownWhenAhead(t *testing.T) {
	f := newFollower(1)
	f.listen(5 * time.Second)
	f.ahead -= time.Second
	f.listen(7 * time.Second)
	worst, _ := f.listen(5 * time.Second)
	atMost(t, "error", worst, 8*ms)
}

func TestClockNeverStepsBackwards(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string, low, high time.Duration) time.Duration {
			return time.Duration(rapid.Int64Range(int64(low), int64(high)).Draw(t, name))
		}
		var clock jitter.Clock
		var local, last time.Duration
		for range 50 {
			stepped := clock.Observe(local-draw("waited", 0, 50*ms), last+draw("off", -time.Hour, time.Second), draw("trip", -ms, time.Minute))
			passed := draw("passed", 0, time.Second)
			local += passed
			now := clock.Now(local)
			if gain := now - last - stepped; stepped < 0 || gain < 0 || (gain-passed).Abs() > passed/4+2 {
				t.Fatalf("went from %v to %v in %v, with a step of %v", last, now, passed, stepped)
			}
			last = now
		}
	})
}
