package entropy

import "math/bits"

// Fraction is the number of fractional bits in a predicted value.
const Fraction = 6

// The bounds of a Mixture's scales, in sixteenths of an octave.
const (
	MinScale = -4 * 16
	MaxScale = 19 * 16
)

// The bells of a Mixture.
const (
	Narrow = iota // for when things go as predicted
	Wide          // with heavy tails, for when they do not
	Sharp         // for a guess that is either just right or no use
	Bells
)

// Mixture is the distribution of an integer.
type Mixture struct {
	Centres [Bells]int64 // with Fraction bits
	Scales  [Bells]int64 // log₂ of the widths, in sixteenths
	// Faith grows with the sharp bell's share, and Doubt with the wide one's share
	// of the rest. They are in 256ths, and a share is a half at 0.
	Faith, Doubt int64
}

// NoFaith is the Faith from which down the sharp bell is left out, to save time.
const NoFaith = -1 << 11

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
	centres        [Bells]int64
	widths, shares [Bells]uint64 // the shares add up to mass
}

// tail returns the share of mass that lies beyond a distance from the centre of
// a wide bell. Its square, doubled, is the others'.
func tail(distance int64, width uint64) uint64 {
	d := uint64(max(distance, -distance))
	whole, parts := width*width<<(massBits-1), width*width+(width+d)*d
	// Many processors divide floats several times faster. Both are exact as
	// floats, so the quotient can only have been rounded up.
	share := uint64(int64(float64(int64(whole)) / float64(int64(parts))))
	if share*parts > whole {
		share--
	}
	return share
}

// below turns the tail at a signed distance into the share below that point.
func below(distance int64, tail uint64) uint64 {
	negative := uint64(distance >> 63)
	return tail&negative | (mass-tail)&^negative
}

// start returns where a bucket's share of mass begins. No bucket is empty.
func (c *curve) start(bucket int64) uint64 {
	n, w := bucket<<Fraction-c.centres[Narrow], bucket<<Fraction-c.centres[Wide]
	t := tail(n, c.widths[Narrow])
	sum := below(n, t*t>>(massBits-1))*c.shares[Narrow] + below(w, tail(w, c.widths[Wide]))*c.shares[Wide]
	if c.shares[Sharp] > 0 {
		s := bucket<<Fraction - c.centres[Sharp]
		t = tail(s, c.widths[Sharp])
		sum += below(s, t*t>>(massBits-1)) * c.shares[Sharp]
	}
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

func bound(scale int64) int64 { return min(max(scale, MinScale), MaxScale) }

// Width returns 2 to the power of scale/16, with Fraction bits.
func Width(scale int64) int64 {
	scale = bound(scale)
	return int64(sixteenths[scale&15]) << ((scale>>4 + Fraction) & 63) >> 8
}

// sixteenths holds 256 × 2^(i/16).
var sixteenths = [16]uint16{256, 267, 279, 292, 304, 318, 332, 347, 362, 378, 395, 412, 431, 450, 470, 490}

// Value codes any integer, the more cheaply the better m foresees it.
func (c *Coder) Value(m *Mixture, value int64) int64 {
	narrow, wide, sharp := bound(m.Scales[Narrow]), bound(m.Scales[Wide]), bound(m.Scales[Sharp])
	var shape curve
	least := min(narrow, wide)
	if m.Faith > NoFaith {
		least, shape.shares[Sharp] = min(least, sharp), below(m.Faith, tail(m.Faith, 256))
	}
	// Low bits far below every width are as good as random, and are written as they are.
	low := int(max(least>>4-2, 0))
	const half = 1 << (Fraction - 1)
	centre := (m.Centres[Narrow] + half) >> Fraction
	origin := centre<<Fraction - half
	for bell, scale := range [Bells]int64{narrow, wide, sharp} {
		shape.centres[bell] = min(max((m.Centres[bell]-origin)>>low, -farthest), farthest)
		shape.widths[bell] = uint64(min(Width(scale)>>low, farthest))
	}
	shape.shares[Wide] = below(m.Doubt, tail(m.Doubt, 256)) * (mass - shape.shares[Sharp]) >> massBits
	shape.shares[Narrow] = mass - shape.shares[Sharp] - shape.shares[Wide]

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
