// Package gossip runs hashicorp/memberlist over datagrams that somebody else
// carries. Members go by a 64-bit id.
//
// memberlist's Join needs a reliable stream, which the mesh does not have. Here
// a member announces itself instead, to whoever says that it is not on their
// list. That also heals a partition, which memberlist alone never does.
package gossip

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"
)

// Carrier connects a List to the other members. It is called on the List's
// goroutines, and must not block.
type Carrier interface {
	// Carry sends a packet of at most MaxPacket bytes, or loses it.
	Carry(to uint64, packet []byte)
	// Knows reports whether an id may be listed. It bounds the list.
	Knows(id uint64) bool
	// Listed reports that a member is now held to be alive, or no longer is.
	Listed(id uint64, alive bool)
}

// List is one member's view of who is alive.
type List struct {
	list    *memberlist.Memberlist
	network *network

	mu         sync.Mutex
	closed     bool
	announcing map[uint64]bool
	running    sync.WaitGroup
}

// Start starts a list that holds only self.
func Start(self uint64, carrier Carrier, logger *slog.Logger) (*List, error) {
	network := newNetwork(carrier)
	hooks := hooks{self, carrier}
	list, err := memberlist.Create(&memberlist.Config{
		Name:             nameOf(self),
		Transport:        network,
		Events:           hooks,
		Alive:            hooks,
		Logger:           slog.NewLogLogger(logger.Handler(), slog.LevelDebug),
		ProtocolVersion:  memberlist.ProtocolVersion2Compatible,
		RequireNodeNames: true,
		DisableTcpPings:  true,

		// A death takes up to two probes to notice and two more to confirm. The
		// timeouts do not stretch, since the mesh keeps any peer that it can hear.
		ProbeInterval:           time.Second,
		ProbeTimeout:            600 * time.Millisecond,
		IndirectChecks:          2,
		SuspicionMult:           2,
		SuspicionMaxTimeoutMult: 1,
		AwarenessMaxMultiplier:  1,

		GossipInterval:      200 * time.Millisecond,
		GossipNodes:         3,
		GossipToTheDeadTime: 10 * time.Second,
		RetransmitMult:      2,

		UDPBufferSize:      MaxPacket - checksumHeader,
		HandoffQueueDepth:  maxWaiting,
		QueueCheckInterval: time.Minute,
	})
	if err != nil {
		return nil, err
	}
	return &List{list: list, network: network, announcing: map[uint64]bool{}}, nil
}

// Deliver takes a packet that another member's Carrier was given, and keeps it.
// It does not block.
func (l *List) Deliver(packet []byte) { l.network.deliver(packet) }

// Announce tells a member that does not list us that we are alive. It does not
// block, and may be called as often as the member complains.
func (l *List) Announce(to uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.announcing[to] {
		return
	}
	l.announcing[to] = true
	l.running.Go(func() {
		// A new incarnation outranks any report of our death, and a ping carries it.
		_ = l.list.UpdateNode(time.Nanosecond)  // It only fails to wait for the gossip.
		_, _ = l.list.Ping(nameOf(to), nowhere) // If it is lost, the member complains again.
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.announcing, to)
	})
}

// Leave starts the rumour that this member has left.
func (l *List) Leave() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	_ = l.list.Leave(time.Nanosecond) // It only fails to wait for the gossip.
}

// Close stops the list. Call Leave first.
func (l *List) Close() {
	l.network.answerPings()
	l.running.Wait()
	_ = l.list.Shutdown() // It never fails.
}

// hooks is memberlist's EventDelegate and AliveDelegate.
type hooks struct {
	self    uint64
	carrier Carrier
}

var errStranger = errors.New("the signal server has not introduced it")

func (h hooks) NotifyJoin(node *memberlist.Node)  { h.carrier.Listed(idOf(node.Name), true) }
func (h hooks) NotifyLeave(node *memberlist.Node) { h.carrier.Listed(idOf(node.Name), false) }
func (hooks) NotifyUpdate(*memberlist.Node)       {}

func (h hooks) NotifyAlive(node *memberlist.Node) error {
	if id := idOf(node.Name); id != h.self && !h.carrier.Knows(id) {
		return errStranger
	}
	return nil
}

func nameOf(id uint64) string {
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint64(nil, id))
}

// idOf returns 0, which is nobody's id, for a name that nameOf would not give.
func idOf(name string) uint64 {
	raw, err := base64.RawURLEncoding.DecodeString(name)
	if err != nil || len(raw) != 8 {
		return 0
	}
	if id := binary.BigEndian.Uint64(raw); nameOf(id) == name {
		return id
	}
	return 0
}
