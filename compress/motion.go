package compress

import (
	"math/bits"

	"github.com/baton/baton/compress/internal/entropy"
)

// memo is what both ends work out about a state, for when it is a baseline.
type memo struct {
	ground
	rotation                   [4]int32 // as a quat
	tip                        int16
	moveSurprise, turnSurprise uint8 // the magnitudes of the misses
	coasting                   bool
	fieldsChanged              bool
}

func (m *memo) orient(u *units, r *Rotation) {
	q := u.quat(r)
	m.rotation, m.tip = [4]int32{int32(q.x), int32(q.y), int32(q.z), int32(q.w)}, int16(u.tip(q))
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

	touching int64 // see touch; with 8 fractional bits
	reach    int64 // the usual ground.reach, for objects that have not tipped yet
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

	base := c.past[0]
	place, lively, company := vecOf(&base.state.Pos), c.lively, 0
	if c.units.posesOnly {
		c.crowd.nearest(&c.near, place, 192)
		company = index(c.near[0].awake) + index(c.near[1].awake)
	}
	s.Awake = c.coder.Flag(&odds.awake[lively][company], s.Awake)
	// If something else has changed, that may be the only reason for sending it.
	excused := s.Awake != base.state.Awake || r.memo.fieldsChanged
	if c.coder.Flag(&odds.unmoved[lively/2][index(excused)], s.Motion == base.state.Motion) {
		s.Motion = base.state.Motion
		r.memo = memo{ground: base.memo.ground, rotation: base.memo.rotation, tip: base.memo.tip, fieldsChanged: r.memo.fieldsChanged}
		r.memo.observe(place.dot(c.units.up), int64(r.memo.tip), true)
		return
	}

	if r.memo.ground = base.memo.ground; r.memo.reach == 0 {
		r.memo.reach = odds.reach
	}
	m := member{awake: s.Awake}
	if c.units.posesOnly {
		c.codePose(r, &m)
	} else {
		c.codeFullMotion(r, &m)
	}
	if !r.memo.coasting {
		c.crowd.join(place, &m)
	}
	r.memo.moveSurprise, r.memo.turnSurprise = magnitude(m.moveMiss.size()), magnitude(m.turnSurprise)

	height, reach := vecOf(&s.Pos).dot(c.units.up), r.memo.reach
	r.memo.observe(height, int64(r.memo.tip), height == place.dot(c.units.up))
	switch {
	case r.memo.reach == reach:
	case odds.reach == 0:
		odds.reach = r.memo.reach
	case r.memo.reach > odds.reach: // small steps settle on the median
		odds.reach += odds.reach / 64
	default:
		odds.reach -= odds.reach / 64
	}
	if reach == odds.reach && r.memo.reach == reach {
		r.memo.reach = base.memo.reach // it was only borrowed
	}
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

// friction returns a change that opposes the horizontal part of a motion, as
// large as most, but never more than stops it.
func (u *units) friction(motion vec, most int64) vec {
	level := u.level(motion)
	x, y, z := abs(level.x), abs(level.y), abs(level.z)
	speed := (3*max(x, y, z) + 2*(x+y+z)) / 5
	return level.scale(-min(most, speed)<<12/max(speed, 1), 12)
}

// count turns a small number of ticks into a feature.
func count(ticks int64) uint8 { return magnitude(ticks << fraction) }

// spacing turns a squared distance into a feature, in half octaves of the distance.
func spacing(squared int64) uint8 { return uint8(min(max(bits.Len64(uint64(squared))-8, 0), 24)) }

// flags packs up to four truths into a feature.
func flags(a, b, c, d bool) uint8 { return uint8(index(a) | index(b)<<1 | index(c)<<2 | index(d)<<3) }
