// Package arena is a ready-made [rollback.Game]: a scene on package physics, in
// which players spawn and push bodies, drive cars and walk.
//
// [Spawn], [Despawn], [Enter], [Exit], [Drive], [Walk], [Jump], [Impulse], [Push]
// and [Twist] make inputs for Session.Input. What comes of them returns as the
// values of Effect events, and [Arena.Objects] gives the poses to draw.
package arena

import (
	"cmp"
	"fmt"
	"time"

	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/scene"
)

// Label is the rollback.Config.Label of an arena's recordings.
const Label = "baton/arena"

// revision rises when this package, or the way in which package scene builds
// bodies, makes the same inputs lead to another world.
const revision = 1

// Arena is a physics world with named objects. Change it only through a Session.
type Arena struct {
	world *physics.World
	cast  *cast
	// castShared is true while a checkpoint may hold cast.
	castShared bool
	tick       int
	tickRate   int

	view view
}

var (
	_ rollback.Game         = (*Arena)(nil)
	_ rollback.Checkpointer = (*Arena)(nil)
	_ rollback.Versioner    = (*Arena)(nil)
	_ rollback.Differ       = (*Arena)(nil)
)

// New returns an arena that holds a scene, or is empty if start is nil. The tick
// rate must be the session's, and zero means 60.
func New(start *scene.Scene, tickRate int) (*Arena, error) {
	if start == nil {
		start = &scene.Scene{}
	}
	if len(start.Bodies) > MaxObjects {
		return nil, fmt.Errorf("the scene has %d bodies, and an arena holds %d", len(start.Bodies), MaxObjects)
	}
	config := start.Config()
	config.StepRate = cmp.Or(tickRate, 60)
	world, ids, err := start.Build(config)
	if err != nil {
		return nil, err
	}
	a := &Arena{world: world, cast: newCast(), tickRate: config.StepRate}
	for i, body := range start.Named() {
		source, err := body.MarshalJSON()
		if err != nil {
			return nil, err
		}
		a.cast.add(member{definition: define(body, source), id: ids[i]})
	}
	return a, nil
}

// Step applies a frame's inputs and steps the world. Its effects are of the
// types Spawned, Despawned, Seat and Refused.
func (a *Arena) Step(frame rollback.Frame) []any {
	var effects []any
	for _, in := range frame.Inputs {
		effects = a.apply(effects, in)
	}
	for _, player := range frame.Left {
		effects = a.dismiss(effects, player)
	}
	a.beforeStep()
	a.world.Step()
	a.tick = frame.Tick + 1
	a.afterChange()
	return effects
}

// Hash digests the physics world, the objects' definitions and their drivers.
func (a *Arena) Hash() uint64 { return a.world.Hash() ^ a.cast.hash() }

// Version names the revisions of the arena's rules and of its world's physics.
// Load gives the arena the revision that it was saved with.
func (a *Arena) Version() string {
	return fmt.Sprintf("arena%d-physics%d", revision, a.world.Config().Revision)
}

// Upgrade moves an arena that was loaded to the newest revision of the physics.
// Call it before the arena is given to a Session, since it changes the Version.
func (a *Arena) Upgrade() { a.world.Upgrade() }

// Time returns how much time the world has been stepped through.
func (a *Arena) Time() time.Duration { return container.TickTime(a.tick, a.tickRate) }

// World returns the physics world for queries, such as ray casts. Changing it
// causes a desync. It is valid until the session's next Update.
func (a *Arena) World() *physics.World { return a.world }

// editCast returns the cast, ready to be changed.
func (a *Arena) editCast() *cast {
	if a.castShared {
		a.cast, a.castShared = a.cast.clone(), false
	}
	a.cast.digest = 0
	return a.cast
}
