package compress

import "github.com/baton/baton/compress/internal/prior"

// outset is what is known of an object before its pose is coded, in a format
// without velocities.
type outset struct {
	trend
	base    *record
	start   vec   // its baseline's position, with fraction bits
	fall    vec   // what gravity would add to its steady move
	height  int64 // of its baseline above the floor
	reach   int64
	shares  shares
	carrier neighbour
	// How its neighbours' moves have changed, and how much of that their own pasts suggested.
	change, foreseen vec
}

// codePose codes a rotation and then a position, in a format without velocities.
func (c *codec) codePose(r *record, m *member) {
	o, u, near := &c.outset, &c.units, &c.near
	o.base, o.reach = c.past[0], c.learned.motion.size.reach()
	o.start = vecOf(&o.base.state.Pos).shl(fraction)
	o.height = clearance(r.memo.floor, o.reach, o.start.dot(u.up), o.base.memo.tip)
	if o.fall = (vec{}); o.known > 0 {
		o.fall = u.fall.scale(o.ticks*(o.ticks+o.span), rateBits+1-fraction)
	}
	o.shares = closeness(near, o.reach>>fraction)
	m.course = course{vecOf(&o.base.state.Pos), o.move.steady, o.turn.steady.shr(unitBits - 1 - courseBits)}
	o.carrier = c.crowd.carrier(near, &m.course, o.reach>>fraction)
	m.index, m.carrier = c.crowd.len(), o.carrier.index
	o.change = o.shares.blend(near[0].moveChange, near[1].moveChange, near[2].moveChange, near[3].moveChange)
	o.foreseen = o.shares.blend(near[0].moveBend, near[1].moveBend, near[2].moveBend, near[3].moveBend)

	c.codeLoneRotation(r, m, o)
	c.codeLonePosition(r, m, o)
}

// common returns the features that rotation and position have in common.
func (c *codec) common(r *record, o *outset) [prior.MaxShared]uint8 {
	near := &c.near
	return [prior.MaxShared]uint8{
		flags(r.state.Awake, o.base.state.Awake, o.known > 0, o.known > 3), count(o.ticks),
		magnitude(o.height), magnitude(o.move.bend.sub(o.fall).size()), magnitude(o.move.steady.size()), magnitude(o.move.kink.size()),
		spacing(near[0].distance) - min(spacing(near[0].distance), spacing(o.reach*o.reach>>(2*fraction))),
		magnitude(o.carrier.distance), magnitude(o.change.size()), o.base.memo.moveSurprise, o.base.memo.turnSurprise,
		magnitude(o.shares.mean(near[0].moveMiss.size(), near[1].moveMiss.size(), near[2].moveMiss.size(), near[3].moveMiss.size())),
		o.base.memo.gaps[0],
	}
}

// commonFeatures counts them.
const commonFeatures = 13

func (c *codec) codeLoneRotation(r *record, m *member, o *outset) {
	u, f, near := &c.units, &c.forecast, &c.near
	from, move, turn := o.base.memo.quat(), o.move.steady, o.turn.steady
	in := c.codeChart(r.state.Rot.Largest, from.turned(turn), turn.size()/4+o.turn.bend.size()/2)
	back, follow, bend, kink := in.towards(from), in.along(near[0].turn.sub(turn)), in.along(o.turn.bend), in.along(o.turn.kink)

	// What the floor would do to its lowest corner.
	corner := u.corner(in.at)
	sunk := -clearance(r.memo.floor, o.reach, o.start.add(move).add(o.fall).dot(u.up), u.tip(in.at))
	drag := u.friction(move.add(sweep(turn, corner.scale(o.reach, cornerBits))), max(sunk, 0)*3/2)

	shared := c.common(r, o)
	copy(shared[commonFeatures:], []uint8{
		signed(sunk), magnitude(back.size()), magnitude(follow.size()), magnitude(bend.size()), magnitude(kink.size()),
		magnitude(int64(o.base.memo.tip) << 2),
		magnitude(o.shares.mean(near[0].turnSurprise, near[1].turnSurprise, near[2].turnSurprise, near[3].turnSurprise)),
	})
	f.beginRotation(prior.LoneRotation, &in, shared)
	f.term(0, back)
	f.term(1, in.along(u.righting(in.at).shr(1)))
	f.term(2, bend)
	f.term(3, in.along(o.carrier.turn.sub(turn)))
	f.term(4, in.along(corner.cross(u.up).scale(max(sunk, 0)<<14/o.reach, 0)))
	f.term(5, in.along(corner.cross(drag).scale(1<<29/o.reach, 16)))
	f.term(6, in.along(o.shares.blend(near[0].orbit(move), near[1].orbit(move), near[2].orbit(move), near[3].orbit(move)).sub(turn)))
	f.term(7, follow)
	f.term(8, in.along(o.shares.blend(near[0].turnChange, near[1].turnChange, near[2].turnChange, near[3].turnChange)))
	f.term(9, in.along(o.turn.latest))
	f.term(10, kink)
	f.term(11, in.along(u.level(turn)))
	f.guide(in.along(u.up.shl(unitBits-3)), back)
	f.exact = back
	m.turnSurprise = c.codeRotation(r, &in)

	m.swing, m.frame = r.memo.quat().mul(from.inverse()), newFrame(r.memo.quat())
	m.turn = m.swing.turn()
	m.turnChange = m.turn.sub(turn)
	m.doubt = 1<<courseBits/100 + m.turnSurprise<<(courseBits+8-fraction)/u.rotationOne
}

func (c *codec) codeLonePosition(r *record, m *member, o *outset) {
	u, f, near := &c.units, &c.forecast, &c.near
	move, plain := o.move.steady, o.start.add(o.move.steady)
	lift, fall := -clearance(r.memo.floor, o.reach, plain.dot(u.up), r.memo.tip), o.fall.dot(u.up)
	lever := u.corner(o.base.memo.quat()).add(u.corner(r.memo.quat())).scale(o.reach, cornerBits+1)

	// A first guess shows which neighbours it will run into.
	guess := o.change.shr(1).add(o.move.bend.scale(5, 4))
	guess = guess.add(u.up.scale(max(lift-guess.dot(u.up), 0), 0))
	contacts := findContacts(near, plain.add(guess), &m.frame, o.reach)
	first, second := &contacts[0], &contacts[1]
	push := first.push().add(second.push())

	// Where it would be if it had not slipped on its neighbours, or on its carrier.
	var follows [neighbours]vec
	for i := range near {
		if n := &near[i]; n.member != &nobody {
			follows[i] = n.move.sub(sweep(n.turn.add(m.turn), n.offset.shl(fraction-1))).sub(move)
		}
	}
	var carried, carriedChange vec
	if k := &o.carrier; k.member != &nobody {
		arm := vec{}.sub(k.offset).shl(fraction)
		swung := k.swing.inverse().inverseRotate(arm).sub(arm)
		carried, carriedChange = k.move.add(swung).sub(move), k.moveChange.add(swung).sub(sweep(k.turn.sub(k.turnChange), arm))
	}

	shared := c.common(r, o)
	copy(shared[commonFeatures:], []uint8{
		signed(lift - fall), magnitude(m.turnSurprise), magnitude(int64(r.memo.tip) << 2), magnitude(follows[0].size()),
		signed(first.gap), signed(second.gap), o.base.memo.gaps[1],
		magnitude(m.turn.sub(o.carrier.turn).size() * o.reach >> (unitBits - 1)),
		magnitude(o.move.bend.sub(near[0].moveBend).size()),
	})
	f.begin(prior.LonePosition, plain, shared)
	f.exact = u.up.scale(max(lift, fall), 0)
	f.term(0, move)
	f.term(1, o.fall.add(u.friction(move, o.fall.size())))
	f.term(2, o.move.bend)
	f.term(3, o.change)
	f.term(4, o.shares.blend(follows[0], follows[1], follows[2], follows[3]))
	f.term(5, carriedChange)
	f.term(6, push)
	f.term(7, carried)
	f.term(8, o.change.sub(o.foreseen))
	f.term(9, o.move.latest.add(o.move.kink.shr(2)))
	f.term(10, f.exact.sub(u.level(move.add(sweep(m.turn, lever)))))
	f.term(11, sweep(m.turnChange, lever))
	f.term(12, first.moveChange)
	f.term(13, follows[0])
	f.guide(u.level(move), follows[0].sub(push))
	f.planes = [2]plane{first.plane(guess, o.reach), second.plane(guess, o.reach)}
	pos, miss := c.codeVector(vecOf(&r.state.Pos))

	r.state.Pos, m.moveMiss, m.moveBend = pos.array(), miss, o.move.bend
	m.end = pos.shl(fraction)
	m.move = m.end.sub(o.start)
	m.moveChange = m.move.sub(move)
	for i := range contacts {
		contacts[i].shift(m.moveChange.sub(guess))
		r.memo.gaps[i] = signed(contacts[i].gap)
	}
	if first.member != &nobody {
		c.learned.motion.size.touched(first.reach(&m.frame, o.reach))
	}
}
