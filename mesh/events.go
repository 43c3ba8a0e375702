package mesh

import (
	"slices"
	"time"

	"github.com/baton/baton/transport"
)

// eventQueue holds events until Poll. It stays bounded however long the game
// pauses, and one peer's flood never pushes out another's datagrams.
type eventQueue struct {
	// events[next:] are unread.
	events []queuedEvent
	next   int
	// datagrams counts the unread ones of each peer, and changes the other events.
	datagrams map[transport.Peer]int
	changes   int
	// pauseOnce makes the next pop find nothing.
	pauseOnce bool
}

type queuedEvent struct {
	transport.Event
	arrived time.Time
}

func (q *eventQueue) len() int { return len(q.events) - q.next }

func (q *eventQueue) pop(now time.Time) (transport.Event, bool) {
	if q.pauseOnce || q.len() == 0 {
		q.pauseOnce = false
		return transport.Event{}, false
	}
	e := q.events[q.next]
	q.events[q.next] = queuedEvent{}
	if q.next++; q.next > q.len() {
		q.events, q.next = slices.Delete(q.events, 0, q.next), 0
	}
	q.uncount(e)
	if e.Kind == transport.Received {
		e.Waited = now.Sub(e.arrived)
	}
	return e.Event, true
}

func (q *eventQueue) pushDatagram(from transport.Peer, data []byte, now time.Time) {
	if q.datagrams[from] >= maxUnread {
		q.remove(0, func(e queuedEvent) bool {
			return e.Kind == transport.Received && e.Peer == from && q.datagrams[from] > maxUnread/2
		})
	}
	if q.datagrams == nil {
		q.datagrams = map[transport.Peer]int{}
	}
	q.datagrams[from]++
	q.events = append(q.events, queuedEvent{transport.Event{Kind: transport.Received, Peer: from, Data: data}, now})
}

func (q *eventQueue) pushJoined(p transport.Peer) { q.pushChange(transport.Joined, p) }

func (q *eventQueue) pushLeft(p transport.Peer) {
	if q.changes >= maxUnreadChanges {
		for i, e := range slices.Backward(q.events[q.next:]) {
			if e.Kind == transport.Joined && e.Peer == p {
				q.remove(i, func(e queuedEvent) bool { return e.Peer == p })
				return
			}
		}
	}
	q.pushChange(transport.Left, p)
}

func (q *eventQueue) pushChange(kind transport.EventKind, p transport.Peer) {
	q.changes++
	q.events = append(q.events, queuedEvent{Event: transport.Event{Kind: kind, Peer: p}})
}

// remove drops the matching events, from the unread one at index from onwards.
func (q *eventQueue) remove(from int, matches func(queuedEvent) bool) {
	start := q.next + from
	kept := slices.DeleteFunc(q.events[start:], func(e queuedEvent) bool {
		if !matches(e) {
			return false
		}
		q.uncount(e)
		return true
	})
	q.events = q.events[:start+len(kept)]
}

func (q *eventQueue) uncount(e queuedEvent) {
	if e.Kind != transport.Received {
		q.changes--
	} else if q.datagrams[e.Peer]--; q.datagrams[e.Peer] == 0 {
		delete(q.datagrams, e.Peer)
	}
}
