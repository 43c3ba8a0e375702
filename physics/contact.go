package physics

import (
	"fmt"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// Contact is a pair of shapes that are within 5 mm of each other or pushed each
// other in the last step, or a car's first shape and what a wheel stands on.
type Contact struct {
	A, B           BodyID
	ShapeA, ShapeB int        // indices into BodyDef.Shapes
	Point          fixed.Vec3 // the middle of the patch, in the world
	Normal         fixed.Vec3 // from A to B
	Impulse        fixed.Num  // N·s along the normal in the last step, not counting wheels
}

func (c Contact) swapped() Contact {
	return Contact{c.B, c.A, c.ShapeB, c.ShapeA, c.Point, c.Normal.Neg(), c.Impulse}
}

func (s *state) contactOf(slot int32) Contact {
	p, m := &s.pairs[slot], &s.manifolds[slot]
	c := Contact{A: s.idOf(p.a), B: s.idOf(p.b), ShapeA: int(p.partA), ShapeB: int(p.partB)}
	if !p.binds() {
		return c
	}
	c.Point, c.Normal = s.bodies[p.b].centre().Add(m.Centre.Vec().MeasureVec3()), m.Normal.Vec().RatioVec3()
	var yield fixed.Num
	for _, b := range [2]*body{&s.bodies[p.a], &s.bodies[p.b]} {
		if b.kind == Dynamic {
			yield += b.model.inverseMass
		}
	}
	if p.points > 0 && yield > 0 {
		c.Impulse = qmath.MeasureNum(int64(m.Load) * solver.LoadScale).Div(yield)
	}
	return c
}

func (p *pair) isContact() bool { return p.flags&(touching|sensing) == touching }

// AppendContacts appends the contacts of the bodies that [World.AppendActive]
// gives. Two bodies have one for each pair of shapes, or triangle, that touches.
func (w *World) AppendContacts(dst []Contact) []Contact {
	isActive := func(slot int32) bool { return w.awake.Has(slot) || w.justSlept.Has(slot) }
	for slot := range w.active.All {
		if p := &w.pairs[slot]; p.isContact() && (isActive(p.a) || isActive(p.b)) {
			dst = append(dst, w.contactOf(slot))
		}
	}
	return dst
}

// AppendContactsOf appends one body's contacts as of the last step, awake or not, with that body as A.
func (w *World) AppendContactsOf(dst []Contact, id BodyID) []Contact {
	if !w.Has(id) {
		return dst
	}
	for _, slot := range w.sortedEdges(&w.pairGraph, int32(id.slot)) {
		if !w.pairs[slot].isContact() {
			continue
		}
		c := w.contactOf(slot)
		if c.A != id {
			c = c.swapped()
		}
		dst = append(dst, c)
	}
	return dst
}

// EventKind says what happened.
type EventKind uint8

const (
	// ContactBegan means that two bodies that had no contact now have one.
	ContactBegan EventKind = iota + 1
	// ContactEnded means that their last contact ended. One may have been removed.
	ContactEnded
	// SensorEntered means that body B overlapped the sensor ShapeA of body A as the
	// step began, or was fast enough to cross it and met it during the step.
	SensorEntered
	// SensorExited means that it no longer did. One may have been removed.
	SensorExited
	// LeftWorld means that body A reached [MaxPosition], and was stopped there.
	LeftWorld
	// JointBroke means that Joint, between A and B, broke at Point and was removed.
	JointBroke
)

// String returns the constant's name.
func (k EventKind) String() string {
	if k < ContactBegan || k > JointBroke {
		return fmt.Sprintf("EventKind(%d)", uint8(k))
	}
	return [...]string{"ContactBegan", "ContactEnded", "SensorEntered", "SensorExited", "LeftWorld", "JointBroke"}[k-ContactBegan]
}

// Event is something that happened in a step. Only ContactBegan has a Normal and Impulse.
type Event struct {
	Kind EventKind
	Contact
	Joint JointID // of JointBroke
}

// Events returns the events of the last step, in an order that is the same on
// every machine. They are valid until the next Step or Restore.
func (w *World) Events() []Event { return w.events }

// setTouching records that a pair touches or not, and appends an event if no other pair stands for the same.
func (w *World) setTouching(events []Event, slot int32, touches bool) []Event {
	p := &w.pairs[slot]
	p.flags &^= touching
	w.found = w.found[:0]
	if !w.bodies[p.a].model.isSimple() || !w.bodies[p.b].model.isSimple() {
		w.found = w.pairGraph.AppendBetween(w.found, p.a, p.b)
	}
	news := true
	for _, other := range w.found {
		news = news && (w.pairs[other].flags&touching == 0 || w.subjectOf(&w.pairs[other]) != w.subjectOf(p))
	}
	event := Event{Kind: ContactEnded, Contact: Contact{A: w.idOf(p.a), B: w.idOf(p.b), ShapeA: int(p.partA), ShapeB: int(p.partB)}}
	if touches {
		p.flags |= touching
		event = Event{Kind: ContactBegan, Contact: w.contactOf(slot)}
	}
	if subject := w.subjectOf(p); subject != 0 {
		if event.Kind += SensorEntered - ContactBegan; subject < 0 {
			event.Contact = event.swapped()
		}
	}
	if news {
		events = append(events, event)
	}
	return events
}

// subjectOf tells apart the things that two bodies have events about: 0 for
// solid contact, above 0 for a sensor of a, and below for one of b.
func (s *state) subjectOf(p *pair) int {
	switch partA, partB := s.partsOf(&p.pairKey); {
	case partA.sensor:
		return 1 + int(p.partA)
	case partB.sensor:
		return -1 - int(p.partB)
	}
	return 0
}

// report makes the step's contact events. Beginnings come first, so that a body
// that passes from one triangle to the next does not seem to leave the mesh.
func (w *World) report() {
	changed := w.gather(func(h *hand) []int32 { return h.changed })
	ended := changed[:0]
	for _, slot := range changed {
		if w.pairs[slot].flags&touching == 0 {
			w.events = w.setTouching(w.events, slot, true)
		} else {
			ended = append(ended, slot)
		}
	}
	for _, slot := range ended {
		w.events = w.setTouching(w.events, slot, false)
	}
	for i := range w.hands[:w.parts] {
		for _, slot := range w.hands[i].idle {
			w.active.Remove(slot)
		}
	}
}
