package join

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/hosts"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

// Two rooms can come to share one name, as when a newcomer reaches a restarted
// signal server before the running room does. The younger then joins the elder.

const (
	// clearlyOlder is the lead in age that decides between two rooms. Short of
	// it, the lower number wins.
	clearlyOlder = time.Second
	// sceneryWait is the longest that a peer that has changed rooms waits for the static objects.
	sceneryWait = 20 * time.Second
	// For only sceneryFirst of that does it ask for nothing else, since all who had them may be gone.
	sceneryFirst = 2500 * time.Millisecond
	// newcomerFor is how long a peer may still correct the rules that it was given.
	newcomerFor = 10 * time.Second
)

// TakeWelcome takes a peer's description of its room.
func (j *Join) TakeWelcome(p *presence.Peer, welcome packet.Welcome) {
	p.Welcome = welcome
	if welcome.Room != j.roster.Room {
		return
	}
	j.correctRules(welcome)
	// The first scene brought to a room without one counts. Of two, the lower, unless
	// the room has rules: told to one owner alone, a second would make it seem to fly.
	switch theirs, mine := welcome.Setting.Scene, j.world.Setting.Scene; {
	case theirs == 0:
		return
	case mine == 0:
		j.referee.ExpectScene()
	case theirs >= mine || j.world.Rules.Conduct.Any():
		return
	}
	if err := j.establish(j.world.Rules, j.referee.TrueSetting(welcome.Setting)); err != nil {
		j.refuse(p, err)
	}
}

// correctRules replaces the rules that a newcomer was given, if more peers give
// others. Its own, if it has any, count as one peer's.
func (j *Join) correctRules(welcome packet.Welcome) {
	rules, ready, hasOwn := j.world.Rules, j.roster.Ready, j.rules.Conduct.Any()
	settled := ready && (j.roster.ReadyAt == 0 || j.clock.Room()-j.roster.ReadyAt > newcomerFor)
	if welcome.Rules == rules || settled || hasOwn && rules == j.rules {
		return
	}
	backers := func(rules packet.Rules) (n int) {
		if hasOwn && j.rules.Conduct == rules.Conduct {
			n++
		}
		for _, p := range j.roster.Members() {
			if p.Welcome.Room == j.roster.Room && p.Welcome.Rules == rules {
				n++
			}
		}
		return n
	}
	if backers(welcome.Rules) <= max(backers(rules), 1) {
		return
	}
	if mine := j.world.Setting; mine.Scene != 0 && mine.Scene != welcome.Setting.Scene {
		welcome.Setting = mine // its bodies are still those of the other scene
	}
	if err := j.establish(welcome.Rules, j.referee.TrueSetting(welcome.Setting)); err != nil {
		return
	}
	for _, p := range j.roster.Members() {
		p.Broken = true // its snapshots were in the wrong format
	}
}

// NoteMismatch refuses a peer if a link's error says that it is of another version.
// It returns the reason if that leaves a newcomer nobody to join.
func (j *Join) NoteMismatch(p *presence.Peer, err error) error {
	if _, mismatch := errors.AsType[*link.MismatchError](err); !mismatch || p.Refused {
		return nil
	}
	p.Refused, err = true, fmt.Errorf("cannot play with %s: %w", p.Name, err)
	j.events.Add(event.Event{Kind: event.Problem, Peer: p.Name, Err: err})
	if j.roster.Ready || slices.ContainsFunc(j.roster.Members(), func(p *presence.Peer) bool { return !p.Refused }) {
		return nil
	}
	return err
}

func (j *Join) refuse(p *presence.Peer, err error) {
	if !p.Refused {
		p.Refused = true
		j.events.Add(event.Event{Kind: event.Problem, Peer: p.Name, Err: fmt.Errorf("cannot play by %s's rules: %w", p.Name, err)})
	}
}

// MeetOtherRoom decides whether to move to the room of a packet's sender. Only the
// lower-numbered room judges their ages, so the two cannot both move or both stay.
func (j *Join) MeetOtherRoom(p *presence.Peer, in *packet.Packet, datagram link.Packet) {
	if in.Room == 0 || in.Room != p.Welcome.Room || p.Refused {
		return
	}
	theirClock, arrived := in.Clock+datagram.RTT/2, j.clock.UptimeAt(datagram.Arrived)
	var move bool
	switch {
	case !j.roster.Ready:
		// It has no room yet, or the one that it was joining has fallen silent.
		move = j.roster.Room == 0 || j.clock.Since(j.hopeAt) > hosts.SeatTimeout
	case j.roster.Room < in.Room:
		move = theirClock-j.clock.RoomAt(arrived) > clearlyOlder
		p.Younger = !move
	default:
		move = in.Flags&packet.Unfinished == packet.Elder
	}
	if !move {
		return
	}
	if err := j.enterRoom(p.Welcome, theirClock, arrived); err != nil {
		j.refuse(p, err)
	}
}

func (j *Join) enterRoom(welcome packet.Welcome, roomTime time.Duration, arrived clock.Uptime) error {
	ready, moving, conduct := j.roster.Ready, j.roster.Room != 0, j.world.Rules.Conduct
	if ready && conduct.Any() && welcome.Rules.Conduct != conduct {
		return errors.New("its room has other rules against cheats")
	}
	source := j.savedFrom == world.RoomLabel(welcome.Room, welcome.Setting)
	if ready && welcome.Setting.Scene == 0 {
		welcome.Setting = j.world.Setting
	}
	otherScene := welcome.Setting.Scene != j.world.Setting.Scene
	displaced := ready && otherScene && !source && j.setting.Scene != 0 && j.setting.Scene == j.world.Setting.Scene
	if err := j.establish(welcome.Rules, j.referee.TrueSetting(welcome.Setting)); err != nil {
		return err
	}
	if otherScene || source {
		j.values.Unload()
	}
	if displaced {
		j.events.Add(event.Event{Kind: event.Problem, Err: check.ErrOtherScene})
	}
	j.roster.Room = welcome.Room
	if !ready || roomTime > j.clock.Room() {
		j.clock.SetRoom(arrived, roomTime)
	}
	j.enteredAt = j.clock.Now()
	if ready {
		j.roster.ForgetLiveness()
		j.owners.CedeScene()
		j.hosts.AwaitScenery(sceneryWait)
	} else {
		j.clearWorld()
		j.hopeAt = j.clock.Now()
	}
	if moving {
		j.roster.RelinkAll()
	}
	return nil
}

// CatchUp asks for the objects that this peer lacks. In a new room, the static ones
// come first, or what stands on them would fall.
func (j *Join) CatchUp() {
	awaiting := j.hosts.AwaitingScenery()
	if !awaiting || j.clock.Since(j.enteredAt) > sceneryFirst {
		j.lifecycle.AskForMissing()
	}
	if awaiting && j.clock.Since(j.hopeAt) >= time.Second {
		j.fetchScenery()
	}
}

// LacksGround reports whether this peer has yet to get any of the scene's static
// objects. It may have been given others, and a tick would only let those fall.
func (j *Join) LacksGround() bool {
	return j.clock.Before(j.groundBy) && j.world.CountOwnedBy(j.roster.Self) > 0 && j.world.LacksScenery()
}

// fetchScenery asks the next peer for the static objects.
func (j *Join) fetchScenery() {
	j.round++
	members := j.roster.Members()
	for i := range members {
		if p := members[(i+int(j.round))%len(members)]; j.roster.Playing(p) && !p.Congested() {
			j.hopeAt = j.clock.Now()
			p.Tell(packet.Fetch{Round: j.round, Owners: []authority.PeerID{0}})
			return
		}
	}
}
