package baton

import (
	"math"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/jitter"
)

// State is what changes about an object.
type State struct {
	Motion
	Asleep bool
	// Word and Data are the game's own: 16 bits, and up to 256 bytes.
	Word uint16
	Data []byte
}

// Controls are a vehicle's inputs.
type Controls struct {
	Throttle float64 // −1 to 1
	Steer    float64 // −1 to 1, positive left
	Brake    float64 // 0 to 1
}

// Object is one body in the room. After it is despawned, it keeps its last values.
type Object struct {
	session     *Session
	id          authority.ObjectID
	slot        BodyID
	birth       packet.Birth
	body        Body
	description string // the body as records spell it; made when first needed
	static      bool
	gone        bool
	mates       []*Object // joined to it

	claim     authority.Claim // the register's, cached
	tag       uint64
	claimedAt time.Duration // uptime
	mine      bool
	seated    bool // held as a driver, not by a grab
	untold    bool // its owner's name was unknown when it changed

	// The logic state, at the latest tick.
	logic     BodyState
	word      uint16
	data      string
	controls  Controls
	teleports uint8

	// While this peer owns it.
	published compress.State
	version   uint64 // counts the changes of published
	changed   bool   // it is on the simulator's list to publish
	clamped   bool   // a value out of range has been reported
	movedAt   time.Duration
	legacy    legacy
	guide     *guide // while the game moves it by poses

	// The held or kept object of the same owner that last pushed it, directly or not.
	pusher   *Object
	pushedAt time.Duration
	hitUntil time.Duration // until then, a direct push counts as recent

	// While another peer does.
	heard    packet.Stamped // the newest from an owner
	parting  packet.Stamped // as this peer let it go
	followed bool           // it is on the simulator's list to follow
	revised  bool           // heard is newer than the logic state
	bumpedAt uint64         // the tick of a collision that heard does not show yet

	track    jitter.Track
	ride     *ride
	scrutiny scrutiny
}

// Name returns the object's name, which is unique in the room.
func (o *Object) Name() string { return o.body.Name }

// Body returns the description that the object was made from. Do not change
// what it points to.
func (o *Object) Body() Body { return o.body }

// Static reports whether the object never moves. It then has no owner.
func (o *Object) Static() bool { return o.static }

// Owner returns the name of the peer that simulates the object. It is empty for
// a static one, and for a moment if this peer has not met the owner.
func (o *Object) Owner() string { return o.session.nameOf(o.claim.Owner) }

// Mine reports whether this peer simulates the object.
func (o *Object) Mine() bool { return o.mine }

// Held reports whether its owner is driving the object or has grabbed it.
func (o *Object) Held() bool { return o.claim.Rank == authority.Held }

// InInterest reports whether the object's state is kept up to date here.
func (o *Object) InInterest() bool {
	return o.mine || o.static || o.session.interest.area.has(o.session.cellOf(o.logic.Pos))
}

// Controls returns what its driver last set.
func (o *Object) Controls() Controls { return o.controls }

// State returns the logic state at [Session.Time], which is what physics
// collides with: exact on the owner, and predicted everywhere else.
func (o *Object) State() State {
	state := State{Motion: o.logic.Motion, Asleep: o.logic.Asleep, Word: o.word}
	if o.data != "" {
		state.Data = []byte(o.data)
	}
	return state
}

// moving tells real motion from the tremor of a body at rest.
func (o *Object) moving() bool { return o.logic.moving() }

func (state *BodyState) moving() bool {
	const speed, spin = 0.05, 0.1
	return !state.Asleep && (state.Vel.Dot(state.Vel) > speed*speed || state.Spin.Dot(state.Spin) > spin*spin)
}

// loose reports whether no player has a hand on the object.
func (o *Object) loose() bool { return o.claim.Rank < authority.Kept }

// quantised returns the logic state as a snapshot has it.
func (o *Object) quantised() (compress.State, compress.Clamped) {
	motion, clamped := o.session.rules.Format.Quantise(o.logic.Motion)
	return compress.State{
		Motion: motion, Tag: o.tag, Awake: !o.logic.Asleep,
		Word: o.word, Data: o.data, Input: o.controls.pack() | o.scrutiny.jostled, Teleports: o.teleports,
	}, clamped
}

// latest returns the newest state that this peer has from an owner, itself included.
func (o *Object) latest() packet.Stamped {
	switch {
	case o.mine:
		state, _ := o.quantised()
		return packet.Stamped{State: state, Tick: o.session.tick}
	case o.parting.Tag != 0 && o.parting.Tick >= o.heard.Tick:
		return o.parting
	default:
		return o.heard
	}
}

const controlSteps = math.MaxInt8

func (c Controls) pack() uint32 {
	step := func(v float64) uint32 { return uint32(uint8(int8(math.Round(v * controlSteps)))) }
	return step(c.Throttle) | step(c.Steer)<<8 | step(c.Brake)<<16
}

func unpackControls(input uint32) Controls {
	value := func(step uint32) float64 { return max(float64(int8(step))/controlSteps, -1) }
	return Controls{Throttle: value(input), Steer: value(input >> 8), Brake: max(value(input>>16), 0)}
}
