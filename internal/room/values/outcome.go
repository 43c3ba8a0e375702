package values

import (
	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
)

// Outcome says how an object left the room. It is a register with no name, which
// outlasts its object by outcomeLife, so that every peer hears of it.
type Outcome struct {
	Object authority.ObjectID
	Value  string
	Author authority.PeerID
	// Replaces is the author of an outcome that was reported before, if any.
	Replaces authority.PeerID
}

func isOutcome(key packet.Key) bool { return key.Object != 0 && key.Name == "" }

// expired reports whether a register is not worth keeping, or has a date that no honest peer would give.
func (s *Store) expired(r *packet.Register) bool {
	age := s.clock.Room() - r.Time
	if isOutcome(r.Key) {
		return age.Abs() > outcomeLife
	}
	return age < -maxLead || s.world.Despawned(r.Object)
}

// SetOutcome tells the room how an object ended. The value must not be empty.
func (s *Store) SetOutcome(id authority.ObjectID, value string) error {
	write := packet.Write{Time: s.clock.Room(), Author: s.roster.Self, Value: value}
	return s.publish(packet.Register{Key: packet.Key{Object: id}, Write: write}, whole)
}

// Outcomes returns those that have come since the last call, this peer's own too.
func (s *Store) Outcomes() []Outcome {
	outcomes := s.outcomes
	s.outcomes = nil
	return outcomes
}

// RepeatOutcome sends a peer an object's outcome, and reports whether it has one.
func (s *Store) RepeatOutcome(p *presence.Peer, id authority.ObjectID) bool {
	e := s.entries[packet.Key{Object: id}]
	if e != nil {
		s.links.Of(p).queue(e, whole)
	}
	return e != nil
}
