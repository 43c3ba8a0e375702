package baton

import (
	"time"

	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// Hit is where a cast met what this peer shows. For a miss, Object is nil.
type Hit struct {
	Object      *Object
	Pos, Normal Vec3
	// Share is how much of its way the cast had gone, from 0 to 1.
	Share float64
	// Time is the moment that the object is shown at, for its owner's [Session.WasAt].
	Time time.Duration
}

// Cast returns the first solid object on the line between two points, as this
// peer shows them, apart from those to ignore. It works with any engine.
func (s *Session) Cast(from, to Vec3, ignore ...string) (Hit, error) {
	return s.cast(nil, Pose{Pos: from}, to, ignore)
}

// CastShape is like [Session.Cast] for a convex shape that moves without turning.
func (s *Session) CastShape(shape scene.Shape, from Pose, to Vec3, ignore ...string) (Hit, error) {
	return s.cast(&shape, from, to, ignore)
}

func (s *Session) cast(shape *scene.Shape, from Pose, to Vec3, ignore []string) (Hit, error) {
	if err := s.open(); err != nil {
		return Hit{}, err
	}
	hit, err := s.index.Cast(shape, from, to, s.existing(ignore))
	if hit.Object == nil {
		return Hit{}, err
	}
	o := s.handle(hit.Object)
	return Hit{o, hit.Pos, hit.Normal, hit.Share, o.ShownTime()}, nil
}

// Overlaps returns the solid objects that a convex shape touches, as this peer shows them.
func (s *Session) Overlaps(shape scene.Shape, at Pose, ignore ...string) (objects []*Object, err error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	found, err := s.index.Overlaps(&shape, at, s.existing(ignore))
	for _, o := range found {
		objects = append(objects, s.handle(o))
	}
	return objects, err
}

func (s *Session) existing(names []string) (objects []*world.Object) {
	for _, name := range names {
		if o := s.world.ByName(name); o != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

// WasAt checks another peer's [Hit] on an object that this one holds or keeps: it
// reports whether any part of it was within some metres of a point, at a time in the last 2 s.
func (s *Session) WasAt(name string, pos Vec3, at time.Duration, within float64) (bool, error) {
	o, err := s.findOwned(name)
	if err != nil {
		return false, err
	}
	return s.index.WasAt(o, pos, at, within)
}
