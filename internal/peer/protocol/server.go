package protocol

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/baton/baton/signaling"
)

// ErrGone means that the peer has left its room.
var ErrGone = errors.New("the peer has left the room")

// Server runs a room in real time, and shares it among any number of clients.
// Its methods may be called from any goroutine.
type Server struct {
	ready chan struct{} // closed at the ready event
	gone  chan struct{} // closed when it starts to leave

	// Ops take the lock and run at once, between two updates.
	mu        sync.Mutex
	room      Room
	lobby     Lobby
	lastRoom  signaling.Room // as the clients last heard of it
	lobbySeen time.Time
	clients   map[*Client]struct{}
	observers map[Observer]struct{}
	leaving   bool
	unnamed   int           // spawns that were given a name
	lastTick  time.Duration // its time on the room clock
	scratch   State
	// questionIDs are the ids of the ask ops that have no answer yet.
	questionIDs map[uint64]json.RawMessage
}

// NewServer returns a server that owns the room. Nothing happens until Run.
func NewServer(room Room, lobby Lobby) *Server {
	return &Server{
		ready:       make(chan struct{}),
		gone:        make(chan struct{}),
		room:        room,
		lobby:       lobby,
		lastRoom:    lobby.Room(),
		clients:     make(map[*Client]struct{}),
		observers:   make(map[Observer]struct{}),
		questionIDs: make(map[uint64]json.RawMessage),
	}
}

// Run updates the room until a quit op or the end of ctx, then leaves it
// cleanly and closes it.
func (s *Server) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, s.Quit)()
	for {
		next, departed, err := s.update()
		if departed || err != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.leave()
			return errors.Join(err, s.room.Close())
		}
		time.Sleep(min(time.Until(next), longestSleep))
	}
}

// longestSleep keeps the peer answering whatever NextUpdate says.
const longestSleep = 50 * time.Millisecond

func (s *Server) update() (next time.Time, departed bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	err = s.room.Update(now, observer{s})
	for client := range s.clients {
		client.sendContacts()
	}
	s.watchLobby(now)
	return s.room.NextUpdate(), s.leaving && s.room.Departed(), err
}

// Quit does what the quit op does.
func (s *Server) Quit() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leave()
}

func (s *Server) leave() {
	if !s.leaving {
		s.leaving = true
		close(s.gone)
		s.room.Leave()
	}
}

// Ready is closed once the room takes ops.
func (s *Server) Ready() <-chan struct{} { return s.ready }

// Gone is closed once the peer starts to leave, and takes no more ops.
func (s *Server) Gone() <-chan struct{} { return s.gone }

// With lends the room to f between two updates. It does not wait for Ready.
func (s *Server) With(f func(Room) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leaving {
		return ErrGone
	}
	return f(s.room)
}

// Observe tells o of every event and tick, until stop is called. It runs as f
// does in With, so it may read the room, and must not wait for anything.
func (s *Server) Observe(o Observer) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observers[o] = struct{}{}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.observers, o)
	}
}

// State returns the present state of every moving object, in memory of its own.
func (s *Server) State() (state State, err error) {
	err = s.With(func(room Room) error {
		room.State(&state, nil, time.Now())
		return nil
	})
	return state, err
}

// Stats returns the room's present measurements.
func (s *Server) Stats() (stats Stats, err error) {
	err = s.With(func(room Room) error {
		stats = room.Stats()
		return nil
	})
	return stats, err
}

// freeName names a spawn that came without a name. It starts with the peer's,
// so that two peers do not choose the same.
func (s *Server) freeName() string {
	for {
		s.unnamed++
		name := fmt.Sprintf("%s-%d", cut(s.room.Name(), 48), s.unnamed)
		if _, taken := s.room.Body(name); !taken {
			return name
		}
	}
}

// cut returns the whole characters in the first n bytes of s.
func cut(s string, n int) string {
	for len(s) > n {
		runes := []rune(s)
		s = string(runes[:len(runes)-1])
	}
	return s
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// observer passes what happens in an Update to the clients and observers.
type observer struct{ *Server }

func (o observer) Event(event Event) {
	if event.Kind == KindReady {
		if closed(o.ready) {
			return
		}
		close(o.ready)
		event = o.readyEvent()
	}
	event = o.withQuestionID(event)
	for client := range o.clients {
		client.send(event)
	}
	for other := range o.observers {
		other.Event(event)
	}
}

func (o observer) Ticked(at time.Duration) {
	for client := range o.clients {
		if client.watch.due(at, at-o.lastTick) && client.out.backlog() < skipWatchAt {
			client.sendState(client.watch.objects)
		}
	}
	for other := range o.observers {
		other.Ticked(at)
	}
	o.lastTick = at
}

// watch is a client's standing request for states.
type watch struct {
	objects      []string
	period, next time.Duration
}

// due picks the ticks that lie nearest to one a period.
func (w *watch) due(at, sinceLast time.Duration) bool {
	if w.period == 0 || sinceLast > 0 && at+min(sinceLast, w.period)/2 < w.next {
		return false
	}
	if w.next == 0 || at-w.next >= w.period || sinceLast <= 0 {
		w.next = at // at the start, and after a pause or a jump
	}
	w.next += w.period
	return true
}
