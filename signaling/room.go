package signaling

import (
	"errors"
	"maps"
	"time"

	"github.com/baton/baton/signaling/internal/wire"
)

// Request says which room to enter. The zero value is the one that the URL names.
// With Match, Create or Code, the URL names a game, which has many rooms.
type Request struct {
	// Match asks for the fullest open room that has the Properties and fewer than
	// this many peers. If there is none, it makes one of this size.
	Match int
	// Create makes a room of this size. Unless it is Listed it is private: only
	// its code leads to it.
	Create int
	// Code enters the room that has this code. Case, spaces and dashes do not matter.
	Code string
	// Listed lets [ListRooms] and quick matches find the room, if this peer makes it.
	Listed bool
	// Properties, such as a mode and a version, describe the room if this peer
	// makes it. They take at most 512 bytes as JSON.
	Properties map[string]string
}

// Validate reports what is contradictory or out of bounds, as Dial would.
func (r Request) Validate() error { return r.encoded().Check() }

func (r Request) encoded() wire.Request {
	return wire.Request{Match: r.Match, Create: r.Create, Code: r.Code, Listed: r.Listed, Properties: r.Properties}
}

// Room is a room as the server describes it.
type Room struct {
	// Name is the code of a game's room, for [Request.Code], or else the URL's path.
	Name string
	// Peers are in it, of the Size that it takes. A member of a room that a URL
	// names is told no Size.
	Peers, Size int
	// Properties come from another player: show them as text.
	Properties     map[string]string
	Listed, Closed bool
}

// Change alters a room. Nil fields stay as they are.
type Change struct {
	// Closed keeps newcomers out, and the room off the list. Members can still reconnect.
	Closed *bool
	// Listed lets [ListRooms] and quick matches find the room.
	Listed *bool
	// Properties replace all of the room's.
	Properties map[string]string
}

const tooOld = "too old to match, list or close rooms"

// Room returns the room as the server last described it. Before the first Dial
// has succeeded, it is the zero value.
func (c *Client) Room() Room {
	c.mu.Lock()
	defer c.mu.Unlock()
	room := Room{
		Peers: c.peers, Size: c.settings.Size, Name: c.settings.Code,
		Properties: maps.Clone(c.settings.Properties), Listed: c.settings.Listed, Closed: c.settings.Closed,
	}
	if room.Name == "" && c.peers > 0 {
		room.Name = c.path
	}
	return room
}

// ChangeRoom asks the server to alter the room, which any member may. It does
// not wait: Room shows the change once the server has made it. If the server is
// away, the change is made when this client is back.
func (c *Client) ChangeRoom(change Change) error {
	next := wire.Change{Closed: clone(change.Closed), Listed: clone(change.Listed), Properties: maps.Clone(change.Properties)}
	if err := next.Properties.Check(); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.peers > 0 && c.settings.IsZero() {
		return errors.New("the signal server is " + tooOld)
	}
	c.change = c.change.Then(next)
	c.changeID++
	close(c.changed)
	c.changed = make(chan struct{})
	return nil
}

func clone[T any](value *T) *T {
	if value == nil {
		return nil
	}
	return new(*value)
}

// sendChanges passes on each change that no server has confirmed, until the
// connection ends. Those that come in quick succession go as one.
func (c *Conn) sendChanges() {
	for c.ended.Err() == nil {
		sent, changed := c.sendChange()
		if sent {
			select {
			case <-time.After(changeInterval):
			case <-c.ended.Done():
			}
		}
		select {
		case <-changed:
		case <-c.ended.Done():
		}
	}
}

// sendChange sends the change that waits, if one does. The channel is closed at the next.
func (c *Conn) sendChange() (sent bool, changed <-chan struct{}) {
	c.changing.Lock()
	defer c.changing.Unlock()
	client := c.client
	client.mu.Lock()
	m := wire.Message{Type: wire.Alter, ID: client.changeID, Change: client.change}
	sent, changed = client.changeID != client.confirmedID, client.changed
	client.mu.Unlock()
	if sent {
		_ = c.write(m) // If this is lost, the next connection sends it.
	}
	return sent, changed
}

// heard updates what the client knows from a message of the server's.
func (c *Client) heard(m wire.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch m.Type {
	case wire.Welcome:
		c.hello.Pass, c.settings, c.peers = m.Pass, m.Room, len(m.Members)+1
	case wire.Renewed:
		c.hello.Pass = m.Pass
	case wire.Joined:
		c.peers++
	case wire.Left:
		c.peers = max(c.peers-1, 1)
	case wire.Altered:
		c.settings = m.Room
		if m.ID == c.changeID {
			c.change, c.confirmedID = wire.Change{}, m.ID
		}
	}
}

// nextHello asks for the room that the client was in, or else for its Request.
func (c *Client) nextHello() wire.Hello {
	c.mu.Lock()
	defer c.mu.Unlock()
	hello := c.hello
	if c.settings.IsZero() {
		hello.Request = c.Request.encoded()
	} else {
		hello.Return = wire.Return{Settings: c.settings, Peers: min(c.peers, wire.MaxMembers)}
	}
	return hello
}
