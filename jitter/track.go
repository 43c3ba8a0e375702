package jitter

import (
	"cmp"
	"math"
	"time"

	"github.com/baton/baton/geom"
)

const (
	// A change of timeline takes at least shortestBlend seconds, and changes
	// the object's pace by at most blendRate.
	shortestBlend = 0.6
	blendRate     = 0.4
	// A track that was not shown for this long has no picture to keep smooth.
	unwatched = 500 * time.Millisecond
	// Shown may be asked for a time this far before the latest Add's.
	readSlack = 100 * time.Millisecond
)

// Sample is an object's state at one time, according to its owner.
type Sample struct {
	Time time.Duration
	geom.Motion
	Asleep bool
	// Teleports counts the object's teleports, and may wrap. Any change is
	// shown as a jump, so it does not matter which samples are lost.
	Teleports uint8
}

func (s *Sample) valid() bool {
	sum := math.Abs(s.Rot[3])
	for i := range s.Pos {
		sum += math.Abs(s.Pos[i]) + math.Abs(s.Rot[i]) + math.Abs(s.Vel[i]) + math.Abs(s.Spin[i])
	}
	return sum <= maxMagnitude // false for NaN
}

// Track is the recent path of one object. It does no work between calls, and
// once warm it does not allocate. The zero Track is empty, and shows the
// present until it is told to [Track.Follow] a playout.
type Track struct {
	// Body keeps guesses out of static geometry. It is optional.
	Body Body

	received  path
	simulated *path  // used instead for showing, while it has samples
	restarted bool   // the simulation was given a new state since its last step
	stepping  bool   // the simulation is never restarted
	outran    bool   // since that began, a moment later than the samples has been shown
	owner     uint8  // counts changes of owner
	source    uint64 // of the sample added last

	playout  *Playout
	borrowed *Playout // used instead, if not nil
	blend    lag      // the delay less the playout's, after a change of owner
	offset   Offset
	last     frame
	revised  bool // the path changed since the last frame
}

// frame is what the path gave when it was last shown.
type frame struct {
	point
	now, moment time.Duration
	valid       bool
}

// Add takes a sample that arrived at the time now. Samples may come in any
// order, and one replaces an earlier one of the same time. A sample is dropped
// if it is not finite or is over 2 s in the future.
func (t *Track) Add(now time.Duration, sample Sample) { t.add(now, &sample, 0) }

// AddFrom is Add for a sample whose source is known, such as one spell of one
// owner's. Zero is no source. A late sample never replaces newer ones of its own
// source, even if [Track.Follow] has been called between them.
func (t *Track) AddFrom(now time.Duration, sample Sample, source uint64) {
	if source != 0 && source == t.source {
		t.owner = t.received.newest().run
	}
	t.add(now, &sample, source)
}

func (t *Track) add(now time.Duration, sample *Sample, source uint64) {
	if !sample.valid() || sample.Time-now > maxAhead {
		return
	}
	teleported := t.simulated != nil && sample.Teleports != t.received.newest().Teleports
	t.source = source
	t.received.insert(sample, t.owner)
	if t.received.crowded() {
		t.received.trim(t.oldestNeeded(now))
	}
	t.revised = t.revised || !t.received.settled(t.last.moment)

	if t.simulated != nil && t.received.newest().Time == sample.Time {
		t.restarted = !t.stepping
		if sample.Asleep && !t.stepping || teleported {
			t.stopSimulating()
		}
	}
}

// Simulated takes the state that a local simulation of a remote object reached
// at a tick. From then on that is shown in place of the samples' own path,
// until the object sleeps, teleports or changes owner.
//
// The caller restarts its simulation from [Track.Predict] after each
// [Track.Add]. The track hides the correction.
func (t *Track) Simulated(tick time.Duration, motion geom.Motion) {
	sample, ok := t.Newest()
	if tick < sample.Time { // the simulation is catching up after a stall
		t.stopSimulating()
		return
	}
	sample.Time, sample.Motion = tick, motion
	if ok && !sample.Asleep && sample.valid() {
		t.addStep(sample)
	}
}

func (t *Track) addStep(sample Sample) {
	if t.simulated == nil {
		t.simulated = &path{}
	}
	if len(t.simulated.knots) == 0 {
		// The moment being shown may lie before the first step.
		t.simulated.knots = append(t.simulated.knots, t.received.knots...)
		t.restarted = true
	}
	run := t.simulated.newest().run
	if t.restarted {
		run++
	}
	t.simulated.insert(&sample, run)
	if t.simulated.crowded() {
		t.simulated.trim(t.oldestNeeded(sample.Time))
	}
	t.restarted, t.revised = false, true
}

func (t *Track) stopSimulating() {
	if t.simulated != nil {
		t.simulated.clear()
		t.revised, t.stepping, t.outran = true, false, false
	}
}

// Follow changes the object's owner to the sender that playout belongs to.
// A moving object blends into that timeline without a jump or a rewind, and a
// resting one changes at once. Samples added from now on replace the old owner's
// from their time on. A nil playout has no delay. Following the same playout
// again does nothing.
func (t *Track) Follow(now time.Duration, playout *Playout) {
	if playout == t.playout {
		return
	}
	t.retime(now, playout, t.borrowed)
	t.stopSimulating()
	t.owner++
	t.revised = true
}

// retime changes the timeline on which the object is shown.
func (t *Track) retime(now time.Duration, playout, borrowed *Playout) {
	before, beforeRate := t.delay(now)
	t.playout, t.borrowed, t.blend = playout, borrowed, lag{}
	if t.watched(now) {
		after, afterRate := t.delay(now)
		// At rest, no timeline looks different from another. Changing at once
		// keeps the object in step with whatever is about to hit it.
		if moment := t.last.now - duration(after); t.received.restsSince(min(moment, t.last.moment)) {
			t.last.moment = moment
		} else {
			t.blend = newLag(now, before-after, beforeRate-afterRate, shortestBlend, blendRate)
		}
	}
}

// Reset forgets every sample, so that the object next appears where it is,
// with no fade. It keeps the Body and the playout.
func (t *Track) Reset() {
	t.received.clear()
	*t = Track{Body: t.Body, received: t.received, playout: t.playout, borrowed: t.borrowed}
}

// Newest returns the latest sample, if there is one.
func (t *Track) Newest() (Sample, bool) {
	if n := len(t.received.knots); n > 0 {
		return t.received.knots[n-1].Sample, true
	}
	return Sample{}, false
}

// Predict returns the best guess of the true state at a time, for the game's
// logic. Once the data is too old the pose stands still, but keeps its
// velocity for whoever takes the object over.
func (t *Track) Predict(at time.Duration) geom.Motion {
	var guess point
	t.received.read(&guess, at, &t.Body)
	return guess.Motion
}

// Shown returns the pose to draw at the time now, and the moment that it
// depicts. Calls should come in order of time.
func (t *Track) Shown(now time.Duration) (pose geom.Pose, moment time.Duration) {
	if len(t.received.knots) == 0 {
		return geom.Pose{Rot: geom.Identity()}, now
	}
	// A frame from far ahead was a stray read, or on a clock that has been set since.
	t.last.valid = t.last.valid && t.last.now-now <= unwatched
	if t.last.valid && now < t.last.now {
		back := now - t.last.now
		return t.offset.Apply(now, t.last.drawn().Advance(back.Seconds()).Pose()), t.last.moment + back
	}

	delay, _ := t.delay(now)
	moment = now - duration(delay)
	shown := t.pathAt(moment)
	if t.watched(now) {
		moment = max(moment, t.last.moment)
		if t.atRest(shown) {
			t.last.now, t.last.moment = now, moment
			return geom.Pose{Pos: t.last.Pos, Rot: t.last.Rot}, moment
		}
		t.absorbRevision(shown)
		t.absorbSeams(shown, now, moment)
	} else {
		t.offset.Clear()
	}
	here := shown.at(moment, &t.Body)
	t.last, t.revised = frame{here, now, moment, true}, false
	t.countFrame(moment)

	return t.Body.confine(here.Pose(), t.offset.Apply(now, here.Pose())), moment
}

// pathAt returns the path to show. Steps are a guess, so they wait until the samples have run out.
func (t *Track) pathAt(moment time.Duration) *path {
	if t.stepping && !t.outran && moment > t.received.newest().Time {
		t.outran, t.revised = true, true
		// No step has been shown yet, so the samples that came meanwhile replace those of their time.
		t.simulated.beginWith(&t.received)
	}
	if t.simulated == nil || len(t.simulated.knots) == 0 || t.stepping && !t.outran {
		return &t.received
	}
	return t.simulated
}

// atRest reports whether the last frame showed the object asleep at the end of its
// path, as this one will. Most of a world is, so that is worth a short way.
func (t *Track) atRest(shown *path) bool {
	newest := shown.newest()
	return !t.revised && shown == &t.received && newest.Asleep && t.last.moment >= newest.Time && t.offset.turning.over(t.last.now)
}

// absorbRevision hides what new samples changed about the last frame.
func (t *Track) absorbRevision(shown *path) {
	if t.revised {
		t.correct(t.last.now, t.last.moment, t.last.point, shown.at(t.last.moment, &t.Body))
	}
}

// absorbSeams hides the breaks in the path since the last frame.
func (t *Track) absorbSeams(shown *path, now, moment time.Duration) {
	for i := max(shown.after(t.last.moment), 1); i < len(shown.knots) && shown.knots[i].Time <= moment; i++ {
		if next := &shown.knots[i]; !shown.joined(i) {
			crossed := max(now-(moment-next.Time), t.last.now)
			var guess point
			shown.beyond(&guess, i-1, next.Time, &t.Body)
			t.correct(crossed, next.Time, guess, next.point())
		}
	}
}

func (t *Track) correct(now, moment time.Duration, before, after point) {
	if before.teleports != after.teleports {
		t.offset.Clear()
		return
	}
	to := after.drawn()
	from := t.received.allowForImpacts(moment, before.drawn(), to, &t.Body)
	// An object that is sent rarely has until its next sample to fade.
	t.offset.absorb(now, from, to, t.received.spacing())
	if t.playout != nil {
		t.playout.tally.countCorrection(before.Pos.Dist(after.Pos))
	}
}

func (t *Track) countFrame(moment time.Duration) {
	newest := t.received.newest()
	if t.playout == nil || t.borrowed != nil || moment >= newest.Time && newest.still() {
		return
	}
	t.playout.tally.countFrame(moment > newest.Time)
}

// delay returns how many seconds behind the track is shown, and how fast that
// changes.
func (t *Track) delay(now time.Duration) (seconds, rate float64) {
	seconds, rate = t.blend.at(now)
	if playout := cmp.Or(t.borrowed, t.playout); playout != nil {
		excess, excessRate := playout.excess.at(now)
		seconds, rate = seconds+playout.target.Seconds()+excess, rate+excessRate
	}
	return seconds, rate
}

func (t *Track) watched(now time.Duration) bool {
	return t.last.valid && now-t.last.now <= unwatched
}

// oldestNeeded returns the earliest moment that may yet be shown.
func (t *Track) oldestNeeded(now time.Duration) time.Duration {
	if t.watched(now) {
		return t.last.moment
	}
	delay, _ := t.delay(now)
	return now - duration(delay) - readSlack
}
