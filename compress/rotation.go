package compress

import (
	"math"

	"github.com/baton/baton/geom"
)

// Rotation is a unit quaternion without its largest component, which is taken
// to be positive and follows from the rest.
type Rotation struct {
	Others  [3]int32 // in order, each a signed number of SmallestThree.Bits bits
	Largest uint8    // which of x, y, z, w is left out
}

// SmallestThree quantises rotations to 2 + 3×Bits bits. The identity and
// quarter turns about an axis are exact.
type SmallestThree struct {
	Bits int // for each component, 2 to 30
}

// Validate reports why s cannot be used, if so.
func (s SmallestThree) Validate() error { return checkWidth(s.Bits) }

// Quantise rounds q, which need not have unit length. If q is zero or not
// finite, it returns the identity and false. Restoring the result and
// quantising it again changes nothing.
func (s SmallestThree) Quantise(q geom.Quat) (r Rotation, ok bool) {
	length := math.Sqrt(q[0]*q[0] + q[1]*q[1] + q[2]*q[2] + q[3]*q[3])
	if !(length > 0) || math.IsInf(length, 0) {
		return Rotation{Largest: 3}, false
	}
	for i := range q {
		if math.Abs(q[i]) > math.Abs(q[r.Largest]) {
			r.Largest = uint8(i)
		}
	}
	scale := math.Copysign(float64(s.top())*math.Sqrt2/length, q[r.Largest])
	for i, component := range others[r.Largest] {
		r.Others[i] = int32(round(q[component] * scale))
	}
	return s.canonical(r), true
}

// canonical settles near ties. Rounding can leave the omitted component smaller
// than another, and the rotation would then get a second code when it is
// quantised again. Among equals, the first is omitted.
func (s SmallestThree) canonical(r Rotation) Rotation {
	for {
		rival := 0
		for i, value := range r.Others {
			if abs(int64(value)) > abs(int64(r.Others[rival])) {
				rival = i
			}
		}
		size := abs(int64(r.Others[rival]))
		lead := s.largestSquared(r) - size*size
		switch component := others[r.Largest][rival]; {
		case lead == 0 && component < r.Largest:
			return r.omitting(component, int32(size))
		case lead == 0 || lead > size>>20: // beyond doubt in float64 too
			return r
		case r.Others[rival] > 0:
			r.Others[rival]--
		default:
			r.Others[rival]++
		}
	}
}

// omitting returns r with another component left out, given the size of the
// one that is left out now.
func (r Rotation) omitting(component uint8, size int32) Rotation {
	var whole [4]int32
	whole[r.Largest] = size
	for i, c := range others[r.Largest] {
		whole[c] = r.Others[i]
	}
	r.Largest = component
	for i, c := range others[component] {
		if r.Others[i] = whole[c]; whole[component] < 0 {
			r.Others[i] = -whole[c]
		}
	}
	return r
}

// Restore returns the unit quaternion that r stands for.
func (s SmallestThree) Restore(r Rotation) geom.Quat {
	var q geom.Quat
	q[r.Largest&3] = math.Sqrt(float64(max(s.largestSquared(r), 0)))
	for i, component := range others[r.Largest&3] {
		q[component] = float64(r.Others[i])
	}
	return q.Normalize()
}

// Write appends r's 2 + 3×Bits bits.
func (s SmallestThree) Write(w *BitWriter, r Rotation) {
	w.Write(uint64(r.Largest), 2)
	for _, value := range r.Others {
		w.Write(uint64(value), s.Bits)
	}
}

// Read is the inverse of Write.
func (s SmallestThree) Read(from *BitReader) Rotation {
	r := Rotation{Largest: uint8(from.Read(2))}
	for i := range r.Others {
		r.Others[i] = int32(readSigned(from, s.Bits))
	}
	return r
}

// top is the code of 1/√2, which no component but the largest can exceed.
func (s SmallestThree) top() int64 { return 1<<(s.Bits-1) - 1 }

// largestSquared returns the square of the omitted component, in steps.
func (s SmallestThree) largestSquared(r Rotation) int64 {
	rest := 2 * s.top() * s.top()
	for _, value := range r.Others {
		rest -= int64(value) * int64(value)
	}
	return rest
}

// others lists the components that are kept, for each that may be left out.
var others = [4][3]uint8{{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}}

func readSigned(r *BitReader, width int) int64 {
	return int64(r.Read(width)) << (64 - width) >> (64 - width)
}

func abs(v int64) int64 { return max(v, -v) }
