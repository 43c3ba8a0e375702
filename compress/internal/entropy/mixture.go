package entropy

import "math/bits"

// Fraction is the number of fractional bits in a predicted value.
const Fraction = 6

// The bounds of a Mixture's scales, in sixteenths of an octave.
const (
	MinScale = -4 * 16
	MaxScale = 19 * 16
)

// Mixture is the distribution of an integer: a narrow bell for when things go
// as predicted, and a wide one with heavy tails for when they do not.
type Mixture struct {
	Narrow, Wide           int64 // the bells' centres, with Fraction bits
	NarrowScale, WideScale int64 // log₂ of their widths, in sixteenths
	Doubt                  int64 // grows with the wide bell's share, which is a half at 0; in 256ths
}

const (
	massBits = 24
	mass     = 1 << massBits

	// window is how many buckets on either side of the centre have a code of
	// their own. Values beyond them are spelt out.
	window = 1 << 13
	// farthest bounds distances and widths, so that their squares have room.
	farthest = window << Fraction
)

// curve is a Mixture measured in buckets, counted from the one at its centre.
type curve struct {
	narrow, wide           int64
	narrowWidth, wideWidth uint64
	wideShare              uint64 // of mass
}

// tail returns the share of mass that lies beyond a distance from the centre of
// a wide bell. Its square, doubled, is a narrow bell's.
func tail(distance int64, width uint64) uint64 {
	d := uint64(max(distance, -distance))
	return width * width << (massBits - 1) / (width*width + (width+d)*d)
}

// below turns the tail at a signed distance into the share below that point.
func below(distance int64, tail uint64) uint64 {
	negative := uint64(distance >> 63)
	return tail&negative | (mass-tail)&^negative
}

// start returns where a bucket's share of mass begins. No bucket is empty.
func (c *curve) start(bucket int64) uint64 {
	n, w := bucket<<Fraction-c.narrow, bucket<<Fraction-c.wide
	t := tail(n, c.narrowWidth)
	sum := below(n, t*t>>(massBits-1))*(mass-c.wideShare) + below(w, tail(w, c.wideWidth))*c.wideShare
	return sum>>massBits*(mass-2*window-1)>>massBits + uint64(bucket+window)
}

// find returns the bucket that holds a point of mass, and its bounds. The
// bucket after the window stands for all values outside it.
func (c *curve) find(point uint64) (bucket int64, from, to uint64) {
	var low, high int64
	if from = c.start(0); point >= from {
		for high = 2; ; high *= 4 {
			if to = c.start(high); point < to {
				break
			}
			if low, from = high, to; high == window {
				return window, from, mass
			}
		}
	} else {
		for low, to = -2, from; ; low *= 4 {
			if from = c.start(low); point >= from || low == -window {
				break
			}
			high, to = low, from
		}
	}
	for high-low > 1 {
		middle := (low + high) >> 1
		if at := c.start(middle); point >= at {
			low, from = middle, at
		} else {
			high, to = middle, at
		}
	}
	return low, from, to
}

// Width returns 2 to the power of scale/16, with Fraction bits, for a scale
// from MinScale up.
func Width(scale int64) int64 {
	return int64(sixteenths[scale&15]) << ((scale>>4 + Fraction) & 63) >> 8
}

// sixteenths holds 256 × 2^(i/16).
var sixteenths = [16]uint16{256, 267, 279, 292, 304, 318, 332, 347, 362, 378, 395, 412, 431, 450, 470, 490}

// Value codes any integer, the more cheaply the better m foresees it.
func (c *Coder) Value(m *Mixture, value int64) int64 {
	narrowScale := min(max(m.NarrowScale, MinScale), MaxScale)
	wideScale := min(max(m.WideScale, MinScale), MaxScale)
	// Low bits far below either width are as good as random, and are written as they are.
	low := int(max(min(narrowScale, wideScale)>>4-2, 0))
	const half = 1 << (Fraction - 1)
	centre := (m.Narrow + half) >> Fraction
	origin := centre<<Fraction - half
	shape := curve{
		narrow:      (m.Narrow - origin) >> low,
		wide:        min(max((m.Wide-origin)>>low, -farthest), farthest),
		narrowWidth: uint64(min(Width(narrowScale)>>low, farthest)),
		wideWidth:   uint64(min(Width(wideScale)>>low, farthest)),
		wideShare:   below(m.Doubt, tail(m.Doubt, 256)),
	}

	unit, offset := c.span>>massBits, value-centre
	bucket := offset >> low
	var from, to uint64
	switch {
	case c.reading:
		bucket, from, to = shape.find(c.low / unit)
	case bucket < -window || bucket >= window:
		bucket, from, to = window, shape.start(window), mass
	default:
		from, to = shape.start(bucket), shape.start(bucket+1)
	}
	c.narrow(from*unit, (to-from)*unit)

	if bucket == window {
		length := c.Bits(uint64(bits.Len64(Zigzag(offset))-1), 6) + 1
		return centre + Unzigzag(c.Bits(Zigzag(offset), int(length)))
	}
	if low == 0 {
		return centre + bucket
	}
	return centre + bucket<<low + int64(c.Bits(uint64(offset), low))
}
