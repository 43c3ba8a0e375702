package physics_test

import (
	"slices"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

func (l lab) eventsOver(seconds float64) (events []physics.Event, kinds []physics.EventKind) {
	l.run(seconds, func() { events = append(events, l.Events()...) })
	for _, event := range events {
		kinds = append(kinds, event.Kind)
	}
	return events, kinds
}

func TestABallCrossesAMeshWithOneContact(t *testing.T) {
	l := onEarth(t)
	ground, id := l.add(body(terrain(10, 1, flat), 0, fixed.Vec3{})), l.add(moving(body(sphere(0.5), 1, vec(-4, 1, 0.2)), 5, 0, 1))
	events, kinds := l.eventsOver(4)
	if !slices.Equal(kinds, []physics.EventKind{physics.ContactBegan, physics.ContactEnded}) {
		t.Fatalf("the events are %v", kinds)
	}
	l.expect("they name the bodies", events[0].A == ground && events[0].B == id && events[1].B == id)
	l.near("the height of the first touch", events[0].Point.Y.Float(), 0, 0.01)
	l.expect("its impulse is no more than stops the fall", events[0].Impulse > 0 && events[0].Impulse < num(3.4))
}

func TestSensorsReportAndDoNotPush(t *testing.T) {
	for _, kind := range []physics.BodyKind{physics.Dynamic, physics.Kinematic} {
		l, def := inSpace(t), moving(crate(-3, 0, 0), 4, 0, 0)
		def.Kind = kind
		id := l.add(def)
		gate := l.add(physics.BodyDef{Shapes: []physics.Shape{
			{Geometry: sphere(0.1), Offset: anchor(0, 5, 0)}, {Geometry: box(1, 1, 1), Sensor: true},
		}})
		events, kinds := l.eventsOver(2)
		if !slices.Equal(kinds, []physics.EventKind{physics.SensorEntered, physics.SensorExited}) {
			t.Fatalf("the events are %v", kinds)
		}
		l.expect("the sensor is A", events[0].Contact == physics.Contact{A: gate, B: id, ShapeA: 1})
		l.nearVec("the crate", l.at(id), vec(5, 0, 0), 1e-5)
	}
}

func TestRemovalEndsContacts(t *testing.T) {
	l := onEarth(t, floor())
	id := l.add(crate(0, 0.5, 0))
	l.run(1)
	l.ok(l.RemoveBody(id))
	events, _ := l.eventsOver(0.1)
	l.expect("the next step says so", len(events) == 1 && events[0].Kind == physics.ContactEnded && events[0].B == id)
	l.expect("no pair is left", l.Stats().Pairs == 0)
}

func TestLayersAndMasks(t *testing.T) {
	for mask, stops := range map[uint32]bool{0: true, 4: true, 3: false} {
		ground, def := floor(), crate(0, 2, 0)
		ground.Shapes[0].Layers, def.Shapes[0].Mask = 4, mask
		l := onEarth(t, ground)
		id := l.add(def)
		l.run(2)
		l.expect("the mask decides", l.at(id).Y > 0 == stops)
	}
}

func TestABodyStopsAtTheEdgeOfTheWorld(t *testing.T) {
	l := onEarth(t)
	id := l.add(crate(0, 1-physics.MaxPosition.Float(), 0))
	_, kinds := l.eventsOver(2)
	l.expect("it is reported once", slices.Equal(kinds, []physics.EventKind{physics.LeftWorld}))
	l.expect("it sleeps at the edge", l.state(id).Asleep && l.at(id).Y == -physics.MaxPosition)
}
