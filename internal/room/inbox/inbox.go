// Package inbox makes spawns and despawns happen on the timeline that their
// sender's objects are shown on. Otherwise a shot would appear ahead of its gun,
// and a rocket would vanish before its target.
package inbox

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/display"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

// maxHeld is how many of a peer's messages may wait. Beyond it, they are all due.
const maxHeld = 1024

// Inbox holds messages until the moment that they tell of is shown.
type Inbox struct {
	clock   *clock.Clock
	world   *world.World
	roster  *presence.Roster
	display *display.Display

	queues  presence.PerPeer[[]held]
	senders []*presence.Peer // those whose queues are not empty
}

type held struct {
	message packet.Message
	moment  time.Duration
}

// New returns an empty inbox.
func New(c *clock.Clock, w *world.World, roster *presence.Roster, d *display.Display) *Inbox {
	return &Inbox{clock: c, world: w, roster: roster, display: d, queues: presence.NewPerPeer[[]held](roster)}
}

// Hold keeps a message if it must wait, and reports whether it did. A game's own
// messages wait behind the others, since they may be about them.
func (in *Inbox) Hold(p *presence.Peer, message packet.Message) bool {
	queue := in.queues.Of(p)
	moment, ordered := in.momentOf(p, message)
	next := held{message, min(moment, in.clock.Room())}
	if !ordered || len(*queue) == 0 && in.due(p, next) {
		return false
	}
	if len(*queue) == 0 {
		in.senders = append(in.senders, p)
	}
	*queue = append(*queue, next)
	return true
}

// momentOf returns the room time that a message tells of, and whether it keeps its place in line.
// It is zero for what is shown at this peer's own time, which is late already.
func (in *Inbox) momentOf(p *presence.Peer, message packet.Message) (moment time.Duration, ordered bool) {
	switch m := message.(type) {
	case packet.News:
		return in.momentOf(p, m.Message)
	case packet.Text:
		return 0, true
	case packet.Despawns:
		for _, last := range m.Objects {
			if o := in.world.ByID(last.Object); o != nil && !o.Mine && in.display.AtOwnTime(o) {
				return 0, true
			}
		}
		return in.clock.TimeOf(m.Tick), true
	case packet.Records:
		for i := range m {
			known := in.world.ByName(m[i].Name)
			if born := m[i].Birth.Time; born > in.clock.Room()-time.Second && (known == nil || known.Birth != m[i].Birth) {
				if in.display.BesideOwnTime(p.ID, in.world.Restore(&m[i].State.State).Pos) {
					return 0, true
				}
				moment, ordered = max(moment, born, in.clock.TimeOf(m[i].State.Tick)), true
			}
		}
	}
	return moment, ordered
}

func (in *Inbox) due(p *presence.Peer, h held) bool {
	now := in.clock.Room()
	shown := now - in.display.Playout(p).Delay(now)
	// A moment in the future means that the clock has been set back since.
	return !in.roster.Ready || h.moment <= shown || h.moment > now
}

// Release calls take for each message whose time has come, in its sender's order.
func (in *Inbox) Release(take func(*presence.Peer, packet.Message)) {
	in.senders = slices.DeleteFunc(in.senders, func(p *presence.Peer) bool {
		queue := in.queues.Of(p)
		for len(*queue) > 0 && (len(*queue) > maxHeld || in.due(p, (*queue)[0])) {
			next := (*queue)[0]
			*queue = (*queue)[1:]
			take(p, next.message)
		}
		return len(*queue) == 0
	})
}

// Drain returns all that a peer has waiting, since it is about to leave.
func (in *Inbox) Drain(p *presence.Peer) (messages []packet.Message) {
	queue := in.queues.Of(p)
	for _, h := range *queue {
		messages = append(messages, h.message)
	}
	*queue = nil
	in.senders = slices.DeleteFunc(in.senders, func(sender *presence.Peer) bool { return sender == p })
	return messages
}
