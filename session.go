package baton

import (
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/jitter"
	"github.com/baton/baton/transport"
)

// Session is one peer's part in a room.
type Session struct {
	config Config
	net    transport.Transport
	self   authority.PeerID

	// Timers run on uptime, which no other peer can move.
	started, now time.Time
	uptime       time.Duration
	clock        jitter.Clock
	frame        time.Duration // the room clock at this Update
	shownAt      time.Duration // the latest moment that the game could draw
	tick         uint64

	room    uint32 // zero until this peer has founded or found one
	rules   packet.Rules
	setting packet.Setting
	ready   bool
	readyAt time.Duration // on the room clock
	closed  bool
	err     error

	world     world
	register  authority.Register
	simulator simulator
	roster    roster
	joining   joining
	standing  standing
	hosting   hosting
	interest  interest
	early     earlyClaims
	screen    screen
	police    police
	requests  []request
	scratch   scratch

	lastText          uint64
	events, delivered []Event
}

// NewSession joins the room that a transport leads to, or founds it if it is
// empty. The session takes operations once Update has returned [Ready].
//
// Closing the session closes the transport. After an error it is still open.
func NewSession(net transport.Transport, config Config) (*Session, error) {
	if net == nil {
		return nil, errors.New("a session needs a transport")
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	s := &Session{
		config:  config.withDefaults(),
		net:     net,
		self:    authority.PeerID(net.Self().Instance),
		world:   newWorld(),
		roster:  newRoster(),
		hosting: hosting{capacity: authority.FullCapacity},
	}
	if err := s.joining.prepare(config.Scene); err != nil {
		return nil, err
	}
	s.keepScene()
	if err := s.establish(config.rules(), s.joining.setting); err != nil {
		return nil, err
	}
	return s, nil
}

// Update reads the network, runs the ticks that are due and sends what has
// changed. Call it once a frame, with the present time. It returns what has
// happened since the last call, in a slice that is valid until the next.
func (s *Session) Update(now time.Time) []Event {
	if s.closed {
		return nil
	}
	s.advance(now)
	s.receive()
	s.watchPeers()
	if !s.ready {
		s.join()
	}
	ticked := s.runTicks()
	if s.ready && !s.closed {
		s.tend()
	}
	s.shownAt = s.frame
	if !s.closed {
		s.send(ticked)
	}
	if !s.ready {
		return nil
	}
	clear(s.delivered)
	s.events, s.delivered = s.delivered[:0], s.events
	return s.delivered
}

func (s *Session) advance(now time.Time) {
	if s.started.IsZero() {
		s.started, s.now = now, now
	}
	gap := max(now.Sub(s.now), 0)
	s.now, s.uptime = s.now.Add(gap), s.uptime+gap
	s.readClock()
	s.hosting.noteFrame(s.uptime, gap)
	if gap > looseTimeout {
		s.wake()
	}
}

func (s *Session) readClock() {
	s.frame = s.clock.Now(s.uptime)
	s.shownAt = min(max(s.shownAt, s.frame-maxCatchUp), s.frame)
}

// Ready reports whether the session has the room's clock and world.
func (s *Session) Ready() bool { return s.ready }

// Err returns why the session will never be ready or has had to leave, or nil.
func (s *Session) Err() error { return s.err }

// Name returns this peer's name.
func (s *Session) Name() string { return s.net.Self().Name }

// Peers returns the names of the peers in the room, this one included, sorted.
func (s *Session) Peers() []string {
	names := []string{s.Name()}
	for _, p := range s.roster.members {
		if p.announced {
			names = append(names, p.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Hosts returns the names of the hosts, sorted.
func (s *Session) Hosts() []string {
	names := []string{}
	for _, host := range s.hosting.hosts {
		names = append(names, s.nameOf(host.ID))
	}
	slices.Sort(names)
	return names
}

// Objects yields every object, static ones too.
func (s *Session) Objects() iter.Seq[*Object] { return s.world.all }

// Object returns the object of that name, or nil if there is none.
func (s *Session) Object(name string) *Object { return s.world.byName[name] }

// Time returns the time of the latest tick on the room clock.
func (s *Session) Time() time.Duration { return s.timeOf(s.tick) }

// Clock returns what the room clock reads at a moment of this peer's own.
func (s *Session) Clock(now time.Time) time.Duration { return s.frame + now.Sub(s.now) }

// FrameTime returns the time on the room clock that [Object.Shown] is for.
func (s *Session) FrameTime() time.Duration { return s.shownAt }

// NextTick returns when the next tick is due. A peer with no frames to draw
// sleeps until then.
func (s *Session) NextTick() time.Time { return s.now.Add(s.timeOf(s.tick+1) - s.frame) }

// TickRate returns the room's ticks a second.
func (s *Session) TickRate() int { return s.rules.Format.TickRate }

// CellSize returns the edge of the room's cells of interest, in metres.
func (s *Session) CellSize() float64 { return s.rules.CellSize }
