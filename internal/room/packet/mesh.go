package packet

import (
	"fmt"
	"math"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

// Incoming announces a large message of records, so that its receiver can show progress.
type Incoming struct{ Bytes int }

func (m Incoming) append(b []byte) []byte { return wire.AppendCount(append(b, kindIncoming), m.Bytes) }

// spellings turn a coordinate into a whole number and back. A mesh uses the first
// that is exact for all of it: a model's grid of 0.1 mm, float32 or float64.
var spellings = [...]struct {
	pack   func(float64) int64
	unpack func(int64) float64
}{
	{func(x float64) int64 { return int64(math.Round(x * 1e4)) }, func(n int64) float64 { return float64(n) / 1e4 }},
	{func(x float64) int64 { return int64(math.Float32bits(float32(x))) }, func(n int64) float64 { return float64(math.Float32frombits(uint32(n))) }},
	{func(x float64) int64 { return int64(math.Float64bits(x)) }, func(n int64) float64 { return math.Float64frombits(uint64(n)) }},
}

func spellingOf(vertices []geom.Vec3) (spelling int) {
	for again := true; again; {
		again = false
		for _, v := range vertices {
			for _, x := range v {
				if s := spellings[spelling]; spelling < len(spellings)-1 && s.unpack(s.pack(x)) != x {
					spelling, again = spelling+1, true
				}
			}
		}
	}
	return spelling
}

// AppendMesh appends a mesh exactly, as columns of differences, which deflate well.
func AppendMesh(b []byte, mesh *scene.Surface) []byte {
	spelling := spellingOf(mesh.Vertices)
	b = wire.AppendCount(wire.AppendCount(wire.AppendCount(b, spelling), len(mesh.Vertices)), len(mesh.Triangles))
	for axis := range 3 {
		var last int64
		for _, v := range mesh.Vertices {
			n := spellings[spelling].pack(v[axis])
			b, last = wire.AppendVarint(b, n-last), n
		}
		last = 0
		for _, t := range mesh.Triangles {
			b, last = wire.AppendVarint(b, int64(t[axis])-last), int64(t[axis])
		}
	}
	return b
}

// ReadMesh reads what AppendMesh wrote. The mesh has yet to be validated.
func ReadMesh(r *wire.Reader) *scene.Surface {
	spelling, most := spellings[r.Count(len(spellings)-1)], min(physics.MaxMeshTriangles, r.Len()/3)
	mesh := &scene.Surface{Vertices: make([]geom.Vec3, r.Count(most)), Triangles: make([][3]int, r.Count(most))}
	for axis := range 3 {
		var n int64
		for i := range mesh.Vertices {
			n += r.Varint()
			mesh.Vertices[i][axis] = spelling.unpack(n)
		}
		n = 0
		for i := range mesh.Triangles {
			n += r.Varint()
			mesh.Triangles[i][axis] = int(n)
		}
	}
	if r.Len() > 0 {
		r.Fail(fmt.Errorf("%w: %d bytes after a mesh", ErrMalformed, r.Len()))
	}
	return mesh
}
