package physics

import (
	"fmt"

	"github.com/baton/baton/fixed"
)

// NewHeightField returns terrain from a grid of heights, centred on the origin.
// Rows follow each other along z, and each runs along x. The cell is the
// distance between samples, along x and z.
//
// A cell is two triangles, split from its corner of least x and greatest z to the opposite one.
func NewHeightField(heights [][]fixed.Num, cell fixed.Vec2) (*Mesh, error) {
	if len(heights) < 2 || len(heights[0]) < 2 {
		return nil, invalid("a height field needs two rows of two heights")
	}
	rows, columns := len(heights), len(heights[0])
	if cells := int64(rows-1) * int64(columns-1); cells > MaxHeightFieldCells {
		return nil, fmt.Errorf("a height field of %d cells is %w: the most is %d", cells, ErrRange, MaxHeightFieldCells)
	}
	if err := first(within("cell width", cell.X, MinSize, MaxStaticReach), within("cell depth", cell.Y, MinSize, MaxStaticReach)); err != nil {
		return nil, err
	}
	vertices, triangles := make([]fixed.Vec3, 0, rows*columns), make([][3]int, 0, 2*(rows-1)*(columns-1))
	for z, row := range heights {
		if len(row) != columns {
			return nil, invalid("row %d of a height field has %d heights, and row 0 has %d", z, len(row), columns)
		}
		for x, height := range row {
			if i := len(vertices); x+1 < columns && z+1 < rows {
				triangles = append(triangles, [3]int{i, i + columns, i + 1}, [3]int{i + 1, i + columns, i + columns + 1})
			}
			vertices = append(vertices, fixed.Vec3{X: cell.X * fixed.Num(2*x+1-columns) / 2, Y: height, Z: cell.Y * fixed.Num(2*z+1-rows) / 2})
		}
	}
	return NewMesh(vertices, triangles)
}
