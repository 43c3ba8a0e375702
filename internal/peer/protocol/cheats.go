package protocol

import (
	"time"

	"github.com/baton/baton/geom"
)

// Evidence is what a peer was seen to do.
type Evidence struct {
	Rule            string
	Measured, Limit float64
	// From and To are nil unless the rule is about motion.
	From, To *Sighting
}

// Sighting is one snapshot from an object's owner.
type Sighting struct {
	Time float64   `json:"time"`
	Pos  geom.Vec3 `json:"pos"`
	Vel  geom.Vec3 `json:"vel"`
}

// Sighted returns the Sighting of a motion at a time on the room clock.
func Sighted(at time.Duration, motion geom.Motion) *Sighting {
	return &Sighting{at.Seconds(), motion.Pos, motion.Vel}
}

// Violation says that this peer saw another break a rule.
func Violation(peer, object string, evidence Evidence) Event {
	return event("violation", evidence.fields(peer, object)...)
}

// Convicted says that most hosts saw it, and the object is taken away.
func Convicted(peer, object string, evidence Evidence, voters []string) Event {
	return event("convicted", append(evidence.fields(peer, object), field{"voters", voters})...)
}

// Removed says that most hosts have voted a peer out.
func Removed(peer string, voters []string) Event {
	return event("removed", field{"peer", peer}, field{"voters", voters})
}

func (e Evidence) fields(peer, object string) []field {
	fields := []field{{"peer", peer}, {"object", object}, {"rule", e.Rule}, {"measured", e.Measured}, {"limit", e.Limit}}
	if e.From != nil && e.To != nil {
		fields = append(fields, field{"from", *e.From}, field{"to", *e.To})
	}
	return fields
}
