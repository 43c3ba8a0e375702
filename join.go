package baton

import (
	"errors"
	"hash/fnv"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/scene"
)

const (
	// smallWorld is the most objects that are fetched from a single peer. A
	// larger world comes from all its owners at once, each within its own budget.
	smallWorld = 512
	// donorWait is how long a newcomer waits for links to those owners.
	donorWait = 500 * time.Millisecond
	// patchSize is the edge, in metres, of the patches in which a world is sent.
	// They pack better than rings would.
	patchSize = 32
	// foundAfter is how long it waits among peers that have no world to give.
	foundAfter = 4 * time.Second
)

// joining is a session's way to Ready.
type joining struct {
	// From Config.Scene.
	bodies  []Body
	setting packet.Setting

	enteredAt time.Duration // uptime
	hopeAt    time.Duration // when a peer with the world was last heard
	round     uint64
	fetching  bool
	donors    []*peer // who have not finished
	// sceneryBy is when a peer that has changed rooms stops waiting for the static objects.
	sceneryBy time.Duration
}

func (j *joining) prepare(sc *scene.Scene) error {
	j.setting.Gravity = compress.DefaultFormat().Gravity
	if sc == nil {
		return nil
	}
	file, err := sc.MarshalJSON()
	if err != nil {
		return err
	}
	j.bodies, j.setting.NoSleep, j.setting.Substeps = sc.Named(), sc.NoSleep, sc.Substeps
	if sc.Gravity != nil {
		j.setting.Gravity = *sc.Gravity
	}
	for _, body := range j.bodies {
		if body.Mesh != nil || body.Shapes != nil { // only these can be too large to send
			if err := (&Object{body: body, static: body.Static()}).describe(); err != nil {
				return err
			}
		}
	}
	fingerprint := fnv.New64a()
	fingerprint.Write(file)
	j.setting.Scene = fingerprint.Sum64() | 1
	return nil
}

func (j *joining) finish(p *peer, round uint64) {
	j.sceneryBy = 0
	if round == j.round {
		j.donors = without(j.donors, p)
	}
}

// lose gives up a fetch that a donor will not finish.
func (j *joining) lose(p *peer) {
	if slices.Contains(j.donors, p) {
		j.fetching, j.donors = false, nil
	}
}

// join takes the next step towards Ready.
func (s *Session) join() {
	j := &s.joining
	var able []*peer
	for _, p := range s.roster.members {
		if s.inRoom(p) && p.welcome.Room == s.room && s.now.Sub(p.link.LastHeard()) < seatTimeout {
			able, j.hopeAt = append(able, p), s.uptime
		} else {
			j.lose(p)
		}
	}
	switch {
	case s.err != nil:
	case j.fetching && len(j.donors) == 0:
		s.becomeReady()
	case len(able) > 0 && !j.fetching:
		s.fetch(able)
	case len(able) == 0 && (len(s.roster.members) == 0 && s.room == 0 || s.uptime-j.hopeAt > s.foundingDelay()):
		s.found()
	}
}

// foundingDelay lets one of several waiting newcomers go first.
func (s *Session) foundingDelay() time.Duration {
	if slices.ContainsFunc(s.roster.members, func(p *peer) bool { return p.id < s.self }) {
		return 2 * foundAfter
	}
	return foundAfter
}

func (s *Session) found() {
	s.clearWorld()
	s.room = uint32(s.self) | 1
	s.clock.Set(s.uptime, 0)
	s.readClock()
	if s.rules != s.config.rules() || s.setting != s.joining.setting {
		_ = s.establish(s.config.rules(), s.joining.setting) // NewSession did this once already
	}
	s.tick = 0
	for _, p := range s.roster.members {
		s.relink(p)
	}
	s.loadScene()
	s.becomeReady()
}

func (s *Session) clearWorld() {
	for o := range s.world.all {
		s.discard(o)
	}
	s.world, s.early = newWorld(), earlyClaims{}
	s.joining.fetching, s.joining.donors = false, nil
}

func (s *Session) fetch(able []*peer) {
	j, sponsor := &s.joining, able[0]
	if sponsor.welcome.Objects <= smallWorld {
		able = able[:1]
	} else if len(able) < sponsor.status.Members && s.uptime-j.enteredAt < donorWait {
		return
	}
	j.round, j.fetching, j.donors = j.round+1, true, able
	rest := packet.Fetch{Round: j.round, Others: true, Near: s.interest.focus}
	for _, p := range able[1:] {
		p.tell(packet.Fetch{Round: j.round, Owners: []authority.PeerID{p.id}, Near: s.interest.focus})
		rest.Owners = append(rest.Owners, p.id)
	}
	sponsor.tell(rest)
}

func (s *Session) answerFetch(p *peer, fetch packet.Fetch) {
	if !s.ready || s.lacksScenery() && p.status.Ready || !s.admitSurvey(p) {
		return
	}
	var wanted []ranked
	for o := range s.world.all {
		if slices.Contains(fetch.Owners, o.claim.Owner) != fetch.Others {
			distance := patchOf(o.logic.Pos).Dist(fetch.Near)
			if o.static {
				distance -= patchSize + reachOf(&o.body) // a floor is near wherever it is
			}
			wanted = append(wanted, ranked{o, float32(-distance)})
		}
	}
	sortRanked(wanted)
	for _, w := range wanted {
		p.sendRecord(w.object)
	}
	p.fetch = fetch
}

// patchOf returns a point that stands for all those round it. It lies off centre,
// so that patches are seldom equally far from anywhere.
func patchOf(pos Vec3) Vec3 {
	return Vec3{(math.Round(pos[0]/patchSize) + 0.013) * patchSize, 0, (math.Round(pos[2]/patchSize) + 0.002) * patchSize}
}

func (s *Session) finishFetch(p *peer) {
	p.queue(link.Bulk, packet.Encode(packet.Fetched{Round: p.fetch.Round}))
	// The graves matter only once the peers who dug them have left, so they come last.
	if p.fetch.Others {
		for ids := range slices.Chunk(slices.Concat(s.world.sceneGraves, s.world.spawnGraves), packet.MaxIDs) {
			p.queue(link.Bulk, packet.Encode(packet.Buried(ids)))
		}
	}
	p.fetch = packet.Fetch{}
}

func (s *Session) becomeReady() {
	s.tick = s.tickAt(s.frame)
	var problem error
	if mine := s.joining.setting; mine.Scene != 0 && s.setting.Scene == 0 {
		problem = s.establish(s.rules, mine)
		s.loadScene()
	} else if mine.Scene != 0 && mine.Scene != s.setting.Scene {
		problem = errors.New("the room was started from another scene, so this peer's is not used")
	}
	s.joining = joining{}
	s.ready, s.readyAt, s.standing.trustedAt = true, s.frame, s.uptime
	s.hosting.urgent, s.hosting.eligibleAt = true, s.uptime+rosterWait
	s.events = slices.Insert(s.events, 0, Event{Kind: Ready})
	if problem != nil {
		s.emit(Event{Kind: Problem, Err: problem})
	}
}

func (s *Session) loadScene() {
	for _, body := range s.joining.bodies {
		if s.world.byName[body.Name] != nil || s.world.buried(packet.Birth{}.ID(body.Name)) {
			continue
		}
		o, err := s.create(body, packet.Birth{})
		if o != nil {
			s.introduce(o, authority.Claim{}.Seize(s.self, authority.Hosted))
		}
		if err != nil {
			s.emit(Event{Kind: Problem, Object: body.Name, Err: err})
		}
	}
}
