package main

// #include "glue.h"
import "C"

import (
	"fmt"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
)

//export baton_go_send
func baton_go_send(h C.baton_room, to *C.const_char, data *C.const_void, size C.size_t) C.baton_error {
	bytes, err := goBytes(data, size)
	return act(h, func(s *baton.Session) error {
		// An object's owner can be empty, and what is meant for that must not go to everybody.
		if to != nil && *to == 0 {
			return fmt.Errorf("a peer with no name is %w", baton.ErrUnknown)
		}
		return s.Send(goText(to), bytes)
	}, err)
}

//export baton_go_ask
func baton_go_ask(h C.baton_room, to *C.const_char, data *C.const_void, size C.size_t, timeout C.double, out *C.uint64_t) C.baton_error {
	bytes, err := goBytes(data, size)
	return act(h, func(s *baton.Session) error {
		question, err := s.Ask(goText(to), bytes, binding.Duration(float64(timeout)))
		if err == nil {
			*out = C.uint64_t(question)
		}
		return err
	}, given("to", to), err, given("question", out))
}

//export baton_go_answer
func baton_go_answer(h C.baton_room, question C.uint64_t, data *C.const_void, size C.size_t) C.baton_error {
	bytes, err := goBytes(data, size)
	return act(h, func(s *baton.Session) error { return s.Answer(uint64(question), bytes) }, err)
}

//export baton_go_take
func baton_go_take(h C.baton_room, object *C.const_char) C.baton_error {
	return actOn(h, object, (*baton.Session).Take)
}

//export baton_go_save
func baton_go_save(h C.baton_room) C.baton_error { return act(h, (*baton.Session).Save) }

//export baton_go_remove
func baton_go_remove(h C.baton_room, peer *C.const_char) C.baton_error {
	return act(h, func(s *baton.Session) error { return s.Remove(goText(peer)) }, given("peer", peer))
}

//export baton_go_focus
func baton_go_focus(h C.baton_room, pos C.baton_vec3) C.baton_error {
	return act(h, func(s *baton.Session) error { return s.Focus(goVec(pos)) })
}

//export baton_go_set_away
func baton_go_set_away(h C.baton_room, away C.bool) C.baton_error {
	return act(h, func(s *baton.Session) error { s.SetAway(bool(away)); return nil })
}
