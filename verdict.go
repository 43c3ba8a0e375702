package baton

import (
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/physics"
)

// A host votes only on what it saw for itself, and every peer counts. One that
// reaches a verdict votes for it from then on, which brings round those who
// missed a vote, counted other hosts or joined later.

const (
	// minJury is the fewest hosts that judge alone. With fewer, every peer votes.
	minJury = 3
	// maxVerdicts stand at a time; the oldest lapses.
	maxVerdicts = 1024
	// removalNotice lets the last votes reach a peer before it is cut off.
	removalNotice = 500 * time.Millisecond
	// lateScene is how long a scene may take to arrive in a room that had none.
	lateScene = 30 * time.Second
)

// police is this peer's part in keeping others to the rules.
type police struct {
	doubted  []*Object
	reclaims []*Object

	lab             audit.Lab
	due             []dueTrail
	traces          []trace
	steps           int // left of the audit's budget
	demolishedUntil time.Duration
	forgottenUntil  time.Duration // a trace had to go before its time
	sceneUntil      time.Duration
	scene           ownScene

	votes    audit.Votes // this peer's own
	verdicts []verdict
	lapsed   int // how many came before verdicts[0]
	carried  map[audit.Motion]bool
	convicts map[string]int // the verdicts against each

	stretch audit.Stretch
	found   []physics.BodyID
	near    []*Object
}

type verdict struct {
	packet.Vote
	at time.Duration
}

func motionOf(vote *packet.Vote) audit.Motion {
	return audit.Motion{Suspect: vote.Suspect, Object: vote.Object}
}

// Remove votes to put a peer out of the room. Once most hosts have done so
// within ten seconds, every peer gets [Removed] and ignores that name from then on.
// A game would call it on every peer, such as upon [Convicted].
func (s *Session) Remove(peer string) error {
	if err := s.open(); err != nil {
		return err
	}
	switch {
	case peer == s.Name():
		return fmt.Errorf("%w: a peer cannot remove itself, but it can leave", ErrRange)
	case s.removed(peer):
	case !s.hasMet(peer):
		return fmt.Errorf("peer %q is %w", peer, ErrUnknown)
	default:
		s.vote(packet.Vote{Suspect: peer})
	}
	return nil
}

func (s *Session) hasMet(name string) bool {
	named := func(p *peer) bool { return p.Name == name }
	return slices.ContainsFunc(s.roster.members, named) || slices.ContainsFunc(s.roster.absent, named)
}

// barred reports whether an object has been taken from a peer, or the peer removed.
func (s *Session) barred(id authority.PeerID, o *Object) bool {
	if len(s.police.verdicts) == 0 {
		return false
	}
	name := s.nameOf(id)
	return s.police.carried[audit.Motion{Suspect: name, Object: o.id}] || s.removed(name)
}

func (s *Session) removed(name string) bool { return s.police.carried[audit.Motion{Suspect: name}] }

// convicted reports whether a peer has lost its right to host and to vote.
func (s *Session) convicted(name string) bool { return s.police.convicts[name] > 0 }

// onJury reports whether a peer's vote on a suspect counts.
func (s *Session) onJury(id authority.PeerID, suspect string) bool {
	if name := s.nameOf(id); name == suspect || s.convicted(name) {
		return false
	}
	hosts, sits := 0, false
	for _, host := range s.hosting.hosts {
		if s.nameOf(host.ID) != suspect {
			hosts, sits = hosts+1, sits || host.ID == id
		}
	}
	return sits || hosts < minJury
}

func (s *Session) vote(vote packet.Vote) {
	if s.police.carried[motionOf(&vote)] {
		return
	}
	s.police.votes.Cast(motionOf(&vote), s.uptime)
	for _, p := range s.roster.members {
		if p.streaming && !p.congested() {
			p.tell(vote)
		}
	}
	s.count(vote)
}

func (s *Session) takeVote(p *peer, vote packet.Vote) {
	p.conduct.votes.Cast(motionOf(&vote), s.uptime)
	if s.ready && vote.Suspect != "" && !s.police.carried[motionOf(&vote)] {
		s.count(vote)
	}
}

// count reaches a verdict if a vote completes a majority.
func (s *Session) count(vote packet.Vote) {
	var voters []string
	jury, motion := 0, motionOf(&vote)
	poll := func(id authority.PeerID, votes *audit.Votes) {
		if s.onJury(id, vote.Suspect) {
			if jury++; votes.Since(motion, s.uptime-audit.VoteLife) {
				voters = append(voters, s.nameOf(id))
			}
		}
	}
	poll(s.self, &s.police.votes)
	own := len(voters) > 0
	for _, p := range s.roster.members {
		if s.inRoom(p) && s.silence(p.id) < seatTimeout {
			poll(p.id, &p.conduct.votes)
		}
	}
	if !audit.Carried(len(voters), jury, own) {
		return
	}
	s.police.record(verdict{vote, s.uptime})
	s.hosting.urgent = true

	slices.Sort(voters)
	event := Event{Kind: Removed, Peer: vote.Suspect, Evidence: &Evidence{}}
	if vote.Object != 0 {
		event.Kind, *event.Evidence = Convicted, s.evidence(vote)
		if o := s.world.byID[vote.Object]; o != nil {
			event.Object = o.Name()
		}
	}
	event.Evidence.Voters = voters
	s.emit(event)
}

func (c *police) record(v verdict) {
	if c.carried == nil {
		c.carried, c.convicts = map[audit.Motion]bool{}, map[string]int{}
	}
	if len(c.verdicts) == maxVerdicts {
		oldest := &c.verdicts[0].Vote
		delete(c.carried, motionOf(oldest))
		if c.convicts[oldest.Suspect]--; c.convicts[oldest.Suspect] == 0 {
			delete(c.convicts, oldest.Suspect)
		}
		c.verdicts, c.lapsed = slices.Delete(c.verdicts, 0, 1), c.lapsed+1
	}
	c.verdicts, c.carried[motionOf(&v.Vote)] = append(c.verdicts, v), true
	c.convicts[v.Suspect]++
	c.votes.Cast(motionOf(&v.Vote), v.at)
}

// tellVerdicts sends a peer this one's votes for the verdicts that it has reached.
func (s *Session) tellVerdicts(p *peer) {
	c := &s.police
	if !p.streaming || p.toldVerdicts == c.lapsed+len(c.verdicts) {
		return
	}
	// One a frame, so that the voters stay within MaxVotes of each other.
	next := max(p.toldVerdicts, c.lapsed)
	p.toldVerdicts = next + 1
	p.tell(c.verdicts[next-c.lapsed].Vote)
}

// enforceVerdicts takes objects away and cuts peers off.
func (s *Session) enforceVerdicts() {
	for _, o := range s.police.reclaims {
		if !o.gone && !o.mine {
			s.propose(o, o.claim.Seize(s.self, authority.Hosted))
		}
	}
	s.police.reclaims = nil

	for i := range s.police.verdicts {
		v, h := &s.police.verdicts[i], &s.hosting
		if v.Object == 0 {
			s.expel(v)
			continue
		}
		o := s.world.byID[v.Object]
		if o == nil || o.mine || s.nameOf(o.claim.Owner) != v.Suspect || s.convicted(s.Name()) {
			continue
		}
		overdue := s.uptime - max(v.at, o.claimedAt)
		if len(h.able) == 0 || h.able.Heir(o.claim.Owner) == s.self || h.sitting && overdue > anyHostAfter {
			s.propose(o, o.claim.Seize(s.self, authority.Hosted))
		}
	}
}

func (s *Session) expel(v *verdict) {
	if s.uptime-v.at < removalNotice {
		return
	}
	if v.Suspect == s.Name() {
		s.err = ErrRemoved
		s.Leave()
	} else if i := slices.IndexFunc(s.roster.members, func(p *peer) bool { return p.Name == v.Suspect }); i >= 0 {
		s.farewell(s.roster.members[i])
	}
}
