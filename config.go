package baton

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/referee"
	"github.com/baton/baton/internal/room/values"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

// Config sets up a Session. The zero value works.
type Config struct {
	// Scene is the room's starting world. Any number of peers may bring the same
	// one, at any time; only the first counts. Without one, the world comes from the room.
	Scene *scene.Scene
	// Engine simulates the objects. Nil means package physics.
	Engine Engine

	// The next six are the room's. The peer that founds it decides them for all.

	// TickRate is the fixed steps a second. The default is 60.
	TickRate int
	// CellSize is the edge of the cells that make up an area of interest, in
	// metres. The default is 256.
	CellSize float64
	// Precision is that of snapshots.
	Precision Precision
	// MinHosts is the fewest hosts, if there are that many peers. The default is 5.
	MinHosts int
	// HostShare is the least share of the peers that host. The default is 0.2.
	HostShare float64
	// Rules bound what owners may do, against cheats.
	Rules Rules

	// FitnessBias, from −0.5 to 0.5, says how much better or worse than usual
	// this peer is as a host. A lead of 0.3 outweighs the measurements of healthy peers.
	FitnessBias float64
	// SendRate is the snapshots a second. The default is 20.
	SendRate float64
	// Budget is the most that is sent to any one peer, in kbit/s on the wire,
	// headers and all. The default is 256.
	Budget int
	// UploadLimit is the most that is sent to all peers together, in kbit/s.
	// The default is no limit.
	UploadLimit int
	// Smoothing says how other peers' objects are shown.
	Smoothing Smoothing
	// Delay pins how far behind the room clock Interpolate shows them. The
	// default adapts to each link.
	Delay time.Duration

	// Grant decides whether a peer may have an object of this peer's whose
	// policy is [scene.Request]. The default grants whatever is not held.
	Grant func(object *Object, peer string) bool
	// Validator has the last word on other peers' objects. It is called inside
	// Update for each new snapshot, and for what an audit finds. It returns the
	// rule that is broken: move.Rule to agree, which is empty if all is well,
	// nothing to excuse the move, or a rule of the game's own. It must only read
	// the session, and every peer should have the same one. In a room of over 32,
	// it sees only the snapshots that come straight from their owners.
	Validator func(object *Object, move Evidence) Rule
	// OnTick is called inside Update after every tick, when [Session.Time] and
	// [Object.Shown] are that tick's. It may do anything but call Update.
	OnTick func()
	// Stopwatch times the ticks, to rate this peer as a host. The default is
	// time.Now. A simulation that must repeat exactly passes its virtual clock.
	Stopwatch func() time.Time
}

// Smoothing is a way to show objects that other peers simulate.
type Smoothing uint8

const (
	// Interpolate shows them slightly in the past, on their true path.
	Interpolate Smoothing = iota
	// Predict shows them at the present, by simulating them between snapshots.
	Predict
)

// Precision sets the steps and ranges of snapshots. Zero fields take their
// defaults. A value beyond its range is sent as the nearest within, and
// reported as a [Problem].
type Precision struct {
	Position     float64 // metres; 1/1024 by default
	RotationBits int     // for each of three components; 12
	Velocity     float64 // m/s; 1/512
	Spin         float64 // rad/s; 1/512
	MaxVelocity  float64 // m/s along each axis; 512
	MaxSpin      float64 // rad/s about each axis; 512
}

// minBudget carries the heartbeat with a little to spare.
const minBudget = 24

func (c Config) withDefaults() Config {
	c.SendRate = cmp.Or(c.SendRate, 20)
	c.Budget = cmp.Or(c.Budget, 256)
	if c.Stopwatch == nil {
		c.Stopwatch = time.Now
	}
	if c.Grant == nil {
		c.Grant = func(object *Object, _ string) bool { return !object.Held() }
	}
	return c
}

// Validate reports the first setting that NewSession would refuse.
func (c Config) Validate() error {
	c = c.withDefaults()
	err := cmp.Or(
		check.Within("FitnessBias", c.FitnessBias, -0.5, 0.5),
		check.Within("SendRate", c.SendRate, 1, physics.MaxStepRate),
		check.Within("Budget", c.Budget, minBudget, 1_000_000),
		check.Within("UploadLimit", cmp.Or(c.UploadLimit, minBudget), minBudget, 1_000_000),
		check.Within("Smoothing", c.Smoothing, Interpolate, Predict),
		check.Within("Delay", c.Delay, 0, time.Second),
		check.Rules(c.rules()),
	)
	if err == nil && c.Smoothing == Predict && c.Delay != 0 {
		err = errors.New("a delay needs interpolation: prediction shows the present")
	}
	if err == nil && c.Rules.Audit && c.Engine != nil {
		err = errors.New("an audit needs the built-in engine: use a Validator with the game's own")
	}
	if err == nil && c.Scene != nil {
		err = cmp.Or(check.Within("the number of bodies", len(c.Scene.Bodies), 0, MaxObjects), c.Scene.Validate())
	}
	if err == nil && c.Scene != nil {
		_, err = world.LevelsOf(c.Scene.Named())
		err = cmp.Or(err, values.Check(c.Scene.Values))
	}
	return err
}

func (c Config) rules() packet.Rules {
	p, f := c.Precision, compress.DefaultFormat()
	f.TickRate = cmp.Or(c.TickRate, 60)
	f.PositionStep, f.RotationBits = cmp.Or(p.Position, 1.0/1024), cmp.Or(p.RotationBits, 12)
	f.VelocityStep, f.MaxVelocity = cmp.Or(p.Velocity, 1.0/512), cmp.Or(p.MaxVelocity, 512)
	f.SpinStep, f.MaxSpin = cmp.Or(p.Spin, 1.0/512), cmp.Or(p.MaxSpin, 512)
	if c.Scene != nil && c.Scene.Gravity != nil {
		f.Gravity = *c.Scene.Gravity
	}
	quota := authority.Quota{Floor: cmp.Or(c.MinHosts, 5), Share: cmp.Or(c.HostShare, 0.2)}
	return packet.Rules{Format: f, CellSize: cmp.Or(c.CellSize, 256), Quota: quota, Conduct: packet.Conduct(c.Rules)}
}

// Rules bound what the owner of an object may do with it. A zero field sets no
// bound, except where it says otherwise. docs/design/cheats.md has the details.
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
