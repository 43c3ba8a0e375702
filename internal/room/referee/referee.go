// Package referee stands between other peers' claims and states and the parts that
// act on them. It holds them to the room's rules, and votes on those who break them.
// docs/design/cheats.md says what that catches.
package referee

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/display"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/hosts"
	"github.com/baton/baton/internal/room/interest"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/replica"
	"github.com/baton/baton/internal/room/sim"
	"github.com/baton/baton/internal/room/spread"
	"github.com/baton/baton/internal/room/stream"
	"github.com/baton/baton/internal/room/verdict"
	"github.com/baton/baton/internal/room/world"
)

// The rules that a peer can break. Package baton exports and explains them.
const (
	RuleSpeed        = "speed"
	RuleTeleport     = "teleport"
	RuleAcceleration = "acceleration"
	RulePhysics      = "physics"
	RuleWall         = "wall"
	RuleHandover     = "handover"
	RuleContact      = "contact"
	RuleWorld        = "world"
	RuleReach        = "reach"
	RulePolicy       = "policy"
	RuleCounter      = "counter"
	RuleClaimRate    = "claim rate"
	RuleSpawnRate    = "spawn rate"

	// ruleBarred is the objection to a convicted peer's claim.
	ruleBarred = "barred"
)

const (
	// UnsettledFor is how long views may differ after a peer was out of touch.
	UnsettledFor = 2 * time.Second
	// MaxLead is how far ahead of the room clock a peer may be, in a room with rules.
	MaxLead = 1500 * time.Millisecond
	// splitFor is how long after a split the claims made on its far side may still arrive.
	splitFor = 10 * time.Second
	// complainEvery is the least time between events about one peer's refused claims.
	complainEvery = time.Second
)

// Validator is the game's last word on a stretch of an object's way. It returns the rule that is broken.
type Validator func(o *world.Object, move *event.Evidence) string

// Referee is this peer's part in keeping others to the rules.
type Referee struct {
	clock     *clock.Clock
	world     *world.World
	roster    *presence.Roster
	hosts     *hosts.Hosts
	owners    *ownership.Ownership
	interest  *interest.Interest
	display   *display.Display
	sim       *sim.Sim
	replicas  *replica.Replicas
	streams   *stream.Streams
	spread    *spread.Spread
	verdicts  *verdict.List
	events    *event.Queue
	validator Validator

	peers   presence.PerPeer[peerEvidence]
	told    presence.PerLink[int] // how many verdicts each has been sent
	objects world.Table[objectEvidence]
	doubted []*world.Object
	watches []watch
	// reclaims jumped as they were taken from this peer.
	reclaims []*world.Object
	votes    audit.Votes // this peer's own
	decided  bool        // a verdict has been reached since the last Tend
	anySplit split       // from any peer

	auditor
	ownScene
}

// peerEvidence is what has been noted of another peer. It outlasts the link.
type peerEvidence struct {
	// racedUntil is a while after it won a hold from this peer. It may have had the object elsewhere.
	racedUntil          clock.Uptime
	own, hearsay        rates
	surveys, complaints audit.Allowance
	votes               audit.Votes

	// Until these, it was lately unheard here, and by everybody.
	quietUntil, lostUntil clock.Uptime
	split                 split
	gap                   split // too short to be one here
	doubtedUntil          clock.Uptime
	unlinkedAt            clock.Uptime // when its states last came only through hubs
	agreedAt              clock.Uptime // when its digest last matched

	// hands are its objects that could take others, as listed until handsUntil.
	hands      []*world.Object
	handsUntil clock.Uptime
}

type rates struct{ claims, spawns audit.Allowance }

// objectEvidence is what has been noted of an object.
type objectEvidence struct {
	left                     *lastPlace
	arrivedAt                clock.Uptime // zero if it came with the world
	hearsay                  bool         // other peers may have another description of it
	mayJump                  bool         // as it left this peer, since it was elsewhere on the far side of a split
	raceUntil                clock.Uptime
	split                    split
	finding                  *verdict.Verdict // the last breach that this peer saw itself
	jostledUntil             time.Duration
	remotePushes, remoteGain audit.Allowance
	doubt                    *doubt
	trail                    *trail
}

// New returns a referee. The validator may be nil.
func New(validator Validator, c *clock.Clock, w *world.World, roster *presence.Roster, h *hosts.Hosts, owners *ownership.Ownership,
	in *interest.Interest, d *display.Display, s *sim.Sim, replicas *replica.Replicas, streams *stream.Streams, out *spread.Spread,
	verdicts *verdict.List, events *event.Queue,
) *Referee {
	return &Referee{
		clock: c, world: w, roster: roster, hosts: h, owners: owners, interest: in, display: d, sim: s,
		replicas: replicas, streams: streams, spread: out, verdicts: verdicts, events: events, validator: validator,
		peers: presence.NewPerPeer[peerEvidence](roster), told: presence.NewPerLink[int](roster),
	}
}

func (r *Referee) rules() *packet.Conduct { return &r.world.Rules.Conduct }

// Urgent reports whether Tend has something to enforce at once.
func (r *Referee) Urgent() bool { return r.decided || len(r.reclaims) > 0 }

// split is until when claims made on the far side of a split may still arrive. They
// may be honest, however wrong they look from here. A peer was on the far side while
// its link was silent, and before it was met. An object was while its owner was
// silent, since each side then adopts it.
type split clock.Uptime

func (r *Referee) splitNow() split { return split(r.clock.In(splitFor)) }

func (r *Referee) excuses(s split) bool { return r.clock.Before(clock.Uptime(s)) }

// Tend notes who is out of touch, settles doubts and enforces verdicts. It
// returns the names of the peers who are due to be cut off, which may include this one.
func (r *Referee) Tend() (removed []string) {
	for _, p := range r.roster.Members() {
		e, met := r.peers.Of(p), p.ContactAt != clock.Never
		if met && !r.roster.LinkAlive(p) {
			e.quietUntil, r.anySplit = r.clock.In(UnsettledFor), r.splitNow()
		}
		if e.split == 0 || !r.roster.LinkAlive(p) {
			e.split = r.splitNow()
		}
		// An outage can look longer from the other end.
		if r.clock.Since(p.ContactAt) > authority.LooseTimeout/2 {
			e.gap = r.splitNow()
		}
		// Its hub misses it well before those who only have the hubs' word.
		if r.roster.Silence(p.ID) >= authority.LooseTimeout || !p.Direct && !p.Routed {
			e.lostUntil = r.clock.In(UnsettledFor)
		}
		if !p.Direct {
			e.unlinkedAt = r.clock.Now()
		}
		if p.Streaming && p.Digest == r.owners.Digest() {
			e.agreedAt = r.clock.Now()
		}
	}
	r.doubted = slices.DeleteFunc(r.doubted, func(o *world.Object) bool {
		settled := r.reconsider(o)
		if settled {
			r.objects.Of(o).doubt = nil
		}
		return settled
	})
	r.keepWatches()
	return r.enforce()
}

// NoteChange follows up a change of claim. If this peer takes over an object that
// broke the rules, it corrects the state to start from.
func (r *Referee) NoteChange(c ownership.Change) {
	e := r.objects.Of(c.Object)
	if old := c.Old.Owner; old != 0 && old != r.roster.Self && r.roster.Silence(old) >= authority.LooseTimeout {
		e.split = r.splitNow()
	}
	if c.NewOwner() {
		newOrBack := func(p *presence.Peer) bool { return r.excuses(r.peers.Of(p).split) }
		// Others had it in between, or the new host had, and keeps to the speed limit from there.
		twoPlaces := !c.New.Follows(c.Old) || c.New.Rank == authority.Hosted
		e.mayJump = c.Old.Owner == r.roster.Self && twoPlaces && slices.ContainsFunc(r.roster.Members(), newOrBack)
	}
	if c.NewOwner() || c.New.Rank > c.Old.Rank {
		e.raceUntil = r.clock.In(raceWindow)
	}
	if winner := r.roster.Known(c.New.Owner); winner != nil && c.Old.Owner == r.roster.Self && c.Old.Rank == authority.Held && c.New.Rank == authority.Held {
		r.peers.Of(winner).racedUntil = r.clock.In(UnsettledFor)
	}
	if e.trail != nil && (c.NewOwner() || !c.New.Follows(c.Old)) {
		e.trail.interrupted = true
	}
	if c.NewOwner() && c.Old.Owner == r.roster.Self && r.rules().MaxSpeed != 0 {
		last := r.sampleOf(*r.replicas.LastOwn(c.Object))
		e.left = &lastPlace{last.Pos, last.Time, r.clock.In(2 * recentOwner)}
	}
	if c.NewOwner() && c.Object.Mine {
		r.rectify(c.Object)
	}
}

// unsettled reports whether an owner may see other objects in other places than
// this peer does: one of its claims is in doubt, or somebody has just fallen silent or come back.
func (r *Referee) unsettled(owner *presence.Peer) bool {
	return !r.roster.MayOverrule() || r.clock.Before(r.peers.Of(owner).doubtedUntil) ||
		slices.ContainsFunc(r.roster.Members(), func(p *presence.Peer) bool {
			return r.clock.Before(r.peers.Of(p).quietUntil) && r.clock.Since(p.ContactAt) < authority.HoldTimeout+UnsettledFor
		})
}

// spend takes from an allowance, and reports whether it had enough.
func (r *Referee) spend(a *audit.Allowance, cost, perSecond, burst float64) bool {
	return a.Take(r.clock.Since(0), cost, perSecond, burst)
}

// complain reports a refusal to the game.
func (r *Referee) complain(p *presence.Peer, object string, evidence *event.Evidence) {
	allowed := r.spend(&r.peers.Of(p).complaints, 1, 1/complainEvery.Seconds(), 1)
	if allowed {
		r.events.Add(event.Event{Kind: event.Violation, Peer: p.Name, Object: object, Evidence: evidence})
	}
}
