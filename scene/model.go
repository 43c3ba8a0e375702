package scene

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/gltf"
	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/physics"
)

const (
	// maxModelSize is the most bytes in a model's file, and in each of its buffers. A GLB holds its textures too.
	maxModelSize = 512 << 20
	// modelSteps is how many steps of a model's grid make a metre.
	modelSteps = 10_000
)

// LoadModel returns the triangles of a .gltf or .glb file's default scene. Corners
// are rounded to 0.1 mm, and those that then coincide are one.
func LoadModel(path string) (*Surface, error) {
	file, err := readModelFile(path)
	if err != nil {
		return nil, err
	}
	beside := func(name string) ([]byte, error) { return readModelFile(filepath.Join(filepath.Dir(path), name)) }
	surface, err := ParseModel(file, beside)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return surface, nil
}

// ParseModel is [LoadModel] for a file's content, such as one that was downloaded.
// It gets the buffers that lie in other files from beside, by their relative paths.
func ParseModel(file []byte, beside func(path string) ([]byte, error)) (*Surface, error) {
	surface, places := &Surface{}, map[geom.Vec3]int{}
	if err := gltf.Read(file, beside, func(corners [3][3]float64) error { return surface.add(corners, places) }); err != nil {
		return nil, err
	}
	if len(surface.Triangles) == 0 {
		return nil, errors.New("its default scene has no triangles")
	}
	return surface, nil
}

func readModelFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxModelSize {
		return nil, fmt.Errorf("%s is not a file of at most %d MiB", path, maxModelSize>>20)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, maxModelSize))
}

// add appends a triangle, unless two of its corners coincide.
func (s *Surface) add(corners [3][3]float64, places map[geom.Vec3]int) error {
	for c := range corners {
		for i, x := range corners[c] {
			if !(math.Abs(x) <= maxReach) {
				return fmt.Errorf("a corner is at %v m: use -%v to %v", x, maxReach, maxReach)
			}
			corners[c][i] = math.Round(x*modelSteps) / modelSteps
		}
	}
	if corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0] {
		return nil
	}
	var triangle [3]int
	for c, corner := range corners {
		place, known := places[corner]
		if !known {
			place, places[corner], s.Vertices = len(s.Vertices), len(s.Vertices), append(s.Vertices, corner)
		}
		triangle[c] = place
	}
	s.Triangles = append(s.Triangles, triangle)
	if max(len(s.Triangles), len(s.Vertices)) > physics.MaxMeshTriangles {
		return fmt.Errorf("it has over %d triangles or corners: export a simpler model for collisions", physics.MaxMeshTriangles)
	}
	return nil
}

// Outline returns points for a [Hull] round the surface: its vertices or, if those
// are too many, the farthest in each of as many directions as a hull can have points.
func (s *Surface) Outline() (points []geom.Vec3) {
	if len(s.Vertices) <= physics.MaxHullPoints {
		return slices.Clone(s.Vertices)
	}
	for reach := 1; reach <= 3; reach++ {
		side := 2*reach + 1
		for i := range side * side * side {
			x, y, z := float64(i%side-reach), float64(i/side%side-reach), float64(i/side/side-reach)
			// The conversions keep the sum from being fused, so every machine agrees.
			along := func(v geom.Vec3) float64 { return float64(x*v[0]) + float64(y*v[1]) + float64(z*v[2]) }
			best := s.Vertices[0]
			for _, v := range s.Vertices {
				if along(v) > along(best) {
					best = v
				}
			}
			if len(points) < physics.MaxHullPoints && i != side*side*side/2 && !slices.Contains(points, best) {
				points = append(points, best)
			}
		}
	}
	return points
}

// withModels returns a format that loads each model as its body is read.
func withModels(load func(path string) (*Surface, error)) *strictjson.Format {
	loaded, triangles := map[string]*Surface{}, 0
	resolve := func(shape *Shape, static bool) (err error) {
		if shape.Model == "" || len(shape.given()) > 1 {
			return nil // the rule refuses two shapes
		}
		path := shape.Model
		if loaded[path] == nil {
			if loaded[path], err = load(path); err != nil {
				return strictjson.At(err, "model")
			}
		}
		*shape = Shape{Mesh: loaded[path]}
		if triangles += len(shape.Mesh.Triangles); triangles > maxModelTriangles {
			return fault("model", "the scene's models have over %d triangles in all", maxModelTriangles)
		}
		if !static {
			*shape = Shape{Hull: shape.Mesh.Outline()}
		}
		return nil
	}
	return &strictjson.Format{Ranges: format.Ranges, Defaults: format.Defaults, Rule: func(pointer any) error {
		if b, ok := pointer.(*Body); ok {
			err := resolve(&b.Shape, b.Static())
			for i := 0; i < len(b.Shapes) && err == nil; i++ {
				err = strictjson.At(resolve(&b.Shapes[i].Shape, b.Static()), "shapes", i)
			}
			if err != nil {
				return err
			}
		}
		return rule(pointer)
	}}
}

// maxModelTriangles bounds a scene that names one model many times.
const maxModelTriangles = 4 * physics.MaxMeshTriangles

var errModel = errors.New("only a scene file that is loaded from its path can name a model: elsewhere, give the mesh that LoadModel returns")
