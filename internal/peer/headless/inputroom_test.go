package headless

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/recording"
	"github.com/baton/baton/scene"
)

// newMatch is a pair in lockstep, of which each records to its name in a folder.
func newMatch(t *testing.T, syncTest int) (p *pair, folder string) {
	p, folder = &pair{T: t, network: netsim.New(1)}, t.TempDir()
	p.network.SetConditions(netsim.Conditions{Delay: 20 * time.Millisecond})
	world := &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 400), scene.Car("car")}}
	join := func(name string) *player {
		node := p.network.Join(name)
		room, err := open(node, Options{
			Mode: Lockstep, Players: 2, SyncTest: syncTest, Session: baton.Config{Scene: world}, Record: NewRecorder(filepath.Join(folder, name)),
		})
		p.must(err)
		return &player{Room: room, node: node}
	}
	p.a, p.b = join("a"), join("b")
	p.until("the match is on", func() bool { return p.a.saw("confirmed tick=60 ") })
	return p, folder
}

// spoil pushes a's car without an input.
func (p *pair) spoil() {
	world := p.a.Room.(recordedRoom).Room.(*inputRoom).world
	car, _ := world.Object("car", 1)
	p.must(world.World().ApplyImpulse(car.ID, fixed.Vec3{X: 500 * fixed.One}))
}

func TestADesyncIsReportedAndTheRefereeSeesIt(t *testing.T) {
	p, folder := newMatch(t, 0)
	p.spoil()
	// Between two the vote is tied, and the first player's world is kept.
	p.until("b is restored", func() bool {
		return p.a.saw(`desync peer="b"`) && p.b.saw(`restored peer="a"`) && p.b.saw("confirmed tick=180 ")
	})
	p.must(p.a.Close(), p.b.Close())
	for _, c := range []struct {
		file    string
		options ReplayOptions
		fails   bool
		want    string
	}{
		{"a", ReplayOptions{}, true, "wrong hash at tick"},
		{"b", ReplayOptions{AllowRestores: true}, false, "no input accounts for"},
		{"b", ReplayOptions{}, true, "its inputs do not lead to"},
		{"b", ReplayOptions{JSON: true}, true, `"confirmed","tick":180`},
		{"b", ReplayOptions{To: time.Second}, false, "60 hashes were as recorded"},
		{"b", ReplayOptions{From: time.Hour}, true, "before 1h"},
	} {
		player, err := recording.Open(filepath.Join(folder, c.file))
		p.must(err)
		var out bytes.Buffer
		if err = Replay(t.Context(), player, &out, c.options); err != nil {
			out.WriteString(err.Error())
		}
		if p.must(player.Close()); (err != nil) != c.fails || !strings.Contains(out.String(), c.want) {
			t.Errorf("%+v gave %v:\n%s", c, err, &out)
		}
	}
}

func TestAPeerInTheWrongModeFails(t *testing.T) {
	for _, mode := range []Mode{State, Rollback} {
		p, _ := newMatch(t, 0)
		node := p.network.Join("odd")
		room, err := open(node, Options{Mode: mode})
		p.must(err)
		odd := &player{Room: room, node: node}
		p.until("it fails", func() bool {
			err = odd.Update(node.Now(), odd)
			return err != nil
		})
		if !strings.Contains(err.Error(), "lockstep mode") || odd.saw("ready") {
			t.Errorf("in %s mode it saw %q, and ended with %v", mode, odd.events, err)
		}
		p.must(odd.Close(), p.a.Close(), p.b.Close())
	}
}

func TestBadSettingsAreRefusedBeforeJoiningOrRecording(t *testing.T) {
	_, err := Join(t.Context(), Options{Mode: Rollback, InputDelay: 999})
	if err == nil || !strings.Contains(err.Error(), "InputDelay is 999") {
		t.Errorf("got %v", err)
	}
}

func TestSyncTestEndsThePeerAndNamesTheBody(t *testing.T) {
	p, _ := newMatch(t, 2)
	p.spoil()
	p.network.Advance(time.Second / 30)
	if err := p.a.Update(p.a.node.Now(), p.a); err == nil || !strings.Contains(err.Error(), `body "car"`) {
		t.Errorf("got %v", err)
	}
	p.must(p.a.Close(), p.b.Close())
}

func TestAnInputJustBeforeLeavingCounts(t *testing.T) {
	p, _ := newMatch(t, 0)
	p.must(p.b.Spawn(scene.Sphere("gift", 0.5, 1)))
	p.b.Leave()
	p.until("b has departed", p.b.Departed)
	if !p.b.saw(`spawned object="gift"`) {
		t.Errorf("b saw %q", p.b.events)
	}
	p.must(p.a.Close(), p.b.Close())
}
