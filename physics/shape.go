package physics

import (
	"fmt"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
)

// Geometry is a [Sphere], [Box], [Capsule], *[Hull] or *[Mesh].
type Geometry interface{ isGeometry() }

// Sphere is a ball.
type Sphere struct{ Radius fixed.Num }

// Box is a cuboid.
type Box struct {
	Size fixed.Vec3 // full edge lengths
}

// Capsule is a cylinder with round caps, along the y axis.
type Capsule struct {
	Radius fixed.Num
	Length fixed.Num // between the centres of the caps
}

func (Sphere) isGeometry()  {}
func (Box) isGeometry()     {}
func (Capsule) isGeometry() {}
func (*Hull) isGeometry()   {}
func (*Mesh) isGeometry()   {}

// Shape is one part of a body.
type Shape struct {
	Geometry Geometry
	Offset   Pose // in the body's frame
	// Friction is a coefficient. A contact uses the geometric mean of its shapes'.
	Friction fixed.Num
	// Restitution runs from 0, no bounce, to 1. A contact uses the greater of its shapes'.
	Restitution fixed.Num
	// Layers are the bits that the shape belongs to; 0 means 1. Mask is the
	// layers it collides with; 0 means all. Two shapes meet if each is in the other's Mask.
	Layers, Mask uint32
	// Sensor makes the shape massless and not solid. It reports the solid
	// shapes that overlap it with [SensorEntered] and [SensorExited].
	Sensor bool
}

// solid is a Geometry in the form that collision uses.
type solid struct {
	collide.Convex           // for a mesh, its Kind is Triangle
	centre         qmath.Vec // of the Convex, in the Geometry's frame
	half           qmath.Vec // of the box round it
	inner, outer   int64     // radii of the balls about its centre that it holds, and that hold it
}

func solidOf(geometry Geometry) (solid, error) {
	const maxSize = 2 * MaxStaticReach
	round := func(kind collide.Kind, radius, length fixed.Num) (solid, error) {
		r, half := qmath.Measure(radius), qmath.Vec{Y: qmath.Measure(length / 2)}
		return solid{Convex: collide.Convex{Kind: kind, Radius: r, Half: half}, half: half.Add(qmath.Splat(r)), inner: r, outer: r + half.Y},
			first(within("radius", radius, MinSize/2, maxSize/2), within("length", length, 0, maxSize))
	}
	switch g := geometry.(type) {
	case Sphere:
		return round(collide.Sphere, g.Radius, 0)
	case Capsule:
		return round(collide.Capsule, g.Radius, g.Length)
	case Box:
		half := qmath.Measures(g.Size.Scale(fixed.Half))
		return solid{Convex: collide.Convex{Kind: collide.Box, Half: half}, half: half, inner: min(half.X, half.Y, half.Z), outer: half.Len()},
			eachWithin("box edge", g.Size, MinSize, maxSize)
	case *Hull:
		if g != nil && g.solid.Hull != nil {
			return g.solid, nil
		}
	case *Mesh:
		if g != nil && g.solid.Mesh != nil {
			return g.solid, nil
		}
	}
	return solid{}, invalid("a geometry must be a Sphere, Box or Capsule value, or come from NewHull or NewMesh")
}

// part is a Shape in the form that a step uses.
type part struct {
	solid
	frame        qmath.Frame // of the Convex, in the body's frame
	plain        bool        // the frame changes nothing
	sensor       bool
	layers, mask uint32
	grip         int64 // the square root of the friction
	restitution  int32
}

// everyLayer is the mask that 0 stands for.
const everyLayer = ^uint32(0)

func maskOf(mask uint32) uint32 {
	if mask == 0 {
		return everyLayer
	}
	return mask
}

// partOf checks a shape that may reach so far from its body's origin.
func partOf(shape *Shape, reach fixed.Num) (part, error) {
	solid, err := solidOf(shape.Geometry)
	err = first(err, atMost("offset", shape.Offset.Position, reach),
		within("friction", shape.Friction, 0, MaxFriction), within("restitution", shape.Restitution, 0, fixed.One))
	if err != nil {
		return part{}, err
	}
	p := part{
		solid: solid, frame: shape.Offset.frame().Mul(qmath.Frame{Origin: solid.centre, Rotation: qmath.Identity}),
		sensor: shape.Sensor, layers: max(shape.Layers, 1), mask: maskOf(shape.Mask),
		grip: qmath.Measure(shape.Friction.Sqrt()), restitution: int32(qmath.Measure(shape.Restitution)),
	}
	p.plain = p.frame == qmath.Frame{Rotation: qmath.Identity}
	if p.isMesh() && p.sensor {
		return part{}, invalid("a mesh has no inside, so it cannot be a sensor")
	}
	if far := qmath.MeasureNum(p.frame.Origin.Len() + p.outer); far > reach {
		return part{}, fmt.Errorf("a reach of %s m from the origin is %w: the most is %s", decimal(far), ErrRange, decimal(reach))
	}
	return p, nil
}

func (p *part) isMesh() bool { return p.Kind == collide.Triangle }

func (p *part) meets(other *part) bool {
	return p.layers&other.mask != 0 && other.layers&p.mask != 0 && (!p.sensor || !other.sensor)
}

// extent returns half the size of the upright box round the part when it has the given axes.
func (s *solid) extent(axes *qmath.Mat) qmath.Vec {
	return axes.Extent(s.half).Min(qmath.Splat(s.outer))
}
