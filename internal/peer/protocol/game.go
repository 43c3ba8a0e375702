package protocol

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/baton/baton"
)

// The ops on values, loot and questions, and their events.

type (
	valueOp struct {
		bare
		Key    string `json:"key" is:"required"`
		Player string `json:"player" is:"nullable"`
	}
	putOp struct {
		valueOp
		Value json.RawMessage `json:"value" is:"required"`
	}
	addOp struct {
		valueOp
		Amount float64 `json:"amount" is:"required"`
	}
	askOp struct {
		bare
		To      string          `json:"to" is:"required"`
		Data    string          `json:"data" is:"required"`
		Timeout float64         `json:"timeout" range:"timeout"`
		ID      json.RawMessage `json:"id"`
	}
	answerOp struct {
		bare
		Question uint64 `json:"question" is:"required"`
		Data     string `json:"data" is:"required"`
	}
)

// defaultTimeout is that of an ask op, in seconds.
const defaultTimeout = 10

// onSession parses an op that only the state mode has.
func onSession[Op any](run func(*Client, *baton.Session, *Op) error) func([]byte) (action, error) {
	return parser(func(c *Client, op *Op) error {
		session, err := c.room.StateSession()
		if err != nil {
			return err
		}
		return run(c, session, op)
	})
}

func (*Client) put(s *baton.Session, op *putOp) error {
	return s.PlayerValues(op.Player).Put(op.Key, op.Value)
}

func (*Client) add(s *baton.Session, op *addOp) error {
	return s.PlayerValues(op.Player).Add(op.Key, op.Amount)
}

func (*Client) take(s *baton.Session, op *target) error { return s.Take(op.Object) }

func (c *Client) ask(s *baton.Session, op *askOp) error {
	question, err := s.Ask(op.To, []byte(op.Data), time.Duration(cmp.Or(op.Timeout, defaultTimeout)*float64(time.Second)))
	if err == nil && op.ID != nil {
		c.server.questionIDs[question] = append(json.RawMessage{}, op.ID...)
	}
	return err
}

func (*Client) answerQuestion(s *baton.Session, op *answerOp) error {
	return s.Answer(op.Question, []byte(op.Data))
}

// Value says what a value of the room's, or of a player's, is now. A deleted one is null.
func Value(player, key string, value json.RawMessage, by string) Event {
	return event("value", field{"key", key}, field{"value", value}).with("player", player).with("peer", by)
}

// Taken says who has won an object.
func Taken(object, peer string, data []byte) Event {
	return event(KindTaken, field{"object", object}, field{"peer", peer}).with("data", string(data))
}

// Refused says that this peer's take has ended without a winner.
func Refused(object string, why error) Event {
	return event("refused", field{"object", object}, field{"message", why.Error()})
}

// Asked is a question from a peer.
func Asked(from string, question uint64, data []byte) Event {
	return event("asked", field{"from", from}, field{"question", question}, field{"data", string(data)})
}

// Answered ends one of this peer's questions. The server adds the id that it was asked with.
func Answered(from string, question uint64, data []byte, err error) Event {
	e := event("answered", field{"from", from}, field{"data", string(data)})
	if err != nil {
		e.fields[1] = field{"error", err.Error()}
	}
	e.question = question
	return e
}

// withQuestionID completes an Answered.
func (s *Server) withQuestionID(e Event) Event {
	if id := s.questionIDs[e.question]; id != nil {
		delete(s.questionIDs, e.question)
		e.fields = append(e.fields, field{"id", id})
	}
	return e
}

// Progress says how many bytes of a level a peer that is not ready has had.
func Progress(got, total int) Event {
	return event("progress", field{"bytes", got}, field{"total", total})
}

// Saved gives a scene file's content, and a warning if some of it is out of date.
func Saved(file json.RawMessage, warning error) Event {
	e := event("saved", field{"scene", file})
	if warning != nil {
		return e.with("message", warning.Error())
	}
	return e
}
