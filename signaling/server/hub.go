package server

import (
	"cmp"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/internal/wire"
)

// hub knows who is in which room, on this server and the rest of its cluster.
// Nothing waits for the network while holding mu.
type hub struct {
	limits  Limits
	tokens  bool // a name is then one player, who has one place in a game
	log     *slog.Logger
	bus     Bus // nil when the server is alone
	self    *node
	stopBus func()

	mu     sync.Mutex
	clock  uint64
	rooms  map[string]*room              // by ID
	games  map[string]map[*room]struct{} // the rooms that URLs name are under ""
	places map[player]*room              // of each seat and held place in a game, with tokens
	nodes  map[string]*node              // the other servers
	turns  map[string][]*turn            // this server's joins under way, by queue
}

// node is one server of the cluster, and the seats of the peers connected to it.
type node struct {
	id     string
	seats  map[*seat]struct{}
	digest uint64 // the sum of their stamps, by which two servers compare notes

	heard  time.Time
	listed map[uint64]bool // the stamps in the roster that it is sending
}

func newNode(id string) *node { return &node{id: id, seats: map[*seat]struct{}{}} }

// ticket identifies one connection throughout a cluster.
type ticket struct {
	Room  string    `json:"room"`
	Peer  wire.Peer `json:"peer"`
	Stamp uint64    `json:"stamp"`
}

// seat is a peer's place in a room.
type seat struct {
	ticket
	room *room
	node *node
	conn *conn // nil on another server

	probed  chan struct{} // while someone wants the name; closed when it answers or goes
	probeID uint32        // the first ping that counts as an answer
}

func compareSeats(a, b *seat) int {
	return cmp.Or(cmp.Compare(a.Stamp, b.Stamp), cmp.Compare(a.node.id, b.node.id))
}

func newHub(config Config) (*hub, error) {
	h := &hub{
		limits:  config.Limits,
		tokens:  config.Secret != nil,
		log:     config.Log,
		bus:     config.Bus,
		self:    newNode(rand.Text()),
		stopBus: func() {},
		rooms:   map[string]*room{},
		games:   map[string]map[*room]struct{}{},
		places:  map[player]*room{},
		nodes:   map[string]*node{},
		turns:   map[string][]*turn{},
	}
	if h.bus == nil {
		return h, nil
	}
	return h, h.joinCluster()
}

func (h *hub) close() { h.stopBus() }

func (h *hub) size() (peers, rooms, servers int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.self.seats), len(h.rooms), len(h.nodes) + 1
}

// stamp returns a time later than any that this server has made or heard of.
func (h *hub) stamp() uint64 {
	h.clock = max(h.clock+1, uint64(time.Now().UnixNano()))
	return h.clock
}

// join seats a connection and welcomes it. If another instance has the name,
// that one keeps it only by answering a ping: it may have crashed, and this be
// the same player again.
func (h *hub) join(c *conn, welcome wire.Message) (*seat, *signaling.Refusal) {
	seat, holder, refusal := h.trySeat(c, welcome, nil)
	if holder != nil {
		if h.answers(holder) {
			return nil, refusal
		}
		seat, _, refusal = h.trySeat(c, welcome, holder)
	}
	return seat, refusal
}

// trySeat seats a connection, in place of dead if need be. Otherwise it returns
// a refusal, and the name's holder if that is the cause.
func (h *hub) trySeat(c *conn, welcome wire.Message, dead *seat) (seated, holder *seat, refusal *signaling.Refusal) {
	turn := h.awaitTurn(c.queue())
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.endTurn(turn)

	now := time.Now()
	r, settings, refusal := h.choose(c, now)
	if refusal != nil {
		return nil, nil, refusal
	}
	namesake := r.seats[c.peer.Name]
	if refusal := h.admit(c, r, namesake, now); refusal != nil {
		return nil, nil, refusal
	}
	switch holder = h.placeOf(c.peer.Name, r).seats[c.peer.Name]; {
	case holder == nil, holder == dead, holder.Peer == c.peer:
	case holder == namesake:
		return nil, holder, refusef(signaling.ErrNameTaken, "the name %q is taken in the room %q", c.peer.Name, r.name())
	default:
		return nil, holder, refusef(signaling.ErrNameTaken, "%q is in another room of the game %q, and its token admits it to one at a time", c.peer.Name, r.game)
	}

	for _, member := range slices.SortedFunc(maps.Values(r.seats), compareSeats) {
		if member != namesake {
			welcome.Members = append(welcome.Members, member.Peer)
		}
	}
	welcome.Room, c.code = settings, settings.Code
	c.send(welcome.Encode())
	seated = &seat{ticket: ticket{r.id, c.peer, h.stamp()}, node: h.self, conn: c}
	peers := 0
	if c.hello.Returning() {
		peers = max(c.hello.Return.Peers, 1) // It cannot pass for a newcomer.
	}
	h.add(seated, settings, peers)
	h.publish(everyNode, note{Kind: noteJoined, Seat: seated.ticket, Settings: settings, Peers: peers})
	return seated, nil, nil
}

// leave frees a seat. A peer that is lost has not said goodbye, and may be back.
func (h *hub) leave(s *seat, lost bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.remove(s, lost)
}

// add puts a seat in its room. Of two that clash the later stays, which every
// server decides alike. A peer that returns says how many were in the room, and
// a newcomer says 0.
func (h *hub) add(s *seat, settings wire.Settings, peers int) {
	name, r := s.Peer.Name, h.rooms[s.Room]
	if r == nil {
		r = newRoom(s.Room)
		r.vetted = peers == 0
	}
	before := h.placeOf(name, r)
	old := before.seats[name]
	if old != nil && compareSeats(old, s) >= 0 {
		return
	}
	switch known := r.seats[name] != nil || r.held[name] != nil; {
	case known || peers <= 0 || r.game == "":
	case h.rooms[r.id] == nil:
		r.awaited, r.awaitedUntil = peers-1, time.Now().Add(holdTime)
	default:
		r.awaited = max(r.awaited-1, 0)
	}
	if old != nil {
		h.remove(old, false)
		if old.conn != nil {
			old.conn.refuse(refusef(signaling.ErrReplaced, "a newer connection has taken the name %q", name))
		}
	} else if before.held[name] != nil {
		h.vacate(before, name)
	}

	h.settle(r, settings, nil, 0)
	s.room = r
	h.announce(wire.Joined, s)
	if h.games[r.game] == nil {
		h.games[r.game] = map[*room]struct{}{}
	}
	h.rooms[r.id], h.games[r.game][r] = r, struct{}{}
	r.seats[name] = s
	if h.tokens && r.game != "" {
		h.places[player{r.game, name}] = r
	}
	s.node.seats[s] = struct{}{}
	s.node.digest += s.Stamp
}

func (h *hub) remove(s *seat, lost bool) {
	if !h.seated(s) {
		return
	}
	r := s.room
	delete(r.seats, s.Peer.Name)
	if lost && r.game != "" && len(r.held) < h.limits.PeersPerRoom {
		h.hold(r, s.Peer.Name)
	} else {
		h.vacate(r, s.Peer.Name)
	}
	delete(s.node.seats, s)
	s.node.digest -= s.Stamp
	s.endProbe()
	h.announce(wire.Left, s)
	if s.node == h.self {
		h.publish(everyNode, note{Kind: noteLeft, Seat: s.ticket, Lost: lost})
	}
}

func (h *hub) seated(s *seat) bool { return s.room.seats[s.Peer.Name] == s }

// find returns the seat that a ticket stands for on a node, or nil.
func (h *hub) find(t ticket, on *node) *seat {
	if r := h.rooms[t.Room]; r != nil {
		if s := r.seats[t.Peer.Name]; s != nil && s.ticket == t && s.node == on {
			return s
		}
	}
	return nil
}

// announce tells this server's peers in a room that one came or went. While the
// server drains it does not, so that each takes the room's true count with it.
func (h *hub) announce(kind wire.Type, about *seat) {
	message := wire.Message{Type: kind, Peer: about.Peer}.Encode()
	for _, member := range about.room.seats {
		if member.conn != nil && member.conn.server.draining.Err() == nil {
			member.conn.send(message)
		}
	}
}

// relay passes a payload on within the sender's room, under the sender's name.
func (h *hub) relay(from *seat, to wire.Peer, payload []byte) {
	message := wire.Message{Type: wire.Signal, Peer: from.Peer, Payload: payload}.Encode()
	h.mu.Lock()
	defer h.mu.Unlock()
	switch target := from.room.seats[to.Name]; {
	case target == nil || target.Peer != to || !h.seated(from):
	case target.conn != nil:
		target.conn.send(message)
	default:
		h.publish(target.node.id, note{Kind: noteSignal, Seat: from.ticket, To: target.ticket, Payload: payload})
	}
}
