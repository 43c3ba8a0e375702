package baton

import (
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
)

// A peer takes an object without waiting, so its last owner may know what it
// does not: the game's data, set a moment ago, or where a far object really is.
// The last owner passes that on in a record.

const (
	// freshData is how long data that was set may not have reached everybody.
	freshData = 3 * time.Second
	// blindFor is how long the taker of a far object waits to hear where it is.
	blindFor = 1500 * time.Millisecond
)

// legacy is what an object's new owner may yet learn from its last.
type legacy struct {
	dataUntil time.Duration // the data is fresh until then
	ownData   bool          // it was set here, under the present ownership
	// Until blindUntil its motion is a guess, which is kept from the others.
	blindUntil time.Duration
	askOf      authority.PeerID // who has yet to be asked
	guess      Vec3             // where it was taken to be
	kick       Vec3             // the velocity that impulses have added meanwhile
}

func (o *Object) blind() bool { return o.session.uptime < o.legacy.blindUntil }

// inherit follows a change of owner.
func (s *Session) inherit(o *Object, old authority.Claim, start takeover) {
	fresh := s.uptime < o.legacy.dataUntil
	o.legacy = legacy{}
	if o.mine && start == runForward && s.outOfSight(o, old) {
		o.legacy = legacy{blindUntil: s.uptime + blindFor, guess: o.logic.Pos, askOf: old.Owner}
		s.askForLegacy(o)
	} else if to := s.roster.member(o.claim.Owner); fresh && to != nil {
		to.sendRecord(o)
	}
}

// outOfSight reports whether an object's stream may have passed this peer by.
func (s *Session) outOfSight(o *Object, old authority.Claim) bool {
	if s.Time()-s.timeOf(o.heard.Tick) < 500*time.Millisecond || old.Owner == 0 {
		return false
	}
	if s.uptime < s.standing.humbleUntil && o.heard.Tag != old.Tag(o.id) {
		return true // it was this peer that was away
	}
	from := s.roster.member(old.Owner)
	return from != nil && s.hears(from) && (!s.interest.area.has(s.cellOf(o.logic.Pos)) || s.interest.widenedLately(s.uptime))
}

// askForLegacy asks the last owner as soon as it can be reached.
func (s *Session) askForLegacy(o *Object) {
	if from := s.roster.member(o.legacy.askOf); o.blind() && from != nil && !from.congested() {
		from.tell(packet.Want{o.id})
		o.legacy.askOf, o.legacy.blindUntil = 0, s.uptime+blindFor
	}
}

// takeLegacy takes a record of an owned object from its last owner.
func (s *Session) takeLegacy(p *peer, o *Object, state packet.Stamped) {
	if p.id != o.scrutiny.former || s.uptime-o.claimedAt > freshData {
		return
	}
	if !o.legacy.ownData && (o.word != state.Word || o.data != state.Data) {
		o.word, o.data, o.legacy.dataUntil = state.Word, state.Data, s.uptime+freshData
		s.simulator.markChanged(o)
	}
	if !o.blind() {
		return
	}
	o.legacy.blindUntil = 0
	if sample := s.trackSample(state); !sample.Asleep || sample.Pos.Dist(o.legacy.guess) > 0.01 {
		s.resume(o, state, o.legacy.kick)
	}
}

// resume drops what this peer has simulated of an object, for another owner's state.
func (s *Session) resume(o *Object, state packet.Stamped, kick Vec3) {
	sample := s.trackSample(state)
	o.track.Reset()
	o.track.Add(s.shownAt, sample)
	motion := s.guess(o, sample).Motion
	if motion.Vel = motion.Vel.Add(kick); checkMotion(motion) == nil {
		o.teleports = state.Teleports
		s.overwrite(o, motion)
	}
}
