package physics

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/coder"
	"github.com/baton/baton/physics/internal/qmath"
)

// digest names a model, hull or mesh by its content.
type digest [2]uint64

func digestOf(data []byte) digest {
	sum := sha256.Sum256(data)
	return digest{binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])}
}

func (p *polyhedron) seal() {
	c := coder.Writer(nil)
	p.code(&c)
	p.digest = digestOf(c.Bytes())
}

// seal readies a model for a world and sets its digest. It returns the scratch storage for reuse.
func (m *model) seal(scratch []byte) []byte {
	for i := range m.parts {
		if m.parts[i].isMesh() {
			m.parts[i].Mesh.Prepare()
		}
	}
	c := codec{Coder: coder.Writer(scratch[:0])}
	c.def(&m.def)
	if m.digest = digestOf(c.Bytes()); m.posture != nil {
		m.posture.other.digest = m.digest
	}
	return c.Bytes()
}

// codec codes the parts of a world. With a catalogue, it spells out each model,
// hull and mesh once and then refers to it. Without, it gives their digests.
type codec struct {
	coder.Coder
	*catalogue
}

type catalogue struct {
	models     shelf[*model]
	geometries shelf[Geometry]
}

// shelf numbers things in the order they are first met.
type shelf[T any] struct {
	items   []T
	numbers map[digest]int
}

// code codes a thing's number, and calls spell to code the thing itself if it is new.
func (s *shelf[T]) code(c *codec, item *T, name digest, spell func()) {
	number, known := s.numbers[name]
	if !known {
		number = len(s.items)
	}
	if coder.Within(&c.Coder, "a reference", &number, 0, len(s.items)); c.Err() != nil {
		return
	}
	if number < len(s.items) {
		if c.Reading() {
			*item = s.items[number]
		}
		return
	}
	spell()
	if s.numbers == nil {
		s.numbers = map[digest]int{}
	}
	s.items, s.numbers[name] = append(s.items, *item), number
}

func (c *codec) nums(all ...*fixed.Num) { coder.Ints(&c.Coder, all...) }

func (c *codec) vec3(all ...*fixed.Vec3) {
	for _, v := range all {
		c.nums(&v.X, &v.Y, &v.Z)
	}
}

func (c *codec) vec32(all ...*qmath.Vec32) {
	for _, v := range all {
		coder.Ints(&c.Coder, &v.X, &v.Y, &v.Z)
	}
}

func (c *codec) pose(p *Pose) {
	c.vec3(&p.Position)
	c.nums(&p.Rotation.X, &p.Rotation.Y, &p.Rotation.Z, &p.Rotation.W)
}

// list codes the length of a slice, and sizes it when reading.
func list[T any](c *coder.Coder, name string, items *[]T, limit int) []T {
	if n := c.Length(name, len(*items), limit); c.Reading() {
		*items = make([]T, n)
	}
	return *items
}

// optional codes whether a pointer is set, and sets it when reading.
func optional[T any](c *codec, p **T) bool {
	present := *p != nil
	if c.Flags(&present); present && c.Reading() {
		*p = new(T)
	}
	return present
}

func (p *polyhedron) code(c *coder.Coder) {
	reach := qmath.Measure(MaxStaticReach)
	for i := range list(c, "the number of points", &p.points, MaxMeshTriangles) {
		v := &p.points[i]
		for _, part := range [3]*int64{&v.X, &v.Y, &v.Z} {
			coder.Within(c, "a point", part, -reach, reach)
		}
	}
	for i := range list(c, "the number of triangles", &p.triangles, MaxMeshTriangles) {
		for k := range 3 {
			coder.Within(c, "a corner", &p.triangles[i][k], 0, int32(len(p.points)-1))
		}
	}
}

// The kinds of geometry, as stored.
const (
	storedSphere = iota
	storedBox
	storedCapsule
	storedPolyhedron
)

func (c *codec) geometry(g *Geometry) {
	var (
		kind    int
		sphere  Sphere
		box     Box
		capsule Capsule
		source  polyhedron
	)
	switch g := (*g).(type) {
	case Sphere:
		kind, sphere = storedSphere, g
	case Box:
		kind, box = storedBox, g
	case Capsule:
		kind, capsule = storedCapsule, g
	case *Hull:
		kind, source = storedPolyhedron, g.source
	case *Mesh:
		kind, source = storedPolyhedron, g.source
	}
	switch coder.Within(&c.Coder, "a kind of geometry", &kind, storedSphere, storedPolyhedron); kind {
	case storedSphere:
		c.nums(&sphere.Radius)
	case storedBox:
		c.vec3(&box.Size)
	case storedCapsule:
		c.nums(&capsule.Radius, &capsule.Length)
	default:
		c.polyhedron(g, source)
		return
	}
	if c.Reading() {
		*g = [...]Geometry{sphere, box, capsule}[kind]
	}
}

func (c *codec) polyhedron(g *Geometry, source polyhedron) {
	if c.catalogue == nil {
		coder.Ints(&c.Coder, &source.digest[0], &source.digest[1])
		return
	}
	c.geometries.code(c, g, source.digest, func() {
		if source.code(&c.Coder); !c.Reading() || c.Err() != nil {
			return
		}
		var err error
		if len(source.triangles) == 0 {
			*g, err = newHull(source)
		} else {
			*g, err = newMesh(source)
		}
		c.Fail(err)
	})
}

// def codes the lasting part of a definition.
func (c *codec) def(d *BodyDef) {
	coder.Int(&c.Coder, &d.Kind)
	for i := range list(&c.Coder, "the number of shapes", &d.Shapes, MaxShapes) {
		s := &d.Shapes[i]
		c.geometry(&s.Geometry)
		c.pose(&s.Offset)
		c.nums(&s.Friction, &s.Restitution)
		coder.Ints(&c.Coder, &s.Layers, &s.Mask)
		c.Flags(&s.Sensor)
	}
	c.nums(&d.Mass, &d.LinearDamping, &d.AngularDamping)
	// What came with revision 2 lies behind a flag, so that other bodies keep their digests.
	restricted := d.Character != nil || d.LockPosition|d.LockRotation != 0
	if c.Flags(&d.Gyroscopic, &d.NoGravity, &d.NoSleep, &restricted); restricted {
		coder.Ints(&c.Coder, &d.LockPosition, &d.LockRotation)
		if optional(c, &d.Character) {
			p := d.Character
			c.nums(&p.StepHeight, &p.MaxSlope, &p.Acceleration, &p.AirAcceleration, &p.Strength, &p.CrouchHeight, &p.ToppleSpeed)
		}
	}
	if optional(c, &d.CenterOfMass) {
		c.vec3(d.CenterOfMass)
	}
	if optional(c, &d.Inertia) {
		c.vec3(&d.Inertia.X, &d.Inertia.Y, &d.Inertia.Z)
	}
	if optional(c, &d.Vehicle) {
		v := d.Vehicle
		c.nums(&v.Track, &v.Wheelbase, &v.MountHeight, &v.WheelRadius, &v.Travel, &v.SpringRate, &v.SpringDamping,
			&v.Acceleration, &v.TopSpeed, &v.Braking, &v.Coasting, &v.MaxSteer, &v.Grip)
	}
}

func (c *codec) model(m **model) {
	if c.catalogue == nil {
		coder.Ints(&c.Coder, &(*m).digest[0], &(*m).digest[1])
		return
	}
	if !c.Reading() {
		c.models.code(c, m, (*m).digest, func() { c.def(&(*m).def) })
		return
	}
	c.models.code(c, m, digest{}, func() {
		var def BodyDef
		if c.def(&def); c.Err() != nil {
			return
		}
		var err error
		if *m, err = newModel(def); err == nil {
			(*m).seal(nil)
		}
		c.Fail(err)
	})
}

// require fails a reader with the given message unless ok.
func (c *codec) require(ok bool, message string) {
	if !ok {
		c.Fail(errors.New(message))
	}
}
