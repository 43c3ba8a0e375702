package demo

import (
	"fmt"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/scene"
)

// Yard returns a fenced yard in which a row of cars faces a wall of crates.
// There is one car more than there are peers, for a visitor to take.
func Yard(peers int) *scene.Scene {
	return &scene.Scene{Bodies: append(grounds(peers, 3.5), wall("crate", 14, 3, 0, 8)...)}
}

// Showground is a yard with more to look at and play with.
func Showground(peers int) *scene.Scene {
	bodies := append(grounds(peers, 5), columns()...)
	bodies = append(bodies, wall("west", 4, 4, -20, 22)...)
	wedge := []geom.Vec3{{-3, 0, -5}, {3, 0, -5}, {-3, 0, 4}, {3, 0, 4}, {-3, 1.7, 4}, {3, 1.7, 4}}
	bodies = append(bodies, scene.Hull("ramp", wedge, 0).At(22, 0, 12))
	for i := range 4 {
		ball := scene.Sphere(fmt.Sprintf("ball%d", i), 0.9, 6).At(centred(i, 4)*4.5, 0.9, 19)
		ball.Restitution, ball.LinearDamping, ball.AngularDamping = 0.5, 0.4, 0.8
		bodies = append(bodies, ball)
	}
	return &scene.Scene{Bodies: bodies}
}

// grounds returns the floor, the fence and the cars.
func grounds(peers int, lane float64) []scene.Body {
	const width, fence, off = 80.0, 3.0, 40.5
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
	return bodies
}

// wall returns rows of crates along x, each one shorter than the one below.
func wall(name string, length, rows int, x, z float64) (crates []scene.Body) {
	for row := range rows {
		count := length - row
		for i := range count {
			crates = append(crates, crate(fmt.Sprintf("%s%d-%d", name, row, i), x+centred(i, count)*spacing, row, z))
		}
	}
	return crates
}

// columns returns a pile whose stacks stand apart. Ownership would cross a bonded
// wall in an instant, but spreads through these as they topple.
func columns() (crates []scene.Body) {
	heights := []int{2, 3, 4, 5, 4, 3, 4, 5, 4, 3, 4, 5, 4, 2}
	for depth := range 2 {
		for i, height := range heights {
			for row := range height - 1 + depth {
				x, z := centred(i, len(heights))*1.25-2.5, 7+float64(depth)*spacing
				crates = append(crates, crate(fmt.Sprintf("crate%d", len(crates)), x, row, z))
			}
		}
	}
	return crates
}

// spacing is between the centres of neighbouring crates.
const spacing = 1.05

func crate(name string, x float64, row int, z float64) scene.Body {
	return scene.Box(name, geom.Vec3{1, 1, 1}, 10).At(x, 0.5+float64(row), z)
}

// centred returns the place of item i in a row of n about zero.
func centred(i, n int) float64 { return float64(i) - float64(n-1)/2 }
