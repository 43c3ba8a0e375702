package wire

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Request says which room a newcomer wants. With Match, Create or Code, the
// URL's path names a game, and otherwise a room.
type Request struct {
	Match      int        `json:"match,omitempty"`
	Create     int        `json:"create,omitempty"`
	Code       string     `json:"code,omitempty"`
	Listed     bool       `json:"listed,omitempty"`
	Properties Properties `json:"properties,omitempty"`
}

// InGame reports whether the request is for one of a game's rooms.
func (r Request) InGame() bool { return r.Match != 0 || r.Create != 0 || r.Code != "" }

// Check reports what is contradictory or out of bounds.
func (r Request) Check() error {
	switch {
	case r.Match != 0 && r.Create != 0, r.Code != "" && cmp.Or(r.Match, r.Create) != 0:
		return errors.New("ask for only one of a match, a new room and a room's code")
	case r.Code != "" && (r.Listed || len(r.Properties) > 0):
		return errors.New("joining by code neither lists a room nor sets its properties")
	case r.Code != "":
		_, err := ParseCode(r.Code)
		return err
	}
	return cmp.Or(checkSize(cmp.Or(r.Match, r.Create)), r.Properties.Check())
}

func checkSize(size int) error {
	if size < 0 || size > MaxMembers {
		return fmt.Errorf("a room's size is 1 to %d, not %d", MaxMembers, size)
	}
	return nil
}

// Settings are all that servers know of a room, but for who is in it. Its
// members keep a copy, from which a restarted server makes the room again.
type Settings struct {
	// Key is random, and proves that its bearer has been in the room.
	Key string `json:"key"`
	// Stamp orders the changes: the highest wins.
	Stamp uint64 `json:"stamp,string"`
	// Code and Size are empty for a room that a URL names.
	Code string `json:"code,omitempty"`
	Size int    `json:"size,omitempty"`
	// Matched says that a quick match made the room.
	Matched    bool       `json:"matched,omitempty"`
	Listed     bool       `json:"listed,omitempty"`
	Closed     bool       `json:"closed,omitempty"`
	Properties Properties `json:"properties,omitempty"`
}

// IsZero reports whether there are no settings, as from an older server or a newcomer.
func (s Settings) IsZero() bool { return s.Key == "" }

// Check reports the first field that is out of bounds.
func (s Settings) Check() error {
	if len(s.Code) > CodeLength {
		return errors.New("the room's code is too long")
	}
	return cmp.Or(CheckName("key", s.Key), checkSize(s.Size), s.Properties.Check())
}

// Return takes a Request's place once a peer has been in a room.
type Return struct {
	Settings
	// Peers were in the room when this one last heard, itself included.
	Peers int `json:"peers"`
}

// Change alters a room's settings. Nil fields stay as they are.
type Change struct {
	Closed     *bool      `json:"closed,omitempty"`
	Listed     *bool      `json:"listed,omitempty"`
	Properties Properties `json:"properties,omitzero"`
}

// Then returns the change that does c and then next.
func (c Change) Then(next Change) Change {
	if next.Properties == nil {
		next.Properties = c.Properties
	}
	return Change{cmp.Or(next.Closed, c.Closed), cmp.Or(next.Listed, c.Listed), next.Properties}
}

// Apply returns the settings with the change made.
func (c Change) Apply(s Settings) Settings {
	all := Change{&s.Closed, &s.Listed, s.Properties}.Then(c)
	s.Closed, s.Listed, s.Properties = *all.Closed, *all.Listed, all.Properties
	return s
}

// Properties describe a room to those who look for one.
type Properties map[string]string

// Check reports why a room cannot have these properties.
func (p Properties) Check() error {
	if size := len(marshal(p)); size > MaxProperties {
		return fmt.Errorf("the properties take %d bytes as JSON, over the limit of %d", size, MaxProperties)
	}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if err := CheckName("property", name); err != nil {
			return err
		}
		if strings.Contains(name, "=") {
			return fmt.Errorf("the property name %q has an equals sign", name)
		}
		if !printable(p[name]) {
			return fmt.Errorf("the value of the property %q is not printable UTF-8", name)
		}
	}
	return nil
}

// Include reports whether p has each of the wanted properties, with its value.
func (p Properties) Include(wanted Properties) bool {
	for name, value := range wanted {
		if have, ok := p[name]; !ok || have != value {
			return false
		}
	}
	return true
}

// The query parameters that make a plain GET of a room's or game's URL a question.
const (
	QueryRooms    = "rooms"    // answered with a List
	QueryProperty = "property" // NAME=VALUE, which narrows it
	QueryPing     = "ping"     // answered with HTTP 204 by a server that admits peers
)

// List is the answer to QueryRooms: the open rooms, or a refusal.
type List struct {
	Rooms  []Listing `json:"rooms,omitzero"`
	Code   string    `json:"code,omitempty"`
	Reason string    `json:"reason,omitempty"`
}

// Listing is one open room. Its Name is its code, if it has one.
type Listing struct {
	Name       string     `json:"name"`
	Peers      int        `json:"peers"`
	Size       int        `json:"size"`
	Properties Properties `json:"properties"`
}
