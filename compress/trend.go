package compress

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
	*t = trend{ticks: c.units.ticks(base, r)}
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
			turns[i] = base.memo.quat().mul(older.memo.quat().inverse()).turn().scale(stretch, rateBits)
		}
	}
	t.span, t.move, t.turn = spans[1], newOutlook(&moves, &spans, t.ticks), newOutlook(&turns, &spans, t.ticks)
}
