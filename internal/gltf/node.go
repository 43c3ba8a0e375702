package gltf

import (
	"cmp"
	"fmt"
	"slices"
)

type node struct {
	Children    []uint
	Mesh        *uint
	Matrix      *[16]float64
	Translation [3]float64
	Rotation    *[4]float64
	Scale       *[3]float64
	Extensions  struct {
		Instancing *struct{} `json:"EXT_mesh_gpu_instancing"`
	}
}

type primitive struct {
	Attributes    struct{ Position *uint }
	Indices, Mode *uint
}

// The modes of a primitive that have triangles.
const modeList, modeStrip, modeFan = 4, 5, 6

// transform is the images of the three axes, and of the origin.
type transform [4][3]float64

// mul keeps a product from being fused with a sum, which only some processors would do.
func mul(a, b float64) float64 { return float64(a * b) }

// apply transforms a point if w is 1, and a direction if it is 0.
func (t *transform) apply(v [3]float64, w float64) (out [3]float64) {
	for i := range out {
		out[i] = mul(t[0][i], v[0]) + mul(t[1][i], v[1]) + mul(t[2][i], v[2]) + mul(t[3][i], w)
	}
	return out
}

func (t *transform) mirrors() bool {
	var determinant float64
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		determinant += mul(t[0][i], mul(t[1][j], t[2][k])-mul(t[1][k], t[2][j]))
	}
	return determinant < 0
}

func (n *node) transform() transform {
	if m := n.Matrix; m != nil {
		return transform{[3]float64(m[0:]), [3]float64(m[4:]), [3]float64(m[8:]), [3]float64(m[12:])}
	}
	q, scale := *cmp.Or(n.Rotation, &[4]float64{3: 1}), *cmp.Or(n.Scale, &[3]float64{1, 1, 1})
	t := transform{3: n.Translation}
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		t[i][i] = mul(scale[i], 1-mul(2, mul(q[j], q[j])+mul(q[k], q[k])))
		t[i][j] = mul(2*scale[i], mul(q[i], q[j])+mul(q[k], q[3]))
		t[i][k] = mul(2*scale[i], mul(q[i], q[k])-mul(q[j], q[3]))
	}
	return t
}

// walk emits the triangles of some nodes and all below them.
func (r *reader) walk(roots []uint) error {
	type family struct {
		nodes  []uint
		parent transform
	}
	for queue := []family{{roots, transform{{0: 1}, {1: 1}, {2: 1}}}}; len(queue) > 0; queue = queue[1:] {
		for _, index := range queue[0].nodes {
			n, err := item("node", r.Nodes, index)
			if err != nil {
				return err
			}
			if r.visited[index] {
				return fmt.Errorf("node %d has two parents, or is its own ancestor", index)
			}
			r.visited[index] = true
			own, parent := n.transform(), queue[0].parent
			placed := transform{parent.apply(own[0], 0), parent.apply(own[1], 0), parent.apply(own[2], 0), parent.apply(own[3], 1)}
			if err := r.draw(n, &placed); err != nil {
				return fmt.Errorf("node %d: %w", index, err)
			}
			queue = append(queue, family{n.Children, placed})
		}
	}
	return nil
}

func (r *reader) draw(n *node, placed *transform) error {
	if n.Mesh == nil {
		return nil
	}
	if n.Extensions.Instancing != nil {
		return fmt.Errorf("it needs the extension %q: export it without", "EXT_mesh_gpu_instancing")
	}
	mesh, err := item("mesh", r.Meshes, *n.Mesh)
	for i := 0; err == nil && i < len(mesh.Primitives); i++ {
		err = cmp.Or(r.spend(1), r.drawPrimitive(&mesh.Primitives[i], placed))
	}
	return err
}

func (r *reader) drawPrimitive(p *primitive, placed *transform) error {
	mode := *cmp.Or(p.Mode, new(uint(modeList)))
	if mode < modeList || mode > modeFan || p.Attributes.Position == nil {
		return nil // points and lines have no surface
	}
	positions, err := r.numbers(*p.Attributes.Position, "VEC3", 3)
	if err != nil {
		return err
	}
	var indices []float64
	if p.Indices == nil {
		for i := range len(positions) / 3 {
			indices = append(indices, float64(i))
		}
	} else if indices, err = r.numbers(*p.Indices, "SCALAR", 1); err != nil {
		return err
	}
	mirrored := placed.mirrors()
	for i := 0; i+2 < len(indices); i++ {
		at := [3]int{i, i + 1, i + 2}
		switch mode {
		case modeList:
			i += 2
		case modeStrip:
			at = [3]int{i, i + 1 + i%2, i + 2 - i%2}
		case modeFan:
			at[0] = 0
		}
		var corners [3][3]float64
		for c := range corners {
			vertex := indices[at[c]]
			if !(vertex >= 0 && vertex < float64(len(positions)/3)) {
				return fmt.Errorf("there is no vertex %v", vertex)
			}
			corners[c] = placed.apply([3]float64(positions[3*int(vertex):]), 1)
		}
		if mirrored {
			slices.Reverse(corners[:])
		}
		if err := r.emit(corners); err != nil {
			return err
		}
	}
	return nil
}
