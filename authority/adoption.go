package authority

import "time"

// How long an owner may be silent before its objects are taken.
const (
	LooseTimeout = 700 * time.Millisecond  // for what no player has
	HoldTimeout  = 1500 * time.Millisecond // for what it holds or keeps
)

// Timeout returns how long the owner under this claim may be silent.
func (c Claim) Timeout() time.Duration {
	if c.Loose() {
		return LooseTimeout
	}
	return HoldTimeout
}

// Succession is a peer's place in the line to adopt another's objects. Each place
// waits for those before it, so two seldom adopt one object.
type Succession uint8

// The places in line.
const (
	Never  Succession = iota // it is unfit to own anything
	AsHeir                   // see [Hosts.Heir]
	AsHost
	AsPeer
)

// Adopts reports whether the turn has come, for an object whose timeout passed that long ago.
func (s Succession) Adopts(overdue time.Duration) bool {
	switch s {
	case AsHeir:
		return overdue >= 0
	case AsHost:
		return overdue > 600*time.Millisecond
	case AsPeer:
		return overdue > 1500*time.Millisecond
	}
	return false
}

// Displaces reports whether a claim that beats a live owner's may stand. Only a
// new hold displaces a player. Anything less was made by peers who could not hear
// them, and the player outbids it.
func (c Claim) Displaces(old Claim) bool {
	return old.Loose() || c.Hold != old.Hold || c.Rank >= old.Rank
}

// Reunion is what a peer that heard nobody learns from the first that it hears again.
type Reunion struct {
	Other    PeerID
	SameRoom bool
	// Paused and OtherPaused say whose game had stopped.
	Paused, OtherPaused bool
	// OtherHadCompany says that the other heard a third peer meanwhile.
	OtherHadCompany bool
	// OtherIsNew says that the other joined meanwhile.
	OtherIsNew bool
}

// Yields reports whether the other had the better view of the room.
func (r Reunion) Yields() bool {
	return r.SameRoom && (r.OtherHadCompany || r.Paused && !r.OtherPaused && !r.OtherIsNew)
}

// Withdraws reports whether the peer takes back a claim that it made alone, in
// favour of the one that was settled before.
func (r Reunion) Withdraws(made, settled Claim) bool {
	// If neither side had company, each returns what it adopted from the other.
	adopted := made.Rank == Hosted && settled.Owner == r.Other
	return r.Yields() || adopted && (r.Paused || !r.OtherPaused)
}
