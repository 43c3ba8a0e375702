package physics

import (
	"fmt"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
)

// CharacterDef makes a body walk. Its first shape must be a solid capsule that
// is not turned, and y is its up. Start from [DefaultCharacter].
//
// A character is a dynamic body, so it pushes and is pushed by its mass. Its
// motion depends on nothing but its [State] and [CharacterControls], so another
// world can take it over from those. While it is kinematic it does not walk.
type CharacterDef struct {
	// StepHeight is the highest step that it climbs, and the deepest that it
	// walks down without falling, in metres.
	StepHeight fixed.Num
	MaxSlope   fixed.Num // rad; it slides down what is steeper
	// Acceleration and AirAcceleration are how fast it can change its velocity, in m/s².
	Acceleration, AirAcceleration fixed.Num
	// Strength is the most force with which it walks against another body, in N.
	Strength fixed.Num
	// CrouchHeight is the share of its height that it has when it crouches.
	CrouchHeight fixed.Num
	// ToppleSpeed is the change of velocity, in m/s, at which a body that strikes
	// it knocks it over. With 0 it is thrown, but stays upright.
	ToppleSpeed fixed.Num
}

// DefaultCharacter returns a person who climbs steps of 0.35 m and slopes of 50°.
func DefaultCharacter() CharacterDef {
	return CharacterDef{
		StepHeight: fixed.Ratio(35, 100), MaxSlope: fixed.Pi * 50 / 180, Acceleration: 30 * fixed.One, AirAcceleration: 6 * fixed.One,
		Strength: 500 * fixed.One, CrouchHeight: fixed.Ratio(6, 10),
	}
}

func (c *CharacterDef) validate() error {
	return first(
		within("step height", c.StepHeight, 0, MaxMovingReach), within("greatest slope", c.MaxSlope, 0, MaxCharacterSlope),
		within("acceleration", c.Acceleration, 0, MaxGravity), within("air acceleration", c.AirAcceleration, 0, MaxGravity),
		within("strength", c.Strength, 0, MaxForce), within("crouch height", c.CrouchHeight, 0, fixed.One),
		within("topple speed", c.ToppleSpeed, 0, MaxSpeed))
}

func (m *model) checkCharacter() error {
	switch {
	case m.def.Character == nil:
		return nil
	case m.def.Vehicle != nil:
		return invalid("a body cannot be both a vehicle and a character")
	case len(m.parts) == 0 || m.parts[0].Kind != collide.Capsule || m.parts[0].sensor || m.parts[0].frame.Rotation != qmath.Identity:
		return invalid("a character's first shape must be a solid capsule that is not turned")
	}
	if err := m.def.Character.validate(); err != nil {
		return fmt.Errorf("character: %w", err)
	}
	return nil
}

// posture is what follows from a CharacterDef for a character that stands, or one that crouches.
type posture struct {
	crouched bool
	other    *model // the same character in the other posture
	step     int64  // the highest step, a measure
	minUp    int64  // the least y of a walkable normal, a ratio
}

// addPostures gives a character's model a twin that crouches. Its capsule keeps
// its foot and the body its origin and centre of mass, so crouching moves nothing.
func (m *model) addPostures() {
	const slopeTolerance = fixed.One / 1000 // so that a slope of just the limit is walkable
	def, twin := m.def.Character, *m
	twin.parts = append([]part(nil), m.parts...)
	p := &twin.parts[0]
	drop := min(qmath.Mul(p.outer, qmath.Ratio(fixed.One-def.CrouchHeight)), p.Half.Y)
	p.Half.Y, p.half.Y, p.outer, p.frame.Origin.Y, p.plain = p.Half.Y-drop, p.half.Y-drop, p.outer-drop, p.frame.Origin.Y-drop, false
	posed := func(own, other *model) {
		// Probes from higher than this could start beyond a ceiling.
		tallest := 2*own.parts[0].Half.Y + own.parts[0].Radius
		own.posture = &posture{own != m, other, min(qmath.Measure(def.StepHeight), tallest), qmath.Ratio((def.MaxSlope + slopeTolerance).Cos())}
	}
	posed(m, &twin)
	posed(&twin, m)
}

// CharacterControls are what a character is trying to do.
type CharacterControls struct {
	// Velocity is what it wants over its ground, in m/s along the world's axes. Y is ignored.
	Velocity fixed.Vec3
	// Turn is how fast it turns to its left, in rad/s, besides turning with its ground.
	Turn fixed.Num
	// Crouch makes it crouch. Without, it stands up as soon as there is room.
	Crouch bool
}

// Validate reports which control is out of range.
func (c CharacterControls) Validate() error {
	c.Velocity.Y = 0
	return first(atMost("walking speed", c.Velocity, MaxSpeed), within("turn", c.Turn, -MaxSpin, MaxSpin))
}

// A character's body.controls hold its wanted velocity in X and Z and its turn in Y, as measures.
func (b *body) characterControls() CharacterControls {
	v := b.controls.Vec().MeasureVec3()
	return CharacterControls{fixed.Vec3{X: v.X, Z: v.Z}, v.Y, b.wantsCrouch}
}

func (b *body) wantedVelocity() qmath.Vec { return level(b.controls.Vec()) }

func (w *World) findCharacter(id BodyID) (*body, int32, error) {
	b, slot, err := w.find(id)
	if err == nil && b.model.def.Character == nil {
		err = invalid("body %v is not a character", id)
	}
	return b, slot, err
}

// SetCharacterControls sets a character's controls, which hold until the next
// call. It wakes if they change, or ask it to move.
func (w *World) SetCharacterControls(id BodyID, controls CharacterControls) error {
	b, slot, err := w.findCharacter(id)
	if err = first(err, controls.Validate()); err != nil {
		return err
	}
	packed := level(qmath.Measures(controls.Velocity)).Limit(speedLimit).Add(qmath.Vec{Y: qmath.Measure(controls.Turn)}).Pack()
	if packed != b.controls || packed != (qmath.Vec32{}) || controls.Crouch != b.wantsCrouch {
		w.wake(slot)
	}
	b.controls, b.wantsCrouch = packed, controls.Crouch
	w.changePosture(slot)
	return nil
}

// CharacterControls returns a character's controls, or false if the body is not a character.
func (w *World) CharacterControls(id BodyID) (CharacterControls, bool) {
	b, _, err := w.findCharacter(id)
	if err != nil {
		return CharacterControls{}, false
	}
	return b.characterControls(), true
}

// Jump sends a dynamic character up from its ground at a speed in m/s, and
// reports whether it had ground to jump from. To jump in the air, apply an impulse.
func (w *World) Jump(id BodyID, speed fixed.Num) (jumped bool, err error) {
	b, slot, err := w.findCharacter(id)
	if err = first(err, within("jumping speed", speed, 0, MaxSpeed)); err != nil || b.kind != Dynamic || speed == 0 {
		return false, err
	}
	f := w.groundOf(slot)
	if f.body < 0 {
		return false, nil
	}
	ground := &w.bodies[f.body]
	relative := b.velocity.Vec().Sub(ground.pointVelocity(f.spot))
	// A run uphill adds to the jump, or the slope would catch up with it.
	change := qmath.MeasureNum(max(f.rise(relative), 0)-relative.Y) + speed
	if err := w.ApplyImpulse(id, fixed.Vec3{Y: change.Mul(b.model.def.Mass)}); err != nil {
		return false, err
	}
	// What is lighter than the character is kicked no faster than it jumps. Ground that refuses even that stays as it is.
	_ = w.ApplyImpulseAt(w.idOf(f.body), fixed.Vec3{Y: -change.Mul(min(b.model.def.Mass, ground.model.def.Mass))}, f.spot)
	return true, nil
}

// CharacterState is how a character stands.
type CharacterState struct {
	// Ground is what it stands on. It is zero in the air, and on a slope that is too steep.
	Ground      BodyID
	GroundShape int
	// Point, Normal and GroundVelocity describe the ground where the character touches it.
	Point, Normal, GroundVelocity fixed.Vec3
	// Crouched is also true while a ceiling keeps it from standing up. A copy in
	// another world should be told to crouch whenever this is true.
	Crouched bool
	// Down means that it was knocked over. It gets up once it lies still and is told to walk.
	Down bool
}

// Grounded reports whether the character stands on something.
func (s CharacterState) Grounded() bool { return s.Ground != BodyID{} }

// Character returns how a character stands, or false if the body is not one.
// Like a query, it sees a change at once, and works on a kinematic character too.
func (w *World) Character(id BodyID) (CharacterState, bool) {
	b, slot, err := w.findCharacter(id)
	if err != nil {
		return CharacterState{}, false
	}
	s := CharacterState{Crouched: b.model.posture.crouched, Down: b.isDown()}
	if f := w.groundOf(slot); f.body >= 0 {
		s.Ground, s.GroundShape, s.Point, s.Normal = w.idOf(f.body), f.part, f.spot, f.normal.RatioVec3()
		s.GroundVelocity = w.bodies[f.body].velocityAt(f.spot)
	}
	return s, true
}
