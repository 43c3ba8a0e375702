package roomsim

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/baton/baton"
)

// mail checks that messages come once and in order, and that none is lost
// between two peers who never saw each other leave.
type mail map[[2]*Peer]*route

// route is the way from one peer to another.
type route struct {
	owed   []int64
	last   int64
	parted bool
}

func (m mail) route(from, to *Peer) *route {
	if m[[2]*Peer{from, to}] == nil {
		m[[2]*Peer{from, to}] = &route{}
	}
	return m[[2]*Peer{from, to}]
}

func (m mail) parted(a, b *Peer) bool { return m.route(a, b).parted || m.route(b, a).parted }

// broadcast sends the time, which rises even across a restart.
func (m mail) broadcast(room *Room, from *Peer) error {
	now := int64(room.Net.Elapsed())
	if err := from.Send("", strconv.AppendInt(nil, now, 10)); err != nil {
		return err
	}
	for _, to := range room.Peers {
		if to != from && slices.Contains(from.Peers(), to.Name()) {
			m.route(from, to).owed = append(m.route(from, to).owed, now)
		}
	}
	return nil
}

func (m mail) follow(room *Room, to *Peer, events []baton.Event) error {
	for _, e := range events {
		r := m.route(room.Peer(e.Peer), to)
		switch e.Kind {
		case baton.Left:
			r.parted = true
		case baton.Message:
			sent, _ := strconv.ParseInt(string(e.Data), 10, 64)
			if sent <= r.last && room.Peer(e.Peer) != nil {
				return fmt.Errorf("a message from %s is repeated or out of order", e.Peer)
			}
			r.last, r.owed = sent, slices.DeleteFunc(r.owed, func(owed int64) bool { return owed == sent })
		}
	}
	return nil
}

func (m mail) undelivered(room *Room) error {
	for _, from := range room.Peers {
		for _, to := range room.Peers {
			if owed := m.route(from, to).owed; len(owed) > 0 && !m.parted(from, to) {
				return fmt.Errorf("%d of %s's messages never reached %s", len(owed), from.Name(), to.Name())
			}
		}
	}
	return nil
}
