// Package scene describes worlds and their bodies, in files and in Go.
//
// [Load] reads a scene file. In Go, start each body from a constructor such as
// [Box] or [Car], which fills in the defaults that a file would get. Units are
// metres, kilograms, seconds and radians, and y is up.
//
// A description is in float64, and its conversion to package physics gives the
// same bits on every machine.
package scene

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/physics"
)

// Scene is a starting world. The zero value is an empty one on Earth.
type Scene struct {
	// Gravity is in m/s². Nil means 9.81 downwards.
	Gravity *geom.Vec3
	// NoSleep keeps every body awake.
	NoSleep bool
	// Substeps is the solver's substeps a step. 0 means enough for 240 a second.
	Substeps int
	Bodies   []Body
	// Values are the room's starting values, each any JSON.
	Values map[string]json.RawMessage
	// SavedFrom identifies the room that a saved scene came from. While that room
	// runs, it takes nothing from the scene, since it has all of it already.
	SavedFrom string
}

// Named returns a copy of the bodies in which those without a name have one
// from their place in the list: body0, body1 and so on.
func (s *Scene) Named() []Body {
	bodies := make([]Body, len(s.Bodies))
	for i, body := range s.Bodies {
		body.Name = nameAt(s.Bodies, i)
		bodies[i] = body
	}
	return bodies
}

func nameAt(bodies []Body, i int) string {
	if bodies[i].Name != "" {
		return bodies[i].Name
	}
	return "body" + strconv.Itoa(i)
}

// Validate reports the first fault that Parse would find in the scene's file.
func (s *Scene) Validate() error { return format.Check(s.file()) }

// MarshalJSON returns the scene's file, compact and without defaults.
func (s Scene) MarshalJSON() ([]byte, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	// The version is stated although it is the default, for the sake of later readers.
	fields := format.Append(nil, s.file())[1:]
	if len(fields) > 1 {
		return fmt.Appendf(nil, `{"version":%d,%s`, Version, fields), nil
	}
	return fmt.Appendf(nil, `{"version":%d}`, Version), nil
}

// UnmarshalJSON reads what Parse reads. On an error, s is unchanged.
func (s *Scene) UnmarshalJSON(data []byte) error {
	parsed, err := Parse(data)
	if err == nil {
		*s = *parsed
	}
	return err
}

// Config returns the settings of the scene's world.
func (s *Scene) Config() physics.Config {
	return physics.Config{Gravity: vec(s.file().Gravity), NoSleep: s.NoSleep, Substeps: s.Substeps}
}

// Build returns the scene as a world, and the handle of each body in order. The
// config is Config's, with any changes such as Workers.
func (s *Scene) Build(config physics.Config) (*physics.World, []physics.BodyID, error) {
	if err := s.Validate(); err != nil {
		return nil, nil, err
	}
	world, err := physics.NewWorld(config)
	if err != nil {
		return nil, nil, err
	}
	ids := make([]physics.BodyID, len(s.Bodies))
	byName := make(map[string]physics.BodyID, len(s.Bodies))
	for i := range s.Bodies {
		def, err := s.Bodies[i].def()
		if err == nil {
			ids[i], err = world.AddBody(def)
		}
		if err != nil {
			return nil, nil, strictjson.At(err, "bodies", i)
		}
		byName[nameAt(s.Bodies, i)] = ids[i]
	}
	for i := range s.Bodies {
		for j, joint := range s.Bodies[i].Joints {
			if _, err := world.AddJoint(joint.Def(ids[i], byName[joint.To])); err != nil {
				return nil, nil, strictjson.At(err, "bodies", i, "joints", j)
			}
		}
	}
	return world, ids, nil
}
