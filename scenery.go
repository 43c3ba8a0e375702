package baton

import (
	"cmp"
	"math"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/jitter"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

// Scenery may be implemented by an [Engine]. Guesses of where other peers'
// objects are then fall under the scene's gravity, and stay out of static bodies.
type Scenery interface {
	// CastStatic returns the first static surface that would stop a body on the
	// line between two points: a point on it, and its unit normal.
	CastStatic(id BodyID, from, to Vec3) (point, normal Vec3, hit bool)
}

// gravityOn returns the acceleration along y of an object in flight, or zero if
// that is unknown or nothing is known that would end a fall.
func (s *Session) gravityOn(o *Object) float64 {
	_, grounded := s.config.Engine.(Scenery)
	if body := &o.body; !grounded && s.config.Engine != nil || body.NoGravity || body.Vehicle != nil || !isSolid(body) {
		return 0
	}
	return s.setting.Gravity[1]
}

func isSolid(body *Body) bool { return !body.Point && !body.Sensor && !body.Kinematic }

// solidOf describes an object to its track, which keeps guesses of where it is
// out of the static bodies.
func solidOf(o *Object) jitter.Body {
	body := &o.body
	solid := jitter.Body{Scenery: scenery{o, obstaclesOf(body)}, Restitution: body.Restitution, Friction: body.Friction}
	if body.Vehicle != nil {
		solid.Friction = 0 // it lands on its wheels
	}
	switch plain := len(body.Shapes) == 0; {
	case plain && body.Sphere > 0:
		solid.Radius = body.Sphere
	case plain && body.Capsule != nil:
		solid.HalfSize, solid.Radius = Vec3{1: body.Capsule.Length / 2}, body.Capsule.Radius
	default:
		solid.HalfSize = halfSizeOf(body)
	}
	return solid
}

// obstaclesOf returns a filter for the static shapes that stop any part of a body.
func obstaclesOf(body *Body) physics.Filter {
	bits := func(layers []int) (set uint32) {
		for _, layer := range layers {
			set |= 1 << layer
		}
		return set
	}
	filter := physics.Filter{StaticOnly: true}
	for _, part := range partsOf(body) {
		if shaped := part.Box != (Vec3{}) || part.Sphere != 0 || part.Capsule != nil || len(part.Hull) > 0; shaped && !part.Sensor {
			filter.Layers |= cmp.Or(bits(part.Layers), bits(body.Layers), 1)
			filter.Mask |= cmp.Or(bits(part.Mask), bits(body.Mask), math.MaxUint32)
		}
	}
	return filter
}

// partsOf returns a body's own shape, which may be empty, and its others.
func partsOf(body *Body) []scene.Part {
	return append([]scene.Part{{Shape: body.Shape}}, body.Shapes...)
}

// halfSizeOf returns a box about a body's origin that stands in for its shapes.
// On each axis it reaches as far as they do on their shorter side.
func halfSizeOf(body *Body) Vec3 {
	var ahead, behind Vec3
	for _, part := range partsOf(body) {
		if part.Sensor {
			continue
		}
		back := part.Rot.Normalize().Inverse()
		for i := range ahead {
			var axis Vec3
			axis[i] = 1
			along := back.Rotate(axis)
			ahead[i] = max(ahead[i], support(&part.Shape, along)+part.Pos[i])
			behind[i] = max(behind[i], support(&part.Shape, along.Scale(-1))-part.Pos[i])
		}
	}
	return Vec3{min(ahead[0], behind[0]), min(ahead[1], behind[1]), min(ahead[2], behind[2])}
}

// support returns how far a shape extends along a unit direction.
func support(shape *scene.Shape, along Vec3) float64 {
	extent := shape.Sphere + Vec3{math.Abs(along[0]), math.Abs(along[1]), math.Abs(along[2])}.Dot(shape.Box)/2
	if c := shape.Capsule; c != nil {
		extent = c.Radius + math.Abs(along[1])*c.Length/2
	}
	for _, point := range shape.Hull {
		extent = max(extent, point.Dot(along))
	}
	return extent
}

// scenery is the static bodies that stop one object.
type scenery struct {
	of     *Object
	filter physics.Filter
}

func (sc scenery) Cast(from, to Vec3) (point, normal Vec3, hit bool) {
	world, body := sc.of.session.Physics(), &sc.of.body
	if engine, ok := sc.of.session.config.Engine.(Scenery); ok && isSolid(body) && !sc.of.gone {
		return engine.CastStatic(sc.of.slot, from, to)
	}
	if world == nil || !isSolid(body) {
		return point, normal, false
	}
	// A cast that is out of the engine's range finds nothing.
	found, err := world.CastRay(fixed.Vec3FromFloats(from), fixed.Vec3FromFloats(to.Sub(from)), sc.filter)
	return found.Point.Floats(), found.Normal.Floats(), err == nil && found.Found() && found.Fraction > 0
}
