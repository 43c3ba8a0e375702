package authority

import "time"

// Objects go to their hosts as gifts: the owner makes the claim, since it alone
// knows where the object is and whether it rests. So hosts never compete, even
// while they disagree on who the hosts are.

const (
	// restFor is how long an object lies still before it goes to a host.
	restFor = 500 * time.Millisecond
	// sleeplessFor is that time for a pile that does not fall asleep.
	sleeplessFor = 10 * time.Second
	// steadyFor is how long the hosts stay the same before objects follow a change.
	steadyFor = 300 * time.Millisecond
	// restlessFor is how long an object that never rests stays with the wrong host.
	restlessFor = 2 * time.Second
)

// Owner is what the rule of handover knows of the peer that has an object.
type Owner struct {
	Leaving bool
	// Slow says that its game is hidden, or has too few frames.
	Slow bool
	// Pauses counts the times that its game stopped, since it last ran steadily.
	Pauses int
	// Overloaded says that its ticks take too much of its time.
	Overloaded bool
	// Sitting says that it is a host.
	Sitting bool
	// HostsAge is how long the hosts have stayed the same.
	HostsAge time.Duration
}

// HandsOver reports whether an object should be with the host of its place.
func (w Owner) HandsOver(o Object) bool {
	// One pause is a hiccup. A game that keeps pausing is not being played.
	absent := w.Leaving || w.Pauses > 1
	switch {
	case !o.Claim.Loose():
		return absent && !o.Transient
	case absent || w.Slow:
		return true
	case w.HostsAge < steadyFor || o.ClaimAge < restFor:
		return false
	case o.RestAge >= restFor:
		// A pile must fall asleep first. If its parts had two owners, each one's copy of
		// the other's part would keep its own trembling.
		return !o.Piled || !o.pushed() && o.RestAge >= sleeplessFor
	case o.Claim.Rank == Touched:
		// A pile in motion stays on one machine, unless that one cannot keep up.
		return w.Overloaded && !o.pushed() && o.ClaimAge > restlessFor
	}
	return !w.Sitting || o.ClaimAge > w.HostsAge && w.HostsAge > restlessFor
}
