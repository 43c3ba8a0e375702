package main

// #include "glue.h"
import "C"

import (
	"context"

	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/signaling"
)

//export baton_go_list_rooms
func baton_go_list_rooms(url, token *C.const_char, first *C.const_property, count C.size_t, timeout C.double, found C.baton_room_found, user C.uintptr_t) C.baton_error {
	properties, badProperties := goProperties(&first, count)
	return call(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), binding.Duration(float64(timeout)))
		defer cancel()
		list, err := binding.ListRooms(ctx, goText(url), signaling.ListOptions{Properties: properties, Token: goText(token)})
		var m memory
		defer m.free()
		for _, listed := range list {
			C.call_found(found, user, lend(&m, m.roomInfo(listed)))
		}
		return err
	}, given("url", url), given("found", (*[0]byte)(found)), badProperties, check.Within("the timeout in seconds", timeout, 0.001, 3600))
}

//export baton_go_get_room_info
func baton_go_get_room_info(h C.baton_room, out *C.baton_room_info) C.baton_error {
	return onRoom(h, func(r *room) error { store(out, r.roomInfo(r.Info())); return nil }, sized("info", out))
}

func changeRoom(h C.baton_room, change signaling.Change, faults ...error) C.baton_error {
	return onRoom(h, func(r *room) error { return r.ChangeRoom(change) }, faults...)
}

//export baton_go_set_closed
func baton_go_set_closed(h C.baton_room, closed C.bool) C.baton_error {
	return changeRoom(h, signaling.Change{Closed: new(bool(closed))})
}

//export baton_go_set_listed
func baton_go_set_listed(h C.baton_room, listed C.bool) C.baton_error {
	return changeRoom(h, signaling.Change{Listed: new(bool(listed))})
}

//export baton_go_set_properties
func baton_go_set_properties(h C.baton_room, first *C.const_property, count C.size_t) C.baton_error {
	properties, err := goProperties(&first, count)
	return changeRoom(h, signaling.Change{Properties: properties}, err)
}
