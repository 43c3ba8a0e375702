package demo

import (
	"fmt"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/scene"
)

// Yard returns a fenced yard in which a row of cars faces a wall of crates.
// There is one car more than there are peers, for a visitor to take.
func Yard(peers int) *scene.Scene {
	const (
		width, fence   = 80.0, 3.0
		lane           = 3.5
		rows, wallZ    = 3, 8.0
		crateSpacing   = 1.05
		crateMass, off = 10, width/2 + 0.5
	)
	bodies := []scene.Body{
		scene.Floor("floor", 400),
		scene.Box("fence-north", geom.Vec3{width + 2, fence, 1}, 0).At(0, fence/2, off),
		scene.Box("fence-south", geom.Vec3{width + 2, fence, 1}, 0).At(0, fence/2, -off),
		scene.Box("fence-east", geom.Vec3{1, fence, width}, 0).At(off, fence/2, 0),
		scene.Box("fence-west", geom.Vec3{1, fence, width}, 0).At(-off, fence/2, 0),
	}
	cars := min(peers+1, maxCars)
	for i := range cars {
		bodies = append(bodies, scene.Car(fmt.Sprintf("car%d", i)).At(centred(i, cars)*lane, 1, -10))
	}
	for row := range rows {
		count := 14 - row
		for i := range count {
			crate := scene.Box(fmt.Sprintf("crate%d-%d", row, i), geom.Vec3{1, 1, 1}, crateMass)
			bodies = append(bodies, crate.At(centred(i, count)*crateSpacing, 0.5+float64(row), wallZ))
		}
	}
	return &scene.Scene{Bodies: bodies}
}

// centred returns the place of item i in a row of n about zero.
func centred(i, n int) float64 { return float64(i) - float64(n-1)/2 }
