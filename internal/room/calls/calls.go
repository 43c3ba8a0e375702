// Package calls pairs a game's questions to other peers with their answers.
// Both travel as the game's messages do, so they come once and in order with them.
package calls

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
)

const (
	// MaxOpen is the most questions that a peer can be waiting on.
	MaxOpen = 1024
	// MaxTimeout is the longest that a question waits, and so can be answered.
	MaxTimeout = time.Minute
	// maxOwed is the most unanswered questions that are remembered. The oldest is forgotten.
	maxOwed = 16 * MaxOpen
)

// Calls is the questions that are open, both ways.
type Calls struct {
	clock  *clock.Clock
	roster *presence.Roster
	events *event.Queue

	asked, owed []call // in order of number
	lastOwed    uint64
}

type call struct {
	number     uint64         // as the game here knows it
	theirs     uint64         // the asker's number, if it is owed
	peer       *presence.Peer // nil for this one
	departures int
	deadline   clock.Uptime
}

// Send sends a message to peers.
type Send func(packet.Text, ...*presence.Peer)

// New returns a Calls with none open.
func New(c *clock.Clock, roster *presence.Roster, events *event.Queue) *Calls {
	return &Calls{clock: c, roster: roster, events: events}
}

// Ask sends a question with send, and returns its number.
func (c *Calls) Ask(to string, data []byte, timeout time.Duration, send Send) (uint64, error) {
	if len(c.asked) >= MaxOpen {
		return 0, fmt.Errorf("%w: %d questions have no answer yet", check.ErrBusy, MaxOpen)
	}
	p, err := c.receiver(to)
	if err := cmp.Or(err, check.Within("the timeout", timeout, time.Millisecond, MaxTimeout)); err != nil {
		return 0, err
	}
	text := c.roster.NewText(data)
	text.Asks = true
	c.asked = append(c.asked, c.open(text.Number, p, timeout))
	c.deliver(p, text, send)
	return text.Number, nil
}

// Answer sends the answer to a question, once.
func (c *Calls) Answer(number uint64, data []byte, send Send) error {
	i, found := find(c.owed, number)
	if !found || c.owed[i].left() {
		return fmt.Errorf("question %d is %w: it has been answered, or its asker no longer waits", number, check.ErrUnknown)
	}
	owed := c.owed[i]
	if _, err := c.receiver(c.nameOf(owed.peer)); err != nil {
		return err
	}
	c.owed = slices.Delete(c.owed, i, i+1)
	text := c.roster.NewText(data)
	text.Answers = owed.theirs
	c.deliver(owed.peer, text, send)
	return nil
}

// receiver returns the peer of a name, which is nil for this one.
func (c *Calls) receiver(name string) (*presence.Peer, error) {
	switch name {
	case c.roster.Name:
		return nil, nil
	case "":
		return nil, fmt.Errorf("a peer with no name is %w", check.ErrUnknown)
	}
	receivers, err := c.roster.Receivers(name)
	if err != nil {
		return nil, err
	}
	return receivers[len(receivers)-1], nil
}

func (c *Calls) deliver(p *presence.Peer, text packet.Text, send Send) {
	if p != nil {
		send(text, p)
		return
	}
	text.Data = bytes.Clone(text.Data)
	c.Take(nil, text)
}

// Take gives the game a message that is new: a question, an answer or neither.
func (c *Calls) Take(p *presence.Peer, text packet.Text) {
	e := event.Event{Kind: event.Message, Peer: c.nameOf(p), Data: text.Data}
	switch {
	case text.Asks:
		c.lastOwed++
		owed := c.open(c.lastOwed, p, MaxTimeout)
		owed.theirs, e.Kind, e.Question = text.Number, event.Asked, owed.number
		c.owed = append(c.owed[max(len(c.owed)+1-maxOwed, 0):], owed)
	case text.Answers != 0:
		i, found := find(c.asked, text.Answers)
		if !found || c.asked[i].peer != p {
			return
		}
		c.asked, e.Kind, e.Question = slices.Delete(c.asked, i, i+1), event.Answered, text.Answers
	}
	c.events.Add(e)
}

// Step ends the questions that will get no answer. It is called once a frame.
func (c *Calls) Step() {
	for len(c.owed) > 0 && !c.clock.Before(c.owed[0].deadline) {
		c.owed = c.owed[1:]
	}
	open := c.asked[:0]
	for _, q := range c.asked {
		e := event.Event{Kind: event.Answered, Peer: c.nameOf(q.peer), Question: q.number}
		switch {
		case q.left():
			e.Err = fmt.Errorf("%s is %w any more, and did not answer", e.Peer, check.ErrUnknown)
		case !c.clock.Before(q.deadline):
			e.Err = fmt.Errorf("%w: %s did not answer", check.ErrTimeout, e.Peer)
		default:
			open = append(open, q)
			continue
		}
		c.events.Add(e)
	}
	c.asked = open
}

func (c *Calls) open(number uint64, p *presence.Peer, timeout time.Duration) call {
	q := call{number: number, peer: p, deadline: c.clock.In(timeout)}
	if p != nil {
		q.departures = p.Departures
	}
	return q
}

func (q call) left() bool { return q.peer != nil && q.peer.Departures != q.departures }

func (c *Calls) nameOf(p *presence.Peer) string {
	if p == nil {
		return c.roster.Name
	}
	return p.Name
}

func find(calls []call, number uint64) (int, bool) {
	return slices.BinarySearchFunc(calls, number, func(q call, number uint64) int { return cmp.Compare(q.number, number) })
}
