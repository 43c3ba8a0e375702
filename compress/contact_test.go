package compress

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/baton/baton/geom"
)

func TestCubesAreAsFarApartAsGeometrySays(t *testing.T) {
	const reach = 100
	turned := func(x, y, z float64) *frame {
		q := geom.Rotation(geom.Vec3{x, y, z})
		f := newFrame(quat{int64(q[0] * unit), int64(q[1] * unit), int64(q[2] * unit), int64(q[3] * unit)})
		return &f
	}
	for name, c := range map[string]struct {
		a, b *frame
		gap  float64
	}{
		"face to face": {turned(0, 0, 0), turned(0.3, 0, 0), 280 - 2*reach},
		"edge to face": {turned(0, math.Pi/4, 0), turned(0, 0, 0), 280 - (1+math.Sqrt2)*reach},
		"edge to edge": {turned(0, math.Pi/4, 0), turned(0, 0, math.Pi/4), 280 - 2*math.Sqrt2*reach},
	} {
		normal, gap := separate(vec{-280, 10, 20}.shl(fraction), c.a, c.b, reach<<fraction)
		if got := float64(gap) / (1 << fraction); math.Abs(got-c.gap) > 0.1 || normal.sub(vec{x: -frameUnit}).size() > 100 {
			t.Errorf("%s: the gap is %.2f along %v, want %.2f along -x", name, got, normal, c.gap)
		}
	}
}

func TestTheReachIsWhatTouchingBodiesAgreeOn(t *testing.T) {
	const want, rows = 100 << fraction, 250 << fraction
	random := rand.New(rand.NewPCG(1, 1))
	var s size
	for range 500 {
		s.touched(rows)
	}
	for i := range 3000 {
		switch random.IntN(10) {
		case 0, 1:
			s.touched(want - 64 + random.Int64N(129))
		case 2, 3:
			s.touched(rows)
		case 4:
			s.vote(random.Int64N(want)) // a wrong guess at the floor
		default:
			s.touched(want + random.Int64N(3*want))
		}
		if i > 500 && abs(s.reach()-want) > want/50 {
			t.Fatalf("after %d votes the reach is %d, want %d", i, s.reach(), want)
		}
	}
}
