package baton

import (
	"cmp"
	"errors"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/packet"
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
	// the session, and every peer should have the same one.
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
