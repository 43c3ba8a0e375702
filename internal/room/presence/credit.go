package presence

import (
	"time"

	"github.com/baton/baton/internal/room/clock"
)

// A link that is thin, or busy with messages, may never have room for a large claim
// or state, or for a state after the claims. All that waits behind it would then wait
// for ever. So it goes out on credit, which the link repays from its budget.

const (
	// creditAfter is how long what is due may not fit.
	creditAfter = 400 * time.Millisecond
	// CreditRoom holds a header, its probes, and any one claim or state.
	CreditRoom = 512
)

// Cargo is a kind of thing that packets carry.
type Cargo uint8

// The kinds, in their order in a packet.
const (
	Claims Cargo = iota
	States
)

// blocked is, for each Cargo, since when packets have had no room for what is due, or zero.
type blocked [2]clock.Uptime

// TakeCredit reports whether a peer's next packet may have CreditRoom for one kind.
func (r *Roster) TakeCredit(p *Peer, kind Cargo) bool {
	due := p.blocked[kind] != 0 && r.clock.Since(p.blocked[kind]) >= creditAfter
	if due {
		p.blocked[kind] = 0
	}
	return due
}

// NoteFit notes how many of the things that were due fitted in a peer's packet.
func (r *Roster) NoteFit(p *Peer, kind Cargo, fitted, due int) {
	if fitted > 0 {
		p.blocked[kind] = 0
	} else if due > 0 && p.blocked[kind] == 0 {
		p.blocked[kind] = r.clock.Now()
	}
}
