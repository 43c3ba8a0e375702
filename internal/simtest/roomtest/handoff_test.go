package roomtest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

// missADrive returns a newcomer that looked elsewhere while a driver took the car away and got out.
func (r room) missADrive(driver *peer) *peer {
	r.t.Helper()
	p := r.Join("p", bias(-0.5))
	r.must(p.Focus(baton.Vec3{}))
	r.Run(3 * time.Second)
	p.SetAway(true) // not a host, so nobody's heir
	r.drive(driver, "car", baton.Controls{Throttle: 1})
	r.Run(4 * time.Second)
	r.must(driver.Exit("car"))
	r.Run(4 * time.Second)
	return p
}

func TestTakingAFarObjectDoesNotRewindIt(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car").At(1500, 1, -600)), "abcd")
		a := r.Peers[0]
		p := r.missADrive(a)
		before := position(a, "car")
		r.must(p.Focus(before), p.Enter("car"))
		r.Run(600 * time.Millisecond)
		r.must(unless(position(a, "car")[2] >= before[2], "the car went back from %.1f to %.1f", before, position(a, "car")))
	})
}

func TestDataSurvivesAChangeOfOwner(t *testing.T) {
	for _, far := range []bool{false, true} {
		t.Run(fmt.Sprint("far=", far), func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				r := gather(t, seed, onFloor(crate("box", 1500, 0.5, 0)), "abc")
				owner := r.ownerOf("box")
				p := r.others(owner)[0]
				if far {
					p.SetAway(true)
					r.must(p.Focus(baton.Vec3{}))
					r.Run(2 * time.Second)
					owner = r.ownerOf("box")
					r.must(owner.SetData("box", 1, nil))
					r.Run(2 * time.Second)
				}
				r.must(owner.SetData("box", 7, []byte("looted")))
				if far {
					r.Run(10 * time.Second)
				}
				r.must(p.Impulse("box", baton.Vec3{1, 0, 0}))
				r.Run(3 * time.Second)
				r.must(unless(owner.Object("box").State().Word == 7, "word is back at %d", owner.Object("box").State().Word))
			})
		})
	}
}

func TestADriverWhoWakesAndGetsStraightBackInDragsNothingBack(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car")), "abc")
		a, b := r.Peers[0], r.Peers[1]
		r.must(a.Enter("car"))
		r.owns(a, "car", true)
		a.Frozen = true
		r.Net.Isolate("a")
		r.Run(3 * time.Second)
		r.must(b.Impulse("car", baton.Vec3{0, 0, 4000}))
		r.Run(6 * time.Second)
		before := position(b, "car")
		a.Frozen = false
		r.Net.HealAll()
		r.each(4*time.Second, func() error {
			_ = a.Enter("car") // as a game that insists would
			return unless(position(b, "car").Dist(before) < 0.05, "the car went from %.2f to %.2f", before, position(b, "car"))
		})
		r.owns(a, "car", true)
		r.agree(2 * time.Second)
	})
}
