package sim

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/physics"
)

// maxEncounters is how many are kept from one frame. Further ones are dropped.
const maxEncounters = 1 << 14

// Encounter is two objects beginning or ceasing to touch, or one entering or leaving a sensor, which is then A.
type Encounter struct {
	A, B          *world.Object
	Began, Sensor bool
	Touch
	// Mine says that this is the peer to act on it.
	Mine bool
}

// Encounters returns those since the last BeginFrame.
func (s *Sim) Encounters() []Encounter {
	if s.touching == nil {
		s.touching = map[world.Contact]uint64{} // a game's engine is watched from now on
	}
	return s.encounters
}

// BeginFrame forgets the encounters.
func (s *Sim) BeginFrame() {
	clear(s.encounters)
	s.encounters = s.encounters[:0]
}

// NoteEncounters collects those of the last step, once ownership has followed its contacts.
func (s *Sim) NoteEncounters() {
	if s.builtin == nil {
		s.comparePairs()
		return
	}
	for _, e := range s.builtin.world.Events() {
		sensor := e.Kind == physics.SensorEntered || e.Kind == physics.SensorExited
		began := e.Kind == physics.SensorEntered || e.Kind == physics.ContactBegan
		if !sensor && !began && e.Kind != physics.ContactEnded {
			continue
		}
		// A carried body has no contacts with static ones, so these are no news.
		a, b := s.ObjectOf(e.A), s.ObjectOf(e.B)
		if !sensor && (s.builtin.switched(a) && b != nil && b.Static || s.builtin.switched(b) && a != nil && a.Static) {
			continue
		}
		s.encounter(Encounter{A: a, B: b, Began: began, Sensor: sensor, Touch: Touch{e.Point.Floats(), e.Normal.Floats(), e.Impulse.Float()}})
	}
}

// comparePairs finds encounters for an engine that only lists its contacts.
func (s *Sim) comparePairs() {
	if s.touching == nil {
		return
	}
	now := s.clock.Tick()
	for _, slots := range s.pairs {
		a, b := s.world.At(slots[0]), s.world.At(slots[1])
		if a == nil || b == nil {
			continue
		}
		pair := world.Contact{a, b}
		if a.Slot > b.Slot {
			pair = world.Contact{b, a}
		}
		if _, old := s.touching[pair]; !old {
			if b.Body.Sensor {
				a, b = b, a
			}
			s.encounter(Encounter{A: a, B: b, Began: true, Sensor: a.Body.Sensor, Touch: s.engine.Between(a, b)})
		}
		s.touching[pair] = now
	}

	var ended []world.Contact
	for pair, at := range s.touching {
		// An engine need not list the contacts of what sleeps.
		if at != now && (pair[0].Gone || pair[1].Gone || !pair[0].State.Asleep || !pair[1].State.Asleep) {
			ended = append(ended, pair)
			delete(s.touching, pair)
		}
	}
	slices.SortFunc(ended, func(x, y world.Contact) int {
		return cmp.Or(cmp.Compare(x[0].ID, y[0].ID), cmp.Compare(x[1].ID, y[1].ID))
	})
	for _, pair := range ended {
		if pair[1].Body.Sensor {
			pair[0], pair[1] = pair[1], pair[0]
		}
		s.encounter(Encounter{A: pair[0], B: pair[1], Sensor: pair[0].Body.Sensor})
	}
}

func (s *Sim) encounter(e Encounter) {
	if e.A == nil || e.B == nil || e.A.Gone || e.B.Gone || len(s.encounters) == maxEncounters {
		return
	}
	// Every peer must name the same one of the two: the visitor of a sensor, or else the one with the higher rank.
	decides := e.B
	if !e.Sensor && cmp.Or(cmp.Compare(e.A.Claim.Rank, e.B.Claim.Rank), cmp.Compare(e.A.ID, e.B.ID)) > 0 {
		decides = e.A
	}
	e.Mine = decides.Mine
	s.encounters = append(s.encounters, e)
}
