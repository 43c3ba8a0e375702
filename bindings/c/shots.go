package main

// #include "glue.h"
import "C"

import (
	"cmp"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/scene"
)

type probe struct {
	shape  scene.Shape
	rot    baton.Quat
	ignore []string
}

func goProbe(from *C.const_probe) (probe, error) {
	c, err := load("probe", from)
	points, badPoints := items("probe.points", &c.points, c.point_count)
	ignore, badIgnore := items("probe.ignore", &c.ignore.items, c.ignore.count)
	p := probe{shape: scene.Shape{Box: goVec(c.box), Sphere: float64(c.sphere)}, rot: goQuat(c.rot)}
	if c.capsule_radius != 0 || c.capsule_length != 0 {
		p.shape.Capsule = &scene.CapsuleSize{Radius: float64(c.capsule_radius), Length: float64(c.capsule_length)}
	}
	for _, point := range points {
		p.shape.Hull = append(p.shape.Hull, goVec(point))
	}
	for _, name := range ignore {
		badIgnore = cmp.Or(badIgnore, given("a name in probe.ignore", name))
		p.ignore = append(p.ignore, goText(name))
	}
	return p, cmp.Or(err, badPoints, badIgnore)
}

func (p probe) cast(s *baton.Session, from, to baton.Vec3) (baton.Hit, error) {
	if shape := p.shape; shape.Box == (baton.Vec3{}) && shape.Sphere == 0 && shape.Capsule == nil && shape.Hull == nil {
		return s.Cast(from, to, p.ignore...)
	}
	return s.CastShape(p.shape, baton.Pose{Pos: from, Rot: p.rot}, to, p.ignore...)
}

//export baton_go_cast
func baton_go_cast(h C.baton_room, from, to C.baton_vec3, with *C.const_probe, out *C.baton_hit) C.baton_error {
	p, badProbe := goProbe(with)
	return read(h, func(r *room, s *baton.Session) error {
		hit, err := p.cast(s, goVec(from), goVec(to))
		if err != nil {
			return err
		}
		found := C.baton_hit{pos: cVec(hit.Pos), normal: cVec(hit.Normal), share: C.double(hit.Share), time: C.double(hit.Time.Seconds())}
		if hit.Object != nil {
			found.object = r.text(hit.Object.Name())
		}
		store(out, found)
		return nil
	}, badProbe, sized("hit", out))
}

//export baton_go_overlap
func baton_go_overlap(h C.baton_room, pos C.baton_vec3, with *C.const_probe, out *C.baton_names) C.baton_error {
	p, badProbe := goProbe(with)
	return read(h, func(r *room, s *baton.Session) error {
		objects, err := s.Overlaps(p.shape, baton.Pose{Pos: goVec(pos), Rot: p.rot}, p.ignore...)
		if err != nil {
			return err
		}
		names := make([]string, len(objects))
		for i, o := range objects {
			names[i] = o.Name()
		}
		*out = r.names(names)
		return nil
	}, given("probe", with), badProbe, given("objects", out))
}

//export baton_go_was_at
func baton_go_was_at(h C.baton_room, object *C.const_char, pos C.baton_vec3, at, within C.double, out *C.bool) C.baton_error {
	return read(h, func(_ *room, s *baton.Session) error {
		was, err := s.WasAt(goText(object), goVec(pos), binding.Duration(float64(at)), float64(within))
		if err == nil {
			*out = C.bool(was)
		}
		return err
	}, given("the object's name", object), given("was", out))
}
