package headless

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// keeper joins a peer that keeps the room in a file, beside a peer a with a scene of its own if it is given one.
func keeper(t *testing.T, path string, running *scene.Scene) *pair {
	p := &pair{T: t, network: netsim.New(1)}
	join := func(name string, options Options) *player {
		node := p.network.Join(name)
		options.Session.Stopwatch = node.Now
		room, err := open(node, options)
		p.must(err)
		joined := &player{Room: room, node: node}
		p.must(room.Update(node.Now(), joined))
		return joined
	}
	file, err := OpenSaveFile(path)
	p.must(err)
	options := Options{Save: file, Session: baton.Config{Scene: &scene.Scene{Bodies: []scene.Body{scene.Point("first")}}}}
	if running != nil {
		p.a = join("a", Options{Session: baton.Config{Scene: running}})
	}
	p.b = join("b", options)
	if running == nil {
		p.a = join("a", Options{})
	}
	p.until("both are ready", func() bool { return p.a.saw("joined") && p.b.saw("joined") })
	return p
}

func (p *pair) session(of *player) *baton.Session {
	session, err := of.StateSession()
	p.must(err)
	return session
}

func (p *pair) quit(who *player) {
	who.Leave()
	p.until("it has left", who.Departed)
	p.must(who.Close())
}

func TestAKeptRoomResumesAndIsNeverLost(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "world.json")
	if err := os.WriteFile(path+draftMark+"123", []byte(`{"bod`), 0o600); err != nil {
		t.Fatal(err)
	}
	p := keeper(t, path, nil)
	p.must(p.session(p.a).Values().Add("score", 5), p.a.Spawn(scene.Point("second")), p.a.Despawn("first"), p.b.Save())
	p.until("b has it", func() bool {
		return p.b.saw(`value key="score" value="5" peer="a"`) && p.b.saw("despawned") && p.b.saw("saved")
	})
	p.quit(p.b)

	p = keeper(t, path, nil)
	if s := p.session(p.a); s.Values().Number("score") != 5 || s.Object("first") != nil || s.Object("second") == nil {
		t.Fatalf("it resumes with %v and %s", p.a.Bodies(), s.Values().All())
	}
	p.quit(p.b)

	// A player started the room afresh while its keeper was down.
	p = keeper(t, path, &scene.Scene{Bodies: []scene.Body{scene.Point("fresh")}})
	p.quit(p.b)
	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	if len(files) != 2 || p.b.saw("error") {
		t.Fatalf("%q, %q", files, p.b.events)
	}
	for i, want := range []string{"fresh", "second"} {
		if saved, err := scene.Load(files[i]); err != nil || saved.Bodies[0].Name != want {
			t.Errorf("%s lacks %s: %v", files[i], want, err)
		}
	}
}

func TestAFileThatCannotBeKeptIsRefusedAtOnce(t *testing.T) {
	broken := filepath.Join(t.TempDir(), "broken.json")
	if err := os.WriteFile(broken, []byte(`{"bodies":[`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{broken, filepath.Join(t.TempDir(), "no such folder", "world.json")} {
		if _, err := OpenSaveFile(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestAReplayHasTheValues(t *testing.T) {
	p := newPair(t, State)
	values := p.session(p.b).PlayerValues("b")
	p.must(p.session(p.b).Values().Put("round", 2), values.Add("kills", 1))
	p.until("a has them", func() bool { return p.a.saw(`value key="kills"`) })
	p.must(values.Put("kills", nil))
	end := p.network.Elapsed() + time.Second
	p.until("a second has passed", func() bool { return p.network.Elapsed() > end })
	p.quit(p.a)
	played := p.replay(ReplayOptions{JSON: true})
	for _, want := range []string{
		`{"event":"value","key":"round","value":2}`, `{"event":"value","key":"kills","value":null,"player":"b"}`,
		`"values":{"round":2},"players":{"b":{"kills":1}}`,
	} {
		if !strings.Contains(played, want) {
			t.Errorf("the replay lacks %s", want)
		}
	}
}
