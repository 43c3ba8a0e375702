package audit

import (
	"time"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
)

// What a replay may be off by. It starts from a rounded state, with cold contacts.
const (
	slackMetres = 0.1
	slackSpeed  = 0.5 // m/s
	// slackShare of the speed covers a bounce that falls a little differently.
	slackShare = 0.02
	// blowShare of a blow's change of velocity covers one that a tumbling body takes on another corner.
	blowShare = 0.25
	// tyreGrip, in multiples of gravity, is how far a car's own forces may differ
	// from the replay's, which cannot know the controls between two snapshots.
	tyreGrip = 2.5
)

// Lab replays one body at a time among copies of the scenery round it.
type Lab struct {
	world    *physics.World
	config   physics.Config
	bodies   []physics.BodyID
	contacts []physics.Contact
}

// Replay is how a stretch should have ended.
type Replay struct {
	End geom.Motion
	// Excess is how far from there it did end: in metres, or if those pass, in m/s.
	Excess
	Steps int
}

// Replay simulates a body of the live world over a stretch, with nothing but
// some static bodies for company. It leaves the live world as it is. The
// speed limit, if not zero, is the one that its owner holds it to.
func (l *Lab) Replay(live *physics.World, body physics.BodyID, scenery []physics.BodyID, s *Stretch, limit float64) (Replay, error) {
	defer l.clear()
	id, err := l.stage(live, body, scenery, s.From.Motion)
	if err != nil {
		return Replay{}, err
	}
	replay := Replay{End: s.From.Motion, Steps: int((s.Duration()*time.Duration(l.config.StepRate) + time.Second/2) / time.Second)}
	_, car := l.world.Controls(id)
	onWheels := false
	for step := range replay.Steps {
		if car {
			controls := s.From.Controls
			if 2*step >= replay.Steps {
				controls = s.To.Controls
			}
			if err := l.world.SetControls(id, controls); err != nil {
				return Replay{}, err
			}
		}
		l.world.Step()
		if err := l.read(id, &replay.End, limit); err != nil {
			return Replay{}, err
		}
		if car && !onWheels {
			l.contacts = l.world.AppendContactsOf(l.contacts[:0], id)
			onWheels = len(l.contacts) > 0
		}
	}
	replay.Excess = l.compare(s, replay.End, onWheels)
	return replay, nil
}

// read moves a motion on to the step just taken.
func (l *Lab) read(id physics.BodyID, motion *geom.Motion, limit float64) error {
	state, _ := l.world.State(id)
	before := motion.Pos
	*motion = geom.Motion{Pos: state.Position.Floats(), Rot: state.Rotation.Floats(), Vel: state.Velocity.Floats(), Spin: state.Spin.Floats()}
	if Govern(motion, before, limit, 1/float64(l.config.StepRate)) {
		return l.world.SetState(id, stateOf(*motion))
	}
	return nil
}

func stateOf(m geom.Motion) physics.State {
	return physics.State{
		Position: fixed.Vec3FromFloats(m.Pos), Rotation: fixed.QuatFromFloats(m.Rot),
		Velocity: fixed.Vec3FromFloats(m.Vel), Spin: fixed.Vec3FromFloats(m.Spin),
	}
}

func (l *Lab) compare(s *Stretch, end geom.Motion, onWheels bool) Excess {
	t, speed, gravity := s.Duration().Seconds(), end.Vel.Len(), geom.Vec3(l.config.Gravity.Floats()).Len()
	offset, drift := s.To.Pos.Sub(end.Pos), s.To.Vel.Sub(end.Vel)
	if onWheels {
		up, grip := end.Rot.Rotate(geom.Vec3{1: 1}), tyreGrip*gravity
		// A force that leaves no trace in the velocity must push and then pull, and so does half as much.
		offset, drift = beyondWheels(offset, up, (grip*t+min(drift.Len(), grip*t))*t/4), beyondWheels(drift, up, grip*t)
	}
	if e := (Excess{offset.Len(), slackMetres + slackShare*speed*t}); e.Over() {
		return e
	}
	blow := max(end.Vel.Dist(s.From.Vel)-gravity*t, 0)
	return Excess{drift.Len(), slackSpeed + slackShare*min(speed, 10) + blowShare*blow}
}

// beyondWheels returns what a car's wheels cannot explain of a miss: what is above the replay, and what
// is over a length across it. Below is no miss, since a wheel may hang for the owner and bear in the replay.
func beyondWheels(miss, up geom.Vec3, across float64) geom.Vec3 {
	level, above := miss.Sub(up.Scale(miss.Dot(up))), up.Scale(max(miss.Dot(up), 0))
	if level.Len() > across {
		return above.Add(level.Scale(1 - across/level.Len()))
	}
	return above
}

func (l *Lab) stage(live *physics.World, body physics.BodyID, scenery []physics.BodyID, start geom.Motion) (id physics.BodyID, err error) {
	if config := live.Config(); l.world == nil || config != l.config {
		l.config, config.NoSleep = config, true
		if l.world, err = physics.NewWorld(config); err != nil {
			return id, err
		}
	}
	for _, static := range scenery {
		def, _ := live.Def(static)
		if id, err = l.world.AddBody(def); err != nil {
			return id, err
		}
		l.bodies = append(l.bodies, id)
	}
	def, ok := live.Def(body)
	if !ok {
		return id, physics.ErrNotFound
	}
	def.Kind, def.State = physics.Dynamic, stateOf(start)
	if id, err = l.world.AddBody(def); err == nil {
		l.bodies = append(l.bodies, id)
	}
	return id, err
}

func (l *Lab) clear() {
	for _, id := range l.bodies {
		_ = l.world.RemoveBody(id) // it was just added
	}
	l.bodies = l.bodies[:0]
}
