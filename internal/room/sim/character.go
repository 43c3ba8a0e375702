package sim

import (
	"fmt"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/world"
)

// Walk sets what a character is trying to do. Its effort is the velocity that it
// wants along x and z, and its rate of turn about y.
func (s *Sim) Walk(o *world.Object, effort geom.Vec3, crouch bool) {
	if effort == o.Effort && crouch == o.Crouch {
		return
	}
	o.Effort, o.Crouch = effort, crouch
	s.engine.Drive(o)
	if o.Mine {
		s.MarkChanged(o)
	}
}

// Jump sends an owned character up from its ground, if it has any.
func (s *Sim) Jump(o *world.Object, speed float64) error {
	if s.builtin == nil {
		return fmt.Errorf("%q is %w: only the built-in engine knows its ground, so use an impulse", o.Name(), check.ErrUnsuitable)
	}
	jumped, err := s.builtin.world.Jump(s.BodyOf(o), fixed.FromFloat(speed))
	if jumped {
		s.SetMotion(o, s.engine.State(o).Motion)
	}
	return err
}

// Ground returns what a character stands on, or nil.
func (s *Sim) Ground(o *world.Object) *world.Object {
	if s.builtin == nil || o.Body.Character == nil {
		return nil
	}
	state, _ := s.builtin.world.Character(s.BodyOf(o))
	return s.ObjectOf(state.Ground)
}
