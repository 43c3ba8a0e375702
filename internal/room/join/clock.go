package join

import (
	"time"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/referee"
)

// clockLead is how far ahead any peer's clock must be to be followed.
const clockLead = 300 * time.Millisecond

// peerClock is what has been seen of another peer's clock.
type peerClock struct {
	lead      time.Duration
	room      uint32
	enteredAt clock.Uptime // when it came to that room
}

// SyncClock follows the longest-standing peer that is heard. It also follows any
// peer that is far ahead, which means that this machine's clock stood still.
func (j *Join) SyncClock(p *presence.Peer, stamp time.Duration, datagram link.Packet) {
	c, arrived := j.clocks.Of(p), j.clock.UptimeAt(datagram.Arrived)
	c.lead = stamp - j.clock.RoomAt(arrived)
	if c.room != j.roster.Room {
		c.room, c.enteredAt = j.roster.Room, j.clock.Now()
	}
	keepsTime := p == j.roster.Timekeeper() && datagram.HasRTT
	if (keepsTime || c.lead > clockLead) && j.believes(p) {
		j.roster.NoteGap(j.clock.Follow(arrived, stamp, datagram.RTT))
	}
}

// believes reports whether a peer's clock may be followed. In a room with rules,
// one peer cannot make time run fast.
func (j *Join) believes(p *presence.Peer) bool {
	c := j.clocks.Of(p)
	// One that comes from another room may bring a clock that is a little ahead.
	justMoved := c.lead < referee.MaxLead && j.clock.Since(c.enteredAt) < referee.UnsettledFor
	if !j.roster.Ready || !j.world.Rules.Conduct.Any() || c.lead < clockLead/2 || justMoved {
		return true
	}
	ahead, heard := 0, 0
	for _, other := range j.roster.Members() {
		if other == p || j.roster.Playing(other) {
			heard++
			if j.clocks.Of(other).lead > c.lead/2 {
				ahead++
			}
		}
	}
	return 2*ahead > heard
}
