package headless

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/rollback/arena"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/transport"
)

const (
	// confirmEvery is the ticks between two confirmed events.
	confirmEvery = 60
	// pollEvery is well under a tick, because in lockstep the others wait while
	// a datagram lies unread.
	pollEvery = 4 * time.Millisecond
)

// inputRoom is a rollback.Session on an arena, as a protocol.Room. An op only
// queues an input, so a refusal comes later, once its tick is final.
type inputRoom struct {
	arenaWorld
	session  *rollback.Session
	syncTest *rollback.SyncTest // or nil
	name     string
	tick     time.Duration
	observer protocol.Observer // of the Update that is running
	updated  time.Time
	reached  int           // the ticks that have run at least once
	stepTime time.Duration // a moving average
	ready    bool
}

func (o Options) inputConfig() (rollback.Config, error) {
	mode, err := rollback.ParseMode(string(o.Mode))
	config := rollback.Config{
		Mode: mode, TickRate: cmp.Or(o.Session.TickRate, 60), Players: o.Players, Spectator: o.Spectate,
		Blank: o.Session.Scene == nil, Budget: o.Session.Budget * 1000, InputDelay: o.InputDelay, Label: arena.Label,
	}
	return config, cmp.Or(err, config.Validate())
}

func openInputs(network transport.Transport, options Options, record io.Writer) (protocol.Room, error) {
	config, err := options.inputConfig()
	if err != nil {
		return nil, err
	}
	config.Record = record
	world, err := arena.New(options.Session.Scene, config.TickRate)
	if err != nil {
		return nil, err
	}
	room := &inputRoom{arenaWorld: arenaWorld{world}, name: network.Self().Name, tick: time.Second / time.Duration(config.TickRate)}
	var game rollback.Game = watchedArena{world, room}
	if options.SyncTest > 0 {
		room.syncTest = rollback.NewSyncTest(game, options.SyncTest)
		game = room.syncTest
	}
	room.session, err = rollback.NewSession(network, game, config)
	return room, err
}

// watchedArena tells a room of each tick, since one Update may run several.
type watchedArena struct {
	*arena.Arena
	room *inputRoom
}

func (w watchedArena) Step(frame rollback.Frame) []any {
	start, room := time.Now(), w.room
	effects := w.Arena.Step(frame)
	room.stepTime += (time.Since(start) - room.stepTime) / 32
	if frame.Tick >= room.reached && room.ready {
		room.reached = frame.Tick + 1
		room.observer.Ticked(w.Time())
	}
	return effects
}

func (r *inputRoom) Update(now time.Time, observer protocol.Observer) error {
	r.observer, r.updated = observer, now
	for _, event := range r.session.Update(now) {
		switch event.(type) {
		case rollback.Ready:
			r.ready = true
		case rollback.Restored:
			r.reached = r.session.Tick()
		}
		if translated, ok := translateInputEvent(event, r.name); ok {
			observer.Event(translated)
		}
	}
	if r.syncTest != nil && r.syncTest.Err() != nil {
		return r.syncTest.Err()
	}
	return r.session.Err()
}

// translateInputEvent leaves out what does not concern the named peer.
func translateInputEvent(event rollback.Event, self string) (protocol.Event, bool) {
	switch e := event.(type) {
	case rollback.Ready:
		return protocol.Ready(self), true
	case rollback.Joined:
		return protocol.Joined(e.Player), e.Player != self
	case rollback.Left:
		if e.Player == self {
			return protocol.Notice("dropped", self, uint64(e.Tick)), true
		}
		return protocol.Left(e.Player), true
	case rollback.Confirmed:
		if e.Tick%confirmEvery == 0 {
			return protocol.Confirmed(uint64(e.Tick), e.Hash), true
		}
	case rollback.Effect:
		return translateEffect(e.Value, self)
	case rollback.Restored:
		return protocol.Notice(protocol.KindRestored, e.From, uint64(e.Tick)), true
	case rollback.Desync:
		return protocol.Desync(e.Peer, uint64(e.Tick), e.Majority), true
	case rollback.Equivocation:
		return protocol.Equivocation(e.Peer, uint64(e.Tick), e.Witness), true
	case rollback.Message:
		return protocol.Message(e.From, e.Data), true
	case rollback.Fault:
		return protocol.Error("", e.Err), true
	}
	return protocol.Event{}, false
}

func translateEffect(effect any, self string) (protocol.Event, bool) {
	switch e := effect.(type) {
	case arena.Spawned:
		return protocol.Spawned(e.Object), true
	case arena.Despawned:
		return protocol.Despawned(e.Object), true
	case arena.Seat:
		return protocol.Owner(e.Object, e.Player, e.Held), true
	case arena.Refused:
		return protocol.Error(e.Op, e.Err), e.Player == self
	}
	return protocol.Event{}, false
}

func (r *inputRoom) NextUpdate() time.Time { return r.updated.Add(pollEvery) }
func (r *inputRoom) Name() string          { return r.name }
func (r *inputRoom) Close() error          { return r.session.Close() }

func (r *inputRoom) Rules() protocol.Rules {
	return protocol.Rules{TickRate: int(time.Second / r.tick)}
}

func (r *inputRoom) Leave()         { r.session.Leave() }
func (r *inputRoom) Departed() bool { return r.session.Departed() }

func (r *inputRoom) Spawn(body scene.Body) error {
	input, err := arena.Spawn(body)
	if err != nil {
		return err
	}
	return r.session.Input(input)
}

func (r *inputRoom) Despawn(object string) error       { return r.session.Input(arena.Despawn(object)) }
func (r *inputRoom) Enter(object string) error         { return r.session.Input(arena.Enter(object)) }
func (r *inputRoom) Exit(object string) error          { return r.session.Input(arena.Exit(object)) }
func (r *inputRoom) Send(to string, data []byte) error { return r.session.Send(to, data) }

func (r *inputRoom) Drive(object string, controls protocol.Controls) error {
	return r.session.Input(arena.Drive(object, arena.Controls(controls)))
}

func (r *inputRoom) Impulse(object string, impulse geom.Vec3) error {
	return r.session.Input(arena.Impulse(object, impulse))
}

func (r *inputRoom) Push(object string, blow protocol.Blow) error {
	input := arena.Impulse(object, blow.Impulse)
	if blow.At != nil {
		input = arena.Push(object, blow.Impulse, *blow.At)
	}
	if err := r.session.Input(input); err != nil || blow.Twist == (geom.Vec3{}) {
		return err
	}
	return r.session.Input(arena.Twist(object, blow.Twist))
}

func (r *inputRoom) Walk(object string, gait protocol.Gait) error {
	err := r.session.Input(arena.Walk(object, arena.Gait{Vel: gait.Vel, Turn: gait.Turn, Crouch: gait.Crouch}))
	if err != nil || gait.Jump == 0 {
		return err
	}
	return r.session.Input(arena.Jump(object, gait.Jump))
}

var errStateModeOnly = fmt.Errorf("only --mode %s has this op: here every peer simulates everything", State)

func (r *inputRoom) Grab(string) error                 { return errStateModeOnly }
func (r *inputRoom) Release(string) error              { return errStateModeOnly }
func (r *inputRoom) Set(string, protocol.Change) error { return errStateModeOnly }
func (r *inputRoom) Save() error                       { return errStateModeOnly }
func (r *inputRoom) Remove(string) error               { return errStateModeOnly }
func (r *inputRoom) Focus(geom.Vec3) error             { return errStateModeOnly }

func (r *inputRoom) StateSession() (*baton.Session, error) { return nil, errStateModeOnly }

func (r *inputRoom) State(s *protocol.State, names []string, now time.Time) {
	r.state(s, names)
	s.Clock += min(time.Duration(r.session.Fraction()*float64(r.tick))+now.Sub(r.updated), r.tick)
	s.Peers = append(slices.Clone(r.session.Peers()), r.name)
	slices.Sort(s.Peers)
	if sealer := r.session.Sealer(); sealer != "" {
		s.Hosts = []string{sealer}
	}
}

func (r *inputRoom) Stats() protocol.Stats {
	from := r.session.Stats()
	stats := protocol.Stats{
		Tick:     uint64(r.session.Tick()),
		TickTime: r.stepTime.Seconds(),
		Links:    make([]protocol.LinkStats, len(from.Links)),
		Extra: map[string]float64{
			"final_ticks": float64(r.session.Final()), "input_delay_ticks": float64(from.InputDelay), "ahead_ticks": from.Ahead,
			"rollbacks": float64(from.Rollbacks), "resimulated_ticks": float64(from.Resimulated),
		},
	}
	for object := range r.world.Objects(1) {
		if object.Owner == r.name {
			stats.Owned++
		}
	}
	for i, link := range from.Links {
		stats.Links[i] = protocol.LinkStats{
			Peer: link.Peer, Path: string(link.Path), RoundTrip: link.RTT.Seconds(), Jitter: link.Jitter.Seconds(),
			Loss: link.Loss, BytesSent: link.BytesSent, BytesReceived: link.BytesReceived,
		}
	}
	return stats
}
