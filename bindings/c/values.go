package main

// #include "glue.h"
import "C"

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/strictjson"
)

func put(h C.baton_room, player, key *C.const_char, value any, faults ...error) C.baton_error {
	return act(h, func(s *baton.Session) error {
		return s.PlayerValues(goText(player)).Put(goText(key), value)
	}, append(faults, given("key", key))...)
}

//export baton_go_put
func baton_go_put(h C.baton_room, player, key, value *C.const_char) C.baton_error {
	if value == nil {
		return put(h, player, key, nil)
	}
	text := json.RawMessage(goText(value))
	return put(h, player, key, text, strictjson.CheckSyntax(text))
}

//export baton_go_put_text
func baton_go_put_text(h C.baton_room, player, key, text *C.const_char) C.baton_error {
	if text == nil {
		return put(h, player, key, nil)
	}
	return put(h, player, key, goText(text))
}

//export baton_go_put_number
func baton_go_put_number(h C.baton_room, player, key *C.const_char, number C.double) C.baton_error {
	return put(h, player, key, float64(number), check.Within("the number", number, -math.MaxFloat64, math.MaxFloat64))
}

//export baton_go_add
func baton_go_add(h C.baton_room, player, key *C.const_char, amount C.double) C.baton_error {
	return act(h, func(s *baton.Session) error {
		return s.PlayerValues(goText(player)).Add(goText(key), float64(amount))
	}, given("key", key))
}

// get decodes a value, and passes nil for one that is missing.
func get[T any](h C.baton_room, player, key *C.const_char, kind string, use func(*room, *T), fault error) C.baton_error {
	return read(h, func(r *room, s *baton.Session) error {
		var value *T
		if text := s.PlayerValues(goText(player)).Get(goText(key)); text != nil && json.Unmarshal(text, &value) != nil {
			return binding.Unsuitable.Wrap(fmt.Errorf("the value %q is not %s", goText(key), kind))
		}
		use(r, value)
		return nil
	}, given("key", key), fault)
}

//export baton_go_get
func baton_go_get(h C.baton_room, player, key *C.const_char, out **C.const_char) C.baton_error {
	return get(h, player, key, "JSON", func(r *room, value *json.RawMessage) {
		if *out = nil; value != nil {
			*out = r.bytes(*value)
		}
	}, given("json", out))
}

//export baton_go_get_text
func baton_go_get_text(h C.baton_room, player, key *C.const_char, out **C.const_char) C.baton_error {
	return get(h, player, key, "text", func(r *room, value *string) {
		if *out = nil; value != nil {
			*out = r.text(*value)
		}
	}, given("text", out))
}

//export baton_go_get_number
func baton_go_get_number(h C.baton_room, player, key *C.const_char, out *C.double) C.baton_error {
	return get(h, player, key, "a number", func(_ *room, value *float64) {
		if *out = 0; value != nil {
			*out = C.double(*value)
		}
	}, given("number", out))
}

//export baton_go_get_keys
func baton_go_get_keys(h C.baton_room, player *C.const_char, out *C.baton_names) C.baton_error {
	return read(h, func(r *room, s *baton.Session) error {
		*out = r.names(slices.Sorted(maps.Keys(s.PlayerValues(goText(player)).All())))
		return nil
	}, given("keys", out))
}
