package protocol

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Event is any event but a state.
type Event struct {
	Kind     string
	fields   []field
	question uint64 // that it answers
}

type field struct {
	name  string
	value any
}

func event(kind string, fields ...field) Event { return Event{Kind: kind, fields: fields} }

// with adds a field, unless its text is empty.
func (e Event) with(name, text string) Event {
	if text != "" {
		e.fields = append(e.fields, field{name, text})
	}
	return e
}

// The kinds that callers tell apart.
const (
	KindReady     = "ready"
	KindOwner     = "owner"
	KindError     = "error"
	KindSpawned   = "spawned"
	KindDespawned = "despawned"
	KindRevoked   = "revoked"
	KindRestored  = "restored"
	KindTaken     = "taken"
)

// Ready says that the peer has the room's clock and world, and takes ops.
func Ready(name string) Event { return event(KindReady, field{"name", name}) }

// Joined says that a peer is in the room.
func Joined(peer string) Event { return event("joined", field{"peer", peer}) }

// Left says that a peer is gone.
func Left(peer string) Event { return event("left", field{"peer", peer}) }

// Spawned says that an object was added.
func Spawned(object string) Event { return event(KindSpawned, field{"object", object}) }

// Despawned says that an object was removed.
func Despawned(object string) Event { return event(KindDespawned, field{"object", object}) }

// Owner says who has an object now.
func Owner(object, owner string, held bool) Event {
	return event(KindOwner, field{"object", object}, field{"owner", owner}, field{"held", held})
}

// Revoked says that this peer's claim lost to another's.
func Revoked(object, owner, why string) Event {
	return event(KindRevoked, field{"object", object}, field{"owner", owner}, field{"message", why})
}

// Message is text from another peer.
func Message(from string, data []byte) Event {
	return event("message", field{"from", from}, field{"data", string(data)})
}

// Confirmed gives the hash of a tick that is final.
func Confirmed(tick, hash uint64) Event {
	// As a JSON number, most languages would round the hash.
	return event("confirmed", field{"tick", tick}, field{"hash", fmt.Sprintf("%016x", hash)})
}

// Desync names a peer whose hash was wrong. Without a majority, the vote was tied.
func Desync(peer string, tick uint64, majority bool) Event {
	return event("desync", field{"peer", peer}, field{"tick", tick}, field{"majority", majority})
}

// Equivocation names a peer that told the witness one thing, and someone else another.
func Equivocation(peer string, tick uint64, witness string) Event {
	return event("equivocation", field{"peer", peer}, field{"tick", tick}, field{"witness", witness})
}

// Notice is an event of some other kind about a peer at a tick.
func Notice(kind, peer string, tick uint64) Event {
	return event(kind, field{"peer", peer}, field{"tick", tick})
}

// Error reports a fault. The op is empty if there was none.
func Error(op string, err error) Event {
	return event(KindError, field{"message", err.Error()}).with("op", op)
}

// IsFault reports whether the event is an error that no op caused.
func (e Event) IsFault() bool { return e.Kind == KindError && e.Text("op") == "" }

// Text returns a field that is text, or nothing if the event has none of that name.
func (e Event) Text(name string) string {
	for _, f := range e.fields {
		if text, ok := f.value.(string); ok && f.name == name {
			return text
		}
	}
	return ""
}

// JSON returns the event's line.
func (e Event) JSON() []byte {
	line := fmt.Appendf(nil, `{"event":%q`, e.Kind)
	for _, f := range e.fields {
		value, err := json.Marshal(f.value)
		if err != nil {
			value = []byte("null")
		}
		line = fmt.Appendf(line, `,%q:%s`, f.name, value)
	}
	return append(line, "}\n"...)
}

// String returns the event for people. Text is quoted, so that no peer can send
// codes to a terminal.
func (e Event) String() string {
	var text strings.Builder
	text.WriteString(e.Kind)
	for _, f := range e.fields {
		switch f.value.(type) {
		case string, []string, map[string]string, json.RawMessage:
			fmt.Fprintf(&text, " %s=%q", f.name, f.value)
		default:
			fmt.Fprintf(&text, " %s=%v", f.name, f.value)
		}
	}
	return text.String()
}

// objectEvent returns the line of an event whose fields are a struct's.
func objectEvent(kind string, fields any) ([]byte, error) {
	data, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "{\"event\":%q,%s\n", kind, data[1:]), nil
}
