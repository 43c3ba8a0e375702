package physics_test

import (
	"math"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

func (l lab) drive(id physics.BodyID, throttle, steer, brake float64) {
	l.ok(l.SetControls(id, physics.Controls{Throttle: num(throttle), Steer: num(steer), Brake: num(brake)}))
}

func TestCarAcceleratesCoastsAndSleeps(t *testing.T) {
	for _, rate := range []int{60, 50} {
		config := physics.DefaultConfig()
		config.StepRate = rate
		l := newLab(t, config, floor())
		id := l.add(car(0, 1, 0))
		l.run(2)
		l.expect("a dropped car settles and sleeps", l.state(id).Asleep)
		l.nearVec("the parked car", l.at(id), vec(0, 0.687, 0), 0.005)
		l.drive(id, 1, 0, 0)
		l.run(2.5)
		l.near("the speed after 2.5 s", l.speed(id), 16.5, 1)
		l.near("the drift to the side", l.at(id).X.Float(), 0, 0.01)
		l.drive(id, 0, 0, 0)
		before := l.speed(id)
		l.run(4)
		l.near("the speed lost in a second", (before-l.speed(id))/4, 1.5, 0.02)
		l.run(9)
		l.expect("it stops and sleeps", l.state(id).Asleep)
	}
}

func TestCarBrakesReversesAndTopsOut(t *testing.T) {
	l := onEarth(t, floor())
	id := l.add(moving(car(0, 0.69, 0), 0, 0, 20))
	l.drive(id, 0, 0, 1)
	l.run(4)
	l.near("the stopping distance", l.at(id).Z.Float(), 20*20/2/9.0, 2)
	l.expect("it sleeps", l.state(id).Asleep)
	l.drive(id, -1, 0, 0)
	l.run(10)
	l.near("the speed in reverse", l.state(id).Velocity.Z.Float(), -40.0/3, 0.2)
	l.drive(id, 1, 0, 0)
	l.run(25)
	l.near("the top speed", l.speed(id), 40, 0.2)
}

func TestCarTurnsLeftSmoothly(t *testing.T) {
	l := onEarth(t, floor())
	id := l.add(moving(car(0, 0.69, 0), 0, 0, 12))
	l.drive(id, 0.1, 0.2, 0)
	l.run(1.5)
	s := l.state(id)
	l.expect("it goes toward +x", s.Position.X > fixed.One)
	l.near("the rate of turn", s.Spin.Y.Float(), l.speed(id)*math.Tan(0.1)/2.8, 0.08)
	var last, lastChange fixed.Vec3
	steps := 0
	l.run(2, func() {
		change := l.state(id).Velocity.Sub(last)
		if steps++; steps > 2 {
			l.nearVec("the change of velocity", change, lastChange, 0.002)
		}
		last, lastChange = l.state(id).Velocity, change
	})
}

func TestCarNeverRollsOverOnTheFlat(t *testing.T) {
	for seed := range uint64(6) {
		l, d := onEarth(t, floor()), newDice(seed)
		id := l.add(moving(car(0, 0.69, 0), float64(seed)*5, 0, 38))
		for range 20 {
			l.drive(id, float64(min(d.intn(5)-1, 1)), float64(d.intn(3)-1), float64(d.intn(6)/5))
			l.run(d.between(0.2, 1).Float(), func() {
				if l.upright(id) < 0.99 {
					t.Fatalf("seed %d: the car leans to a cosine of %.3f", seed, l.upright(id))
				}
			})
		}
	}
}

func TestCarRecoversFromASkid(t *testing.T) {
	l := onEarth(t, floor())
	id := l.add(moving(car(0, 0.69, 0), 12, 0, 12))
	l.run(0.1)
	wheels, _ := l.Wheels(id)
	l.expect("the tyres slide", wheels[0].Slip > 5*fixed.One)
	l.run(2)
	wheels, _ = l.Wheels(id)
	l.near("the slip", wheels[3].Slip.Float(), 0, 0.05)
	l.expect("it rolls on", l.speed(id) > 5)
}

func TestCarPloughsThroughCrates(t *testing.T) {
	l := onEarth(t, floor())
	id := l.add(car(0, 1, 0))
	for i := range 12 {
		l.add(crate((float64(i%4)-1.5)*1.05+0.2, 0.5+float64(i/4), 12))
	}
	l.drive(id, 1, 0, 0)
	l.run(4)
	l.expect("it is past the wall at 15 m/s, on its wheels", l.at(id).Z > num(30) && l.speed(id) > 15 && l.upright(id) > 0.95)
	l.drive(id, 0, 0, 1)
	l.run(10)
	l.expect("everything sleeps", l.Stats().Awake == 0)
}

func TestCarHoldsOnARampAndClimbsIt(t *testing.T) {
	slope := turn(1, 0, 0, -0.3)
	l := onEarth(t, turned(body(box(200, 1, 200), 0, fixed.Vec3{}), slope))
	id := l.add(turned(car(0, 1.25, 0), slope))
	l.drive(id, 0, 0, 1)
	l.run(3)
	l.expect("the brake holds it", l.state(id).Asleep && l.at(id).Z.Abs() < fixed.One/10)
	l.drive(id, 1, 0, 0)
	l.run(3)
	l.near("the speed uphill", l.speed(id), 3*(7-gravity*math.Sin(0.3)), 1.5)
}

func TestCarTowsATrailerOverHills(t *testing.T) {
	l := onEarth(t, body(terrain(60, 2, hills), 0, fixed.Vec3{}))
	r := l.rig(0, 1, -45)
	l.drive(r.car, 0.5, 0, 0)
	l.run(8, func() {
		hitch := func(id physics.BodyID, z float64) fixed.Vec3 {
			return l.at(id).Add(l.state(id).Rotation.Rotate(vec(0, 0, z)))
		}
		l.nearVec("the hitch", hitch(r.trailer, 2.5), hitch(r.car, -2.5), 0.01)
	})
	l.expect("both went far, on their wheels", l.at(r.trailer).Z > 0 && l.upright(r.car) > 0.9 && l.upright(r.trailer) > 0.9)
}

func TestCarCanBeTakenOverFromItsState(t *testing.T) {
	l := onEarth(t, floor())
	id := l.add(car(0, 1, 0))
	l.drive(id, 1, 0.4, 0)
	l.run(3)
	other := onEarth(t, floor(), car(50, 1, 50))
	other.ok(other.SetState(id, l.state(id)))
	other.drive(id, 1, 0.4, 0)
	l.run(2)
	other.run(2)
	l.expect("both worlds drive it alike, bit for bit", l.state(id) == other.state(id))
}

func TestWheelsStandOnBodies(t *testing.T) {
	l := onEarth(t, floor())
	pallet, id := l.add(body(box(3, 0.5, 5), 200, vec(0, 0.25, 0))), l.add(car(0, 1.3, 0))
	l.run(3)
	wheels, _ := l.Wheels(id)
	l.expect("a wheel names its ground", wheels[2].Ground == pallet)
	l.near("the bottom of a wheel", (l.at(id).Y + wheels[2].Position.Y - wheels[2].Radius).Float(), 0.5, 0.005)
	contacts := l.AppendContactsOf(nil, id)
	l.expect("the sleeping car has the contact", l.state(id).Asleep && len(contacts) == 1 && contacts[0].B == pallet)
	l.ok(l.ApplyImpulse(pallet, vec(10, 0, 0)))
	l.Step()
	l.expect("waking the pallet wakes the car", !l.state(id).Asleep)
	l.run(2)
	l.ok(l.RemoveBody(pallet))
	l.run(2)
	l.near("the height without the pallet", l.at(id).Y.Float(), 0.687, 0.005)
}

func TestDefaultVehicleSuitsAnySize(t *testing.T) {
	for _, scale := range []float64{0.1, 0.5, 3} {
		l := onEarth(t, floor())
		def := body(box(1.8*scale, 0.6*scale, 4*scale), 1200*scale*scale*scale, vec(0, scale, 0))
		def.Vehicle = new(physics.DefaultVehicle(vec(1.8*scale, 0.6*scale, 4*scale)))
		id := l.add(def)
		l.drive(id, 1, 0, 0)
		l.run(4)
		l.expect("it reaches 15 m/s", l.speed(id) > 15)
		l.drive(id, 1, 1, 0)
		l.run(3, func() { l.expect("it stays on its wheels", l.upright(id) > 0.95) })
	}
}

func TestCarJumpsOffARampAndLandsOnItsWheels(t *testing.T) {
	l := onEarth(t, floor(), turned(body(box(8, 1, 12), 0, vec(0, 0.9, 40)), turn(1, 0, 0, -0.25)))
	id, highest := l.add(car(0, 1, 0)), 0.0
	l.drive(id, 1, 0, 0)
	l.run(6.5, func() {
		highest = max(highest, l.at(id).Y.Float())
		l.expect("it stays level", l.upright(id) > 0.9)
	})
	l.near("the top of the jump", highest, 5, 0.5)
	l.near("the drift to the side", l.at(id).X.Float(), 0, 0.2)
	l.expect("it drives on", l.at(id).Y < fixed.One && l.speed(id) > 20)
}

func TestAKinematicCarsWheelsRoll(t *testing.T) {
	l, def := onEarth(t, floor()), moving(car(0, 0.69, 0), 0, 0, 0.7)
	def.Kind = physics.Kinematic
	id := l.add(def)
	l.run(1)
	wheels, _ := l.Wheels(id)
	axis, angle := wheels[3].Rotation.AxisAngle()
	l.nearVec("the turn of a wheel", axis.Scale(angle), vec(0.7/wheels[3].Radius.Float(), 0, 0), 0.001)
	l.nearVec("the car", l.at(id), vec(0, 0.69, 0.7), 1e-5)
}

func TestACarThatLandsOnACrateComesToRest(t *testing.T) {
	for i := range seedCount(80) {
		z := 1.2 + float64(i/2)*0.025
		l := onEarth(t, floor(), crate(0.6, 0.5, z))
		l.drive(l.add(car(0, 3, 0)), 0, 0, float64(i%2))
		if !l.sleepsWithin(25) {
			t.Errorf("with the crate at z = %.3f and the brake at %d, they are still awake", z, i%2)
		}
	}
}

func TestABrakedCarKeepsItsPlaceOnATurntable(t *testing.T) {
	for _, spin := range []float64{0.3, 0.8, -1.2} {
		l, deck, def := onEarth(t), kinematic(body(box(30, 1, 30), 1, vec(0, -0.5, 0))), turned(car(3, 1, 0), turn(0, 1, 0, spin))
		deck.Spin = vec(0, spin, 0)
		def.Spin, def.Velocity = deck.Spin, deck.Spin.Cross(def.Position)
		table, id := l.add(deck), l.add(def)
		l.drive(id, 0, 0, 1)
		l.run(3)
		from := l.within(table, id)
		l.run(60)
		l.nearVec("its place after a minute", l.within(table, id), from, 0.04*spin*spin)
	}
}

func TestACorrectionLeavesAWheelHanging(t *testing.T) {
	for i := range 40 {
		z := 1.2 + float64(i)*0.025
		l := onEarth(t, floor(), crate(0.6, 0.5, z))
		id := l.add(car(0, 3, 0))
		l.run(6, func() {
			before, _ := l.Wheels(id)
			l.ok(l.SetState(id, l.state(id)))
			after, _ := l.Wheels(id)
			for wheel := range before {
				if before[wheel].Ground != after[wheel].Ground {
					t.Fatalf("with the crate at z = %.3f, wheel %d changes its ground", z, wheel)
				}
			}
		})
	}
}
