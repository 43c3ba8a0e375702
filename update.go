package baton

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

// tendEvery is the time between rounds of housekeeping.
const tendEvery = 100 * time.Millisecond

// Update reads the network, runs the ticks that are due and sends what has
// changed. Call it once a frame, with the present time. It returns what has
// happened since the last call, in a slice that is valid until the next.
func (s *Session) Update(now time.Time) []Event {
	if s.roster.Closed {
		return nil
	}
	gap := s.clock.Advance(now)
	s.hosts.NoteFrame(gap)
	s.roster.NoteGap(gap)
	s.sim.BeginFrame()

	s.receive()
	s.backbone.Watch(s.hosts.Status())
	s.roster.Watch()
	s.loot.Step()
	s.calls.Step()
	if !s.roster.Ready && s.err == nil && !s.backbone.Attaching() {
		s.join.Step()
		if s.roster.Ready {
			s.attachments.LoadScene()
		}
	}
	for _, change := range s.values.Changes() {
		s.attachments.Take(change)
		s.joints.Take(change)
	}
	s.attachments.Resolve()
	ticked := s.runTicks()
	s.tend()
	s.saver.Step()
	s.clock.EndFrame()
	s.sender.Frame(ticked)
	return s.collectEvents()
}

// runTicks catches up with the room clock, and reports whether any tick ran.
func (s *Session) runTicks() bool {
	c := s.clock
	if !s.roster.Ready || s.join.LacksGround() {
		c.SetTick(c.DueTick())
		return false
	}
	s.sim.StopUnmoved()
	tickTime, _ := s.hosts.Load()
	last := c.PlanTicks(tickTime)
	first := c.Tick()
	for c.Tick() < last && !s.roster.Closed {
		start := s.config.Stopwatch()
		s.tick()
		s.hosts.NoteTick(s.config.Stopwatch().Sub(start))
		if s.config.OnTick != nil {
			s.config.OnTick()
		}
	}
	if c.Tick() == first {
		return false
	}
	s.streams.Publish()
	return true
}

// tick steps the engine once, and passes ownership along its contacts.
func (s *Session) tick() {
	s.index.Watch(s.replicas.Followed())
	s.replicas.Place()
	disturbed := s.sim.Step(s.owners.Handled())
	s.replicas.Advance(disturbed)
	s.attachments.Advance()
	s.joints.NoteBreaks()
	s.referee.NoteJostling()
	s.owners.SpreadTouch(s.sim.Contacts())
	s.sim.NoteEncounters()
	s.replicas.Meet(s.sim.Contacts())
	s.display.AdvanceRides(s.sim.Contacts())
	s.referee.Audit()
	s.index.Watch(s.sim.Active(), s.attachments.Carried())
	s.index.Record(s.owners.Handled())
}

// apply carries a change of claim through the parts above ownership.
func (s *Session) apply(c ownership.Change) {
	o := c.Object
	recordDue := s.replicas.Hand(c)
	if to := s.roster.Member(c.New.Owner); recordDue && to != nil {
		s.spread.SendRecord(to, o)
	}
	s.referee.NoteChange(c)
	if c.NewOwner() && o.Mine {
		s.sim.TakeOver(o)
		s.streams.Republish(o)
	}
	if c.NewOwner() || !o.Held() {
		s.sim.Steer(o, world.Controls{})
	}
	if o.Mine {
		s.sim.MarkChanged(o)
	}
	if c.Withdrawn {
		s.replicas.Revert(o)
	}
	if state, ok := s.streams.TakeEarly(o); ok {
		s.referee.TakeState(o, state)
	}
	if c.Proposed {
		s.spread.AnnounceClaim(c)
	}
}

// tend does the room's housekeeping, if a round is due.
func (s *Session) tend() {
	if !s.roster.Ready || s.roster.Closed {
		return
	}
	elapsed, changed := s.clock.Since(s.tendedAt), s.roster.TakeChanged()
	// While somebody is silent, their deadline must not wait for a round.
	due := elapsed >= tendEvery || s.roster.Probing() && elapsed >= tendEvery/4
	if !due && !changed && !s.tendSoon && !s.referee.Urgent() {
		return
	}
	s.tendSoon, s.tendedAt = false, s.clock.Now()

	newHeir := s.hosts.Elect(elapsed)
	if newHeir {
		s.streams.OfferAll(s.roster.Member(s.hosts.Heir()))
	}
	for _, name := range s.referee.Tend() {
		s.cutOff(name)
	}
	s.replicas.AskFormerOwners()
	for abandoned := range s.owners.Tend(s.spread.ClaimBacklog) {
		s.referee.NoteAbandoned(abandoned)
		s.lifecycle.Drop(abandoned)
	}
	s.owners.PressRequests()
	s.interest.Update()
	s.join.CatchUp()
	s.streams.ExpireEarly()
	s.spread.WatchDigests()
	s.values.Tend()
}

// cutOff ends the part of a peer that the hosts have voted out.
func (s *Session) cutOff(name string) {
	members := s.roster.Members()
	if name == s.Name() {
		s.err = ErrRemoved
		s.Leave()
	} else if i := slices.IndexFunc(members, func(p *presence.Peer) bool { return p.Name == name }); i >= 0 {
		s.drain(members[i])
		s.roster.DismissForGood(members[i])
	}
}
