package baton

import (
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/scene"
)

// EventKind says what an Event reports.
type EventKind uint8

// The kinds of event, each with the fields that it sets.
const (
	// Ready comes first, once, when the session has the room's clock and world.
	// The objects that are there by then get no events of their own.
	Ready = EventKind(event.Ready)
	// Joined reports that Peer is in the room, or is back.
	Joined = EventKind(event.Joined)
	// Left reports that Peer has quit or cannot be reached.
	Left = EventKind(event.Left)
	// Spawned reports a new Object.
	Spawned = EventKind(event.Spawned)
	// Despawned reports that Object is gone.
	Despawned = EventKind(event.Despawned)
	// OwnerChanged reports that Peer now owns Object, and whether it is Held.
	OwnerChanged = EventKind(event.OwnerChanged)
	// Revoked reports that this peer has lost its hold on Object, or its seat, to Peer, or
	// that Peer refused to part with it. Err says which.
	Revoked = EventKind(event.Revoked)
	// Message brings Data from Peer.
	Message = EventKind(event.Message)
	// Problem reports in Err a fault that no operation could return, with its
	// Peer or Object if it has one. The session goes on.
	Problem = EventKind(event.Problem)
	// Violation reports that this peer saw Peer break a rule with Object, by this
	// Evidence. It is one peer's view, and nobody has been punished for it.
	Violation = EventKind(event.Violation)
	// Convicted reports that most hosts saw it too, by such Evidence. Object is
	// taken from Peer, who may not have it again, nor host. Peer may be this one.
	Convicted = EventKind(event.Convicted)
	// Removed reports that most hosts have called [Session.Remove] on Peer, who is
	// about to be cut off. If it is this one, the session leaves.
	Removed = EventKind(event.Removed)
	// ValueChanged reports that Key now has the JSON in Data, or nil if it is deleted.
	// It is the room's value, or Player's. Peer changed it, or passed an addition on.
	ValueChanged = EventKind(event.ValueChanged)
	// Taken reports that Peer has won Object, whose last Data this was. Despawned follows.
	Taken = EventKind(event.Taken)
	// Refused reports in Err why this peer's [Session.Take] of Object has ended without a winner.
	Refused = EventKind(event.Refused)
	// Asked brings Data from Peer, who waits for [Session.Answer] with this Question.
	Asked = EventKind(event.Asked)
	// Answered brings Peer's answer to a Question in Data. Or Err wraps [ErrTimeout],
	// or [ErrUnknown] if Peer has left.
	Answered = EventKind(event.Answered)
	// Saved brings the Scene that [Session.Save] gathered. If Err is set too, some
	// owners did not answer, and their objects are as this peer last saw them.
	Saved = EventKind(event.Saved)
	// Attached reports that Object has a parent, and Detached that it has none.
	Attached = EventKind(event.Attached)
	Detached = EventKind(event.Detached)
	// JointRemoved reports that Object's joint with the ID Key broke or was removed.
	JointRemoved = EventKind(event.JointRemoved)
)

func (k EventKind) String() string {
	names := [...]string{
		"", "ready", "joined", "left", "spawned", "despawned", "owner changed", "revoked", "message", "problem",
		"violation", "convicted", "removed", "value changed", "taken", "refused", "asked", "answered", "saved",
		"attached", "detached", "joint removed",
	}
	if k == 0 || int(k) >= len(names) {
		return "invalid"
	}
	return names[k]
}

// Event is something that happened in the room.
type Event struct {
	Kind     EventKind
	Peer     string
	Object   string
	Held     bool
	Data     []byte // the game's to keep
	Err      error
	Evidence *Evidence
	Key      string
	Player   string
	Question uint64
	Scene    *scene.Scene // the game's to keep, but its bodies share their shapes with the room's
}

// collectEvents returns what the parts have reported since the last call.
func (s *Session) collectEvents() []Event {
	clear(s.delivered)
	s.delivered = s.delivered[:0]
	for _, e := range s.events.Take() {
		out := Event{
			Kind: EventKind(e.Kind), Peer: e.Peer, Object: e.Object, Held: e.Held, Data: e.Data, Err: e.Err,
			Key: e.Key, Player: e.Player, Question: e.Question, Scene: e.Scene,
		}
		if e.Evidence != nil {
			out.Evidence = new(s.evidence(e.Evidence))
		}
		s.delivered = append(s.delivered, out)
	}
	return s.delivered
}
