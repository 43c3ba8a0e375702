package baton

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/physics"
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
	RuleSpeed        Rule = "speed"        // m/s
	RuleTeleport     Rule = "teleport"     // metres
	RuleAcceleration Rule = "acceleration" // m/s²
	RulePhysics      Rule = "physics"      // metres, or m/s, from where a replay ends
	RuleWall         Rule = "wall"         // metres past the surface
)

// The rules that are never voted on, since a third peer could make an honest one
// seem to break them. Each peer refuses what it can for itself.
const (
	RuleHandover  Rule = "handover" // the object jumped as it was taken; metres
	RuleContact   Rule = "contact"  // physics was defied, and the owner blames a contact that was not seen here
	RuleWorld     Rule = "world"    // it has other rules, or defied physics in what may be another world
	RuleReach     Rule = "reach"
	RulePolicy    Rule = "policy"
	RuleCounter   Rule = "counter" // a claim too high to outbid
	RuleClaimRate Rule = "claim rate"
	RuleSpawnRate Rule = "spawn rate"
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
func (s *Session) Rules() Rules { return Rules(s.rules.Conduct) }

func (r Rules) any() bool { return r != Rules{} }

// mayPlayBy keeps a peer that has rules from being lured into a room with others.
func (s *Session) mayPlayBy(rules packet.Rules) error {
	if s.ready && s.Rules().any() && rules.Conduct != s.rules.Conduct {
		return errors.New("its room has other rules against cheats")
	}
	return nil
}

// checkWelcome corrects the rules that a newcomer was given, if more peers give
// others. Its own, if it has any, count as one peer's.
func (s *Session) checkWelcome(p *peer) {
	const newFor = 10 * time.Second
	welcome := p.welcome
	if welcome.Room != s.room || welcome.Rules == s.rules || s.ready && s.frame-s.readyAt > newFor {
		return
	}
	if founder := s.ready && s.readyAt == 0; founder || s.config.Rules.any() && s.rules == s.config.rules() {
		return
	}
	backers := func(rules packet.Rules) (n int) {
		if s.config.Rules.any() && packet.Conduct(s.config.Rules) == rules.Conduct {
			n++
		}
		for _, other := range s.roster.members {
			if other.welcome.Room == s.room && other.welcome.Rules == rules {
				n++
			}
		}
		return n
	}
	if s.setting.Scene != 0 && s.setting.Scene != welcome.Setting.Scene {
		welcome.Setting = s.setting // its bodies are still those of the other scene
	}
	if backers(welcome.Rules) > max(backers(s.rules), 1) && s.establish(welcome.Rules, s.trueSetting(welcome.Setting)) == nil {
		for _, other := range s.roster.members {
			other.broken = true // its snapshots were in the wrong format
		}
	}
}

// admitScene reports whether another peer's scene may set gravity and the like.
// In a room with rules, only the first may: told to one owner alone, a second
// would make it seem to fly.
func (s *Session) admitScene() bool {
	if s.setting.Scene == 0 {
		s.police.sceneUntil = s.uptime + lateScene
	}
	return s.setting.Scene == 0 || !s.Rules().any()
}

func checkConduct(rules packet.Rules) error {
	r, f := rules.Conduct, rules.Format
	err := cmp.Or(
		within("MaxSpeed", r.MaxSpeed, 0, physics.MaxSpeed.Float()),
		within("MaxTeleport", r.MaxTeleport, 0, 4*physics.MaxPosition.Float()),
		within("MaxAcceleration", r.MaxAcceleration, 0, 1e6),
		within("Reach", r.Reach, 0, 4*physics.MaxPosition.Float()),
		within("ClaimRate", r.ClaimRate, 0, packet.MaxRate),
		within("SpawnRate", r.SpawnRate, 0, packet.MaxRate),
	)
	switch {
	case err != nil:
		return err
	case r.MaxTeleport != 0 && r.MaxSpeed == 0:
		return errors.New("MaxTeleport needs MaxSpeed: without it, any jump could be a fast move")
	case r.Audit && (f.PositionStep > 0.01 || f.VelocityStep > 0.05 || f.RotationBits < 9):
		return errors.New("an audit needs a Precision of at least 0.01 m, 0.05 m/s and 9 rotation bits")
	}
	return nil
}
