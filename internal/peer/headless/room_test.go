package headless

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/recording"
	"github.com/baton/baton/scene"
)

// player is a room in virtual time, and what it has reported.
type player struct {
	protocol.Room
	node   *netsim.Node
	events []string
	ticks  []time.Duration
}

func (p *player) Event(e protocol.Event)  { p.events = append(p.events, e.String()) }
func (p *player) Ticked(at time.Duration) { p.ticks = append(p.ticks, at) }

func (p *player) saw(prefix string) bool {
	return slices.ContainsFunc(p.events, func(e string) bool { return strings.HasPrefix(e, prefix) })
}

func (p *player) object(name string) (object protocol.Object) {
	var state protocol.State
	if p.State(&state, []string{name}, p.node.Now()); len(state.Objects) > 0 {
		object = state.Objects[0]
	}
	return object
}

// pair is two players, of which a brings the scene and records.
type pair struct {
	*testing.T
	network *netsim.Network
	a, b    *player
	record  string
}

func newPair(t *testing.T, mode Mode) *pair {
	p := &pair{T: t, network: netsim.New(1), record: filepath.Join(t.TempDir(), "a.rec")}
	p.network.SetConditions(netsim.Conditions{Delay: 20 * time.Millisecond, Loss: 0.02})
	join := func(name string, options Options) *player {
		node := p.network.Join(name)
		options.Mode, options.Players, options.Session.Stopwatch = mode, 2, node.Now
		room, err := open(node, options)
		p.must(err)
		return &player{Room: room, node: node}
	}
	world := &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 400), scene.Car("car")}}
	p.a = join("a", Options{Session: baton.Config{Scene: world}, Record: NewRecorder(p.record)})
	p.b = join("b", Options{})
	p.until("both are ready", func() bool { return p.a.saw(`ready name="a"`) && p.b.saw(`joined peer="a"`) })
	return p
}

func (p *pair) must(errs ...error) {
	p.Helper()
	for _, err := range errs {
		if err != nil {
			p.Fatal(err)
		}
	}
}

func (p *pair) until(what string, holds func() bool) {
	p.Helper()
	for start := p.network.Elapsed(); !holds(); p.network.Advance(5 * time.Millisecond) {
		if p.network.Elapsed()-start > 10*time.Second {
			p.Fatalf("never: %s\na: %q\nb: %q", what, p.a.events, p.b.events)
		}
		p.must(p.a.Update(p.a.node.Now(), p.a), p.b.Update(p.b.node.Now(), p.b))
	}
}

// replay ends the recording, and returns what playing it prints.
func (p *pair) replay(options ReplayOptions) string {
	p.Helper()
	player, err := recording.Open(p.record)
	p.must(err)
	defer player.Close()
	var out bytes.Buffer
	p.must(Replay(context.Background(), player, &out, options))
	return out.String()
}

func TestEveryModePlaysRecordsAndReplays(t *testing.T) {
	for _, mode := range []Mode{State, Lockstep, Optimistic, Rollback} {
		t.Run(string(mode), func(t *testing.T) {
			p := newPair(t, mode)
			a, b := p.a, p.b
			p.must(b.Enter("car"), b.Drive("car", protocol.Controls{Throttle: 1}), b.Send("", []byte("go")))
			p.must(b.Spawn(scene.Sphere("ball", 0.5, 1).At(20, 0.5, 0)), b.Impulse("ball", geom.Vec3{3, 0, 0}))
			p.until("a sees it all", func() bool {
				return a.saw(`owner object="car" owner="b" held=true`) && a.saw(`spawned object="ball"`) &&
					a.saw(`message from="b" data="go"`) && a.object("car").Shown.Pos[2] > 20 && a.object("ball").Pos[0] > 21
			})
			if err := a.Enter("car"); err == nil {
				p.until("a taken seat is refused", func() bool { return a.saw("error") })
			}
			p.must(b.Exit("car"), a.Despawn("ball"))
			p.until("the ball is gone", func() bool {
				return a.saw(`despawned object="ball"`) && b.saw(`despawned object="ball"`) && !a.object("car").Held
			})
			for i, at := range a.ticks[1:] {
				if step := (at - a.ticks[i]).Round(time.Millisecond); step != 17*time.Millisecond {
					t.Fatalf("the tick at %v follows that at %v", at, a.ticks[i])
				}
			}
			if stats := a.Stats(); len(a.Bodies()) != 2 || len(stats.Links) != 1 || stats.Links[0].RoundTrip < 0.03 {
				t.Errorf("a has %d bodies and the stats %+v", len(a.Bodies()), stats)
			}
			if link := a.Stats().Links[0]; mode == "state" && (link.Delay == 0 || len(link.Extra) < 5) {
				t.Errorf("the link's stats are %+v", link)
			}
			p.must(a.Close())
			p.checkReplay(mode)
		})
	}
}

func (p *pair) checkReplay(mode Mode) {
	text := p.replay(ReplayOptions{})
	for _, event := range p.a.events {
		if (strings.HasPrefix(event, "confirmed") || strings.HasPrefix(event, "spawned")) && !strings.Contains(text, event) {
			p.Errorf("the replay lacks %s:\n%s", event, text)
		}
	}
	if mode.SendsInputs() != p.a.saw("confirmed tick=120 ") {
		p.Errorf("a's events are %q", p.a.events)
	}
	var times []float64
	for line := range strings.Lines(p.replay(ReplayOptions{JSON: true, Every: time.Second / 2, From: time.Second, To: 2 * time.Second})) {
		var event struct{ Time float64 }
		if p.must(json.Unmarshal([]byte(line), &event)); event.Time > 0 {
			times = append(times, event.Time)
		}
	}
	if !slices.Equal(times, []float64{1, 1.5, 2}) {
		p.Errorf("states were printed at %v", times)
	}
}

func TestSetOverwritesOnlyWhatItNames(t *testing.T) {
	p := newPair(t, State)
	marker := scene.Point("marker").At(1, 2, 3)
	marker.State = 7
	p.must(p.b.Spawn(marker), p.b.Grab("marker"), p.b.Set("marker", protocol.Change{Data: new("hello")}))
	p.until("a has the data", func() bool { return p.a.object("marker").Data == "hello" })
	if got := p.a.object("marker"); got.Word != 7 || got.Pos.Dist(marker.Pos) > 0.004 {
		t.Errorf("a has %+v", got)
	}
	if p.a.Set("marker", protocol.Change{}) == nil || p.a.Set("nothing", protocol.Change{}) == nil {
		t.Error("a can set what it does not own")
	}
	p.must(p.a.Close())
}

func TestFailingToJoinKeepsAnEarlierRecording(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.rec")
	if err := os.WriteFile(path, []byte("precious"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Join(t.Context(), Options{URL: "not a URL", Record: NewRecorder(path)})
	if kept, _ := os.ReadFile(path); err == nil || string(kept) != "precious" {
		t.Errorf("Join gave %v, and left %q", err, kept)
	}
}
