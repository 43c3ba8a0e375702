package physics_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

var sliders = map[string]physics.Geometry{
	"box": box(1, 1, 1), "sphere": sphere(0.5), "capsule": capsule(0.5, 0.002), "hull": prism(7, 0.8, 1),
}

// worstBump slides a body without friction from the origin, and returns how far its velocity ever strays.
func (l lab) worstBump(geometry physics.Geometry, heading, speed float64) (worst float64) {
	sin, cos := math.Sincos(heading)
	id := l.add(surfaced(moving(body(geometry, 1, vec(0, 0.5, 0)), speed*cos, 0, speed*sin), 0, 0))
	l.run(2, func() { worst = max(worst, l.state(id).Velocity.Dist(vec(speed*cos, 0, speed*sin)).Float()) })
	return worst
}

func TestNothingBumpsOnInnerEdges(t *testing.T) {
	mesh := body(terrain(60, 1, flat), 0, fixed.Vec3{})
	for name, geometry := range sliders {
		for _, heading := range []float64{0, 0.3, math.Pi / 4, 3 * math.Pi / 4} {
			for _, speed := range []float64{1, 12} {
				l := onEarth(t, mesh)
				l.near(fmt.Sprintf("the worst bump of a %s at %g m/s, heading %.1f,", name, speed, heading), l.worstBump(geometry, heading, speed), 0, 0.03)
			}
		}
	}
}

func TestNothingTripsOnTheSeamsOfATiledFloor(t *testing.T) {
	tiles := map[string]physics.BodyDef{"boxes": body(box(2, 1, 2), 0, vec(0, -0.5, 0)), "meshes": body(terrain(2, 1, flat), 0, fixed.Vec3{})}
	for tileName, tile := range tiles {
		for name, geometry := range sliders {
			for _, speed := range []float64{0.7, 3, 12} {
				l := onEarth(t)
				for i := range 14 * 6 {
					tile.Position.X, tile.Position.Z = fixed.FromInt(i/6*2), fixed.FromInt(i%6*2)
					l.add(tile)
				}
				l.near(fmt.Sprintf("the worst bump of a %s on %s at %g m/s", name, tileName, speed), l.worstBump(geometry, 0.3, speed), 0, 0.05)
			}
		}
	}
}

func TestASlideOverHillsKeepsItsEnergy(t *testing.T) {
	mesh := body(terrain(50, 1, hills), 0, fixed.Vec3{})
	for name, geometry := range sliders {
		l := onEarth(t, mesh)
		id := l.add(surfaced(moving(body(geometry, 1, vec(0.3, 0.6, 0.1)), -5, -0.6, 2), 0, 0))
		energy := func() float64 { return gravity*l.at(id).Y.Float() + l.speed(id)*l.speed(id)/2 }
		l.run(0.7)
		before, last, worst := energy(), l.state(id).Velocity, 0.0
		l.run(2.5, func() {
			change := l.state(id).Velocity.Sub(last)
			last, worst = l.state(id).Velocity, max(worst, math.Hypot(change.X.Float(), change.Z.Float()))
		})
		l.near("the worst jolt of a "+name, worst, 0, 0.06)
		l.near("the energy of a "+name, energy(), before, 0.5)
	}
}

func anyBullet(d dice) physics.BodyDef {
	geometry := [...]physics.Geometry{sphere(0.05), box(0.1, 0.05, 0.3), capsule(0.03, 0.4), prism(5, 0.1, 0.1), box(2, 0.05, 0.05)}[d.intn(5)]
	return turned(body(geometry, 0.1, d.vec(-3, 3)), d.rotation())
}

func TestRicochetsStayInAThinRoom(t *testing.T) {
	for seed := range uint64(200) {
		l, d := onEarth(t), newDice(seed)
		for _, side := range []float64{-5, 5} {
			l.add(body(box(0.05, 11, 11), 0, vec(side, 0, 0)))
			l.add(body(box(11, 0.05, 11), 0, vec(0, side, 0)))
			l.add(body(box(11, 11, 0.05), 0, vec(0, 0, side)))
		}
		def := surfaced(anyBullet(d), 0.3, float64(seed%3)*0.45)
		def.Velocity, def.Spin = d.vec(-250, 250), d.vec(-100, 100)
		id := l.add(def)
		l.run(1)
		if p := l.at(id).Abs(); max(p.X, p.Y, p.Z) > num(5) {
			t.Errorf("seed %d: a %T got out", seed, def.Shapes[0].Geometry)
		}
	}
}

func TestNothingTunnelsThroughABodyThatCanMove(t *testing.T) {
	for seed := range uint64(400) {
		l, d := inSpace(t), newDice(seed)
		plate, def := body(box(100, 0.05, 100), 1000, vec(0, -20, 0)), anyBullet(d)
		plate.Kind = physics.BodyKind(seed % 2)
		def.Velocity, def.Spin = d.vec(-30, 30).Add(vec(0, -300, 0)), d.vec(-20, 20)
		below, id := l.add(plate), l.add(def)
		if l.run(0.15); l.at(id).Y < l.at(below).Y-fixed.Half {
			t.Errorf("seed %d: a %T went through", seed, def.Shapes[0].Geometry)
		}
	}
}

func TestASensorNoticesABulletButNotOneStoppedShort(t *testing.T) {
	gate, bullet := body(box(0.2, 5, 5), 0, vec(11.5, 0, 0)), moving(body(sphere(0.1), 1, fixed.Vec3{}), 200, 0, 0)
	gate.Shapes[0].Sensor = true
	l := inSpace(t, gate, bullet)
	_, kinds := l.eventsOver(0.2)
	l.expect("it enters and exits", slices.Equal(kinds, []physics.EventKind{physics.SensorEntered, physics.SensorExited}))
	_, kinds = inSpace(t, gate, bullet, body(box(0.2, 5, 5), 0, vec(11, 0, 0))).eventsOver(0.2)
	l.expect("a wall keeps it out", slices.Equal(kinds, []physics.EventKind{physics.ContactBegan}))
}

func TestThePinnedContinuousCase(t *testing.T) {
	l := inSpace(t, surfaced(body(box(1, 10, 10), 0, vec(0.5, 0, 0)), 0, 0))
	step := vec(100, 20, 0).Div(num(60))
	hit := must(l.CastShape(sphere(0.25), physics.Pose{Position: vec(-1, 0, 0)}, step, physics.Filter{}))
	l.nearVec("the first touch", vec(-1, 0, 0).Add(step.Scale(hit.Fraction)), vec(-0.25, 0.15, 0), 1e-5)
	id := l.add(surfaced(moving(body(sphere(0.25), 1, vec(-1, 0, 0)), 100, 20, 0), 0, 0))
	l.Step()
	l.nearVec("the end of the step", l.at(id), vec(-0.25, 1.0/3, 0), 1e-5)
	l.nearVec("the velocity", l.state(id).Velocity, vec(0, 20, 0), 1e-3)
	l.expect("the strike is a contact", len(l.AppendContacts(nil)) == 1)
}

func TestNothingTunnels(t *testing.T) {
	walls := []physics.BodyDef{body(box(400, 0.02, 400), 0, fixed.Vec3{}), body(terrain(8, 50, flat), 0, fixed.Vec3{})}
	for seed := range uint64(200) {
		d := newDice(seed)
		l := inSpace(t, walls[seed%2])
		geometry := [...]physics.Geometry{sphere(0.02), box(0.1, 0.05, 0.3), capsule(0.03, 0.4), prism(5, 0.1, 0.1)}[d.intn(4)]
		def := turned(body(geometry, 0.1, vec(0, 20, 0).Add(d.vec(-5, 5))), d.rotation())
		def.Velocity, def.Spin = d.vec(-100, 100).Add(vec(0, -350, 0)), d.vec(-20, 20)
		id := l.add(def)
		if l.run(0.3); l.at(id).Y < 0 {
			t.Errorf("seed %d: a %T went through", seed, geometry)
		}
	}
}

func TestFastBodiesMeetEachOtherAndMissWhatTheyPass(t *testing.T) {
	l := inSpace(t)
	a, b := l.add(moving(body(sphere(0.1), 1, vec(-21, 0, 0)), 300, 0, 0)), l.add(moving(body(sphere(0.1), 1, vec(22, 0, 0)), -300, 0, 0))
	l.run(0.2)
	l.near("their distance after a head-on crash", (l.at(b).X - l.at(a).X).Float(), 0.2, 0.01)

	l = inSpace(t, crate(0, 0, 0))
	passing := l.add(moving(body(sphere(0.1), 1, vec(-7, 0.61, 0)), 300, 0, 0))
	l.run(0.1)
	l.nearVec("the velocity after a near miss", l.state(passing).Velocity, vec(300, 0, 0), 0)

	l = inSpace(t, body(box(0.02, 10, 10), 0, vec(1, 0, 0)), moving(body(sphere(0.1), 50, vec(-6, 0, 0)), 300, 0, 0))
	knocked := l.add(body(sphere(0.1), 0.1, fixed.Vec3{}))
	l.run(2.0 / 60)
	l.expect("a body that is knocked at a wall stays before it", l.at(knocked).X < fixed.One)
}

func TestNoWeightPressesABodyThroughTheGround(t *testing.T) {
	grounds := []physics.BodyDef{body(box(100, 0.1, 100), 0, vec(0, -0.05, 0)), body(terrain(10, 8, flat), 0, fixed.Vec3{})}
	for seed := range uint64(48) {
		l, d := onEarth(t, grounds[seed%2]), newDice(seed)
		geometry := [...]physics.Geometry{box(0.5, 0.5, 0.5), sphere(0.25)}[d.intn(2)]
		id := l.add(body(geometry, 1, fixed.Vec3{X: d.between(-0.5, 0.5), Y: num(0.25), Z: d.between(-0.5, 0.5)}))
		l.add(body(box(3, 1, 3), math.Pow10(2+d.intn(4)), fixed.Vec3{Y: d.between(1.1, 5)}))
		l.run(2, func() {
			if l.at(id).Y < num(0.05) {
				t.Fatalf("seed %d: a %T sank to %v", seed, geometry, l.at(id).Y)
			}
		})
	}
}

func TestABodyPlacedInTheGroundRisesOutGently(t *testing.T) {
	for name, geometry := range sliders {
		l := onEarth(t, floor())
		id := l.add(surfaced(moving(body(geometry, 1, vec(0, -0.3, 0)), 2, -1, 0), 0, 0))
		l.run(1, func() { l.expect("a "+name+" is not flung", l.at(id).Y < num(0.52)) })
		l.nearVec("a "+name, l.at(id), vec(2, 0.5, 0), 0.01)
	}
}
