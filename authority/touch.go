package authority

import "time"

// Ownership passes along contacts, so that one machine computes each collision.

const (
	// claimGrace is how long a touch cannot take an object from its new owner.
	// With pushGrace, it keeps two who push one crate from trading it.
	claimGrace = 300 * time.Millisecond
	// pushGrace is the same after the owner's car or hand last pushed it.
	pushGrace = time.Second
)

// Object is what the rules of touch and handover know of an object, as one peer sees it.
type Object struct {
	Claim Claim
	// ClaimAge is how long the claim has been in force.
	ClaimAge time.Duration
	// Transient says that it leaves with whoever holds or keeps it.
	Transient bool

	Moving bool
	// RestAge is how long it has lain still.
	RestAge time.Duration
	// PushAge is how long ago something that its owner holds or keeps pushed it,
	// directly or through other objects. HitAge counts only direct pushes.
	PushAge, HitAge time.Duration

	// Untouchable says that its kind or a policy keeps a touch from taking it.
	Untouchable bool
	// Towed says that it is joined to something that another peer holds or keeps.
	Towed bool
	// Cargo says that whatever last pushed it is now this peer's.
	Cargo bool
	// Piled says that it is awake, and touches another object of its owner's.
	Piled bool
}

// pushed reports whether a player has the object, or has lately moved it.
func (o Object) pushed() bool { return !o.Claim.Loose() || o.PushAge < pushGrace }

// TouchRank returns the rank that an object under this claim gives to what it touches.
func (c Claim) TouchRank() Rank { return min(c.Rank, Touched) }

// Covers reports whether a touch could add nothing to another claim.
func (c Claim) Covers(other Claim) bool { return other.Owner == c.Owner && other.Rank >= c.TouchRank() }

// Touch returns the claim that the owner of a makes on b when the two are in contact, if any.
func Touch(a, b Object) (Claim, bool) {
	if a.Claim.Covers(b.Claim) || !a.Moving && !b.Moving || !b.Claim.Loose() || b.Untouchable {
		return Claim{}, false
	}
	if a.Claim.Owner != b.Claim.Owner && !outpushes(&a, &b) {
		return Claim{}, false
	}
	return b.Claim.Pass(a.Claim.Owner, a.Claim.TouchRank()), true
}

// outpushes decides whether a takes another peer's b. That peer sees the same
// contact, so the rule must not hold both ways.
func outpushes(a, b *Object) bool {
	switch {
	case b.Towed:
		return false
	case a.Claim.Rank >= Touched && b.Claim.Rank < Touched:
		return true
	case b.pushed() && (a.Claim.Loose() || b.HitAge < pushGrace):
		return false // what a player hits directly is theirs, unless its owner hit it directly too
	case b.ClaimAge < claimGrace && !b.Cargo:
		return false // only cargo follows its vehicle without a pause
	case a.Claim.Rank < b.Claim.Rank:
		return false
	case a.pushed(), !b.Moving:
		return true
	}
	return a.Moving && a.Claim.Owner > b.Claim.Owner
}

// Contested reports whether the object's owner is at work on it. Another player's
// push is then sent to the owner and summed there, where it would otherwise take the object.
func (o Object) Contested() bool {
	return o.Claim.Rank >= Touched && (o.ClaimAge < claimGrace || o.pushed())
}
