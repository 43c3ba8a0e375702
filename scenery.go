package baton

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/jitter"
	"github.com/baton/baton/physics"
)

// solidOf describes an object to its track, which keeps guesses of where it is
// out of the static bodies. A hull or a compound counts as its origin alone.
func solidOf(o *Object) jitter.Body {
	body := &o.body
	solid := jitter.Body{
		Scenery: scenery{o}, HalfSize: body.Box.Scale(0.5), Radius: body.Sphere,
		Restitution: body.Restitution, Friction: body.Friction,
	}
	if c := body.Capsule; c != nil {
		solid.HalfSize, solid.Radius = Vec3{1: c.Length / 2}, c.Radius
	}
	return solid
}

// scenery is the static bodies of the built-in engine that stop one object.
type scenery struct{ of *Object }

func (sc scenery) Cast(from, to Vec3) (point, normal Vec3, hit bool) {
	world, body := sc.of.session.Physics(), &sc.of.body
	if world == nil || body.Point || body.Sensor || body.Kinematic {
		return point, normal, false
	}
	filter := physics.Filter{StaticOnly: true}
	for _, layer := range body.Mask {
		filter.Mask |= 1 << layer
	}
	// A cast that is out of the engine's range finds nothing.
	found, err := world.CastRay(fixed.Vec3FromFloats(from), fixed.Vec3FromFloats(to.Sub(from)), filter)
	return found.Point.Floats(), found.Normal.Floats(), err == nil && found.Found() && found.Fraction > 0
}
