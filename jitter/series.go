package jitter

import "math"

const (
	// bendTime is for how many seconds a series' rate keeps changing. Nobody
	// turns a wheel further and further for long.
	bendTime = 0.5
	// worstMisfit is the mean squared residual, in standard deviations, past
	// which one curve does not explain a history.
	worstMisfit = 2
)

// series is how a quantity changes from time zero on: its first three
// derivatives.
type series [3]float64

// at returns the change so far, and its rate.
func (s *series) at(seconds float64) (change, rate float64) {
	t := min(seconds, bendTime)
	rate = s[0] + t*(s[1]+t*s[2]/2)
	return t*(s[0]+t*(s[1]/2+t*s[2]/6)) + rate*(seconds-t), rate
}

// reaches returns when the change first falls to a negative level, or infinity
// if that takes longer than the horizon.
func (s *series) reaches(level, horizon float64) float64 {
	const step = 0.25 // seconds
	if s[0] >= 0 && s[1] >= 0 && s[2] >= 0 {
		return math.Inf(1)
	}
	for late := step; late < horizon+step; late += step {
		if change, _ := s.at(late); change > level {
			continue
		}
		early := late - step
		for range 20 {
			middle := (early + late) / 2
			if change, _ := s.at(middle); change > level {
				early = middle
			} else {
				late = middle
			}
		}
		return late
	}
	return math.Inf(1)
}

// prior is what to expect of a quantity, as standard deviations.
type prior struct {
	noise                 float64 // of one measurement
	wander                float64 // of its random walk in one second
	second, third, fourth float64 // of its derivatives
}

// These suit a car under both smooth and abrupt steering.
var (
	speedPrior   = prior{noise: 0.008, wander: 0.02, second: 1.5, third: 2, fourth: 20}
	headingPrior = prior{wander: 0.001, second: 1.5, third: 4, fourth: 1.5}
)

func (p prior) withNoise(noise float64) prior {
	p.noise = noise
	return p
}

// history is a quantity's past, newest first, relative to its value and time
// at the newest knot.
type history struct {
	time, value [trendKnots]float64
	n           int
}

// prepend extends the history backwards by a gap in which the quantity changed.
func (h *history) prepend(seconds, change float64) {
	h.n++
	h.time[h.n], h.value[h.n] = h.time[h.n-1]-seconds, h.value[h.n-1]-change
}

// enough reports whether fit would ignore anything older.
func (h *history) enough() bool { return h.n > 1 && h.time[h.n] < -trendWindow }

// rate returns the mean rate in the i-th gap back, counted from 1.
func (h *history) rate(i int) float64 {
	return (h.value[i] - h.value[i-1]) / (h.time[i] - h.time[i-1])
}

// fit returns the likeliest series. It uses as much of the history as one
// smooth curve explains, so that a sudden move of the controls is not taken
// for the start of a wild swing.
func (h *history) fit(p prior) series {
	n := h.n
	for n > 0 && h.time[n] < -trendWindow {
		n--
	}
	switch {
	case h.value == [trendKnots]float64{}:
		return series{}
	case n == 0 && h.n > 1: // sent rarely: trust only what repeats
		return series{agreed(h.rate(1), h.rate(2))}
	}
	for ; n > 1; n = n * 2 / 3 {
		if s, plausible := h.regress(n, p); plausible {
			return s
		}
	}
	return series{h.rate(1)}
}

// regress fits the last n gaps by least squares, with the higher derivatives
// drawn towards zero as the prior says.
func (h *history) regress(n int, p prior) (s series, plausible bool) {
	// The normal equations, whose matrix is symmetric.
	var aa, ab, ac, bc, ay, by, cy, yy float64
	bb, cc := 1/(p.second*p.second), 1/(p.third*p.third)
	for i := 1; i <= n; i++ {
		t, y := h.time[i], h.value[i]
		a, b, c := t, t*t*(1.0/2), t*t*t*(1.0/6)
		unmodelled := p.fourth * t * t * t * t * (1.0 / 24)
		weight := 1 / (p.noise*p.noise - p.wander*p.wander*t + unmodelled*unmodelled)
		aa, ab, ac, ay = aa+weight*a*a, ab+weight*a*b, ac+weight*a*c, ay+weight*a*y
		bb, bc, by = bb+weight*b*b, bc+weight*b*c, by+weight*b*y
		cc, cy, yy = cc+weight*c*c, cy+weight*c*y, yy+weight*y*y
	}
	// Cramer's rule.
	maa, mab, mac := bb*cc-bc*bc, ac*bc-ab*cc, ab*bc-ac*bb
	mbb, mbc, mcc := aa*cc-ac*ac, ab*ac-aa*bc, aa*bb-ab*ab
	scale := 1 / (aa*maa + ab*mab + ac*mac)
	s = series{(maa*ay + mab*by + mac*cy) * scale, (mab*ay + mbb*by + mbc*cy) * scale, (mac*ay + mbc*by + mcc*cy) * scale}
	misfit := yy - s[0]*ay - s[1]*by - s[2]*cy
	return s, math.Abs(misfit) < worstMisfit*float64(n)
}
