package physics

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/inertia"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// model is all that never changes about a body. Bodies and snapshots share it.
type model struct {
	parts []part

	centre       qmath.Vec // of mass, in the body's frame
	middle, half qmath.Vec // the box round the parts and wheels, in the body's frame
	ball         bool      // the body is one sphere about its centre of mass, so turning it changes nothing
	roller       bool      // likewise one capsule, so turning it about its axis changes nothing
	reach        int64     // from the centre of mass to the farthest point
	core         int       // the thickest solid part, or -1
	maxSpin      int64

	inverseMass    fixed.Num
	inverseInertia qmath.Mat // the inverse of gyration, scaled down by inertiaShift to fit ratios
	inertiaShift   uint
	uniform        bool       // the inertia is the same about every axis
	gyration       fixed.Mat3 // the inertia tensor divided by the mass

	restricted bool     // it has locked axes, or is a character
	posture    *posture // of a character

	def    BodyDef // without State and UserData, and with Kind either Static or Dynamic
	digest digest
}

// newModel checks the lasting part of a definition, and copies what it keeps.
func newModel(def BodyDef) (*model, error) {
	if def.Kind > Static {
		return nil, invalid("there is no body kind %d", def.Kind)
	}
	if len(def.Shapes) > MaxShapes {
		return nil, fmt.Errorf("%d shapes on a body are %w: the most is %d", len(def.Shapes), ErrRange, MaxShapes)
	}
	if def.Kind == Static && (def.Vehicle != nil || def.Character != nil) {
		return nil, invalid("a static body cannot be a vehicle or a character")
	}
	m := &model{def: lasting(def), core: -1}
	reach := MaxStaticReach
	if def.Kind != Static {
		reach = MaxMovingReach
	}
	for i := range def.Shapes {
		p, err := partOf(&def.Shapes[i], reach)
		if err == nil && p.isMesh() && def.Kind != Static {
			err = invalid("only a static body can have a mesh")
		}
		if err != nil {
			return nil, fmt.Errorf("shape %d: %w", i, err)
		}
		m.parts = append(m.parts, p)
		if !p.sensor && (m.core < 0 || p.inner > m.parts[m.core].inner) {
			m.core = i
		}
	}
	if def.Kind != Static {
		if err := first(m.checkMoving(), m.checkVehicle(), m.checkCharacter()); err != nil {
			return nil, err
		}
		m.weigh()
	}
	m.enclose()
	m.restricted = m.def.Character != nil || m.def.LockPosition|m.def.LockRotation != 0
	if m.def.Character != nil {
		m.addPostures()
	}
	return m, nil
}

func lasting(def BodyDef) BodyDef {
	def.State, def.UserData, def.Shapes = State{}, 0, slices.Clone(def.Shapes)
	if def.Kind == Static {
		return BodyDef{Kind: Static, Shapes: def.Shapes}
	}
	if def.Mass == 0 {
		def.Mass = fixed.One
	}
	def.Kind, def.CenterOfMass, def.Inertia = Dynamic, clone(def.CenterOfMass), clone(def.Inertia)
	def.Vehicle, def.Character = clone(def.Vehicle), clone(def.Character)
	return def
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

func (m *model) checkMoving() error {
	def := &m.def
	if (def.LockPosition|def.LockRotation)&^AllAxes != 0 {
		return invalid("locked axes must be made of AxisX, AxisY and AxisZ")
	}
	err := first(within("mass", def.Mass, MinMass, MaxMass),
		within("linear damping", def.LinearDamping, 0, MaxDamping), within("angular damping", def.AngularDamping, 0, MaxDamping))
	if err == nil && def.CenterOfMass != nil {
		err = atMost("centre of mass", *def.CenterOfMass, MaxMovingReach)
	}
	if err != nil || def.Inertia == nil {
		return err
	}
	if !inertia.IsTensor(*def.Inertia) {
		return invalid("an inertia tensor must be symmetric and positive definite")
	}
	largest := max(def.Inertia.X.X, def.Inertia.Y.Y, def.Inertia.Z.Z)
	return within("inertia over mass", largest.Div(def.Mass), 0, MaxMovingReach.Mul(MaxMovingReach))
}

// weigh finds the centre of mass and the inertia.
func (m *model) weigh() {
	// A body with no solid shape turns as a ball of this radius would.
	const emptyRadius = qmath.Metre / 2
	var size int64
	for i := range m.parts {
		size = max(size, m.parts[i].frame.Origin.Len()+m.parts[i].outer)
	}
	if m.core < 0 {
		size = emptyRadius
	}
	unit := inertia.UnitFor(size)
	lumps := make([]inertia.Lump, 0, 1)
	for i := range m.parts {
		if p := &m.parts[i]; !p.sensor {
			lumps = append(lumps, inertia.Of(&p.Convex, unit).Placed(p.frame.Origin.MeasureVec3().Div(unit), p.frame.Rotation.Wide().Mat3()))
		}
	}
	if m.core < 0 {
		lumps, m.reach = append(lumps, inertia.Of(&collide.Convex{Radius: emptyRadius}, unit)), emptyRadius
	}
	whole := inertia.Sum(lumps)
	m.centre, m.gyration = qmath.Measures(whole.Centre.Scale(unit)), whole.Gyration().Scale(unit).Scale(unit)
	if m.def.CenterOfMass != nil {
		m.centre = qmath.Measures(*m.def.CenterOfMass)
	}
	if tensor := m.def.Inertia; tensor != nil {
		m.gyration = fixed.Mat3{X: tensor.X.Div(m.def.Mass), Y: tensor.Y.Div(m.def.Mass), Z: tensor.Z.Div(m.def.Mass)}
	}
	for i := range m.parts {
		m.reach = max(m.reach, m.parts[i].frame.Origin.Sub(m.centre).Len()+m.parts[i].outer)
	}
	m.inverseMass = fixed.One.Div(m.def.Mass)
	m.maxSpin = min(spinLimit, speedLimit<<qmath.MeasureBits/m.reach)
	m.invertInertia()
}

func (m *model) invertInertia() {
	// A needle would spin faster from one impulse than the solver's lanes can
	// hold. It gets as much more inertia as keeps inverseInertia × reach below this.
	const maxLeverage = 1800
	lever := m.reach
	if car := m.def.Vehicle; car != nil {
		lever = max(lever, car.mount(0).Len()+car.rayLength()+m.centre.Len())
	}
	least := qmath.MeasureNum(lever) / maxLeverage
	inverse, ok := m.gyration.Inverse()
	if trace := inertia.Trace(inverse); !ok || trace <= 0 || trace > fixed.One.Div(least) {
		m.gyration = m.gyration.Add(inertia.Uniform(least))
		inverse, _ = m.gyration.Inverse()
	}
	m.inertiaShift = uint(max(bits.Len64(uint64(inertia.Trace(inverse)))-qmath.RatioBits, 0))
	column := func(v fixed.Vec3) qmath.Vec {
		return qmath.Vec{X: int64(v.X), Y: int64(v.Y), Z: int64(v.Z)}.Shr(m.inertiaShift)
	}
	m.inverseInertia = qmath.Mat{X: column(inverse.X), Y: column(inverse.Y), Z: column(inverse.Z)}
	moment := m.inverseInertia.X.X
	m.uniform = m.inverseInertia == qmath.Mat{X: qmath.Vec{X: moment}, Y: qmath.Vec{Y: moment}, Z: qmath.Vec{Z: moment}}
}

// enclose finds the box round the parts and wheels.
func (m *model) enclose() {
	var low, high qmath.Vec
	for i := range m.parts {
		p := &m.parts[i]
		axes := p.frame.Rotation.Mat()
		extent := p.extent(&axes)
		if i == 0 {
			low, high = p.frame.Origin, p.frame.Origin
		}
		low, high = low.Min(p.frame.Origin.Sub(extent)), high.Max(p.frame.Origin.Add(extent))
	}
	if car := m.def.Vehicle; car != nil {
		for wheel := range wheels {
			mount := car.mount(wheel)
			low, high = low.Min(mount.Sub(qmath.Vec{Y: car.rayLength()})), high.Max(mount)
		}
	}
	m.middle, m.half = low.Add(high).Over(2), high.Sub(low).Add(qmath.Splat(1)).Over(2)
	centred := len(m.parts) == 1 && m.parts[0].plain && m.centre == qmath.Vec{} && m.def.Vehicle == nil
	m.ball, m.roller = centred && m.parts[0].Kind == collide.Sphere, centred && m.parts[0].Kind == collide.Capsule
}

// massAt fills in how the body yields when it has the given rotation.
func (m *model) massAt(rotation qmath.Quat, mass *solver.Mass) {
	widen := func(x int64) int64 { return x << (m.inertiaShift % 64) >> (fixed.FracBits - solver.InertiaBits) }
	mass.Inverse = m.inverseMass
	if m.uniform {
		moment := widen(m.inverseInertia.X.X)
		mass.InverseInertia = solver.InverseInertia{XX: moment, YY: moment, ZZ: moment}
		return
	}
	var rows qmath.Mat
	rows.SetRotation(rotation.Inverse())
	x, y, z := m.inverseInertia.Apply(rows.X), m.inverseInertia.Apply(rows.Y), m.inverseInertia.Apply(rows.Z)
	mass.InverseInertia = solver.InverseInertia{
		XX: widen(x.Dot(rows.X)), YY: widen(y.Dot(rows.Y)), ZZ: widen(z.Dot(rows.Z)),
		XY: widen(x.Dot(rows.Y)), XZ: widen(x.Dot(rows.Z)), YZ: widen(y.Dot(rows.Z)),
	}
}

// swing returns how far a point of the body moves, at most, when it turns by the given angle, a ratio.
func (m *model) swing(angle int64) int64 {
	if m.ball {
		return 0
	}
	return qmath.Mul(m.reach, min(angle, 2*qmath.Unit))
}
