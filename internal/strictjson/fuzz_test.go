package strictjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"
)

type part struct {
	Name   string     `json:"name" is:"required" count:"few"`
	Kind   string     `json:"kind,omitzero" oneof:"box,ball"`
	Place  [3]float64 `json:"place,omitzero" range:"near"`
	Number int        `json:"number,omitzero" range:"near"`
	Solid  bool       `json:"solid,omitzero"`
	Lid    *part      `json:"lid,omitzero" is:"nullable"`
	Parts  []part     `json:"parts,omitzero" count:"few"`
}

var parts = Format{Ranges: map[string]Range{"near": {Min: -1000, Max: 1000}, "few": {Max: 8}}}

// What Decode accepts, encoding/json must read alike, and Append must write back.
func FuzzDecode(f *testing.F) {
	for _, text := range []string{
		`{"name": "a\n\u00e9\ud83d\ude00", "kind": "box", "place": [1, -2.5e-7, 0], "solid": true}`,
		`{"name": "", "number": 7, "lid": {"name": "b", "lid": null}, "parts": [{"name": "c"}]}`,
		`{"name": "a", "name": "b"}`, `{"nome": {"x": [1, "]"]}}`, "{\n'name': 1,}", `[`, "\xff",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got, lax, again part
		if err := parts.Decode(data, &got); err != nil {
			if _, ok := errors.AsType[*Error](err); !ok || err.Error() == "" {
				t.Fatalf("the error is %#v", err)
			}
			return
		}
		if err := parts.Check(&got); err != nil {
			t.Fatalf("it read what Check refuses: %v", err)
		}
		written := parts.Append(nil, &got)
		// Only encoding/json refuses 1.0 as an integer.
		if err := json.Unmarshal(data, &lax); err == nil && !bytes.Equal(parts.Append(nil, &lax), written) {
			t.Errorf("it read %s, and encoding/json %+v", written, lax)
		}
		if err := parts.Decode(written, &again); err != nil || !bytes.Equal(parts.Append(nil, &again), written) {
			t.Errorf("%s came back as %+v: %v", written, again, err)
		}
		var name string
		if err := json.Unmarshal(Member(data, "name"), &name); err != nil || name != got.Name {
			t.Errorf("Member gave %q for %q: %v", name, got.Name, err)
		}
	})
}
