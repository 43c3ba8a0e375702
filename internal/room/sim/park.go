package sim

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// In a large room, most of what moves is far from all that this peer could notice
// it touch. Such an object is parked: it leaves the built-in engine, and its logic
// state keeps its course until the next prediction.

// CarryFor is the longest time between predictions of a far peer's object. Its news is a beat
// old at best, so it may as well keep its course between them, at a fraction of the cost.
const CarryFor = 200 * time.Millisecond

// parkGap is the least distance in metres from a parked object to what it could touch.
const parkGap = 10

// Survey finds the places where nothing may be parked: round this peer's objects,
// sensors, and the avatars among the followed, which may ride. It does so every CarryFor.
// What is parked in such a place is due for a prediction, which brings it back.
func (s *Sim) Survey(self authority.PeerID, followed []*world.Object) {
	b := s.builtin
	if b == nil || b.exposed {
		return
	}
	if !s.clock.Before(b.surveyAt) {
		b.surveyAt, b.busier = s.clock.In(CarryFor), true
		b.busy.clear()
		for o := range s.world.OwnedBy(self) {
			b.markBusy(o)
		}
		for slot := range b.sensors.All {
			b.markBusy(s.world.At(slot))
		}
		for _, o := range followed {
			if o.Avatar() {
				b.markBusy(o)
			}
		}
	}
	if b.busier {
		b.busier = false
		for _, o := range followed {
			if o.Parked && !b.mayPark(o) {
				o.PredictAt = 0
			}
		}
	}
}

// markBusy adds the place of an object, until the next survey.
func (b *builtin) markBusy(o *world.Object) {
	if b.surveyAt != 0 { // a small room has none
		b.busy.add(o.State.Pos, reach(o, 2*CarryFor.Seconds())+parkGap)
		b.busier = true
	}
}

// Expose puts every object into the engine for good, since the game reads it.
func (s *Sim) Expose() {
	if s.builtin == nil || s.builtin.exposed {
		return
	}
	s.builtin.exposed = true
	for o := range s.world.All {
		s.builtin.unpark(o)
	}
}

func hasSensor(body *scene.Body) bool {
	return body.Sensor || slices.ContainsFunc(body.Shapes, func(part scene.Part) bool { return part.Sensor })
}

// MayPark reports whether an object is far from all that matters to the built-in engine.
func (s *Sim) MayPark(o *world.Object) bool { return s.builtin.mayPark(o) }

func (b *builtin) mayPark(o *world.Object) bool {
	return !b.exposed && !b.busy.has(o.State.Pos, reach(o, CarryFor.Seconds()))
}

func (b *builtin) park(o *world.Object) {
	if !o.Parked {
		o.Parked = true
		_ = b.world.RemoveBody(b.bodies[o.Slot].id)
	}
}

func (b *builtin) unpark(o *world.Object) {
	if o.Parked {
		_ = b.Add(o) // it was taken before
		b.carry(o, true)
		b.set(o)
		b.Drive(o)
	}
}
