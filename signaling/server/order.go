package server

import (
	"cmp"
	"slices"
	"time"
)

// turn is one join's place in the order of a room's joins, or a game's, across a cluster.
//
// It is Ricart and Agrawala's mutual exclusion: a server asks all the others,
// and each consents as soon as it has no earlier join of its own under way in
// that room. It announces such a join before it consents, so whoever has every
// consent also knows every member. It then takes all of its own that wait, so a
// rush costs a trip over the bus for each server, and not for each join.
type turn struct {
	room     string
	stamp    uint64
	rank     uint64         // its place in the order: the stamp, unless shared moves it up
	shared   bool           // it was granted on another turn's consents
	awaited  map[*node]bool // the servers that have yet to consent
	granted  chan struct{}  // closed when there are none
	deferred []request      // later joins elsewhere, which wait for this one
}

// request is another server's turn.
type request struct {
	from  *node
	stamp uint64
}

// awaitTurn waits until a join to a room may go ahead. The caller must pass
// the result to endTurn.
func (h *hub) awaitTurn(room string) *turn {
	h.mu.Lock()
	t := &turn{room: room, stamp: h.stamp(), awaited: map[*node]bool{}, granted: make(chan struct{})}
	t.rank = t.stamp
	h.turns[room] = append(h.turns[room], t)
	for _, other := range h.nodes {
		t.awaited[other] = true
	}
	alone := len(t.awaited) == 0
	if !alone {
		h.publish(everyNode, note{Kind: noteAsk, Seat: ticket{Room: room, Stamp: t.stamp}})
	}
	h.mu.Unlock()

	if alone || t.wait() {
		return t
	}
	// A server that is alive may itself be waiting out a dead one, for an earlier
	// join. Going ahead of that could overfill a room.
	h.mu.Lock()
	for other := range t.awaited {
		if time.Since(other.heard) > turnTimeout-beatInterval/2 {
			t.stopAwaiting(other)
		}
	}
	h.mu.Unlock()
	t.wait()
	return t
}

// wait reports whether the turn was granted within turnTimeout.
func (t *turn) wait() bool {
	select {
	case <-t.granted:
		return true
	case <-time.After(turnTimeout):
		return false
	}
}

func (h *hub) endTurn(t *turn) {
	h.turns[t.room] = slices.DeleteFunc(h.turns[t.room], func(other *turn) bool { return other == t })
	if len(h.turns[t.room]) == 0 {
		delete(h.turns, t.room)
	}
	h.share(t)
	for _, waiting := range t.deferred {
		h.consider(t.room, waiting)
	}
}

// share lets this server's waiting joins go ahead on the consents that a turn
// got. They do not pass those on again, or the other servers could starve.
func (h *hub) share(t *turn) {
	select {
	case <-t.granted:
	default:
		return
	}
	if t.shared {
		return
	}
	for _, own := range h.turns[t.room] {
		if len(own.awaited) > 0 {
			own.rank, own.shared = min(own.rank, t.stamp), true
			clear(own.awaited)
			close(own.granted)
		}
	}
}

// consider consents to a request, now or when the joins ahead of it are done.
func (h *hub) consider(room string, r request) {
	for _, own := range h.turns[room] {
		if cmp.Or(cmp.Compare(own.rank, r.stamp), cmp.Compare(h.self.id, r.from.id)) < 0 {
			own.deferred = append(own.deferred, r)
			return
		}
	}
	h.publish(r.from.id, note{Kind: noteConsent, Seat: ticket{Room: room, Stamp: r.stamp}})
}

// stopAwaiting notes that a server has consented or gone.
func (t *turn) stopAwaiting(n *node) {
	if t.awaited[n] {
		delete(t.awaited, n)
		if len(t.awaited) == 0 {
			close(t.granted)
		}
	}
}
