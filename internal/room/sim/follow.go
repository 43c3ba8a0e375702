package sim

import (
	"slices"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/physics"
)

// The built-in engine solves another peer's moving body only where it could push one of
// this peer's. Elsewhere it is carried, and has infinite mass.

const (
	// lookAhead is the seconds of travel that count as near.
	lookAhead = 0.1
	// A blow may pass from a body to any within rowGap metres of its bounding sphere.
	// A tick follows such a row for maxRow bodies, this peer's included.
	rowGap, maxRow = 0.5, 8
)

func (b *builtin) carry(o *world.Object, carried bool) {
	body := &b.bodies[o.Slot]
	if body.carried == carried || o.Body.Kinematic {
		return
	}
	body.carried, body.switchedAt = carried, b.steps+1
	kind := physics.Dynamic
	if carried {
		kind = physics.Kinematic
	}
	_ = b.world.SetKind(body.id, kind)
}

func (b *builtin) Follow(remote, own, contested []*world.Object) {
	if len(remote) == 0 {
		return
	}
	b.findNear(own, contested)
	for _, o := range remote {
		moving, ahead := o.State.Moving(), lookAhead
		if o.PredictAt != 0 {
			ahead = CarryFor.Seconds() // it is not looked at again until then
		}
		// An avatar's contacts tell what it rides on.
		solved := b.solveAll || !moving || len(o.Joined) > 0 || o.Avatar() || b.near.has(o.State.Pos, reach(o, ahead))
		if !solved && o.PredictAt != 0 && b.mayPark(o) {
			b.park(o)
			continue
		}
		b.unpark(o)
		b.carry(o, !solved)
		if moving || !b.restsAt(o) {
			b.set(o)
		}
	}
}

// findNear finds the places where a carried body would be a wall to this peer's, or drive another into them.
func (b *builtin) findNear(own, contested []*world.Object) {
	b.near.clear()
	b.row = b.row[:0]
	for _, o := range own {
		if o.Mine {
			b.near.add(o.State.Pos, reach(o, lookAhead))
		}
		if o.Mine && !o.Loose() {
			b.addToRow(b.bodies[o.Slot].id)
		}
	}
	for _, o := range contested {
		b.near.add(o.State.Pos, reach(o, lookAhead))
	}
	for i := 0; i < len(b.row); i++ { //nolint:intrange // the list grows
		centre, radius := b.sphereOf(b.row[i])
		found, _ := b.overlaps(centre, radius+rowGap, false)
		for _, id := range found {
			if b.dynamic(id) {
				b.near.add(b.sphereOf(id))
				b.addToRow(id)
			}
		}
	}
}

func (b *builtin) addToRow(id physics.BodyID) {
	if len(b.row) < maxRow && b.dynamic(id) && !slices.Contains(b.row, id) {
		b.row = append(b.row, id)
	}
}

// dynamic reports whether forces move a body. An attached object has none.
func (b *builtin) dynamic(id physics.BodyID) bool {
	kind, ok := b.world.Kind(id)
	return ok && kind == physics.Dynamic
}

func (b *builtin) sphereOf(id physics.BodyID) (centre geom.Vec3, radius float64) {
	state, _ := b.world.State(id)
	return state.Position.Floats(), b.bodies[b.slotOf(id)].reach
}

// reach returns how far from its origin any part of an object can be within some seconds.
func reach(o *world.Object, seconds float64) float64 { return o.Reach + o.State.Vel.Len()*seconds }

// restsAt reports whether a body is as good as where its resting object is.
// Setting it again would keep it awake, and whatever leans on it.
func (b *builtin) restsAt(o *world.Object) bool {
	miss := b.miss(o)
	return miss < 1 || miss < pileMiss && b.near.has(o.State.Pos, o.Reach) && b.piled(o)
}

// miss returns how far a body is from its object, where 1 is just enough to matter.
func (b *builtin) miss(o *world.Object) float64 {
	const metres, radians = 0.003, 0.01
	state := b.State(o)
	return max(state.Pos.Dist(o.State.Pos)/metres, state.Rot.Angle(o.State.Rot)/radians)
}

// pileMiss is how far a body in a pile may miss its resting object. Each machine
// settles a pile in its own way, so mending one body of it would shove the others.
const pileMiss = 10

// restsInPile reports whether an object sleeps, and its body rests in a pile about there.
func (b *builtin) restsInPile(o *world.Object) bool {
	if !o.State.Asleep {
		return false
	}
	state := b.State(o)
	return !state.Moving() && b.miss(o) < pileMiss && b.piled(o)
}

// piled reports whether forces move a body, and it touches another such.
func (b *builtin) piled(o *world.Object) bool {
	b.contacts = b.world.AppendContactsOf(b.contacts[:0], b.bodies[o.Slot].id)
	return !o.Body.Kinematic && !o.Guided && slices.ContainsFunc(b.contacts, func(c physics.Contact) bool { return b.dynamic(c.B) })
}
