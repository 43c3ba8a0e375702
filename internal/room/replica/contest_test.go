package replica

import (
	"testing"

	"github.com/baton/baton/geom"
)

func TestABlowThatCameATickApartIsNotCorrectedFor(t *testing.T) {
	// The copy runs at 12 m/s, and is thrown back in tick 21.
	c := &contest{past: make([]geom.Motion, 45), comparedAt: 10}
	for tick := range uint64(26) {
		c.at(tick).Vel = geom.Vec3{12, 0, 0}
		if tick >= 21 {
			c.at(tick).Vel = geom.Vec3{-3, 0, 0}
		}
	}
	for name, test := range map[string]struct {
		tick        uint64
		truth, want geom.Vec3
	}{
		"its owner felt it sooner":   {20, geom.Vec3{2, 0, 1}, geom.Vec3{0, 0, 1}},
		"its owner felt it later":    {21, geom.Vec3{12, 0, 0}, geom.Vec3{}},
		"its owner felt it harder":   {20, geom.Vec3{-5, 0, 0}, geom.Vec3{-2, 0, 0}},
		"its owner never felt it":    {24, geom.Vec3{12, 0, 0}, geom.Vec3{15, 0, 0}},
		"its owner felt another one": {15, geom.Vec3{2, 0, 0}, geom.Vec3{-10, 0, 0}},
	} {
		if got, _ := c.unexplained(geom.Motion{Vel: test.truth}, test.tick, 25); got.Dist(test.want) > 1e-9 {
			t.Errorf("%s: the difference is %v, not %v", name, got, test.want)
		}
	}
}
