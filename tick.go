package baton

import (
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/room/packet"
)

// simulator runs the engine. Its lists keep the work of a tick in proportion to
// what moves, however much is asleep.
type simulator struct {
	engine   backend
	changed  []*Object // owned, and changed since they were published
	followed []*Object // other peers', to be placed before the next step
	own      []*Object // owned, and awake or with a player's hand on them
	handled  []*Object // held or kept here, as of the last round of tending
	guides   []*guide
	contacts [][2]*Object

	placing []*Object
	ids     []BodyID
	pairs   [][2]BodyID
}

func (sim *simulator) markChanged(o *Object) {
	if !o.changed {
		o.changed, sim.changed = true, append(sim.changed, o)
	}
}

func (sim *simulator) markFollowed(o *Object) {
	if !o.followed {
		o.followed, sim.followed = true, append(sim.followed, o)
	}
}

func (s *Session) timeOf(tick uint64) time.Duration {
	rate := uint64(s.TickRate())
	// Rounded up, so that tickAt is its inverse.
	return time.Duration(tick/rate)*time.Second + time.Duration((tick%rate*uint64(time.Second)+rate-1)/rate)
}

func (s *Session) tickAt(t time.Duration) uint64 {
	rate := time.Duration(s.TickRate())
	return uint64(max(t/time.Second*rate+t%time.Second*rate/time.Second, 0))
}

// establish sets the room's rules and setting, and moves the objects to an
// engine that suits them.
func (s *Session) establish(rules packet.Rules, setting packet.Setting) error {
	if err := checkRules(rules); err != nil {
		return err
	}
	engine := s.simulator.engine
	if s.config.Engine == nil {
		var err error
		if engine, err = newBuiltin(rules.Format.TickRate, setting, s.config.Smoothing); err != nil {
			return err
		}
	} else if engine == nil {
		engine = &foreign{engine: s.config.Engine}
	}
	newFormat, newEngine := rules.Format != s.rules.Format, engine != s.simulator.engine
	s.rules, s.setting, s.simulator.engine = rules, setting, engine
	s.hosting.election.Quota = rules.Quota
	if newFormat {
		s.tick = s.tickAt(s.frame)
		s.screen.setTick(s.timeOf(1))
	}
	for o := range s.world.all {
		if newEngine && engine.add(o) == nil && !o.static {
			engine.place(o)
		}
		if newFormat {
			state, _ := o.quantised()
			o.heard, o.parting, o.published = packet.Stamped{State: state, Tick: s.tick}, packet.Stamped{}, state
		}
	}
	return nil
}

// runTicks catches up with the room clock, and reports whether any tick ran.
func (s *Session) runTicks() bool {
	due := s.tickAt(s.frame)
	if !s.ready {
		s.tick = due
		return false
	}
	s.stopGuided()
	if s.frame-s.Time() > maxBacklog {
		s.tick = due - 1
	}
	first, last := s.tick, min(due, s.tick+max(s.tickAt(maxCatchUp), 1))
	for s.tick < last && !s.closed {
		start := s.config.Stopwatch()
		s.step()
		s.hosting.meter.add(s.config.Stopwatch().Sub(start))
		if s.config.OnTick != nil {
			s.config.OnTick()
		}
	}
	if s.tick == first {
		return false
	}
	s.publish()
	return true
}

func (s *Session) step() {
	sim := &s.simulator
	s.placeFollowed()
	sim.engine.step(s.timeOf(1))
	s.tick++
	s.shownAt = max(s.shownAt, s.Time())

	s.readMoved()
	s.readContacts()
	for _, o := range sim.followed {
		s.advanceRemote(o)
	}
	s.noteJostling()
	s.spreadTouch(keepState)
	for _, pair := range sim.contacts {
		s.noteBump(pair[0], pair[1])
		s.noteBump(pair[1], pair[0])
		s.noteRide(pair[0], pair[1])
		s.noteRide(pair[1], pair[0])
	}
	s.advanceRides()
	s.audit()
}

// placeFollowed puts other peers' objects where they are predicted to be.
func (s *Session) placeFollowed() {
	sim := &s.simulator
	sim.placing = sim.placing[:0]
	sim.followed = slices.DeleteFunc(sim.followed, func(o *Object) bool {
		if !o.gone && !o.mine && s.reviseRemote(o) {
			sim.placing = append(sim.placing, o)
		}
		o.followed = !o.gone && !o.mine && (!o.logic.Asleep || o.bumpedAt != 0)
		return !o.followed
	})
	sim.engine.follow(sim.placing, sim.own)
}

// readMoved reads back this peer's objects, and notes those of others that the
// engine has disturbed.
func (s *Session) readMoved() {
	sim := &s.simulator
	sim.ids, sim.own = sim.engine.appendMoved(sim.ids[:0]), append(sim.own[:0], sim.handled...)
	for _, id := range sim.ids {
		o := s.world.at(id)
		if o == nil || o.followed && !o.mine {
			continue
		}
		state := sim.engine.state(o)
		switch {
		case state.Asleep && state == o.logic:
		case o.mine:
			before := o.logic.Pos
			o.logic, sim.own = state, append(sim.own, o)
			s.govern(o, before)
			s.moved(o)
		default:
			sim.markFollowed(o)
		}
	}
}

func (s *Session) readContacts() {
	sim := &s.simulator
	sim.pairs, sim.contacts = sim.engine.appendContacts(sim.pairs[:0]), sim.contacts[:0]
	for _, pair := range sim.pairs {
		if a, b := s.world.at(pair[0]), s.world.at(pair[1]); a != nil && b != nil && !a.static && !b.static {
			sim.contacts = append(sim.contacts, [2]*Object{a, b})
		}
	}
}

// moved follows up a change to the logic state of an owned object.
func (s *Session) moved(o *Object) {
	if o.moving() {
		o.movedAt = s.uptime
	}
	s.simulator.markChanged(o)
	s.show(o)
}

// overwrite sets the motion of an owned object, and wakes it.
func (s *Session) overwrite(o *Object, motion Motion) {
	o.logic, o.movedAt = BodyState{Motion: motion}, s.uptime
	s.simulator.engine.place(o)
	s.moved(o)
}

func (s *Session) steer(o *Object, controls Controls) {
	if controls == o.controls {
		return
	}
	o.controls = controls
	s.simulator.engine.drive(o)
	if o.mine {
		s.simulator.markChanged(o)
	}
}

// publish offers every link the states that have changed on the wire.
func (s *Session) publish() {
	sim := &s.simulator
	for _, o := range sim.changed {
		if o.changed = false; !o.mine {
			continue
		}
		state, clamped := o.quantised()
		if clamped != 0 && !o.clamped {
			err := fmt.Errorf("the %v of %q is %w for snapshots: raise Config.Precision", clamped, o.Name(), ErrRange)
			s.emit(Event{Kind: Problem, Object: o.Name(), Err: err})
		}
		if o.clamped = clamped != 0; state == o.published {
			continue
		}
		o.published = state
		o.version++
		for _, p := range s.roster.members {
			if p.streaming {
				p.offer(o)
			}
		}
	}
	clear(sim.changed)
	sim.changed = sim.changed[:0]
}
