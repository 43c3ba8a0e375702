package compress

import (
	"fmt"
	"math"
)

// Range quantises the numbers from Min to Max to evenly spaced codes of Bits
// bits. Both ends are exact, and the error between them is at most half a step.
type Range struct {
	Min, Max float64
	Bits     int // 2 to 30
}

// Validate reports why r cannot be used, if so.
func (r Range) Validate() error {
	if span := r.Max - r.Min; !(span > 0) || math.IsInf(span, 0) {
		return fmt.Errorf("range from %g to %g is empty or not finite", r.Min, r.Max)
	}
	return checkWidth(r.Bits)
}

// Step returns the distance between neighbouring codes.
func (r Range) Step() float64 { return (r.Max - r.Min) / r.top() }

// Quantise returns the code nearest to value, and whether value was in range.
// A value outside gets the nearer end's code, and NaN gets Min's.
func (r Range) Quantise(value float64) (code uint32, ok bool) {
	switch {
	case value > r.Max:
		return uint32(r.top()), false
	case value >= r.Min:
		return uint32(math.Round((value - r.Min) / (r.Max - r.Min) * r.top())), true
	}
	return 0, false
}

// Restore returns the value that a code stands for.
func (r Range) Restore(code uint32) float64 {
	if float64(code) >= r.top() {
		return r.Max
	}
	// The conversion forbids a fused multiply-add, which only some platforms have.
	return r.Min + float64(float64(code)*r.Step())
}

func (r Range) top() float64 { return math.Ldexp(1, r.Bits) - 1 }

// Angle quantises angles in radians to codes of Bits bits. It wraps: a whole
// turn more or less has the same code.
type Angle struct {
	Bits int // 2 to 30
}

// Validate reports why a cannot be used, if so.
func (a Angle) Validate() error { return checkWidth(a.Bits) }

// Quantise returns the code nearest to an angle, or 0 and false if the angle
// is not finite.
func (a Angle) Quantise(radians float64) (code uint32, ok bool) {
	turns := math.Mod(radians/(2*math.Pi), 1)
	if math.IsNaN(turns) {
		return 0, false
	}
	codes := math.Ldexp(1, a.Bits)
	return uint32(int64(math.Round(turns*codes)) & (int64(codes) - 1)), true
}

// Restore returns the angle that a code stands for, from 0 to under 2π.
func (a Angle) Restore(code uint32) float64 {
	return math.Mod(math.Ldexp(float64(code), -a.Bits), 1) * 2 * math.Pi
}

func checkWidth(bits int) error {
	if bits < 2 || bits > 30 {
		return fmt.Errorf("a width of %d bits is outside 2 to 30", bits)
	}
	return nil
}

// SplitCell returns the cell that a coordinate lies in and its offset from that
// cell's centre, from −size/2 to under size/2. Cell 0 is centred on the origin.
// If the coordinate is NaN or its cell does not fit 32 bits, ok is false and
// the result is the origin or the centre of the outermost cell.
func SplitCell(coordinate, size float64) (cell int32, offset float64, ok bool) {
	offset = math.Remainder(coordinate, size) // exact, unlike a subtraction
	if offset == size/2 {
		offset = -offset
	}
	if math.IsNaN(offset) {
		offset = 0
	}
	whole, ok := roundWithin((coordinate-offset)/size, math.MaxInt32)
	if !ok {
		offset = 0
	}
	return int32(whole), offset, ok
}

// JoinCell is the inverse of SplitCell.
func JoinCell(cell int32, offset, size float64) float64 {
	return float64(float64(cell)*size) + offset
}

// roundWithin rounds value and clamps it to ±limit. NaN gives 0.
func roundWithin(value float64, limit int64) (rounded int64, ok bool) {
	switch value = round(value); {
	case math.Abs(value) <= float64(limit):
		return int64(value), true
	case value > 0:
		return limit, false
	case value < 0:
		return -limit, false
	}
	return 0, false
}

// round is math.Round, which is slow on amd64. The conversion forbids a fused multiply-add.
func round(value float64) float64 {
	const underHalf = 0.5 - 0x1p-54
	return math.Trunc(float64(value) + math.Copysign(underHalf, value))
}
