package main

import (
	"errors"
	"iter"
	"time"

	"github.com/ByteArena/box2d"
	"github.com/baton/baton"
	"github.com/baton/baton/geom"
)

// engine puts Box2D under a session. Its plane is Baton's x and y, and its
// angles are turns about z.
type engine struct {
	world  box2d.B2World
	bodies map[baton.BodyID]*box2d.B2Body
}

func newEngine() *engine {
	return &engine{world: box2d.MakeB2World(box2d.MakeB2Vec2(0, -9.81)), bodies: map[baton.BodyID]*box2d.B2Body{}}
}

func flat(v baton.Vec3) box2d.B2Vec2 { return box2d.MakeB2Vec2(v[0], v[1]) }

func angle(q baton.Quat) float64 { return q.Vector()[2] }

func (e *engine) Add(id baton.BodyID, body baton.Body) error {
	fixture := box2d.MakeB2FixtureDef()
	fixture.Friction, fixture.Restitution = body.Friction, body.Restitution
	switch {
	case body.Sphere > 0:
		circle := box2d.NewB2CircleShape()
		circle.M_radius, fixture.Shape = body.Sphere, circle
	case body.Box[0] > 0:
		box := box2d.NewB2PolygonShape()
		box.SetAsBox(body.Box[0]/2, body.Box[1]/2)
		fixture.Shape = box
	default:
		return errors.New("this game has only boxes and balls")
	}
	var unit box2d.B2MassData
	fixture.Shape.ComputeMass(&unit, 1)
	fixture.Density = body.Mass / unit.Mass

	def := box2d.MakeB2BodyDef()
	def.UserData, def.Position, def.Angle = id, flat(body.Pos), angle(body.Rot)
	def.LinearVelocity, def.AngularVelocity, def.Awake = flat(body.Vel), body.Spin[2], !body.Asleep
	def.LinearDamping, def.AngularDamping = body.LinearDamping, body.AngularDamping
	if !body.Static() {
		def.Type = box2d.B2BodyType.B2_dynamicBody
	}
	e.bodies[id] = e.world.CreateBody(&def)
	e.bodies[id].CreateFixtureFromDef(&fixture)
	return nil
}

func (e *engine) Remove(id baton.BodyID) {
	e.world.DestroyBody(e.bodies[id])
	delete(e.bodies, id)
}

func (e *engine) SetState(id baton.BodyID, state baton.BodyState) {
	body := e.bodies[id]
	body.SetTransform(flat(state.Pos), angle(state.Rot))
	body.SetLinearVelocity(flat(state.Vel))
	body.SetAngularVelocity(state.Spin[2])
	body.SetAwake(!state.Asleep)
}

func (e *engine) State(id baton.BodyID) baton.BodyState {
	body := e.bodies[id]
	pos, vel := body.GetPosition(), body.GetLinearVelocity()
	return baton.BodyState{Asleep: !body.IsAwake(), Motion: baton.Motion{
		Pos: baton.Vec3{pos.X, pos.Y, 0}, Rot: geom.Rotation(baton.Vec3{0, 0, body.GetAngle()}),
		Vel: baton.Vec3{vel.X, vel.Y, 0}, Spin: baton.Vec3{0, 0, body.GetAngularVelocity()},
	}}
}

func (e *engine) Step(dt time.Duration) {
	const velocityIterations, positionIterations = 8, 3
	e.world.Step(dt.Seconds(), velocityIterations, positionIterations)
}

func (e *engine) Contacts() iter.Seq2[baton.BodyID, baton.BodyID] {
	id := func(fixture *box2d.B2Fixture) baton.BodyID { return fixture.GetBody().GetUserData().(baton.BodyID) }
	return func(yield func(a, b baton.BodyID) bool) {
		for contact := e.world.GetContactList(); contact != nil; contact = contact.GetNext() {
			if contact.IsTouching() && !yield(id(contact.GetFixtureA()), id(contact.GetFixtureB())) {
				return
			}
		}
	}
}

// Contact makes the engine a baton.ContactDetails, so that players who push each other keep their momentum.
func (e *engine) Contact(a, b baton.BodyID) (point, normal baton.Vec3, impulse float64) {
	for edge := e.bodies[a].GetContactList(); edge != nil; edge = edge.Next {
		if contact := edge.Contact; edge.Other == e.bodies[b] && contact.IsTouching() {
			var world box2d.B2WorldManifold
			contact.GetWorldManifold(&world)
			point, normal = baton.Vec3{world.Points[0].X, world.Points[0].Y, 0}, baton.Vec3{world.Normal.X, world.Normal.Y, 0}
			if contact.GetFixtureA().GetBody() != e.bodies[a] {
				normal = normal.Scale(-1)
			}
			for _, p := range contact.GetManifold().Points[:contact.GetManifold().PointCount] {
				impulse += p.NormalImpulse
			}
		}
	}
	return point, normal, impulse
}
