package compress

// Most bodies are roughly boxes, whose centre rises as they tip. So a rotation
// tells how low the centre can be, given two things that the codec learns: each
// object's floor, which is its height when it lies flat, and the link's reach,
// which is half the edge of its commonest box.

const (
	tipBits    = 12 // fractional bits in a tip
	cornerBits = 12 // and in a corner
)

// tip returns how far a cube's centre is raised when it stands turned by q, in
// half edges: 0 when flat, and 0.73 on a corner.
func (u *units) tip(q quat) int16 {
	return int16(max(q.inverseRotate(u.up.shl(unitBits)).size()-unit, 0) >> (unitBits - tipBits))
}

// righting returns about twice the turn that would lay a box flat.
func (u *units) righting(q quat) vec {
	up := q.inverseRotate(u.up.shl(unitBits))
	face := vec{z: up.z>>63 | 1}
	if x, y, z := abs(up.x), abs(up.y), abs(up.z); x >= y && x >= z {
		face = vec{x: up.x>>63 | 1}
	} else if y >= z {
		face = vec{y: up.y>>63 | 1}
	}
	return q.inverse().inverseRotate(face.shl(unitBits)).cross(u.up)
}

// corner returns where a cube stands, from its centre and in half edges: on its
// lowest corner, or towards the middle of an edge or face that is nearly level.
func (u *units) corner(q quat) vec {
	down := q.inverseRotate(u.up.scale(-8<<cornerBits, 0))
	clamp := func(v int64) int64 { return min(max(v, -1<<cornerBits), 1<<cornerBits) }
	return q.inverse().inverseRotate(vec{clamp(down.x), clamp(down.y), clamp(down.z)})
}

// friction returns a change that opposes the horizontal part of a motion, as
// large as most, but never more than stops it.
func (u *units) friction(motion vec, most int64) vec {
	level := u.level(motion)
	x, y, z := abs(level.x), abs(level.y), abs(level.z)
	speed := (3*max(x, y, z) + 2*(x+y+z)) / 5
	return level.scale(-min(most, speed)<<12/max(speed, 1), 12)
}

// clearance returns how far a height is above the lowest that a tip allows. All
// but the floor have fraction bits.
func clearance(floor, reach, height int64, tip int16) int64 {
	return height - floor<<fraction - reach*int64(tip)>>tipBits
}

// observe refines an object's floor and the link's reach with a new height, in steps.
func (c *codec) observe(m *memo, height int64, steady bool) {
	const flat, tipped = 1 << tipBits / 64, 1 << tipBits / 4
	size := &c.learned.motion.size
	switch rise := height - m.floor; {
	// A hard landing sinks in a little, so only a clear drop means a lower floor.
	case steady && m.tip < flat || -rise<<fraction > size.reach()/4:
		m.floor = height - size.reach()*int64(m.tip)>>(tipBits+fraction)
	case m.tip > tipped && rise > 0 && !m.coasting:
		size.vote(quotient(rise<<(tipBits+fraction), int64(m.tip)))
	}
}

// size elects the reach. Each body that may be touching something votes for the
// reach at which it would. Those that do touch agree, and the others scatter.
type size struct{ leader, rival candidate }

type candidate struct{ reach, votes int64 }

const leastReach, mostReach = 4 << fraction, 1 << 28

// reach is in steps with fraction bits.
func (s *size) reach() int64 { return max(s.leader.reach, leastReach) }

// touched is a vote by two bodies, which also object if they would overlap.
func (s *size) touched(reach int64) {
	if reach < s.leader.reach*7/8 {
		s.leader.votes -= s.leader.votes / 32
	}
	s.vote(reach)
}

func (s *size) vote(reach int64) {
	if reach < leastReach || reach > mostReach {
		return
	}
	leader, rival := &s.leader, &s.rival
	leader.votes -= (leader.votes + 255) / 256
	rival.votes -= (rival.votes + 255) / 256
	switch {
	case abs(reach-leader.reach) <= leader.reach/32:
		*leader = candidate{leader.reach + (reach-leader.reach)/16, leader.votes + 32}
	case abs(reach-rival.reach) <= rival.reach/32:
		*rival = candidate{rival.reach + (reach-rival.reach)/4, rival.votes + 32}
	case rival.votes == 0:
		*rival = candidate{reach, 16}
	}
	// Bodies set out in rows agree too, on too much, so the smaller is favoured.
	if rival.votes > 3*leader.votes+32 || rival.reach < leader.reach && 2*rival.votes > leader.votes+128 {
		*leader, *rival = *rival, *leader
	}
}
