package authority

import (
	"cmp"
	"time"
)

// Objects with joints between them have one owner: two machines that each solved
// a joint against a late copy of its other end would strain it. Only players'
// own bodies stay with them, and are simulated on both sides.

// Member is one object of such a group.
type Member struct {
	ID    ObjectID
	Claim Claim
	// Guarded says that its policy keeps others from just taking it.
	Guarded bool
	// Personal says that its owner keeps it even after letting go, as with an avatar.
	Personal bool
	// Driven says that a player is at its wheel. It stays theirs, even under tow.
	Driven bool
}

// Leads reports whether the group should be with m's owner rather than the other's.
func (m Member) Leads(other Member) bool {
	return cmp.Or(cmp.Compare(m.precedence(), other.precedence()), cmp.Compare(other.ID, m.ID)) > 0
}

// precedence puts a driven member first, and a guarded member between those that a player has and the loose ones.
func (m Member) precedence() int {
	if m.Driven {
		return 2 * int(Held+1)
	}
	if m.Guarded {
		return 2*int(max(m.Claim.Rank, Touched)) + 1
	}
	return 2 * int(m.Claim.Rank)
}

// Follow returns the claim that brings m along with a member that is under another claim, if any.
func (m Member) Follow(leader Claim) (Claim, bool) {
	foreign := m.Claim.Owner != leader.Owner
	switch {
	case foreign && m.Guarded:
	case m.Claim.Loose() && !leader.Covers(m.Claim):
		return m.Claim.Pass(leader.Owner, leader.TouchRank()), true
	case foreign && leader.Rank == Held && m.Claim.Rank == Kept && !m.Personal:
		return m.Claim.Seize(leader.Owner, Touched), true // a parked car goes with whoever tows it
	}
	return Claim{}, false
}

// Cede returns the claim by which m's owner gives it to the leader's, who could
// not take it, if any. That mends a group that a race has split.
func (m Member) Cede(leader Claim, claimAge time.Duration) (Claim, bool) {
	takeable := m.Claim.Loose() && !m.Guarded
	if takeable || m.Driven || m.Personal && !m.Claim.Loose() || claimAge < claimGrace {
		return Claim{}, false
	}
	return m.Claim.Pass(leader.Owner, Touched), true
}
