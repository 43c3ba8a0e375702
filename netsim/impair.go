package netsim

import (
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/baton/baton/transport"
)

// Impaired is a transport with a bad link added to it, in both directions.
//
// It has no goroutine: a delayed datagram goes out with the first Send or Poll
// after its time, so the outgoing delay is rounded up to the game's frame. Only
// datagrams suffer. The transport's own gossip does not, so peers stay members
// through a cut.
//
// Set, SetCut, Conditions and IsCut may be called from any goroutine.
type Impaired struct {
	inner      transport.Transport
	now        func() time.Time
	start      time.Time
	random     *rand.Rand
	conditions atomic.Pointer[Conditions]
	cut        atomic.Bool

	outgoing, incoming schedule[*transport.Event]
	links              map[string]*impairedLink
	spare              pool[transport.Event]
	lent               *transport.Event // holds the Data that Poll returned last
}

var _ transport.Sparse = (*Impaired)(nil)

// impairedLink keeps a peer's datagrams between its Joined and its Left.
type impairedLink struct {
	out, in    bottleneck
	lastChange time.Duration // when its latest Joined or Left is due
	lastEvent  time.Duration // when its latest event of any kind is due
}

// Impair wraps a transport, at first with perfect conditions. It reads the
// time from now, or from time.Now if that is nil.
func Impair(inner transport.Transport, seed uint64, now func() time.Time) *Impaired {
	if now == nil {
		now = time.Now
	}
	m := &Impaired{inner: inner, now: now, start: now(), random: newRandom(seed), links: map[string]*impairedLink{}}
	m.Set(Conditions{})
	return m
}

// Set applies c to each direction, so the round trip grows by twice c.Delay.
func (m *Impaired) Set(c Conditions) { m.conditions.Store(&c) }

// Conditions returns what Set was last given.
func (m *Impaired) Conditions() Conditions { return *m.conditions.Load() }

// SetCut starts or stops dropping every datagram.
func (m *Impaired) SetCut(cut bool) { m.cut.Store(cut) }

// IsCut returns what SetCut was last given.
func (m *Impaired) IsCut() bool { return m.cut.Load() }

// Self returns this peer.
func (m *Impaired) Self() transport.Peer { return m.inner.Self() }

// Route returns the wrapped transport's route.
func (m *Impaired) Route(to transport.Peer) transport.Route { return m.inner.Route(to) }

// Directory returns the wrapped transport's, or nil if it has none.
func (m *Impaired) Directory() transport.Directory {
	if sparse, ok := m.inner.(transport.Sparse); ok {
		return sparse.Directory()
	}
	return nil
}

// Send sends a copy of a datagram, late or not at all.
func (m *Impaired) Send(to transport.Peer, datagram []byte) {
	now := m.now().Sub(m.start)
	var arrivals [2]time.Duration
	for _, at := range m.transit(arrivals[:0], &m.link(to).out, now, len(datagram)) {
		m.hold(&m.outgoing, at, transport.Event{Kind: transport.Received, Peer: to, Data: datagram})
	}
	m.flush(now)
}

// Poll returns the next event whose time has come.
func (m *Impaired) Poll() (transport.Event, bool) {
	m.spare.put(m.lent)
	now := m.now().Sub(m.start)
	m.flush(now)
	for {
		var at time.Duration
		var due bool
		if m.lent, at, due = m.incoming.next(now); due {
			event := *m.lent
			if event.Kind == transport.Received {
				event.Waited = now - at
			} else {
				event.Data = nil
			}
			if event.Kind == transport.Left && m.link(event.Peer).lastEvent <= at {
				delete(m.links, event.Peer.Name)
			}
			return event, true
		}
		event, ok := m.inner.Poll()
		if !ok {
			return transport.Event{}, false
		}
		m.delay(event, now)
	}
}

// Close sends what is still delayed, and closes the wrapped transport.
func (m *Impaired) Close() error {
	m.flush(math.MaxInt64)
	return m.inner.Close()
}

func (m *Impaired) delay(event transport.Event, now time.Duration) {
	link := m.link(event.Peer)
	if event.Kind != transport.Received {
		link.lastEvent = max(link.lastEvent, now-event.Waited)
		link.lastChange = link.lastEvent
		m.hold(&m.incoming, link.lastChange, event)
		return
	}
	var arrivals [2]time.Duration
	for _, at := range m.transit(arrivals[:0], &link.in, now-event.Waited, len(event.Data)) {
		if link.lastChange > now { // its Joined is still held back
			at = max(at, link.lastChange)
		}
		link.lastEvent = max(link.lastEvent, at)
		m.hold(&m.incoming, at, event)
	}
}

func (m *Impaired) transit(arrivals []time.Duration, b *bottleneck, now time.Duration, size int) []time.Duration {
	if m.IsCut() {
		return arrivals
	}
	return b.transit(arrivals, m.conditions.Load(), m.random, now, size+Overhead)
}

func (m *Impaired) hold(s *schedule[*transport.Event], until time.Duration, event transport.Event) {
	if event.Kind == transport.Received && len(s.entries) >= maxHeld {
		return
	}
	held := m.spare.get()
	event.Data = append(held.Data[:0], event.Data...)
	*held = event
	s.add(until, held)
}

func (m *Impaired) flush(now time.Duration) {
	for {
		held, _, due := m.outgoing.next(now)
		if !due {
			return
		}
		m.inner.Send(held.Peer, held.Data)
		m.spare.put(held)
	}
}

func (m *Impaired) link(peer transport.Peer) *impairedLink {
	link := m.links[peer.Name]
	if link == nil {
		link = new(impairedLink)
		m.links[peer.Name] = link
	}
	return link
}
