package scene

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
)

// simulate returns the bodies' states by name after some steps.
func simulate(t *testing.T, s *Scene, steps int) map[string]physics.State {
	t.Helper()
	world, ids, err := s.Build(s.Config())
	if err != nil {
		t.Fatal(err)
	}
	for range steps {
		world.Step()
	}
	states := make(map[string]physics.State)
	for i, body := range s.Named() {
		states[body.Name], _ = world.State(ids[i])
	}
	return states
}

func TestVersion1KeepsItsMeaning(t *testing.T) {
	s, err := Load("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	n, none := fixed.FromFloat, physics.Pose{Rotation: fixed.QuatIdentity()}
	ball, _ := s.Bodies[1].Def()
	hammer, _ := s.Bodies[4].Def()
	lift, _ := s.Bodies[5].Def()
	car, _ := s.Bodies[8].Def()
	hinge := s.Bodies[9].Joints[0].Def(physics.BodyID{}, physics.BodyID{})
	for i, pair := range [][2]any{
		{s.Config(), physics.Config{Gravity: fixed.Vec3{Y: n(-1.62)}, NoSleep: true, Substeps: 6}},
		{ball, physics.BodyDef{
			State: physics.State{
				Position: vec(geom.Vec3{3, 4, 0}), Rotation: none.Rotation, Velocity: fixed.Vec3{X: n(1)}, Spin: fixed.Vec3{Z: n(-2)},
			},
			Shapes: []physics.Shape{{
				Geometry: physics.Sphere{Radius: n(0.5)}, Friction: n(0.6), Restitution: n(0.5), Layers: 0b1010, Mask: 0b11,
			}},
			Mass: n(1), LinearDamping: n(0.1), AngularDamping: n(0.2), NoSleep: true,
		}},
		{[]fixed.Num{hammer.Shapes[0].Friction, hammer.Shapes[1].Friction}, []fixed.Num{n(0.6), 0}},
		{hammer.Shapes[2], physics.Shape{
			Geometry: physics.Sphere{Radius: n(1)}, Offset: none, Friction: n(0.6), Layers: 0b100, Mask: 0b10, Sensor: true,
		}},
		{lift.Kind, physics.Kinematic},
		{*car.Vehicle, physics.VehicleDef{
			Track: n(1.6), Wheelbase: n(2.8), WheelRadius: n(0.35), Travel: n(0.4), SpringRate: n(1.5), SpringDamping: n(0.7),
			Acceleration: n(5), TopSpeed: n(20), Braking: n(9), Coasting: n(1), MaxSteer: n(0.4), Grip: n(1.1),
		}},
		{[]any{hinge.Limited, hinge.Min, hinge.Motor}, []any{true, n(-1), physics.Motor{Speed: n(0.5), MaxTorque: n(50)}}},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("case %d is %+v, want %+v", i, pair[0], pair[1])
		}
	}

	after := simulate(t, s, 60)
	if spin := after["paddle"].Spin; spin.Dist(fixed.Vec3{Y: n(0.5)}) > n(0.02) {
		t.Errorf("a motor of 0.5 rad/s about y gives the spin %v", spin)
	}
	if at := after["marker"].Position; at != (fixed.Vec3{Y: n(10)}) {
		t.Errorf("a point has moved to %v", at)
	}
}

func TestAHingeTurnsAboutAnyAxis(t *testing.T) {
	for _, axis := range []geom.Vec3{{1, 0, 0}, {-1, 0, 0}, {-1, 1e-6, 0}, {0, 5, 0}, {1, -2, 3}} {
		def := Joint{Type: HingeJoint, Axis: &axis}.Def(physics.BodyID{}, physics.BodyID{})
		if got := def.FrameA.Rotation.Rotate(fixed.Vec3{X: fixed.One}); got.Dist(vec(axis).Normalize()) > fixed.One>>16 {
			t.Errorf("%v became %v", axis, got)
		}
	}
}

func TestTheLimitsThemselvesAreAllowed(t *testing.T) {
	least, most := ranges["edge"].Min, ranges["position"].Max
	simulate(t, &Scene{Bodies: []Body{
		Floor("floor", 4000),
		Box("speck", geom.Vec3{least, least, least}, ranges["mass"].Min).At(most, most, -most),
		Sphere("grain", ranges["radius"].Min, ranges["mass"].Max).At(0, 1, 0),
		Capsule("ball", 1, 0, 1).At(5, 2, 0),
	}}, 1)
}

func TestShippedScenesStartCalmly(t *testing.T) {
	paths, _ := filepath.Glob("../scenes/*.json")
	if len(paths) < 3 {
		t.Fatalf("found only %v", paths)
	}
	for _, path := range paths {
		s, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		after := simulate(t, s, 30)
		for _, body := range s.Bodies {
			if moved := after[body.Name].Position.Dist(vec(body.Pos)); moved > fixed.One {
				t.Errorf("%s: %s moves %v m in half a second", path, body.Name, moved)
			}
		}
	}
}

func TestAHullCanBeACar(t *testing.T) {
	wedge := []geom.Vec3{{-0.9, -0.3, -2}, {0.9, -0.3, -2}, {-0.9, -0.3, 2}, {0.9, -0.3, 2}, {-0.9, 0.3, -2}, {0.9, 0.3, -2}}
	car := Hull("car", wedge, 1000).At(0, 1, 0)
	car.Vehicle = &Vehicle{}
	state := simulate(t, &Scene{Bodies: []Body{Floor("floor", 100), car}}, 300)["car"]
	if height := state.Position.Y.Float(); height < 0.6 || height > 0.8 || !state.Asleep {
		t.Errorf("the car should rest on its wheels, but is %+v", state)
	}
}

// noteSet records whether each field of the definitions in package physics is ever given a value.
func noteSet(value reflect.Value, set map[string]bool) {
	switch kind := value.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Interface:
		noteSet(value.Elem(), set)
	case kind == reflect.Slice:
		for i := range value.Len() {
			noteSet(value.Index(i), set)
		}
	case kind == reflect.Struct && value.Type().PkgPath() == reflect.TypeFor[physics.Config]().PkgPath():
		for field, part := range value.Fields() {
			if name := value.Type().Name() + "." + field.Name; field.IsExported() {
				set[name] = set[name] || !part.IsZero()
				noteSet(part, set)
			}
		}
	}
}

func TestAFileCanSpellEveryFieldOfThePhysics(t *testing.T) {
	s, err := Load("testdata/v1.json")
	if err != nil {
		t.Fatal(err)
	}
	// The program that loads a scene chooses these.
	set := map[string]bool{"Config.StepRate": true, "Config.Workers": true, "Config.Revision": true, "BodyDef.UserData": true, "JointDef.A": true, "JointDef.B": true}
	noteSet(reflect.ValueOf(s.Config()), set)
	// The sample's car has a mount height of 0.
	s.Bodies[8].Vehicle.MountHeight = new(0.1)
	for _, body := range append(s.Bodies, mustParse(t, string(read(t, "testdata/v1-revision2.json"))).Bodies...) {
		def, _ := body.Def()
		noteSet(reflect.ValueOf(def), set)
		for _, joint := range body.Joints {
			noteSet(reflect.ValueOf(joint.Def(physics.BodyID{}, physics.BodyID{})), set)
		}
	}
	for name, given := range set {
		if !given {
			t.Errorf("nothing in the sample gives %s", name)
		}
	}
}

func TestWhatRevision2AddedWorksFromAFile(t *testing.T) {
	states := simulate(t, mustParse(t, string(read(t, "testdata/v1-revision2.json"))), 300)
	for name, want := range map[string]geom.Vec3{"walker": {-15, 0.9, -15}, "puck": {5, 0.5, 5}, "piston": {0, 5.752, 0}, "arm": {0.439, 8.760, 0}} {
		if got := geom.Vec3(states[name].Position.Floats()); got.Dist(want) > 0.002 {
			t.Errorf("the %s is at %v, want %v", name, got, want)
		}
	}
}
