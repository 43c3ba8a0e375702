package server

import "time"

// A game's room holds the place of a peer whose connection ends without a
// goodbye, because that peer is likely to be playing still, or reloading.

// player is whom one token admits: a name in a game.
type player struct{ game, name string }

// taken counts the places that a newcomer of this name cannot have.
func (r *room) taken(name string, now time.Time) int {
	count := len(r.seats) + len(r.held) + r.expected(now)
	if r.held[name] != nil {
		count--
	}
	return count
}

// expected counts the members that have yet to return to a room that was made again.
func (r *room) expected(now time.Time) int {
	if now.Before(r.awaitedUntil) {
		return r.awaited
	}
	return 0
}

// leadsTo reports whether a newcomer of this name can find the room. With no
// member connected, a stranger would meet nobody there and start a second world.
func (r *room) leadsTo(name string) bool { return len(r.seats) > 0 || r.held[name] != nil }

// hold keeps a name's place for holdTime.
func (h *hub) hold(r *room, name string) {
	var timer *time.Timer
	timer = time.AfterFunc(holdTime, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if r.held[name] == timer {
			h.vacate(r, name)
		}
	})
	r.held[name] = timer
}

// vacate frees the place of a name that has no seat, and forgets the room if
// that was its last.
func (h *hub) vacate(r *room, name string) {
	if timer := r.held[name]; timer != nil {
		timer.Stop()
		delete(r.held, name)
	}
	delete(h.places, player{r.game, name})
	if len(r.seats)+len(r.held) > 0 {
		return
	}
	delete(h.rooms, r.id)
	delete(h.games[r.game], r)
	if len(h.games[r.game]) == 0 {
		delete(h.games, r.game)
	}
}

// placeOf returns the room in which a name's seat or held place would clash with
// one in r. With tokens that is any room of the game, and otherwise only r.
func (h *hub) placeOf(name string, r *room) *room {
	if other := h.places[player{r.game, name}]; other != nil {
		return other
	}
	return r
}
