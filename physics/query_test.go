package physics_test

import (
	"math"
	"slices"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

func TestCastsFindEveryGeometry(t *testing.T) {
	// Each has its top 1 m above its origin.
	for name, geometry := range map[string]physics.Geometry{
		"box": box(3, 2, 3), "sphere": sphere(1), "capsule": capsule(0.5, 1), "hull": prism(5, 2, 2),
		"mesh": terrain(4, 1, func(_, _ fixed.Num) fixed.Num { return fixed.One }),
	} {
		for _, distance := range []float64{5, 3900} {
			origin, rotation := vec(1e6, 20, -1e6), turn(1, 2, 3, 1)
			up := rotation.Rotate(vec(0, 1, 0))
			l := inSpace(t)
			id := l.add(turned(body(geometry, 0, origin), rotation))
			from, way := origin.Add(up.Scale(num(distance))), up.Scale(num(-distance))
			check := func(what string, hit physics.Hit, stop float64) {
				l.expect(what+" hits a "+name, hit.Found() && hit.Body == id)
				l.near(what+"'s stop over a "+name, distance*(1-hit.Fraction.Float()), stop, 1e-4)
				l.nearVec(what+"'s normal on a "+name, hit.Normal, up, 0.005)
				l.near(what+"'s point on a "+name, hit.Point.Sub(origin).Dot(up).Float(), 1, 1e-4)
			}
			check("a ray", must(l.CastRay(from, way, physics.Filter{})), 1)
			for _, mover := range []physics.Geometry{sphere(0.5), box(1, 1, 1), capsule(0.25, 0.5), prism(6, 0.3, 1)} {
				check("a shape", must(l.CastShape(mover, physics.Pose{Position: from, Rotation: rotation}, way, physics.Filter{})), 1.5)
			}
			l.expect("a short ray misses", !must(l.CastRay(from, up.Scale(num(1.01-distance)), physics.Filter{})).Found())
			l.expect("a ray from inside or behind misses", !must(l.CastRay(origin, way.Neg(), physics.Filter{})).Found())
		}
	}
}

func TestFiltersChooseWhatIsHit(t *testing.T) {
	l := inSpace(t)
	gate, far := crate(2, 0, 0), body(box(1, 1, 1), 0, vec(8, 0, 0))
	gate.Shapes[0].Sensor, far.Shapes[0].Layers = true, 2
	sensor, loose, wall, layered := l.add(gate), l.add(crate(4, 0, 0)), l.add(body(box(1, 1, 1), 0, vec(6, 0, 0))), l.add(far)
	for filter, want := range map[physics.Filter]physics.BodyID{
		{}: loose, {Sensors: true}: sensor, {StaticOnly: true}: wall, {Ignore: loose}: wall, {Mask: 2}: layered, {Mask: 4}: {},
	} {
		if got := must(l.CastRay(fixed.Vec3{}, vec(10, 0, 0), filter)).Body; got != want {
			t.Errorf("with %+v the ray hits %v, want %v", filter, got, want)
		}
	}
	l.ok(l.SetState(layered, physics.State{Position: vec(1, 0, 0)}))
	l.expect("queries see a move at once", must(l.CastRay(fixed.Vec3{}, vec(10, 0, 0), physics.Filter{})).Body == layered)
}

func TestOverlaps(t *testing.T) {
	l := inSpace(t)
	ground, a := l.add(body(terrain(8, 1, flat), 0, fixed.Vec3{})), l.add(crate(1, 1, 0))
	l.add(crate(1.3, 1, 1.3)) // its box overlaps the ball's, but it does not
	got := must(l.AppendOverlaps(nil, sphere(1), anchor(0, 0.9, 0), physics.Filter{}))
	l.expect("the ball overlaps the ground and one crate", slices.Equal(got, []physics.BodyID{ground, a}))
	hit := must(l.CastShape(sphere(0.2), anchor(1, 1, 0), fixed.Vec3{}, physics.Filter{}))
	l.expect("a cast that starts inside hits at once", hit.Body == a && hit.Fraction == 0)
}

func TestRaysNeverSlipThroughAMesh(t *testing.T) {
	l, d := inSpace(t, body(terrain(40, 1, hills), 0, fixed.Vec3{})), newDice(6)
	for i := range 2000 {
		target := fixed.Vec3{X: d.between(-15, 15), Z: d.between(-15, 15)}
		if i%2 == 0 {
			target.X, target.Z = target.X.Round(), target.Z.Round()
		}
		target.Y = hills(target.X, target.Z)
		way := d.vec(-5, 5).Add(vec(0, -20, 0))
		hit := must(l.CastRay(target.Sub(way), way.Add(way), physics.Filter{}))
		if math.Abs(hit.Fraction.Float()-0.5) > 0.001 {
			t.Fatalf("ray %d stops at %v", i, hit.Fraction)
		}
	}
}
