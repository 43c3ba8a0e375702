package baton

import (
	"fmt"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/packet"
)

// Two rooms can come to share one name, as when a newcomer reaches a restarted
// signal server before the running room does. The younger then joins the elder.

const (
	// clearlyOlder is the lead in age that decides between two rooms. Short of
	// it, the lower number wins.
	clearlyOlder = time.Second
	// clockLead is how far ahead any peer's clock must be to be followed.
	clockLead = 300 * time.Millisecond
)

func (s *Session) welcome() packet.Welcome {
	return packet.Welcome{Room: s.room, Rules: s.rules, Setting: s.setting}
}

func (s *Session) takeWelcome(p *peer, welcome packet.Welcome) {
	p.welcome = welcome
	s.checkWelcome(p)
	// The first scene brought to a room without one counts. Of two, the lower.
	theirs, mine := welcome.Setting.Scene, s.setting.Scene
	if welcome.Room == s.room && theirs != 0 && (mine == 0 || theirs < mine) && s.admitScene() {
		s.report(p, s.establish(s.rules, s.trueSetting(welcome.Setting)))
	}
}

func (s *Session) report(p *peer, err error) {
	if err != nil && !p.refused {
		p.refused = true
		s.emit(Event{Kind: Problem, Peer: p.Name, Err: fmt.Errorf("cannot play by %s's rules: %w", p.Name, err)})
	}
}

// meetOtherRoom decides whether to move to the room of a packet's sender. Only
// the lower-numbered room judges their ages, so the two cannot both move or both stay.
func (s *Session) meetOtherRoom(p *peer, in *packet.Packet, datagram link.Packet, arrived time.Duration) {
	if in.Room == 0 || in.Room != p.welcome.Room || p.refused {
		return
	}
	theirClock := in.Clock + datagram.RTT/2
	move := s.room == 0
	if s.ready && s.room < in.Room {
		move = theirClock-s.Clock(datagram.Arrived) > clearlyOlder
		p.elder = !move
	} else if s.ready {
		move = in.Flags&packet.Elder != 0
	} else if s.uptime-s.joining.hopeAt > seatTimeout {
		move = true // the room that it was joining has fallen silent
	}
	if move {
		s.enterRoom(p, theirClock, arrived)
	}
}

func (s *Session) enterRoom(p *peer, clock, arrived time.Duration) {
	welcome, moving := p.welcome, s.room != 0
	if s.ready && welcome.Setting.Scene == 0 {
		welcome.Setting = s.setting
	}
	if err := s.mayPlayBy(welcome.Rules); err != nil {
		s.report(p, err)
		return
	}
	if err := s.establish(welcome.Rules, s.trueSetting(welcome.Setting)); err != nil {
		s.report(p, err)
		return
	}
	s.room = welcome.Room
	if !s.ready || clock > s.frame {
		s.clock.Set(arrived, clock)
		s.readClock()
	}
	if s.ready {
		s.readyAt, s.standing = s.frame, standing{trustedAt: s.uptime}
		s.cedeScene()
		s.joining.sceneryBy = s.uptime + earlyLife
	} else {
		s.clearWorld()
		s.joining.enteredAt, s.joining.hopeAt = s.uptime, s.uptime
	}
	if moving {
		for _, member := range s.roster.members {
			s.relink(member)
		}
	}
}

// lacksScenery reports whether this peer has moved to a room whose static objects
// it may not have yet. Whatever it adopted could fall through the floor.
func (s *Session) lacksScenery() bool { return s.uptime < s.joining.sceneryBy }

// fetchScenery asks one peer after another for the static objects.
func (s *Session) fetchScenery() {
	j := &s.joining
	if !s.lacksScenery() || s.uptime-j.hopeAt < time.Second {
		return
	}
	j.round++
	for i := range s.roster.members {
		if p := s.roster.members[(i+int(j.round))%len(s.roster.members)]; s.inRoom(p) && s.hears(p) && !p.congested() {
			j.hopeAt = s.uptime
			p.tell(packet.Fetch{Round: j.round, Owners: []authority.PeerID{0}})
			return
		}
	}
}

// cedeScene replaces the claims on a scene's objects by the weakest there are,
// so that the elder room's copy of each wins, where it has one.
func (s *Session) cedeScene() {
	for o := range s.world.all {
		if !o.static && packet.FromScene(o.id) {
			s.register.Delete(o.id)
			s.register.Merge(o.id, authority.Claim{Rank: authority.Hosted, Owner: s.self})
			s.yieldTo(o)
		}
	}
}

// syncClock follows the longest-standing peer that is heard. It also follows any
// peer that is far ahead, which means that this machine's clock stood still.
func (s *Session) syncClock(p *peer, stamp time.Duration, datagram link.Packet, arrived time.Duration) {
	lead := stamp - s.Clock(datagram.Arrived)
	if !s.believesClock(p, lead) || lead <= clockLead && (p != s.standing.timekeeper || !datagram.HasRTT) {
		return
	}
	stepped := s.clock.Observe(arrived, stamp, datagram.RTT)
	s.readClock()
	if stepped > looseTimeout {
		s.wake()
	}
}

// timekeeper returns the peer whose clock to follow, or nil if it is this one's.
func (s *Session) timekeeper() *peer {
	var keeper *peer
	since, id := s.readyAt, s.self
	if !s.ready {
		since = packet.MaxClock
	}
	for _, p := range s.roster.members {
		if at := p.status.ReadyAt; s.inRoom(p) && s.hears(p) && (at < since || at == since && p.id < id) {
			keeper, since, id = p, at, p.id
		}
	}
	return keeper
}

// believesClock reports whether a peer's clock may be followed. In a room with
// rules, one peer cannot make time run fast.
func (s *Session) believesClock(p *peer, lead time.Duration) bool {
	c := &p.conduct
	if c.lead = lead; c.room != s.room {
		c.room, c.enteredAt = s.room, s.uptime
	}
	// One that comes from another room may bring a clock that is a little ahead.
	if !s.ready || !s.Rules().any() || lead < clockLead/2 || lead < maxLead && s.uptime-c.enteredAt < unsettledFor {
		return true
	}
	ahead, heard := 0, 0
	for _, other := range s.roster.members {
		if other == p || s.inRoom(other) && s.hears(other) {
			if heard++; other.conduct.lead > lead/2 {
				ahead++
			}
		}
	}
	return 2*ahead > heard
}
