package sim

import (
	"cmp"
	"math"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/jitter"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

// Add gives a new object a body in the engine, and a shape for its track to keep
// out of the static bodies.
func (s *Sim) Add(o *world.Object) error {
	body := &o.Body
	solid := jitter.Body{Restitution: body.Restitution, Friction: body.Friction}
	if s.engine.HasScenery() && isSolid(body) {
		solid.Scenery = scenery{s, o}
	}
	if body.Vehicle != nil {
		solid.Friction = 0 // it lands on its wheels
	}
	switch plain := len(body.Shapes) == 0; {
	case plain && body.Sphere > 0:
		solid.Radius = body.Sphere
	case plain && body.Capsule != nil:
		solid.HalfSize, solid.Radius = geom.Vec3{1: body.Capsule.Length / 2}, body.Capsule.Radius
	default:
		solid.HalfSize = halfSizeOf(body)
	}
	s.display.Track(o).Body = solid
	return s.engine.Add(o)
}

// GravityOn returns the acceleration along y of an object in flight, or zero if
// that is unknown or nothing is known that would end a fall.
func (s *Sim) GravityOn(o *world.Object) float64 {
	if body := &o.Body; !s.engine.HasScenery() || body.NoGravity || body.Vehicle != nil || !isSolid(body) || o.Guided {
		return 0
	}
	return s.world.Setting.Gravity[1]
}

func isSolid(body *scene.Body) bool { return !body.Point && !body.Sensor && !body.Kinematic }

// scenery is the static bodies that stop one object.
type scenery struct {
	sim *Sim
	of  *world.Object
}

func (sc scenery) Cast(from, to geom.Vec3) (point, normal geom.Vec3, hit bool) {
	if sc.of.Gone {
		return point, normal, false
	}
	return sc.sim.engine.CastStatic(sc.of, from, to)
}

// obstaclesOf returns a filter for the static shapes that stop any part of a body.
func obstaclesOf(body *scene.Body) physics.Filter {
	bits := func(layers []int) (set uint32) {
		for _, layer := range layers {
			set |= 1 << layer
		}
		return set
	}
	filter := physics.Filter{StaticOnly: true}
	for _, part := range partsOf(body) {
		if shaped := part.Box != (geom.Vec3{}) || part.Sphere != 0 || part.Capsule != nil || len(part.Hull) > 0; shaped && !part.Sensor {
			filter.Layers |= cmp.Or(bits(part.Layers), bits(body.Layers), 1)
			filter.Mask |= cmp.Or(bits(part.Mask), bits(body.Mask), math.MaxUint32)
		}
	}
	return filter
}

// partsOf returns a body's own shape, which may be empty, and its others.
func partsOf(body *scene.Body) []scene.Part {
	return append([]scene.Part{{Shape: body.Shape}}, body.Shapes...)
}

// halfSizeOf returns a box about a body's origin that stands in for its shapes.
// On each axis it reaches as far as they do on their shorter side.
func halfSizeOf(body *scene.Body) geom.Vec3 {
	var ahead, behind geom.Vec3
	for _, part := range partsOf(body) {
		if part.Sensor {
			continue
		}
		back := part.Rot.Normalize().Inverse()
		for i := range ahead {
			var axis geom.Vec3
			axis[i] = 1
			along := back.Rotate(axis)
			ahead[i] = max(ahead[i], support(&part.Shape, along)+part.Pos[i])
			behind[i] = max(behind[i], support(&part.Shape, along.Scale(-1))-part.Pos[i])
		}
	}
	return geom.Vec3{min(ahead[0], behind[0]), min(ahead[1], behind[1]), min(ahead[2], behind[2])}
}

// support returns how far a shape extends along a unit direction.
func support(shape *scene.Shape, along geom.Vec3) float64 {
	extent := shape.Sphere + geom.Vec3{math.Abs(along[0]), math.Abs(along[1]), math.Abs(along[2])}.Dot(shape.Box)/2
	if c := shape.Capsule; c != nil {
		extent = c.Radius + math.Abs(along[1])*c.Length/2
	}
	for _, point := range shape.Hull {
		extent = max(extent, point.Dot(along))
	}
	return extent
}
