package physics

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/baton/baton/physics/internal/bitset"
	"github.com/baton/baton/physics/internal/coder"
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
)

// The portable form is magic, the world's revision in a byte, the numbers of
// [codec.world], and a little-endian CRC-32 of all that.
const magic = "BATONPHY"

// AppendBinary appends the portable form of the world, which is the same on every machine.
func (w *World) AppendBinary(dst []byte) ([]byte, error) {
	w.configure()
	c := codec{coder.Writer(append(append(dst, magic...), byte(w.revision))), &catalogue{}}
	c.world(&w.state)
	return binary.LittleEndian.AppendUint32(c.Bytes(), crc32.ChecksumIEEE(c.Bytes()[len(dst):])), nil
}

// MarshalBinary returns the portable form of the world.
func (w *World) MarshalBinary() ([]byte, error) { return w.AppendBinary(nil) }

// UnmarshalBinary replaces the world, and its Config except Workers, with a
// portable form. The world takes the revision that it was saved with: see
// [World.Upgrade]. Any bytes are safe to pass. On an error, which wraps
// [ErrCorrupt], nothing changes.
func (w *World) UnmarshalBinary(data []byte) error {
	end := len(data) - crc32.Size
	switch {
	case end <= len(magic) || !bytes.HasPrefix(data, []byte(magic)):
		return fmt.Errorf("%w: it does not start as one", ErrCorrupt)
	case data[len(magic)] < 1 || data[len(magic)] > Revision:
		return fmt.Errorf("%w: it has version %d, and this program reads 1 to %d", ErrCorrupt, data[len(magic)], Revision)
	case binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]):
		return fmt.Errorf("%w: it is damaged or cut short", ErrCorrupt)
	}
	var loaded state
	loaded.config.Revision = int(data[len(magic)])
	c := codec{coder.Reader(data[len(magic)+1 : end]), &catalogue{}}
	c.world(&loaded)
	if c.require(len(c.Bytes()) == 0, "there are bytes after its end"); c.Err() != nil {
		return fmt.Errorf("%w: %w", ErrCorrupt, c.Err())
	}
	w.state, w.events = loaded, w.events[:0]
	return nil
}

// world codes a state. When reading, it checks each part and rebuilds the trees and graphs.
func (c *codec) world(s *state) {
	c.header(s)
	for slot := range list(&c.Coder, "the number of bodies", &s.bodies, MaxBodies) {
		c.body(s, int32(slot))
	}
	if list(&c.Coder, "the number of pairs", &s.pairs, MaxPairs); c.Reading() {
		s.manifolds = resize(s.manifolds, len(s.pairs))
	}
	for slot := range s.pairs {
		c.pair(s, int32(slot))
	}
	for slot := range list(&c.Coder, "the number of joints", &s.joints, MaxJoints) {
		c.joint(s, int32(slot))
	}
	for i := range list(&c.Coder, "the number of events", &s.pending, MaxPairs) {
		e := &s.pending[i]
		coder.Within(&c.Coder, "a kind of event", &e.Kind, ContactBegan, LeftWorld)
		coder.Ints(&c.Coder, &e.A.slot, &e.A.generation, &e.B.slot, &e.B.generation)
		coder.Within(&c.Coder, "a shape", &e.ShapeA, 0, MaxShapes-1)
		coder.Within(&c.Coder, "a shape", &e.ShapeB, 0, MaxShapes-1)
	}
}

func (c *codec) header(s *state) {
	config := s.config
	c.vec3(&config.Gravity)
	coder.Within(&c.Coder, "the step rate", &config.StepRate, MinStepRate, MaxStepRate)
	coder.Within(&c.Coder, "the number of substeps", &config.Substeps, 1, MaxSubsteps)
	c.Flags(&config.NoSleep, &s.pairsFull)
	if coder.Int(&c.Coder, &s.steps); c.Reading() {
		c.Fail(config.validate())
		s.settings = newSettings(config)
	}
}

// member codes whether a slot is in each of some sets, and returns the first answer.
func (c *codec) member(slot int32, sets ...*bitset.Set) bool {
	packed := 0
	for i, set := range sets {
		if set.Has(slot) {
			packed |= 1 << i
		}
	}
	if coder.Within(&c.Coder, "a slot's flags", &packed, 0, 1<<len(sets)-1); c.Reading() {
		c.require(packed == 0 || packed&1 != 0, "a free slot has flags")
		for i, set := range sets {
			set.Put(slot, packed>>i&1 != 0)
		}
	}
	return packed&1 != 0 && c.Err() == nil
}

func (c *codec) body(s *state, slot int32) {
	b := &s.bodies[slot]
	coder.Int(&c.Coder, &b.generation)
	if !c.member(slot, &s.bodySlots.Used, &s.awake, &s.justSlept, &s.stale, &s.placed, &s.rebounded) {
		return
	}
	c.model(&b.model)
	coder.Within(&c.Coder, "a kind of body", &b.kind, Dynamic, Static)
	c.vec3(&b.position)
	coder.Ints(&c.Coder, &b.rotation.X, &b.rotation.Y, &b.rotation.Z, &b.rotation.W, &b.roll)
	c.vec32(&b.velocity, &b.spin, &b.push, &b.twist, &b.controls, &b.bounds.Min, &b.bounds.Max)
	coder.Within(&c.Coder, "a body's rest", &b.rest, 0, s.sleepAfter)
	if coder.Int(&c.Coder, &b.userData); s.revision >= 2 && c.Err() == nil {
		c.bodySinceV2(b)
	}
	if !c.Reading() || c.Err() != nil {
		return
	}
	s.restricted.Put(slot, b.model.restricted)
	c.Fail(first(checkPosition("position", b.position), b.checkControls(), s.checkRevision(b.model.restricted, "characters or locked axes")))
	for _, v := range [...]qmath.Vec32{b.velocity, b.spin, b.push, b.twist} {
		c.require(v.Vec().Len() <= speedLimit+qmath.Millimetre, "a body is too fast")
	}
	still := b.velocity == qmath.Vec32{} && b.spin == qmath.Vec32{}
	c.require(b.generation != 0 && (b.kind == Static) == (b.model.def.Kind == Static), "a body does not match its definition")
	c.require(s.awake.Has(slot) && b.kind != Static || !s.awake.Has(slot) && still, "a static or sleeping body moves")
	c.require(b.rotation != qmath.Quat{} && qmath.Rotation(b.rotation.Wide()) == b.rotation, "a rotation is not of unit length")
	if b.setRotation(b.rotation); c.Err() != nil || len(b.model.parts) == 0 {
		return
	}
	// Bounds hold their body, and reach past it by no more than its size and a step at full speed.
	low, high := b.corners()
	from, to := b.bounds.Corners()
	near, far := low.Sub(from).Min(to.Sub(high)), low.Sub(from).Max(to.Sub(high))
	c.require(min(near.X, near.Y, near.Z) >= 0 && max(far.X, far.Y, far.Z) <= 3*qmath.Measure(MaxMovingReach), "a body's bounds do not fit it")
	if c.Err() == nil {
		s.file(slot)
	}
}

// bodySinceV2 codes what a body has from revision 2 on.
func (c *codec) bodySinceV2(b *body) {
	shift, turn := &b.wander[0], &b.wander[1]
	coder.Ints(&c.Coder, &shift[0], &shift[1], &shift[2], &turn[0], &turn[1], &turn[2])
	if b.model.def.Vehicle != nil {
		coder.Int(&c.Coder, &b.hanging)
	}
	// The catalogue holds only the model of a character that stands.
	if p := b.model.posture; p != nil {
		crouched := p.crouched
		if c.Flags(&crouched, &b.wantsCrouch); crouched != p.crouched {
			b.model = p.other
		}
	}
}

func (b *body) checkControls() error {
	if b.model.def.Character != nil {
		return b.characterControls().Validate()
	}
	return b.wideControls().Validate()
}

// slotOf codes the slot of a body that must exist, and returns nil if it does not.
func (c *codec) slotOf(s *state, slot *int32) *body {
	coder.Int(&c.Coder, slot)
	if c.require(*slot >= 0 && s.bodySlots.Used.Has(*slot), "a pair or joint names no body"); c.Err() != nil {
		return nil
	}
	return &s.bodies[*slot]
}

func (c *codec) pair(s *state, slot int32) {
	if !c.member(slot, &s.pairSlots.Used, &s.active) {
		return
	}
	p, m := &s.pairs[slot], &s.manifolds[slot]
	a, b := c.slotOf(s, &p.a), c.slotOf(s, &p.b)
	coder.Ints(&c.Coder, &p.partA, &p.partB)
	coder.Ints(&c.Coder, &p.triangle, &p.slack)
	coder.Within(&c.Coder, "a pair's flags", &p.flags, 0, allPairFlags)
	coder.Within(&c.Coder, "the number of contact points", &p.points, 0, collide.MaxPoints)
	if p.binds() {
		c.vec32(&m.Normal, &m.Centre)
	}
	if p.points > 0 {
		m.Count = int32(p.points)
		c.vec32(&m.Offset, &m.Drag)
		coder.Ints(&c.Coder, &m.Spread, &m.Friction, &m.Restitution, &m.Twist, &m.Load)
	}
	for i := range m.Points[:p.points] {
		c.vec32(&m.Points[i].Anchor)
		coder.Int(&c.Coder, &m.Points[i].Gap)
		coder.Int(&c.Coder, &m.Points[i].Impulse)
	}
	if !c.Reading() || c.Err() != nil {
		return
	}
	first, _ := s.inPairOrder(p.a, p.b)
	c.require(first == p.a && p.a != p.b && b.kind != Static, "a pair's bodies are out of order")
	if c.require(int(p.partA) < len(a.model.parts) && int(p.partB) < len(b.model.parts), "a pair names no shape"); c.Err() != nil {
		return
	}
	mesh := a.model.parts[p.partA].Mesh
	c.require(p.triangle == 0 || mesh != nil && p.triangle > 0 && int(p.triangle) < len(mesh.Triangles), "a pair names no triangle")
	s.pairGraph.Link(slot, p.a, p.b)
}

func (c *codec) joint(s *state, slot int32) {
	j := &s.joints[slot]
	if coder.Int(&c.Coder, &j.generation); !c.member(slot, &s.jointSlots.Used) {
		return
	}
	c.slotOf(s, &j.a)
	c.slotOf(s, &j.b)
	coder.Int(&c.Coder, &j.kind)
	hasExtras := j.jointExtras != jointExtras{}
	if c.Flags(&j.limited, &j.collide, &hasExtras); hasExtras {
		c.nums(&j.cone, &j.spring.Frequency, &j.spring.Damping, &j.spring.Rest, &j.breakForce, &j.breakTorque)
	}
	c.pose(&j.frames[0])
	c.pose(&j.frames[1])
	c.nums(&j.min, &j.max, &j.motor.Speed, &j.motor.MaxTorque)
	for i := range j.impulses.axes {
		if x := &j.impulses.axes[i]; i == mainAxis || j.kind == ConeTwistJoint {
			c.nums(&x.lower, &x.upper, &x.motor)
		}
	}
	for i := range j.impulses.block {
		c.nums(&j.impulses.block[i])
	}
	if !c.Reading() || c.Err() != nil {
		return
	}
	def := s.defOf(j)
	c.Fail(s.checkJoint(&def))
	for _, frame := range j.frames {
		c.require(rotationOf(frame.Rotation).Wide() == frame.Rotation && j.generation != 0, "a joint's frame is not of unit length")
	}
	s.jointGraph.Link(slot, j.a, j.b)
}
