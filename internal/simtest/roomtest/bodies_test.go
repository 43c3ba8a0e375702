package roomtest_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

func person(name string, x, z float64) baton.Body {
	body := scene.Person(name).At(x, 0.9, z)
	body.Policy, body.Transient = scene.Locked, true
	return body
}

func bus() baton.Body {
	car := scene.Car("bus")
	car.Vehicle.Seats = &[]baton.Vec3{{0.4, 1.2, -0.5}, {-0.4, 1.2, -0.5}}
	return car
}

func near(what string, got, want, within float64) error {
	return unless(math.Abs(got-want) <= within, "%s is %.3f, not %.3f ± %g", what, got, want, within)
}

// inPlace checks that every screen draws a child at a place on its parent.
func (r room) inPlace(child, parent string, place baton.Vec3) error {
	for _, p := range r.Peers {
		frame := p.Object(parent).Shown()
		if off := frame.Pos.Add(frame.Rot.Rotate(place)).Dist(p.Object(child).Shown().Pos); off > 0.01 {
			return fmt.Errorf("%s draws %s %.3f m from its place", p.Name(), child, off)
		}
	}
	return nil
}

func TestACharacterAnswersAtOnceAndKnowsItsGround(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "ab")
		a, b := r.Peers[0], r.Peers[1]
		r.must(a.Spawn(person("me", 0, 0)))
		r.Run(time.Second)
		r.refuse(b.Walk("me", baton.Walk{}), baton.ErrNotOwner)
		r.refuse(a.Walk("me", baton.Walk{Turn: math.NaN()}), baton.ErrRange)
		r.must(a.Walk("me", baton.Walk{Vel: baton.Vec3{4, 0, 0}, Crouch: true}))
		r.Run(2 * roomsim.Frame)
		r.must(unless(speed(a, "me") > 0.3, "it has not started"))
		r.Run(time.Second)
		seen := b.Object("me").Walk()
		r.must(near("its speed", speed(a, "me"), 4, 0.01), near("the walk that is seen", seen.Vel[0], 4, 0.03), unless(seen.Crouch, "it is seen upright"),
			unless(a.Object("me").Ground() == a.Object("floor") && b.Object("me").Grounded(), "it has no ground"), a.Jump("me", 5))
		r.Run(500 * time.Millisecond)
		r.must(near("its height", position(a, "me")[1], 0.9+1.27, 0.05), unless(!a.Object("me").Grounded(), "it stands in the air"))
	})
}

func TestTwoCharactersBlockEachOther(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "ab")
		a, b := r.Peers[0], r.Peers[1]
		r.must(a.Spawn(person("red", 0, -4)), b.Spawn(person("blue", 0, 4)))
		r.Run(time.Second)
		r.must(a.Walk("red", baton.Walk{Vel: baton.Vec3{0, 0, 5}}), b.Walk("blue", baton.Walk{Vel: baton.Vec3{0, 0, -5}}))
		r.Run(3 * time.Second)
		r.must(near("red", position(a, "red")[2], -0.3, 0.3), near("blue", position(b, "blue")[2], 0.3, 0.3))
	})
}

func TestAPassengerStaysInPlaceThroughADriversCrashAndLeavesAtSpeed(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(bus()), "abc")
		a, b, c := r.Peers[0], r.Peers[1], r.Peers[2]
		seated := func() error { return r.inPlace("me", "bus", baton.Vec3{0.4, 1.2, -0.5}) }
		r.must(a.Spawn(person("me", 3, 0)), a.Sit("me", "bus", 0))
		r.refuse(a.Teleport("me", baton.State{}), baton.ErrUnsuitable)
		r.drive(b, "bus", baton.Controls{Throttle: 1, Steer: 0.1})
		r.Run(time.Second)
		r.each(3*time.Second, seated)
		r.Crash(b)
		r.each(3*time.Second, seated)
		r.drive(c, "bus", baton.Controls{Throttle: 1})
		r.each(time.Second, seated)

		late := r.Join("late", withoutScene)
		r.until(5*time.Second, r.Strangers)
		r.Run(time.Second)
		r.must(seated(), unless(late.Object("me").Parent() == late.Object("bus") && late.Object("me").Seat() == 0 && a.Object("me").Mine(), "it is not a's, in its seat"))
		r.must(a.Detach("me"), near("its speed", speed(a, "me"), speed(c, "bus"), 0.5), unless(speed(a, "me") > 10, "the bus is slow"))
		r.Run(time.Second)
		r.must(unless(c.Object("me").Parent() == nil && len(c.Seen(baton.Attached)) == 1 && len(c.Seen(baton.Detached)) == 1, "c has %v", c.Events))
	})
}

func TestARaceForASeatHasOneWinner(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(bus()), "abc")
		a, b := r.Peers[0], r.Peers[1]
		r.must(a.Spawn(person("a", 3, 0)), b.Spawn(person("b", -3, 0)))
		r.Run(time.Second)
		r.must(a.Sit("a", "bus", 1))
		r.Run(3 * roomsim.Frame)
		r.must(b.Sit("b", "bus", 1))
		r.Run(time.Second)
		for _, p := range r.Peers {
			r.must(unless(p.Object("a").Seat() == 1 && p.Object("b").Parent() == nil, "%s has seats %d and %d", p.Name(), p.Object("a").Seat(), p.Object("b").Seat()))
		}
		r.must(unless(len(b.Seen(baton.Revoked)) == 1 && b.Seen(baton.Revoked)[0].Peer == "a", "b has %v", b.Seen(baton.Revoked)))
		r.refuse(b.Sit("b", "bus", 1), baton.ErrTaken)
		r.refuse(b.Sit("b", "bus", 2), baton.ErrRange)
		r.Crash(a)
		r.until(10*time.Second, func() error { return b.Sit("b", "bus", 1) })
	})
}

func TestAttachmentsNeverFormALoopAndEndWithTheirParent(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("x", 0, 0.5, 0), crate("y", 5, 0.5, 0)), "abc")
		a, b := r.Peers[0], r.Peers[1]
		above := baton.Pose{Pos: baton.Vec3{0, 2, 0}}
		r.must(a.Grab("x"), b.Grab("y"))
		r.Run(time.Second)
		r.must(a.Attach("x", "y", above))
		r.Run(3 * roomsim.Frame)
		r.must(b.Attach("y", "x", above))
		r.agree(5 * time.Second)
		r.Run(time.Second)
		r.agree(5 * time.Second)
		r.must(r.inPlace("x", "y", above.Pos), b.Despawn("y"))
		r.Run(2 * time.Second)
		r.agree(5 * time.Second)
		r.must(near("its height", position(b, "x")[1], 0.5, 0.01))
	})
}

func TestASavedRoomKeepsAttachmentsAndJoints(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, onFloor(crate("x", 0, 0.5, 0), crate("y", 5, 0.5, 0), crate("z", 7, 0.5, 0)), "a")
	a, above := r.Peers[0], baton.Pose{Pos: baton.Vec3{1, 2, 0}}
	r.must(a.Attach("x", "y", above), a.SetJoint("z", "rope", rope("y", 3)), a.Save())
	r.Run(time.Second)
	resumed := gather(t, 1, baton.Config{Scene: a.Seen(baton.Saved)[0].Scene}, "ab")
	resumed.must(resumed.inPlace("x", "y", above.Pos), unless(resumed.Peers[1].Object("z").Joints()["0"].To == "y", "the rope is lost"))
}

func TestForcesOfAllPeersAddOnADrivenCar(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		car := scene.Car("car")
		car.Vehicle.Coasting = new(0.0)
		r := gather(t, seed, onFloor(car), "abc")
		r.drive(r.Peers[0], "car", baton.Controls{})
		r.Run(time.Second)
		for _, force := range []baton.Force{{Force: baton.Vec3{0, 0, 1200}}, {}} {
			for _, p := range r.Peers {
				r.must(p.Force("car", force))
			}
			r.Run(2 * time.Second)
		}
		r.must(near("its speed", speed(r.Peers[0], "car"), 6, 0.2))
		r.owns(r.Peers[0], "car", true)
	})
}

func TestABlowOffCentreTurnsAndABlastSparesWhatIsLocked(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		box := crate("box", 50, 9, 0)
		box.NoGravity = true
		r := gather(t, seed, onFloor(box), "ab")
		a, b := r.Peers[0], r.Peers[1]
		r.must(a.Grab("box"))
		open, shut := person("open", 2, 0), person("shut", -2, 0)
		open.Pushable = true
		r.must(a.Spawn(open), a.Spawn(shut))
		r.Run(time.Second)
		r.refuse(b.Impulse("shut", baton.Vec3{1}), baton.ErrTaken)
		r.refuse(b.Push("box", baton.Push{Twist: baton.Vec3{math.NaN()}}), baton.ErrRange)
		r.must(b.Push("box", baton.Push{Impulse: baton.Vec3{0, 0, 10}, At: &baton.Vec3{49.5, 9, 0}}), b.Blast(baton.Vec3{}, 4, 2000))
		r.Run(time.Second)
		// A cube of 10 kg and 1 m has an inertia of 10/6.
		r.must(near("its speed", speed(a, "box"), 1, 0.01), near("its spin", a.Object("box").State().Spin[1], 3, 0.03),
			unless(position(a, "open")[0] > 3 && position(a, "shut")[0] == -2, "they are at %.1f and %.1f", position(a, "open"), position(a, "shut")))
	})
}

func rope(to string, length float64) scene.Joint {
	return scene.Joint{Type: scene.DistanceJoint, To: to, Limits: &[2]float64{0, length}}
}

func TestADriverTowsAFriendWhoKeepsTheirSeat(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("tug"), scene.Car("wreck").At(0, 1, -6)), "abc")
		a, b := r.Peers[0], r.Peers[1]
		r.must(a.Enter("tug"), b.Enter("wreck"), a.SetJoint("tug", "rope", rope("wreck", 7)), a.Drive("tug", baton.Controls{Throttle: 1}))
		r.Run(6 * time.Second)
		r.owns(b, "wreck", true)
		r.must(unless(position(b, "wreck")[2] > 20, "it is at %.1f", position(b, "wreck")))
		for _, p := range r.Peers {
			r.must(near("the rope on "+p.Name(), p.Object("tug").Shown().Pos.Dist(p.Object("wreck").Shown().Pos), 7, 0.5))
		}
		r.must(b.RemoveJoint("tug", "rope"), b.Drive("wreck", baton.Controls{Brake: 1}))
		r.Run(3 * time.Second)
		r.must(unless(position(a, "tug").Dist(position(b, "wreck")) > 20 && len(a.Seen(baton.JointRemoved)) == 1, "the rope holds"))
	})
}

func TestAMotorIsSetFromAnyPeerAndAJointBreaksOnceForAll(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		axle := scene.Joint{Type: scene.HingeJoint, To: "floor", ToAnchor: baton.Vec3{0, 5.5, 0}, Axis: &baton.Vec3{0, 1, 0}}
		wheel := crate("wheel", 0, 5, 0)
		wheel.Joints = []scene.Joint{axle}
		r := gather(t, seed, onFloor(wheel), "abc")
		p := r.others(r.ownerOf("wheel"))[0]
		axle.Motor = &scene.Motor{Speed: 2, MaxTorque: 100}
		r.must(p.SetJoint("wheel", "0", axle))
		r.Run(2 * time.Second)
		r.must(near("its spin", r.ownerOf("wheel").Object("wheel").State().Spin[1], 2, 0.01))
		axle.BreakForce = 50
		r.must(p.SetJoint("wheel", "0", axle))
		r.Run(2 * time.Second)
		late := r.Join("late")
		r.agree(15 * time.Second)
		r.must(near("its height", position(late, "wheel")[1], 0.5, 0.01), unless(len(late.Object("wheel").Joints()) == 0, "a joiner has the joint"),
			unless(len(p.Seen(baton.JointRemoved)) == 1, "events: %v", p.Seen(baton.JointRemoved)))
	})
}

func TestEachContactIsOnePeersToActOn(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		gate := scene.Box("gate", baton.Vec3{6, 4, 0.5}, 0).At(0, 2, -8)
		gate.Sensor = true
		red, blue := facingCars(30)
		r := gather(t, seed, onFloor(gate, red, blue), "abc")
		r.drive(r.Peers[0], "red", baton.Controls{Throttle: 1})
		r.drive(r.Peers[1], "blue", baton.Controls{})
		entries, crashes := 0, 0
		r.each(4500*time.Millisecond, func() error {
			for _, p := range r.Peers {
				for c := range p.Contacts() {
					if c.Mine && c.Began && c.Sensor && c.A.Name() == "gate" && c.B.Name() == "red" {
						entries++
					}
					if c.Mine && c.Began && !c.A.Static() && !c.B.Static() && c.Impulse > 2000 {
						crashes++
					}
				}
			}
			return nil
		})
		r.must(unless(entries == 1 && crashes == 1, "%d entries and %d crashes", entries, crashes))
	})
}

func TestAFalseEffortMovesNobodyFasterThanTheRulesAllow(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		rules := baton.Rules{MaxSpeed: 8, MaxAcceleration: 20}
		r := gather(t, seed, ruled(onFloor(), rules), "abc")
		victim, cheat := r.Peers[0], r.Peers[1]
		for i, p := range r.Peers[:2] {
			puck := scene.Box(p.Name(), baton.Vec3{1, 1, 1}, 80).At(-float64(i), 0.5, 0)
			puck.Policy, puck.Transient, puck.Friction = scene.Locked, true, 0
			r.must(p.Spawn(puck))
		}
		r.Run(2 * time.Second)
		l := liar(cheat)
		_, claim := l.Of("b")
		start := victim.Time()
		r.each(time.Second, func() error {
			state := l.Stamp(baton.Motion{Pos: position(victim, "a").Sub(baton.Vec3{1, 0, 0}), Vel: victim.Object("a").State().Vel})
			state.Input = 15<<28 | 127 // 640 m/s² along x
			l.Snapshot("a", "b", claim, state)
			allowed := min(rules.MaxSpeed, rules.MaxAcceleration*(victim.Time()-start).Seconds())
			return unless(speed(victim, "a") <= allowed+0.01, "it has %.1f m/s, and may have %.1f", speed(victim, "a"), allowed)
		})
		r.must(unless(speed(victim, "a") > 1, "the effort had no effect, so this shows nothing"))
		r.blameless(victim)
	})
}

func TestAPassengerLeavesAnUpturnedCarAboveTheGround(t *testing.T) {
	car := scene.Car("car")
	car.Rot, car.Vehicle.Seats = baton.Quat{0, 0, 1, 0}, &[]baton.Vec3{{0, 2, 0}}
	r := gather(t, 1, onFloor(car), "ab")
	a := r.Peers[0]
	r.must(a.Spawn(crate("rider", 5, 0.5, 0)), a.Sit("rider", "car", 0))
	r.Run(2 * time.Second)
	r.must(unless(position(a, "rider")[1] < -1, "the seat is at %.2f", position(a, "rider")), a.Detach("rider"))
	r.Run(2 * time.Second)
	r.must(unless(position(a, "rider")[1] > 0.4, "it is at %.2f", position(a, "rider")))
}

func TestTwoPlayersWhoEachSeeTheOtherOnTopComeApart(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "ab")
		for i, p := range r.Peers {
			body := crate(p.Name(), 0.1*float64(i), 0.5, 0.05*float64(i))
			body.Policy, body.Transient = scene.Locked, true
			r.must(p.Spawn(body))
		}
		r.agree(15 * time.Second)
	})
}
