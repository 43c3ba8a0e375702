package compress

import "github.com/baton/baton/compress/internal/prior"

// codeFullMotion codes spin and velocity first. With the rates known at both
// ends of the interval, little is left to say about rotation and position.
func (c *codec) codeFullMotion(r *record, m *member) {
	u, base, odds, s := &c.units, c.past[0], &c.learned.motion, &r.state
	ticks := u.ticks(base, r)
	vel, spin := vecOf(&base.state.Vel), vecOf(&base.state.Spin)
	pull := u.pull.scale(ticks, rateBits-fraction)
	travel := u.travel * ticks
	height := clearance(r.memo.floor, odds.size.reach(), vecOf(&base.state.Pos).dot(u.up)<<fraction, base.memo.tip)
	landing := height + vel.shl(fraction).add(pull.shr(1)).dot(u.up)*travel>>(rateBits+8)

	if c.codeCoasting(r, pull, index(landing > 0)+index(landing > 0 && height > 4<<fraction)) {
		c.codeFlight(r, ticks)
		return
	}
	c.crowd.nearest(&c.near, vecOf(&base.state.Pos), 16)
	if c.coder.Flag(&odds.stopped[index(s.Awake)][index(vel == vec{})], s.Vel == [3]int32{} && s.Spin == [3]int32{}) {
		s.Vel, s.Spin = [3]int32{}, [3]int32{}
	} else {
		c.codeRates(r, m, ticks, pull, height, landing)
	}
	m.move, m.turn = vecOf(&s.Vel).shl(fraction), vecOf(&s.Spin).shl(fraction)
	m.moveChange, m.turnChange = m.move.sub(vel.shl(fraction)), m.turn.sub(spin.shl(fraction))
	c.codeIntegrals(r, m, ticks, pull, height)
}

// codeRates codes the spin and velocity of an object that something has pushed.
func (c *codec) codeRates(r *record, m *member, ticks int64, pull vec, height, landing int64) {
	u, base, f, near, s := &c.units, c.past[0], &c.forecast, &c.near[0], &r.state
	vel, spin := vecOf(&base.state.Vel).shl(fraction), vecOf(&base.state.Spin).shl(fraction)
	var velTrend, spinTrend vec
	if older := c.past[len(c.past)-1]; older != base {
		stretch := min(quotient(ticks<<rateBits, max(u.ticks(older, base), 1)), 2<<rateBits)
		velTrend = vel.sub(vecOf(&older.state.Vel).shl(fraction)).scale(stretch, rateBits)
		spinTrend = spin.sub(vecOf(&older.state.Spin).shl(fraction)).scale(stretch, rateBits)
	}
	timing := count(ticks)

	f.begin(prior.Spin, spin, [prior.MaxShared]uint8{
		timing, signed(landing >> 2), magnitude(int64(base.memo.tip) << 2), base.memo.turnSurprise,
		magnitude(vel.size()), magnitude(spin.size()), magnitude(near.turnSurprise),
	})
	f.term(0, spin)
	f.term(1, spinTrend)
	f.term(2, near.turnChange)
	f.term(3, near.turn.sub(spin))
	f.guide(spin, spinTrend)
	newSpin, miss := c.codeVector(vecOf(&s.Spin))
	s.Spin, m.turnSurprise = newSpin.narrow(), miss.size()

	rolling := newSpin.shl(fraction).sub(spin).cross(u.up).scale(c.learned.motion.size.reach()*u.roll>>fraction, rateBits+8)
	f.begin(prior.Velocity, vel, [prior.MaxShared]uint8{
		timing, signed(landing >> 2), magnitude(height), base.memo.moveSurprise,
		magnitude(m.turnSurprise), magnitude(newSpin.size() << fraction), spacing(near.distance),
	})
	f.term(0, vel)
	f.term(1, pull.add(rolling))
	f.term(2, velTrend)
	f.term(3, near.moveChange)
	f.guide(u.level(vel), rolling)
	if f.exact = pull; landing <= 0 {
		f.exact = u.level(rolling).sub(vel.sub(u.level(vel))) // it stays on the floor
	}
	newVel, miss := c.codeVector(vecOf(&s.Vel))
	s.Vel, m.moveMiss = newVel.narrow(), miss
}

// codeIntegrals codes rotation and position, as if the rates had changed evenly.
// A sudden change makes that miss along the change, by an amount that depends on
// when it came.
func (c *codec) codeIntegrals(r *record, m *member, ticks int64, pull vec, height int64) {
	u, base, f := &c.units, c.past[0], &c.forecast
	status, timing := flags(vecOf(&base.state.Vel) == vec{}, base.memo.coasting, r.state.Awake, m.move == vec{}), count(ticks)

	from, twist := base.memo.quat(), u.twist*ticks>>fraction
	turn := m.turn.sub(m.turnChange.shr(1)).scale(twist, 8)
	jolt := m.turnChange.scale(twist, 9)
	in := c.codeChart(r.state.Rot.Largest, from.turned(turn), jolt.size())
	back, jolted := in.towards(from), in.along(jolt)
	f.beginRotation(prior.Rotation, &in, [prior.MaxShared]uint8{
		status, timing, magnitude(jolted.size()), magnitude(back.size()),
		magnitude(m.turnSurprise), magnitude(m.moveMiss.size()), magnitude(int64(base.memo.tip) << 2),
	})
	f.term(0, back)
	f.term(1, jolted)
	f.term(2, in.along(u.righting(in.at).shr(1)))
	f.term(3, in.along(jolt.shr(4).cross(turn.shr(4)).shr(unitBits-8)))
	f.guide(jolted, in.along(u.up.shl(unitBits-3)))
	turnMiss := c.codeRotation(r, &in)

	start, travel := vecOf(&base.state.Pos).shl(fraction), u.travel*ticks>>8
	move := m.move.sub(m.moveChange.shr(1)).scale(travel, rateBits)
	jolt = m.moveChange.sub(pull).scale(travel, rateBits+1)
	contact := -clearance(r.memo.floor, c.learned.motion.size.reach(), start.add(move).dot(u.up), r.memo.tip)
	f.begin(prior.Position, start.add(move), [prior.MaxShared]uint8{
		status, timing, magnitude(jolt.size()), magnitude(height),
		magnitude(turnMiss), magnitude(m.moveMiss.size()), magnitude(int64(r.memo.tip) << 2),
	})
	f.term(0, move)
	f.term(1, m.moveChange.scale(travel, rateBits+1))
	f.term(2, u.up.scale(contact, 0))
	f.term(3, m.moveChange.scale(u.travel, rateBits+9)) // an integrator's lag, of up to a tick
	f.guide(u.level(jolt), jolt)
	f.exact = u.up.scale(contact, 0)
	pos, _ := c.codeVector(vecOf(&r.state.Pos))
	r.state.Pos = pos.array()
}
