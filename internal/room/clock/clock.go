// Package clock says when it is: on this machine, in the room, and in ticks.
//
// Room time is a [time.Duration] since the room was founded, as the game sees
// it. Other peers can move it, so timers run on [Uptime].
package clock

import (
	"math"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/jitter"
)

// MaxCatchUp is the most simulated time in one frame, unless all frames are longer.
const MaxCatchUp = 100 * time.Millisecond

// Uptime is a moment on this peer's own clock, counted from its first Update.
type Uptime int64

// Never is long before any other moment, but not so long that sums overflow.
const Never = Uptime(math.MinInt64 / 4)

// Add returns the moment d after u.
func (u Uptime) Add(d time.Duration) Uptime { return u + Uptime(d) }

// Sub returns the time from earlier to u.
func (u Uptime) Sub(earlier Uptime) time.Duration { return time.Duration(u - earlier) }

// Clock is a session's time. It moves only when it is told to.
type Clock struct {
	started, wall  time.Time     // a steady clock, which starts as the game's
	given          time.Time     // the game's, which may step back
	gap, gapBefore time.Duration // before the last two frames
	up             Uptime
	follower       jitter.Clock
	room, frame    time.Duration
	tickRate       int
	tick           uint64
	time           time.Duration // of the tick
}

// Advance starts a frame, and returns the time since the last. If the game's
// clock has stepped back, no time has passed.
func (c *Clock) Advance(now time.Time) time.Duration {
	if c.started.IsZero() {
		c.started, c.wall, c.given = now, now, now
	}
	gap := max(now.Sub(c.given), 0)
	c.given, c.gap, c.gapBefore = now, gap, c.gap
	c.wall, c.up = c.wall.Add(gap), c.up.Add(gap)
	c.readRoom()
	return gap
}

func (c *Clock) readRoom() {
	c.room = c.follower.Now(c.up.Sub(0))
	c.frame = min(max(c.frame, c.room-MaxCatchUp), c.room)
}

// EndFrame lets the game draw the present, once the ticks have run.
func (c *Clock) EndFrame() { c.frame = c.room }

// Wall returns this frame's time, for the links.
func (c *Clock) Wall() time.Time { return c.wall }

// Given returns this frame's time on the game's clock.
func (c *Clock) Given() time.Time { return c.given }

// Now returns this frame's uptime.
func (c *Clock) Now() Uptime { return c.up }

// UptimeAt converts a time that a link reports.
func (c *Clock) UptimeAt(wall time.Time) Uptime { return Uptime(wall.Sub(c.started)) }

// Since returns the time that has passed since a moment.
func (c *Clock) Since(u Uptime) time.Duration { return c.up.Sub(u) }

// In returns the moment d from now.
func (c *Clock) In(d time.Duration) Uptime { return c.up.Add(d) }

// Before reports whether a deadline is still to come.
func (c *Clock) Before(deadline Uptime) bool { return c.up < deadline }

// Room returns this frame's room time.
func (c *Clock) Room() time.Duration { return c.room }

// RoomAt returns the room time at a moment near this frame.
func (c *Clock) RoomAt(u Uptime) time.Duration { return c.room + u.Sub(c.up) }

// Frame returns the latest room time that the game could draw. It trails Room
// while the ticks catch up.
func (c *Clock) Frame() time.Duration { return c.frame }

// SetRoom declares what the room's clock read at a moment.
func (c *Clock) SetRoom(at Uptime, room time.Duration) {
	c.follower.Set(at.Sub(0), room)
	c.readRoom()
}

// Follow steers room time by another peer's stamp, and returns how far it jumped, if it did.
func (c *Clock) Follow(arrived Uptime, stamp, roundTrip time.Duration) time.Duration {
	jump := c.follower.Observe(arrived.Sub(0), stamp, roundTrip)
	c.readRoom()
	return jump
}

// SetTickRate sets the ticks a second, and counts the present tick anew.
func (c *Clock) SetTickRate(rate int) {
	c.tickRate = rate
	c.SetTick(c.DueTick())
}

// Tick returns the number of the latest tick.
func (c *Clock) Tick() uint64 { return c.tick }

// DueTick returns the latest tick whose time has come.
func (c *Clock) DueTick() uint64 { return c.TickAt(c.room) }

// PlanTicks skips the ticks that are too far behind, and returns the last one to run
// in this frame, given the real time that one takes.
func (c *Clock) PlanTicks(cost time.Duration) (last uint64) {
	// One long frame is made up over the next few.
	budget, backlog := MaxCatchUp, authority.HoldTimeout
	switch usual := min(c.gap, c.gapBefore, authority.LooseTimeout); {
	case usual <= MaxCatchUp:
	case 2*cost < c.TickLength():
		budget = 2 * usual // the frames are few, but the ticks are not why
	default:
		backlog = usual + MaxCatchUp // the others would see one long skip as a leap backwards
	}
	if c.room-c.Time() > backlog {
		c.SetTick(c.DueTick() - 1)
	}
	return min(c.DueTick(), c.tick+max(c.TickAt(budget), 1))
}

// SetTick skips to a tick.
func (c *Clock) SetTick(tick uint64) { c.tick, c.time = tick, c.TimeOf(tick) }

// Step counts a tick that has been simulated.
func (c *Clock) Step() {
	c.SetTick(c.tick + 1)
	c.frame = max(c.frame, c.Time())
}

// Time returns the room time of the latest tick.
func (c *Clock) Time() time.Duration { return c.time }

// TickLength returns the time between ticks.
func (c *Clock) TickLength() time.Duration { return c.TimeOf(1) }

// TimeOf returns the room time of a tick. It rounds up, so that TickAt is its inverse.
func (c *Clock) TimeOf(tick uint64) time.Duration {
	rate := uint64(c.tickRate)
	return time.Duration(tick/rate)*time.Second + time.Duration((tick%rate*uint64(time.Second)+rate-1)/rate)
}

// TickAt returns the latest tick at a room time.
func (c *Clock) TickAt(t time.Duration) uint64 {
	rate := time.Duration(c.tickRate)
	return uint64(max(t/time.Second*rate+t%time.Second*rate/time.Second, 0))
}
