package compress

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/baton/baton/geom"
	"pgregory.net/rapid"
)

func TestBitsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		widths := rapid.SliceOf(rapid.IntRange(0, 64)).Draw(t, "widths")
		values := rapid.SliceOfN(rapid.Uint64(), len(widths), len(widths)).Draw(t, "values")
		var w BitWriter
		total := 0
		for i, width := range widths {
			w.Write(values[i], width)
			total += width
		}
		if w.Len() != total || len(w.Bytes()) != (total+7)/8 {
			t.Fatalf("%d bits in %d bytes, want %d bits", w.Len(), len(w.Bytes()), total)
		}
		var r BitReader
		r.Reset(w.Bytes())
		for i, width := range widths {
			if got, want := r.Read(width), values[i]&(1<<width-1); got != want || r.Err() != nil {
				t.Fatalf("value %d: got %x, want %x: %v", i, got, want, r.Err())
			}
		}
		if r.Read(8) != 0 || !errors.Is(r.Err(), io.ErrUnexpectedEOF) {
			t.Fatalf("reading past the end gave %v", r.Err())
		}
	})
}

func TestCells(t *testing.T) {
	for _, c := range []struct {
		coordinate float64
		cell       int32
		offset     float64
	}{{-520.25, -2, -8.25}, {-128, 0, -128}, {127.999, 0, 127.999}, {128, 1, -128}, {-384, -1, -128}, {300.5, 1, 44.5}, {819.75, 3, 51.75}} {
		cell, offset, ok := SplitCell(c.coordinate, 256)
		if cell != c.cell || offset != c.offset || !ok || JoinCell(cell, offset, 256) != c.coordinate {
			t.Errorf("%g is (%d, %g, %v), want (%d, %g)", c.coordinate, cell, offset, ok, c.cell, c.offset)
		}
	}
	for coordinate, want := range map[float64]int32{math.NaN(): 0, math.Inf(1): math.MaxInt32, -1e300: -math.MaxInt32} {
		if cell, offset, ok := SplitCell(coordinate, 256); cell != want || offset != 0 || ok {
			t.Errorf("%g is (%d, %g, %v)", coordinate, cell, offset, ok)
		}
	}
}

func TestRange(t *testing.T) {
	r := Range{-128, 128, 16}
	for value, want := range map[float64]uint32{-8.25: 30656, 51.75: 46015, -128: 0, 128: 65535} {
		if code, ok := r.Quantise(value); code != want || !ok {
			t.Errorf("%g codes as %d (%v), want %d", value, code, ok, want)
		}
	}
	for value, want := range map[float64]uint32{128.01: 65535, math.Inf(-1): 0, math.NaN(): 0} {
		if code, ok := r.Quantise(value); code != want || ok {
			t.Errorf("%g codes as %d (%v), want %d and a report", value, code, ok, want)
		}
	}
	if r.Step()/2 > 0.001954 {
		t.Errorf("the error can be %g", r.Step()/2)
	}
	rapid.Check(t, func(t *rapid.T) {
		r := Range{-128, 128, rapid.IntRange(2, 30).Draw(t, "bits")}
		value := rapid.Float64Range(r.Min, r.Max).Draw(t, "value")
		code, _ := r.Quantise(value)
		if r.Validate() != nil || code>>r.Bits != 0 || math.Abs(r.Restore(code)-value) > r.Step()/2+1e-13 {
			t.Fatalf("code %d restores as %g", code, r.Restore(code))
		}
	})
	for _, bad := range []Range{{0, 1, 1}, {0, 1, 31}, {1, 1, 8}, {0, math.Inf(1), 8}, {math.NaN(), 1, 8}} {
		if bad.Validate() == nil {
			t.Errorf("%v is valid", bad)
		}
	}
}

func TestAngle(t *testing.T) {
	const degree = math.Pi / 180
	for degrees, want := range map[float64]uint32{725: 910, 5: 910, -355: 910, 359.999: 0, -90: 49152} {
		if code, ok := (Angle{16}).Quantise(degrees * degree); code != want || !ok {
			t.Errorf("%g° codes as %d, want %d", degrees, code, want)
		}
	}
	if _, ok := (Angle{16}).Quantise(math.Inf(1)); ok {
		t.Error("infinity is an angle")
	}
	rapid.Check(t, func(t *rapid.T) {
		a := Angle{rapid.IntRange(2, 30).Draw(t, "bits")}
		radians := rapid.Float64Range(-100, 100).Draw(t, "angle")
		code, _ := a.Quantise(radians)
		off := math.Abs(math.Remainder(a.Restore(code)-radians, 2*math.Pi))
		if a.Validate() != nil || code>>a.Bits != 0 || off > math.Ldexp(0.00275*degree, 16-a.Bits) {
			t.Fatalf("code %d is off by %g", code, off)
		}
	})
}

// quaternions favours those with equally large components.
func quaternions() *rapid.Generator[geom.Quat] {
	return rapid.Custom(func(t *rapid.T) (q geom.Quat) {
		noise := math.Ldexp(1, -rapid.IntRange(0, 40).Draw(t, "smallness"))
		for i := range q {
			q[i] = float64(rapid.IntRange(-1, 1).Draw(t, "sign")) + noise*rapid.Float64Range(-1, 1).Draw(t, "noise")
		}
		if q[3] == 0 || q.Normalize() == geom.Identity() {
			q[3] = 1
		}
		return q.Normalize()
	})
}

func TestSmallestThree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := SmallestThree{rapid.IntRange(2, 30).Draw(t, "bits")}
		for _, q := range rapid.SliceOfN(quaternions(), 20, 20).Draw(t, "rotations") {
			r, ok := s.Quantise(q)
			if off := s.Restore(r).Angle(q); !ok || off > 6/float64(s.top()) {
				t.Fatalf("%v codes as %v, off by %g", q, r, off)
			}
			if again, _ := s.Quantise(s.Restore(r)); again != r {
				t.Fatalf("%v codes as %v, and then as %v", q, r, again)
			}
			if opposite, _ := s.Quantise(geom.Quat{-q[0], -q[1], -q[2], -q[3]}); opposite != r {
				t.Fatalf("%v codes as %v, and its negative as %v", q, r, opposite)
			}
			var w BitWriter
			s.Write(&w, r)
			if got := s.Read(&BitReader{bytes: w.Bytes()}); got != r || w.Len() != 2+3*s.Bits {
				t.Fatalf("wrote %v in %d bits, and read %v", r, w.Len(), got)
			}
		}
	})
	s := SmallestThree{9}
	for _, turn := range []geom.Vec3{{}, {math.Pi / 2, 0, 0}, {0, -math.Pi / 2, 0}, {0, 0, math.Pi}} {
		if r, _ := s.Quantise(geom.Rotation(turn)); s.Restore(r).Angle(geom.Rotation(turn)) > 1e-12 {
			t.Errorf("the turn %v is not exact", turn)
		}
	}
}

func TestQuantiseIsAsPreciseEverywhere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := formats().Draw(t, "format")
		m := geom.Motion{Rot: quaternions().Draw(t, "rotation")}
		for axis := range 3 {
			m.Pos[axis] = rapid.Float64Range(-1e6, 1e6).Draw(t, "position")
			m.Vel[axis] = rapid.Float64Range(-f.MaxVelocity, f.MaxVelocity).Draw(t, "velocity")
			m.Spin[axis] = rapid.Float64Range(-f.MaxSpin, f.MaxSpin).Draw(t, "spin")
		}
		q, clamped := f.Quantise(m)
		back := f.Restore(q)
		if again, _ := f.Quantise(back); clamped != 0 || again != q {
			t.Fatalf("%v became %v, with %v clamped", q, again, clamped)
		}
		if back.Pos.Dist(m.Pos) > f.PositionStep || !f.PosesOnly && (back.Vel.Dist(m.Vel) > f.VelocityStep || back.Spin.Dist(m.Spin) > f.SpinStep) {
			t.Fatalf("%v came back as %v", m, back)
		}
	})
}

func TestQuantiseClampsAndReports(t *testing.T) {
	f := DefaultFormat()
	q, clamped := f.Quantise(geom.Motion{Pos: geom.Vec3{math.NaN(), 1, -1e30}, Vel: geom.Vec3{5000, 0, 0}, Spin: geom.Vec3{0, math.Inf(-1), 0}})
	want := geom.Motion{Pos: geom.Vec3{0, 1, -1 << 30}, Rot: geom.Identity(), Vel: geom.Vec3{f.MaxVelocity, 0, 0}, Spin: geom.Vec3{0, -f.MaxSpin, 0}}
	if got := f.Restore(q); got != want || clamped.String() != "position, rotation, velocity, spin" {
		t.Errorf("got %v with %v clamped, want %v", got, clamped, want)
	}
}

func TestValidateNamesTheSetting(t *testing.T) {
	for name, spoil := range map[string]func(*Format){
		"TickRate":     func(f *Format) { *f = Format{} },
		"Gravity":      func(f *Format) { f.Gravity[0] = math.NaN() },
		"PositionStep": func(f *Format) { f.PositionStep = -1 },
		"RotationBits": func(f *Format) { f.RotationBits = 31 },
		"MaxVelocity":  func(f *Format) { f.MaxVelocity = 1e9 },
		"SpinStep":     func(f *Format) { f.SpinStep = 0 },
	} {
		f := DefaultFormat()
		spoil(&f)
		_, encoderErr := NewEncoder(f)
		_, decoderErr := NewDecoder(f)
		for _, err := range []error{f.Validate(), encoderErr, decoderErr} {
			if err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("a bad %s gave %v", name, err)
			}
		}
	}
}
