package authority_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// scenario is a room that carries out a script's commands.
type scenario struct {
	*roomsim.Room
	t      *testing.T
	line   []string
	output []string
}

func newScenario(t *testing.T, seed uint64) *scenario {
	world := &scene.Scene{Bodies: []baton.Body{scene.Floor("floor", 4000)}}
	r := &scenario{Room: roomsim.New(seed, baton.Config{Scene: world}), t: t}
	r.Net.SetConditions(netsim.Conditions{Delay: 20 * time.Millisecond})
	return r
}

// do runs one command, and returns its output and the events that followed.
func (r *scenario) do(words []string) []string {
	r.line, r.output = words, nil
	if p := r.Peer(words[0]); p == nil {
		r.command()
	} else if err := r.act(p); err != nil {
		r.printf("%v", err)
	}
	for _, p := range r.Peers {
		for _, event := range p.Events {
			r.printEvent(p, event)
		}
		p.Events = nil
	}
	return r.output
}

func (r *scenario) command() {
	switch r.word(0) {
	case "scene":
		r.Config.Scene.Bodies = append(r.Config.Scene.Bodies, r.body(1))
	case "config":
		r.configure()
	case "join":
		for _, name := range r.line[1:] {
			r.Join(name)
			r.Run(300 * time.Millisecond)
		}
	case "run":
		r.Run(r.duration(1))
	case "delay":
		r.Net.SetLink(r.word(1), r.word(2), netsim.Conditions{Delay: r.duration(3)})
	case "cut":
		r.eachPair(r.Net.Cut)
	case "drop":
		r.eachPair(r.Net.CutOneWay)
	case "split":
		r.Net.Partition(r.line[1:]...)
	case "heal":
		if len(r.line) == 1 {
			r.Net.HealAll()
		} else {
			r.eachPair(r.Net.Heal)
		}
	case "owner":
		for _, name := range r.line[1:] {
			r.printViews(name, func(p *roomsim.Peer) string { return ownership(p.Object(name)) })
		}
	case "hosts":
		r.printViews("hosts", func(p *roomsim.Peer) string { return strings.Join(p.Hosts(), " ") })
	case "agree":
		if _, err := r.Until(r.duration(1), r.Disagreement); err != nil {
			r.printf("%v", err)
		} else {
			r.printf("all agree")
		}
	default:
		r.fail("no such command or peer")
	}
}

// act carries out a command that starts with a peer's name.
func (r *scenario) act(p *roomsim.Peer) error {
	switch r.word(1) {
	case "enters":
		return p.Enter(r.word(2))
	case "grabs":
		return p.Grab(r.word(2))
	case "releases":
		return p.Release(r.word(2))
	case "drives":
		return p.Drive(r.word(2), baton.Controls{Throttle: 1})
	case "brakes":
		return p.Drive(r.word(2), baton.Controls{Brake: 1})
	case "pushes":
		return p.Impulse(r.word(2), r.vector(3))
	case "spawns":
		return p.Spawn(r.body(2))
	case "despawns":
		return p.Despawn(r.word(2))
	case "writes":
		data := make([]byte, int(r.number(3)))
		_, _ = rand.NewChaCha8([32]byte{}).Read(data) // so that it cannot be compressed
		return p.SetData(r.word(2), 0, data)
	case "says":
		return p.Send("", []byte(r.word(2)))
	case "pauses":
		p.Frozen = true
	case "resumes":
		p.Frozen = false
	case "crashes":
		r.Crash(p)
	case "quits":
		r.Quit(p)
	default:
		r.fail("no such act")
	}
	return nil
}

func (r *scenario) configure() {
	switch value := r.number(2); r.word(1) {
	case "MinHosts":
		r.Config.MinHosts = int(value)
	case "FitnessBias":
		r.Config.FitnessBias = value
	case "Budget":
		r.Config.Budget = int(value)
	default:
		r.fail("no such setting")
	}
}

// body reads "car|crate NAME X Y Z [POLICY]" from the i-th word on.
func (r *scenario) body(i int) baton.Body {
	body := roomsim.Crate(r.word(i+1), 0, 0, 0)
	if r.word(i) == "car" {
		body = scene.Car(body.Name)
	}
	body.Pos = r.vector(i + 2)
	if len(r.line) > i+5 {
		body.Policy = scene.Policy(r.word(i + 5))
	}
	return body
}

// eachPair calls do with the first peer named and each of the others.
func (r *scenario) eachPair(do func(a, b string)) {
	for i := 2; i < max(len(r.line), 3); i++ {
		do(r.word(1), r.word(i))
	}
}

func ownership(o *baton.Object) string {
	switch {
	case o == nil:
		return "missing"
	case o.Held():
		return "held by " + cmp.Or(o.Owner(), "a stranger")
	}
	return "with " + cmp.Or(o.Owner(), "a stranger")
}

// printViews prints each view of a subject once, with the running peers that have it.
func (r *scenario) printViews(subject string, viewOf func(*roomsim.Peer) string) {
	var views []string
	viewers := map[string][]string{}
	for _, p := range r.Peers {
		if p.Frozen {
			continue
		}
		view := viewOf(p)
		if !slices.Contains(views, view) {
			views = append(views, view)
		}
		viewers[view] = append(viewers[view], p.Name())
	}
	for _, view := range views {
		r.printf("%s: %s (on %s)", subject, view, strings.Join(viewers[view], " "))
	}
}

// printEvent leaves out the kinds that only say what "owner" and "agree" show.
func (r *scenario) printEvent(p *roomsim.Peer, e baton.Event) {
	switch e.Kind {
	case baton.Revoked:
		r.printf("%s loses %s to %s", p.Name(), e.Object, cmp.Or(e.Peer, "a stranger"))
	case baton.Message:
		r.printf("%s hears %s from %s", p.Name(), e.Data, e.Peer)
	case baton.Problem:
		r.printf("%s has a problem: %v", p.Name(), e.Err)
	case baton.Violation, baton.Convicted:
		r.printf("%s accuses %s over %s: %s", p.Name(), e.Peer, e.Object, e.Evidence.Rule)
	}
}

func (r *scenario) printf(format string, args ...any) {
	r.output = append(r.output, fmt.Sprintf(format, args...))
}

func (r *scenario) fail(cause any) { r.t.Fatalf("%s: %v", strings.Join(r.line, " "), cause) }

func (r *scenario) word(i int) string {
	if i >= len(r.line) {
		r.fail("too few words")
	}
	return r.line[i]
}

func (r *scenario) number(i int) float64 {
	value, err := strconv.ParseFloat(r.word(i), 64)
	if err != nil {
		r.fail(err)
	}
	return value
}

func (r *scenario) vector(i int) baton.Vec3 {
	return baton.Vec3{r.number(i), r.number(i + 1), r.number(i + 2)}
}

func (r *scenario) duration(i int) time.Duration {
	d, err := time.ParseDuration(r.word(i))
	if err != nil {
		r.fail(err)
	}
	return d
}
