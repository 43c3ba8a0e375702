package scene

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/physics"
)

// Each float is rounded once, and all arithmetic follows in fixed point: float
// arithmetic may be fused, and so differ between processors.

// Def validates the body and converts it, apart from its joints.
func (b Body) Def() (physics.BodyDef, error) {
	if err := b.Validate(); err != nil {
		return physics.BodyDef{}, err
	}
	return b.def()
}

func (b *Body) def() (physics.BodyDef, error) {
	shapes, err := b.shapes()
	def := physics.BodyDef{
		State: physics.State{
			Position: vec(b.Pos), Rotation: quat(b.Rot), Velocity: vec(b.Vel), Spin: vec(b.Spin), Asleep: b.Asleep,
		},
		Shapes:         shapes,
		Mass:           fixed.FromFloat(b.Mass),
		LinearDamping:  fixed.FromFloat(b.LinearDamping),
		AngularDamping: fixed.FromFloat(b.AngularDamping),
		Gyroscopic:     b.Gyroscopic,
		NoGravity:      b.NoGravity || b.Point,
		NoSleep:        b.NoSleep,
		LockPosition:   axes(b.LockPosition),
		LockRotation:   axes(b.LockRotation),
	}
	if b.Kinematic {
		def.Kind = physics.Kinematic
	} else if b.Static() {
		def.Kind = physics.Static
	}
	if b.CenterOfMass != nil {
		def.CenterOfMass = new(vec(*b.CenterOfMass))
	}
	if rows := b.Inertia; rows != nil {
		def.Inertia = &fixed.Mat3{X: vec(rows[0]), Y: vec(rows[1]), Z: vec(rows[2])}
	}
	if b.Vehicle != nil {
		def.Vehicle = b.Vehicle.def(b.chassis())
	}
	if b.Character != nil {
		def.Character = b.Character.def()
	}
	return def, err
}

func axes(names string) (set physics.Axes) {
	for _, name := range names {
		set |= physics.AxisX << (name - 'x')
	}
	return set
}

func (b *Body) shapes() ([]physics.Shape, error) {
	own := physics.Shape{
		Friction:    fixed.FromFloat(b.Friction),
		Restitution: fixed.FromFloat(b.Restitution),
		Layers:      layerBits(b.Layers, 0),
		Mask:        layerBits(b.Mask, 0),
		Sensor:      b.Sensor,
	}
	var err error
	if own.Geometry, err = b.geometry(); err != nil {
		return nil, err
	}
	var shapes []physics.Shape
	if own.Geometry != nil {
		shapes = append(shapes, own)
	}
	for i, part := range b.Shapes {
		shape := own
		if shape.Geometry, err = part.geometry(); err != nil {
			return nil, strictjson.At(err, "shapes", i)
		}
		shape.Offset = pose(part.Pos, part.Rot)
		override(&shape.Friction, part.Friction)
		override(&shape.Restitution, part.Restitution)
		shape.Layers, shape.Mask = layerBits(part.Layers, own.Layers), layerBits(part.Mask, own.Mask)
		shape.Sensor = own.Sensor || part.Sensor
		shapes = append(shapes, shape)
	}
	return shapes, nil
}

// geometry returns nil if no field is set.
func (s *Shape) geometry() (geometry physics.Geometry, err error) {
	switch {
	case s.Box != geom.Vec3{}:
		geometry = physics.Box{Size: vec(s.Box)}
	case s.Sphere != 0:
		geometry = physics.Sphere{Radius: fixed.FromFloat(s.Sphere)}
	case s.Capsule != nil:
		geometry = physics.Capsule{Radius: fixed.FromFloat(s.Capsule.Radius), Length: fixed.FromFloat(s.Capsule.Length)}
	case len(s.Hull) > 0:
		geometry, err = physics.NewHull(vecs(s.Hull))
		err = strictjson.At(err, "hull")
	case s.Mesh != nil:
		geometry, err = physics.NewMesh(vecs(s.Mesh.Vertices), s.Mesh.Triangles)
		err = strictjson.At(err, "mesh")
	case s.Model != "":
		err = strictjson.At(errModel, "model")
	case s.HeightField != nil:
		geometry, err = s.HeightField.mesh()
		err = strictjson.At(err, "height_field")
	}
	return geometry, err
}

func (f *HeightField) mesh() (*physics.Mesh, error) {
	heights := make([][]fixed.Num, len(f.Heights))
	for z, row := range f.Heights {
		heights[z] = make([]fixed.Num, len(row))
		for x, height := range row {
			heights[z][x] = fixed.FromFloat(height)
		}
	}
	return physics.NewHeightField(heights, fixed.Vec2FromFloats(f.Cell))
}

func layerBits(layers []int, otherwise uint32) (bits uint32) {
	if len(layers) == 0 {
		return otherwise
	}
	for _, layer := range layers {
		bits |= 1 << layer
	}
	return bits
}

func vec(v geom.Vec3) fixed.Vec3  { return fixed.Vec3FromFloats(v) }
func quat(q geom.Quat) fixed.Quat { return fixed.QuatFromFloats(q).Normalize() }

func pose(pos geom.Vec3, rot geom.Quat) physics.Pose {
	return physics.Pose{Position: vec(pos), Rotation: quat(rot)}
}

func vecs(points []geom.Vec3) []fixed.Vec3 {
	converted := make([]fixed.Vec3, len(points))
	for i, point := range points {
		converted[i] = vec(point)
	}
	return converted
}
