package presence

import "time"

// A link that is thin, or busy with messages, may never have room for a large claim
// or state. All that waits behind it would then wait for ever. So it goes out on
// credit, which the link repays from its budget.

const (
	// creditAfter is how long what is due may not fit.
	creditAfter = 400 * time.Millisecond
	// creditRoom holds a header, its probes, and any one claim or state.
	creditRoom = 512
)

// Credit returns the bytes that a peer's next packet may carry, given what its link offers.
func (r *Roster) Credit(p *Peer, room int) int {
	if p.blockedAt == 0 || r.clock.Since(p.blockedAt) < creditAfter {
		return room
	}
	p.blockedAt = 0
	return max(room, creditRoom)
}

// NoteFit notes how many of the things that were due fitted in a peer's packet.
// Those are its claims, or its states if it has no claims.
func (r *Roster) NoteFit(p *Peer, fitted, due int) {
	if fitted > 0 {
		p.blockedAt = 0
	} else if due > 0 && p.blockedAt == 0 {
		p.blockedAt = r.clock.Now()
	}
}
