package display

import (
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/world"
)

// An attached object is drawn in the frame of its parent as that is drawn, so it
// is in its place on every screen.

// SetParent follows a change of an object's parent, or of its place on it. The
// object glides there from where it is drawn.
func (d *Display) SetParent(o *world.Object) {
	path, now := d.Path(o), d.clock.Frame()
	shown, _ := d.Shown(path, now)
	if former := path.parent; former != nil && o.Parent == nil && !o.Mine && !former.Static {
		d.board(o, former) // it stays on that timeline until it is clear
	}
	d.list(o)
	path.parent, path.carrier, path.place = o.Parent, nil, o.Place
	if o.Parent != nil {
		path.carrier = d.Path(o.Parent)
	}
	path.glide.Clear()
	target, _ := d.Shown(path, now)
	path.glide.Absorb(now, geom.Motion{Pos: shown.Pos, Rot: shown.Rot}, geom.Motion{Pos: target.Pos, Rot: target.Rot})
}

func (d *Display) shownOnParent(path *Path, t time.Duration) (geom.Pose, time.Duration) {
	frame, moment := path.parent.State.Pose(), t
	if !path.parent.Static {
		frame, moment = d.Shown(path.carrier, t)
	}
	return geom.Motion{Pos: frame.Pos, Rot: frame.Rot}.Carry(path.place).Pose(), moment
}
