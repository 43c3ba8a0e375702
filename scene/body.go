package scene

import "github.com/baton/baton/geom"

// Body describes one object. A bare literal has no mass and no friction, so
// start from a constructor such as Box.
type Body struct {
	// Name is unique in a scene or a room.
	Name string `json:"name" count:"name"`
	Shape
	// Shapes are more parts, each with its own offset.
	Shapes []Part `json:"shapes" count:"shapes"`
	// Point makes a body with no shape, which is weightless and collides with nothing.
	Point bool `json:"point"`

	// Mass is in kg. 0 makes the body static.
	Mass float64 `json:"mass" range:"mass"`
	// Kinematic makes the body keep its velocity and spin, whatever it meets.
	Kinematic bool `json:"kinematic"`
	// CenterOfMass, in the body's frame, replaces the centre of its shapes.
	CenterOfMass *geom.Vec3 `json:"center_of_mass" range:"anchor"`
	// Inertia, in kg·m² about the centre of mass, replaces the tensor of its shapes.
	Inertia *[3]geom.Vec3 `json:"inertia" range:"inertia"`

	// Pos is where the body's origin is.
	Pos geom.Vec3 `json:"pos" range:"position"`
	// Rot is a quaternion: x, y, z, w. In Go, zero means no rotation.
	Rot geom.Quat `json:"rot,omitzero" range:"rotation"`
	// Vel is the velocity in m/s.
	Vel geom.Vec3 `json:"vel" range:"speed"`
	// Spin is in rad/s about the world's axes.
	Spin geom.Vec3 `json:"spin" range:"spin"`
	// Asleep starts the body asleep, until something touches it.
	Asleep bool `json:"asleep"`

	// Friction is the coefficient of friction.
	Friction float64 `json:"friction" range:"friction"`
	// Restitution is the share of its speed that the body keeps in a bounce.
	Restitution float64 `json:"restitution" range:"share"`
	// Layers are the collision layers that the body is on. None means layer 0.
	Layers []int `json:"layers" range:"layer" count:"layers"`
	// Mask is the layers that it collides with. None means all.
	Mask []int `json:"mask" range:"layer" count:"layers"`
	// Sensor makes the body report what enters it, and not collide.
	Sensor bool `json:"sensor"`

	// LinearDamping is the share of its velocity that it loses a second.
	LinearDamping float64 `json:"linear_damping" range:"damping"`
	// AngularDamping is the share of its spin that it loses a second.
	AngularDamping float64 `json:"angular_damping" range:"damping"`
	// Gyroscopic lets a lopsided body tumble as it spins.
	Gyroscopic bool `json:"gyroscopic"`
	// NoGravity makes the body weightless.
	NoGravity bool `json:"no_gravity"`
	// NoSleep keeps the body awake.
	NoSleep bool `json:"no_sleep"`
	// LockPosition names the world's axes along which the body cannot move.
	LockPosition string `json:"lock_position,omitzero" oneof:"x,y,z,xy,xz,yz,xyz"`
	// LockRotation names the world's axes about which the body cannot turn.
	LockRotation string `json:"lock_rotation,omitzero" oneof:"x,y,z,xy,xz,yz,xyz"`

	// Vehicle makes a box or a hull a four-wheeled car that faces +z.
	Vehicle *Vehicle `json:"vehicle"`
	// Character makes a capsule stay upright and walk.
	Character *Character `json:"character"`
	// Joints tie the body to others.
	Joints []Joint `json:"joints" count:"joints"`

	// Policy says who may take the object from its owner.
	Policy Policy `json:"policy,omitzero" oneof:"free,request,locked"`
	// Pushable lets others push the object although it is locked.
	Pushable bool `json:"pushable"`
	// Parent names the object that this one starts attached to, where it is.
	Parent string `json:"parent,omitzero" count:"name"`
	// Transient makes the object leave the room with its owner.
	Transient bool `json:"transient"`
	// State is 16 bits for the game's own use, as they start.
	State uint16 `json:"state" range:"word"`
	// Data is text or bytes for the game's own use, as it starts.
	Data string `json:"data" is:"binary" count:"data"`
}

// Policy says who may take an object from its owner.
type Policy string

// The policies. The zero value means Free.
const (
	Free    Policy = "free"    // anyone, at once
	Request Policy = "request" // anyone whom the owner lets
	Locked  Policy = "locked"  // nobody
)

// Shape is a solid or a surface. At most one field is set.
type Shape struct {
	// Box is a box's full edge lengths.
	Box geom.Vec3 `json:"box" range:"edge"`
	// Sphere is a ball's radius.
	Sphere float64 `json:"sphere" range:"radius"`
	// Capsule is a cylinder along y with round caps.
	Capsule *CapsuleSize `json:"capsule"`
	// Hull is the points round which a convex shape is wrapped.
	Hull []geom.Vec3 `json:"hull" range:"offset" count:"hull"`
	// Mesh is a surface of triangles, for static bodies.
	Mesh *Surface `json:"mesh"`
	// HeightField is terrain from a grid of heights, for static bodies.
	HeightField *HeightField `json:"height_field"`
	// Model is the path of a .gltf or .glb file. In Go, Load has replaced it by a Mesh or a Hull.
	Model string `json:"model"`
}

// CapsuleSize is the size of a capsule.
type CapsuleSize struct {
	// Radius is that of the cylinder and its caps.
	Radius float64 `json:"radius" is:"required" range:"radius"`
	// Length is between the centres of the caps.
	Length float64 `json:"length" is:"required" range:"length"`
}

// Surface is a set of one-sided triangles.
type Surface struct {
	// Vertices are the corners.
	Vertices []geom.Vec3 `json:"vertices" is:"required" range:"offset" count:"vertices"`
	// Triangles index the vertices from 0, anticlockwise as seen from outside.
	Triangles [][3]int `json:"triangles" is:"required" range:"vertex" count:"triangles"`
}

// HeightField is a grid of heights, centred on the origin.
type HeightField struct {
	// Cell is the distance between heights, along x and along z.
	Cell [2]float64 `json:"cell" is:"required" range:"edge"`
	// Heights are rows that follow each other along z, and each run along x.
	Heights [][]float64 `json:"heights" is:"required" range:"offset" count:"heights"`
}

// Part is one shape of several on a body. What it leaves out, it takes from the body.
type Part struct {
	Shape
	// Pos is the offset in the body's frame.
	Pos geom.Vec3 `json:"pos" range:"offset"`
	// Rot is the rotation in the body's frame. In Go, zero means none.
	Rot geom.Quat `json:"rot,omitzero" range:"rotation"`
	// Friction replaces the body's.
	Friction *float64 `json:"friction" range:"friction"`
	// Restitution replaces the body's.
	Restitution *float64 `json:"restitution" range:"share"`
	// Layers replaces the body's.
	Layers []int `json:"layers" range:"layer" count:"layers"`
	// Mask replaces the body's.
	Mask []int `json:"mask" range:"layer" count:"layers"`
	// Sensor makes this part a sensor.
	Sensor bool `json:"sensor"`
}

var defaultBody = Body{Mass: 1, Rot: geom.Identity(), Friction: 0.6, Policy: Free}

func newBody(name string, shape Shape, mass float64) Body {
	body := defaultBody
	body.Name, body.Shape, body.Mass = name, shape, mass
	return body
}

// Box returns a box with the given full edge lengths. Mass 0 makes it static.
func Box(name string, size geom.Vec3, mass float64) Body {
	return newBody(name, Shape{Box: size}, mass)
}

// Sphere returns a ball.
func Sphere(name string, radius, mass float64) Body {
	return newBody(name, Shape{Sphere: radius}, mass)
}

// Capsule returns an upright capsule. The length is between the centres of its caps.
func Capsule(name string, radius, length, mass float64) Body {
	return newBody(name, Shape{Capsule: &CapsuleSize{radius, length}}, mass)
}

// Hull returns the convex body that wraps the points.
func Hull(name string, points []geom.Vec3, mass float64) Body {
	return newBody(name, Shape{Hull: points}, mass)
}

// Mesh returns a static surface.
func Mesh(name string, vertices []geom.Vec3, triangles [][3]int) Body {
	return newBody(name, Shape{Mesh: &Surface{vertices, triangles}}, 0)
}

// Terrain returns a static height field with square cells.
func Terrain(name string, cell float64, heights [][]float64) Body {
	return newBody(name, Shape{HeightField: &HeightField{[2]float64{cell, cell}, heights}}, 0)
}

// Compound returns a body made of several parts.
func Compound(name string, mass float64, parts ...Part) Body {
	body := newBody(name, Shape{}, mass)
	body.Shapes = parts
	return body
}

// Point returns a body with no shape, for games that only share poses and data.
func Point(name string) Body {
	body := newBody(name, Shape{}, 1)
	body.Point = true
	return body
}

// Floor returns a static square of the given width, whose top is at y = 0.
func Floor(name string, width float64) Body {
	return Box(name, geom.Vec3{width, 1, width}, 0).At(0, -0.5, 0)
}

// Car returns a car of 1,200 kg that faces +z, just above y = 0.
func Car(name string) Body {
	body := Box(name, geom.Vec3{1.8, 0.6, 4}, 1200).At(0, 1, 0)
	body.Vehicle = &Vehicle{}
	return body
}

// At returns the body at another position.
func (b Body) At(x, y, z float64) Body {
	b.Pos = geom.Vec3{x, y, z}
	return b
}

// Static reports whether the body never moves.
func (b Body) Static() bool { return b.Mass == 0 && !b.Kinematic }

// Motion returns the body's starting pose and rates, with a unit rotation.
func (b Body) Motion() geom.Motion {
	return geom.Motion{Pos: b.Pos, Rot: b.Rot.Normalize(), Vel: b.Vel, Spin: b.Spin}
}

// Validate reports the body's first fault, by the field's name in a file. It
// cannot know whether the bodies that its joints name exist.
func (b Body) Validate() error { return format.Check(&b) }

// MarshalJSON returns the body's one canonical spelling: compact, in a fixed
// order, and without defaults. ParseBody reads it back exactly.
func (b Body) MarshalJSON() ([]byte, error) {
	if err := b.Validate(); err != nil {
		return nil, err
	}
	return format.Append(make([]byte, 0, 128), &b), nil
}

// UnmarshalJSON reads what ParseBody reads. On an error, b is unchanged.
func (b *Body) UnmarshalJSON(data []byte) error {
	parsed, err := ParseBody(data)
	if err == nil {
		*b = parsed
	}
	return err
}
