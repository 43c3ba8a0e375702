// Package query casts rays and shapes against what a peer shows. A shooter is the
// authority on what it saw, and the logic states are metres from that at speed.
//
// The index is a physics world of its own, which is never stepped. It is built by
// the first query, and a later one moves only the bodies that have moved.
package query

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/display"
	"github.com/baton/baton/internal/room/sim"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

// Index holds every object at its shown pose.
type Index struct {
	clock   *clock.Clock
	world   *world.World
	display *display.Display
	sim     *sim.Sim

	shown    *physics.World // nil until the first query
	entries  []entry        // by slot
	moving   []*world.Object
	version  uint64        // of the world, as of the last query
	frame    time.Duration // likewise
	overlaps []physics.BodyID

	paths world.Table[path]
}

type entry struct {
	object *world.Object
	id     physics.BodyID
	moving bool // it is in Index.moving
}

// Hit is where a cast met an object. Its Object is nil for a miss.
type Hit struct {
	Object      *world.Object
	Pos, Normal geom.Vec3
	Share       float64 // of the way
}

// New returns an index that costs nothing until it is used.
func New(c *clock.Clock, w *world.World, d *display.Display, s *sim.Sim) *Index {
	return &Index{clock: c, world: w, display: d, sim: s}
}

// Watch notes objects that may be moving.
func (x *Index) Watch(lists ...[]*world.Object) {
	if x.shown == nil {
		return
	}
	for _, list := range lists {
		for _, o := range list {
			x.watch(o)
		}
	}
}

func (x *Index) watch(o *world.Object) {
	if o.Slot < len(x.entries) && x.entries[o.Slot].object == o && !x.entries[o.Slot].moving {
		x.entries[o.Slot].moving, x.moving = true, append(x.moving, o)
	}
}

// update brings the index up to this frame.
func (x *Index) update() {
	if x.shown == nil {
		x.shown, _ = physics.NewWorld(physics.DefaultConfig()) // the default is valid
	}
	if x.version == x.world.Version() && x.frame == x.clock.Frame() {
		return
	}
	if x.version != x.world.Version() {
		x.updateMembers()
	}
	x.version, x.frame = x.world.Version(), x.clock.Frame()
	x.moving = slices.DeleteFunc(x.moving, func(o *world.Object) bool {
		if o.Gone {
			return true
		}
		pose := x.place(o)
		settled := o.State.Asleep && o.Parent == nil && pose.Pos.Dist(o.State.Pos) < 1e-6 && pose.Rot.Angle(o.State.Rot) < 1e-6
		x.entries[o.Slot].moving = !settled
		return settled
	})
}

func (x *Index) updateMembers() {
	for slot, e := range x.entries {
		if e.object != nil && e.object.Gone {
			_ = x.shown.RemoveBody(e.id) // it may never have had a body
			x.entries[slot] = entry{}
		}
	}
	for o := range x.world.All {
		x.entries = world.Grown(x.entries, o.Slot)
		if x.entries[o.Slot].object == nil {
			x.add(o)
		}
	}
}

// add leaves without a body what the physics refuses, so that nothing hits it.
func (x *Index) add(o *world.Object) {
	def, _ := x.sim.Def(o)
	def.UserData, def.Vehicle = uint64(o.Slot), nil
	id, _ := x.shown.AddBody(def)
	x.entries[o.Slot].object, x.entries[o.Slot].id = o, id
	if !o.Static {
		x.watch(o)
	}
}

// place moves an object's body to where it is shown, and returns that.
func (x *Index) place(o *world.Object) geom.Pose {
	pose, _ := x.display.Shown(x.display.Path(o), x.clock.Frame())
	at := fixedPose(pose)
	_ = x.shown.SetState(x.entries[o.Slot].id, physics.State{Position: at.Position, Rotation: at.Rotation}) // beyond the world it stays where it was
	if o.Body.Character != nil {
		_ = x.shown.SetCharacterControls(x.entries[o.Slot].id, physics.CharacterControls{Crouch: o.Crouch})
	}
	return pose
}

func fixedPose(p geom.Pose) physics.Pose {
	return physics.Pose{Position: fixed.Vec3FromFloats(p.Pos), Rotation: fixed.QuatFromFloats(p.Rot.Normalize())}
}

// without runs a query while some objects are out of the index.
func (x *Index) without(ignored []*world.Object, query func(physics.Filter)) {
	x.update()
	var filter physics.Filter
	if len(ignored) > 0 {
		filter.Ignore, ignored = x.entries[ignored[0].Slot].id, ignored[1:]
	}
	for _, o := range ignored {
		_ = x.shown.RemoveBody(x.entries[o.Slot].id) // it may be listed twice
	}
	query(filter)
	for _, o := range ignored {
		if e := x.entries[o.Slot]; !x.shown.Has(e.id) {
			x.add(o)
			if !o.Static {
				x.place(o)
			}
		}
	}
}

// Cast returns the first object that a shape meets on its way, or a ray if the shape is nil.
func (x *Index) Cast(shape *scene.Shape, from geom.Pose, to geom.Vec3, ignored []*world.Object) (hit Hit, err error) {
	geometry, err := geometryOf(shape)
	if err := cmp.Or(err, check.Motion(geom.Motion{Pos: from.Pos, Rot: from.Rot}), check.Position(to)); err != nil {
		return hit, err
	}
	var found physics.Hit
	start, way := fixedPose(from), fixed.Vec3FromFloats(to.Sub(from.Pos))
	x.without(ignored, func(filter physics.Filter) {
		if shape == nil {
			found, err = x.shown.CastRay(start.Position, way, filter)
		} else {
			found, err = x.shown.CastShape(geometry, start, way, filter)
		}
		if err == nil && found.Found() {
			hit = Hit{x.objectOf(found.Body), found.Point.Floats(), found.Normal.Floats(), found.Fraction.Float()}
		}
	})
	return hit, outOfRange(err)
}

// Overlaps returns the objects that a shape touches.
func (x *Index) Overlaps(shape *scene.Shape, at geom.Pose, ignored []*world.Object) (objects []*world.Object, err error) {
	geometry, err := geometryOf(shape)
	if err := cmp.Or(err, check.Motion(geom.Motion{Pos: at.Pos, Rot: at.Rot})); err != nil {
		return nil, err
	}
	x.without(ignored, func(filter physics.Filter) {
		x.overlaps, err = x.shown.AppendOverlaps(x.overlaps[:0], geometry, fixedPose(at), filter)
		for _, id := range x.overlaps {
			objects = append(objects, x.objectOf(id))
		}
	})
	return objects, outOfRange(err)
}

func (x *Index) objectOf(id physics.BodyID) *world.Object {
	return x.entries[x.shown.UserData(id)].object
}

func geometryOf(shape *scene.Shape) (physics.Geometry, error) {
	if shape == nil {
		return nil, nil
	}
	def, err := scene.Body{Name: "the shape", Shape: *shape, Mass: 1}.Def()
	if err != nil {
		return nil, err
	}
	return def.Shapes[0].Geometry, nil
}

func outOfRange(err error) error {
	if err != nil {
		return fmt.Errorf("the query is %w: %w", check.ErrRange, err)
	}
	return nil
}
