package binding_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/server"
)

func wantCode(t *testing.T, err error, want binding.Code) {
	t.Helper()
	if got := binding.CodeOf(err); got != want {
		t.Fatalf("got %v (%v), want %v", got, err, want)
	}
}

func TestAHandleIsOfOneTableAndEndsForGood(t *testing.T) {
	var texts binding.Table[string]
	var numbers binding.Table[int]
	first, other := texts.Add("first"), numbers.Add(1)
	if text, err := texts.Remove(first); text != "first" || err != nil {
		t.Fatal(text, err)
	}
	texts.Add("second")
	for _, stale := range []binding.Handle{0, first, other} {
		_, err := texts.Get(stale)
		wantCode(t, err, binding.StaleHandle)
	}
}

func TestErrorsHaveCodes(t *testing.T) {
	wantCode(t, nil, binding.OK)
	wantCode(t, errors.New("anything"), binding.Invalid)
	wantCode(t, fmt.Errorf("the car is %w", baton.ErrTaken), binding.Taken)
	wantCode(t, &signaling.Refusal{Code: signaling.ErrRoomFull}, binding.RoomFull)
	wantCode(t, binding.Unreachable.Wrap(context.DeadlineExceeded), binding.Unreachable)
	wantCode(t, binding.Guard(func() error { panic("a bug") }), binding.Internal)
}

func TestWildTimesAreNegative(t *testing.T) {
	for _, seconds := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e10} {
		if d := binding.Duration(seconds); d >= 0 {
			t.Errorf("%v seconds became %v", seconds, d)
		}
	}
}

func TestAnEngineHasJustTheAbilitiesItIsGiven(t *testing.T) {
	for set := range 8 {
		var all struct {
			baton.MoveTracker
			baton.Scenery
			baton.ContactDetails
		}
		if set&1 != 0 {
			all.MoveTracker = &all
		}
		if set&2 != 0 {
			all.Scenery = &all
		}
		if set&4 != 0 {
			all.ContactDetails = &all
		}
		engine := binding.Extend(baton.NoPhysics(), all.MoveTracker, all.Scenery, all.ContactDetails)
		_, tracks := engine.(baton.MoveTracker)
		_, casts := engine.(baton.Scenery)
		_, details := engine.(baton.ContactDetails)
		if tracks != (set&1 != 0) || casts != (set&2 != 0) || details != (set&4 != 0) {
			t.Errorf("given %03b, it tracks: %v, casts: %v, details: %v", set, tracks, casts, details)
		}
	}
}

func join(t *testing.T, url, name string) *binding.Room {
	t.Helper()
	room, err := binding.Join(url, binding.Options{Mesh: mesh.Options{Name: name, Loopback: true}})
	wantCode(t, err, binding.OK)
	t.Cleanup(func() { wantCode(t, room.Close(), binding.OK) })
	return room
}

// await updates a real room until it gives an event of some kind.
func await(t *testing.T, room *binding.Room, kind binding.Kind) binding.Event {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		events, err := room.Update()
		wantCode(t, err, binding.OK)
		for _, event := range events {
			if event.Kind == kind {
				return event
			}
		}
	}
	t.Fatalf("no %v event came", kind)
	return binding.Event{}
}

func TestARealRoomJoinsChangesAndLeaves(t *testing.T) {
	signal, err := server.New(server.Config{})
	wantCode(t, err, binding.OK)
	web := httptest.NewServer(signal)
	t.Cleanup(func() { signal.Close(); web.Close() })
	url := "ws" + strings.TrimPrefix(web.URL, "http") + "/yard"

	room := join(t, url, "red")
	wantCode(t, room.Do(func(*baton.Session) error { return nil }), binding.NotReady)
	if ready := await(t, room, binding.EventReady); ready.Room.Name != "yard" {
		t.Fatalf("it is ready in %+v", ready.Room)
	}
	wantCode(t, room.ChangeRoom(signaling.Change{Closed: new(true)}), binding.OK)
	if changed := await(t, room, binding.EventRoom); !changed.Room.Closed {
		t.Fatalf("it became %+v", changed.Room)
	}
	wantCode(t, await(t, join(t, url, "late"), binding.EventClosed).Err, binding.RoomClosed)

	room.Leave()
	wantCode(t, await(t, room, binding.EventClosed).Err, binding.OK)
	_, err = room.Update()
	wantCode(t, err, binding.Closed)
}

func TestADialEndsWithTheRoomOrWithItsCause(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	wantCode(t, err, binding.OK)
	url := "ws://" + silent.Addr().String() + "/yard"
	wantCode(t, join(t, url, "closes").Close(), binding.OK)
	leaves := join(t, url, "leaves")
	leaves.Leave()
	wantCode(t, await(t, leaves, binding.EventClosed).Err, binding.OK)

	wantCode(t, silent.Close(), binding.OK)
	wantCode(t, await(t, join(t, url, "fails"), binding.EventClosed).Err, binding.Unreachable)
	_, err = binding.Join(url, binding.Options{Mesh: mesh.Options{Name: "red", Loopback: true, RelayLimit: -1}})
	wantCode(t, err, binding.Invalid)
}

func TestCallbacksCannotReenterAndAPanicEndsTheRoom(t *testing.T) {
	network := binding.NewNetwork(1)
	var room *binding.Room
	room, err := network.Join(binding.Options{Mesh: mesh.Options{Name: "red"}, Session: baton.Config{OnTick: func() {
		_, err := room.Update()
		wantCode(t, err, binding.Busy)
		wantCode(t, room.Close(), binding.Busy)
		wantCode(t, room.Act(func(s *baton.Session) error { return s.Values().Add("ticks", 1) }), binding.OK)
		panic("a bug")
	}}})
	wantCode(t, err, binding.OK)
	for range 600 {
		network.Network.Advance(time.Second / 60)
		if events, _ := room.Update(); len(events) > 0 && events[len(events)-1].Kind == binding.EventClosed {
			wantCode(t, events[len(events)-1].Err, binding.Internal)
			break
		}
	}
	wantCode(t, room.Do(func(*baton.Session) error { return nil }), binding.Internal)
	wantCode(t, room.Close(), binding.OK)
}
