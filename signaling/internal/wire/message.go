// Package wire is the signal protocol's encoding, which client and server
// share. docs/wire/signal-protocol.md describes it.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Type says what a Message is.
type Type string

// The types. Either end ignores one that it does not know.
const (
	Welcome Type = "welcome" // to the client: Members, Room, ICE, Pass, PingMillis
	Refused Type = "refused" // to the client, last: Code, Reason
	Joined  Type = "joined"  // to the client: Peer
	Left    Type = "left"    // to the client: Peer
	Renewed Type = "renewed" // to the client: ICE, Pass
	Ping    Type = "ping"    // to the client: ID
	Pong    Type = "pong"    // to the server: the ping's ID
	Alter   Type = "alter"   // to the server: Change, ID
	Altered Type = "altered" // to the client: Room, and the ID if it asked
	Bye     Type = "bye"     // to the server, last
	Signal  Type = "signal"  // Payload; Peer is the addressee going up, the sender coming down
)

// Peer is a transport.Peer. Its instance is a string in JSON, since JavaScript
// numbers have only 53 bits.
type Peer struct {
	Name     string `json:"name"`
	Instance uint64 `json:"instance,string"`
}

// ICEServer is spelled like a browser's RTCIceServer.
type ICEServer struct {
	URLs       []string `json:"urls"`
	Username   string   `json:"username,omitempty"`
	Credential string   `json:"credential,omitempty"`
}

// Message is one WebSocket text message.
type Message struct {
	Type       Type        `json:"type"`
	Peer       Peer        `json:"peer,omitzero"`
	Payload    []byte      `json:"payload,omitempty"`
	ID         uint32      `json:"id,omitempty"`
	Members    []Peer      `json:"members,omitempty"`
	Room       Settings    `json:"room,omitzero"`
	Change     Change      `json:"change,omitzero"`
	ICE        []ICEServer `json:"ice,omitempty"`
	Pass       string      `json:"pass,omitempty"`
	PingMillis uint32      `json:"ping_ms,omitempty"`
	Code       string      `json:"code,omitempty"`
	Reason     string      `json:"reason,omitempty"`
}

// Encode returns the message as JSON.
func (m Message) Encode() []byte { return marshal(m) }

func marshal(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // Strings, numbers and slices of them always encode.
	}
	return text
}

// Decode parses a message and checks the fields that its type needs.
func Decode(text []byte) (Message, error) {
	var m Message
	if err := json.Unmarshal(text, &m); err != nil {
		return Message{}, fmt.Errorf("malformed message: %w", err)
	}
	if err := m.check(); err != nil {
		return Message{}, fmt.Errorf("malformed message: %w", err)
	}
	return m, nil
}

func (m Message) check() error {
	if len(m.Payload) > MaxPayload {
		return fmt.Errorf("the payload has %d bytes, over the limit of %d", len(m.Payload), MaxPayload)
	}
	if len(m.Pass) > MaxToken {
		return fmt.Errorf("the pass has %d bytes, over the limit of %d", len(m.Pass), MaxToken)
	}
	switch m.Type {
	case "":
		return errors.New("it has no type")
	case Joined, Left, Signal:
		return m.Peer.Check()
	case Alter:
		return m.Change.Properties.Check()
	case Altered:
		return m.Room.Check()
	case Welcome:
		if m.PingMillis == 0 {
			return errors.New("the welcome has no ping interval")
		}
		for _, member := range m.Members {
			if err := member.Check(); err != nil {
				return err
			}
		}
		if !m.Room.IsZero() {
			return m.Room.Check()
		}
	}
	return nil
}

// Check reports why no peer can be this one.
func (p Peer) Check() error {
	if p.Instance == 0 {
		return errors.New("the peer has no instance")
	}
	return CheckName("peer", p.Name)
}
