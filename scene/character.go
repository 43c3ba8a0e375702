package scene

import "github.com/baton/baton/physics"

// Character tunes a body that walks. What is nil takes the value of physics.DefaultCharacter.
type Character struct {
	// StepHeight is the highest step that it climbs.
	StepHeight *float64 `json:"step_height" range:"step"`
	// MaxSlope is the angle of the steepest slope that it walks on.
	MaxSlope *float64 `json:"max_slope" range:"slope"`
	// Acceleration is in m/s² on the ground.
	Acceleration *float64 `json:"acceleration" range:"tuning"`
	// AirAcceleration is in m/s² in the air.
	AirAcceleration *float64 `json:"air_acceleration" range:"tuning"`
	// Strength is the most force with which it walks against another body, in N.
	Strength *float64 `json:"strength" range:"force"`
	// CrouchHeight is the share of its height that it has when it crouches.
	CrouchHeight *float64 `json:"crouch_height" range:"share"`
	// ToppleSpeed is the change of velocity at which a blow knocks it over. With 0 it stays upright.
	ToppleSpeed *float64 `json:"topple_speed" range:"pace"`
}

// Person returns a character 1.8 m tall, of 80 kg, that stands at y = 0.
func Person(name string) Body {
	body := Capsule(name, 0.3, 1.2, 80).At(0, 0.9, 0)
	body.Character = &Character{}
	return body
}

func (c *Character) def() *physics.CharacterDef {
	def := physics.DefaultCharacter()
	override(&def.StepHeight, c.StepHeight)
	override(&def.MaxSlope, c.MaxSlope)
	override(&def.Acceleration, c.Acceleration)
	override(&def.AirAcceleration, c.AirAcceleration)
	override(&def.Strength, c.Strength)
	override(&def.CrouchHeight, c.CrouchHeight)
	override(&def.ToppleSpeed, c.ToppleSpeed)
	return &def
}
