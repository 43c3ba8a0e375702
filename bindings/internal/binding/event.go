package binding

import (
	"maps"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/signaling"
)

// Kind says what an [Event] reports. Programs rely on the numbers and the words,
// so new ones go at the end.
type Kind int32

// The kinds. Up to EventJointRemoved they are the session's, and set the same fields.
const (
	EventReady Kind = iota + 1 // also Room
	EventJoined
	EventLeft
	EventSpawned
	EventDespawned
	EventOwner
	EventRevoked
	EventMessage
	EventError
	EventViolation
	EventConvicted
	EventRemoved
	EventValue
	EventTaken
	EventRefused
	EventAsked
	EventAnswered
	EventSaved    // also Data, the scene's file
	EventAttached // also Parent
	EventDetached
	EventJointRemoved
	EventContact  // Contact, if [Room.WatchContacts] asked
	EventProgress // Bytes and Total, before EventReady
	EventRoom     // Room
	EventClosed   // the last, with Err unless the game left
)

var kinds = [...]struct {
	word string
	from baton.EventKind
}{
	EventReady:        {"ready", baton.Ready},
	EventJoined:       {"joined", baton.Joined},
	EventLeft:         {"left", baton.Left},
	EventSpawned:      {"spawned", baton.Spawned},
	EventDespawned:    {"despawned", baton.Despawned},
	EventOwner:        {"owner", baton.OwnerChanged},
	EventRevoked:      {"revoked", baton.Revoked},
	EventMessage:      {"message", baton.Message},
	EventError:        {"error", baton.Problem},
	EventViolation:    {"violation", baton.Violation},
	EventConvicted:    {"convicted", baton.Convicted},
	EventRemoved:      {"removed", baton.Removed},
	EventValue:        {"value", baton.ValueChanged},
	EventTaken:        {"taken", baton.Taken},
	EventRefused:      {"refused", baton.Refused},
	EventAsked:        {"asked", baton.Asked},
	EventAnswered:     {"answered", baton.Answered},
	EventSaved:        {"saved", baton.Saved},
	EventAttached:     {"attached", baton.Attached},
	EventDetached:     {"detached", baton.Detached},
	EventJointRemoved: {"joint_removed", baton.JointRemoved},
	EventContact:      {word: "contact"},
	EventProgress:     {word: "progress"},
	EventRoom:         {word: "room"},
	EventClosed:       {word: "closed"},
}

// String returns the line protocol's word, or nothing for a number that is no kind.
func (k Kind) String() string {
	if k < 0 || int(k) >= len(kinds) {
		return ""
	}
	return kinds[k].word
}

// Event is a session's event, or one of the few that the bindings add.
type Event struct {
	baton.Event
	Kind Kind
	// ID is that of Object, or [NoID] if it was gone before it had one.
	ID           ID
	Parent       string
	Contact      baton.Contact
	Bytes, Total int
	Room         signaling.Room
}

// lobbyPeriod spaces the looks at whether the room's listing has changed.
const lobbyPeriod = 50 * time.Millisecond

func (r *Room) emit(e Event) {
	e.ID = NoID
	r.events = append(r.events, e)
}

// translate passes on one of the session's events, and keeps the IDs in step with it.
func (r *Room) translate(from baton.Event) {
	e := Event{Event: from, ID: NoID}
	for kind := EventReady; kind <= EventJointRemoved; kind++ {
		if kinds[kind].from == from.Kind {
			e.Kind = kind
		}
	}
	object := r.session.Object(from.Object)
	switch e.Kind {
	case EventReady:
		e.Room = r.Info()
		r.lobby = e.Room
		for o := range r.session.Objects() {
			r.ID(o)
		}
	case EventTaken:
		e.ID = r.objects.gone(from.Object, object)
	case EventDespawned:
		if e.ID = r.objects.gone(from.Object, object); e.ID != NoID {
			r.objects.retire(from.Object)
		}
	case EventAttached:
		if object != nil && object.Parent() != nil {
			e.Parent = object.Parent().Name()
		}
	case EventSaved:
		var err error
		if e.Data, err = from.Scene.MarshalJSON(); err != nil {
			e.Err = err
		}
	}
	if e.ID == NoID && e.Kind != EventDespawned {
		e.ID = r.ID(object)
		if object == nil {
			e.ID = r.objects.gone(from.Object, nil) // its despawn is yet to be reported
		}
	}
	r.events = append(r.events, e)
}

// notice adds the events that a session does not make.
func (r *Room) notice(now time.Time) {
	if r.watchContacts {
		for contact := range r.session.Contacts() {
			r.emit(Event{Kind: EventContact, Contact: contact})
		}
	}
	if got, total := r.session.Download(); total > 0 && got != r.downloaded {
		r.downloaded = got
		r.emit(Event{Kind: EventProgress, Bytes: got, Total: total})
	}
	if r.mesh == nil || !r.session.Ready() || now.Sub(r.lobbySeen) < lobbyPeriod {
		return
	}
	room, last := r.mesh.Room(), r.lobby
	r.lobby, r.lobbySeen = room, now
	if room.Closed != last.Closed || room.Listed != last.Listed || !maps.Equal(room.Properties, last.Properties) {
		r.emit(Event{Kind: EventRoom, Room: room})
	}
}
