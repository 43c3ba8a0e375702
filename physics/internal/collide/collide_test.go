package collide

import (
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

func randomShape(random *fixed.Rand) *Placed {
	size := func() int64 { return qmath.Measure(random.Range(fixed.One/20, fixed.One)) }
	shape := &Placed{Convex: Convex{Kind: Kind(random.IntN(int(Triangle)))}}
	switch shape.Kind {
	case Sphere:
		shape.Radius = size()
	case Capsule:
		shape.Radius, shape.Half.Y = size(), size()
	case Box:
		shape.Half = vec{X: size(), Y: size(), Z: size()}
	default:
		points := make([]vec, 6+random.IntN(20))
		for i := range points {
			points[i] = qmath.Measures(random.Direction().Scale(random.Range(fixed.Half, fixed.One)))
		}
		shape.Hull = Wrap(points)
	}
	shape.Origin, shape.Axes = qmath.Measures(random.Direction().Scale(random.Num())), qmath.Rotation(random.Rotation()).Mat()
	return shape
}

// reach returns how far a shape extends in a direction, by its definition alone.
func reach(shape *Placed, direction vec) int64 {
	local := shape.Axes.Unapply(direction)
	farthest := local.Abs().Dot(shape.Half) + shape.Radius
	if shape.Kind == Hull {
		lowest := shape.Hull.bottom(local.Neg())
		farthest = -lowest
	}
	return direction.Dot(shape.Origin) + farthest
}

func gapAlong(a, b *Placed, direction vec) int64 {
	return -reach(b, direction.Neg()) - reach(a, direction)
}

func TestGapsAndPointsAgreeWithTheShapes(t *testing.T) {
	const margin = 20 * qmath.Millimetre
	var c Collider
	var m Manifold
	overlapping := 0
	for seed := range uint64(1500) {
		random := fixed.NewRand(seed)
		a, b := randomShape(&random), randomShape(&random)
		tolerance := int64(qmath.Millimetre / 4)
		if a.Kind == Capsule || b.Kind == Capsule {
			tolerance *= 10 // where its core all but touches the other shape, the axis is rough
		}
		c.Collide(a, b, margin, &m)
		if along := gapAlong(a, b, m.Axis); qmath.Abs(along-m.Gap) > tolerance {
			t.Fatalf("seed %d: kinds %d and %d have the gap %d, but along its axis it is %d", seed, a.Kind, b.Kind, m.Gap, along)
		}
		if m.Gap >= 0 {
			continue
		}
		if overlapping++; m.Count == 0 {
			t.Fatalf("seed %d: shapes overlap by %d with no point", seed, -m.Gap)
		}
		for range 200 {
			direction, _ := qmath.Measures(random.Direction()).Normalize()
			if along := gapAlong(a, b, direction); along > m.Gap+tolerance {
				t.Fatalf("seed %d: the gap is %d, but along another axis it is %d", seed, m.Gap, along)
			}
			for _, p := range m.Points[:m.Count] {
				if direction.Dot(p.Position) > reach(b, direction)+edgeBias+tolerance {
					t.Fatalf("seed %d: a point lies off the second shape", seed)
				}
			}
		}
	}
	if overlapping < 300 {
		t.Errorf("only %d pairs overlap", overlapping)
	}
}
