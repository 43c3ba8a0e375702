package fidelity

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/scene"
)

// Scripts are the meetings that are measured.
var Scripts = []Script{
	{"Two run into each other: where one ends", "m", 0.8, block},
	{"One outpushes the other: how far", "m", 1, outpush},
	{"Three push one post: how far it goes", "m", 1, scrum},
	{"Two pull a crate that one cannot move", "m", 1.5, pull},
	{"Two push a crate together", "m", 1, func(s *stage) float64 { return pushCrate(s, 550, 1) }},
	{"Two push a crate from opposite sides", "m", 1, func(s *stage) float64 { return pushCrate(s, 50, -1) }},
	{"Two lean on a door from both sides: its angle", "rad", 0.2, door},
	{"A car runs a person down: the person's speed", "m/s", 1, runDown},
	{"A car shunts another along: how far", "m", 1.5, shunt},
	{"A crash at any angle: momentum lost or made", "%", 5, crash},
	{"A head-on crash: the gap or overlap on screen", "m", 0.3, headOn},
	{"A passenger at 20 m/s: drawn out of the seat", "m", 0.3, func(s *stage) float64 { return ride(s, true) }},
	{"A run and a jump on a moving deck: drawn out of place", "m", 0.3, func(s *stage) float64 { return ride(s, false) }},
	{"A trailer: drawn off its hitch, as a third car passes", "m", 0.1, trailer},
	{"A caught ball: drawn past the hand", "m", 0.1, catch},
	{"A ball held still: drawn off the hand", "m", 0.01, hold},
}

var forward = baton.Vec3{0, 0, 1}

// meet has two people walk at each other, each with a force.
func meet(s *stage, speed, redForce, blueForce float64) float64 {
	p := s.open(2)
	s.do(p[0].Spawn(person("red", 0, -4)), p[1].Spawn(person("blue", 0, 4)))
	s.run(1, nil)
	s.run(3, func(float64) {
		s.walk(p[0], "red", forward.Scale(speed), redForce)
		s.walk(p[1], "blue", forward.Scale(-speed), blueForce)
	})
	if s.truth("red").Pos[2] > s.truth("blue").Pos[2] {
		s.do(errors.New("they passed through each other"))
	}
	return s.truth("red").Pos[2]
}

func block(s *stage) float64   { return meet(s, s.between(3, 7), 2400, 2400) }
func outpush(s *stage) float64 { return meet(s, 3, 1200, 900) }

func scrum(s *stage) float64 {
	p := s.open(3, scene.Box("post", baton.Vec3{4, 1.5, 1}, 200).At(0, 0.75, 0))
	s.do(p[0].Spawn(person("0", -1, -1)), p[1].Spawn(person("1", 1, -1)), p[2].Spawn(person("2", 0, 1)))
	s.run(1, nil)
	s.run(4, func(float64) {
		for i, speed := range []float64{1.5, 1.5, -1.5} {
			s.walk(p[i], fmt.Sprint(i), forward.Scale(speed), 1600)
		}
	})
	return s.truth("post").Pos[2]
}

func pull(s *stage) float64 {
	p := s.open(2, scene.Box("crate", baton.Vec3{2, 0.5, 2}, 100).At(0, 0.25, 0))
	s.run(3, func(float64) {
		s.do(p[0].Impulse("crate", forward.Scale(400.0/60)), p[1].Impulse("crate", forward.Scale(400.0/60)))
	})
	s.run(2, nil)
	return s.truth("crate").Pos[2]
}

// pushCrate has red push forwards, and blue from the same side (1) or the other (-1).
func pushCrate(s *stage, mass, side float64) float64 {
	p := s.open(2, scene.Box("crate", baton.Vec3{3, 1.5, 1.5}, mass).At(0, 0.75, 0))
	abreast := 0.7 * max(side, 0)
	s.do(p[0].Spawn(person("red", abreast, -1.1)), p[1].Spawn(person("blue", -abreast, -1.1*side)))
	s.run(1, nil)
	s.run(5, func(float64) {
		s.walk(p[0], "red", forward.Scale(2), 2400)
		s.walk(p[1], "blue", forward.Scale(2*side), 2400)
	})
	return s.truth("crate").Pos[2]
}

func door(s *stage) float64 {
	leaf := scene.Box("door", baton.Vec3{3, 2, 0.2}, 60).At(1.5, 1.1, 0)
	leaf.Joints = []scene.Joint{{Type: scene.HingeJoint, To: "floor", Anchor: baton.Vec3{-1.5, 0, 0}, ToAnchor: baton.Vec3{0, 1.1 - scene.Floor("", 1).Pos[1], 0}, Axis: &baton.Vec3{0, 1, 0}}}
	leaf.AngularDamping = 2
	p := s.open(2, leaf)
	s.do(p[0].Spawn(person("red", 2, -0.45)), p[1].Spawn(person("blue", 2, 0.45)))
	s.run(1, nil)
	s.run(1, func(float64) {
		s.walk(p[0], "red", forward.Scale(0.5), 600)
		s.walk(p[1], "blue", forward.Scale(-0.5), 400)
	})
	return s.truth("door").Rot.Vector()[1]
}

// coaster returns a car that keeps its speed, heading at an angle from z and some metres before the origin.
func coaster(name string, heading, metres float64) (car baton.Body, ahead baton.Vec3) {
	car = scene.Car(name)
	car.Rot, car.Vehicle.Coasting = geom.Rotation(baton.Vec3{0, heading, 0}), new(0.0)
	ahead = car.Rot.Rotate(forward)
	car.Pos = car.Pos.Sub(ahead.Scale(metres))
	return car, ahead
}

func runDown(s *stage) (speed float64) {
	car, ahead := coaster("car", 0, 20)
	p := s.open(2, car)
	s.do(p[0].Enter("car"), p[1].Spawn(person("blue", 0, 0)))
	s.run(1, nil)
	s.launch(p[0], "car", ahead.Scale(s.between(10, 15)))
	s.run(2.5, func(float64) { speed = max(speed, s.truth("blue").Vel[2]) })
	return speed
}

func shunt(s *stage) float64 {
	red, _ := coaster("red", 0, 6)
	p := s.open(2, red, scene.Car("blue"))
	s.do(p[0].Enter("red"), p[1].Enter("blue"))
	s.run(1, nil)
	s.do(p[0].Drive("red", baton.Controls{Throttle: 1}))
	s.run(4, nil)
	return s.truth("blue").Pos[2]
}

// crash is on ice, so that the tyres take no momentum. One driver swerves too late for the other to know.
func crash(s *stage) float64 {
	speeds := [2]float64{s.between(8, 20), s.between(8, 20)}
	red, redWay := coaster("red", 0, 1.5*speeds[0]+s.between(-3, 3))
	blue, blueWay := coaster("blue", s.between(0.5, math.Pi), 1.5*speeds[1])
	red.Vehicle.Grip, blue.Vehicle.Grip, red.Friction, blue.Friction = new(0.0), new(0.0), 0, 0
	p := s.open(2, red, blue)
	s.do(p[0].Enter("red"), p[1].Enter("blue"))
	s.run(1, nil)
	before := [2]baton.Vec3{redWay.Scale(speeds[0]), blueWay.Scale(speeds[1])}
	s.launch(p[0], "red", before[0])
	s.launch(p[1], "blue", before[1])
	s.run(1.3, nil)
	swerve := baton.Vec3{s.between(-1, 1), 0, s.between(-1, 1)}
	before[0] = before[0].Add(swerve)
	s.do(p[0].Impulse("red", swerve.Scale(red.Mass)))
	s.run(1.5, nil)

	gains := [2]baton.Vec3{s.truth("red").Vel.Sub(before[0]), s.truth("blue").Vel.Sub(before[1])}
	gains[0][1], gains[1][1] = 0, 0
	if felt := []float64{gains[0].Len(), gains[1].Len()}; slices.Max(felt) > 0.5 && slices.Min(felt) < 0.1 {
		s.do(errors.New("only one driver felt the crash"))
	}
	return 100 * gains[0].Add(gains[1]).Len() / (speeds[0] + speeds[1])
}

func headOn(s *stage) (worst float64) {
	red, redWay := coaster("red", 0, 30)
	blue, blueWay := coaster("blue", math.Pi, 30)
	p := s.open(2, red, blue)
	s.do(p[0].Enter("red"), p[1].Enter("blue"))
	s.run(1, nil)
	s.launch(p[0], "red", redWay.Scale(20))
	s.launch(p[1], "blue", blueWay.Scale(20))
	nearest := math.Inf(1)
	s.run(1.7, func(float64) {
		nearest = min(nearest, p[0].Object("red").Shown().Pos.Dist(p[0].Object("blue").Shown().Pos)-red.Box[2])
	})
	return math.Abs(nearest)
}

// ride returns the worst error along the deck on the rider's, the driver's and an onlooker's screen.
func ride(s *stage, seated bool) (worst float64) {
	truck := scene.Box("truck", baton.Vec3{2.4, 0.6, 12}, 6000).At(0, 1, 0)
	truck.Vehicle = &scene.Vehicle{TopSpeed: new(20.0), Acceleration: new(3.0)}
	p := s.open(3, truck)
	seat, rider := baton.Vec3{0, 1.22, -4}, person("rider", 0, 0)
	rider.Pos, rider.Friction = s.truth("truck").Pos.Add(seat), 1
	if seated {
		rider.Inertia, rider.Joints = nil, []scene.Joint{{Type: scene.FixedJoint, To: "truck", ToAnchor: seat}}
	}
	s.do(p[0].Enter("truck"), p[1].Spawn(rider))
	s.run(1, nil)
	s.do(p[0].Drive("truck", baton.Controls{Throttle: 1}))
	s.run(9, nil)
	s.run(3, func(t float64) {
		if !seated && t > 0.5 {
			s.walk(p[1], "rider", p[1].Object("truck").State().Vel.Add(forward.Scale(2)), 2400)
		}
		if !seated && t == 1.5 {
			s.do(p[1].Impulse("rider", baton.Vec3{0, 4 * personMass, 0}))
		}
		truth := within(p[1].Object("truck").State().Pose(), s.truth("rider").Pos)[2]
		for _, viewer := range p {
			// A rider who is shown in the past is truly further back.
			walked := (s.truth("rider").Vel[2] - s.truth("truck").Vel[2]) * (p[1].Time() - viewer.Object("rider").ShownTime()).Seconds()
			shown := within(viewer.Object("truck").Shown(), viewer.Object("rider").Shown().Pos)[2]
			worst = max(worst, math.Abs(shown+walked-truth))
		}
	})
	return worst
}

func trailer(s *stage) (worst float64) {
	red, _ := coaster("red", 0, 30)
	blue, _ := coaster("blue", math.Pi, 30)
	cart := scene.Car("cart").At(0, red.Pos[1], red.Pos[2]-5)
	hitch, eye := baton.Vec3{0, 0, -2.5}, baton.Vec3{0, 0, 2.5}
	blue.Pos[0], cart.Joints = 3, []scene.Joint{{Type: scene.BallJoint, To: "red", Anchor: eye, ToAnchor: hitch}}
	p := s.open(2, red, blue, cart)
	s.do(p[0].Enter("red"), p[1].Enter("blue"), p[0].Drive("red", baton.Controls{Throttle: 1}), p[1].Drive("blue", baton.Controls{Throttle: 1}))
	s.run(7, func(float64) {
		cart := p[1].Object("cart").Shown()
		worst = max(worst, within(p[1].Object("red").Shown(), cart.Pos.Add(cart.Rot.Rotate(eye))).Dist(hitch))
	})
	return worst
}

func catch(s *stage) (past float64) {
	p := s.open(2, scene.Sphere("ball", 0.12, 0.5).At(0, 0.12, 0))
	s.do(p[0].Grab("ball"))
	s.run(1, nil)
	s.launch(p[0], "ball", baton.Vec3{0, 7, s.between(10, 20)})
	s.do(p[0].Release("ball"))
	var hand *baton.Pose
	s.run(2.5, func(float64) {
		shown := p[1].Object("ball").Shown()
		if hand == nil && shown.Pos[2] > 10 {
			hand = &shown
			s.do(p[1].Grab("ball"))
		}
		if hand != nil {
			s.do(p[1].Move("ball", *hand))
			past = max(past, shown.Pos.Dist(hand.Pos))
		}
	})
	if hand == nil {
		s.do(errors.New("the ball never came"))
	}
	return past
}

func hold(s *stage) float64 {
	p := s.open(2, scene.Sphere("ball", 0.12, 0.5).At(0, 0.12, 0))
	hand := baton.Pose{Pos: baton.Vec3{0, 1.5, 0}}
	s.do(p[0].Grab("ball"))
	s.run(3, func(float64) { s.do(p[0].Move("ball", hand)) })
	return p[1].Object("ball").Shown().Pos.Dist(hand.Pos)
}
