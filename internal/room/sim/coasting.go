package sim

import (
	"iter"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// Coasting is a GameEngine in which nothing falls or collides. The zero value is empty.
type Coasting[ID ~int, S state] struct {
	states []world.State
	awake  world.SlotSet // and those that were set since the last step
	moved  []ID
}

// Add makes a body.
func (c *Coasting[ID, S]) Add(id ID, body scene.Body) error {
	c.states = world.Grown(c.states, int(id))
	c.SetState(id, S(world.State{Motion: body.Motion()}))
	return nil
}

// Remove destroys a body.
func (c *Coasting[ID, S]) Remove(id ID) {
	c.states[id] = world.State{Asleep: true}
	c.awake.Remove(int(id))
}

// SetState overwrites a body's state.
func (c *Coasting[ID, S]) SetState(id ID, state S) {
	c.states[id] = world.State(state)
	c.awake.Add(int(id))
}

// State returns a body's state.
func (c *Coasting[ID, S]) State(id ID) S { return S(c.states[id]) }

// AppendMoved appends the bodies of the last step.
func (c *Coasting[ID, S]) AppendMoved(ids []ID) []ID { return append(ids, c.moved...) }

// Step moves each body on by its velocity and spin.
func (c *Coasting[ID, S]) Step(dt time.Duration) {
	c.moved = c.moved[:0]
	seconds := dt.Seconds()
	for slot := range c.awake.All {
		state := &c.states[slot]
		c.moved = append(c.moved, ID(slot))
		state.Asleep = state.Vel == geom.Vec3{} && state.Spin == geom.Vec3{}
		if state.Asleep {
			c.awake.Remove(slot)
		} else {
			state.Motion = state.Advance(seconds)
		}
	}
}

// Contacts yields nothing.
func (c *Coasting[ID, S]) Contacts() iter.Seq2[ID, ID] { return func(func(ID, ID) bool) {} }
