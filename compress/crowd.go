package compress

import "math"

// crowd is the objects coded so far in a packet. What happened to the nearest
// of them since their baselines has probably happened to the next one too.
type crowd struct {
	places  [][3]int32 // apart from the rest, so that the search stays in cache
	members []member
}

// member is what an object tells its neighbours.
type member struct {
	// How it moved and turned, and how much of that was not mere continuation.
	// With velocities: its velocity and spin, and their changes.
	move, moveChange vec
	turn, turnChange vec
	moveMiss         vec // what the whole prediction missed
	moveBend         vec // the change that its own past suggested
	turnSurprise     int64
	awake            bool
}

// neighbour is a member and where it is, seen from another object.
type neighbour struct {
	*member
	offset   vec
	distance int64 // squared
}

// nobody stands in for missing neighbours.
var nobody member

func (c *crowd) len() int { return len(c.members) }

func (c *crowd) truncate(n int) { c.places, c.members = c.places[:n], c.members[:n] }

func (c *crowd) join(place vec, m *member) {
	c.places, c.members = append(c.places, place.narrow()), append(c.members, *m)
}

// nearest finds the three members nearest to a place among the latest few.
func (c *crowd) nearest(found *[3]neighbour, place vec, latest int) {
	// A key is a squared distance above a member's index.
	const indexBits, far = 10, math.MaxUint64
	var first, second, third uint64 = far, far, far
	x, y, z := int32(place.x), int32(place.y), int32(place.z)
	for i := max(len(c.places)-latest, 0); i < len(c.places); i++ {
		p := &c.places[i]
		dx, dy, dz := int64(p[0]-x), int64(p[1]-y), int64(p[2]-z)
		if key := uint64(dx*dx+dy*dy+dz*dz)<<indexBits | uint64(i); key < third {
			third = max(second, key)
			second = max(first, min(second, key))
			first = min(first, key)
		}
	}
	for rank, key := range [...]uint64{first, second, third} {
		found[rank] = neighbour{member: &nobody, distance: far >> indexBits}
		if i := key & (1<<indexBits - 1); key != far {
			p := &c.places[i]
			found[rank] = neighbour{&c.members[i], vec{int64(p[0] - x), int64(p[1] - y), int64(p[2] - z)}, int64(key >> indexBits)}
		}
	}
}

// closeness returns the neighbours' shares in an average, of 256 together. They
// fall with the square of the distance.
func closeness(near *[3]neighbour) (shares [3]int64) {
	second := (near[0].distance + 1) << 8 / (near[1].distance + 1)
	third := (near[0].distance + 1) << 8 / (near[2].distance + 1)
	first := 1 << 16 / max(256+second+third, 1)
	return [3]int64{first, second * first >> 8, third * first >> 8}
}

// blend returns the average of three vectors with such shares.
func blend(shares *[3]int64, a, b, c vec) vec {
	return a.scale(shares[0], 0).add(b.scale(shares[1], 0)).add(c.scale(shares[2], 0)).shr(8)
}
