package rollback

import "errors"

// Errors that calls return, or that a Fault wraps.
var (
	ErrClosed    = errors.New("session is closed, or is leaving")
	ErrSpectator = errors.New("a spectator gives no input")
	ErrTooLarge  = errors.New("too large")
	ErrBacklog   = errors.New("too much is waiting to be sent")
	ErrNoPeer    = errors.New("no such peer")
	ErrMismatch  = errors.New("it is set up differently")
)

// Event is one of Ready, Joined, Left, Confirmed, Effect, Restored, Desync,
// Equivocation, Message and Fault.
type Event interface{ event() }

// Ready comes once, when this peer has the room's world. Tick 0 may still be
// waiting for players.
type Ready struct{}

// Joined says that a player, perhaps this one, is in the room as of Tick.
type Joined struct {
	Tick   int
	Player string
}

// Left says that Tick is the last in which a player's input counts. If that is
// this peer, it was dropped, and it asks for a seat again by itself.
type Left struct {
	Tick   int
	Player string
}

// Confirmed says that a tick is final, and gives the world's hash after it.
// Ticks are confirmed in order and once each, except across a Restored.
type Confirmed struct {
	Tick int
	Hash uint64
}

// Effect is a value that Game.Step returned for a tick that is now final.
type Effect struct {
	Tick  int
	Value any
}

// Restored says that this peer's world was replaced by another peer's, and that
// Tick is the next to be confirmed. It follows a long absence, the losing side
// of a split, and a Desync that names this peer.
type Restored struct {
	Tick int
	From string
}

// Desync says that Peer's hash first differed from the room's at a final tick.
// That peer restores its world from the others by itself.
type Desync struct {
	Tick int
	Peer string
	// Majority is false if the vote was tied, as it is between two players. The
	// world of the player who has been in the room longest is then kept.
	Majority bool
}

// Equivocation says that Peer told Witness one thing about Tick and someone else
// another. The room's world is unharmed. Nothing is signed, so this is the word
// of Witness, not a proof.
type Equivocation struct {
	Tick          int
	Peer, Witness string
}

// Message is what another peer gave to Send.
type Message struct {
	From string
	Data []byte
}

// Fault reports a problem that the session outlives, such as a peer in another
// mode, a saved world that does not load or a recording that cannot be written.
type Fault struct{ Err error }

func (Ready) event()        {}
func (Joined) event()       {}
func (Left) event()         {}
func (Confirmed) event()    {}
func (Effect) event()       {}
func (Restored) event()     {}
func (Desync) event()       {}
func (Equivocation) event() {}
func (Message) event()      {}
func (Fault) event()        {}

// appendFinal appends the events of one final tick.
func appendFinal(events []Event, s step) []Event {
	tick := s.frame.Tick
	for _, name := range s.frame.Joined {
		events = append(events, Joined{tick, name})
	}
	for _, value := range s.effects {
		events = append(events, Effect{tick, value})
	}
	for _, name := range s.frame.Left {
		events = append(events, Left{tick, name})
	}
	return append(events, Confirmed{tick, s.hash})
}
