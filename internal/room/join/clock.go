package join

import (
	"fmt"
	"time"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/referee"
)

const (
	// clockLead is how far ahead any peer's clock must be to be followed.
	clockLead = 300 * time.Millisecond
	// aheadFor is how long this peer's clock may stay ahead of most others', in a
	// room with rules, before it returns to theirs.
	aheadFor = 2 * time.Second
	// minLag is how far behind theirs must be.
	minLag = 50 * time.Millisecond
	// maxSlew is the most that it returns by running slow. From further, it is set back.
	maxSlew = time.Second
)

// peerClock is what has been seen of another peer's clock.
type peerClock struct {
	lead      time.Duration // the least that it can be
	lag       time.Duration // likewise; transit makes a clock seem up to a round trip behind
	room      uint32
	enteredAt clock.Uptime // when it came to that room
}

// SyncClock follows the longest-standing peer that is heard. It also follows any
// peer that is far ahead, which means that this machine's clock stood still.
//
// In a room with rules, one peer cannot make time run fast: a clock that is ahead
// of most is not followed, and has to come back.
func (j *Join) SyncClock(p *presence.Peer, stamp time.Duration, datagram link.Packet) {
	c, arrived := j.clocks.Of(p), j.clock.UptimeAt(datagram.Arrived)
	c.lead = stamp - j.clock.RoomAt(arrived)
	if datagram.HasRTT {
		c.lag = -c.lead - datagram.RTT
	}
	if c.room != j.roster.Room {
		c.room, c.enteredAt = j.roster.Room, j.clock.Now()
	}
	guarded := j.roster.Ready && j.world.Rules.Conduct.Any()
	keepsTime := p == j.roster.Timekeeper() && datagram.HasRTT
	switch {
	case guarded && datagram.HasRTT && j.aheadOfMost(c.lag):
		j.fallBack(arrived, stamp, datagram.RTT)
	case (keepsTime || c.lead > clockLead) && (!guarded || j.believes(p)):
		j.roster.NoteGap(j.clock.Follow(arrived, stamp, datagram.RTT))
	}
}

// believes reports whether a peer's clock may be followed in a room with rules.
func (j *Join) believes(p *presence.Peer) bool {
	c := j.clocks.Of(p)
	// One that comes from another room may bring a clock that is a little ahead.
	justMoved := c.lead < referee.MaxLead && j.clock.Since(c.enteredAt) < referee.UnsettledFor
	ahead, heard := j.countClocks(p, func(other *peerClock) bool { return other.lead > c.lead/2 })
	return c.lead < clockLead/2 || justMoved || 2*ahead > heard
}

// countClocks counts the peers that are heard, and those of them whose clocks pass a test.
func (j *Join) countClocks(sender *presence.Peer, test func(*peerClock) bool) (passed, heard int) {
	for _, p := range j.roster.Members() {
		if p == sender || p.Direct && j.roster.Playing(p) {
			heard++
			if test(j.clocks.Of(p)) {
				passed++
			}
		}
	}
	return passed, heard
}

// aheadOfMost reports whether most of the room's clocks are about as far behind as one with this lag.
func (j *Join) aheadOfMost(lag time.Duration) bool {
	if lag < minLag {
		return false
	}
	behind, heard := j.countClocks(nil, func(other *peerClock) bool { return other.lag > lag*3/4 })
	return 2*behind > heard+1
}

// fallBack brings this peer's clock back to the others', once it has stayed ahead.
func (j *Join) fallBack(arrived clock.Uptime, stamp, roundTrip time.Duration) {
	if j.clock.Since(j.lastAhead) > aheadFor/2 {
		j.aheadSince = j.clock.Now()
	}
	j.lastAhead = j.clock.Now()
	switch {
	case j.clock.Since(j.aheadSince) < aheadFor:
	case j.clock.RoomAt(arrived)-stamp-roundTrip <= maxSlew:
		j.clock.Follow(arrived, stamp, roundTrip)
	default:
		j.setClockBack(arrived, stamp+roundTrip/2)
	}
}

// setClockBack drops all that was stamped by the clock that was ahead.
func (j *Join) setClockBack(at clock.Uptime, room time.Duration) {
	err := fmt.Errorf("this peer's clock was %v ahead of the room's, and has been set back", (j.clock.RoomAt(at) - room).Round(time.Millisecond))
	j.events.Add(event.Event{Kind: event.Problem, Err: err})
	j.clock.SetRoom(at, room)
	j.clock.SetTick(j.clock.DueTick())
	j.roster.ReadyAt, j.lastAhead = min(j.roster.ReadyAt, room), 0
	j.replicas.Reformat()
	for o := range j.world.All {
		j.sim.EndMove(o)
		j.display.Restart(o)
	}
	j.roster.RelinkAll()
}
