package server

import (
	"cmp"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/internal/wire"
)

// queue names the joins that a connection's must be ordered among. Any join to
// a game can change which room is the next one's, so a game has a single queue.
func (c *conn) queue() string {
	if c.hello.InGame() {
		return gameRoomID(c.path, "")
	}
	return c.path
}

// choose returns the room that a connection asks for, and the settings that
// the room has if it is joined. A room that is new has no seats and is not in the hub.
func (h *hub) choose(c *conn, now time.Time) (*room, wire.Settings, *signaling.Refusal) {
	request := c.hello.Request
	var found *room
	switch size := cmp.Or(request.Match, request.Create); {
	case c.hello.Returning():
		r, settings := h.recall(c.path, c.hello.Return.Settings)
		return r, settings, nil
	case size > h.limits.PeersPerRoom:
		return nil, wire.Settings{}, refusef(signaling.ErrBadRequest, "this server's rooms take at most %d peers, not %d", h.limits.PeersPerRoom, size)
	case request.Code != "":
		code, _ := wire.ParseCode(request.Code) // The hello has been checked.
		if found = h.byCode(c.path, code); found == nil || !found.leadsTo(c.peer.Name) {
			return nil, wire.Settings{}, refusef(signaling.ErrNoRoom, "no room of the game %q has the code %s", c.path, code)
		}
		found.vetted = true
	case request.Match > 0:
		found = h.match(c, now)
	case request.Create == 0:
		found = cmp.Or(h.rooms[c.path], newRoom(c.path))
	}
	switch {
	case found == nil:
		settings := h.newGameSettings(c.path, request)
		return newRoom(gameRoomID(c.path, settings.Key)), settings, nil
	case found.game == "" && found.settings.IsZero():
		return found, h.newSettings(request), nil
	}
	return found, found.settings, nil
}

// recall finds the room that a peer returns to, or makes it again from that
// peer's copy of its settings.
func (h *hub) recall(path string, copied wire.Settings) (*room, wire.Settings) {
	id := path
	copied.Code, copied.Stamp = "", min(copied.Stamp, h.stamp()) // A stamp from the future would win for good.
	if copied.Size > 0 {
		id, copied.Code = gameRoomID(path, copied.Key), wire.CodeOf(copied.Key)
	}
	r := cmp.Or(h.rooms[id], newRoom(id))
	if r.settings.IsZero() || r.settings.Key == copied.Key && copied.Stamp > r.settings.Stamp {
		return r, copied
	}
	return r, r.settings
}

func (h *hub) newGameSettings(game string, request wire.Request) wire.Settings {
	for {
		settings := h.newSettings(request)
		settings.Code = wire.CodeOf(settings.Key)
		if h.byCode(game, settings.Code) == nil {
			return settings
		}
	}
}

// byCode returns a game's room, or nil. Two have one code if their servers were
// apart, or if a client has searched for a key with that code and "returned" to it.
// So the choice goes by the seats' stamps, which no client picks.
func (h *hub) byCode(game, code string) (found *room) {
	for r := range h.games[game] {
		if r.settings.Code == code && (found == nil || cmp.Or(cmp.Compare(r.since(), found.since()), cmp.Compare(r.id, found.id)) < 0) {
			found = r
		}
	}
	return found
}

// isPublic reports whether a code is that of a listed room, and so no secret. A
// code that a client picked does not count, or listing it would be a free guess
// at a private room with the same one.
func (h *hub) isPublic(game, typed string) bool {
	code, _ := wire.ParseCode(typed) // The hello has been checked.
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.byCode(game, code)
	return r != nil && r.settings.Listed && r.vetted
}

// match returns the fullest room that suits a connection, or nil.
func (h *hub) match(c *conn, now time.Time) (best *room) {
	request, name := c.hello.Request, c.peer.Name
	for r := range h.games[c.path] {
		public := r.settings.Matched || r.settings.Listed
		if !public || !r.open(name, min(request.Match, h.limits.PeersPerRoom), now) || best != nil && fullestFirst(r, best, now) > 0 {
			continue
		}
		// The namesake is this very peer if its welcome was lost.
		namesake := r.seats[name]
		if (namesake == nil || namesake.Peer == c.peer) && r.settings.Properties.Include(request.Properties) {
			best = r
		}
	}
	return best
}

// fullestFirst puts the room that has waited longer first among equals.
func fullestFirst(a, b *room, now time.Time) int {
	return cmp.Or(cmp.Compare(b.taken("", now), a.taken("", now)), cmp.Compare(a.settings.Stamp, b.settings.Stamp))
}

// admit says why a connection cannot have a seat in a room, if it cannot. The
// holder has its name there, or is nil.
func (h *hub) admit(c *conn, r *room, holder *seat, now time.Time) *signaling.Refusal {
	// A member that returns has been playing all along, so it adds nobody.
	member := c.hello.Returning() && c.hello.Return.Key == r.settings.Key || holder != nil && holder.Peer == c.peer
	switch limit := h.limits.PeersPerRoom; {
	case h.rooms[r.id] == nil && len(h.rooms) >= h.limits.Rooms:
		return refusef(signaling.ErrServerFull, "the server is full at %d rooms", len(h.rooms))
	case r.settings.Closed && !member:
		return refusef(signaling.ErrRoomClosed, "the room %q is closed to newcomers", r.name())
	case holder != nil, h.rooms[r.id] == nil:
		return nil
	case len(r.seats) >= limit, r.game != "" && !member && !r.open(c.peer.Name, limit, now):
		return refusef(signaling.ErrRoomFull, "the room %q is full at %d peers", r.name(), r.size(limit))
	}
	return nil
}
