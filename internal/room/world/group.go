package world

import "slices"

// MayJoin reports whether the object's joints to a name mean this bearer of it.
// One that was born later has only inherited the name.
func (o *Object) MayJoin(to *Object) bool { return to != o && to.Birth.Time <= o.Birth.Time }

// connect notes a joint from a to b.
func connect(a, b *Object) {
	if b != nil && a.MayJoin(b) && !slices.Contains(a.Joined, b) {
		a.Joined, b.Joined = append(a.Joined, b), append(b.Joined, a)
	}
}

// Group returns the object, and then all that moves with it through joints.
func (o *Object) Group() []*Object {
	group := []*Object{o}
	if len(o.Joined) == 0 {
		return group
	}
	seen := map[*Object]bool{o: true}
	for next := 0; next != len(group); next++ {
		for _, other := range group[next].Joined {
			if !other.Static && !seen[other] {
				group, seen[other] = append(group, other), true
			}
		}
	}
	return group
}

// FindInGroup returns the first member of the object's group that a test holds for, or nil.
func (o *Object) FindInGroup(holds func(*Object) bool) *Object {
	if holds(o) {
		return o
	}
	if len(o.Joined) > 0 {
		for _, member := range o.Group()[1:] {
			if holds(member) {
				return member
			}
		}
	}
	return nil
}
