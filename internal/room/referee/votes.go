package referee

import (
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/hosts"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/verdict"
)

// A host votes only on what it saw for itself, and every peer counts. One that
// reaches a verdict votes for it from then on, which brings round those who
// missed a vote, counted other hosts or joined later.

const (
	// minJury is the fewest hosts that judge alone. With fewer, every peer votes.
	minJury = 3
	// removalNotice lets the last votes reach a peer before it is cut off.
	removalNotice = 500 * time.Millisecond
)

// VoteToRemove votes to put a peer out of the room.
func (r *Referee) VoteToRemove(name string) error {
	switch {
	case name == r.roster.Name:
		return fmt.Errorf("%w: a peer cannot remove itself, but it can leave", check.ErrRange)
	case r.verdicts.Removed(name):
	case !r.roster.HasMet(name):
		return fmt.Errorf("peer %q is %w", name, check.ErrUnknown)
	default:
		r.vote(packet.Vote{Suspect: name})
	}
	return nil
}

// onJury reports whether a peer's vote on a suspect counts.
func (r *Referee) onJury(id authority.PeerID, suspect string) bool {
	if name := r.roster.NameOf(id); name == suspect || r.verdicts.Convicted(name) {
		return false
	}
	jury, sits := 0, false
	for _, host := range r.hosts.Elected() {
		if r.roster.NameOf(host.ID) != suspect {
			jury, sits = jury+1, sits || host.ID == id
		}
	}
	return sits || jury < minJury
}

func (r *Referee) vote(vote packet.Vote) {
	if r.verdicts.Carried(&vote) {
		return
	}
	r.votes.Cast(verdict.MotionOf(&vote), r.clock.Since(0))
	for _, p := range r.roster.Members() {
		if p.Streaming && !p.Congested() {
			p.Tell(vote)
		}
	}
	r.count(vote)
}

// TakeVote counts another peer's vote.
func (r *Referee) TakeVote(p *presence.Peer, vote packet.Vote) {
	r.peers.Of(p).votes.Cast(verdict.MotionOf(&vote), r.clock.Since(0))
	if r.roster.Ready && vote.Suspect != "" && !r.verdicts.Carried(&vote) {
		r.takeSummons(p, &vote)
		r.count(vote)
	}
}

// count reaches a verdict if a vote completes a majority.
func (r *Referee) count(vote packet.Vote) {
	var voters []string
	jury, motion, now := 0, verdict.MotionOf(&vote), r.clock.Since(0)
	poll := func(id authority.PeerID, votes *audit.Votes) {
		if !r.onJury(id, vote.Suspect) {
			return
		}
		jury++
		if votes.Since(motion, now-audit.VoteLife) {
			voters = append(voters, r.roster.NameOf(id))
		}
	}
	poll(r.roster.Self, &r.votes)
	own := len(voters) > 0
	for _, p := range r.roster.Members() {
		if r.roster.InRoom(p) && r.roster.Silence(p.ID) < hosts.SeatTimeout {
			poll(p.ID, &r.peers.Of(p).votes)
		}
	}
	if !audit.Carried(len(voters), jury, own) {
		return
	}
	vote = r.firstHand(vote)
	r.verdicts.Add(verdict.Verdict{Vote: vote, At: r.clock.Now()})
	r.votes.Cast(motion, now)
	r.decided = true

	slices.Sort(voters)
	e := event.Event{Kind: event.Removed, Peer: vote.Suspect, Evidence: &event.Evidence{Voters: voters}}
	if vote.Object != 0 {
		e.Kind = event.Convicted
		e.Evidence = &event.Evidence{Rule: vote.Rule, Measured: vote.Measured, Limit: vote.Limit, From: &vote.From, To: &vote.To, Voters: voters}
		if o := r.world.ByID(vote.Object); o != nil {
			e.Object = o.Name()
		}
	}
	r.events.Add(e)
}

// firstHand returns a vote with this peer's own evidence for it, if it has any. The
// vote that completes a majority may be a liar's.
func (r *Referee) firstHand(vote packet.Vote) packet.Vote {
	o := r.world.ByID(vote.Object)
	if o == nil {
		return vote
	}
	if own := r.objects.Of(o).finding; own != nil && own.Suspect == vote.Suspect && r.clock.Since(own.At) < audit.VoteLife {
		return own.Vote
	}
	return vote
}

// TellVerdicts sends a peer this one's votes for the verdicts that it has reached.
func (r *Referee) TellVerdicts(p *presence.Peer) {
	verdicts, lapsed := r.verdicts.Standing()
	told := r.told.Of(p)
	if !p.Streaming || *told == lapsed+len(verdicts) {
		return
	}
	// One a frame, so that the voters stay within MaxVotes of each other.
	next := max(*told, lapsed)
	*told = next + 1
	p.Tell(verdicts[next-lapsed].Vote)
}

// enforce takes objects away, and returns the peers to cut off.
func (r *Referee) enforce() (removed []string) {
	self := r.roster.Self
	for _, o := range r.reclaims {
		if !o.Gone && !o.Mine {
			r.owners.Propose(o, o.Claim.Seize(self, authority.Hosted))
		}
	}
	r.reclaims, r.decided = nil, false

	verdicts, _ := r.verdicts.Standing()
	for i := range verdicts {
		v := &verdicts[i]
		if v.Object == 0 && r.clock.Since(v.At) >= removalNotice {
			removed = append(removed, v.Suspect)
		}
		o := r.world.ByID(v.Object)
		if o == nil || o.Mine || r.roster.NameOf(o.Claim.Owner) != v.Suspect || r.verdicts.Convicted(r.roster.Name) {
			continue
		}
		if r.hosts.Succession(o.Claim.Owner).Adopts(min(r.clock.Since(v.At), r.owners.ClaimAge(o))) {
			r.owners.Propose(o, o.Claim.Seize(self, authority.Hosted))
		}
	}
	return removed
}
