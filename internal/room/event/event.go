// Package event collects what a session's parts have to tell the game, in the
// order in which it happened. Package baton exports and explains the events.
package event

import (
	"slices"

	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/scene"
)

// maxWaiting events make operations fail, so that only a game that never calls
// Update can lose any.
const maxWaiting = 1 << 18

// Kind says what an Event reports.
type Kind uint8

// The kinds of event. Games may have stored their numbers.
const (
	Ready Kind = iota + 1
	Joined
	Left
	Spawned
	Despawned
	OwnerChanged
	Revoked
	Message
	Problem
	Violation
	Convicted
	Removed
	ValueChanged
	Taken
	Refused
	Asked
	Answered
	Saved
	Attached
	Detached
	JointRemoved
)

// Event is something that happened in the room.
type Event struct {
	Kind     Kind
	Peer     string
	Object   string
	Held     bool
	Data     []byte
	Err      error
	Evidence *Evidence
	Key      string
	Player   string
	Question uint64
	Scene    *scene.Scene
}

// Evidence is what a peer was seen to do.
type Evidence struct {
	Rule            string
	Measured, Limit float64
	From, To        *packet.Stamped // nil unless the rule is about motion
	Voters          []string
}

// Queue holds events until the game collects them. The zero value is empty.
type Queue struct {
	events []Event
	open   bool
}

// Add queues an event. Before Open, it keeps only messages, questions and problems.
func (q *Queue) Add(e Event) {
	if (q.open || e.Kind == Message || e.Kind == Asked || e.Kind == Problem) && len(q.events) < 2*maxWaiting {
		q.events = append(q.events, e)
	}
}

// Open puts Ready before whatever has been kept.
func (q *Queue) Open() {
	q.open, q.events = true, slices.Insert(q.events, 0, Event{Kind: Ready})
}

// Full reports whether operations should wait for the game to collect the events.
func (q *Queue) Full() bool { return len(q.events) >= maxWaiting }

// Take empties the queue if it is open. The result is valid until the next Add.
func (q *Queue) Take() []Event {
	if !q.open {
		return nil
	}
	events := q.events
	q.events = events[:0]
	return events
}
