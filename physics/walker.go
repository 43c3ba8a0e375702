package physics

import (
	"sort"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// A character collides as a capsule with no friction, except with its ground.
// There a leg takes the place of contacts: one row bears its weight straight up,
// so that it cannot slide, and two drive it level. After the step it is set down
// on the ground at its new place, which takes it up and down steps.

const (
	// lightestFooting is how many times lighter than its character the ground seems, at most. See lightestGround.
	lightestFooting = 2
	// maxObstacles is how many of the bodies that a character leans on bound its force.
	maxObstacles = 4
	// maxStack is how many legs, one under another, feel a character's weight from the start of a substep.
	maxStack = 8
	// airReach is how far under a character in the air is still the ground that it steers over.
	airReach = 4 * qmath.Metre
	// launchSpeed is the gain of upward speed in a step that throws a character off its ground.
	launchSpeed = qmath.Metre
)

// walker is an upright character while it is being solved. Impulses are in their struts' units.
type walker struct {
	slot   int32
	ground footing // its body is -1 in the air
	// highest is the height above the centre of its foot of the highest edge that it may step on.
	highest int64
	// onLeg is false where the leg cannot be trusted, and contacts bear the character.
	onLeg bool
	// bore says that the leg bore it in some substep, and rise how fast it climbed in the last such.
	bore bool
	rise fixed.Num

	leg, drive     solver.Strut
	support, x, z  solver.StrutRow
	legMass        solver.Mass
	slope          fixed.Vec2 // metres of height for each metre along x and z
	gap            fixed.Num
	weight         fixed.Num // the impulse of a substep that the leg bears at rest
	load           fixed.Num // the speed that the leg gives in this substep
	bearing        bool
	wanted, swerve fixed.Vec2 // swerve is what the ground's turning adds to its velocity in a substep
	maxImpulse     fixed.Num
	locked         Axes // those that it cannot move along

	obstacles     [maxObstacles]obstacle
	obstacleCount int
	leaning       bool
	// blow is the speed of the fastest body that is coming at it.
	blow   int64
	before qmath.Vec // its velocity as the step began
}

// obstacle is a level direction in which a character may push with only so much force.
type obstacle struct {
	direction fixed.Vec2
	limit     fixed.Num // in N, and once the drive is set, as an impulse
}

func plane(v fixed.Vec3) fixed.Vec2 { return fixed.Vec2{X: v.X, Y: v.Z} }

// prepareCharacters finds the ground of each awake character, and edits its contacts.
func (w *World) prepareCharacters() {
	w.walkers = w.walkers[:0]
	for slot := range w.restricted.All {
		b := &w.bodies[slot]
		if b.model.def.Character == nil || !w.activityOf(slot).dynamic {
			continue
		}
		w.unmarkWheels(slot)
		velocity := &w.solved[w.indices[slot]].Velocity
		if b.isDown() {
			velocity.Set(velocity.Linear(), w.damped(velocity.Angular(), fallenDamping))
			continue
		}
		w.walkers = append(w.walkers, walker{slot: slot, locked: b.model.def.LockPosition, before: b.velocity.Vec()})
		k := &w.walkers[len(w.walkers)-1]
		w.findFooting(k)
		w.editContacts(k)
		spin := int64(b.controls.Y)
		if k.ground.body >= 0 {
			w.markWheel(slot, &k.ground)
			spin += int64(w.bodies[k.ground.body].spin.Y)
		}
		velocity.Set(velocity.Linear(), qmath.Vec{Y: qmath.Clamp(spin, b.model.maxSpin)})
		w.prepareLeg(k)
		w.prepareDrive(k)
	}
	w.weighCharacters()
}

// findFooting finds the ground that a character stands on, or will land on in this step.
func (w *World) findFooting(k *walker) {
	b := &w.bodies[k.slot]
	fall := max(-qmath.Mul(int64(b.velocity.Y), w.step), 0)
	k.ground = w.findFoothold(k.slot, groundTolerance, groundTolerance+fall, anyHeight)
	if k.ground.body < 0 {
		return
	}
	gap, separation := k.ground.distance, w.separation(b, &k.ground)
	if separation > liftOffSpeed || gap > groundTolerance-min(qmath.Mul(separation, w.step), 0) {
		k.ground.body = -1
		return
	}
	k.gap = qmath.MeasureNum(max(gap, 0))
	k.highest = qmath.Measure(k.ground.spot.Y-b.foot().Y) + gap + b.model.posture.step
	stride := level(b.velocity.Vec().Sub(w.bodies[k.ground.body].pointVelocity(k.ground.spot))).Scale(w.step).Len()
	k.onLeg = stride <= max(b.model.posture.step, b.model.parts[0].Radius) && !w.isUnderCeiling(k.slot)
}

// normalTo returns a pair's normal as it points to one of its bodies.
func (w *World) normalTo(slot, pair int32) qmath.Vec {
	if w.pairs[pair].a == slot {
		return w.manifolds[pair].Normal.Vec().Neg()
	}
	return w.manifolds[pair].Normal.Vec()
}

func (w *World) isUnderCeiling(slot int32) bool {
	for pair, other := range w.pairGraph.Edges(slot) {
		if w.pairs[pair].points > 0 && w.normalTo(slot, pair).Y < -minSupport && !w.bodies[slot].outweighs(&w.bodies[other]) {
			return true
		}
	}
	return false
}

// editContacts drops the contacts that the leg stands in for, makes walls of
// slopes that are too steep, and notes what the character leans on.
func (w *World) editContacts(k *walker) {
	b := &w.bodies[k.slot]
	for _, pair := range w.sortedEdges(&w.pairGraph, k.slot) {
		p, m := &w.pairs[pair], &w.manifolds[pair]
		if p.points == 0 || p.spinning { // the contact of a fast spin is found anew in each substep
			continue
		}
		p.slack = 0 // an edited contact cannot be reused
		normal, other := w.normalTo(k.slot, pair), p.a+p.b-k.slot
		walkable, light := normal.Y >= b.model.posture.minUp, b.outweighs(&w.bodies[other])
		// What is light bounces off a character, but a character never bounces.
		if m.Friction = 0; walkable || !light {
			m.Restitution = 0
		}
		if k.onLeg && p.partOf(k.slot) == 0 && (walkable || normal.Y > -minSupport && w.canStepOver(k, p)) {
			p.points = 0
			continue
		}
		outward, width := level(normal).Normalize()
		if walkable || width < minSupport {
			continue
		}
		touches := m.Load > 0 || m.LeastGap() <= w.touchGap
		// A level normal would miss a ball's centre, and so take its spin for a way out.
		if k.onLeg && normal.Y > 0 && (!light || !w.bodies[other].model.ball) {
			makeWall(m, width)
		}
		switch {
		case !k.onLeg && normal.Y > minSupport && touches:
			k.addObstacle(outward, 0)
		case w.bodies[other].kind != Static:
			k.leaning = k.leaning || touches
			k.addObstacle(outward, b.model.def.Character.Strength)
			k.blow = max(k.blow, w.closingSpeed(k, &w.bodies[other], outward))
		}
	}
}

func (k *pairKey) partOf(slot int32) uint8 {
	if slot == k.a {
		return k.partA
	}
	return k.partB
}

// makeWall turns a contact's normal level, given the length of its level part.
func makeWall(m *manifold, width int64) {
	normal, _ := level(m.Normal.Vec()).Normalize()
	m.Normal = normal.Pack()
	for i := range m.Points[:m.Count] {
		m.Points[i].Gap = solver.Gap(qmath.Clamp(int64(m.Points[i].Gap)<<qmath.RatioBits/width, 1<<30))
	}
}

func (k *walker) addObstacle(outward qmath.Vec, force fixed.Num) {
	if k.obstacleCount < maxObstacles {
		k.obstacles[k.obstacleCount] = obstacle{plane(outward.Neg().RatioVec3()), force}
		k.obstacleCount++
	}
}

// closingSpeed returns how fast another body moves toward a character, over the character's ground.
func (w *World) closingSpeed(k *walker, other *body, toward qmath.Vec) int64 {
	at := w.bodies[k.slot].centre()
	velocity := other.pointVelocity(at)
	if k.ground.body >= 0 {
		velocity = velocity.Sub(w.bodies[k.ground.body].pointVelocity(at))
	}
	return velocity.Dot(toward)
}

// canStepOver reports whether the shape that a character meets in a pair is a step that it can climb.
func (w *World) canStepOver(k *walker, p *pair) bool {
	b, other, h := &w.bodies[k.slot], p.a+p.b-k.slot, &w.querier
	foot, obstacle := b.foot(), &w.bodies[other]
	obstacle.place(&obstacle.model.parts[p.partOf(other)], p.triangle, foot, &h.a)
	b.place(&b.model.parts[0], 0, foot, &h.b)
	m := &h.manifold
	if h.collider.Collide(&h.a, &h.b, contactMargin+b.model.reach, m); m.Count == 0 {
		return false
	}
	top := m.Points[0].Position.Sub(m.Normal.Scale(m.Points[0].Separation))
	for _, point := range m.Points[1:m.Count] {
		if onObstacle := point.Position.Sub(m.Normal.Scale(point.Separation)); onObstacle.Y > top.Y {
			top = onObstacle
		}
	}
	edge := footing{strike{body: other}, foot.Add(top.MeasureVec3())}
	return w.isStep(k.slot, foot, &edge, k.highest) &&
		w.hasHeadroom(k.slot, b.head().Add(level(top).MeasureVec3()), top.Y+b.model.parts[0].Radius)
}

func (w *World) prepareLeg(k *walker) {
	if !k.onLeg {
		return
	}
	under := w.party(k.ground.body)
	k.legMass = *under.Mass
	k.legMass.Inverse = min(k.legMass.Inverse, lightestFooting*w.bodies[k.slot].model.inverseMass)
	under.Mass = &k.legMass
	k.leg.Set(w.party(k.slot), under)
	k.leg.Aim(&k.support, up, qmath.Vec{}, w.armTo(k.ground.body, k.ground.spot))
	k.slope = fixed.Vec2{X: fixed.Ratio(-k.ground.normal.X, k.ground.normal.Y), Y: fixed.Ratio(-k.ground.normal.Z, k.ground.normal.Y)}
}

// armTo returns the way from a body's centre of mass to a point, or zero if the body is not moving.
func (w *World) armTo(slot int32, point fixed.Vec3) qmath.Vec {
	if w.indices[slot] == 0 {
		return qmath.Vec{}
	}
	return qmath.Measures(point.Sub(w.bodies[slot].centre()))
}

// prepareDrive sets up the rows that bring a character to its wanted velocity.
func (w *World) prepareDrive(k *walker) {
	b := &w.bodies[k.slot]
	under, acceleration := k.ground, b.model.def.Character.Acceleration
	if k.wanted = plane(b.wantedVelocity().MeasureVec3()); under.body < 0 {
		if k.wanted == (fixed.Vec2{}) {
			return // it flies on as it was thrown
		}
		c := w.ownRay(k.slot, b.foot(), down, airReach)
		under.strike, acceleration = w.cast(&w.querier, &c), b.model.def.Character.AirAcceleration
		under.spot = c.origin.Add(under.point.MeasureVec3())
	}
	// The ground feels the drive only while that balances a push on something else.
	// So a passenger neither steers a vehicle by standing on it, nor propels it by leaning on its cab.
	ground, arm := solver.Party{Body: &w.solved[0], Mass: &w.masses[0]}, qmath.Vec{}
	if under.body >= 0 {
		centre := b.centre()
		arm = w.armTo(under.body, fixed.Vec3{X: centre.X, Y: under.spot.Y, Z: centre.Z})
		k.swerve = plane(w.swerveAt(&w.bodies[under.body], arm))
		ground = w.party(under.body)
		if feels := k.ground.body >= 0 && (k.leaning || w.jointGraph.Degree(k.slot) > 0); !feels {
			ground.Mass = &w.masses[0]
		}
	}
	k.drive.Set(w.party(k.slot), ground)
	k.drive.Aim(&k.x, qmath.Vec{X: qmath.Unit}, qmath.Vec{}, arm)
	k.drive.Aim(&k.z, qmath.Vec{Z: qmath.Unit}, qmath.Vec{}, arm)
	impulseOf := func(force fixed.Num) fixed.Num {
		return min(force.Mul(w.substep).Mul(k.drive.InverseMassSum), MaxSpeed)
	}
	k.maxImpulse = impulseOf(acceleration.Mul(b.model.def.Mass))
	for i := range k.obstacles[:k.obstacleCount] {
		k.obstacles[i].limit = impulseOf(k.obstacles[i].limit)
	}
	if k.ground.body < 0 {
		// In the air it steers, but never brakes a flight in the direction that it wants.
		direction := k.wanted.Normalize()
		k.wanted = direction.Scale(max(k.wanted.Len(), k.speed().Dot(direction)))
	}
}

// speed returns a character's level velocity over its ground.
func (k *walker) speed() fixed.Vec2 {
	return fixed.Vec2{X: k.drive.Speed(&k.x), Y: k.drive.Speed(&k.z)}
}

// weighCharacters gives each leg the weight of its character, and of those who stand on that.
func (w *World) weighCharacters() {
	for i := range w.walkers {
		k := &w.walkers[i]
		fall := qmath.MeasureNum(max(-w.courses[w.indices[k.slot]].Gain.Linear().Y, 0))
		weight := fall.Mul(w.bodies[k.slot].model.def.Mass)
		for height := 0; height < maxStack && k != nil && k.onLeg; height++ {
			k.weight = (k.weight + weight.Mul(k.leg.InverseMassSum)).Clamp(0, MaxSpeed)
			k = w.walkerOf(k.ground.body)
		}
	}
}

// walkerOf returns nil unless a body is an awake and upright character.
func (w *World) walkerOf(slot int32) *walker {
	if w.bodies[slot].model.def.Character == nil {
		return nil
	}
	if i, ok := sort.Find(len(w.walkers), func(i int) int { return int(slot - w.walkers[i].slot) }); ok {
		return &w.walkers[i]
	}
	return nil
}

// warmLegs starts a substep with each leg's weight. Tyres and other legs that are solved
// before it must feel that already, or what stands on them would creep and never sleep.
func (w *World) warmLegs() {
	for i := range w.walkers {
		if k := &w.walkers[i]; k.onLeg {
			k.leg.Apply(&k.support, k.weight)
			k.load = k.weight.Mul(k.support.InverseMass)
		}
	}
}

// driveCharacters applies the legs' impulses of one substep, counted from 0.
func (w *World) driveCharacters(substep int) {
	rate := fixed.Num(w.substepRate)
	for i := range w.walkers {
		k := &w.walkers[i]
		// The weight goes on first: until then, light ground has the speed that its contacts gave it in answer.
		k.bear(0, rate)
		var change fixed.Vec2
		if k.maxImpulse > 0 {
			change = k.walk(k.swerve.Scale(fixed.FromInt(substep) + fixed.Half))
		}
		// The leg pulls down only as far as the walk's change of velocity needs, to follow a slope.
		k.bear(min(k.slope.Dot(change), 0), rate)
		k.noteBearing(w.substep)
	}
}

// walk drives a character toward its wanted velocity, over ground that has gained a velocity. It returns the change.
func (k *walker) walk(gained fixed.Vec2) fixed.Vec2 {
	speed := k.speed().Sub(gained)
	mobility := fixed.Vec2{X: k.x.InverseMass, Y: k.z.InverseMass}
	impulseFor := func(change fixed.Vec2) fixed.Vec2 {
		// A locked axis would take all of the drive, to no effect.
		if k.locked&AxisX != 0 {
			change.X = 0
		}
		if k.locked&AxisZ != 0 {
			change.Y = 0
		}
		return fixed.Vec2{X: change.X.Div(mobility.X), Y: change.Y.Div(mobility.Y)}
	}
	impulse := impulseFor(k.wanted.Sub(speed))
	for _, o := range k.obstacles[:k.obstacleCount] {
		// Strength bounds the push that moves things. To hold its own place it may use all that it has.
		limit := max(o.limit, -impulseFor(speed).Dot(o.direction))
		impulse = impulse.Sub(o.direction.Scale(max(impulse.Dot(o.direction)-limit, 0)))
	}
	if impulse.X.Abs()+impulse.Y.Abs() > k.maxImpulse {
		impulse = impulse.Scale(min(k.maxImpulse.Div(impulse.Len()), fixed.One))
	}
	k.drive.Apply(&k.x, impulse.X)
	k.drive.Apply(&k.z, impulse.Y)
	return impulse.Mul(mobility)
}

// bear keeps a character from sinking into its ground, with a load of at least least.
func (k *walker) bear(least, rate fixed.Num) {
	if !k.onLeg {
		return
	}
	needed := k.load + k.slope.Dot(k.speed()) - k.leg.Speed(&k.support) - k.gap*rate
	load := needed.Clamp(least, 2*MaxSpeed)
	k.leg.Apply(&k.support, (load - k.load).Div(k.support.InverseMass))
	k.load, k.bearing = load, needed >= least
}

// noteBearing follows the gap through a substep, and notes whether the leg bore the character in it.
func (k *walker) noteBearing(substep fixed.Num) {
	if !k.onLeg {
		return
	}
	rise := k.slope.Dot(k.speed())
	k.gap = max(k.gap+(k.leg.Speed(&k.support)-rise).Mul(substep), 0)
	if k.bearing {
		k.bore, k.rise = true, rise
	}
}

// settleCharacters ends a step: it knocks over the characters that were struck, and sets the others down.
func (w *World) settleCharacters() {
	for i := range w.walkers {
		k := &w.walkers[i]
		b := &w.bodies[k.slot]
		change, threshold := level(b.velocity.Vec().Sub(k.before)), qmath.Measure(b.model.def.Character.ToppleSpeed)
		switch {
		case threshold > 0 && k.blow > threshold && change.Len() > threshold:
			w.topple(k.slot, change)
		case k.bore:
			w.setDown(k)
		}
	}
}

// setDown puts a character on the ground at its new place, and turns its velocity along that.
func (w *World) setDown(k *walker) {
	b, rise := &w.bodies[k.slot], qmath.Measure(k.rise)
	if int64(b.velocity.Y)-w.bodies[k.ground.body].pointVelocity(k.ground.spot).Y-rise > launchSpeed {
		return
	}
	reach := b.model.posture.step + groundTolerance
	f := w.findFoothold(k.slot, reach, reach, k.highest)
	if f.body < 0 || b.model.def.LockPosition&AxisY != 0 {
		return
	}
	velocity := b.velocity.Vec()
	velocity.Y += f.rise(velocity.Sub(w.bodies[f.body].pointVelocity(f.spot))) - rise
	b.velocity = velocity.Limit(speedLimit).Pack()
	if qmath.Abs(f.distance) > qmath.Millimetre/20 {
		b.position.Y = (b.position.Y - qmath.MeasureNum(f.distance)).Clamp(-MaxPosition, MaxPosition)
		w.stale.Add(k.slot)
	}
	w.rebound(k.slot)
}
