package geom_test

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/geom"
)

func Example() {
	car := geom.Motion{Rot: geom.Identity(), Vel: geom.Vec3{0, 0, 10}, Spin: geom.Vec3{0, math.Pi / 2, 0}}
	later := car.Advance(0.5)
	fmt.Printf("at %.1f, facing %.2f\n", later.Pos, later.Rot.Rotate(geom.Vec3{0, 0, 1}))
	// Output: at [0.0 0.0 5.0], facing [0.71 0.00 0.71]
}

// vector is shorter than π, so that as a rotation it is the short way.
func vector(t *rapid.T) geom.Vec3 {
	axis := rapid.Float64Range(-1.8, 1.8)
	return geom.Vec3{axis.Draw(t, "x"), axis.Draw(t, "y"), axis.Draw(t, "z")}
}

func TestRotationsKeepTheirLaws(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		turn, v, w, share := vector(t), vector(t), vector(t), rapid.Float64Range(0, 1).Draw(t, "share")
		q, r := geom.Rotation(turn), geom.Rotation(vector(t))
		flipped := geom.Quat{-r[0], -r[1], -r[2], -r[3]}
		for law, miss := range map[string]float64{
			"Vector undoes Rotation":          q.Vector().Dist(turn),
			"Inverse undoes Rotate":           q.Inverse().Rotate(q.Rotate(v)).Dist(v),
			"Mul turns by its argument first": q.Mul(r).Rotate(v).Dist(q.Rotate(r.Rotate(v))),
			"Rotate keeps handedness":         q.Rotate(v.Cross(w)).Dist(q.Rotate(v).Cross(q.Rotate(w))),
			"the sign does not matter":        r.Angle(flipped),
			"Slerp goes the short way":        q.Angle(q.Slerp(flipped, share)) - share*q.Angle(r),
			"Lerp is even":                    v.Dist(v.Lerp(w, share)) - share*v.Dist(w),
			"Normalize undoes a scale":        geom.Quat{3 * q[0], 3 * q[1], 3 * q[2], 3 * q[3]}.Normalize().Rotate(v).Dist(q.Rotate(v)),
		} {
			if !(math.Abs(miss) < 1e-9) {
				t.Errorf("%s: off by %g", law, miss)
			}
		}
	})
}

func TestTheZeroQuatNormalisesToNoTurn(t *testing.T) {
	if got := (geom.Quat{}).Normalize(); got != geom.Identity() {
		t.Errorf("got %v", got)
	}
}
