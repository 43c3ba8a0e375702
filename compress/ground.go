package compress

// ground is a guess at what an object lies on, learned from how it has moved.
// Most bodies are roughly boxes, whose centre rises as they tip, so a rotation
// tells how low the centre can be.
type ground struct {
	floor int64 // the centre's height when lying flat, in steps
	reach int64 // half the box's edge, in steps with fraction bits; 0 if unknown
}

// tipBits is the number of fractional bits in a tip.
const tipBits = 12

// tip returns how far a cube's centre is raised when it stands turned by q, in
// half edges: 0 when flat, and 0.73 on a corner.
func (u *units) tip(q quat) int64 {
	return max(q.inverseRotate(u.up.shl(unitBits)).size()-unit, 0) >> (unitBits - tipBits)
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

// clearance returns how far a height is above the lowest that a tip allows.
// Both have fraction bits.
func (g ground) clearance(height, tip int64) int64 {
	return height - g.floor<<fraction - g.reach*tip>>tipBits
}

// observe refines the guess with a new height, in steps.
func (g *ground) observe(height, tip int64, steady bool) {
	const flat, tipped = 1 << tipBits / 64, 1 << tipBits / 12
	rise := height - g.floor
	// A hard landing sinks in a little, so only a clear drop means a lower floor.
	if steady && tip < flat || -rise<<fraction > g.reach/4 {
		g.floor = height - g.reach*tip>>(tipBits+fraction)
		return
	}
	if tip < tipped || rise <= 0 {
		return
	}
	// This is the reach if it touches the floor now, and too much if it is in the air.
	switch reach := rise << (tipBits + fraction) / tip; {
	case g.reach == 0:
		g.reach = reach
	case reach < g.reach+g.reach/8:
		g.reach += (reach - g.reach) / 3
	default:
		g.reach += g.reach / 256
	}
}
