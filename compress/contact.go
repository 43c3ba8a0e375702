package compress

// Bodies that touch agree along the contact's normal, which spares most of one
// coordinate. The codec knows no shapes, so it tries equal cubes. For other
// shapes the gaps come out erratic, and the networks learn to ignore those.

// frameBits is the number of fractional bits in a frame's axes and a normal.
const (
	frameBits = 14
	frameUnit = 1 << frameBits
)

// frame is a body's axes.
type frame [3]vec

func newFrame(q quat) frame {
	const drop = 2*unitBits - frameBits - 1
	xx, yy, zz := q.x*q.x, q.y*q.y, q.z*q.z
	xy, xz, yz, wx, wy, wz := q.x*q.y, q.x*q.z, q.y*q.z, q.w*q.x, q.w*q.y, q.w*q.z
	return frame{
		{frameUnit - (yy+zz)>>drop, (xy + wz) >> drop, (xz - wy) >> drop},
		{(xy - wz) >> drop, frameUnit - (xx+zz)>>drop, (yz + wx) >> drop},
		{(xz + wy) >> drop, (yz - wx) >> drop, frameUnit - (xx+yy)>>drop},
	}
}

// local returns a world vector's components along the axes.
func (f *frame) local(v vec) vec { return vec{f[0].dot(v), f[1].dot(v), f[2].dot(v)}.shr(frameBits) }

// contact is how near a body comes to a neighbour.
type contact struct {
	*member
	normal vec   // away from the neighbour
	gap    int64 // in steps with fraction bits; negative if they overlap
}

// apart is the gap to nobody.
const apart = 1 << 40

// findContacts returns the two closest contacts of a body at a place.
func findContacts(near *[neighbours]neighbour, place vec, axes *frame, reach int64) [2]contact {
	found := [2]contact{{member: &nobody, gap: apart}, {member: &nobody, gap: apart}}
	for i := range near[:3] {
		other := near[i].member
		line := place.sub(other.end)
		// The nearest is always tried, since it may show that the reach is wrong.
		if other == &nobody || i > 0 && line.size() > 7*reach {
			continue
		}
		switch normal, gap := separate(line, axes, &other.frame, reach); {
		case gap < found[0].gap:
			found[0], found[1] = contact{other, normal, gap}, found[0]
		case gap < found[1].gap:
			found[1] = contact{other, normal, gap}
		}
	}
	return found
}

// separate returns the axis that best separates two cubes, and the gap along it.
// The line leads from b's centre to a's.
func separate(line vec, a, b *frame, reach int64) (normal vec, gap int64) {
	cos := [3][3]int64{b.local(a[0]).array(), b.local(a[1]).array(), b.local(a[2]).array()}
	inA, inB := a.local(line).array(), b.local(line).array()
	var size [3][3]int64
	for i := range 3 {
		size[i] = [3]int64{abs(cos[i][0]), abs(cos[i][1]), abs(cos[i][2])}
	}
	// A key is a gap above the number of its axis.
	best := int64(-apart)
	for i := range 3 {
		best = max(best,
			(abs(inA[i])-reach*(frameUnit+size[i][0]+size[i][1]+size[i][2])>>frameBits)<<4|int64(i),
			(abs(inB[i])-reach*(frameUnit+size[0][i]+size[1][i]+size[2][i])>>frameBits)<<4|int64(3+i))
	}
	if best>>4 < reach/2 {
		for i, others := range following {
			i1, i2 := others[0], others[1]
			for j, others := range following {
				if stretch := cosecants[min(size[i][j]>>(frameBits-7), 127)]; stretch > 0 {
					extent := size[i1][j] + size[i2][j] + size[i][others[0]] + size[i][others[1]]
					gap := (abs(inA[i2]*cos[i1][j]-inA[i1]*cos[i2][j]) - reach*extent) * stretch >> (frameBits + 8)
					best = max(best, gap<<4|int64(6+3*i+j))
				}
			}
		}
	}
	switch axis := best & 15; {
	case axis < 3:
		normal = a[axis]
	case axis < 6:
		normal = b[axis-3]
	default:
		i, j := (axis-6)/3, (axis-6)%3
		normal = a[i].cross(b[j]).scale(cosecants[min(size[i][j]>>(frameBits-7), 127)], frameBits+8)
	}
	if normal.dot(line) < 0 {
		normal = vec{}.sub(normal)
	}
	return normal, best >> 4
}

// following lists the two axes after each.
var following = [3][2]int{{1, 2}, {2, 0}, {0, 1}}

// cosecants holds 256/sin for a cosine in 128ths, or 0 for edges that are too
// nearly parallel to tell a direction.
var cosecants = func() (table [128]int64) {
	for i := range int64(126) {
		table[i] = isqrt(1 << 32 / (1<<16 - (2*i+1)*(2*i+1)))
	}
	return table
}()

// push returns the move that would end an overlap.
func (c *contact) push() vec { return c.normal.scale(max(-c.gap, 0), frameBits) }

// shift moves the body.
func (c *contact) shift(by vec) { c.gap += c.normal.dot(by) >> frameBits }

// plane returns the places at which the two just touch, given the guess that the
// contact was found at.
func (c *contact) plane(guess vec, reach int64) plane {
	return plane{c.normal, guess, min(max(-c.gap, -2*reach), 2*reach), frameUnit * frameUnit / 20, c.gap < reach/3}
}

// reach returns the reach at which the two would just touch, given the one that
// the contact was found with.
func (c *contact) reach(axes *frame, assumed int64) int64 {
	return assumed + c.gap<<frameBits/max(axes.local(c.normal).size()+c.frame.local(c.normal).size(), 1)
}
