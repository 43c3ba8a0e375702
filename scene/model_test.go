package scene

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/gltf"
)

// The wedge is a strided, sparse strip, mirrored and then turned and moved. Its scene has comments.
func TestAModelBecomesAMeshOrAHull(t *testing.T) {
	s, err := Load("testdata/v1-model.json")
	if err != nil {
		t.Fatal(err)
	}
	want := &Surface{[]geom.Vec3{{12, 0, 0}, {10, 0, -1}, {10, 0, 0}, {12, 1, -1}}, [][3]int{{0, 1, 2}, {0, 3, 1}}}
	if ramp, rock := s.Bodies[0], s.Bodies[1]; !reflect.DeepEqual(ramp.Mesh, want) || len(rock.Hull) != 4 || rock.Data != "a//b,]" {
		t.Errorf("got %+v and %+v", ramp.Mesh, rock)
	}
}

func TestWhatIsWrongWithAModelIsNamed(t *testing.T) {
	for change, want := range map[[2]string]string{
		{`"scenes"`, `"extensionsRequired":["KHR_draco_mesh_compression"],"scenes"`}: "KHR_draco_mesh_compression",
		{`"count":4`, `"count":5`}:           "runs past the end",
		{`"count":4`, `"count":4000000000`}:  "too large",
		{`"children":[1]`, `"children":[0]`}: "its own ancestor",
		{`"mode":5`, `"mode":1`}:             "no triangles",
		{`"2.0"`, `"1.0"`}:                   "version",
	} {
		path := filepath.Join(t.TempDir(), "model.gltf")
		if err := os.WriteFile(path, []byte(strings.Replace(string(read(t, "testdata/wedge.gltf")), change[0], change[1], 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadModel(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", change[1], err)
		}
	}
	if _, err := Parse([]byte("/* é\n*/ {\"bodies\":[/*é*/{\"model\":\"a.glb\"},]}")); err == nil || !strings.HasPrefix(err.Error(), "line 2, column 29") {
		t.Errorf("a model with no folder: %v", err)
	}
}

func FuzzModel(f *testing.F) {
	wedge, err := os.ReadFile("testdata/wedge.gltf")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(wedge)
	f.Add([]byte("glTF\x02\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00JSON{}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		surface, places := &Surface{}, map[geom.Vec3]int{}
		err := gltf.Read(data, func(string) ([]byte, error) { return data, nil }, func(c [3][3]float64) error { return surface.add(c, places) })
		if err == nil && surface.checkCorners() != nil {
			t.Error("a triangle names no vertex")
		}
	})
}
