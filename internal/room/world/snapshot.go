package world

import (
	"math"
	"slices"

	"github.com/baton/baton/compress"
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
)

// Controls are a vehicle's inputs.
type Controls struct{ Throttle, Steer, Brake float64 }

// A snapshot's Input has a byte for each control, or for each axis of the effort.
// Then come four flags, and the effort's scale.
const (
	controlSteps = math.MaxInt8
	jostledBit   = 1 << 24
	guidedBit    = 1 << 25
	crouchBit    = 1 << 26
	carriedBit   = 1 << 27
	scaleShift   = 28
)

func (c Controls) pack() uint32 {
	step := func(v float64) uint32 { return uint32(uint8(int8(math.Round(v * controlSteps)))) }
	return step(c.Throttle) | step(c.Steer)<<8 | step(c.Brake)<<16
}

// effortScales are the efforts that a full byte stands for.
var effortScales = [16]float64{0.25, 0.5, 1, 2, 4, 6, 10, 16, 24, 32, 48, 64, 96, 160, 320, 640}

func packEffort(e geom.Vec3) uint32 {
	i, _ := slices.BinarySearch(effortScales[:len(effortScales)-1], max(math.Abs(e[0]), math.Abs(e[1]), math.Abs(e[2])))
	share := func(x float64) float64 { return min(max(x/effortScales[i], -1), 1) }
	return Controls{share(e[0]), share(e[1]), share(e[2])}.pack() | uint32(i)<<scaleShift
}

// EffortIn returns the effort that a snapshot carries, unless it is a vehicle's.
func EffortIn(state *compress.State) geom.Vec3 {
	step := effortScales[state.Input>>scaleShift] / controlSteps
	return geom.Vec3{float64(int8(state.Input)), float64(int8(state.Input >> 8)), float64(int8(state.Input >> 16))}.Scale(step)
}

// Fixed converts the controls for package physics.
func (c Controls) Fixed() physics.Controls {
	return physics.Controls{Throttle: fixed.FromFloat(c.Throttle), Steer: fixed.FromFloat(c.Steer), Brake: fixed.FromFloat(c.Brake)}
}

// ControlsIn returns the controls that a snapshot carries.
func ControlsIn(state *compress.State) Controls {
	value := func(step uint32) float64 { return max(float64(int8(step))/controlSteps, -1) }
	return Controls{Throttle: value(state.Input), Steer: value(state.Input >> 8), Brake: max(value(state.Input>>16), 0)}
}

// JostledIn reports whether a snapshot's object was [Object.Jostled].
func JostledIn(state *compress.State) bool { return state.Input&jostledBit != 0 }

// GuidedIn reports whether a snapshot's object was [Object.Guided].
func GuidedIn(state *compress.State) bool { return state.Input&guidedBit != 0 }

// CarriedIn reports whether a snapshot's object was attached.
func CarriedIn(state *compress.State) bool { return state.Input&carriedBit != 0 }

// CrouchIn reports whether a snapshot's character crouches.
func CrouchIn(state *compress.State) bool { return state.Input&crouchBit != 0 }

// Quantise returns an object's logic state as a snapshot has it.
func (w *World) Quantise(o *Object) (compress.State, compress.Clamped) {
	motion, clamped := w.Rules.Format.Quantise(o.State.Motion)
	state := compress.State{
		Motion: motion, Tag: o.Tag, Awake: !o.State.Asleep,
		Word: o.Word, Data: o.Data, Input: o.Controls.pack(), Teleports: o.Teleports,
	}
	if o.Effort != (geom.Vec3{}) {
		state.Input = packEffort(o.Effort)
	}
	if o.Jostled {
		state.Input |= jostledBit
	}
	if o.Crouch {
		state.Input |= crouchBit
	}
	if o.Parent != nil {
		state.Input |= carriedBit
	}
	if o.Guided {
		state.Input |= guidedBit
	}
	return state, clamped
}

// Restore returns the motion that a snapshot carries.
func (w *World) Restore(state *compress.State) geom.Motion {
	return w.Rules.Format.Restore(state.Motion)
}
