package baton

import (
	"time"

	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/jitter"
)

const (
	// staleAfter is when a moving object that is no longer streamed is put to sleep here.
	staleAfter = 2500 * time.Millisecond
	// longestReplay is how far back samples are kept for ticks that run late.
	longestReplay = time.Second
)

// screen holds what all objects' shown poses share.
type screen struct {
	// local draws this peer's objects between the last two ticks.
	local  *jitter.Playout
	riders []*Object
}

func (sc *screen) setTick(tick time.Duration) { sc.local = jitter.NewPinnedPlayout(tick) }

// newPlayout returns the timeline on which a new peer's objects are shown.
func (s *Session) newPlayout() *jitter.Playout {
	if s.config.Smoothing == Predict || s.config.Delay != 0 {
		return jitter.NewPinnedPlayout(s.config.Delay)
	}
	return jitter.NewPlayout(0)
}

// Shown returns the pose to draw in this frame. It jumps only when the owner
// teleported the object, when the object comes back into sight, or for a
// correction of over 8 m.
func (o *Object) Shown() Pose {
	pose, _ := o.ShownAt(o.session.shownAt)
	return pose
}

// ShownTime returns the moment on the room clock that Shown depicts. It
// goes back only when an object changes owner at rest.
func (o *Object) ShownTime() time.Duration {
	_, moment := o.ShownAt(o.session.shownAt)
	return moment
}

// ShownAt returns the pose to draw at a time on the room clock, which should be
// within a frame of [Session.FrameTime], and the moment that it depicts.
func (o *Object) ShownAt(t time.Duration) (Pose, time.Duration) {
	if o.static {
		return o.logic.Pose(), t
	}
	pose, moment := o.track.Shown(t)
	if o.ride != nil {
		return o.session.carry(o.ride, pose, moment, t)
	}
	return pose, moment
}

// show adds an owned object's logic state to its shown path.
func (s *Session) show(o *Object) {
	o.track.Add(s.shownAt, jitter.Sample{Time: s.Time(), Motion: o.logic.Motion, Asleep: o.logic.Asleep, Teleports: o.teleports})
}

// takeOver starts to simulate an object here.
func (s *Session) takeOver(o *Object, start takeover) {
	if start == runForward {
		// In Predict mode, the engine's state is the best unless a sample is newer.
		if newest, ok := o.track.Newest(); ok && (s.config.Smoothing == Interpolate || o.revised || s.stale(newest)) {
			o.logic = s.guess(o, newest)
		}
	}
	s.rectify(o)
	// Published anew, even if a claim that was withdrawn is made again.
	o.movedAt, o.published.Tag = s.uptime, 0
	s.simulator.engine.place(o)
	o.track.Follow(s.shownAt, s.screen.local)
	s.show(o)
}

// followOwner starts to show an object on its new owner's timeline.
func (s *Session) followOwner(o *Object) {
	if owner := s.roster.known[o.claim.Owner]; owner != nil {
		o.track.Follow(s.shownAt, owner.playout)
	}
	s.simulator.markFollowed(o)
}

// hear takes a state of an object that another peer owns. States may come in any order.
func (s *Session) hear(o *Object, state packet.Stamped) {
	s.observe(o, state)
	sample := s.trackSample(state)
	if state.Tag != o.heard.Tag || state.Tick >= o.heard.Tick {
		if s.reappears(o, sample) {
			o.track.Reset()
		}
		o.heard, o.revised = state, true
		o.word, o.data, o.teleports = state.Word, state.Data, state.Teleports
		s.steer(o, unpackControls(state.Input))
	}
	s.followOwner(o)
	o.track.Body.Gravity = s.gravityOn(o)
	// After a stall, the ticks that catch up need the samples of their own time.
	now := max(s.Time(), s.shownAt-longestReplay)
	o.track.Add(now, sample)
	// On a timeline that the track has only just taken up, a late sample replaces the newer ones.
	if newest, _ := o.track.Newest(); state.Tick < o.heard.Tick && newest.Time == sample.Time {
		o.track.Add(now, s.trackSample(o.heard))
	}
}

func (s *Session) trackSample(state packet.Stamped) jitter.Sample {
	return jitter.Sample{
		Time: s.timeOf(state.Tick), Motion: s.rules.Format.Restore(state.Motion), Asleep: !state.Awake, Teleports: state.Teleports,
	}
}

// reappears reports whether an object has been out of sight, so that it should
// appear where it is now instead of gliding there.
func (s *Session) reappears(o *Object, next jitter.Sample) bool {
	newest, ok := o.track.Newest()
	if !ok || next.Time-newest.Time <= time.Second || o.InInterest() && !s.interest.widenedLately(s.uptime) {
		return false
	}
	// One that has only just woken was silent too, but is about where it was.
	const unheard = 0.3 // seconds of travel
	return next.Pos.Dist(o.track.Predict(next.Time).Pos) >= next.Vel.Len()*unheard
}

// revert returns an object to what its owner last said.
func (s *Session) revert(o *Object) {
	o.track.Reset()
	s.hear(o, o.heard)
}

// reviseRemote brings the logic state of another peer's object up to date with
// what has arrived, and reports whether the engine should be given it.
func (s *Session) reviseRemote(o *Object) bool {
	if s.recoiling(o) {
		return false
	}
	revised := o.revised
	if o.revised = revised && o.heard.Tick > s.tick; revised {
		s.predict(o)
	}
	return revised || !s.simulatesRemote(o)
}

// advanceRemote moves the logic state of another peer's object on to the new tick.
func (s *Session) advanceRemote(o *Object) {
	switch {
	case s.simulatesRemote(o):
		o.logic.Motion = s.simulator.engine.state(o).Motion
	case o.bumpedAt != 0:
		o.logic = s.simulator.engine.state(o)
	default:
		s.predict(o)
	}
	if s.config.Smoothing == Predict && !o.logic.Asleep {
		o.track.Simulated(s.Time(), o.logic.Motion)
	}
}

// simulatesRemote reports whether the engine carries the object on between snapshots.
func (s *Session) simulatesRemote(o *Object) bool {
	if s.config.Smoothing != Predict || o.logic.Asleep {
		return false
	}
	newest, _ := o.track.Newest()
	// The engine would put a slow body to sleep.
	return !s.stale(newest) && (&BodyState{Motion: newest.Motion}).moving()
}

func (s *Session) stale(newest jitter.Sample) bool { return s.Time()-newest.Time > staleAfter }

// guess returns the present state of an object that is known from its samples.
// When they are stale, the last known state is better than a long guess.
func (s *Session) guess(o *Object, newest jitter.Sample) BodyState {
	// A resting state is final, even if the ticks here have yet to reach its time.
	if newest.Asleep || s.stale(newest) {
		return BodyState{Motion: newest.Motion, Asleep: newest.Asleep}
	}
	return BodyState{Motion: o.track.Predict(s.Time())}
}

func (s *Session) predict(o *Object) {
	switch newest, ok := o.track.Newest(); {
	case !ok:
	case s.stale(newest):
		o.logic = BodyState{Motion: Motion{Pos: newest.Pos, Rot: newest.Rot}, Asleep: true}
	default:
		o.logic = s.guess(o, newest)
	}
}
