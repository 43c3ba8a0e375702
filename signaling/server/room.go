package server

import (
	"cmp"
	"crypto/rand"
	"hash/crc32"
	"math"
	"strings"
	"time"

	"github.com/baton/baton/signaling/internal/wire"
)

// room exists for as long as a peer on any server has a seat or a held place in it.
type room struct {
	// id is the name in the URL, or else gameRoomID.
	id string
	// game is empty for a room that a URL names.
	game     string
	settings wire.Settings
	digest   uint64           // of the settings
	seats    map[string]*seat // by peer name

	held map[string]*time.Timer // places, by name; the timer frees one
	// awaited places are held for the members of a room that was made again, whose
	// names this server does not know.
	awaited      int
	awaitedUntil time.Time
	// vetted says that this server's cluster made up the code, or that it has been
	// counted as a guess. Otherwise a client may have picked it: see byCode.
	vetted bool
}

// gameSeparator is in no name, so no URL names one of a game's rooms.
const gameSeparator = "\n"

func gameRoomID(game, key string) string { return game + gameSeparator + key }

func newRoom(id string) *room {
	r := &room{id: id, seats: map[string]*seat{}, held: map[string]*time.Timer{}}
	if game, _, ok := strings.Cut(id, gameSeparator); ok {
		r.game = game
	}
	return r
}

// name is what the room's peers call it.
func (r *room) name() string {
	if r.game == "" {
		return r.id
	}
	return r.settings.Code
}

// since returns the stamp of the oldest seat.
func (r *room) since() uint64 {
	oldest := uint64(math.MaxUint64)
	for _, s := range r.seats {
		oldest = min(oldest, s.Stamp)
	}
	return oldest
}

// size returns how many peers the room takes, on a server with this limit.
func (r *room) size(limit int) int {
	if r.game == "" {
		return limit
	}
	return min(r.settings.Size, limit)
}

// open reports whether a newcomer of this name could enter.
func (r *room) open(name string, limit int, now time.Time) bool {
	return !r.settings.Closed && r.leadsTo(name) && r.taken(name, now) < r.size(limit)
}

// compareSettings orders the versions of one room's settings, alike on every server.
func compareSettings(a, b wire.Settings) int {
	return cmp.Or(cmp.Compare(a.Stamp, b.Stamp), cmp.Compare(a.Key, b.Key))
}

// settingsDigest sums up the settings of the rooms that a server has peers in.
// It is not zero, which is what a server of an older version sends.
func (n *node) settingsDigest() uint64 {
	digest := uint64(1)
	for s := range n.seats {
		digest += s.room.digest
	}
	return digest
}

// newSettings returns those of a room that a request makes.
func (h *hub) newSettings(request wire.Request) wire.Settings {
	return wire.Settings{
		Key: rand.Text(), Stamp: h.stamp(), Size: cmp.Or(request.Match, request.Create),
		Matched: request.Match > 0, Listed: request.Listed, Properties: request.Properties,
	}
}

// settle gives a room these settings unless it has later ones, and tells its
// peers on this server. The one who asked, if any, also gets its ID back.
func (h *hub) settle(r *room, settings wire.Settings, asker *seat, id uint32) {
	if compareSettings(settings, r.settings) <= 0 {
		return
	}
	r.settings, r.digest = settings, settings.Stamp+uint64(crc32.ChecksumIEEE([]byte(settings.Key)))
	for _, member := range r.seats {
		m := wire.Message{Type: wire.Altered, Room: settings}
		if member == asker {
			m.ID = id
		}
		if member.conn != nil {
			member.conn.send(m.Encode())
		}
	}
}

// alter changes a room at a member's wish. It takes a turn among the joins, so
// whoever hears that the room has closed has heard of all who got in.
func (h *hub) alter(s *seat, change wire.Change, id uint32) {
	turn := h.awaitTurn(s.conn.queue())
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.endTurn(turn)
	if !h.seated(s) {
		return
	}
	settings := change.Apply(s.room.settings)
	settings.Stamp = h.stamp()
	h.settle(s.room, settings, s, id)
	h.publish(everyNode, note{Kind: noteSettings, Rooms: map[string]wire.Settings{s.Room: settings}})
}
