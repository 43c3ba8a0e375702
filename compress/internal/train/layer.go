package main

import "math"

// layer is a set of weights and the state of their optimiser, which is Adam.
type layer struct {
	scale, limit float32 // of the stored integers
	// The network runs on the rounded weights, so that it learns to live with the rounding.
	exact, rounded          []row
	gradient, mean, squares []row
}

func newLayer(rows, fractionBits int, limit float32) layer {
	blank := func() []row { return make([]row, rows) }
	return layer{float32(int(1) << fractionBits), limit, blank(), blank(), blank(), blank(), blank()}
}

func (l *layer) set(r, i int, weight float32) {
	const rounder = 3 << 22 // adding it leaves no fractional bits
	weight = clamp(weight*l.scale, l.limit)
	l.exact[r][i], l.rounded[r][i] = weight/l.scale, (float32(weight+rounder)-rounder)/l.scale
}

func (l *layer) integer(r, i int) int16 { return int16(l.rounded[r][i] * l.scale) }

// step applies and clears the gradient.
func (l *layer) step(rate float32, number int) {
	rate *= float32(math.Sqrt(1 - math.Pow(0.998, float64(number))))
	for r := range l.gradient {
		mean, squares := &l.mean[r], &l.squares[r]
		for i, g := range &l.gradient[r] {
			if g != 0 { // a level that was not seen stays as it is
				mean[i] += 0.1 * (g - mean[i])
				squares[i] += 0.002 * (g*g - squares[i])
				l.set(r, i, l.exact[r][i]-rate*mean[i]/(float32(math.Sqrt(float64(squares[i])))+0.3))
			}
		}
	}
	clear(l.gradient)
}
