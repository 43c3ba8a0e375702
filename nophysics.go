package baton

import (
	"iter"
	"time"
)

// NoPhysics returns an Engine for a game that moves its objects itself, with
// [Session.Move] or [Session.Set]. Nothing falls or collides, and objects keep
// the velocity and spin that they were given.
func NoPhysics() Engine { return &coasting{} }

type coasting struct{ states []BodyState }

func (c *coasting) Add(id BodyID, body Body) error {
	c.states = grown(c.states, id)
	c.states[id] = BodyState{Motion: body.Motion()}
	return nil
}

func (c *coasting) Remove(id BodyID)                    { c.states[id] = BodyState{Asleep: true} }
func (c *coasting) SetState(id BodyID, state BodyState) { c.states[id] = state }
func (c *coasting) State(id BodyID) BodyState           { return c.states[id] }

func (c *coasting) Step(dt time.Duration) {
	for i := range c.states {
		state := &c.states[i]
		if state.Asleep = state.Vel == (Vec3{}) && state.Spin == (Vec3{}); !state.Asleep {
			state.Motion = state.Advance(dt.Seconds())
		}
	}
}

func (c *coasting) Contacts() iter.Seq2[BodyID, BodyID] { return func(func(BodyID, BodyID) bool) {} }
