package roomtest_test

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

// terrain has 2n² triangles, whose heights are rounded by a function.
func terrain(n int, round func(float64) float64) baton.Body {
	mesh := scene.Mesh("hills", nil, nil)
	for i := range (n + 1) * (n + 1) {
		x, z := i/(n+1), i%(n+1)
		mesh.Mesh.Vertices = append(mesh.Mesh.Vertices, baton.Vec3{float64(4 * x), round(3 * math.Sin(float64(x)/5) * math.Sin(float64(z)/7)), float64(4 * z)})
		if x < n && z < n {
			mesh.Mesh.Triangles = append(mesh.Mesh.Triangles, [3]int{i, i + 1, i + n + 1}, [3]int{i + 1, i + n + 2, i + n + 1})
		}
	}
	return mesh
}

func TestALevelIsSentExactlyAndOnlyToThoseWhoLackIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		cells int
		round func(float64) float64
	}{
		"model":   {160, func(y float64) float64 { return math.Round(y*1e4) / 1e4 }},
		"float32": {90, func(y float64) float64 { return float64(float32(y)) }},
		"float64": {70, func(y float64) float64 { return y }},
	} {
		if testing.Short() && name != "float64" {
			continue
		}
		level := terrain(c.cells, c.round)
		r := gather(t, 1, onFloor(level), "ab")
		c, halfway := r.Join("c", withoutScene), false
		took := r.until(time.Minute, func() error {
			got, total := c.Download()
			halfway = halfway || got > total/3 && got < total
			return unless(c.Ready(), "c is not ready")
		})
		t.Logf("%s: %d triangles in %v", name, len(level.Mesh.Triangles), took)
		r.must(unless(halfway && reflect.DeepEqual(c.Object("hills").Body().Mesh, level.Mesh), "%s: no progress, or another mesh", name))

		r.Net.SetConditions(roomsim.Good)
		d := r.Join("d")
		r.until(time.Second, func() error { return unless(d.Ready(), "d is not ready") })
		sent := r.Net.Traffic("a", "d").Bytes + r.Net.Traffic("b", "d").Bytes + r.Net.Traffic("c", "d").Bytes
		r.must(unless(sent < 10_000 && reflect.DeepEqual(d.Object("hills").Body().Mesh, level.Mesh), "%s: d was sent %d bytes", name, sent))
	}
}
