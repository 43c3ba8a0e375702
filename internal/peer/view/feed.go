package view

import (
	"fmt"
	"time"

	"github.com/baton/baton/internal/peer/demo"
	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/scene"
)

// feed makes one live peer's screens for one page.
type feed struct {
	peer     *headless.Peer
	member   *demo.Member // nil outside a demo
	stop     func()
	cast     cast
	state    protocol.State
	meter    meter
	revision uint64 // of the room's values, at the last cast

	// The peer's lock guards these.
	room    protocol.Room
	recast  bool // a body may have been replaced under its name, or be static
	notices notices
	probe   probe
}

func newFeed(peer *headless.Peer, member *demo.Member) *feed {
	f := &feed{peer: peer, member: member}
	f.stop = peer.Observe(f)
	return f
}

// Event implements protocol.Observer.
func (f *feed) Event(event protocol.Event) {
	switch event.Kind {
	case protocol.KindReady, protocol.KindSpawned, protocol.KindDespawned, protocol.KindRestored:
		f.recast = true
	case protocol.KindTaken:
		if event.Text("peer") == f.peer.Name || f.member == nil {
			f.notices.add(fmt.Sprintf("%s took %s", event.Text("peer"), event.Text("object")))
		}
	case protocol.KindError, protocol.KindRevoked:
		// A demo tells of faults itself, and what goes wrong for a bot is the bot's affair.
		if f.member == nil || !event.IsFault() && f.member.Manual.Load() {
			f.notices.add(fmt.Sprintf("%s: %s", f.peer.Name, event.Text("message")))
		}
	}
}

// Ticked implements protocol.Observer.
func (f *feed) Ticked(at time.Duration) { f.probe.follow(f.room, at) }

// screen returns nil once the peer has left. It only copies while it has the
// room, and does the rest after giving it back.
func (f *feed) screen() (s *screen, news []string) {
	var tick, cellSize float64
	var bodies []scene.Body
	var recast bool
	var point *sample
	var links *network
	err := f.peer.With(func(room protocol.Room) error {
		now := time.Now()
		room.State(&f.state, nil, now)
		rules := room.Rules()
		tick, cellSize = 1/float64(max(rules.TickRate, 1)), rules.CellSize
		if session, err := room.StateSession(); err == nil && f.meter.due(now) && session.Values().Revision() != f.revision {
			f.recast, f.revision = true, session.Values().Revision() // a joint may have changed
		}
		if recast = f.recast || !f.cast.matches(&f.state); recast {
			bodies = room.Bodies()
		}
		if f.meter.due(now) {
			stats := room.Stats()
			point, links = f.meter.read(stats, tick, now), networkOf(room, stats)
			point.Error = f.probe.renew(&f.state, room.Name())
		}
		f.room, f.recast, news = room, false, f.notices.take()
		return nil
	})
	if err != nil {
		return nil, nil
	}
	s = newScreen(f.peer.Name, &f.state)
	s.Tick, s.CellSize, s.Sample, s.Network = tick, cellSize, point, links
	if recast {
		s.Cast = f.cast.update(bodies, &f.state)
	}
	return s, news
}
