// Package authority decides who simulates what, with no arbiter.
//
// Each object has one [Claim] that says who owns it. Claims are totally ordered,
// so peers that have seen the same claims agree, whatever the order of arrival.
// A [Register] keeps them. The rest of the package says when a peer makes one:
//
//   - [Touch]: what a player hits becomes theirs.
//   - [Member]: objects with joints between them change hands together.
//   - [Owner.HandsOver]: what has come to rest goes to a host.
//   - [Succession]: a silent owner's objects are adopted.
//   - [Reunion]: a peer that was cut off takes back what it did alone.
//   - [Election] and [Hosts]: who the hosts are, and which has which place.
//
// The rules are functions of plain values, with no clock, socket or randomness.
// Sending claims is the caller's job. The scripts in testdata show them at work.
package authority

import "cmp"

// PeerID identifies one run of one peer. Zero is nobody.
type PeerID uint64

// ObjectID identifies one object for its whole life, and is never used again.
type ObjectID uint64

// Rank is the ground on which a peer owns an object. Between claims made at the
// same moment, the higher rank wins.
type Rank uint8

// The ranks, lowest first.
const (
	Unclaimed Rank = iota // nobody simulates it, as with a static body
	Hosted                // a host looks after it
	Touched               // its owner pushed it, or something of theirs hit it
	Kept                  // its owner drove it last, or it belongs to them
	Held                  // its owner is driving it or has grabbed it
)

func (r Rank) String() string {
	names := [...]string{"unclaimed", "hosted", "touched", "kept", "held"}
	if int(r) < len(names) {
		return names[r]
	}
	return "invalid"
}

// Claim says who owns an object. It has two counters, Hold before Touch, so
// that no run of collisions can outbid a driver.
type Claim struct {
	Hold  uint64 // rises when somebody takes hold of the object
	Touch uint64 // rises with every other change, and restarts with Hold
	Rank  Rank
	Owner PeerID
}

// Seize returns a claim that beats c and everything that can follow from c by
// [Claim.Pass].
func (c Claim) Seize(owner PeerID, rank Rank) Claim {
	return Claim{Hold: c.Hold + 1, Rank: rank, Owner: owner}
}

// Pass returns a claim that beats c, but not a [Claim.Seize] made from c.
func (c Claim) Pass(owner PeerID, rank Rank) Claim {
	step := uint64(playStep)
	if rank <= Hosted {
		step = 1
	}
	return Claim{Hold: c.Hold, Touch: c.Touch + step, Rank: rank, Owner: owner}
}

// playStep makes one act of a player outweigh the hosts' housekeeping that it
// raced with, as on the other side of a split room.
const playStep = 16

// Beats reports whether c replaces other. Of two different claims, exactly one
// beats the other.
func (c Claim) Beats(other Claim) bool {
	return cmp.Or(
		cmp.Compare(c.Hold, other.Hold),
		cmp.Compare(c.Touch, other.Touch),
		cmp.Compare(c.Rank, other.Rank),
		cmp.Compare(c.lot(), other.lot()),
	) > 0
}

// Follows reports whether c was made directly from old.
func (c Claim) Follows(old Claim) bool {
	return c == old.Pass(c.Owner, c.Rank) || c == old.Seize(c.Owner, c.Rank)
}

// Loose reports whether no player holds or keeps the object.
func (c Claim) Loose() bool { return c.Rank < Kept }

// lot breaks ties. It varies with the counters, so no peer wins every race.
func (c Claim) lot() uint64 { return mix(uint64(c.Owner) ^ mix(c.Hold<<32^c.Touch)) }

// Tag is a fingerprint of an object under this claim. A snapshot carries it,
// and counts only where it matches.
func (c Claim) Tag(object ObjectID) uint64 {
	tag := uint64(object)
	for _, part := range [...]uint64{c.Hold, c.Touch, uint64(c.Rank), uint64(c.Owner)} {
		tag = mix(tag) ^ part
	}
	return mix(tag)
}

// mix is the finaliser of SplitMix64: a bijection that scatters every bit.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
