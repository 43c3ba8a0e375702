// Package hosts runs this peer's part in the election of hosts, and says which
// host a place or a silent peer falls to.
package hosts

import (
	"math"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/verdict"
	"github.com/baton/baton/internal/room/world"
)

const (
	// SeatTimeout is the silence after which another host is elected in a peer's place.
	SeatTimeout = 2 * time.Second
	// rosterWait is the longest that a newcomer waits to meet everybody before it may host.
	rosterWait = 3 * time.Second
	// electionLull is how much longer objects wait for the hosts to settle in a sparse room.
	// It gets its many hosts one at a time, and would share the world out anew for each.
	electionLull = 2500 * time.Millisecond
	// hubHandicap keeps the hubs of a sparse room from hosting too, unless they are much the fittest.
	hubHandicap = 0.1
	// placeSize is the edge of a place, in metres. The hosts of maxPlaces are remembered.
	placeSize, maxPlaces = 16, 1 << 16
)

// Hosts is who looks after what no player has.
type Hosts struct {
	clock    *clock.Clock
	world    *world.World
	roster   *presence.Roster
	verdicts *verdict.List

	election   authority.Election
	candidates []authority.Candidate
	elected    authority.Hosts
	able       authority.Hosts // those of them that are not silent
	spare      authority.Hosts
	changedAt  clock.Uptime // of able
	places     map[authority.Place]authority.PeerID
	heir       authority.PeerID
	sitting    bool
	eligibleAt clock.Uptime

	health
}

// New returns the hosts as a peer with a fitness bias will see them.
func New(bias float64, c *clock.Clock, w *world.World, roster *presence.Roster, verdicts *verdict.List) *Hosts {
	return &Hosts{clock: c, world: w, roster: roster, verdicts: verdicts, health: health{bias: bias, capacity: authority.FullCapacity}}
}

// Elected returns the peers that say that they host.
func (h *Hosts) Elected() authority.Hosts { return h.elected }

// Heir returns the host that would adopt this peer's objects.
func (h *Hosts) Heir() authority.PeerID { return h.heir }

// Arrive lets a peer that has just become ready meet the room before it stands.
func (h *Hosts) Arrive() { h.eligibleAt = h.clock.In(rosterWait) }

// Status describes this peer to the others. Its Interval is for the caller to add.
func (h *Hosts) Status() packet.Status {
	self, members := h.candidate(), len(h.candidates)+1
	if h.roster.Sparse {
		members = 0 // or every arrival would have everybody tell everybody
	}
	return packet.Status{
		Ready: h.roster.Ready, ReadyAt: h.roster.ReadyAt, Members: members,
		Fitness: self.Fitness, Capacity: self.Capacity, Sitting: self.Sitting,
	}
}

func (h *Hosts) candidate() authority.Candidate {
	self := authority.Candidate{ID: h.roster.Self, Fitness: h.fitness, Capacity: h.capacity, Sitting: h.sitting}
	if h.unfit() || !h.roster.Ready {
		self.Capacity = 0
	}
	return self
}

// Elect rates this peer, decides whether it hosts, and reports whether it has a new heir.
func (h *Hosts) Elect(elapsed time.Duration) (newHeir bool) {
	h.rate(elapsed)
	h.candidates, h.elected = h.candidates[:0], h.elected[:0]
	roomSize := 0
	if h.roster.Sparse {
		roomSize = h.roster.Listed + 1
	}
	for _, p := range h.roster.Members() {
		if !h.roster.InRoom(p) || h.roster.Silence(p.ID) >= SeatTimeout || h.verdicts.Convicted(p.Name) {
			continue
		}
		c := authority.Candidate{ID: p.ID, Fitness: p.Status.Fitness, Capacity: p.Status.Capacity, Sitting: p.Status.Sitting}
		if p.Status.Hub {
			c.Fitness -= hubHandicap
		}
		h.candidates, roomSize = append(h.candidates, c), max(roomSize, p.Status.Members)
		if c.Sitting && c.Capacity > 0 {
			h.elected = append(h.elected, c)
		}
	}
	// Until it has met everybody, a newcomer would see empty seats that are taken.
	if len(h.candidates)+1 >= roomSize || !h.clock.Before(h.eligibleAt) {
		h.eligibleAt, h.election.Quota = 0, h.world.Rules.Quota
		self := h.candidate()
		if h.roster.Hub {
			self.Fitness -= hubHandicap
		}
		h.sitting = h.election.Decide(h.clock.Since(0), self, h.candidates)
	}
	if h.sitting {
		h.elected = append(h.elected, h.candidate())
	}

	able := h.spare[:0]
	for _, host := range h.elected {
		if host.ID == h.roster.Self || h.roster.Silence(host.ID) < authority.LooseTimeout {
			able = append(able, authority.Candidate{ID: host.ID, Capacity: host.Capacity})
		}
	}
	h.spare = able
	if !slices.Equal(able, h.able) {
		h.able, h.changedAt, h.places = slices.Clone(able), h.clock.Now(), nil
	}
	before := h.heir
	h.heir = h.able.Heir(h.roster.Self)
	return h.heir != before
}

// Of returns the host of the place that a point is in.
func (h *Hosts) Of(pos geom.Vec3) authority.PeerID {
	var place authority.Place
	for i, x := range pos {
		place[i] = int64(math.Round(x / placeSize))
	}
	host, ok := h.places[place]
	if !ok {
		if h.places == nil || len(h.places) == maxPlaces {
			h.places = map[authority.Place]authority.PeerID{}
		}
		host = h.able.Of(place)
		h.places[place] = host
	}
	return host
}

// Owner describes this peer to the rules of handover.
func (h *Hosts) Owner() authority.Owner {
	age := h.clock.Since(h.changedAt)
	if h.roster.Sparse && age > 0 {
		age = max(age-electionLull, 1)
	}
	return authority.Owner{
		Leaving: h.roster.Leaving, Slow: h.slow(), Pauses: h.roster.Pauses(),
		Overloaded: h.capacity < authority.FullCapacity, Sitting: h.sitting, HostsAge: age,
	}
}

// Succession returns this peer's place in the line to take over another's objects.
func (h *Hosts) Succession(of authority.PeerID) authority.Succession {
	heir := h.able.Heir(of) == h.roster.Self
	if h.roster.Sparse {
		p := h.roster.Known(of)
		heir = p != nil && p.Bequeaths && !h.unfit()
	}
	switch {
	case len(h.able) == 0, heir:
		return authority.AsHeir
	case h.sitting:
		return authority.AsHost
	case !h.unfit():
		return authority.AsPeer
	}
	return authority.Never
}
