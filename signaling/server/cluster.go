package server

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/signaling/internal/wire"
)

// Bus connects the servers of a cluster, which trust whatever is on it. It may
// lose messages, but must keep those of one publisher in order, across topics.
type Bus interface {
	// Publish sends a message to a topic's subscribers without waiting. Topics
	// consist of letters and digits.
	Publish(topic string, message []byte)
	// Subscribe hands over the messages of some topics one at a time, from when
	// it returns until stop has.
	Subscribe(topics []string, receive func(message []byte)) (stop func(), err error)
}

// Each server holds a copy of every roster, and is the authority on its own
// peers. It announces each change, and its heartbeat carries a digest by which
// the others notice that they missed one. Of a room's settings the latest win.
// No server leads, so any may die.

// everyNode is the topic that all servers hear. Each also has its ID as a topic.
const everyNode = "all"

type noteKind string

const (
	noteBeat     noteKind = "beat"     // Digest, SettingsDigest
	noteGone     noteKind = "gone"     // the sender is shutting down
	noteResend   noteKind = "resend"   // asks for a roster
	noteRoster   noteKind = "roster"   // Seats, in chunks from First to Last
	noteJoined   noteKind = "joined"   // Seat, Settings, Peers
	noteLeft     noteKind = "left"     // Seat, Lost
	noteSettings noteKind = "settings" // Rooms
	noteSignal   noteKind = "signal"   // Payload, from Seat for To
	noteProbe    noteKind = "probe"    // asks whether Seat is alive
	noteAlive    noteKind = "alive"    // Seat is
	noteAsk      noteKind = "ask"      // for the turn that Seat's room and stamp name
	noteConsent  noteKind = "consent"  // to that turn
)

// note is a message between servers.
type note struct {
	Kind    noteKind `json:"kind"`
	From    string   `json:"from"`
	Clock   uint64   `json:"clock"`
	Seat    ticket   `json:"seat,omitzero"`
	To      ticket   `json:"to,omitzero"`
	Payload []byte   `json:"payload,omitempty"`
	Digest  uint64   `json:"digest,omitempty"`
	Seats   []ticket `json:"seats,omitempty"`
	First   bool     `json:"first,omitempty"`
	Last    bool     `json:"last,omitempty"`

	Settings       wire.Settings            `json:"settings,omitzero"`
	Rooms          map[string]wire.Settings `json:"rooms,omitempty"`
	SettingsDigest uint64                   `json:"settings_digest,omitempty"`
	Peers          int                      `json:"peers,omitempty"`
	Lost           bool                     `json:"lost,omitempty"`
}

func (h *hub) joinCluster() error {
	unsubscribe, err := h.bus.Subscribe([]string{everyNode, h.self.id}, h.receive)
	if err != nil {
		return fmt.Errorf("join the cluster: %w", err)
	}
	stop := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for ticks := time.Tick(beatInterval); ; {
			h.beat(time.Now())
			select {
			case <-ticks:
			case <-stop:
				return
			}
		}
	})
	h.stopBus = sync.OnceFunc(func() {
		close(stop)
		beating.Wait()
		unsubscribe()
		h.mu.Lock()
		defer h.mu.Unlock()
		h.publish(everyNode, note{Kind: noteGone})
	})
	time.Sleep(settleTime) // The others answer the first beat with their rosters.
	return nil
}

// publish is called with mu held, so notes go out in the order of the changes.
func (h *hub) publish(topic string, n note) {
	if h.bus == nil {
		return
	}
	n.From, n.Clock = h.self.id, h.clock
	message, err := json.Marshal(n)
	if err != nil {
		panic(err) // Every field always encodes.
	}
	h.bus.Publish(topic, message)
}

func (h *hub) beat(now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.publish(everyNode, note{Kind: noteBeat, Digest: h.self.digest, SettingsDigest: h.self.settingsDigest()})
	for _, other := range h.nodes {
		if now.Sub(other.heard) > nodeTimeout {
			h.log.Warn("a server of the cluster went silent", "server", other.id, "peers", len(other.seats))
			h.forget(other)
		}
	}
}

func (h *hub) forget(n *node) {
	delete(h.nodes, n.id)
	for s := range n.seats {
		h.remove(s, true)
	}
	for _, turns := range h.turns {
		for _, t := range turns {
			t.stopAwaiting(n)
		}
	}
}

func (h *hub) receive(message []byte) {
	var n note
	if err := json.Unmarshal(message, &n); err != nil || n.From == "" {
		h.log.Warn("ignored a malformed message from the cluster")
		return
	}
	if n.From == h.self.id {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.clock = max(h.clock, n.Clock)
	from := h.nodes[n.From]
	if from == nil {
		from = newNode(n.From)
		h.nodes[from.id] = from
		h.log.Info("a server joined the cluster", "server", from.id)
		h.sendRoster(from)
	}
	from.heard = time.Now()
	h.apply(from, n)
}

func (h *hub) apply(from *node, n note) {
	switch n.Kind {
	case noteBeat:
		if n.Digest != from.digest || n.SettingsDigest != 0 && n.SettingsDigest != from.settingsDigest() {
			h.publish(from.id, note{Kind: noteResend})
		}
	case noteGone:
		h.forget(from)
	case noteResend:
		h.sendRoster(from)
	case noteRoster:
		h.applyRoster(from, n)
	case noteJoined:
		h.addRemote(n.Seat, from, n.Settings, n.Peers)
	case noteLeft:
		if s := h.find(n.Seat, from); s != nil {
			h.remove(s, n.Lost)
		}
	case noteSettings:
		h.applySettings(from, n.Rooms)
	case noteSignal:
		if target := h.find(n.To, h.self); target != nil && h.find(n.Seat, from) != nil {
			target.conn.send(wire.Message{Type: wire.Signal, Peer: n.Seat.Peer, Payload: n.Payload}.Encode())
		}
	case noteProbe:
		if s := h.find(n.Seat, h.self); s != nil {
			h.probe(s)
		}
	case noteAlive:
		if s := h.find(n.Seat, from); s != nil {
			s.endProbe()
		}
	case noteAsk:
		h.consider(n.Seat.Room, request{from, n.Seat.Stamp})
	case noteConsent:
		for _, t := range h.turns[n.Seat.Room] {
			if t.stamp == n.Seat.Stamp {
				t.stopAwaiting(from)
			}
		}
	}
}

func (h *hub) addRemote(t ticket, on *node, settings wire.Settings, peers int) {
	if t.Peer.Check() == nil {
		h.add(&seat{ticket: t, node: on}, settings, peers)
	}
}

func (h *hub) sendRoster(to *node) {
	tickets := make([]ticket, 0, len(h.self.seats))
	for s := range h.self.seats {
		tickets = append(tickets, s.ticket)
	}
	h.publish(to.id, note{Kind: noteRoster, First: true})
	for chunk := range slices.Chunk(tickets, rosterChunk) {
		h.publish(to.id, note{Kind: noteRoster, Seats: chunk})
	}
	h.publish(to.id, note{Kind: noteRoster, Last: true})

	rooms := map[string]wire.Settings{}
	for s := range h.self.seats {
		rooms[s.Room] = s.room.settings
		if len(rooms) == settingsChunk {
			h.publish(to.id, note{Kind: noteSettings, Rooms: rooms})
			clear(rooms)
		}
	}
	h.publish(to.id, note{Kind: noteSettings, Rooms: rooms})
}

// applySettings takes those that are news, and corrects those that are out of date.
func (h *hub) applySettings(from *node, rooms map[string]wire.Settings) {
	later := map[string]wire.Settings{}
	for id, settings := range rooms {
		switch r := h.rooms[id]; {
		case r == nil:
		case compareSettings(r.settings, settings) > 0:
			later[id] = r.settings
		default:
			h.settle(r, settings, nil, 0)
		}
	}
	if len(later) > 0 {
		h.publish(from.id, note{Kind: noteSettings, Rooms: later})
	}
}

// applyRoster adds the seats in a chunk, and at the end removes those that the
// roster left out.
func (h *hub) applyRoster(from *node, n note) {
	if n.First {
		from.listed = map[uint64]bool{}
	}
	if from.listed == nil {
		return // Its beginning was lost. The next beat leads to another.
	}
	for _, t := range n.Seats {
		from.listed[t.Stamp] = true
		h.addRemote(t, from, wire.Settings{}, 1) // It may be one whose place is held.
	}
	if n.Last {
		for s := range from.seats {
			if !from.listed[s.Stamp] {
				h.remove(s, false)
			}
		}
		from.listed = nil
	}
}
