package rollback

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/baton/baton/transport"
)

// Session is one peer's part in a room. One goroutine at a time may use it, and
// only Close waits for the network.
type Session struct {
	config Config
	net    transport.Transport
	self   transport.Peer
	// version digests the game's, which every peer must share.
	version uint32
	events  []Event
	err     error // see Err

	leaving, closed bool
	leftAt          time.Duration // on the clock awake

	// now is the time of the latest Update. awake is the time spent running, in
	// which a pause counts for little: a peer that was frozen must not conclude
	// that the others were silent.
	now   time.Time
	awake time.Duration

	peers      []*peer
	generation uint64 // of the newest link
	scratch    []byte

	// ledger is nil until this peer has founded a room or been sent one.
	ledger *ledger
	election
	sealer *sealer // nil unless this peer is the sealer
	own    stream
	// ownUntil is the tick after the last final one that has an input of this peer.
	ownUntil int

	timeline timeline
	pace     pace
	audit    audit
	recorder *recorder // nil if there is no recording, or it has stopped
	// recordErr is why the recording stopped.
	recordErr error
	stats     Stats
}

// NewSession joins the room on a transport. If the room has no world yet, the
// game's present one may become it. Otherwise the game is sent the room's.
func NewSession(net transport.Transport, game Game, config Config) (*Session, error) {
	config, err := config.complete()
	if err != nil {
		return nil, err
	}
	s := &Session{config: config, net: net, self: net.Self(), version: crc32.ChecksumIEEE([]byte(versionOf(game)))}
	if len(s.self.Name) > maxName {
		return nil, fmt.Errorf("rollback: a name of %d bytes is %w: the limit is %d", len(s.self.Name), ErrTooLarge, maxName)
	}
	s.timeline = timeline{game: game, keepEvery: checkpointTicks}
	if config.Mode == Rollback {
		s.timeline.keepEvery = 1
	}
	if config.Record != nil {
		if s.recorder, err = newRecorder(config, versionOf(game)); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// checkpointTicks is the ticks between saved worlds in the lockstep modes, which
// go back only when the players or the sealer change.
const checkpointTicks = 30

// Update reads the network, runs the ticks that are due and sends. Call it once
// a frame. The caller owns the events that it returns.
func (s *Session) Update(now time.Time) []Event {
	if s.closed || s.err != nil {
		return nil
	}
	var elapsed time.Duration
	if !s.now.IsZero() {
		elapsed = max(now.Sub(s.now), 0)
	}
	s.now = now
	s.awake += min(elapsed, s.config.silence()/2)

	s.receive()
	s.elect()
	if s.ledger != nil {
		ticks := s.config.ticks(min(elapsed, s.config.silence()))
		s.keepPace(ticks)
		if s.sealer != nil {
			s.seal(ticks)
		}
		s.finalise()
		s.simulate()
		s.compareHashes()
		s.forgetFrames()
	}
	s.send()

	events := s.events
	s.events = nil
	return events
}

// Err returns why this peer cannot join the room, and otherwise nil. It wraps
// ErrMismatch: every peer that it found has another mode, tick rate or version.
// Update then does nothing more, and the session must be closed.
func (s *Session) Err() error { return s.err }

// Input gives the game an input from this player, to be applied once on every
// peer, in order. It copies data. Inputs given before this peer has a seat wait
// for one, and those not yet final when it rejoins through a Restored are dropped.
//
// Remote players are predicted to give no input. So send changes, such as a key
// going down, and keep what is held in the game's world.
func (s *Session) Input(data []byte) error {
	switch {
	case s.leaving:
		return ErrClosed
	case s.config.Spectator:
		return ErrSpectator
	case len(data) > MaxInput:
		return fmt.Errorf("an input of %d bytes is %w: the limit is %d", len(data), ErrTooLarge, MaxInput)
	case !s.own.add(timedInput{s.own.promised, bytes.Clone(data)}):
		return fmt.Errorf("%w: %d inputs of %d bytes in all are not yet final", ErrBacklog, len(s.own.inputs), s.own.bytes)
	}
	return nil
}

// Tick returns the number of ticks that the game's world has run, some of which
// may yet be run again.
func (s *Session) Tick() int { return s.timeline.present() }

// Final returns the number of ticks that have been confirmed.
func (s *Session) Final() int { return s.timeline.confirmed }

// Fraction returns how far the clock is from the latest tick to the next, from
// 0 to 1, for drawing between ticks.
func (s *Session) Fraction() float64 { return min(max(s.pace.clock-float64(s.Tick()), 0), 1) }

// Seed returns the room's random seed, or zero before Ready.
func (s *Session) Seed() uint64 {
	if s.ledger == nil {
		return 0
	}
	return s.ledger.room.seed
}

// Players names the players as of the last confirmed tick, longest seated first.
func (s *Session) Players() []string {
	if s.ledger == nil {
		return nil
	}
	return s.ledger.at(s.timeline.confirmed).roster.names()
}

// Sealer names the peer that seals frames. It is empty while there is none.
func (s *Session) Sealer() string {
	if s.sealer != nil {
		return s.self.Name
	}
	if p := s.leader(); p != nil {
		return p.id.Name
	}
	return ""
}

func (s *Session) emit(e Event) { s.events = append(s.events, e) }
