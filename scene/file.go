package scene

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"unicode/utf16"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/strictjson"
)

// Version is the newest version of the file format, and the one that is written.
const Version = 1

// file is a scene as its file spells it.
type file struct {
	// Schema tells editors where the JSON Schema is.
	Schema string `json:"$schema"`
	// Version is that of the file format.
	Version int `json:"version" range:"version"`
	// Gravity is in m/s².
	Gravity geom.Vec3 `json:"gravity" range:"gravity"`
	// Sleep lets bodies at rest fall asleep.
	Sleep bool `json:"sleep"`
	// Substeps is the solver's substeps a step. 0 means enough for 240 a second.
	Substeps int `json:"substeps" range:"substeps"`
	// Bodies are the objects of the world.
	Bodies []Body `json:"bodies" count:"bodies"`
	// Values are the room's starting values, each any JSON.
	Values map[string]json.RawMessage `json:"values"`
	// SavedFrom identifies the room that a saved scene came from.
	SavedFrom string `json:"saved_from"`
}

var defaultFile = file{Version: Version, Gravity: geom.Vec3{0, -9.81, 0}, Sleep: true}

var format = &strictjson.Format{
	Ranges: ranges,
	Defaults: []any{
		defaultFile, defaultBody, Part{Rot: geom.Identity()}, Joint{Frame: geom.Identity(), ToFrame: geom.Identity()},
	},
	Rule: rule,
}

func (s *Scene) file() *file {
	f := defaultFile
	f.Sleep, f.Substeps, f.Bodies, f.Values, f.SavedFrom = !s.NoSleep, s.Substeps, s.Bodies, s.Values, s.SavedFrom
	if s.Gravity != nil {
		f.Gravity = *s.Gravity
	}
	return &f
}

// Load reads a scene file and its models. An error names the file, the line and the field.
func Load(path string) (*Scene, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	s, err := ParseWithModels(data, func(model string) (*Surface, error) {
		if model = filepath.FromSlash(model); !filepath.IsAbs(model) {
			model = filepath.Join(filepath.Dir(path), model)
		}
		return LoadModel(model)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// Parse reads the content of a scene file, in UTF-8 or UTF-16, with or without a
// byte-order mark. Every body of the result has a name.
func Parse(data []byte) (*Scene, error) { return parse(data, format) }

// ParseWithModels is [Parse] for a scene that may name models, where there is no
// file system. It calls load once for each path, as the scene spells it.
func ParseWithModels(data []byte, load func(path string) (*Surface, error)) (*Scene, error) {
	return parse(data, withModels(load))
}

func parse(data []byte, format *strictjson.Format) (*Scene, error) {
	if len(data) > MaxFileSize {
		return nil, errTooLarge
	}
	data, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	data = strictjson.BlankComments(data)
	var f file
	if err := format.Decode(data, &f); err != nil {
		return nil, withPlace(data, err)
	}
	for i := range f.Bodies {
		f.Bodies[i].Name = nameAt(f.Bodies, i)
	}
	return &Scene{Gravity: &f.Gravity, NoSleep: !f.Sleep, Substeps: f.Substeps, Bodies: f.Bodies, Values: f.Values, SavedFrom: f.SavedFrom}, nil
}

var errTooLarge = fmt.Errorf("it is larger than %d MiB", MaxFileSize>>20)

// withPlace starts an error with its line. A newer version is reported instead
// of the unknown fields that are likely to come with it.
func withPlace(data []byte, err error) error {
	if strictjson.CheckSyntax(data) == nil {
		if version, _ := strconv.ParseFloat(string(strictjson.Member(data, "version")), 64); version > Version {
			newer := fmt.Errorf("%v is newer than this program, which reads version %d: upgrade it", version, Version)
			err = strictjson.Locate(data, strictjson.At(newer, "version"))
		}
	}
	if located, ok := errors.AsType[*strictjson.Error](err); ok {
		return fmt.Errorf("line %d, column %d: %w", located.Line, located.Column, err)
	}
	return err
}

// ParseBody reads and validates one body, as a scene file spells it, in UTF-8.
// Its name is empty if it has none.
func ParseBody(data []byte) (Body, error) {
	if len(data) > MaxFileSize {
		return Body{}, errTooLarge
	}
	var body Body
	if err := format.Decode(data, &body); err != nil {
		return Body{}, err
	}
	return body, nil
}

// ParseJoint reads and validates one joint, as a body's "joints" spell it.
func ParseJoint(data []byte) (Joint, error) {
	var joint Joint
	if err := format.Decode(data, &joint); err != nil {
		return Joint{}, err
	}
	return joint, nil
}

// toUTF8 tells UTF-16 by its mark, or by the zero half of JSON's first character.
func toUTF8(data []byte) ([]byte, error) {
	var order binary.ByteOrder
	switch {
	case len(data) >= 4 && (data[0]|data[1] == 0 || data[2]|data[3] == 0):
		return nil, errors.New("it is UTF-32 or not text: save it as UTF-8")
	case len(data) >= 2 && (data[1] == 0 || data[0] == 0xff && data[1] == 0xfe):
		order = binary.LittleEndian
	case len(data) >= 2 && (data[0] == 0 || data[0] == 0xfe && data[1] == 0xff):
		order = binary.BigEndian
	}
	if order != nil {
		if len(data)%2 != 0 {
			return nil, errors.New("it ends in half a UTF-16 character: is it cut off?")
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), nil
}
