// Package mesh is the real network under a session: a WebRTC data channel to
// every other peer in the room, or in a large room to those that the session wants.
//
// A signal server introduces the peers and is not needed after that. Dead links
// are rebuilt, two peers that cannot reach each other talk through a third or
// through TURN, and hashicorp/memberlist, gossiping over the same links, notices
// who has gone. None of this needs the game's help.
//
// It runs in native programs and, as js/wasm, in a browser.
package mesh

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/baton/baton/mesh/internal/gossip"
	"github.com/baton/baton/signaling"
	"github.com/baton/baton/transport"
)

// Mesh is one peer's links to a room. It is safe for concurrent use.
type Mesh struct {
	self    transport.Peer
	options Options
	client  *signaling.Client
	log     *slog.Logger
	gossip  *gossip.List

	stop      context.CancelFunc
	running   sync.WaitGroup
	closeOnce sync.Once
	// changed wakes Join when it may be done.
	changed chan struct{}

	// mu guards what follows, and every peer and link. It is never held while
	// waiting for the network or calling into memberlist.
	mu      sync.Mutex
	leaving bool
	peers   map[uint64]*peer
	links   map[*link]bool
	listed  map[uint64]bool // those that memberlist has alive
	events  eventQueue
	keys    keyring
	server  serverState
	wishes
	// relaying limits what is passed on for all other peers together.
	relaying *rate.Limiter
	// attempts numbers the offers that this peer makes.
	attempts uint32
	// ticked is the time of the last tick, and until settled silence is not held
	// against anyone.
	ticked, settled time.Time
	// A relayed message is built in inner, sealed into envelope, and sent in outer.
	outer, envelope, inner []byte
}

var _ transport.Sparse = (*Mesh)(nil)

// Self returns this peer.
func (m *Mesh) Self() transport.Peer { return m.self }

// Send sends a copy of a datagram. It drops one that is longer than
// [transport.MaxDatagram], or for a peer that cannot be reached at present.
func (m *Mesh) Send(to transport.Peer, datagram []byte) {
	if len(datagram) > transport.MaxDatagram {
		m.log.Error("dropped a datagram that is too long", "bytes", len(datagram), "limit", transport.MaxDatagram)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	p, now := m.peers[to.Instance], time.Now()
	if p == nil || !p.member || m.leaving {
		return
	}
	if way := p.route(now); way != nil {
		p.firstHop(way).meter.prepay(len(datagram) + p.overhead(way))
		m.transmit(p, way, frame{datagramFrame, datagram}, now)
	}
}

// Poll returns the next event, or false if there is none.
func (m *Mesh) Poll() (transport.Event, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.decided {
		m.wanted, m.decided = nil, true
	}
	return m.events.pop(time.Now())
}

// Route describes how datagrams reach a peer at present.
func (m *Mesh) Route(to transport.Peer) transport.Route {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.peers[to.Instance]
	if p == nil {
		return transport.Route{Path: transport.Unreachable}
	}
	way := p.route(time.Now())
	route := transport.Route{Path: transport.Direct, Overhead: p.overhead(way), Upkeep: p.meter.upkeep}
	switch {
	case way == nil || !p.member:
		route.Path = transport.Unreachable
	case way.via != nil:
		route.Path, route.Via = transport.ThroughPeer, way.via.Name
	case p.icePath().ThroughTURN():
		route.Path = transport.ThroughTURN
	}
	return route
}

// Close gives datagrams already sent a moment to get out, says goodbye, and
// frees everything. It takes about a round trip, and at most a second or so.
func (m *Mesh) Close() error {
	m.closeOnce.Do(func() {
		m.locked(func(time.Time) { m.leaving = true })
		m.gossip.Leave()
		// Messages are unordered, so a goodbye could overtake the last datagrams.
		m.drain()
		for range goodbyes {
			m.tellMembers(frame{kind: goodbyeFrame})
			time.Sleep(goodbyeInterval)
		}
		m.stop()
		m.locked(func(time.Time) {
			for l := range m.links {
				m.dropLink(l)
			}
		})
		m.gossip.Close()
		m.running.Wait()
	})
	return nil
}

// drain waits until what has been sent is acked. An empty message hurries that,
// since SCTP delays the ack of a lone one.
func (m *Mesh) drain() {
	m.tellMembers(frame{})
	for deadline := time.Now().Add(drainTimeout); !m.drained() && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}

func (m *Mesh) drained() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.peers {
		if p.link != nil && p.direct.works(time.Now()) && !p.link.conn.Drained() {
			return false
		}
	}
	return true
}

func (m *Mesh) tellMembers(f frame) {
	m.locked(func(now time.Time) {
		for _, p := range m.peers {
			if way := p.route(now); way != nil && p.member {
				m.transmit(p, way, f, now)
			}
		}
	})
}

func (m *Mesh) locked(do func(now time.Time)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do(time.Now())
}

func (m *Mesh) keepTicking(ctx context.Context) {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			m.locked(m.tick)
		}
	}
}

// tick does everything that is driven by time.
func (m *Mesh) tick(now time.Time) {
	if m.leaving {
		return
	}
	if now.Sub(m.ticked) > stallGap {
		// This process was frozen, and what the others sent is still in its sockets.
		m.settled = now.Add(stallGrace)
	}
	m.ticked = now
	m.replaceSponsors(now)
	for l := range m.links {
		m.tendLink(l, now)
	}
	for _, p := range m.peers {
		p.meter.settle(p.member)
		m.beat(p, now)
		m.tendWishes(p, now)
		if now.After(m.settled) {
			m.seekRelay(p, now)
			m.redial(p, now)
			m.judge(p, now)
		}
	}
	if now.After(m.settled) {
		m.doubtServer(now)
	}
}
