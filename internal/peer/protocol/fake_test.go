package protocol

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/signaling"
)

const tick = time.Second / 60

// fakeRoom ticks at 60 Hz, is ready after a second, and notes the ops that reach it.
type fakeRoom struct {
	start    time.Time
	ticks    int
	calls    []string
	flood    int // messages to receive at each tick
	flooded  int
	left     time.Time
	isClosed bool
}

func (r *fakeRoom) time() time.Duration { return time.Duration(r.ticks) * time.Second / 60 }

func (r *fakeRoom) Update(now time.Time, observer Observer) error {
	for !r.NextUpdate().After(now) {
		if r.ticks++; r.ticks == 60 {
			observer.Event(Ready("me"))
		}
		observer.Ticked(r.time())
		for range r.flood {
			r.flooded++
			observer.Event(Message("you", []byte(strings.Repeat("x", 60_000))))
		}
	}
	return nil
}

func (r *fakeRoom) NextUpdate() time.Time { return r.start.Add(r.time() + tick + 1) }
func (r *fakeRoom) Name() string          { return "me" }
func (r *fakeRoom) Stats() Stats          { return Stats{Links: []LinkStats{{Peer: "you", RoundTrip: 0.08}}} }
func (r *fakeRoom) Rules() Rules          { return Rules{TickRate: 60} }
func (r *fakeRoom) Leave()                { r.left = time.Now() }
func (r *fakeRoom) Departed() bool        { return time.Since(r.left) > 100*time.Millisecond }
func (r *fakeRoom) Close() error          { r.isClosed = true; return nil }
func (r *fakeRoom) Bodies() []scene.Body  { return []scene.Body{scene.Car("car"), scene.Point("me-1")} }

func (r *fakeRoom) Body(name string) (scene.Body, bool) {
	for _, body := range r.Bodies() {
		if body.Name == name {
			return body, true
		}
	}
	return scene.Body{}, false
}

func (r *fakeRoom) State(s *State, names []string, now time.Time) {
	*s = State{Time: r.time(), Clock: now.Sub(r.start), Peers: []string{"me"}}
	if names == nil {
		names = []string{"car", "me-1"}
	}
	for _, name := range names {
		s.Objects = append(s.Objects, Object{Name: name})
	}
}

func (r *fakeRoom) note(op, object string, rest ...any) error {
	if object == "nothing" {
		return fmt.Errorf("there is no object named %q", object)
	}
	r.calls = append(r.calls, strings.TrimSpace(fmt.Sprintln(append([]any{op, object}, rest...)...)))
	return nil
}

func (r *fakeRoom) Spawn(b scene.Body) error              { return r.note("spawn", b.Name, b.Sphere) }
func (r *fakeRoom) Save() error                           { return r.note("save", "") }
func (r *fakeRoom) StateSession() (*baton.Session, error) { return nil, errors.ErrUnsupported }
func (r *fakeRoom) Walk(o string, g Gait) error           { return r.note("walk", o, g) }
func (r *fakeRoom) Push(o string, b Blow) error           { return r.note("push", o, b) }
func (r *fakeRoom) Despawn(o string) error                { return r.note("despawn", o) }
func (r *fakeRoom) Enter(o string) error                  { return r.note("enter", o) }
func (r *fakeRoom) Exit(o string) error                   { return r.note("exit", o) }
func (r *fakeRoom) Grab(o string) error                   { return r.note("grab", o) }
func (r *fakeRoom) Release(o string) error                { return r.note("release", o) }
func (r *fakeRoom) Drive(o string, c Controls) error      { return r.note("drive", o, c) }
func (r *fakeRoom) Impulse(o string, v geom.Vec3) error   { return r.note("impulse", o, v) }
func (r *fakeRoom) Remove(peer string) error              { return r.note("remove", peer) }
func (r *fakeRoom) Focus(v geom.Vec3) error               { return r.note("focus", "on", v) }
func (r *fakeRoom) Send(to string, data []byte) error     { return r.note("send", to, string(data)) }

func (r *fakeRoom) Set(o string, change Change) error {
	motion, word, data := geom.Motion{Vel: geom.Vec3{9, 9, 9}}, uint16(9), []byte("old")
	change.Apply(&motion, &word, &data)
	return r.note("set", o, motion, word, string(data), change.Teleport)
}

// fakeLobby takes a tenth of a second to close or open the room.
type fakeLobby struct{ closed atomic.Bool }

func (l *fakeLobby) Room() signaling.Room {
	return signaling.Room{Name: "yard", Closed: l.closed.Load()}
}

func (l *fakeLobby) ChangeRoom(change signaling.Change) error {
	time.AfterFunc(100*time.Millisecond, func() { l.closed.Store(*change.Closed) })
	return nil
}

// harness is a running server with one client, for use under synctest.
type harness struct {
	*testing.T
	room   *fakeRoom
	lobby  *fakeLobby
	server *Server
	client *Client
	output *io.PipeReader
	events *bufio.Reader
	ended  chan error
}

func start(t *testing.T) *harness {
	h := &harness{T: t, room: &fakeRoom{start: time.Now()}, lobby: &fakeLobby{}, ended: make(chan error, 1)}
	h.server = NewServer(h.room, h.lobby)
	reader, writer := io.Pipe()
	h.client, h.output, h.events = h.server.Attach(writer), reader, bufio.NewReader(reader)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		h.ended <- h.server.Run(ctx)
		close(h.ended)
	}()
	t.Cleanup(func() {
		cancel()
		if err := <-h.ended; err != nil {
			t.Error(err)
		}
		reader.Close()
		_ = h.client.Close()
	})
	return h
}

type decoded struct {
	Event, Op, Message, Room string
	Closed                   bool
	Time, Clock              float64
	Objects, Bodies          []struct{ Name string }
	Links                    []LinkStats
}

func (h *harness) next() (event decoded) {
	h.Helper()
	line, err := h.events.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &event) != nil {
		h.Fatalf("read %q, %v", line, err)
	}
	return event
}

func (h *harness) expect(kind string) decoded {
	h.Helper()
	event := h.next()
	if event.Event != kind {
		h.Fatalf("got %+v, want a %s event", event, kind)
	}
	return event
}

func (h *harness) feed(lines ...string) {
	h.Helper()
	h.client.ReadOps(strings.NewReader(strings.Join(lines, "\n")))
}
