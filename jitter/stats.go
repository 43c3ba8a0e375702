package jitter

import "time"

// Stats describes a [Playout] and the tracks that follow it, since it was made.
type Stats struct {
	Delay time.Duration
	// Late counts the snapshots that came after their time to be shown.
	Late int
	// Extrapolated is the share of moving objects' frames that were shown past
	// the newest snapshot.
	Extrapolated float64
	// Correction and MaxCorrection are the mean and the largest revision of a
	// shown path, in metres. Those under 1 mm do not count.
	Correction, MaxCorrection float64
}

// Stats returns the figures so far.
func (p *Playout) Stats(now time.Duration) Stats {
	t := &p.tally
	return Stats{
		Delay: p.Delay(now), Late: t.late,
		Extrapolated: float64(t.extrapolated) / float64(max(t.frames, 1)),
		Correction:   t.corrected / float64(max(t.corrections, 1)), MaxCorrection: t.maxCorrection,
	}
}

type tally struct {
	late                              int
	frames, extrapolated, corrections int64
	corrected, maxCorrection          float64
}

func (t *tally) countFrame(extrapolated bool) {
	t.frames++
	if extrapolated {
		t.extrapolated++
	}
}

func (t *tally) countCorrection(metres float64) {
	const noticeable = 0.001
	if metres >= noticeable {
		t.corrections++
		t.corrected, t.maxCorrection = t.corrected+metres, max(t.maxCorrection, metres)
	}
}
