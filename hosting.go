package baton

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
)

const (
	// tendEvery is the time between rounds of housekeeping, each of which reads every object.
	tendEvery = 100 * time.Millisecond
	// rosterWait is the longest that a newcomer waits to meet everybody before it may host.
	rosterWait = 3 * time.Second
	// fitnessStep is the least change of fitness that is worth telling.
	fitnessStep = 0.02

	// A host sheds an eighth of its full share each shedEvery while its load is
	// over busyLoad, and takes one back each recoverEvery while it is under idleLoad.
	busyLoad, shedEvery    = 0.7, time.Second
	idleLoad, recoverEvery = 0.3, 4 * time.Second
)

// hosting is this peer's part in looking after what no player has.
type hosting struct {
	election   authority.Election
	hosts      authority.Hosts // as elected
	able       authority.Hosts // those of them that are not silent
	changedAt  time.Duration   // of able
	places     map[authority.Place]authority.PeerID
	heir       authority.PeerID
	candidates []authority.Candidate

	sitting    bool
	eligibleAt time.Duration
	fitness    float64
	capacity   int
	resizedAt  time.Duration
	meter      meter

	longFrames int // in a row
	slowUntil  time.Duration

	away     bool
	leaving  bool
	leftAt   time.Duration
	tendedAt time.Duration
	urgent   bool // tend without waiting for the next round
}

// meter measures the time that ticks take.
type meter struct {
	busy time.Duration // since the last round
	tick time.Duration // smoothed
	load float64       // smoothed share of real time
}

func (m *meter) add(tick time.Duration) {
	m.busy += tick
	m.tick += (tick - m.tick) / 16
}

func (m *meter) round(elapsed time.Duration) {
	const memory = 2 * time.Second
	if elapsed > 0 {
		weight := min(elapsed, tendEvery).Seconds() / memory.Seconds()
		m.load, m.busy = m.load+(min(m.busy.Seconds()/elapsed.Seconds(), 1)-m.load)*weight, 0
	}
}

// noteFrame finds a game whose frames are too few for its ticks to keep up.
func (h *hosting) noteFrame(now, gap time.Duration) {
	const tooMany, probation = 3, 5 * time.Second
	if h.longFrames++; gap <= maxCatchUp*21/20 {
		h.longFrames = 0
	} else if h.longFrames >= tooMany {
		h.slowUntil = now + probation
	}
}

// SetAway tells the room that this peer is about to be slow or paused, as in a
// hidden tab. While it is away it does not host, and hands its loose objects over.
func (s *Session) SetAway(away bool) { s.hosting.away, s.hosting.urgent = away, true }

// unfit reports whether this peer should own as little as it can.
func (s *Session) unfit() bool {
	h := &s.hosting
	return h.away || h.leaving || s.uptime < h.slowUntil || s.lacksScenery() || s.convicted(s.Name()) ||
		s.standing.naps > 0 && s.uptime < s.standing.humbleUntil
}

// tend does the room's housekeeping.
func (s *Session) tend() {
	h := &s.hosting
	elapsed := s.uptime - h.tendedAt
	// While somebody is silent, their deadline must not wait for a round.
	if !h.urgent && elapsed < tendEvery && (len(s.standing.asking) == 0 || elapsed < tendEvery/4) {
		return
	}
	h.urgent, h.tendedAt = false, s.uptime
	h.meter.round(elapsed)
	s.rateSelf()
	s.elect()
	s.tendGuard()
	s.tendObjects()
	s.pressRequests()
	s.updateInterest()
	s.fetchScenery()
	s.chaseEarly()
	s.standing.expire(s.uptime)
	for _, p := range s.roster.members {
		if p.streaming {
			s.watchDigest(p)
		}
	}
}

func (s *Session) rateSelf() {
	h := &s.hosting
	switch since := s.uptime - h.resizedAt; {
	case h.meter.load > busyLoad && h.capacity > 1 && since > shedEvery:
		h.capacity, h.resizedAt = h.capacity-1, s.uptime
	case h.meter.load < idleLoad && h.capacity < authority.FullCapacity && since > recoverEvery:
		h.capacity, h.resizedAt = h.capacity+1, s.uptime
	}

	// The median, so that one bad link is blamed on its other end.
	trips, losses := s.scratch.trips[:0], s.scratch.losses[:0]
	for _, p := range s.roster.members {
		if s.hears(p) {
			stats := p.link.Stats()
			trips, losses = append(trips, stats.RTT), append(losses, stats.Loss)
		}
	}
	s.scratch.trips, s.scratch.losses = trips, losses
	health := authority.Health{Load: h.meter.load, RoundTrip: lowMedian(trips), Loss: lowMedian(losses)}
	if fitness := authority.Fitness(0.5+s.config.FitnessBias, health); math.Abs(fitness-h.fitness) > fitnessStep {
		h.fitness = fitness
	}
}

func lowMedian[T cmp.Ordered](values []T) (median T) {
	if len(values) == 0 {
		return median
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

func (s *Session) candidate() authority.Candidate {
	h := &s.hosting
	self := authority.Candidate{ID: s.self, Fitness: h.fitness, Capacity: h.capacity, Sitting: h.sitting}
	if s.unfit() || !s.ready {
		self.Capacity = 0
	}
	return self
}

func (s *Session) status() packet.Status {
	self := s.candidate()
	return packet.Status{
		Ready: s.ready, ReadyAt: s.readyAt, Members: len(s.hosting.candidates) + 1, Interval: s.snapshotInterval(),
		Fitness: self.Fitness, Capacity: self.Capacity, Sitting: self.Sitting,
	}
}

func (s *Session) elect() {
	h := &s.hosting
	h.candidates, h.hosts = h.candidates[:0], h.hosts[:0]
	roomSize := 0
	for _, p := range s.roster.members {
		if s.inRoom(p) && s.silence(p.id) < seatTimeout && !s.convicted(p.Name) {
			c := authority.Candidate{ID: p.id, Fitness: p.status.Fitness, Capacity: p.status.Capacity, Sitting: p.status.Sitting}
			if h.candidates, roomSize = append(h.candidates, c), max(roomSize, p.status.Members); c.Sitting && c.Capacity > 0 {
				h.hosts = append(h.hosts, c)
			}
		}
	}
	// Until it has met everybody, a newcomer would see empty seats that are taken.
	if len(h.candidates)+1 >= roomSize || s.uptime >= h.eligibleAt {
		h.eligibleAt = 0
		h.sitting = h.election.Decide(s.uptime, s.candidate(), h.candidates)
	}
	if h.sitting {
		h.hosts = append(h.hosts, s.candidate())
	}

	able := s.scratch.hosts[:0]
	for _, host := range h.hosts {
		if host.ID == s.self || s.silence(host.ID) < looseTimeout {
			able = append(able, authority.Candidate{ID: host.ID, Capacity: host.Capacity})
		}
	}
	if s.scratch.hosts = able; !slices.Equal(able, h.able) {
		h.able, h.changedAt, h.places = slices.Clone(able), s.uptime, nil
	}
	if heir := h.able.Heir(s.self); heir != h.heir {
		h.heir = heir
		if p := s.roster.member(heir); p != nil {
			s.offerAll(p)
		}
	}
}

// hostOf returns the host of the place where an object is.
func (s *Session) hostOf(o *Object) authority.PeerID {
	const placeSize, maxPlaces = 16, 1 << 16
	var place authority.Place
	for i, x := range o.logic.Pos {
		place[i] = int64(math.Round(x / placeSize))
	}
	h := &s.hosting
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
