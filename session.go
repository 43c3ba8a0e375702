package baton

import (
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/baton/baton/internal/room/attach"
	"github.com/baton/baton/internal/room/backbone"
	"github.com/baton/baton/internal/room/broadcast"
	"github.com/baton/baton/internal/room/calls"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/display"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/hosts"
	"github.com/baton/baton/internal/room/inbox"
	"github.com/baton/baton/internal/room/interest"
	"github.com/baton/baton/internal/room/join"
	"github.com/baton/baton/internal/room/joints"
	"github.com/baton/baton/internal/room/lifecycle"
	"github.com/baton/baton/internal/room/loot"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/query"
	"github.com/baton/baton/internal/room/referee"
	"github.com/baton/baton/internal/room/replica"
	"github.com/baton/baton/internal/room/save"
	"github.com/baton/baton/internal/room/send"
	"github.com/baton/baton/internal/room/sim"
	"github.com/baton/baton/internal/room/spread"
	"github.com/baton/baton/internal/room/stream"
	"github.com/baton/baton/internal/room/values"
	"github.com/baton/baton/internal/room/verdict"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/transport"
)

// leaveWithin is the longest that a departure waits for acks.
const leaveWithin = time.Second

// Session is one peer's part in a room.
type Session struct {
	config Config
	net    transport.Transport

	// The parts, each of which knows only those listed before it.
	events      *event.Queue
	clock       *clock.Clock
	world       *world.World
	roster      *presence.Roster
	news        *broadcast.Broadcast
	values      *values.Store
	hosts       *hosts.Hosts
	owners      *ownership.Ownership
	interest    *interest.Interest
	backbone    *backbone.Backbone
	display     *display.Display
	inbox       *inbox.Inbox
	sim         *sim.Sim
	replicas    *replica.Replicas
	attachments *attach.Attachments
	joints      *joints.Joints
	index       *query.Index
	streams     *stream.Streams
	spread      *spread.Spread
	referee     *referee.Referee
	lifecycle   *lifecycle.Lifecycle
	loot        *loot.Loot
	calls       *calls.Calls
	saver       *save.Saver
	join        *join.Join
	sender      *send.Sender

	handles   world.Table[Object]
	delivered []Event
	err       error
	leftAt    clock.Uptime
	tendedAt  clock.Uptime
	tendSoon  bool          // without waiting for the next round
	in        packet.Packet // used again for each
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
	config = config.withDefaults()
	c, w, verdicts, predict := &clock.Clock{}, world.New(), &verdict.List{}, config.Smoothing == Predict
	s := &Session{config: config, net: net, events: &event.Queue{}, clock: c, world: w}
	s.roster = presence.New(net.Self(), config.Budget*1000, c, verdicts, s.events)
	s.news = broadcast.New(c, s.roster)
	s.values = values.New(c, w, s.roster, s.news, s.events)
	s.hosts = hosts.New(config.FitnessBias, c, w, s.roster, verdicts)
	s.owners = ownership.New(c, w, s.roster, s.hosts, verdicts, s.events, s.apply)
	s.interest = interest.New(c, w, s.roster)
	s.backbone = backbone.New(backbone.Config{UploadLimit: config.UploadLimit, Validates: config.Validator != nil}, net, c, w, s.roster, s.interest, s.dismiss)
	s.display = display.New(config.Delay, predict || config.Delay != 0, c, s.roster)
	s.inbox = inbox.New(c, w, s.roster, s.display)
	s.sim = sim.New(sim.Adapt[BodyID, BodyState](config.Engine), predict, c, w, s.display)
	s.replicas = replica.New(predict, c, w, s.roster, s.owners, s.interest, s.display, s.sim)
	s.attachments = attach.New(c, w, s.roster, s.values, s.owners, s.display, s.sim, s.events)
	s.joints = joints.New(w, s.values, s.owners, s.sim, s.events)
	s.index = query.New(c, w, s.display, s.sim)
	s.streams = stream.New(config.SendRate, c, w, s.roster, s.hosts, s.owners, s.interest, s.sim, s.replicas, s.events)
	s.spread = spread.New(c, w, s.roster, s.owners, s.replicas, s.streams, s.news)
	s.referee = referee.New(s.validator(), c, w, s.roster, s.hosts, s.owners, s.interest, s.display, s.sim,
		s.replicas, s.streams, s.spread, verdicts, s.events)
	s.lifecycle = lifecycle.New(c, w, s.roster, s.owners, s.display, s.sim, s.streams, s.spread, s.referee, s.events)
	s.loot = loot.New(c, w, s.roster, s.values, s.hosts, s.spread, s.lifecycle, s.events)
	s.calls = calls.New(c, s.roster, s.events)
	s.saver = save.New(c, w, s.roster, s.values, s.replicas, s.events)
	s.saver.Complete = s.attachments.Save
	s.join = join.New(c, w, s.roster, s.values, s.loot, s.hosts, s.owners, s.interest, s.display, s.sim,
		s.replicas, s.streams, s.spread, s.referee, s.lifecycle, s.events)
	s.sender = send.New(config.UploadLimit*1000, c, s.roster, s.news, s.values, s.hosts, s.backbone, s.streams, s.spread, s.referee, s.join)
	if err := s.join.Prepare(config.rules(), config.Scene); err != nil {
		return nil, err
	}
	return s, nil
}

// Ready reports whether the session has the room's clock and world.
func (s *Session) Ready() bool { return s.roster.Ready }

// Err returns why the session will never be ready or has had to leave, or nil.
func (s *Session) Err() error { return s.err }

// Name returns this peer's name.
func (s *Session) Name() string { return s.roster.Name }

// Peers returns the names of the peers in the room, this one included, sorted.
func (s *Session) Peers() []string {
	names := []string{s.Name()}
	for _, p := range s.roster.Members() {
		if p.Announced {
			names = append(names, p.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Hosts returns the names of the hosts, sorted.
func (s *Session) Hosts() []string {
	names := []string{}
	for _, host := range s.hosts.Elected() {
		names = append(names, s.roster.NameOf(host.ID))
	}
	slices.Sort(names)
	return names
}

// Objects yields every object, static ones too.
func (s *Session) Objects() iter.Seq[*Object] {
	return func(yield func(*Object) bool) {
		for o := range s.world.All {
			if !yield(s.handle(o)) {
				return
			}
		}
	}
}

// Object returns the object of that name, or nil if there is none.
func (s *Session) Object(name string) *Object { return s.handle(s.world.ByName(name)) }

// Time returns the time of the latest tick on the room clock.
func (s *Session) Time() time.Duration { return s.clock.Time() }

// Clock returns what the room clock reads at a moment of this peer's own.
func (s *Session) Clock(now time.Time) time.Duration {
	return s.clock.Room() + now.Sub(s.clock.Given())
}

// FrameTime returns the time on the room clock that [Object.Shown] is for.
func (s *Session) FrameTime() time.Duration { return s.clock.Frame() }

// NextTick returns when the next tick is due. A peer with no frames to draw
// sleeps until then.
func (s *Session) NextTick() time.Time {
	return s.clock.Given().Add(s.clock.TimeOf(s.clock.Tick()+1) - s.clock.Room())
}

// TickRate returns the room's ticks a second.
func (s *Session) TickRate() int { return s.world.Rules.Format.TickRate }

// CellSize returns the edge of the room's cells of interest, in metres.
func (s *Session) CellSize() float64 { return s.world.Rules.CellSize }

// Focus centres this peer's area of interest: the nine cells round a point.
// Outside it, and outside the surroundings of what it owns, a peer knows what
// exists and who owns it but gets no stream. Until the first Focus, everything
// is of interest.
//
// Call it before the session is ready to get the nearest objects first.
func (s *Session) Focus(pos Vec3) error {
	if err := check.Position(pos); err != nil {
		return err
	}
	moved := s.interest.SetFocus(pos)
	s.tendSoon = s.tendSoon || moved
	return nil
}

// SetAway tells the room that this peer is about to be slow or paused, as in a
// hidden tab. While it is away it does not host, and hands its loose objects over.
func (s *Session) SetAway(away bool) {
	s.hosts.SetAway(away)
	s.tendSoon = true
}

// Leave starts to hand over what this peer owns. Go on calling Update until
// [Session.Departed], and then Close: that way its last messages and states
// arrive even on a lossy link.
func (s *Session) Leave() {
	if s.roster.Leaving {
		return
	}
	s.roster.Leaving, s.leftAt, s.tendSoon = true, s.clock.Now(), true
	for o := range s.world.OwnedBy(s.roster.Self) {
		if o.Avatar() {
			s.lifecycle.Despawn(o)
		}
	}
	s.tend()
}

// Departed reports whether the others have all that Leave had for them, or a
// second has passed.
func (s *Session) Departed() bool {
	waiting := func(p *presence.Peer) bool {
		return s.roster.LinkAlive(p) && (p.Withheld > 0 || s.spread.Pending(p) || s.values.Pending(p))
	}
	return s.roster.Closed || s.roster.Leaving && (s.clock.Since(s.leftAt) >= leaveWithin || !slices.ContainsFunc(s.roster.Members(), waiting))
}

// Close leaves the room and closes the transport. The hosts carry on at once
// with whatever [Session.Leave] has not handed over.
func (s *Session) Close() error {
	if s.roster.Closed {
		return nil
	}
	s.Leave()
	s.sender.Frame(false)
	s.roster.Closed = true
	s.sender.Goodbye()
	return s.net.Close()
}
