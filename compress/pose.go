package compress

import "github.com/baton/baton/compress/internal/prior"

// trend is what an object's baselines say about the time since the newest, when
// there are no velocities.
type trend struct {
	ticks int64
	span  int64 // in ticks, over which steady was judged
	known int   // baselines that were recent enough to use, besides the newest

	move, turn outlook
}

// outlook is a change to expect. Short spans of the past are current but noisy.
type outlook struct {
	steady vec // if it goes on as over the last two baselines
	latest vec // what the last baseline alone would add to that
	bend   vec // what steady acceleration would add, judged over all of them
	kink   vec // how much a middle baseline disagrees with that acceleration
}

func newOutlook(changes *[4]vec, spans *[4]int64, ticks int64) outlook {
	bendTo := func(i int) vec {
		return changes[1].sub(changes[i]).scale((ticks+spans[1])<<8/max(spans[i]-spans[1], 1), 8)
	}
	bend := bendTo(3)
	return outlook{changes[1], changes[0].sub(changes[1]), bend, bendTo(2).sub(bend)}
}

func (c *codec) findTrend(t *trend, r *record) {
	base := c.past[0]
	t.ticks = c.units.ticks(base, r)
	for _, older := range c.past[1:] {
		if span := base.tick - older.tick; span == 0 || span > uint64(3*t.ticks+4) {
			break
		}
		t.known++
	}
	if t.known == 0 {
		return
	}
	var moves, turns [4]vec
	var spans [4]int64
	for i, at := range [...]int{1, 2, 4, 6} {
		older := c.past[min(at, t.known)]
		spans[i] = int64(base.tick - older.tick)
		stretch := t.ticks << rateBits / spans[i]
		moves[i] = vecOf(&base.state.Pos).sub(vecOf(&older.state.Pos)).scale(stretch, rateBits-fraction)
		if older.state.Rot != base.state.Rot {
			turns[i] = base.memo.quat().turnFrom(older.memo.quat()).scale(stretch, rateBits)
		}
	}
	t.span, t.move, t.turn = spans[1], newOutlook(&moves, &spans, t.ticks), newOutlook(&turns, &spans, t.ticks)
}

// bump is how a neighbour has moved along the line to an object, relative to
// the object's steady move. If they touch, they must agree along that line.
type bump struct {
	push    vec
	closing uint8 // a feature: how fast they approach
	gap     uint8 // a feature: how far apart they were, in relation to touching
}

func newBump(n *neighbour, move vec, touching int64) bump {
	distance := max(isqrt(n.distance), 1)
	line := n.offset.scale(1<<28/distance, 16) // 12 fractional bits
	parting := n.move.sub(move).dot(line) >> 12
	// Twelve levels for the first half of the touching distance beyond it, then coarser ones.
	gap := max(distance*24/max(touching, 1)-21, 0)
	return bump{line.scale(parting, 12), signed(parting), uint8(min(gap, 9+gap/4, prior.Levels-1))}
}

// codePose codes a rotation and then a position, in a format without velocities.
func (c *codec) codePose(r *record, m *member) {
	var t trend
	c.findTrend(&t, r)
	u, base, f, near := &c.units, c.past[0], &c.forecast, &c.near
	shares := closeness(near)
	start, from := vecOf(&base.state.Pos).shl(fraction), base.memo.quat()
	move, turn := t.move.steady, t.turn.steady
	fall := u.fall.scale(t.ticks*(t.ticks+t.span), rateBits+1-fraction)
	height := r.memo.clearance(start.dot(u.up), int64(base.memo.tip))
	landing := height + move.add(fall).dot(u.up)
	touching := c.learned.motion.touch(near[0].distance)
	first, second := newBump(&near[0], move, touching), newBump(&near[1], move, touching)
	status := flags(r.state.Awake, base.state.Awake, t.known > 0, t.known > 3)
	timing, borne := count(t.ticks), magnitude(t.move.bend.sub(fall).size())

	in := c.codeChart(r.state.Rot.Largest, from.turned(turn), turn.size()/4+t.turn.bend.size()/2)
	back, follow, bend := in.towards(from), in.along(near[0].turn.sub(turn)), in.along(t.turn.bend)
	f.begin(prior.LoneRotation, in.kept(in.at), [...]uint8{
		status, timing, first.gap, first.closing, second.gap, second.closing, magnitude(height), signed(landing), borne,
		magnitude(back.size()), magnitude(move.size()), magnitude(follow.size()), magnitude(bend.size()),
		magnitude(int64(base.memo.tip) << 2), base.memo.turnSurprise,
		magnitude((near[0].turnSurprise*shares[0] + near[1].turnSurprise*shares[1] + near[2].turnSurprise*shares[2]) >> 8),
	})
	yaw := in.along(u.up.shl(unitBits - 3))
	f.term(0, back)
	f.term(1, in.along(u.righting(in.at).shr(1)))
	f.term(2, bend)
	f.term(3, follow)
	f.term(4, in.along(blend(&shares, near[0].turnChange, near[1].turnChange, near[2].turnChange)))
	f.term(5, in.along(orbit(&near[0], move).sub(turn)))
	f.term(6, in.along(t.turn.latest))
	f.term(7, in.along(t.turn.kink))
	f.term(8, in.along(near[1].turn.sub(turn)))
	f.term(9, in.along(u.level(turn)))
	f.hint(0, yaw)
	f.hint(1, f.plain)
	f.guide(yaw, back)
	m.turnSurprise = c.codeRotation(r, &in)
	m.turn = r.memo.quat().turnFrom(from)
	m.turnChange = m.turn.sub(turn)

	contact := -r.memo.clearance(start.add(move).dot(u.up), int64(r.memo.tip))
	// Where it would be if it had not slipped on its neighbour.
	follow = near[0].move.add(near[0].offset.cross(near[0].turn.add(m.turn)).shr(unitBits - fraction)).sub(move)
	f.begin(prior.LonePosition, start.add(move), [...]uint8{
		status, timing, first.gap, first.closing, second.gap, second.closing, magnitude(height), signed(fall.dot(u.up) - contact), borne,
		magnitude(m.turnSurprise), magnitude(move.size()), magnitude(follow.size()), magnitude(t.move.bend.sub(near[0].moveBend).size()),
		magnitude(int64(r.memo.tip) << 2), base.memo.moveSurprise, magnitude(near[0].moveMiss.size()),
	})
	change := blend(&shares, near[0].moveChange, near[1].moveChange, near[2].moveChange)
	f.term(0, move)
	f.term(1, fall.add(u.friction(move, fall.size())))
	f.term(2, u.up.scale(contact, 0).add(m.turnChange.cross(u.up).scale(r.memo.reach, unitBits-1)))
	f.term(3, first.push)
	f.term(4, change)
	f.term(5, t.move.bend)
	f.term(6, follow)
	f.term(7, change.sub(blend(&shares, near[0].moveBend, near[1].moveBend, near[2].moveBend)))
	f.term(8, second.push)
	f.term(9, t.move.latest.add(t.move.kink.shr(2)))
	f.hint(0, blend(&shares, near[0].moveMiss, near[1].moveMiss, near[2].moveMiss))
	f.hint(1, near[0].moveChange.sub(near[1].moveChange))
	f.guide(u.level(move), follow.sub(first.push))
	pos, miss := c.codeVector(vecOf(&r.state.Pos))
	r.state.Pos, m.moveMiss, m.moveBend = pos.array(), miss, t.move.bend
	m.move = pos.shl(fraction).sub(start)
	m.moveChange = m.move.sub(move)
}

// orbit returns the turn of the line to a neighbour, if the object makes that
// move. Bodies that lie face to face turn with it.
func orbit(n *neighbour, move vec) vec {
	return n.offset.cross(n.move.sub(move)).scale(1<<40/max(n.distance, 1), 41+fraction-unitBits)
}

// touch returns the distance at which objects seem to touch, in steps: the one
// that an eighth of them are nearer than to their nearest neighbour.
func (o *motionOdds) touch(nearest int64) int64 {
	distance := min(isqrt(nearest), 1<<20) << 8
	switch {
	case o.touching == 0:
		o.touching = distance
	case distance < o.touching/2:
		o.touching /= 2
	case distance < o.touching:
		o.touching -= o.touching / 128
	default:
		o.touching += o.touching/896 + 1
	}
	return o.touching >> 8
}
