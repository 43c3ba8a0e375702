package main

// #include "glue.h"
import "C"

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
)

var rooms binding.Table[*room]

// room is a binding.Room with the memory that it has lent to C.
type room struct {
	*binding.Room
	memory
	turn   *turn
	name   string
	events []binding.Event // those that are yet to be polled
	poses  []C.baton_shown // in C's memory
}

// turn lets one thread at a time use a room, or a simulated network and its rooms.
// Two at once could corrupt a map, which ends the process and cannot be recovered from.
type turn struct{ thread atomic.Uintptr }

// take runs f, which may be inside another of this thread's.
func (t *turn) take(f func() error) error {
	if thread := uintptr(C.thread_id()); t.thread.Load() != thread {
		if !t.thread.CompareAndSwap(0, thread) {
			return binding.Busy.Wrap(errors.New("another thread is using the room"))
		}
		defer t.thread.Store(0)
	}
	return f()
}

// onRoom is call, for a function on a room in any state.
func onRoom(h C.baton_room, body func(*room) error, faults ...error) C.baton_error {
	return call(func() error {
		r, err := rooms.Get(binding.Handle(h.handle))
		if err != nil {
			return err
		}
		return r.turn.take(func() error {
			if _, err := rooms.Get(binding.Handle(h.handle)); err != nil {
				return err // another thread has closed it meanwhile
			}
			return body(r)
		})
	}, faults...)
}

// read is onRoom, for a function that reads a session once it is ready. That still
// works after the end, for those who handle the events that came with the last.
func read(h C.baton_room, body func(*room, *baton.Session) error, faults ...error) C.baton_error {
	return onRoom(h, func(r *room) error {
		if s := r.Session(); s != nil && s.Ready() && !r.Open() {
			return body(r, s)
		}
		return r.Do(func(s *baton.Session) error {
			if !s.Ready() {
				return baton.ErrNotReady
			}
			return body(r, s)
		})
	}, faults...)
}

// readObject is read, for a function on an object.
func readObject(h C.baton_room, name *C.const_char, body func(*room, *baton.Object) error, faults ...error) C.baton_error {
	return read(h, func(r *room, s *baton.Session) error {
		o, err := find(s, goText(name))
		if err != nil {
			return err
		}
		return body(r, o)
	}, append(faults, given("the object's name", name))...)
}

// act is onRoom, for a function that changes a session.
func act(h C.baton_room, body func(*baton.Session) error, faults ...error) C.baton_error {
	return onRoom(h, func(r *room) error { return r.Act(body) }, faults...)
}

// actOn is act, for a function on an object.
func actOn(h C.baton_room, name *C.const_char, body func(s *baton.Session, name string) error, faults ...error) C.baton_error {
	return act(h, func(s *baton.Session) error { return body(s, goText(name)) }, append(faults, given("the object's name", name))...)
}

func find(s *baton.Session, name string) (*baton.Object, error) {
	switch o := s.Object(name); {
	case !s.Ready():
		return nil, baton.ErrNotReady
	case o == nil:
		return nil, fmt.Errorf("object %q is %w", name, baton.ErrUnknown)
	default:
		return o, nil
	}
}

// open gives C a handle for a room that has just been made.
func open(made *binding.Room, options binding.Options, t *turn) C.baton_room {
	return C.baton_room{C.uint32_t(rooms.Add(&room{Room: made, turn: t, name: options.Mesh.Name}))}
}

//export baton_go_join
func baton_go_join(url *C.const_char, from *C.const_options, out *C.baton_room) C.baton_error {
	return call(func() error {
		options, err := goOptions(from, goText(url))
		if err != nil {
			return err
		}
		made, err := binding.Join(goText(url), options)
		if err == nil {
			*out = open(made, options, &turn{})
		}
		return err
	}, given("url", url), given("options", from), given("room", out))
}

//export baton_go_update
func baton_go_update(h C.baton_room) C.baton_error {
	return onRoom(h, func(r *room) (err error) {
		if err := r.Idle(); err != nil {
			return err
		}
		r.events = nil
		r.free()
		r.events, err = r.Update()
		return err
	})
}

//export baton_go_leave
func baton_go_leave(h C.baton_room) C.baton_error {
	return onRoom(h, func(r *room) error { r.Leave(); return nil })
}

//export baton_go_close
func baton_go_close(h C.baton_room) C.baton_error {
	return onRoom(h, func(r *room) error {
		if err := r.Idle(); err != nil {
			return err
		}
		_, _ = rooms.Remove(binding.Handle(h.handle)) // onRoom has just found it
		defer r.free()
		defer C.free(unsafe.Pointer(unsafe.SliceData(r.poses)))
		return r.Close()
	})
}

//export baton_go_poll
func baton_go_poll(h C.baton_room, out *C.baton_event) C.baton_error {
	none := false
	code := onRoom(h, func(r *room) error {
		if none = len(r.events) == 0; !none {
			store(out, r.event(r.events[0]))
			r.events = r.events[1:]
		}
		return nil
	}, sized("event", out))
	if none {
		return C.BATON_NO_EVENT
	}
	return code
}

func (m *memory) event(e binding.Event) C.baton_event {
	event := C.baton_event{
		kind: C.baton_event_kind(e.Kind), id: C.int32_t(e.ID),
		object: m.text(e.Object), peer: m.text(e.Peer), parent: m.text(e.Parent), key: m.text(e.Key), player: m.text(e.Player),
		data: m.bytes(e.Data), data_size: C.size_t(len(e.Data)), question: C.uint64_t(e.Question),
		message: m.text(""), error: C.baton_error(binding.CodeOf(e.Err)),
		bytes: C.int32_t(e.Bytes), total: C.int32_t(e.Total), held: C.bool(e.Held),
	}
	if e.Err != nil {
		event.message = m.text(e.Err.Error())
	}
	if e.Evidence != nil {
		event.evidence = m.evidence(*e.Evidence)
	}
	switch c := e.Contact; e.Kind {
	case binding.EventReady, binding.EventRoom:
		event.room = lend(m, m.roomInfo(e.Room))
	case binding.EventContact:
		event.contact = lend(m, C.baton_contact{
			a: m.text(nameOf(c.A)), b: m.text(nameOf(c.B)), pos: cVec(c.Point), normal: cVec(c.Normal),
			impulse: C.double(c.Impulse), began: C.bool(c.Began), sensor: C.bool(c.Sensor), mine: C.bool(c.Mine),
		})
	}
	return event
}

//export baton_go_watch_contacts
func baton_go_watch_contacts(h C.baton_room, on C.bool) C.baton_error {
	return onRoom(h, func(r *room) error { r.WatchContacts(bool(on)); return nil })
}
