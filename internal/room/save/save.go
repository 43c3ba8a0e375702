// Package save gathers the room from its owners, as a scene.
package save

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/replica"
	"github.com/baton/baton/internal/room/values"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

const (
	// patience is how long a save waits with no answer at all. A crashed owner's
	// objects have another by then.
	patience = 5 * time.Second
	// atOnce is how many objects an owner is asked for before it has answered.
	atOnce = 256
	// maxBacklog is the unacked bulk bytes above which a peer gets no answer.
	maxBacklog = 4 << 20
	// maxWaiting is the most calls of Start that can be waiting.
	maxWaiting = 64
)

// Saver asks for states and answers for them.
type Saver struct {
	clock    *clock.Clock
	world    *world.World
	roster   *presence.Roster
	values   *values.Store
	replicas *replica.Replicas
	events   *event.Queue
	// Complete adds to a scene what other parts know. Its bodies have their objects' names.
	Complete func(*scene.Scene)

	links presence.PerLink[question]
	// Of the calls that wait, the first few are served by this round. Later ones
	// get the next, so that no save is older than its call.
	waiting, served int
	round           uint64
	missing         []*world.Object
	states          map[authority.ObjectID]*packet.Stamped // nil where the owner had none
	answeredAt      clock.Uptime
}

// question is what an owner has yet to answer.
type question packet.Gather

// New returns an idle Saver.
func New(c *clock.Clock, w *world.World, roster *presence.Roster, v *values.Store, replicas *replica.Replicas, events *event.Queue) *Saver {
	return &Saver{
		clock: c, world: w, roster: roster, values: v, replicas: replicas, events: events,
		Complete: func(*scene.Scene) {}, links: presence.NewPerLink[question](roster),
	}
}

// Start asks for one Saved event.
func (s *Saver) Start() error {
	if s.waiting >= maxWaiting {
		return fmt.Errorf("%w: %d saves are under way", check.ErrBusy, maxWaiting)
	}
	s.waiting++
	return nil
}

// Step asks the owners that are not busy answering, and ends a round that is complete.
func (s *Saver) Step() {
	if s.waiting == 0 {
		return
	}
	if s.served == 0 {
		s.served, s.round, s.answeredAt = s.waiting, s.round+1, s.clock.Now()
		s.missing, s.states = slices.Collect(s.world.All), map[authority.ObjectID]*packet.Stamped{}
	}
	s.missing = slices.DeleteFunc(s.missing, func(o *world.Object) bool {
		_, answered := s.states[o.ID]
		return answered || o.Gone || o.Static || o.Mine || o.Body.Transient
	})
	if len(s.missing) == 0 || s.clock.Since(s.answeredAt) > patience || s.roster.Leaving {
		s.finish()
		return
	}
	var asked []*presence.Peer
	for _, o := range s.missing {
		p := s.roster.Reachable(o.Claim.Owner)
		if p == nil || p.Congested() {
			continue
		}
		q := s.links.Of(p)
		if q.Round != s.round {
			*q, asked = question{Round: s.round}, append(asked, p)
		}
		if len(q.Objects) < atOnce && slices.Contains(asked, p) {
			q.Objects = append(q.Objects, o.ID)
		}
	}
	for _, p := range asked {
		p.Tell(packet.Gather(*s.links.Of(p)))
	}
}

// Answer sends a peer the states that it asks for. Those of objects that were
// handed over a moment ago are as fresh here as anywhere.
func (s *Saver) Answer(p *presence.Peer, gather packet.Gather) {
	answer := packet.Gathered{Gather: packet.Gather{Round: gather.Round}}
	for _, id := range gather.Objects {
		if o := s.world.ByID(id); o != nil && !o.Static {
			answer.Objects, answer.States = append(answer.Objects, id), append(answer.States, s.replicas.Latest(o))
		}
	}
	if p.Link.Backlog(link.Bulk) < maxBacklog {
		p.Queue(link.Bulk, packet.Encode(answer))
	}
}

// TakeAnswer keeps the states that a peer was asked for.
func (s *Saver) TakeAnswer(p *presence.Peer, answer packet.Gathered) {
	q := s.links.Of(p)
	if s.served == 0 || answer.Round != s.round || q.Round != s.round {
		return
	}
	for _, id := range q.Objects {
		s.states[id] = nil
		if i := slices.Index(answer.Objects, id); i >= 0 {
			s.states[id] = &answer.States[i]
		}
	}
	*q, s.answeredAt = question{}, s.clock.Now()
}

func (s *Saver) finish() {
	var err error
	if len(s.missing) > 0 {
		silent := map[string]bool{}
		for _, o := range s.missing {
			silent[s.roster.NameOf(o.Claim.Owner)] = true
		}
		err = fmt.Errorf("%w: %d objects are saved as last seen, since their owners did not answer (%s)",
			check.ErrTimeout, len(s.missing), strings.Join(slices.Sorted(maps.Keys(silent)), ", "))
	}
	for range s.served {
		s.events.Add(event.Event{Kind: event.Saved, Scene: s.scene(), Err: err})
	}
	s.waiting, s.served, s.missing, s.states = s.waiting-s.served, 0, nil, nil
}

// scene leaves out transient objects, which would have left with their owners.
func (s *Saver) scene() *scene.Scene {
	setting := s.world.Setting
	saved := &scene.Scene{
		Gravity: &setting.Gravity, NoSleep: setting.NoSleep, Substeps: setting.Substeps,
		Values: s.values.Values(""), SavedFrom: world.RoomLabel(s.roster.Room, setting),
	}
	lost := func(joint scene.Joint) bool {
		to := s.world.ByName(joint.To)
		return to == nil || to.Body.Transient
	}
	for o := range s.world.All {
		if !o.Body.Transient {
			body := s.bodyOf(o)
			body.Joints = slices.DeleteFunc(slices.Clone(body.Joints), lost)
			saved.Bodies = append(saved.Bodies, body)
		}
	}
	s.Complete(saved)
	return saved
}

// bodyOf returns an object's body, starting from its latest state.
func (s *Saver) bodyOf(o *world.Object) scene.Body {
	body := o.PresentBody()
	if o.Static {
		return body
	}
	state, guided := o.State, o.Guided
	body.State, body.Data = o.Word, o.Data
	if !o.Mine {
		latest := s.replicas.Latest(o)
		if told := s.states[o.ID]; told != nil && told.Tick >= latest.Tick {
			latest = *told
			latest.Tag = o.Tag // it does not travel
		}
		if motion := s.world.Restore(&latest.State); latest.Tag != 0 && check.Motion(motion) == nil {
			state, guided = world.State{Motion: motion, Asleep: !latest.Awake}, world.GuidedIn(&latest.State)
			body.State, body.Data = latest.Word, latest.Data
		}
	}
	if state.Asleep || guided {
		state.Vel, state.Spin = geom.Vec3{}, geom.Vec3{}
	}
	body.Pos, body.Rot, body.Vel, body.Spin = state.Pos, state.Rot, state.Vel, state.Spin
	body.Asleep = state.Asleep && !body.NoSleep && !body.Kinematic && !s.world.Setting.NoSleep
	return body
}
