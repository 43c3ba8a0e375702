package main

// #include "glue.h"
import "C"

import (
	"cmp"
	"maps"
	"slices"
	"unsafe"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/signaling"
)

// goText returns nothing for a null pointer.
func goText(text *C.const_char) string { return C.GoString(text) }

func goVec(v C.baton_vec3) baton.Vec3 { return baton.Vec3{float64(v.x), float64(v.y), float64(v.z)} }

func goQuat(q C.baton_quat) baton.Quat {
	return cmp.Or(baton.Quat{float64(q.x), float64(q.y), float64(q.z), float64(q.w)}, geom.Identity())
}

func goPose(p C.baton_pose) baton.Pose { return baton.Pose{Pos: goVec(p.pos), Rot: goQuat(p.rot)} }

func goMotion(m C.baton_motion) baton.Motion {
	return baton.Motion{Pos: goVec(m.pos), Rot: goQuat(m.rot), Vel: goVec(m.vel), Spin: goVec(m.spin)}
}

// goPoint returns nil for a null pointer.
func goPoint(v *C.const_vec3) *baton.Vec3 {
	if v == nil {
		return nil
	}
	return new(goVec(*v))
}

// goVecOrZero returns zero for a null pointer.
func goVecOrZero(v *C.const_vec3) baton.Vec3 { return *cmp.Or(goPoint(v), &baton.Vec3{}) }

func cVec(v baton.Vec3) C.baton_vec3 {
	return C.baton_vec3{C.double(v[0]), C.double(v[1]), C.double(v[2])}
}

func cQuat(q baton.Quat) C.baton_quat {
	return C.baton_quat{C.double(q[0]), C.double(q[1]), C.double(q[2]), C.double(q[3])}
}

func cPose(p baton.Pose) C.baton_pose { return C.baton_pose{cVec(p.Pos), cQuat(p.Rot)} }

func cMotion(m baton.Motion) C.baton_motion {
	return C.baton_motion{cVec(m.Pos), cQuat(m.Rot), cVec(m.Vel), cVec(m.Spin)}
}

// cVecs lends points, which have the same layout in both languages.
func (m *memory) cVecs(points []baton.Vec3) *C.baton_vec3 {
	return (*C.baton_vec3)(unsafe.Pointer(lend(m, points...)))
}

// nameOf returns nothing for no object.
func nameOf(o *baton.Object) string {
	if o == nil {
		return ""
	}
	return o.Name()
}

func goProperties(first **C.const_property, count C.size_t) (map[string]string, error) {
	list, err := items("properties", first, count)
	properties := map[string]string{}
	for _, p := range list {
		err = cmp.Or(err, given("a property's name", p.name), given("a property's value", p.value))
		properties[goText(p.name)] = goText(p.value)
	}
	return properties, err
}

func (m *memory) roomInfo(room signaling.Room) C.baton_room_info {
	var properties []C.baton_property
	for _, name := range slices.Sorted(maps.Keys(room.Properties)) {
		properties = append(properties, C.baton_property{m.text(name), m.text(room.Properties[name])})
	}
	return C.baton_room_info{
		struct_size: C.sizeof_baton_room_info,
		name:        m.text(room.Name), peers: C.int32_t(room.Peers), size: C.int32_t(room.Size),
		properties: lend(m, properties...), property_count: C.size_t(len(properties)),
		listed: C.bool(room.Listed), closed: C.bool(room.Closed),
	}
}

func (m *memory) evidence(e baton.Evidence) *C.baton_evidence {
	return lend(m, C.baton_evidence{
		rule: m.text(string(e.Rule)), measured: C.double(e.Measured), limit: C.double(e.Limit),
		from_time: C.double(e.Start.Seconds()), to_time: C.double(e.End.Seconds()),
		from: cMotion(e.From.Motion), to: cMotion(e.To.Motion), voters: m.names(e.Voters),
	})
}

func (m *memory) body(b baton.Body) (C.baton_body, error) {
	json, err := b.MarshalJSON()
	body := C.baton_body{
		struct_size: C.sizeof_baton_body,
		name:        m.text(b.Name), json: m.bytes(json), motion: cMotion(b.Motion()),
		mass: C.double(b.Mass), friction: C.double(b.Friction), restitution: C.double(b.Restitution),
		linear_damping: C.double(b.LinearDamping), angular_damping: C.double(b.AngularDamping),
		is_static: C.bool(b.Static()), kinematic: C.bool(b.Kinematic), sensor: C.bool(b.Sensor), asleep: C.bool(b.Asleep),
		no_gravity: C.bool(b.NoGravity), vehicle: b.Vehicle != nil, character: b.Character != nil,
	}
	switch {
	case len(b.Shapes) > 0: // one shape would be only a part of it
	case b.Capsule != nil:
		body.capsule_radius, body.capsule_length = C.double(b.Capsule.Radius), C.double(b.Capsule.Length)
	case b.Mesh != nil:
		indices := make([]C.int32_t, 0, 3*len(b.Mesh.Triangles))
		for _, t := range b.Mesh.Triangles {
			indices = append(indices, C.int32_t(t[0]), C.int32_t(t[1]), C.int32_t(t[2]))
		}
		body.points, body.point_count = m.cVecs(b.Mesh.Vertices), C.size_t(len(b.Mesh.Vertices))
		body.triangles, body.triangle_count = lend(m, indices...), C.size_t(len(b.Mesh.Triangles))
	default:
		body.box, body.sphere = cVec(b.Box), C.double(b.Sphere)
		body.points, body.point_count = m.cVecs(b.Hull), C.size_t(len(b.Hull))
	}
	return body, err
}
