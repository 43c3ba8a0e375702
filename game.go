package baton

import (
	"cmp"
	"encoding/json"
	"strconv"
	"time"

	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

// Values are JSON values by key, the room's or one player's. Any peer may change
// them. A change shows here at once, and reaches every peer as [ValueChanged].
type Values struct {
	session *Session
	player  string
}

// Values returns the room's values. A peer has them by the time that it is ready.
func (s *Session) Values() Values { return Values{session: s} }

// PlayerValues returns the values of the peer of that name. They outlast it by
// five minutes, so a player who comes back finds them again.
func (s *Session) PlayerValues(peer string) Values { return Values{s, peer} }

// Put sets a value to what [json.Marshal] makes of it. Nil deletes it. Of two
// peers' at once, the later on the room clock stands.
func (v Values) Put(key string, value any) error {
	if err := v.session.open(); err != nil {
		return err
	}
	return v.session.values.Put(v.player, key, value)
}

// Add adds to a number, which starts at zero. Every peer's additions count, to a
// millionth. A Put replaces only those that its author had seen.
func (v Values) Add(key string, amount float64) error {
	if err := v.session.open(); err != nil {
		return err
	}
	return v.session.values.Add(v.player, key, amount)
}

// Get returns a value's JSON, or nil if there is none.
func (v Values) Get(key string) json.RawMessage { return v.session.values.Value(v.player, key) }

// Number returns a value if it is a number, and otherwise zero.
func (v Values) Number(key string) float64 {
	n, _ := strconv.ParseFloat(string(v.Get(key)), 64)
	return n
}

// All returns a copy of every value.
func (v Values) All() map[string]json.RawMessage { return v.session.values.Values(v.player) }

// Revision returns a number that rises whenever any value changes, the room's or a
// player's, and also with every attachment and joint.
func (v Values) Revision() uint64 { return v.session.values.Revision() }

// Take asks to remove an object from the room as this peer's, as for loot. A
// majority of the hosts grants it to one asker, and every peer gets [Taken].
// If nobody has won it after 25 s, or it is despawned, this peer gets [Refused].
//
// It holds through crashes, and through splits of up to 15 s. After that, each
// side goes on as a room of its own.
func (s *Session) Take(name string) error {
	o, err := s.find(name)
	if err != nil {
		return err
	}
	if err := s.owners.MayDespawn(o); err != nil {
		return err
	}
	return s.loot.Ask(o)
}

// Ask sends a question to a peer, which may be this one, and returns its number.
// That peer gets [Asked]. This one gets exactly one [Answered], with the answer or
// an error. The timeout is at most a minute.
func (s *Session) Ask(peer string, data []byte, timeout time.Duration) (question uint64, err error) {
	if err := s.maySend(data); err != nil {
		return 0, err
	}
	return s.calls.Ask(peer, data, timeout, s.sender.Text)
}

// Answer answers the Question of an [Asked] event, now or in a later frame.
func (s *Session) Answer(question uint64, data []byte) error {
	if err := s.maySend(data); err != nil {
		return err
	}
	return s.calls.Answer(question, data, s.sender.Text)
}

func (s *Session) maySend(data []byte) error {
	return cmp.Or(s.open(), check.Within("the size of the message", len(data), 0, MaxMessage))
}

// Save gathers the room from its owners, near and far. A round trip or a few
// later, [Saved] brings it as a scene with the room's values. Transient objects
// and players' values are left out.
func (s *Session) Save() error {
	if err := s.open(); err != nil {
		return err
	}
	return s.saver.Start()
}

// Download estimates how many bytes of a level have come, for a loading screen.
// Both are zero unless a session that is not ready is being sent something large.
func (s *Session) Download() (got, total int) { return s.join.Download() }

// PresentBody is [Object.Body] with the joints that the object has now.
func (o *Object) PresentBody() Body {
	body := o.object.Body
	body.Joints = nil
	for _, joint := range o.object.Joints {
		body.Joints = append(body.Joints, joint.Joint)
	}
	return body
}

// takeGame takes a message about the game: values, loot, levels, saves, requests and blows.
func (s *Session) takeGame(p *presence.Peer, message packet.Message) {
	switch m := message.(type) {
	case packet.Registers, packet.Checksums, packet.Inventory:
		s.values.Take(p, m)
	case packet.Bid, packet.Grant, packet.Recall, packet.Yield, packet.Jury:
		s.loot.Take(p.ID, m)
	case packet.Incoming:
		s.join.TakeIncoming(p, m)
	case packet.Gather:
		s.saver.Answer(p, m)
	case packet.Gathered:
		s.saver.TakeAnswer(p, m)
	case packet.Request:
		s.owners.AnswerRequest(p, m.Object, func(o *world.Object) bool { return s.config.Grant(s.handle(o), p.Name) })
	case packet.Refusal:
		s.owners.TakeRefusal(p, m.Object)
	case packet.Reaction:
		s.replicas.TakeReaction(p, m)
	case packet.Push:
		s.referee.TakePush(m)
	}
}
