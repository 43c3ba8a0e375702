package main

import (
	"math"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
)

// force acts on a world once a tick, given the time in seconds.
type force func(now float64)

// forces returns one or two of the things that games do to loose bodies.
func (s *stage) forces() (forces []force) {
	for range pick(s.random, 1, 1, 2) {
		forces = append(forces, pick(s.random, s.car, s.plough, s.blasts, s.field, s.field, s.field, s.field)())
	}
	return forces
}

// wander returns a smooth path over the area that the bodies start in.
func (s *stage) wander() func(now float64) geom.Vec3 {
	pace := between(s.random, 1.5, 6) / s.radius
	x, z := pace*between(s.random, 0.6, 1.2), pace*between(s.random, 0.6, 1.2)
	phase := between(s.random, 0, 2*math.Pi)
	return func(now float64) geom.Vec3 {
		return geom.Vec3{math.Cos(x * now), 0, math.Sin(z*now + phase)}.Scale(0.8 * s.radius)
	}
}

// car drives through the bodies.
func (s *stage) car() force {
	size := geom.Vec3{1.8, 0.6, 4}
	vehicle := physics.DefaultVehicle(fix(size))
	def := s.def(physics.Box{Size: fix(size)}, geom.Vec3{0, 1, -s.radius - 5})
	def.Mass, def.Vehicle = fixed.FromFloat(between(s.random, 50, 400)), &vehicle
	id, steer := s.add(def), 0.0
	return func(now float64) {
		if now > 1.5 && s.random.IntN(40) == 0 {
			steer = between(s.random, 0.3, 1)
		}
		s.check(s.SetControls(id, physics.Controls{Throttle: fixed.Half, Steer: fixed.FromFloat(steer)}))
	}
}

// plough drags a heavy body through the others.
func (s *stage) plough() force {
	path := s.wander()
	return s.drag(path, 0)
}

// drag adds a large body, and pulls it after a path. With a height, it is held
// up there too.
func (s *stage) drag(path func(float64) geom.Vec3, height float64) force {
	edge := s.size * between(s.random, 2, 5)
	shape := pick(s.random, box(edge, edge, edge), box(edge, edge*0.7, edge*1.2), physics.Geometry(physics.Sphere{Radius: fixed.FromFloat(edge / 2)}))
	def := s.def(shape, path(0).Add(geom.Vec3{0, edge + 6*s.size, 0}))
	mass := between(s.random, 20, 200)
	def.Mass = fixed.FromFloat(mass)
	id, twist := s.add(def), s.direction().Scale(3)
	return func(now float64) {
		state, _ := s.State(id)
		pull := path(now).Add(geom.Vec3{0, height, 0}).Sub(state.Position.Floats()).Scale(20).Sub(geom.Vec3(state.Velocity.Floats()).Scale(5))
		if pull[1] += s.weight; height == 0 {
			pull[1] = 0
		}
		s.check(s.ApplyForce(id, fix(pull.Scale(mass))))
		s.check(s.ApplyTorque(id, fix(twist.Sub(state.Spin.Floats()).Scale(mass*edge*edge/2))))
	}
}

// blasts throws the bodies round a random spot now and then.
func (s *stage) blasts() force {
	return func(float64) {
		if s.random.IntN(70) > 0 {
			return
		}
		centre, reach, speed := s.direction().Scale(s.radius/2), s.size*between(s.random, 4, 10), between(s.random, 2, 10)
		centre[1] = -s.size
		s.within(centre, reach, func(id physics.BodyID, _ physics.State, away geom.Vec3, nearness float64) {
			s.check(s.ApplyImpulse(id, fix(away.Scale(speed*nearness))))
			s.check(s.ApplyAngularImpulse(id, fix(s.direction().Scale(speed*nearness*s.size*s.size/4))))
		})
	}
}

// field moves a source of force about, like a fan, a magnet or a whirlwind. It
// changes its nature every few seconds, and may have a solid core.
func (s *stage) field() force {
	r, path := s.random, s.wander()
	height := s.size * between(r, 1.5, 6)
	core := func(float64) {}
	if r.IntN(3) > 0 {
		core = s.drag(path, pick(r, 0, height))
	}
	var until, reach, outward, lift, swirl, drag, falloff, depth, upward float64
	return func(now float64) {
		if core(now); now >= until {
			until, reach, falloff = now+between(r, 1.5, 5), s.size*between(r, 5, 13), pick(r, 0, 0.5, 1, 1, 2)
			outward, lift, swirl, drag, depth, upward = 0, 0, 0, pick(r, 0, 0, between(r, 0, 2)), 0, 1
			switch strength := s.weight * (1 + falloff/2); r.IntN(9) {
			case 0, 1, 2:
				outward = -strength * between(r, 1.2, 4)
			case 3, 4:
				outward, lift, depth = strength*between(r, 0.5, 2), strength*between(r, 0, 0.8), height*r.Float64()
			case 5:
				outward, lift, swirl = -strength*r.Float64(), strength*between(r, 0.5, 1.2), strength*r.Float64()
			case 6, 7: // a wind along the floor
				outward, upward = strength*between(r, 0.6, 2), 0
			default:
				reach = 0
			}
		}
		s.within(path(now).Add(geom.Vec3{0, height - depth, 0}), reach, func(id physics.BodyID, state physics.State, away geom.Vec3, nearness float64) {
			push := away.Scale(outward).Add(geom.Vec3{-away[2] * swirl, lift, away[0] * swirl})
			push[1] *= upward
			push = push.Scale(math.Pow(nearness, falloff)).Sub(geom.Vec3(state.Velocity.Floats()).Scale(drag))
			s.check(s.ApplyForce(id, fix(push)))
		})
	}
}

// within visits the loose bodies near a point. They all weigh a kilogram.
// Nearness falls from 1 at the point to 0 at the edge.
func (s *stage) within(centre geom.Vec3, reach float64, visit func(id physics.BodyID, state physics.State, away geom.Vec3, nearness float64)) {
	for _, id := range s.bodies {
		state, _ := s.State(id)
		offset := geom.Vec3(state.Position.Floats()).Sub(centre)
		if distance := offset.Len(); distance < reach && distance > 0 && s.Mass(id) == fixed.One {
			visit(id, state, offset.Scale(1/distance), 1-distance/reach)
		}
	}
}
