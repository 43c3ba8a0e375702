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
	log     *slog.Logger
	bus     Bus // nil when the server is alone
	self    *node
	stopBus func()

	mu    sync.Mutex
	clock uint64
	rooms map[string]*room              // by ID
	games map[string]map[*room]struct{} // the rooms that URLs name are under ""
	nodes map[string]*node              // the other servers
	turns map[string][]*turn            // this server's joins under way, by queue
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
		log:     config.Log,
		bus:     config.Bus,
		self:    newNode(rand.Text()),
		stopBus: func() {},
		rooms:   map[string]*room{},
		games:   map[string]map[*room]struct{}{},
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
	holder = r.seats[c.peer.Name]
	if refusal := h.admit(c, r, holder, now); refusal != nil {
		return nil, nil, refusal
	}
	if holder != nil && holder != dead && holder.Peer != c.peer {
		return nil, holder, refusef(signaling.ErrNameTaken, "the name %q is taken in the room %q", c.peer.Name, r.name())
	}

	for _, member := range slices.SortedFunc(maps.Values(r.seats), compareSeats) {
		if member != holder {
			welcome.Members = append(welcome.Members, member.Peer)
		}
	}
	welcome.Room, c.code = settings, settings.Code
	c.send(welcome.Encode())
	seated = &seat{ticket: ticket{r.id, c.peer, h.stamp()}, node: h.self, conn: c}
	h.add(seated, settings, c.hello.Return.Peers)
	h.publish(everyNode, note{Kind: noteJoined, Seat: seated.ticket, Settings: settings, Peers: c.hello.Return.Peers})
	return seated, nil, nil
}

// leave frees a seat. A peer that is lost has not chosen to go, and may be back.
func (h *hub) leave(s *seat, lost bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.remove(s, lost)
}

// add puts a seat in its room. Of two with one name the later stays, which
// every server decides alike. A peer that returns says how many were in the
// room, and a newcomer says 0.
func (h *hub) add(s *seat, settings wire.Settings, peers int) {
	r := cmp.Or(h.rooms[s.Room], newRoom(s.Room))
	switch old := r.seats[s.Peer.Name]; {
	case old != nil && compareSeats(old, s) >= 0:
		return
	case old != nil:
		h.remove(old, false)
		if old.conn != nil {
			old.conn.refuse(refusef(signaling.ErrReplaced, "a newer connection has taken the name %q", s.Peer.Name))
		}
	case peers > 0 && len(r.seats) == 0 && r.game != "":
		r.hold(peers-1, time.Now())
	case peers > 0:
		r.hold(-1, time.Now())
	}
	h.settle(r, settings, nil, 0)
	s.room = r
	h.announce(wire.Joined, s)
	if h.games[r.game] == nil {
		h.games[r.game] = map[*room]struct{}{}
	}
	h.rooms[r.id], h.games[r.game][r] = r, struct{}{}
	r.seats[s.Peer.Name] = s
	s.node.seats[s] = struct{}{}
	s.node.digest += s.Stamp
}

func (h *hub) remove(s *seat, lost bool) {
	if !h.seated(s) {
		return
	}
	r := s.room
	delete(r.seats, s.Peer.Name)
	if lost && r.game != "" {
		r.hold(1, time.Now())
	}
	if len(r.seats) == 0 {
		delete(h.rooms, r.id)
		delete(h.games[r.game], r)
	}
	if len(h.games[r.game]) == 0 {
		delete(h.games, r.game)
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
