package roomtest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

func TestAJointIsNoWayRoundARequest(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		box, tag := crate("box", 0, 0.5, 0), crate("tag", 1.5, 0.5, 0)
		box.Policy = scene.Request
		tag.Joints = []scene.Joint{{Type: scene.DistanceJoint, To: "box", Limits: &[2]float64{0, 2}}}
		config := onFloor(box, tag)
		config.Grant = func(*baton.Object, string) bool { return false }
		r := gather(t, seed, config, "abc")
		p := r.others(r.ownerOf("box"))[0]
		r.must(p.Grab("tag"))
		r.Run(3 * time.Second)
		r.must(unless(!p.Object("box").Mine(), "taken without Grant; Grab now gives %v", p.Grab("box")))
	})
}

func TestAJointSparesTheNextOfItsName(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		tag := crate("tag", 1.5, 0.5, 0)
		tag.Joints = []scene.Joint{{Type: scene.DistanceJoint, To: "box", Limits: &[2]float64{0, 2}}}
		r := gather(t, seed, onFloor(crate("box", 0, 0.5, 0), tag), "ab")
		a := r.Peers[0]
		r.must(a.Despawn("box"))
		r.Run(2 * time.Second)
		r.must(a.Spawn(crate("box", 50, 0.5, 0)))
		r.Run(5 * time.Second)
		r.must(unless(position(a, "box")[0] > 49, "new box dragged to %.1f", position(a, "box")))
	})
}

func TestATowedCarGoesToTheTower(t *testing.T) {
	for _, parked := range []bool{false, true} {
		t.Run(fmt.Sprint("kept=", parked), func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				towed := scene.Car("towed").At(0, 1, -7)
				towed.Joints = []scene.Joint{{Type: scene.DistanceJoint, To: "car", Limits: &[2]float64{6.9, 7.1}}}
				r := gather(t, seed, onFloor(scene.Car("car"), towed), "abc")
				a, b := r.Peers[0], r.Peers[1]
				if parked {
					r.must(b.Enter("towed"), b.Exit("towed"))
				}
				r.Run(time.Second)
				r.drive(a, "car", baton.Controls{Throttle: 1})
				r.Run(6 * time.Second)
				r.must(unless(a.Object("towed").Mine(), "split"))
			})
		})
	}
}

func TestAPassengerIsShownOnTheCar(t *testing.T) {
	for _, locked := range []bool{false, true} {
		t.Run(fmt.Sprint("avatar=", locked), func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				r := gather(t, seed, onFloor(scene.Car("car")), "abc")
				a, b := r.Peers[0], r.Peers[1]
				rider := scene.Box("rider", baton.Vec3{1, 0.3, 1}, 10).At(0, 1.6, 0)
				rider.Friction = 2
				if locked {
					rider.Policy, rider.Transient = scene.Locked, true
				}
				r.must(b.Spawn(rider))
				r.Run(2 * time.Second)
				r.drive(a, "car", baton.Controls{Throttle: 0.5})
				r.Run(6 * time.Second)
				for _, p := range r.Peers {
					if d := p.Object("rider").Shown().Pos.Sub(p.Object("car").Shown().Pos); d.Len() > 1.3 {
						t.Errorf("on %s at %.1f m/s rider is shown %.2f from the car (logic %.2f)", p.Name(), speed(a, "car"), d, position(p, "rider").Sub(position(p, "car")))
					}
				}
			})
		})
	}
}

func TestADrivenCarsTrailerCannotBeGrabbed(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		trailer := scene.Sphere("trailer", 0.5, 50).At(0, 0.5, -4)
		trailer.Joints = []scene.Joint{{Type: scene.DistanceJoint, To: "car", ToAnchor: baton.Vec3{0, 0, -2}, Limits: &[2]float64{1.9, 2.1}}}
		r := gather(t, seed, onFloor(scene.Car("car"), trailer), "abc")
		a, b, c := r.Peers[0], r.Peers[1], r.Peers[2]
		r.must(a.Enter("car"), b.Grab("trailer")) // a race, which leaves one of them with both
		r.Run(2 * time.Second)
		winner := r.ownerOf("car")
		r.must(unless(r.ownerOf("trailer") == winner, "the two are split"),
			unless(len(a.Seen(baton.Revoked))+len(b.Seen(baton.Revoked)) == 1, "the loser was not told"))
		r.refuse(c.Grab("trailer"), baton.ErrTaken)
		r.refuse(c.Enter("car"), baton.ErrTaken)
	})
}
