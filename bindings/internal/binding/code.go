package binding

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton"
	"github.com/baton/baton/signaling"
)

// Code is the cause of an error. Programs rely on the numbers and the words, so
// new ones go at the end.
type Code int32

// The codes. Those from NotReady to OtherScene are the session's errors, and
// those from Version on are the signal server's refusals.
const (
	OK          Code = iota
	Invalid          // an argument, an option or a scene is malformed
	StaleHandle      // it was closed, or never made
	Internal         // a fault in Baton, which ends the room
	NotReady
	Closed
	Removed
	Unknown
	NameTaken
	Taken
	NotOwner
	Unsuitable
	Range
	Full
	Busy
	Timeout
	OtherScene
	Unreachable // the signal server, or every peer of the room
	Version
	Origin
	Token
	Replaced
	RoomFull
	RoomClosed
	NoRoom
	ServerFull
	Rate
	Draining
)

var codes = [...]struct {
	word   string
	causes []error
}{
	OK:          {"ok", nil},
	Invalid:     {"invalid", []error{signaling.ErrBadRequest}},
	StaleHandle: {"stale_handle", nil},
	Internal:    {"internal", nil},
	NotReady:    {"not_ready", []error{baton.ErrNotReady}},
	Closed:      {"closed", []error{baton.ErrClosed}},
	Removed:     {"removed", []error{baton.ErrRemoved}},
	Unknown:     {"unknown", []error{baton.ErrUnknown}},
	NameTaken:   {"name_taken", []error{baton.ErrNameTaken, signaling.ErrNameTaken}},
	Taken:       {"taken", []error{baton.ErrTaken}},
	NotOwner:    {"not_owner", []error{baton.ErrNotOwner}},
	Unsuitable:  {"unsuitable", []error{baton.ErrUnsuitable}},
	Range:       {"range", []error{baton.ErrRange}},
	Full:        {"full", []error{baton.ErrFull}},
	Busy:        {"busy", []error{baton.ErrBusy}},
	Timeout:     {"timeout", []error{baton.ErrTimeout, context.DeadlineExceeded}},
	OtherScene:  {"other_scene", []error{baton.ErrOtherScene}},
	Unreachable: {"unreachable", nil},
	Version:     {"version", []error{signaling.ErrVersion}},
	Origin:      {"origin", []error{signaling.ErrOrigin}},
	Token:       {"token", []error{signaling.ErrToken}},
	Replaced:    {"replaced", []error{signaling.ErrReplaced}},
	RoomFull:    {"room_full", []error{signaling.ErrRoomFull}},
	RoomClosed:  {"room_closed", []error{signaling.ErrRoomClosed}},
	NoRoom:      {"no_room", []error{signaling.ErrNoRoom}},
	ServerFull:  {"server_full", []error{signaling.ErrServerFull}},
	Rate:        {"rate", []error{signaling.ErrRate}},
	Draining:    {"draining", []error{signaling.ErrDraining}},
}

// String returns the code's word, or nothing for a number that is no code.
func (c Code) String() string {
	if c < 0 || int(c) >= len(codes) {
		return ""
	}
	return codes[c].word
}

// Wrap gives an error this code, and keeps its message.
func (c Code) Wrap(err error) error { return coded{err, c} }

type coded struct {
	error
	code Code
}

func (c coded) Unwrap() error { return c.error }

// CodeOf returns an error's code: OK for nil, and Invalid if it has no other.
func CodeOf(err error) Code {
	if err == nil {
		return OK
	}
	if c, ok := errors.AsType[coded](err); ok {
		return c.code
	}
	for code, about := range codes {
		for _, cause := range about.causes {
			if errors.Is(err, cause) {
				return Code(code)
			}
		}
	}
	return Invalid
}

// unreached gives the code Unreachable to a failure on the network, unless the server refused.
func unreached(err error) error {
	if _, refused := errors.AsType[*signaling.Refusal](err); refused || err == nil {
		return err
	}
	return Unreachable.Wrap(err)
}

// Guard runs f, and returns a panic as an error with the code [Internal].
func Guard(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = Internal.Wrap(fmt.Errorf("a fault in Baton: %v", value))
		}
	}()
	return f()
}
