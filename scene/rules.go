package scene

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/physics"
)

// rule finds the faults that no single number shows. Every number is in range by now.
func rule(pointer any) error {
	switch value := pointer.(type) {
	case *geom.Quat:
		return strictjson.CheckRotation(*value)
	case *Surface:
		return value.checkCorners()
	case *Part:
		return value.checkCount(1)
	case *Joint:
		return value.check()
	case *Body:
		return value.check()
	case *file:
		return value.check()
	}
	return nil
}

func fault(field, message string, args ...any) error {
	return strictjson.At(fmt.Errorf(message, args...), field)
}

func (s *Surface) checkCorners() error {
	for i, triangle := range s.Triangles {
		if corner := max(triangle[0], triangle[1], triangle[2]); corner >= len(s.Vertices) {
			return strictjson.At(fmt.Errorf("there is no vertex %d: they count from 0", corner), "triangles", i)
		}
	}
	return nil
}

// given lists the fields that are set.
func (s *Shape) given() (names []string) {
	set := [...]bool{s.Box != geom.Vec3{}, s.Sphere != 0, s.Capsule != nil, len(s.Hull) > 0, s.Mesh != nil, s.HeightField != nil, s.Model != ""}
	for i, name := range [...]string{"box", "sphere", "capsule", "hull", "mesh", "height_field", "model"} {
		if set[i] {
			names = append(names, name)
		}
	}
	return names
}

func (s *Shape) checkCount(least int) error {
	switch given := s.given(); {
	case len(given) > 1:
		return fault(given[1], `there is a %s already: list several shapes under the body's "shapes"`, given[0])
	case len(given) < least:
		return errors.New(`it has no shape: give a "box", "sphere", "capsule", "hull", "mesh" or "height_field"`)
	}
	return nil
}

func (b *Body) check() error {
	if err := b.checkShapes(); err != nil {
		return err
	}
	if err := b.checkMotion(); err != nil {
		return err
	}
	if strings.ContainsFunc(b.Name, unicode.IsControl) {
		return fault("name", "%q has a control character", b.Name)
	}
	if b.Parent != "" && b.Parent == b.Name {
		return fault("parent", "a body cannot be attached to itself")
	}
	for i, joint := range b.Joints {
		if joint.To == b.Name {
			return strictjson.At(errors.New("a body cannot be joined to itself"), "joints", i, "to")
		}
	}
	def, err := b.def()
	if err != nil {
		return err
	}
	return def.Validate()
}

func (b *Body) checkShapes() error {
	switch {
	case b.Point && (len(b.given()) > 0 || len(b.Shapes) > 0):
		return fault("point", "a point has no shape")
	case b.Mesh != nil && !b.Static():
		return fault("mesh", `a mesh cannot move: set "mass" to 0, or use a "hull"`)
	case b.HeightField != nil && !b.Static():
		return fault("height_field", `a height field cannot move: set "mass" to 0`)
	case b.Character != nil && (b.Capsule == nil || b.Sensor):
		return fault("character", `a character needs a "capsule" that is not a sensor`)
	case b.Vehicle != nil && b.chassis() == fixed.Vec3{}:
		return fault("vehicle", `a vehicle needs a "box" or a "hull"`)
	case b.Point || len(b.Shapes) > 0:
		return b.checkCount(0)
	default:
		return b.checkCount(1)
	}
}

func (b *Body) checkMotion() error {
	const static = `a body of mass 0 is static: give it a mass, or make it "kinematic"`
	switch {
	case b.Static() && b.Vel != geom.Vec3{}:
		return fault("vel", static)
	case b.Static() && b.Spin != geom.Vec3{}:
		return fault("spin", static)
	case b.Static() && b.Parent != "":
		return fault("parent", static)
	case b.Vehicle != nil && (b.Static() || b.Kinematic):
		return fault("vehicle", "a vehicle needs a mass, and cannot be kinematic")
	case b.Character != nil && (b.Static() || b.Kinematic):
		return fault("character", "a character needs a mass, and cannot be kinematic")
	case vec(b.Vel).Len() > physics.MaxSpeed:
		return fault("vel", "it is faster than %v m/s", physics.MaxSpeed)
	case vec(b.Spin).Len() > physics.MaxSpin:
		return fault("spin", "it is faster than %v rad/s", physics.MaxSpin)
	}
	return nil
}

func (j *Joint) check() error {
	turned := func(q geom.Quat) bool { return q != geom.Quat{} && q != geom.Identity() }
	rigid := j.Type == BallJoint || j.Type == FixedJoint
	axial := !rigid && j.Type != DistanceJoint
	switch {
	case j.Axis != nil && !axial:
		return fault("axis", "only a hinge, a slider or a cone-twist joint has an axis")
	case j.Axis != nil && vec(*j.Axis) == fixed.Vec3{}:
		return fault("axis", "it has no direction")
	case j.Axis != nil && (turned(j.Frame) || turned(j.ToFrame)):
		return fault("axis", "give either an axis or frames")
	case j.Motor != nil && !axial:
		return fault("motor", "only a hinge, a slider or a cone-twist joint has a motor")
	case j.Spring != nil && rigid:
		return fault("spring", "a ball or fixed joint has no spring")
	case j.Cone != 0 && j.Type != ConeTwistJoint:
		return fault("cone", "only a cone-twist joint has a cone")
	case j.Cone == 0 && j.Type == ConeTwistJoint:
		return errors.New(`a cone-twist joint needs a "cone": how far it may swing, in radians`)
	case j.Limits == nil && j.Type == DistanceJoint:
		return errors.New(`a distance joint needs "limits": [2,2] for a rod of 2 m, [0,2] for a rope`)
	case j.Limits != nil && rigid:
		return fault("limits", "a ball or fixed joint has no limits")
	case j.Limits != nil && j.Limits[0] > j.Limits[1]:
		return fault("limits", "the least comes first")
	}
	return j.Def(physics.BodyID{}, physics.BodyID{}).Validate()
}

func (f *file) check() error {
	if vec(f.Gravity).Len() > physics.MaxGravity {
		return fault("gravity", "it is stronger than %v m/s²", physics.MaxGravity)
	}
	places := make(map[string]int, len(f.Bodies))
	for i := range f.Bodies {
		name := nameAt(f.Bodies, i)
		if first, taken := places[name]; taken {
			return strictjson.At(fmt.Errorf("%q is already the name of bodies[%d]", name, first), "bodies", i, "name")
		}
		places[name] = i
	}
	if err := f.checkParents(places); err != nil {
		return err
	}
	for i := range f.Bodies {
		for j, joint := range f.Bodies[i].Joints {
			if err := f.checkTarget(i, joint.To, places); err != nil {
				return strictjson.At(err, "bodies", i, "joints", j, "to")
			}
			if err := joint.checkAnchors(&f.Bodies[i], &f.Bodies[places[joint.To]]); err != nil {
				return strictjson.At(err, "bodies", i, "joints", j)
			}
		}
	}
	return nil
}

// checkParents follows each chain of parents once, to find one that is missing or leads in a circle.
func (f *file) checkParents(places map[string]int) error {
	reachedFrom := make([]int, len(f.Bodies)) // 1 more than the body whose chain first passed
	for start := range f.Bodies {
		for i := start; reachedFrom[i] == 0 && f.Bodies[i].Parent != ""; {
			reachedFrom[i] = start + 1
			name := f.Bodies[i].Parent
			parent, exists := places[name]
			switch {
			case !exists:
				return strictjson.At(fmt.Errorf("no body is named %q", name), "bodies", i, "parent")
			case reachedFrom[parent] == start+1:
				return strictjson.At(fmt.Errorf("%q is itself carried by this body", name), "bodies", i, "parent")
			}
			i = parent
		}
	}
	return nil
}

func (j *Joint) checkAnchors(body, to *Body) error {
	const far = "it is more than %v m from the origin of a body that moves"
	switch {
	case !body.Static() && vec(j.Anchor).Len() > physics.MaxMovingReach:
		return fault("anchor", far, physics.MaxMovingReach)
	case !to.Static() && vec(j.ToAnchor).Len() > physics.MaxMovingReach:
		return fault("to_anchor", far, physics.MaxMovingReach)
	}
	return nil
}

func (f *file) checkTarget(body int, to string, places map[string]int) error {
	switch other, exists := places[to]; {
	case !exists:
		return fmt.Errorf("no body is named %q", to)
	case other == body:
		return errors.New("a body cannot be joined to itself")
	case f.Bodies[body].Static() && f.Bodies[other].Static():
		return errors.New("both bodies are static")
	}
	return nil
}
