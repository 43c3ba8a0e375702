package view

import (
	"reflect"
	"slices"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

// cast remembers which bodies a page knows on one screen, so that each is
// described once.
type cast struct {
	known  map[string]scene.Body
	moving []string
}

// castChange brings a page up to date.
type castChange struct {
	// Fresh says to forget every body first.
	Fresh   bool     `json:"fresh"`
	Added   []figure `json:"added"`
	Removed []string `json:"removed"`
	// Moving names the objects in the order of their poses.
	Moving []string `json:"moving"`
}

// figure is a body as in a scene file, and what a page cannot tell from that.
type figure struct {
	Body   scene.Body `json:"body"`
	Wheels *wheels    `json:"wheels,omitempty"`
	// CrouchHeight is the share of its height that a character has when it crouches.
	CrouchHeight *float64 `json:"crouchHeight,omitempty"`
}

type wheels struct {
	// FrontLeft is that wheel's centre in a car at rest. The others mirror it.
	FrontLeft geom.Vec3 `json:"frontLeft"`
	Radius    float64   `json:"radius"`
	MaxSteer  float64   `json:"maxSteer"`
}

// matches reports whether the page has the moving objects' names in this order.
func (c *cast) matches(state *protocol.State) bool {
	return c.known != nil &&
		slices.EqualFunc(c.moving, state.Objects, func(name string, o protocol.Object) bool { return name == o.Name })
}

// update returns nil if nothing has changed.
func (c *cast) update(bodies []scene.Body, state *protocol.State) *castChange {
	change := &castChange{Fresh: c.known == nil, Added: []figure{}, Removed: []string{}, Moving: []string{}}
	present := make(map[string]scene.Body, len(bodies))
	for _, body := range bodies {
		present[body.Name] = body
		if old, ok := c.known[body.Name]; !ok || !reflect.DeepEqual(old, body) {
			change.Added = append(change.Added, figureOf(body))
		}
	}
	for name := range c.known {
		if _, ok := present[name]; !ok {
			change.Removed = append(change.Removed, name)
		}
	}
	if len(change.Added)+len(change.Removed) == 0 && c.matches(state) {
		return nil
	}
	for _, object := range state.Objects {
		change.Moving = append(change.Moving, object.Name)
	}
	c.known, c.moving = present, change.Moving
	return change
}

func figureOf(body scene.Body) figure {
	f := figure{Body: body}
	if body.Vehicle == nil && body.Character == nil {
		return f
	}
	switch def, err := body.Def(); {
	case err != nil:
	case def.Vehicle != nil:
		f.Wheels = wheelsOf(def.Vehicle)
	default:
		f.CrouchHeight = new(def.Character.CrouchHeight.Float())
	}
	return f
}

func wheelsOf(v *physics.VehicleDef) *wheels {
	const sagAtOneHertz = 0.2485 // m, under Earth's gravity
	rate := v.SpringRate.Float()
	drop := max(v.Travel.Float()-sagAtOneHertz/(rate*rate), 0)
	return &wheels{
		FrontLeft: geom.Vec3{v.Track.Float() / 2, v.MountHeight.Float() - drop, v.Wheelbase.Float() / 2},
		Radius:    v.WheelRadius.Float(), MaxSteer: v.MaxSteer.Float(),
	}
}
