package baton

import (
	"cmp"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/scene"
)

// Bodies with joints between them have one owner: two machines that each solved
// a joint against a late copy of its other end would tear it apart.

// group returns an object and all that moves with it through joints.
func (o *Object) group() []*Object {
	group := []*Object{o}
	seen := map[*Object]bool{o: true}
	for next := 0; next != len(group); next++ {
		for _, mate := range group[next].mates {
			if !mate.static && !seen[mate] {
				group, seen[mate] = append(group, mate), true
			}
		}
	}
	return group
}

// inGroup returns the first member of the object's group that a test holds for, or nil.
func (o *Object) inGroup(holds func(*Object) bool) *Object {
	if holds(o) {
		return o
	}
	if len(o.mates) > 0 {
		for _, mate := range o.group()[1:] {
			if holds(mate) {
				return mate
			}
		}
	}
	return nil
}

// guarded reports whether the object's policy keeps others from just taking it.
func (o *Object) guarded() bool { return o.body.Policy != "" && o.body.Policy != scene.Free }

// leader returns the member of the object's group whose owner should own it all.
func (o *Object) leader() *Object {
	if len(o.mates) == 0 {
		return o
	}
	// A guarded member comes between those that a player has and the loose ones.
	standing := func(member *Object) int {
		if member.guarded() {
			return 2*int(max(member.claim.Rank, authority.Touched)) + 1
		}
		return 2 * int(member.claim.Rank)
	}
	leader := o
	for _, mate := range o.group() {
		if cmp.Or(cmp.Compare(standing(mate), standing(leader)), cmp.Compare(leader.id, mate.id)) > 0 {
			leader = mate
		}
	}
	return leader
}

// towedByOwner reports whether the object is joined to something that another
// peer holds or keeps.
func (o *Object) towedByOwner() bool {
	leader := o.leader()
	return !leader.loose() && !leader.mine
}

// takeMates claims what is joined to an object of this peer's, and free to take.
func (s *Session) takeMates(o *Object, rank authority.Rank) {
	if len(o.mates) == 0 {
		return
	}
	for _, mate := range o.group() {
		switch {
		case !mate.mine && mate.guarded():
		case mate.loose() && (!mate.mine || mate.claim.Rank < rank):
			s.propose(mate, mate.claim.Pass(s.self, rank))
		case o.Held() && !mate.mine && mate.claim.Rank == authority.Kept && !mate.body.Transient:
			s.propose(mate, mate.claim.Seize(s.self, rank))
		}
	}
}

// followLeader gives an owned object to the owner of its group's leader, who
// could not take it. That mends a group that a race has split.
func (s *Session) followLeader(o, leader *Object) {
	owner := s.roster.member(leader.claim.Owner)
	personal := !o.loose() && o.restingRank() == authority.Kept
	if owner == nil || !s.hears(owner) || personal || o.loose() && !o.guarded() || s.uptime-o.claimedAt < claimGrace {
		return
	}
	s.giveUp(o, o.claim.Pass(owner.id, authority.Touched))
}
