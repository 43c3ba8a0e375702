package baton

import (
	"fmt"
	"time"

	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/referee"
	"github.com/baton/baton/internal/room/world"
)

// Rules bound what the owner of an object may do with it. A zero field sets no
// bound, except where it says otherwise. docs/cheats.md has the details.
type Rules struct {
	// MaxSpeed is in m/s. Sessions hold their own objects to it, even in a fall or a crash.
	MaxSpeed float64
	// MaxTeleport is how far [Session.Teleport] may move an object, in metres and
	// once a second. It needs MaxSpeed, with which zero forbids teleports.
	MaxTeleport float64
	// MaxAcceleration is how fast a held or kept object may gain speed, in m/s²,
	// apart from falling and being hit.
	MaxAcceleration float64
	// Reach is how far from what it holds or keeps a peer may take an object, in
	// metres between their bounding spheres. A peer with nothing may start anywhere.
	Reach float64
	// ClaimRate and SpawnRate are the most that are taken from one peer in a
	// second, with twenty seconds' worth at once. The rest wait. The defaults are 2,000.
	ClaimRate, SpawnRate int
	// Audit has the hosts replay short stretches of other peers' objects, and so
	// notice those that defy physics. It needs the built-in engine.
	Audit bool
}

// Rule names what a peer was found to break. A [Config.Validator] may add its own.
type Rule string

// The rules on motion, which hosts vote on. Each has the unit of its Evidence.
const (
	RuleSpeed        Rule = referee.RuleSpeed        // m/s
	RuleTeleport     Rule = referee.RuleTeleport     // metres
	RuleAcceleration Rule = referee.RuleAcceleration // m/s²
	RulePhysics      Rule = referee.RulePhysics      // metres, or m/s, from where a replay ends
	RuleWall         Rule = referee.RuleWall         // metres past the surface
)

// The rules that are never voted on, since a third peer could make an honest one
// seem to break them. Each peer refuses what it can for itself.
const (
	RuleHandover  Rule = referee.RuleHandover // the object jumped as it was taken; metres
	RuleContact   Rule = referee.RuleContact  // physics was defied, and the owner blames a contact that was not seen here
	RuleWorld     Rule = referee.RuleWorld    // it has other rules, or defied physics in what may be another world
	RuleReach     Rule = referee.RuleReach
	RulePolicy    Rule = referee.RulePolicy
	RuleCounter   Rule = referee.RuleCounter // a claim too high to outbid
	RuleClaimRate Rule = referee.RuleClaimRate
	RuleSpawnRate Rule = referee.RuleSpawnRate
)

// Evidence is what a peer was seen to do.
type Evidence struct {
	Rule Rule
	// Measured is the quantity that was over its Limit, if the rule has one.
	Measured, Limit float64
	// From and To are the owner's own snapshots, taken at Start and End on the
	// room clock, if the rule is about motion.
	From, To   State
	Start, End time.Duration
	// Voters are the peers whose votes decided it, for [Convicted] and [Removed].
	Voters []string
}

// String describes the evidence in a line.
func (e Evidence) String() string {
	text := string(e.Rule)
	if e.Measured != 0 {
		text += fmt.Sprintf(": %.4g where %.4g is allowed", e.Measured, e.Limit)
	}
	if e.End != 0 {
		text += fmt.Sprintf(", from %.2f at %.2f s to %.2f at %.2f s", e.From.Pos, e.Start.Seconds(), e.To.Pos, e.End.Seconds())
	}
	return text
}

// Rules returns the room's rules, which are those of the peer that founded it.
func (s *Session) Rules() Rules { return Rules(s.world.Rules.Conduct) }

// Remove votes to put a peer out of the room. Once most hosts have done so
// within ten seconds, every peer gets [Removed] and ignores that name from then on.
// A game would call it on every peer, such as upon [Convicted].
func (s *Session) Remove(peer string) error {
	if err := s.open(); err != nil {
		return err
	}
	return s.referee.VoteToRemove(peer)
}

func (s *Session) evidence(e *event.Evidence) Evidence {
	out := Evidence{Rule: Rule(e.Rule), Measured: e.Measured, Limit: e.Limit, Voters: e.Voters}
	if e.From != nil {
		state := func(sent *packet.Stamped) State {
			return State{Motion: s.world.Restore(&sent.State), Asleep: !sent.Awake, Word: sent.Word, Data: bytesOf(sent.Data)}
		}
		out.From, out.To, out.Start, out.End = state(e.From), state(e.To), s.clock.TimeOf(e.From.Tick), s.clock.TimeOf(e.To.Tick)
	}
	return out
}

// validator returns the game's as the referee calls it.
func (s *Session) validator() referee.Validator {
	if s.config.Validator == nil {
		return nil
	}
	return func(o *world.Object, move *event.Evidence) string {
		return string(s.config.Validator(s.handle(o), s.evidence(move)))
	}
}
