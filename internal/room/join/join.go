// Package join gets a peer into a room: it founds one, or fetches the world from
// those who are there. It also merges two rooms of one name, and keeps their clocks together.
package join

import (
	"cmp"
	"encoding/json"
	"hash/fnv"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/display"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/hosts"
	"github.com/baton/baton/internal/room/interest"
	"github.com/baton/baton/internal/room/lifecycle"
	"github.com/baton/baton/internal/room/loot"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/referee"
	"github.com/baton/baton/internal/room/replica"
	"github.com/baton/baton/internal/room/sim"
	"github.com/baton/baton/internal/room/spread"
	"github.com/baton/baton/internal/room/stream"
	"github.com/baton/baton/internal/room/values"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

const (
	// smallWorld is the most objects that are fetched from a single peer. A
	// larger world comes from all its owners at once, each within its own budget.
	smallWorld = 512
	// donorWait is how long a newcomer waits for links to those owners.
	donorWait = 500 * time.Millisecond
	// foundAfter is how long it waits among peers that have no world to give.
	foundAfter = 4 * time.Second
	// Records come in bursts, so a newcomer adds only so many objects in a frame.
	// It keeps up with more donors by adding more.
	leastPace, pacePerDonor, mostPace = 224, 64, 480
)

// Join is a session's way into its room.
type Join struct {
	clock     *clock.Clock
	world     *world.World
	roster    *presence.Roster
	values    *values.Store
	loot      *loot.Loot
	hosts     *hosts.Hosts
	owners    *ownership.Ownership
	interest  *interest.Interest
	display   *display.Display
	sim       *sim.Sim
	replicas  *replica.Replicas
	streams   *stream.Streams
	spread    *spread.Spread
	referee   *referee.Referee
	lifecycle *lifecycle.Lifecycle
	events    *event.Queue

	// What this peer would found a room with.
	rules     packet.Rules
	setting   packet.Setting
	bodies    []scene.Body
	initial   map[string]json.RawMessage
	savedFrom string

	links  presence.PerLink[greeting]
	clocks presence.PerPeer[peerClock]

	// This peer's clock has been ahead of most between these.
	aheadSince, lastAhead clock.Uptime

	enteredAt clock.Uptime
	groundBy  clock.Uptime // the end of the wait for a first static object
	hopeAt    clock.Uptime // when a peer with the world was last heard
	round     uint64
	fetching  bool
	donors    []*presence.Peer // who have not finished
	pace      int              // objects added in a frame
}

// greeting is what has passed between this peer and another.
type greeting struct {
	welcome  packet.Welcome // as told to it
	status   packet.Status
	asked    uint64 // the round in which it was asked for the world
	download download
}

// New returns the Join of a peer that is in no room yet.
func New(c *clock.Clock, w *world.World, roster *presence.Roster, v *values.Store, l *loot.Loot, h *hosts.Hosts, owners *ownership.Ownership, in *interest.Interest,
	d *display.Display, s *sim.Sim, replicas *replica.Replicas, streams *stream.Streams, out *spread.Spread, ref *referee.Referee,
	life *lifecycle.Lifecycle, events *event.Queue,
) *Join {
	return &Join{
		clock: c, world: w, roster: roster, values: v, loot: l, hosts: h, owners: owners, interest: in, display: d, sim: s,
		replicas: replicas, streams: streams, spread: out, referee: ref, lifecycle: life, events: events, pace: leastPace,
		links: presence.NewPerLink[greeting](roster), clocks: presence.NewPerPeer[peerClock](roster),
	}
}

// Prepare sets the rules and the scene, if any, that this peer brings.
func (j *Join) Prepare(rules packet.Rules, sc *scene.Scene) error {
	j.rules, j.setting.Gravity = rules, rules.Format.Gravity
	if sc != nil {
		file, err := sc.MarshalJSON()
		if err != nil {
			return err
		}
		j.initial, j.savedFrom = maps.Clone(sc.Values), sc.SavedFrom
		fingerprint := fnv.New64a()
		fingerprint.Write(file)
		j.bodies, j.setting.Scene, j.setting.NoSleep, j.setting.Substeps = sc.Named(), fingerprint.Sum64()|1, sc.NoSleep, sc.Substeps
		if i := slices.IndexFunc(j.bodies, func(body scene.Body) bool { return body.Static() }); i >= 0 {
			j.setting.FirstStatic = packet.Birth{}.ID(j.bodies[i].Name)
		}
		if j.world.Levels, err = world.LevelsOf(j.bodies); err != nil {
			return err
		}
	}
	if rules.Conduct.Any() {
		j.referee.KeepScene(j.setting, j.bodies)
	}
	return j.establish(rules, j.setting)
}

// establish sets the room's rules and setting.
func (j *Join) establish(rules packet.Rules, setting packet.Setting) error {
	if err := check.Rules(rules); err != nil {
		return err
	}
	if err := j.sim.Rebuild(rules.Format.TickRate, setting); err != nil {
		return err
	}
	newFormat := rules.Format != j.world.Rules.Format
	if !j.roster.Ready || j.world.Setting.Scene == 0 {
		j.groundBy = j.clock.In(sceneryWait)
	}
	j.world.Rules, j.world.Setting = rules, setting
	if newFormat {
		j.clock.SetTickRate(rules.Format.TickRate)
		j.display.Retime()
		j.replicas.Reformat()
		j.streams.Reformat()
	}
	return nil
}

// Step takes the next step towards being ready.
func (j *Join) Step() {
	j.lifecycle.TakeWaiting(j.pace)
	var able []*presence.Peer
	for _, p := range j.roster.Members() {
		if j.roster.InRoom(p) && p.Welcome.Room == j.roster.Room && j.clock.Wall().Sub(p.Link.LastHeard()) < hosts.SeatTimeout {
			able, j.hopeAt = append(able, p), j.clock.Now()
		}
	}
	// A donor that has fallen silent, or whose link was reset, will not finish.
	if slices.ContainsFunc(j.donors, func(p *presence.Peer) bool { return !slices.Contains(able, p) || j.links.Of(p).asked != j.round }) {
		j.fetching, j.donors = false, nil
	}
	nobodyHere := len(j.roster.Members()) == 0 && j.roster.Room == 0
	switch {
	case j.fetching && len(j.donors) == 0:
		if !j.lifecycle.Waiting() {
			j.becomeReady()
		}
	case len(able) > 0 && !j.fetching:
		j.fetch(able)
	case len(able) == 0 && (nobodyHere || j.clock.Since(j.hopeAt) > j.foundingDelay()):
		j.found()
	}
}

// foundingDelay lets one of several waiting newcomers go first.
func (j *Join) foundingDelay() time.Duration {
	if slices.ContainsFunc(j.roster.Members(), func(p *presence.Peer) bool { return p.ID < j.roster.Self }) {
		return 2 * foundAfter
	}
	return foundAfter
}

func (j *Join) found() {
	j.clearWorld()
	j.roster.Room = uint32(j.roster.Self) | 1
	j.clock.SetRoom(j.clock.Now(), 0)
	if j.world.Rules != j.rules || j.world.Setting != j.setting {
		_ = j.establish(j.rules, j.setting) // Prepare did this once already
	}
	j.clock.SetTick(0)
	j.roster.RelinkAll()
	j.lifecycle.LoadScene(j.bodies)
	_ = j.values.Load(j.initial) // they have been validated
	j.becomeReady()
}

func (j *Join) clearWorld() {
	j.lifecycle.Clear()
	j.values.Clear()
	j.fetching, j.donors = false, nil
}

func (j *Join) fetch(able []*presence.Peer) {
	sponsor := able[0]
	if sponsor.Welcome.Objects <= smallWorld {
		able = able[:1]
	} else if len(able) < sponsor.Status.Members && j.clock.Since(j.enteredAt) < donorWait {
		return
	}
	j.round, j.fetching, j.donors = j.round+1, true, able
	j.pace = min(leastPace+pacePerDonor*(len(able)-1), mostPace)
	rest := packet.Fetch{Round: j.round, Others: true, Near: j.interest.Focus(), Levels: slices.Sorted(maps.Keys(j.world.Levels))}
	for _, p := range able {
		j.links.Of(p).asked = j.round
		if p != sponsor {
			p.Tell(packet.Fetch{Round: j.round, Owners: []authority.PeerID{p.ID}, Near: j.interest.Focus()})
			rest.Owners = append(rest.Owners, p.ID)
		}
	}
	sponsor.Tell(rest)
}

// AnswerFetch sends a peer the share of the world that it asks for.
func (j *Join) AnswerFetch(p *presence.Peer, fetch packet.Fetch) {
	if !j.roster.Ready || j.hosts.AwaitingScenery() && p.Status.Ready {
		return
	}
	allowed := j.referee.ChargeSurvey(p)
	if allowed && fetch.Others {
		j.values.SendAll(p)
		j.loot.SendJuries(p)
	}
	if allowed {
		j.spread.AnswerFetch(p, fetch)
	}
}

// TakeFetched notes that a donor has sent its share.
func (j *Join) TakeFetched(p *presence.Peer, round uint64) {
	j.hosts.AwaitScenery(0)
	if round == j.round {
		j.donors = slices.DeleteFunc(j.donors, func(donor *presence.Peer) bool { return donor == p })
	}
}

func (j *Join) becomeReady() {
	j.clock.SetTick(j.clock.DueTick())
	var problem error
	switch rooms := j.world.Setting.Scene; {
	case j.setting.Scene == 0, j.setting.Scene == rooms:
	case j.savedFrom == world.RoomLabel(j.roster.Room, j.world.Setting): // the room has gone on from there
	case rooms == 0:
		problem = cmp.Or(j.establish(j.world.Rules, j.setting), j.values.Load(j.initial))
		j.lifecycle.LoadScene(j.bodies)
	default:
		problem = check.ErrOtherScene
	}
	j.bodies, j.initial, j.hopeAt, j.round = nil, nil, 0, 0
	j.roster.BecomeReady()
	j.hosts.Arrive()
	j.events.Open()
	if problem != nil {
		j.events.Add(event.Event{Kind: event.Problem, Err: problem})
	}
}

// Greet tells a peer what has changed about this one and its room, and starts to
// stream to it once both are ready there.
func (j *Join) Greet(p *presence.Peer, status packet.Status) {
	told := j.links.Of(p)
	welcome := packet.Welcome{Room: j.roster.Room, Rules: j.world.Rules, Setting: j.world.Setting}
	if j.roster.Ready && p.Linked && welcome != told.welcome {
		told.welcome, welcome.Objects = welcome, j.world.Len()
		p.Tell(welcome)
	}
	if status != told.status {
		told.status = status
		p.Tell(status)
	}
	j.interest.Tell(p)
	if !p.Streaming && j.roster.Ready && p.Greeted && j.roster.InRoom(p) {
		j.streams.Start(p)
		j.spread.Start(p)
		if p.Linked && !p.Newcomer && j.clock.Room()-p.Status.ReadyAt < loot.Patience {
			j.loot.SendJuries(p) // it may have come from a younger room
		}
	}
	// A peer that is still joining gets the whole budget for records.
	share := 1.0
	if p.Streaming {
		share = 0.5
	}
	p.Link.SetBulkShare(share)
}
