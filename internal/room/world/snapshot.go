package world

import (
	"math"

	"github.com/baton/baton/compress"
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
)

// Controls are a vehicle's inputs.
type Controls struct{ Throttle, Steer, Brake float64 }

// A snapshot's Input has a byte for each control, and then the flags.
const (
	controlSteps = math.MaxInt8
	jostledBit   = 1 << 24
	guidedBit    = 1 << 25
)

func (c Controls) pack() uint32 {
	step := func(v float64) uint32 { return uint32(uint8(int8(math.Round(v * controlSteps)))) }
	return step(c.Throttle) | step(c.Steer)<<8 | step(c.Brake)<<16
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

// Quantise returns an object's logic state as a snapshot has it.
func (w *World) Quantise(o *Object) (compress.State, compress.Clamped) {
	motion, clamped := w.Rules.Format.Quantise(o.State.Motion)
	state := compress.State{
		Motion: motion, Tag: o.Tag, Awake: !o.State.Asleep,
		Word: o.Word, Data: o.Data, Input: o.Controls.pack(), Teleports: o.Teleports,
	}
	if o.Jostled {
		state.Input |= jostledBit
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
