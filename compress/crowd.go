package compress

import "math"

// crowd is the objects coded so far in a packet. What happened to the nearest
// of them since their baselines has probably happened to the next one too.
type crowd struct {
	places  [][3]int32 // apart from the rest, so that the search stays in cache
	members []member
}

// course is where an object was heading at its baseline.
type course struct {
	start  vec // in steps
	steady vec
	spin   vec // its steady turn as an angle, with courseBits fractional bits
}

const courseBits = 14

// member is what an object tells its neighbours.
type member struct {
	// How it moved and turned, and how much of that was not mere continuation.
	// With velocities: its velocity and spin, and their changes.
	move, moveChange vec
	turn, turnChange vec
	moveMiss         vec // what the whole prediction missed
	turnSurprise     int64
	awake            bool

	// Without velocities:
	course
	doubt          int64 // how badly its turn was foreseen, like the spin
	index, carrier int
	moveBend       vec // the change that its own past suggested
	end            vec // its position, with fraction bits
	frame          frame
	swing          quat // its turn
}

// neighbour is a member and where it is, seen from another object.
type neighbour struct {
	*member
	offset   vec
	distance int64 // squared; for a carrier, its mismatch
}

const neighbours = 4

// nobody stands in for missing neighbours.
var nobody member

// The searches rank keys, which are a measure above a member's index.
const (
	indexBits = 10
	noKey     = math.MaxUint64
)

func (c *crowd) len() int { return len(c.members) }

func (c *crowd) truncate(n int) { c.places, c.members = c.places[:n], c.members[:n] }

func (c *crowd) join(place vec, m *member) {
	c.places, c.members = append(c.places, place.narrow()), append(c.members, *m)
}

// nearest finds the members nearest to a place among the latest few.
func (c *crowd) nearest(found *[neighbours]neighbour, place vec, latest int) {
	var first, second, third, fourth uint64 = noKey, noKey, noKey, noKey
	x, y, z := int32(place.x), int32(place.y), int32(place.z)
	for i := max(len(c.places)-latest, 0); i < len(c.places); i++ {
		p := &c.places[i]
		dx, dy, dz := int64(p[0]-x), int64(p[1]-y), int64(p[2]-z)
		key := uint64(dx*dx+dy*dy+dz*dz)<<indexBits | uint64(i)
		fourth = min(fourth, max(third, key))
		third = min(third, max(second, key))
		second = min(second, max(first, key))
		first = min(first, key)
	}
	for rank, key := range [...]uint64{first, second, third, fourth} {
		found[rank] = neighbour{member: &nobody, distance: noKey >> indexBits}
		if i := key & (1<<indexBits - 1); rank < c.len() {
			p := &c.places[i]
			found[rank] = neighbour{&c.members[i], vec{int64(p[0] - x), int64(p[1] - y), int64(p[2] - z)}, int64(key >> indexBits)}
		}
	}
}

// searched is how many of the latest members a format without velocities considers.
const searched = 192

// carrier finds the member that an object has been moving with, as if they were
// one rigid body: a platform, a vehicle or the core of a heap. It tries the
// neighbours, their carriers, the latest member's, and the first member. The
// reach is in steps.
func (c *crowd) carrier(near *[neighbours]neighbour, own *course, reach int64) neighbour {
	if c.len() == 0 {
		return near[0]
	}
	best := min(c.mismatch(0, own, reach), c.mismatch(c.members[c.len()-1].carrier, own, reach))
	for i := range near[:min(c.len(), neighbours)] {
		best = min(best, c.mismatch(near[i].index, own, reach), c.mismatch(near[i].carrier, own, reach))
	}
	m := &c.members[best&(1<<indexBits-1)]
	return neighbour{m, m.start.sub(own.start), int64(best >> indexBits)}
}

// mismatch returns a key for how far a course is from following a member's.
func (c *crowd) mismatch(index int, own *course, reach int64) uint64 {
	m := &c.members[index]
	offset := m.start.sub(own.start)
	slip := m.steady.sub(m.spin.cross(offset).shr(courseBits - fraction)).sub(own.steady).size()
	slip += (m.spin.sub(own.spin).size()*reach + offset.size()*m.doubt) >> (courseBits - fraction)
	return uint64(slip)<<indexBits | uint64(index)
}

// orbit returns the turn of the line to a neighbour, if the object makes that
// move. Bodies that lie face to face turn with it.
func (n *neighbour) orbit(move vec) vec {
	return n.offset.cross(n.move.sub(move)).scale(1<<40/max(n.distance, 1), 41+fraction-unitBits)
}

// shares is the neighbours' parts in an average, of 256 together.
type shares [neighbours]int64

// closeness returns shares that fall with the fourth power of the distance. The
// reach is in steps.
func closeness(near *[neighbours]neighbour, reach int64) (s shares) {
	var sum int64
	for i := range near {
		ratio := (near[0].distance + 4*reach*reach) << 8 / (near[i].distance + 4*reach*reach)
		s[i] = ratio * ratio
		sum += s[i]
	}
	inverse := 1 << 32 / sum
	for i := range s {
		s[i] = s[i] * inverse >> 24
	}
	return s
}

func (s *shares) mean(a, b, c, d int64) int64 { return (a*s[0] + b*s[1] + c*s[2] + d*s[3]) >> 8 }

func (s *shares) blend(a, b, c, d vec) vec {
	return vec{s.mean(a.x, b.x, c.x, d.x), s.mean(a.y, b.y, c.y, d.y), s.mean(a.z, b.z, c.z, d.z)}
}
