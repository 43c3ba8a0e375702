package compress

import (
	"math/bits"

	"github.com/baton/baton/compress/internal/entropy"
)

// memo is what both ends work out about a state, for when it is a baseline.
type memo struct {
	floor                      int64    // the centre's height when lying flat, in steps
	rotation                   [4]int32 // as a quat
	tip                        int16
	moveSurprise, turnSurprise uint8    // the magnitudes of the misses
	gaps                       [2]uint8 // features: how near it came to its closest neighbours
	coasting                   bool
	fieldsChanged              bool
}

func (m *memo) orient(u *units, r *Rotation) {
	q := u.quat(r)
	m.rotation, m.tip = [4]int32{int32(q.x), int32(q.y), int32(q.z), int32(q.w)}, u.tip(q)
}

func (m *memo) quat() quat {
	return quat{int64(m.rotation[0]), int64(m.rotation[1]), int64(m.rotation[2]), int64(m.rotation[3])}
}

// motionOdds is the part of learned that is about motion.
type motionOdds struct {
	awake      [livelinesses][3]entropy.Odds
	unmoved    [livelinesses / 2][2]entropy.Odds
	otherChart [7]entropy.Odds
	thirdChart entropy.Odds
	stopped    [2][2]entropy.Odds
	coasting   [2][3]entropy.Odds
	rounding   [3]entropy.Odds
	flight     flightOdds

	firstAwake entropy.Odds
	firstChart entropy.Odds
	firstSame  [4]entropy.Odds
	firstSize  [4][2]entropy.Odds
	lastSize   [4][3]uint8

	size size
}

// livelinesses counts the results of liveliness.
const livelinesses = 12

// liveliness says whether an object was awake at its baseline, and how much it
// was moving or how long it had been still.
func liveliness(past []*record) int {
	if len(past) == 0 {
		return 0
	}
	newest := &past[0].state
	still := 1
	for still < len(past) && past[still].state.Motion == newest.Motion {
		still++
	}
	level := 2 - (still-2)/2
	if still == 1 && len(past) > 1 {
		moved := vecOf(&newest.Pos).sub(vecOf(&past[1].state.Pos)).size()
		level = 3 + min(bits.Len64(uint64(moved)>>1), 2)
	}
	return level<<1 | index(newest.Awake)
}

// codeMotion codes a record's motion and Awake, and fills in its memo.
func (c *codec) codeMotion(r, previous *record) {
	s, odds := &r.state, &c.learned.motion
	if len(c.past) == 0 {
		c.codeFirstMotion(s, &previous.state)
		r.memo.orient(&c.units, &s.Rot)
		r.memo.floor = vecOf(&s.Pos).dot(c.units.up)
		return
	}

	base, u, t := c.past[0], &c.units, &c.outset.trend
	place, lively, company := vecOf(&base.state.Pos), c.lively, 0
	if u.posesOnly {
		c.findTrend(t, r)
		c.crowd.nearest(&c.near, place.add(t.move.steady.shr(fraction+1)), searched)
		company = index(c.near[0].awake) + index(c.near[1].awake)
	}
	s.Awake = c.coder.Flag(&odds.awake[lively][company], s.Awake)
	r.memo.floor = base.memo.floor
	// If something else has changed, that may be the only reason for sending it.
	excused := s.Awake != base.state.Awake || r.memo.fieldsChanged
	if c.coder.Flag(&odds.unmoved[lively/2][index(excused)], s.Motion == base.state.Motion) {
		s.Motion, r.memo.rotation, r.memo.tip = base.state.Motion, base.memo.rotation, base.memo.tip
		c.observe(&r.memo, place.dot(u.up), true)
		return
	}

	m := member{awake: s.Awake}
	if u.posesOnly {
		c.codePose(r, &m)
		c.crowd.join(place.add(m.move.shr(fraction+1)), &m)
	} else if c.codeFullMotion(r, &m); !r.memo.coasting {
		c.crowd.join(place, &m)
	}
	r.memo.moveSurprise, r.memo.turnSurprise = magnitude(m.moveMiss.size()), magnitude(m.turnSurprise)
	height := vecOf(&s.Pos).dot(u.up)
	c.observe(&r.memo, height, height == place.dot(u.up))
}

// codeFirstMotion codes an object without a baseline, against the object before
// it in the packet. Worlds are often laid out in rows of like things.
func (c *codec) codeFirstMotion(s, previous *State) {
	s.Awake = c.coder.Flag(&c.learned.motion.firstAwake, s.Awake)
	s.Pos = c.codeDifference(0, vecOf(&s.Pos), vecOf(&previous.Pos)).array()
	s.Rot.Others = c.codeDifference(1, vecOf(&s.Rot.Others), vecOf(&previous.Rot.Others)).narrow()
	if s.Rot.Others != previous.Rot.Others || c.coder.Flag(&c.learned.motion.firstChart, s.Rot.Largest != previous.Rot.Largest) {
		s.Rot.Largest = uint8(c.coder.Bits(uint64(s.Rot.Largest), 2))
	} else {
		s.Rot.Largest = previous.Rot.Largest
	}
	if !c.units.posesOnly {
		s.Vel = c.codeDifference(2, vecOf(&s.Vel), vec{}).narrow()
		s.Spin = c.codeDifference(3, vecOf(&s.Spin), vec{}).narrow()
	}
}

// codeDifference codes each component's difference as its bit length, relative
// to the last such length, and then its bits below the top one.
func (c *codec) codeDifference(part int, value, from vec) vec {
	odds := &c.learned.motion
	if c.coder.Flag(&odds.firstSame[part], value == from) {
		return from
	}
	difference := value.sub(from).array()
	for axis := range difference {
		folded, last := entropy.Zigzag(difference[axis]), &odds.lastSize[part][axis]
		step := c.coder.Number(odds.firstSize[part][:], entropy.Zigzag(int64(bits.Len64(folded))-int64(*last)))
		if *last = (*last + uint8(entropy.Unzigzag(step))) & 63; *last > 0 {
			difference[axis] = entropy.Unzigzag(1<<(*last-1) | c.coder.Bits(folded, int(*last-1)))
		} else {
			difference[axis] = 0
		}
	}
	return from.add(vecOf(&difference))
}
