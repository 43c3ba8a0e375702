package scene

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/baton/baton/geom"
)

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustParse(t testing.TB, text string) *Scene {
	t.Helper()
	s, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestDefaults(t *testing.T) {
	got := mustParse(t, `{"bodies":[{"box":[1,2,3]},{"sphere":1}]}`)
	want := &Scene{
		Gravity: &geom.Vec3{0, -9.81, 0},
		Bodies: []Body{
			{Name: "body0", Shape: Shape{Box: geom.Vec3{1, 2, 3}}, Mass: 1, Friction: 0.6, Rot: geom.Identity(), Policy: Free},
			Sphere("body1", 1, 1),
		},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if zero := (&Scene{}); zero.Config() != got.Config() {
		t.Errorf("a zero Scene has the config %+v", zero.Config())
	}
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestLoadsTheSameHoweverItWasSaved(t *testing.T) {
	text := strings.NewReplacer("café", "café 🚗", "\r", "").Replace(string(read(t, "testdata/v1.json")))
	want := mustParse(t, text)
	for name, variant := range map[string]string{
		"a byte-order mark":        "\ufeff" + text,
		"CRLF and tabs":            strings.NewReplacer("\n", "\r\n", "  ", "\t").Replace(text),
		"UTF-16":                   inUTF16("\ufeff"+text, binary.LittleEndian),
		"big-endian UTF-16":        inUTF16("\ufeff"+text, binary.BigEndian),
		"unmarked UTF-16":          inUTF16(text, binary.LittleEndian),
		"unmarked big-endian":      inUTF16(text, binary.BigEndian),
		"other spelling of number": strings.NewReplacer("1200", "1.2E3", "513", "513.0").Replace(text),
		"escapes":                  strings.NewReplacer("é", `\u00e9`, "🚗", `\ud83d\ude97`, `"mass"`, `"m\u0061ss"`).Replace(text),
	} {
		if got, err := Parse([]byte(variant)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("with %s, it differs: %v", name, err)
		}
	}
}

var badFiles = map[string]string{
	``:                                       `line 1, column 1: it is empty`,
	`[]`:                                     `want an object in braces, not a list`,
	`{} {}`:                                  `line 1, column 4: not JSON`,
	"{\n\"bodies\":[":                        `line 2, column 10: not JSON: it ends too soon`,
	"{\r\n// walls\r\n# roof\r\n}":           `line 3, column 1: not JSON: only a scene file has comments, and they start with // or /*`,
	"{\r\"bodies\":[],\r,}":                  `line 3, column 1: not JSON`,
	`{"gravity":[NaN,0,0]}`:                  `NaN and Infinity are not numbers`,
	`{'bodies':[]}`:                          `use straight double quotes`,
	"{\"$schema\":\"caf\xe9\"}":              `column 16: the text is not UTF-8`,
	"\xff\xfe{\x00}":                         `half a UTF-16 character`,
	"\xff\xfe\x00\x00{\x00\x00\x00":          `UTF-32`,
	strings.Repeat("[", 20_000):              `nested too deeply`,
	"{\"wind\":1,\n\"version\":2}":           `line 2, column 11: version: 2 is newer than this program`,
	`{"bodies":[{"sphere":1,"parent":"x"}]}`: `bodies[0].parent: no body is named "x"`,
	`{"bodies":[{"sphere":1,"parent":"body1"},{"sphere":1,"parent":"body0"}]}`: `bodies[1].parent: "body0" is itself carried`,
	`{"version":0}`:                            `version: 0 is out of range`,
	`{"Bodies":[]}`:                            `unknown field "Bodies": did you mean "bodies"?`,
	`{"wind":1}`:                               `unknown field "wind": use one of $schema, version,`,
	`{"sleep":true,"sleep":false}`:             `column 15: the field "sleep" is given twice`,
	`{"sleep":"no"}`:                           `sleep: want true or false, not "no"`,
	`{"gravity":-9.81}`:                        `gravity: want a list of 3 numbers, not -9.81`,
	`{"gravity":[900,900,0]}`:                  `gravity: it is stronger than 1000`,
	`{"substeps":2.5}`:                         `substeps: 2.5 is not a whole number`,
	"{\"bodies\":[{\"sphere\":1},\n {}]}":      `line 2, column 2: bodies[1]: it has no shape`,
	`{"bodies":[{"sphere":1,"mass":"heavy"}]}`: `column 31: bodies[0].mass: want a number, not "heavy"`,
	"{\"bodies\":[{\"name\":\"a\",\"point\":true},\n{\"point\":true,\n\"name\":\"a\"}]}": `line 3, column 8: bodies[1].name: "a" is already the name of bodies[0]`,
	`{"bodies":[{"name":"body1","point":true},{"point":true}]}`:                          `"body1" is already the name`,
	`{"bodies":[{"point":true,"joints":[{"type":"ball","to":"x"}]}]}`:                    `bodies[0].joints[0].to: no body is named "x"`,
	`{"bodies":[{"point":true,"joints":[{"type":"ball","to":"body0"}]}]}`:                `joined to itself`,
}

func TestBadFilesSayWhy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "yard.json")
	for content, want := range badFiles {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("%.80q gives %v, want %q", content, err, want)
		}
	}
	if _, err := Parse(make([]byte, MaxFileSize+1)); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("a huge file gives %v", err)
	}
}

func TestAnAnchorThatBuildWouldRefuseDoesNotLoad(t *testing.T) {
	for _, field := range []string{"anchor", "to_anchor"} {
		_, err := Parse([]byte(`{"bodies":[{"name":"a","sphere":1},{"sphere":1,"joints":[{"type":"ball","to":"a","` + field + `":[90,90,0]}]}]}`))
		if want := "bodies[1].joints[0]." + field + ": it is more than 100 m"; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBadBodiesSayWhy(t *testing.T) {
	const triangle = `"mesh":{"vertices":[[0,0,0],[0,0,1],[1,0,0]],"triangles":[[0,1,2]]}`
	joint := func(fields string) string { return `"sphere":1,"joints":[{"to":"a",` + fields + `}]` }
	for fields, want := range map[string]string{
		`"sphere":1,"restitusion":1`:        `did you mean "restitution"?`,
		`"sphere":1,"position":[0,0,0]`:     `did you mean "pos"?`,
		`"sphere":1,"linearDamping":1`:      `did you mean "linear_damping"?`,
		`"shpere":1`:                        `did you mean "sphere"?`,
		`"sphere":0`:                        `sphere: 0 is out of range: use 0.005 to 3000 m`,
		`"sphere":1,"mass":-1`:              `mass: -1 is out of range: use 0, or 0.001 to 1000000 kg`,
		`"sphere":1,"mass":null`:            `mass: want a number, not null`,
		`"sphere":1,"mass":1e999`:           `mass: 1e999 is too large`,
		`"sphere":1,"pos":[1e30,0,0]`:       `pos[0]: 1e+30 is out of range`,
		`"sphere":1,"pos":[1,2]`:            `pos: want 3 numbers, not 2`,
		`"sphere":1,"pos":[1,2,3,4]`:        `pos: want 3 numbers, not 4`,
		`"sphere":1,"rot":[0,0,0,0]`:        `rot: [0 0 0 0] is not a rotation`,
		`"sphere":1,"vel":[400,400,0]`:      `vel: it is faster than 500 m/s`,
		`"sphere":1,"mass":0,"vel":[1,0,0]`: `vel: a body of mass 0 is static`,
		`"sphere":1,"box":[1,1,1]`:          `sphere: there is a box already`,
		`"sphere":1,"point":true`:           `point: a point has no shape`,
		`"sphere":1,"vehicle":{}`:           `vehicle: a vehicle needs a "box" or a "hull"`,
		`"sphere":1,"policy":"lock"`:        `policy: unknown value "lock": did you mean "locked"?`,
		`"sphere":1,"state":65536`:          `state: 65536 is out of range`,
		`"sphere":1,"mask":[]`:              `mask: has 0 layers`,
		`"sphere":1,"name":"a\u001b"`:       `name: "a\x1b" has a control character`,
		`"capsule":{"radius":1}`:            `capsule: the field "length" is missing`,
		`"shapes":[{"pos":[0,1,0]}]`:        `shapes[0]: it has no shape`,

		triangle: `mesh: a mesh cannot move`,
		strings.Replace(triangle, "0,1,2", "0,1,3", 1):                     `mesh.triangles[0]: there is no vertex 3`,
		`"point":true,"data":"` + strings.Repeat("é", 129) + `"`:           `data: has 258 bytes: use 0 to 256 bytes`,
		`"point":true,"name":"` + strings.Repeat("n", 65) + `"`:            `name: has 65 bytes`,
		`"hull":[` + strings.Repeat("[0,0,0],", 99) + `[0,0,0]]`:           `hull: has 100 points: use 4 to 64 points`,
		joint(`"type":"distance"`):                                         `joints[0]: a distance joint needs "limits"`,
		joint(`"type":"ball","motor":{"max_torque":1}`):                    `joints[0].motor: only a hinge, a slider or a cone-twist joint has a motor`,
		joint(`"type":"cone_twist"`):                                       `joints[0]: a cone-twist joint needs a "cone"`,
		joint(`"type":"fixed","spring":{"frequency":1}`):                   `joints[0].spring: a ball or fixed joint has no spring`,
		`"sphere":1,"character":{}`:                                        `character: a character needs a "capsule"`,
		`"capsule":{"radius":1,"length":1},"character":{"max_slope":50}`:   `character.max_slope: 50 is out of range`,
		`"sphere":1,"lock_rotation":"zx"`:                                  `lock_rotation: unknown value "zx"`,
		`"height_field":{"cell":[1,1],"heights":[[0,0],[0,0]]}`:            `height_field: a height field cannot move`,
		`"mass":0,"height_field":{"cell":[1,1],"heights":[[0,0],[0,0,0]]}`: `row 1 of a height field has 3 heights`,
		joint(`"type":"hinge","limits":[1,-1]`):                            `joints[0].limits: the least comes first`,
		joint(`"type":"hinge","axis":[0,0,0]`):                             `joints[0].axis: it has no direction`,
	} {
		if _, err := ParseBody([]byte("{" + fields + "}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gives %v, want %q", fields, err, want)
		}
	}
}

func TestValidateHoldsGoValuesToTheSameRules(t *testing.T) {
	for want, body := range map[string]Body{
		"pos[1]: NaN is out of range":   Point("a").At(0, math.NaN(), 0),
		"box[2]: 0 is out of range":     Box("a", geom.Vec3{1, 1, 0}, 1),
		"it has no shape":               {},
		"name: the text is not UTF-8":   Point("\xff"),
		"shapes[0].sphere: +Inf is out": Compound("a", 1, Part{Shape: Shape{Sphere: math.Inf(1)}}),
	} {
		_, defErr := body.Def()
		_, marshalErr := body.MarshalJSON()
		for _, err := range []error{body.Validate(), defErr, marshalErr, (&Scene{Bodies: []Body{body}}).Validate()} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestMarshalIsCanonical(t *testing.T) {
	literal := Body{Name: "car", Shape: Shape{Box: geom.Vec3{1.8, 0.6, 4}}, Mass: 1200, Friction: 0.6, Vehicle: &Vehicle{}}
	for _, body := range []Body{Car("car"), literal.At(math.Copysign(0, -1), 1, 0)} {
		got, err := json.Marshal(Scene{Bodies: []Body{body}})
		const want = `{"version":1,"bodies":[{"name":"car","box":[1.8,0.6,4],"mass":1200,"pos":[0,1,0],"vehicle":{}}]}`
		if string(got) != want || err != nil {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

func TestBodiesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func(low, high float64) float64 { return rapid.Float64Range(low, high).Draw(t, "number") }
		want := Capsule(rapid.StringMatching(`[a-zé"\\<]{1,9}`).Draw(t, "name"), number(0.1, 2), number(0, 2), number(1, 100))
		want = want.At(number(-2e6, 2e6), number(-1e-9, 1e-9), 0)
		want.Rot = geom.Rotation(geom.Vec3{number(-3, 3), number(-3, 3), 0})
		want.Friction, want.Data = number(0, 4), rapid.StringN(0, -1, MaxData).Draw(t, "data")
		data, err := want.MarshalJSON()
		var got Body
		if err != nil || json.Unmarshal(data, &got) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s came back as %+v, %v", data, got, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(read(f, "testdata/v1.json"))
	f.Add(read(f, "testdata/v1-revision2.json"))
	for content := range badFiles {
		f.Add([]byte(content[:min(len(content), 200)]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse(data)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\r\n") {
				t.Fatalf("the error is not one line: %q", err)
			}
			return
		}
		first, err := s.MarshalJSON()
		if err != nil {
			t.Fatal(err)
		}
		var again Scene
		if err := json.Unmarshal(first, &again); err != nil {
			t.Fatal(err)
		}
		if second, _ := again.MarshalJSON(); !bytes.Equal(first, second) {
			t.Fatalf("%s came back as %s", first, second)
		}
	})
}

func BenchmarkParseBody(b *testing.B) {
	data := fmt.Appendf(nil, `{"name":"crate123","box":[1,1,1],"mass":10,"pos":[%v,0.5,%v],"rot":[0,0.6,0,0.8]}`, math.Pi, math.E)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := ParseBody(data); err != nil {
			b.Fatal(err)
		}
	}
}
